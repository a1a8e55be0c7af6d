//! What can be said of the ranks when a summary only names each timer's slowest.

use itertools::Itertools;
use laggard_model::{Kind, Name, Part, Run, Timer, TimerId};
use laggard_page::TimeUnit;
use rustc_hash::FxHashMap;

use super::spread::{MOST_OF_THE_EXCESS, Pick, is_all_mpi, is_waiting};
use super::stragglers::{REBALANCE, list, straggler_advice};
use crate::blame::communicates;
use crate::findings::{Claim, Proposal};
use crate::layout;

/// In a timer more even than this, being the slowest is chance.
const LEAST_IMBALANCE: f64 = 1.05;
const LEAST_SHARE_OF_RUN: f64 = 0.002;
/// Of the run, for one timer alone to point at a rank.
const LEAST_SHARE: f64 = 0.05;
const BY_CHANCE: f64 = 0.01;

/// The uneven timers in which one rank is the slowest.
pub struct Slowest {
    pub rank: u32,
    /// Each with the rank's time beyond the mean, largest first.
    pub timers: Vec<(Name, f64)>,
}

fn excess(timer: &Timer) -> Option<f64> {
    timer.max_rank.and(Some(timer.max? - timer.mean?))
}

/// The timer that is all of a rank's MPI time.
fn mpi_timer(run: &Run, part: &Part) -> Option<TimerId> {
    (0..part.timers.len()).find(|&id| is_all_mpi(run, part, id))
}

/// The rank with the most such timers first.
pub fn tally(run: &Run) -> Vec<Slowest> {
    let Some(part) = run.main() else { return Vec::new() };
    let span = run.elapsed.unwrap_or_else(|| part.timers.iter().filter_map(|timer| timer.max).fold(0.0, f64::max));
    let groups = layout::groups(run);
    // The rank that waits longest is a victim.
    let counts = |timer: &Timer| {
        !(is_waiting(timer) || timer.kind == Kind::Umbrella || communicates(&timer.name))
            && timer.imbalance() > Some(LEAST_IMBALANCE)
            && excess(timer).is_some_and(|excess| {
                excess > LEAST_SHARE_OF_RUN * span && !layout::arrives_early(&groups, timer, excess)
            })
    };
    let mut counted = part.timers.iter().map(counts).collect_vec();
    // One slow timer makes those around it slow, which is no further evidence.
    let mut latest = FxHashMap::default();
    for (id, timer) in part.timers.iter().enumerate().filter(|(_, timer)| counts(timer)) {
        // A list gives no nesting, but there a timer comes after the one that it is in, and has most of its excess.
        let may_hold = |outer: &TimerId| {
            let outer = &part.timers[*outer];
            outer.max >= timer.max && excess(timer) > excess(outer).map(|excess| MOST_OF_THE_EXCESS * excess)
        };
        let listed = latest.insert(timer.max_rank, id).filter(may_hold).filter(|_| !part.structure.is_tree());
        let around = part.ancestors(id).filter(|&outer| part.timers[outer].max_rank == timer.max_rank);
        around.chain(listed).for_each(|outer| counted[outer] = false);
    }
    let timers = part.timers.iter().zip(counted).filter(|(_, counted)| *counted);
    let timers = timers.filter_map(|(timer, _)| Some((timer.max_rank?, (timer.name.clone(), excess(timer)?))));
    let by_rank = timers.sorted_by(|a, b| b.1.1.total_cmp(&a.1.1)).into_group_map();
    let all = by_rank.into_iter().map(|(rank, timers)| Slowest { rank, timers });
    all.sorted_by(|a, b| {
        b.timers.len().cmp(&a.timers.len()).then(b.timers[0].1.total_cmp(&a.timers[0].1)).then(a.rank.cmp(&b.rank))
    })
    .collect()
}

pub fn propose(run: &Run, tally: &[Slowest], unit: TimeUnit) -> Option<Proposal> {
    let found =
        recurring(run, tally, unit).or_else(|| least_mpi(run, unit)).or_else(|| largest_excess(run, tally, unit));
    found.map(|proposal| proposal.claiming(Claim::Waiting))
}

