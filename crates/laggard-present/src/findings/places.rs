//! Where a report shows the evidence for a finding.

use laggard_analysis::findings::{Cause, Finding};
use laggard_model::{Run, Timer};
use laggard_page::Link;

use crate::report::titles;

pub fn place_of_timer(run: &Run, timer: Option<&Timer>) -> Link {
    Link { timer: timer.map(|timer| timer.name.to_name()), ..Link::to_run(&run.label).at(titles::TIMERS) }
}

pub fn of(finding: &Finding<'_>) -> Link {
    let run = Link::to_run(&finding.run.label);
    match finding.cause {
        Cause::SlowNodes { .. }
        | Cause::Stragglers { .. }
        | Cause::UnevenLoad { .. }
        | Cause::LeastMpi { .. }
        | Cause::RecurringRank { .. } => run.at(titles::RANKS),
        Cause::Io { .. }
        | Cause::OneWriter { .. }
        | Cause::SlowStorage { .. }
        | Cause::ReadsBack { .. }
        | Cause::SmallAccesses { .. }
        | Cause::MisalignedAccesses { .. }
        | Cause::Metadata { .. } => run.at(titles::IO),
        Cause::IdleRanks { .. } | Cause::Delayed { .. } | Cause::TooFewRanks { .. } => run.at(titles::COMPONENTS),
        Cause::LargestPhase { .. } => run.at(titles::PHASES),
        Cause::Step { .. } | Cause::Drift { .. } | Cause::LatestRun { .. } => run,
        _ => place_of_timer(finding.run, finding.timer.or(finding.evidence.first().copied())),
    }
}
