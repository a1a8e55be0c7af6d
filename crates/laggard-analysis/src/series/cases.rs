//! Sorts runs into cases, so that unlike runs are not drawn as one series.

use itertools::Itertools;
use laggard_model::{Run, units};
use rustc_hash::FxHashSet;

use super::Scaling;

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

pub fn split<'a>(runs: &[&'a Run]) -> Vec<Case<'a>> {
    let mut programs: Vec<(FxHashSet<&str>, Vec<&Run>)> = Vec::new();
    for &run in runs {
        let names = timer_names(run);
        let is_alike = |(known, others): &&mut (FxHashSet<&str>, Vec<&Run>)| {
            let shared = names.intersection(known).count() as f64;
            let same_program = match (&run.case, &others[0].case) {
                (Some(this), Some(that)) => this == that,
                _ => shared >= SHARED_NAMES * names.len().min(known.len()) as f64,
            };
            run.format == others[0].format && same_program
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
