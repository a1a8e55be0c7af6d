//! Sorts runs into cases, so that unlike runs are not drawn as one series.

use itertools::Itertools;
use laggard_model::Run;
use rustc_hash::FxHashSet;

/// Runs of one program share at least this fraction of the smaller one's timer names.
const SHARED_NAMES: f64 = 0.6;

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
    programs.into_iter().flat_map(|(_, runs)| split_by_arguments(runs)).collect()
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
