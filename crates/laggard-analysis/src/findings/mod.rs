//! What a performance engineer would say first. Each rule proposes what it sees in the measures, and
//! the largest proposals that do not claim the same seconds are kept.

pub(crate) mod balance;
mod cause;
pub(crate) mod change;
mod communication;
pub(crate) mod io;
mod phases;
pub(crate) mod scaling;
#[cfg(test)]
mod testing;

use itertools::Itertools;
use laggard_model::statistics::descending;
use laggard_model::{Origin, Part, Run, Timer};

pub use self::cause::{Cause, Culprit, Lag, PopFactor, Recurrence, Size};
use crate::basis::{Measure, RunTimes};
use crate::policy;

/// A cause, with its evidence and what it costs.
#[derive(Clone, Debug)]
pub struct Finding<'a> {
    /// The run that shows it.
    pub run: &'a Run,
    pub cause: Cause<'a>,
    /// The timer that is the evidence.
    pub timer: Option<&'a Timer>,
    /// The most time that fixing it could save.
    pub seconds: Option<f64>,
    /// The time that it is judged against, if that is known.
    pub out_of: Option<f64>,
    claims: Vec<Claim>,
}

/// Seconds that only one finding may claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    /// What ranks lose by waiting for the slowest.
    Waiting,
    /// Time in MPI beyond that.
    Messages,
    Transfers,
    Metadata,
}

impl<'a> Finding<'a> {
    pub(crate) fn new(run: &'a Run, cause: Cause<'a>, seconds: f64, out_of: impl Into<Option<f64>>) -> Self {
        Self { run, cause, timer: None, seconds: Some(seconds), out_of: out_of.into(), claims: Vec::new() }
    }

    pub(crate) fn claiming(mut self, claim: Claim) -> Self {
        self.claims.push(claim);
        self
    }

    pub(crate) fn about(self, timer: impl Into<Option<&'a Timer>>) -> Self {
        Self { timer: timer.into(), ..self }
    }

    pub fn share(&self) -> Option<f64> {
        Some(self.seconds? / self.out_of?)
    }

    /// Itself, if it costs at least `share` of its time.
    pub(crate) fn if_at_least(self, share: f64) -> Option<Self> {
        (self.share() >= Some(share)).then_some(self)
    }

    /// Where the evidence is: its timer's line, else the start of its run's report.
    pub fn origin(&self) -> Origin {
        let timer = self.timer.or_else(|| self.run.main()?.timers.first());
        timer.map_or_else(|| Origin { file: self.run.source().into(), line: 0 }, |timer| timer.origin.clone())
    }
}

/// The largest proposals whose claims do not meet. Together they save no more than `budget`.
pub(crate) fn choose<'a>(proposals: impl IntoIterator<Item = Finding<'a>>, budget: f64) -> Vec<Finding<'a>> {
    let (mut chosen, mut left) = (Vec::<Finding<'a>>::new(), budget);
    for mut finding in proposals.into_iter().sorted_by(|a, b| descending(a.seconds, b.seconds)) {
        let is_spent = finding.seconds.is_some_and(|seconds| left < 0.25 * seconds && !chosen.is_empty());
        let is_claimed = chosen.iter().flat_map(|earlier| &earlier.claims).any(|claim| finding.claims.contains(claim));
        if chosen.len() < policy::MOST_FINDINGS && !is_spent && !is_claimed {
            finding.seconds = finding.seconds.map(|seconds| seconds.min(left));
            left -= finding.seconds.unwrap_or(0.0);
            chosen.push(finding);
        }
    }
    chosen
}

/// As [`choose`], for proposals about one run, which cannot save more than it takes.
pub(crate) fn choose_for<'a>(run: &Run, proposals: impl IntoIterator<Item = Finding<'a>>) -> Vec<Finding<'a>> {
    let times = RunTimes::of(run);
    choose(proposals, if times.are_known { times.whole } else { f64::INFINITY })
}

/// A run that has timers and a total, as the rules on timers need it.
#[derive(Clone, Copy)]
pub(crate) struct TimedRun<'a> {
    run: &'a Run,
    part: &'a Part,
    times: RunTimes,
}

impl<'a> TimedRun<'a> {
    pub fn of(run: &'a Run) -> Option<Self> {
        Some(Self { run, part: run.main()?, times: Some(RunTimes::of(run)).filter(|times| times.are_known)? })
    }

    /// The timers of the measured time, with their ids.
    fn measured_timers(self) -> impl Iterator<Item = (usize, &'a Timer)> {
        self.part.timers.iter().enumerate().filter(move |&(id, _)| Measure::default().contains(self.part, id))
    }

    /// Imbalance and communication, which divide the time that ranks do not compute.
    pub fn parallel_losses(self) -> Vec<Finding<'a>> {
        let imbalance =
            balance::detect(self.run).into_iter().filter_map(|found| found.if_at_least(policy::LEAST_SHARE));
        imbalance.chain(communication::propose(self)).collect()
    }
}

pub fn of_run(run: &Run) -> Vec<Finding<'_>> {
    let mut proposals = io::proposals(run);
    if let Some(timed) = TimedRun::of(run) {
        let rules = [phases::start_up, phases::output, phases::idle_ranks, phases::untimed];
        proposals
            .splice(..0, timed.parallel_losses().into_iter().chain(rules.into_iter().filter_map(|rule| rule(timed))));
    }
    choose_for(run, proposals)
}

/// The largest of many runs' findings.
pub(crate) fn largest<'a>(findings: impl IntoIterator<Item = Finding<'a>>) -> Vec<Finding<'a>> {
    let order =
        |a: &Finding<'_>, b: &Finding<'_>| descending(a.seconds, b.seconds).then_with(|| a.run.label.cmp(&b.run.label));
    findings.into_iter().k_smallest_by(policy::MOST_FINDINGS, order).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_findings_claim_the_same_seconds() {
        let run = testing::run(&[]);
        let proposal = |seconds| Finding::new(&run, Cause::Untimed { seconds }, seconds, 100.0);
        let proposals = [
            proposal(30.0).claiming(Claim::Waiting),
            proposal(60.0).claiming(Claim::Waiting),
            proposal(50.0),
            proposal(20.0),
        ];
        assert_eq!(
            choose_for(&run, proposals).iter().map(|found| found.seconds).collect_vec(),
            [Some(60.0), Some(40.0)]
        );
    }

    #[test]
    fn a_healthy_run_has_none() {
        let run =
            testing::run(&[("solve", [78.0, 79.0, 80.0]), ("halo", [3.0, 4.0, 5.0]), ("physics", [15.0, 16.0, 16.5])]);
        assert!(of_run(&run).is_empty());
    }
}
