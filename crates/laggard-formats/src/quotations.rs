//! What a search finds that has a report's headings or lines, and is no run.

use itertools::Itertools;
use laggard_model::{Diagnostic, Run, Stat, units};
use rustc_hash::FxHashSet;

use crate::Input;

const MOST_LISTED: usize = 3;

pub fn has_times(run: &Run) -> bool {
    run.elapsed.is_some() || run.timers().iter().any(|timer| timer.time(Stat::Max).is_some())
}

/// Even a run that was killed at once has printed its size or its date.
fn is_heading(run: &Run) -> bool {
    let has_facts = run.ranks.is_some() || run.date.is_some() || run.problem_size.is_some();
    !has_facts && !has_times(run) && run.tables.is_empty() && run.io.is_none()
}

/// A line or two of a report, with nothing of what a program prints as it starts.
fn is_fragment(run: &Run) -> bool {
    let is_anonymous = run.date.is_none() && run.factors.is_empty() && run.job.account.is_none();
    run.timers().len() <= usize::from(!run.complete) && is_anonymous
}

/// Takes out of the runs from `searched` logs the mere headings, and the fragments of a digest. Returns the digests.
pub fn sift(input: &mut Input, searched: &FxHashSet<String>) -> Vec<String> {
    let doubtful = |run: &&Run| is_fragment(run) && searched.contains(run.source());
    let fragments = input.runs.iter().filter(doubtful).filter(|run| has_times(run) || run.complete);
    let digests: FxHashSet<String> = fragments.map(Run::source).duplicates().map(str::to_owned).collect();
    let is_no_run = |run: &mut Run| {
        is_heading(run) && searched.contains(run.source()) || is_fragment(run) && digests.contains(run.source())
    };
    let mut emptied: FxHashSet<String> = input.runs.extract_if(.., is_no_run).flat_map(|run| run.sources).collect();
    if !emptied.is_empty() {
        input.runs.iter().flat_map(|run| &run.sources).for_each(|source| _ = emptied.remove(source));
        input.diagnostics.retain(|said| said.file.as_ref().is_none_or(|file| !emptied.contains(file)));
    }
    digests.into_iter().collect()
}

/// One note for all the files whose times were not taken.
pub fn note(mut files: Vec<String>) -> Option<Diagnostic> {
    files.sort();
    files.dedup();
    let (count, more) = (units::plural(files.len(), "file"), if files.len() > MOST_LISTED { ", …" } else { "" });
    let listed = files.iter().take(MOST_LISTED).join(", ");
    let text = format!("passed over {count} with only quoted or excerpted times ({listed}{more}); name one to read it");
    (!files.is_empty()).then(|| Diagnostic::note(text))
}
