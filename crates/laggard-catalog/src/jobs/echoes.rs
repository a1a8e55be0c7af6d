//! Programs that print the same lines to the screen and to a log leave one run twice.

use itertools::Itertools;
use laggard_model::{Diagnostic, Echo, Join, JoinReason, Run, file_name};
use rustc_hash::FxHashMap;

use super::differ;
use crate::copies::telling_digits;

/// For a job's output and its log to be joined across directories.
const ENOUGH_DIGITS: usize = 6;
/// Keeps the search linear where many runs start with the same time.
const MOST_CANDIDATES: usize = 32;

fn times(run: &Run) -> &[f64] {
    if let Some(Echo::Times(times)) = &run.job.echo { times } else { &[] }
}

fn directory(run: &Run) -> &str {
    file_name::split(run.source()).0
}

pub fn join(reports: Vec<Run>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
    if reports.iter().all(|report| report.job.echo.is_none()) {
        return reports;
    }
    let jobs = jobs(&reports);
    let mut reports = reports.into_iter().map(Some).collect_vec();
    for job in jobs {
        let mut echoes = job.iter().filter_map(|&at| Some((at, reports[at].take()?))).collect_vec();
        let says = |run: &Run| (times(run).len(), run.complete, run.main().map(|part| part.timers.len()));
        echoes.sort_by_key(|(_, run)| std::cmp::Reverse(says(run)));
        let (at, mut run) = echoes.remove(0);
        for (_, echo) in echoes {
            run.add_facts_of(&echo);
            let join = Join { source: echo.source().to_owned(), reason: JoinReason::SameTimes };
            run.joins.extend((!times(&echo).is_empty()).then_some(join));
            run.sources.extend(echo.sources);
            run.copies.extend(echo.copies);
        }
        // The copy that was cut may have had a whole one beside it, so the readers could not say.
        diagnostics.extend(run.warning_if_incomplete());
        reports[at] = Some(run);
    }
    reports.into_iter().flatten().collect()
}

/// The positions of each job's reports.
fn jobs(reports: &[Run]) -> Vec<Vec<usize>> {
    let mut jobs: Vec<Vec<usize>> = Vec::new();
    let (mut by_time, mut by_place) = (FxHashMap::<_, Vec<usize>>::default(), FxHashMap::default());
    let echoes = reports.iter().enumerate().filter(|(_, report)| report.job.echo.is_some());
    for (at, report) in echoes.sorted_by_key(|(_, report)| times(report).is_empty()) {
        let place = (&report.format, directory(report), report.ranks);
        let job = match times(report).first() {
            None => *by_place.entry(place).or_insert(jobs.len()),
            Some(first) => {
                let alike = by_time.entry((&report.format, first.to_bits())).or_default();
                let fits = |&job: &usize| jobs[job].iter().all(|&known| is_echo(&reports[known], report));
                let found = alike.iter().copied().rev().take(MOST_CANDIDATES).find(fits);
                alike.extend(found.is_none().then_some(jobs.len()));
                by_place.entry(place).or_insert(found.unwrap_or(jobs.len()));
                found.unwrap_or(jobs.len())
            }
        };
        jobs.resize_with(jobs.len().max(job + 1), Vec::new);
        jobs[job].push(at);
    }
    jobs
}

/// Files of one name are copies or repeats.
fn is_echo(a: &Run, b: &Run) -> bool {
    let shared = || times(a).iter().zip(times(b));
    file_name::original(a.source()) != file_name::original(b.source())
        && !differ(a.ranks, b.ranks)
        && !differ(a.date.as_ref(), b.date.as_ref())
        && shared().all(|(a, b)| a == b)
        && (directory(a) == directory(b) || telling_digits(shared().map(|(a, _)| *a)) >= ENOUGH_DIGITS)
}
