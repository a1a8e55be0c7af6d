//! Decides which reports are one run.
//!
//! Each reason for a join proposes pairs of jobs. A pair is joined unless its reports contradict one another, and
//! the run records the reason.

mod contradiction;
mod merge;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use laggard_model::{Diagnostic, JobEvidence, Join, JoinReason, Run};
use rustc_hash::FxHashSet;

use self::contradiction::Contradiction;

/// The strongest first.
const REASONS: [JoinReason; 2] = [JoinReason::SameId, JoinReason::SameStartUp];

/// The reports that are known so far to be of one job.
#[derive(Default)]
struct Job {
    reports: Vec<Run>,
    joins: Vec<Join>,
}

impl Job {
    fn has_digest(&self) -> bool {
        self.reports.iter().any(|report| report.job.digest.is_some())
    }

    fn key(&self, reason: JoinReason) -> Option<String> {
        let key = match reason {
            JoinReason::SameId => JobEvidence::id_key,
            JoinReason::SameStartUp => JobEvidence::start_up_key,
        };
        self.reports.iter().find_map(|report| key(&report.job))
    }

    fn source(&self) -> &str {
        self.reports[0].source()
    }
}

/// Makes runs of reports, which come in the order of their files. Joins that are refused are noted.
pub fn join(reports: Vec<Run>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
    let mut jobs = reports.into_iter().map(|report| Job { reports: vec![report], joins: Vec::new() }).collect_vec();
    let mut refused = FxHashSet::default();
    for reason in REASONS {
        for (measured, digest) in proposals(&jobs, reason) {
            let Ok([measured, digest]) = jobs.get_disjoint_mut([measured, digest]) else { continue };
            let mut pairs = measured.reports.iter().cartesian_product(&digest.reports);
            if let Some(contradiction) = pairs.find_map(|(a, b)| Contradiction::between(a, b)) {
                if refused.insert([measured.source(), digest.source()].map(str::to_owned)) {
                    diagnostics.push(refusal(measured, digest, reason, contradiction));
                }
                continue;
            }
            let Job { reports, joins } = std::mem::take(digest);
            measured.joins.push(Join { source: reports[0].source().to_owned(), reason });
            measured.joins.extend(joins);
            measured.reports.extend(reports);
        }
        jobs.retain(|job| !job.reports.is_empty());
    }
    jobs.into_iter().filter_map(|job| merge::into_run(job.reports, job.joins, diagnostics)).collect()
}

/// Pairs of a job that has no digest and one that has, by position. No job is in two.
fn proposals(jobs: &[Job], reason: JoinReason) -> Vec<(usize, usize)> {
    let alike = jobs.iter().enumerate().filter_map(|(at, job)| Some((job.key(reason)?, at))).into_group_map();
    let pairs = alike.into_values().flat_map(|alike| {
        // A time is weak evidence: among three jobs that share it, it cannot say which two are one.
        let is_clear = reason == JoinReason::SameId || alike.len() == 2;
        let (digests, measured): (Vec<usize>, Vec<usize>) = alike.iter().partition(|&&at| jobs[at].has_digest());
        measured.into_iter().zip(digests).filter(move |_| is_clear)
    });
    pairs.sorted().collect()
}

fn refusal(measured: &Job, digest: &Job, reason: JoinReason, contradiction: Contradiction) -> Diagnostic {
    let shared = match reason {
        JoinReason::SameId => "job id",
        JoinReason::SameStartUp => "start-up time",
    };
    let text = format!("it has the {shared} of {}, but is taken for another run: {contradiction}", digest.source());
    Diagnostic::note(text).in_file(measured.source())
}
