//! Who sets a coupled run's pace, and who waits for it.

use itertools::Itertools;
use laggard_analysis::findings::{Finding, Limit};
use laggard_analysis::measures::layout::{IdleReason, Idleness};
use laggard_model::{Member, units};

use crate::{Style, words};

/// One sentence. It never names a component that sets the pace as idle.
pub fn idle(idle: &Idleness, run_time: f64) -> String {
    let ranges = words::list(idle.ranges.iter().map(|&(first, count)| units::rank_range(first, count)));
    let (ranks, ending) =
        if idle.ranks() == 1 { (format!("Rank {ranges}"), "s") } else { (format!("Ranks {ranges}"), "") };
    let (share, awaited) = (units::percent(idle.seconds / run_time), words::list(&idle.awaited));
    match idle.reason {
        IdleReason::Unused => format!("{ranks} run{ending} no component that takes time."),
        IdleReason::Ahead => {
            format!("{ranks} ({}) idle{ending} for {share} of the run.", idle.components.iter().join(", "))
        }
        IdleReason::Turns => format!("{ranks} wait{ending} for {share} of the run while others run {awaited}."),
    }
}

pub fn idle_ranks(finding: &Finding<'_>, all: &[Idleness], pace: &Member<'_>, style: Style) -> String {
    let on = words::counted(pace.component.tasks, "rank").map_or(String::new(), |ranks| format!(" on {ranks}"));
    let role = if all[0].reason == IdleReason::Turns { "is on the critical path" } else { "sets the pace" };
    let lead = format!("{} {role}, with {}{on}.", pace.component.name, style.time(pace.seconds));
    std::iter::once(lead).chain(all.iter().map(|each| idle(each, finding.out_of.unwrap_or(f64::NAN)))).join(" ")
}

pub fn layout_advice(idle: &Idleness, pace: &Member<'_>) -> String {
    let name = &pace.component.name;
    match idle.reason {
        IdleReason::Unused => format!("Give those ranks to {name}, or do not ask for them."),
        IdleReason::Ahead => format!("Give {name} some of those ranks."),
        IdleReason::Turns => {
            format!("Components that take turns are best on the same ranks: give {name} more of them.")
        }
    }
}

/// Says that the saving ends where another side of the run would set the pace.
pub fn limit(finding: &Finding<'_>) -> Option<&'static str> {
    let is_limited =
        |&(limit, before): &(Limit, f64)| limit == Limit::CriticalPath && finding.seconds < Some(0.9 * before);
    finding.limits.iter().any(is_limited).then_some("Only a part of that is on the critical path.")
}
