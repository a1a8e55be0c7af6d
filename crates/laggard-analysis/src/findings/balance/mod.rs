//! Ranks that hold the others up. Every command that speaks of imbalance asks here.

use itertools::Itertools;
use laggard_model::{Kind, Role, TimerId};

use super::{Cause, Claim, Finding, Lag, Recurrence};
use crate::measures::activities::{Activities, Class};
use crate::measures::mirrors::Verdict;
use crate::measures::spread::Spread;
use crate::measures::stragglers::Stragglers;
use crate::measures::uneven::{self, Imbalance, Judged, SlowestRank, UnevenTimer};
use crate::policy;

/// What a run's ranks lose by waiting for one another.
#[derive(Default)]
pub struct Balance<'a> {
    /// However small. All claim the same waiting.
    pub findings: Vec<Finding<'a>>,
    /// The most that any uneven work costs, whether or not it is on the critical path.
    pub largest: f64,
    /// By component, the waiting in exchanges that a large imbalance explains.
    pub waiting: Vec<(Option<&'a str>, f64)>,
    /// The timers that it shows in.
    pub mirrors: Vec<TimerId>,
}

/// By each rank's MPI time if that is known, else by the timers.
pub fn detect<'a>(Judged { activities, uneven }: &Judged<'a>) -> Balance<'a> {
    let findings = match Spread::by_mpi_time(activities.run) {
        Some(spread) => in_spread(&spread, &Stragglers::of(&spread)),
        None => match least_mpi(activities) {
            Some(found) => vec![claim(found)],
            None => return in_timers(activities, uneven),
        },
    };
    let waiting = findings.iter().filter_map(|found| Some((None, found.seconds?))).collect();
    let largest = findings.iter().filter_map(|found| found.seconds).fold(0.0, f64::max);
    Balance { findings, largest, waiting, mirrors: Vec::new() }
}

/// Slow nodes, stragglers, or else a slope. What each costs is the time by which it is behind, so the costs overlap.
pub fn in_spread<'a>(spread: &Spread<'a>, stragglers: &Stragglers) -> Vec<Finding<'a>> {
    let lag = match spread.timer {
        None => Lag::OutsideMpi,
        Some(_) if spread.is_waiting => Lag::WaitsLess,
        Some(_) => Lag::WorksLonger,
    };
    let host = |rank| spread.run.usage.host(rank).filter(|_| stragglers.nodes.len() > 1);
    let nodes = stragglers.nodes.iter().filter(|node| node.is_slow).cloned().collect_vec();
    let ranks = stragglers
        .outliers
        .iter()
        .filter(|outlier| outlier.excess > 0.0 && !outlier.on_slow_node)
        .copied()
        .collect_vec();
    let mut found =
        Vec::from_iter(nodes.first().map(|worst| worst.excess).map(|excess| (excess, Cause::SlowNodes { nodes, lag })));
    found.extend(
        ranks
            .first()
            .copied()
            .map(|worst| (worst.excess, Cause::Stragglers { ranks, host: host(worst.value.rank), lag })),
    );
    let slope = stragglers.busiest.filter(|(_, lead)| found.is_empty() && *lead > policy::LEAST_LAG * spread.span);
    found.extend(
        slope.map(|(value, lead)| (lead, Cause::UnevenLoad { rank: value.rank, host: host(value.rank), lead, lag })),
    );
    let finding = |(seconds, cause)| claim(Finding::new(spread.run, cause, seconds, spread.span).about(spread.timer));
    found.into_iter().map(finding).collect()
}

