//! What a performance engineer would say first. Each rule proposes what it sees, and the largest
//! proposals that do not claim the same seconds are kept.

mod balance;
mod communication;
mod phases;
#[cfg(test)]
mod testing;

use itertools::Itertools;
use laggard_model::{Part, Run, Timer, TimerId, units};
use laggard_page::{Conclusion, TimeUnit};

use crate::statistics::descending;
use crate::{Measure, io};

pub const MOST: usize = 5;
/// A smaller share of a run is not worth a finding.
pub(crate) const LEAST_SHARE: f64 = 0.05;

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

pub(crate) struct Proposal {
    /// Its text does not yet say what could be saved.
    pub finding: Conclusion,
    pub claims: Vec<Claim>,
}

impl Proposal {
    pub fn new(kind: &'static str, seconds: f64, text: String, advice: &str) -> Self {
        let finding =
            Conclusion { kind, text, advice: advice.to_owned(), seconds: Some(seconds), ..Conclusion::default() };
        Self { finding, claims: Vec::new() }
    }

    pub fn claiming(mut self, claim: Claim) -> Self {
        self.claims.push(claim);
        self
    }

    /// Names the timer that is the evidence.
    pub fn about(mut self, timer: &Timer) -> Self {
        (self.finding.timer, self.finding.origin) = (Some(timer.name.clone()), Some(timer.origin.clone()));
        self
    }
}

/// What proposals are weighed against.
pub(crate) struct Stakes<'a> {
    pub run: &'a Run,
    /// The time that shares are of.
    pub time: f64,
    /// All findings together claim no more than this.
    pub budget: f64,
    pub unit: TimeUnit,
}

impl<'a> Stakes<'a> {
    pub fn of(run: &'a Run, unit: TimeUnit) -> Self {
        let time = run.elapsed.or(run.run_time()).unwrap_or(f64::INFINITY);
        Self { run, time, budget: time, unit }
    }

    pub fn choose(&self, proposals: impl IntoIterator<Item = Proposal>) -> Vec<Conclusion> {
        let (mut findings, mut claimed, mut left) = (Vec::new(), Vec::new(), self.budget);
        for Proposal { mut finding, claims } in
            proposals.into_iter().sorted_by(|a, b| descending(a.finding.seconds, b.finding.seconds))
        {
            let is_spent = finding.seconds.is_some_and(|seconds| left < 0.25 * seconds && !findings.is_empty());
            if findings.len() == MOST || is_spent || claims.iter().any(|claim| claimed.contains(claim)) {
                continue;
            }
            claimed.extend(claims);
            if let Some(seconds) = &mut finding.seconds {
                *seconds = seconds.min(left);
                left -= *seconds;
                let share = if self.time.is_finite() {
                    format!(" ({})", units::percent(*seconds / self.time))
                } else {
                    String::new()
                };
                finding.text += &format!(" Fixing it saves at most {}{share}.", self.unit.format(*seconds));
            }
            let origin = || Some(self.run.main()?.timers.first()?.origin.clone());
            let source = || laggard_model::Origin { file: self.run.source().into(), line: 0 };
            finding.origin = finding.origin.or_else(origin).or_else(|| Some(source()));
            findings.push(Conclusion { run: Some(self.run.label.clone()), ..finding });
        }
        findings
    }
}

/// A run as the rules see it.
pub(crate) struct Subject<'a> {
    pub run: &'a Run,
    pub part: &'a Part,
    pub elapsed: f64,
    pub unit: TimeUnit,
}

impl<'a> Subject<'a> {
    pub fn of(run: &'a Run, unit: TimeUnit) -> Option<Self> {
        Some(Self { run, part: run.main()?, elapsed: run.elapsed.or(run.run_time()).filter(|&time| time > 0.0)?, unit })
    }

    /// The timers of the run phase.
    fn timers(&self) -> impl Iterator<Item = (TimerId, &'a Timer)> {
        self.part.timers.iter().enumerate().filter(|&(id, _)| Measure::default().contains(self.part, id))
    }

    fn matters(&self, seconds: f64, share: f64) -> Option<f64> {
        (seconds >= share * self.elapsed).then_some(seconds)
    }

    /// Such as `12 s (34% of the run)`.
    fn amount(&self, seconds: f64) -> String {
        format!("{} ({} of the run)", self.unit.format(seconds), units::percent(seconds / self.elapsed))
    }

    /// Imbalance and communication, which divide the time that ranks do not compute.
    pub fn parallel_losses(&self) -> Vec<Proposal> {
        balance::proposals(self).into_iter().chain(communication::propose(self)).collect()
    }
}

pub fn of_run(run: &Run, unit: TimeUnit) -> Vec<Conclusion> {
    let of_timers = |subject: Subject<'_>| {
        let rules = [phases::start_up, phases::output, phases::idle_ranks, phases::untimed];
        subject.parallel_losses().into_iter().chain(rules.into_iter().filter_map(|rule| rule(&subject))).collect_vec()
    };
    let proposals = Subject::of(run, unit).map(of_timers).unwrap_or_default();
    Stakes::of(run, unit).choose(proposals.into_iter().chain(io::proposals(run, unit)))
}

/// The largest of many runs' findings, each led by its run's label.
pub(crate) fn largest(findings: impl Iterator<Item = Conclusion>) -> Vec<Conclusion> {
    let labelled = |finding: Conclusion| Conclusion {
        text: format!("{}: {}", finding.run.as_deref().unwrap_or_default(), finding.text),
        ..finding
    };
    findings
        .k_smallest_by(MOST, |a, b| descending(a.seconds, b.seconds).then_with(|| a.run.cmp(&b.run)))
        .map(labelled)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_findings_claim_the_same_seconds() {
        let run = testing::run(&[]);
        let proposal = |kind, seconds| Proposal::new(kind, seconds, String::new(), "");
        let proposals = [
            proposal("node", 30.0).claiming(Claim::Waiting),
            proposal("rank", 60.0).claiming(Claim::Waiting),
            proposal("output", 50.0),
            proposal("more", 20.0),
        ];
        let findings = Stakes::of(&run, TimeUnit::Seconds).choose(proposals);
        assert_eq!(
            findings.iter().map(|f| (f.kind, f.seconds)).collect_vec(),
            [("rank", Some(60.0)), ("output", Some(40.0))]
        );
    }

    #[test]
    fn a_healthy_run_has_none() {
        let run =
            testing::run(&[("solve", [78.0, 79.0, 80.0]), ("halo", [3.0, 4.0, 5.0]), ("physics", [15.0, 16.0, 16.5])]);
        assert_eq!(of_run(&run, TimeUnit::Seconds), []);
    }
}
