//! The timers in which some rank has more work than the others.

use std::mem::replace;

use itertools::Itertools;
use laggard_model::{Gap, Kind, Part, Run, Timer, TimerId};

use super::layout;
use crate::basis::{Confidence, Measure, Nesting, RunTimes};
use crate::policy;

#[derive(Clone, Copy, Debug)]
pub struct UnevenTimer<'a> {
    pub id: TimerId,
    pub timer: &'a Timer,
    /// The slowest rank's time beyond what each would have if the timer's ranks shared the work evenly,
    /// and no more than that of a timer around it that holds no waiting.
    pub excess: f64,
}

/// The uneven timers in which one rank is the slowest.
#[derive(Clone, Debug)]
pub struct SlowestRank<'a> {
    pub rank: u32,
    /// The largest excess first.
    pub timers: Vec<UnevenTimer<'a>>,
}

/// The timers of work in the measured time that have a slowest rank and a mean, however even.
pub fn timers<'a>(run: &'a Run, part: &'a Part) -> Vec<UnevenTimer<'a>> {
    let (groups, children) = (layout::groups(run), part.children());
    // Where most of a timer is done by some of its ranks, the others have another job and not less of the same.
    let is_divided = |id: TimerId, timer: &Timer| {
        let takes_most =
            |child: &Timer| child.ranks() < timer.ranks() && child.mean() > timer.mean().map(|mean| 0.5 * mean);
        children[id].iter().any(|&child| takes_most(&part.timers[child]))
    };
    let excess_of = |timer: &Timer| {
        let is_alone = timer.ranks() == Some(1) && timer.gap.is_none();
        Some(timer.max()? - timer.mean()? / if is_alone { f64::from(run.ranks?) } else { 1.0 })
    };
    // Ranks that are light in one part of a computation can be heavy in another. A timer of no known kind
    // bounds nothing, since it is just as even where the others wait in it for the slow rank.
    let is_bound = |timer: &Timer| timer.kind == Kind::Computation && timer.gap.is_none();
    let mut bounds = part.timers.iter().map(|timer| excess_of(timer).filter(|_| is_bound(timer))).collect_vec();
    for wait in part.timers.iter().positions(|timer| timer.kind.may_wait()) {
        part.ancestors(wait).for_each(|outer| bounds[outer] = None);
    }
    let uneven = |(id, timer): (TimerId, &'a Timer)| {
        // The rank that waits longest is a victim.
        let is_in_wait = part.ancestors(id).chain([id]).any(|outer| part.timers[outer].kind.may_wait());
        let is_work = !is_in_wait && timer.kind != Kind::Umbrella && timer.gap != Some(Gap::SomeCalls);
        let own = excess_of(timer)?;
        // A timer with several callers has time outside the one that it is listed under.
        let around =
            part.ancestors(id).scan(id, |inner, outer| (!part.timers[replace(inner, outer)].shared).then_some(outer));
        let excess = around.filter_map(|outer| bounds[outer]).fold(own, f64::min);
        // A rank that ends later than the others shows in the whole run alone.
        let is_measured = Measure::default().contains(part, id) || part.whole == Some(id) && part.run_phase.is_none();
        let counts = is_work && is_measured && !is_divided(id, timer);
        (counts && !layout::arrives_early(&groups, timer, own)).then_some(UnevenTimer { id, timer, excess })
    };
    part.timers.iter().enumerate().filter_map(uneven).collect()
}

/// The timer with the largest excess, or a shorter one that has most of that on the same rank.
pub fn worst<'a>(timers: impl Iterator<Item = UnevenTimer<'a>> + Clone) -> Option<UnevenTimer<'a>> {
    let outer = timers.clone().max_by(|a, b| a.excess.total_cmp(&b.excess))?;
    let has_most = |inner: &UnevenTimer<'_>| {
        inner.excess >= policy::MOST_OF_THE_EXCESS * outer.excess && inner.timer.max_rank() == outer.timer.max_rank()
    };
    timers.filter(has_most).reduce(|a, b| if b.timer.max() <= a.timer.max() { b } else { a }).or(Some(outer))
}

/// By slowest rank, the one with the most timers first.
pub fn tally<'a>(run: &Run, part: &Part, timers: &[UnevenTimer<'a>]) -> Vec<SlowestRank<'a>> {
    let least = policy::LEAST_LISTED * RunTimes::of(run).measured;
    let is_clear = |uneven: &&UnevenTimer<'_>| {
        uneven.timer.max_rank().is_some()
            && uneven.timer.imbalance() > Some(policy::LEAST_IMBALANCE)
            && uneven.excess > least
    };
    let mut counted = vec![None; part.timers.len()];
    timers.iter().filter(is_clear).for_each(|uneven| counted[uneven.id] = Some(*uneven));
    // One slow timer makes those around it slow, which is no further evidence.
    let nesting = Nesting::of(part);
    let (around, mut holds_another) =
        (nesting.nearest(Confidence::Guessed, |id| counted[id].is_some()), vec![false; counted.len()]);
    for inner in counted.iter().flatten() {
        let outer_ones = std::iter::successors(around[inner.id], |&id| around[id]).take(MOST_LEVELS);
        let same_rank =
            outer_ones.filter_map(|id| counted[id]).find(|outer| outer.timer.max_rank() == inner.timer.max_rank());
        // Where nesting is inferred, only a timer that has most of the outer one's excess is surely in it.
        let is_in = |outer: &UnevenTimer<'_>| {
            part.structure.is_tree() || inner.excess > policy::MOST_OF_THE_EXCESS * outer.excess
        };
        same_rank.filter(is_in).into_iter().for_each(|outer| holds_another[outer.id] = true);
    }
    let innermost = counted.into_iter().flatten().filter(|uneven| !holds_another[uneven.id]);
    let largest_first = innermost.sorted_by(|a, b| b.excess.total_cmp(&a.excess));
    let by_rank = largest_first.filter_map(|uneven| Some((uneven.timer.max_rank()?, uneven))).into_group_map();
    let all = by_rank.into_iter().map(|(rank, timers)| SlowestRank { rank, timers });
    all.sorted_by(|a, b| {
        let by_excess = b.timers[0].excess.total_cmp(&a.timers[0].excess);
        b.timers.len().cmp(&a.timers.len()).then(by_excess).then(a.rank.cmp(&b.rank))
    })
    .collect()
}

/// An inferred nesting can be as deep as the list is long, and real timers are not.
const MOST_LEVELS: usize = 100;