/// A rank that is slow in I/O accounts for the I/O too.
fn claim(finding: Finding<'_>) -> Finding<'_> {
    match finding.timer {
        Some(timer) if timer.kind == Kind::Io => finding.claiming(Claim::Transfers).claiming(Claim::Metadata),
        _ => finding,
    }
    .claiming(Claim::Waiting)
}

fn in_timers<'a>(activities: &Activities<'a>, timers: &[UnevenTimer<'a>]) -> Balance<'a> {
    let (run, times) = (activities.run, activities.times);
    let imbalances = uneven::imbalances(activities, timers);
    let recurring = || recurring(run.ranks, &uneven::tally(activities, timers));
    let mirror = |found: &Imbalance<'a>| match found.worst.verdict {
        Verdict::Work { mirror, .. } => mirror,
        Verdict::Either(other) => Some(other),
        Verdict::Waiting => None,
    };
    let of_work = |found: &Imbalance<'a>| {
        let (worst, is_known) = (found.worst, !matches!(found.worst.verdict, Verdict::Either(_)));
        let cause = Cause::UnevenWork {
            is_serial: is_known && worst.activity.is_on_one_rank(),
            recurrence: recurring().map(|(it, _)| it).filter(|it| Some(it.rank) == worst.slowest_rank()),
            imbalance: Box::new(found.clone()),
        };
        let others = found.group.iter().flat_map(|(_, sum)| sum.timers()).chain(mirror(found).map(|it| it.timer));
        let finding = Finding::new(run, cause, found.seconds, times.measured).about(is_known.then(|| worst.timer()));
        finding.resting_on([worst.timer()].into_iter().chain(others)).on_path(activities, &worst.activity, 1.0)
    };
    let of_rank = |(recurrence, worst): (Recurrence, UnevenTimer<'a>)| {
        let found =
            Finding::new(run, Cause::RecurringRank { recurrence, excess: worst.excess }, worst.excess, times.measured);
        found.about(worst.timer()).on_path(activities, &worst.activity, 1.0)
    };
    let large = imbalances.iter().filter(|found| found.seconds >= policy::LEAST_SHARE * times.measured);
    let shows_elsewhere = |it: &Imbalance<'_>| matches!(it.worst.verdict, Verdict::Work { mirror: Some(mirror), is_sure: true } if mirror.class == Class::Wait);
    let worst = super::largest(large.clone().map(of_work)).into_iter().next();
    let found = worst.filter(|found| found.seconds > Some(0.0)).or_else(|| recurring().map(of_rank));
    Balance {
        findings: Vec::from_iter(
            found.map(|it| claim(Finding { out_of: it.out_of.filter(|_| times.are_known), ..it })),
        ),
        waiting: large.filter(|it| !shows_elsewhere(it)).map(|it| (it.worst.activity.component, it.seconds)).collect(),
        largest: imbalances.iter().map(|found| found.seconds).fold(0.0, f64::max),
        mirrors: imbalances
            .iter()
            .filter(|it| it.seconds >= policy::LEAST_LAG * times.measured)
            .filter_map(mirror)
            .map(|it| it.id)
            .collect(),
    }
}

/// The rank that is the slowest in most timers, if that is no chance, with its worst.
fn recurring<'a>(ranks: Option<u32>, tally: &[SlowestRank<'a>]) -> Option<(Recurrence, UnevenTimer<'a>)> {
    let SlowestRank { rank, timers } = tally.first()?;
    let (count, all) = (timers.len(), tally.iter().map(|slowest| slowest.timers.len()).sum::<usize>());
    // A bound on the chance that some rank has so many, if each timer drew its slowest by lot.
    let ranks = ranks.map_or(tally.len() as f64, f64::from);
    let chance = (1..=count).fold(ranks, |chance, k| chance * (all + 1 - k) as f64 / ranks / k as f64);
    let has_nearly_all = 4 * count >= 3 * all;
    let names = timers.iter().map(|uneven| uneven.timer().name.to_name()).collect();
    (count > 1 && (chance < policy::BY_CHANCE || has_nearly_all))
        .then_some((Recurrence { rank: *rank, timers: names, out_of: all }, timers[0]))
}

fn least_mpi<'a>(&Activities { run, part, times, .. }: &Activities<'a>) -> Option<Finding<'a>> {
    let timer =
        part.timers.iter().find(|timer| timer.role == Some(Role::AllMpi)).filter(|_| run.usage.fault.is_none())?;
    let (rank, lead) = (timer.min_rank()?, timer.mean()? - timer.min()?);
    let found = Finding::new(run, Cause::LeastMpi { rank, lead }, lead, times.whole).about(timer);
    found
        .if_at_least(policy::LEAST_SHARE)
        .map(|found| Finding { out_of: found.out_of.filter(|_| times.are_known), ..found })
}

#[cfg(test)]
mod tests;
