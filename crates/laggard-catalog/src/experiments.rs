//! Which runs belong together. Pooling unlike runs is the worst error, so doubt splits them.

use itertools::Itertools;
use laggard_model::{Run, statistics, units};

use crate::{Pattern, programs};

/// Particles come and go, so one problem's size may differ by this factor.
const SAME_PROBLEM: f64 = 1.05;
/// Grids and lattices cannot grow in exact step with the machine.
const SAME_SHARE: f64 = 1.3;

/// What the user says about how runs are to be sorted.
#[derive(Clone, Debug, Default)]
pub struct Sorting {
    pub patterns: Vec<Pattern>,
    /// Takes all runs for one experiment, whatever they say.
    pub pools_all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// The same problem at every size.
    Strong,
    /// The same work per rank at every size.
    Weak,
}

impl Scaling {
    pub fn name(self) -> &'static str {
        match self {
            Scaling::Strong => "strong",
            Scaling::Weak => "weak",
        }
    }
}

/// Runs that differ only in their size, or are repeats.
#[derive(Clone, Debug)]
pub struct Experiment<'a> {
    pub name: String,
    /// Never empty.
    pub runs: Vec<&'a Run>,
}

impl<'a> Experiment<'a> {
    /// What the runs' problem sizes say, if they all state one and it is fixed or grows with the machine.
    pub fn stated_scaling(&self) -> Option<Scaling> {
        let is_within = |factor: f64, value: fn(&Run) -> Option<f64>| {
            let values: Option<Vec<f64>> = self.runs.iter().map(|run| value(run)).collect();
            values.and_then(statistics::range).is_some_and(|range| range.high <= factor * range.low)
        };
        if is_within(SAME_PROBLEM, |run| run.problem_size) {
            return Some(Scaling::Strong);
        }
        is_within(SAME_SHARE, |run| Some(run.problem_size? / run.cores()?)).then_some(Scaling::Weak)
    }

    /// The runs of each size.
    fn repeats(&self) -> Vec<Vec<&'a Run>> {
        let by_size = self.runs.iter().copied().sorted_by_key(|run| size(run)).collect_vec();
        by_size.chunk_by(|a, b| size(a) == size(b)).map(<[_]>::to_vec).collect()
    }
}

fn size(run: &Run) -> (Option<u32>, Option<u32>) {
    (run.ranks, run.threads)
}

pub fn experiments<'a>(runs: impl IntoIterator<Item = &'a Run>, sorting: &Sorting) -> Vec<Experiment<'a>> {
    let runs = runs.into_iter().collect_vec();
    if sorting.pools_all && !runs.is_empty() {
        return vec![Experiment { name: place(runs.iter().copied()), runs }];
    }
    programs::split(runs).into_iter().flat_map(split_by_arguments).flat_map(split_by_problem).collect()
}

/// The sets of runs that are of one experiment and one size.
pub fn repeats<'a>(runs: impl IntoIterator<Item = &'a Run>, sorting: &Sorting) -> Vec<Vec<&'a Run>> {
    let of_experiment = |experiment: Experiment<'a>| {
        if sorting.pools_all { vec![experiment.runs] } else { experiment.repeats() }
    };
    experiments(runs, sorting).into_iter().flat_map(of_experiment).collect()
}

/// The `candidates` that `run` repeats. If it repeats none, those of its case and size.
pub fn most_alike<'a>(candidates: &[&'a Run], run: &'a Run) -> Vec<&'a Run> {
    let is_it = |other: &&Run| std::ptr::eq(*other, run);
    let sets = repeats(candidates.iter().copied().chain([run]), &Sorting::default());
    let mut own = sets.into_iter().find(|set| set.iter().any(is_it)).unwrap_or_default();
    own.iter().rposition(is_it).into_iter().for_each(|at| _ = own.remove(at));
    if own.is_empty() {
        own.extend(candidates.iter().filter(|other| other.case == run.case && size(other) == size(run)));
    }
    own
}

/// A factor that two runs state, with unlike values.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub factor: &'static str,
    pub values: [String; 2],
}

pub fn differences(a: &Run, b: &Run) -> Vec<Difference> {
    type Value = fn(&Run) -> Option<String>;
    let factors: [(&str, Value); 5] = [
        ("ranks", |run| Some(run.ranks?.to_string())),
        ("threads", |run| Some(run.threads?.to_string())),
        ("case", |run| run.case.clone()),
        ("problem size", |run| Some(run.problem_size?.to_string())),
        ("arguments", |run| run.arguments.clone()),
    ];
    let difference =
        |(factor, value): (&'static str, Value)| Some(Difference { factor, values: [value(a)?, value(b)?] });
    factors.into_iter().filter_map(difference).filter(|found| found.values[0] != found.values[1]).collect()
}

/// Problems that are neither the same nor in step with the machine are different experiments.
fn split_by_problem(all: Experiment<'_>) -> Vec<Experiment<'_>> {
    let problem = |run: &Run| run.problem_size.unwrap_or(0.0);
    if all.runs.iter().any(|run| run.problem_size.is_none()) || all.stated_scaling().is_some() {
        return vec![all];
    }
    let sorted = all.runs.into_iter().sorted_by(|a, b| problem(a).total_cmp(&problem(b))).collect_vec();
    let name = |run| format!("{}, problem size {}", all.name, units::count(problem(run)));
    let groups = sorted.chunk_by(|a, b| problem(b) <= SAME_PROBLEM * problem(a));
    groups.map(|runs| Experiment { name: name(runs[0]), runs: runs.to_vec() }).collect()
}

/// Arguments may change along a series, as a process grid does. They mean different experiments
/// only if they differ at one size.
fn split_by_arguments(runs: Vec<&Run>) -> Vec<Experiment<'_>> {
    let name = |runs: &[&Run]| runs[0].case.clone().unwrap_or_else(|| place(runs.iter().copied()));
    let sizes = runs.iter().map(|run| size(run)).unique().count();
    if runs.iter().map(|run| (size(run), &run.arguments)).unique().count() == sizes {
        return vec![Experiment { name: name(&runs), runs }];
    }
    let text = |run: &Run| run.arguments.clone().unwrap_or_default();
    let sorted = runs.into_iter().sorted_by(|a, b| natord::compare(&text(a), &text(b))).collect_vec();
    let named = |runs: &[&Run]| format!("{} {}", name(runs), text(runs[0])).trim().to_owned();
    let groups = sorted.chunk_by(|a, b| a.arguments == b.arguments);
    groups.map(|runs| Experiment { name: named(runs), runs: runs.to_vec() }).collect()
}

/// The innermost directory that holds all the runs, of which there must be one at least.
pub fn place<'a>(runs: impl IntoIterator<Item = &'a Run>) -> String {
    let runs = runs.into_iter().collect_vec();
    let first = runs[0].source();
    let holds_all = |end: &usize| runs.iter().all(|run| run.source().starts_with(&first[..=*end]));
    let end = first.match_indices('/').map(|(slash, _)| slash).take_while(holds_all).last().unwrap_or(0);
    let name = first[..end].rsplit('/').next().filter(|name| !matches!(*name, "" | "." | ".."));
    name.unwrap_or(&runs[0].format).to_owned()
}