fn recurring(run: &Run, tally: &[Slowest], unit: TimeUnit) -> Option<Proposal> {
    let Slowest { rank, timers } = tally.first()?;
    let (count, all) = (timers.len(), tally.iter().map(|slowest| slowest.timers.len()).sum::<usize>());
    // A bound on the chance that some rank has so many, if each timer drew its slowest by lot.
    let ranks = run.ranks.map_or(tally.len() as f64, f64::from);
    let chance = (1..=count).fold(ranks, |chance, k| chance * (all + 1 - k) as f64 / ranks / k as f64);
    let has_nearly_all = 4 * count >= 3 * all;
    (count > 1 && (chance < BY_CHANCE || has_nearly_all)).then(|| {
        let names = list(timers.iter().map(|(name, _)| name.to_string()));
        let text = format!(
            "Rank {rank} keeps recurring: it is the slowest in {count} of {all} uneven timers ({names}), by up to {}. \
             The others probably wait for it.",
            unit.format(timers[0].1)
        );
        Proposal::new("straggler", timers[0].1, text, straggler_advice(*rank))
    })
}

fn largest_excess(run: &Run, tally: &[Slowest], unit: TimeUnit) -> Option<Proposal> {
    let Slowest { rank, timers } = tally.iter().max_by(|a, b| a.timers[0].1.total_cmp(&b.timers[0].1))?;
    let (timer, excess) = &timers[0];
    (*excess > LEAST_SHARE * run.elapsed?).then(|| {
        let text = format!(
            "No rank keeps recurring as the slowest. The largest imbalance is in {timer}, where rank {rank} takes {} \
             more than the mean.",
            unit.format(*excess)
        );
        Proposal::new("imbalance", *excess, text, REBALANCE)
    })
}

fn least_mpi(run: &Run, unit: TimeUnit) -> Option<Proposal> {
    let part = run.main().filter(|_| run.usage.fault.is_none())?;
    let timer = &part.timers[mpi_timer(run, part)?];
    let (rank, lead) = (timer.min_rank?, timer.mean? - timer.min?);
    (lead > LEAST_SHARE * run.elapsed?).then(|| {
        let text = format!(
            "The others probably wait for rank {rank}: it has the least MPI time, {} less than the mean.",
            unit.format(lead)
        );
        Proposal::new("straggler", lead, text, straggler_advice(rank)).about(timer)
    })
}

/// The slowest and the fastest rank of the timer `wanted`, else of MPI time, else of the most uneven timer.
pub fn picks(run: &Run, wanted: Option<&str>) -> Option<Vec<Pick>> {
    let part = run.main()?;
    let most_uneven = || {
        let timers = part
            .timers
            .iter()
            .enumerate()
            .filter(|(_, timer)| !is_waiting(timer) && timer.kind != Kind::Umbrella && timer.max_rank.is_some());
        timers.max_by(|a, b| excess(a.1).unwrap_or(0.0).total_cmp(&excess(b.1).unwrap_or(0.0))).map(|(id, _)| id)
    };
    let id = match wanted {
        Some(name) => part.find_by_name_or_path(name)?,
        None => mpi_timer(run, part).or_else(most_uneven)?,
    };
    let timer = &part.timers[id];
    let name = (!is_all_mpi(run, part, id)).then(|| timer.name.clone());
    let ends = [("max", timer.max_rank, timer.max), ("min", timer.min_rank, timer.min)].into_iter();
    let picks =
        ends.filter_map(|(role, rank, time)| Some(Pick { role, rank: rank?, time: time?, timer: name.clone() }));
    Some(picks.collect_vec()).filter(|picks| !picks.is_empty())
}

#[cfg(test)]
mod tests {
    use laggard_model::Structure;

    use super::*;

    /// Each timer as its slowest rank, its mean and its maximum.
    fn kind(timers: &[(u32, f64, f64)]) -> Option<&'static str> {
        let mut part = Part::new("run", Structure::FirstUse);
        part.timers.extend(timers.iter().map(|&(rank, mean, max)| Timer {
            max_rank: Some(rank),
            mean: Some(mean),
            max: Some(max),
            ..Timer::default()
        }));
        let run = Run { ranks: Some(512), elapsed: Some(100.0), parts: vec![part], ..Run::new("test", "test") };
        propose(&run, &tally(&run), TimeUnit::Seconds).map(|found| found.finding.kind)
    }

    #[test]
    fn a_rank_recurs_only_in_timers_that_do_not_hold_one_another() {
        assert_eq!(
            kind(&[(7, 5.0, 6.0), (3, 5.0, 6.0), (7, 9.0, 11.0), (9, 5.0, 6.0), (7, 20.0, 24.0)]),
            Some("straggler")
        );
        assert_eq!(kind(&[(7, 50.0, 60.0), (7, 40.0, 49.5), (7, 20.0, 29.0)]), Some("imbalance"));
        assert_eq!(kind(&[(7, 5.0, 6.0), (3, 5.0, 6.0), (9, 5.0, 6.0)]), None);
    }
}
