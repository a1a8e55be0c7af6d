//! Sorts runs into cases, so that unlike runs are not drawn as one series.

use itertools::Itertools;
use laggard_model::{Kind, Run, Timer, units};
use rustc_hash::FxHashSet;

use super::Scaling;
use crate::blame::communicates;

/// Runs of one program share at least this fraction of the smaller one's timer names.
const SHARED_NAMES: f64 = 0.6;
/// Particles come and go, so one problem's size may differ by this factor.
const SAME_PROBLEM: f64 = 1.05;
/// Grids and lattices cannot grow in exact step with the machine.
const SAME_SHARE: f64 = 1.3;

pub struct Case<'a> {
    pub name: String,
    pub runs: Vec<&'a Run>,
}

fn timer_names(run: &Run) -> FxHashSet<&str> {
    run.main().into_iter().flat_map(|part| &part.timers).map(|timer| &*timer.name).collect()
}

/// A timer of half the run that another run lacks is another model, unless it is communication.
fn has_all_work_of(names: &FxHashSet<&str>, run: &Run) -> bool {
    let is_work =
        |timer: &&Timer| !matches!(timer.kind, Kind::Mpi | Kind::Wait | Kind::Umbrella) && !communicates(&timer.name);
    let large = run
        .main()
        .into_iter()
        .flat_map(|part| &part.timers)
        .filter(|timer| timer.mean > run.run_time().map(|time| 0.5 * time));
    run.run_time().is_none() || large.filter(is_work).all(|timer| names.contains(&*timer.name))
}

pub fn split<'a>(runs: &[&'a Run]) -> Vec<Case<'a>> {
    let mut programs: Vec<(FxHashSet<&str>, Vec<&Run>)> = Vec::new();
    for &run in runs {
        let names = timer_names(run);
        let is_alike = |(known, others): &&mut (FxHashSet<&str>, Vec<&Run>)| {
            let shared = names.intersection(known).count() as f64;
            let same_program = match (&run.case, &others[0].case) {
                (Some(this), Some(that)) => this == that,
                _ => {
                    shared >= SHARED_NAMES * names.len().min(known.len()) as f64
                        && has_all_work_of(known, run)
                        && has_all_work_of(&names, others[0])
                }
            };
            let has_run_phase = |run: &Run| run.main().is_some_and(|part| part.run_phase.is_some());
            run.format == others[0].format && same_program && has_run_phase(run) == has_run_phase(others[0])
        };
        match programs.iter_mut().find(is_alike) {
            Some((_, others)) => others.push(run),
            None => programs.push((names, vec![run])),
        }
    }
    programs.into_iter().flat_map(|(_, runs)| split_by_arguments(runs)).flat_map(split_by_problem).collect()
}

/// What the runs' problem sizes say, if they all state one and it is fixed or grows with the machine.
pub fn stated_scaling(runs: &[&Run]) -> Option<Scaling> {
    let is_within = |factor: f64, value: fn(&Run) -> Option<f64>| {
        let values: Option<Vec<f64>> = runs.iter().map(|run| value(run)).collect();
        values
            .and_then(|values| values.into_iter().minmax().into_option())
            .is_some_and(|(low, high)| high <= factor * low)
    };
    if is_within(SAME_PROBLEM, |run| run.problem_size) {
        return Some(Scaling::Strong);
    }
    is_within(SAME_SHARE, |run| Some(run.problem_size? / run.cores()?)).then_some(Scaling::Weak)
}

/// Problems that are neither the same nor in step with the machine are different cases.
fn split_by_problem(case: Case<'_>) -> Vec<Case<'_>> {
    let size = |run: &Run| run.problem_size.unwrap_or(0.0);
    if case.runs.iter().any(|run| run.problem_size.is_none()) || stated_scaling(&case.runs).is_some() {
        return vec![case];
    }
    let sorted = case.runs.into_iter().sorted_by(|a, b| size(a).total_cmp(&size(b))).collect_vec();
    let name = |run| format!("{}, problem size {}", case.name, units::count(size(run)));
    let groups = sorted.chunk_by(|a, b| size(b) <= SAME_PROBLEM * size(a));
    groups.map(|runs| Case { name: name(runs[0]), runs: runs.to_vec() }).collect()
}

/// Arguments may change along a series, as a process grid does. They mean different cases only
/// if they differ at one size.
fn split_by_arguments(runs: Vec<&Run>) -> Vec<Case<'_>> {
    let name = |runs: &[&Run]| runs[0].case.clone().unwrap_or_else(|| place(runs.iter().copied()));
    let sizes = runs.iter().map(|run| (run.ranks, run.threads)).unique().count();
    if runs.iter().map(|run| (run.ranks, run.threads, &run.arguments)).unique().count() == sizes {
        return vec![Case { name: name(&runs), runs }];
    }
    let text = |run: &Run| run.arguments.clone().unwrap_or_default();
    let sorted = runs.into_iter().sorted_by(|a, b| natord::compare(&text(a), &text(b))).collect_vec();
    let groups = sorted.chunk_by(|a, b| a.arguments == b.arguments);
    groups
        .map(|runs| Case { name: format!("{} {}", name(runs), text(runs[0])).trim().to_owned(), runs: runs.to_vec() })
        .collect()
}

/// The innermost directory that holds all the runs.
pub fn place<'a>(runs: impl IntoIterator<Item = &'a Run>) -> String {
    let runs = runs.into_iter().collect_vec();
    let first = runs[0].source();
    let holds_all = |end: &usize| runs.iter().all(|run| run.source().starts_with(&first[..=*end]));
    let end = first.match_indices('/').map(|(slash, _)| slash).take_while(holds_all).last().unwrap_or(0);
    let name = first[..end].rsplit('/').next().filter(|name| !matches!(*name, "" | "." | ".."));
    name.unwrap_or(&runs[0].format).to_owned()
}
