//! The timers in which some rank has more work than the others.

use std::mem::replace;

use itertools::Itertools;
use laggard_model::{Extremes, Gap, Name, Timer, TimerId};

use super::activities::{Activities, Activity, Class, Sum};
use super::layout;
use super::mirrors::{self, LightRanks, Verdict, Witnesses};
use crate::basis::Confidence;
use crate::policy;

/// So many of the most uneven timers are searched for a mirror.
const MOST_JUDGED: usize = 30;

#[derive(Clone, Copy, Debug)]
pub struct UnevenTimer<'a> {
    pub activity: Activity<'a>,
    /// The slowest rank's time beyond what each would have if the timer's ranks shared the work evenly,
    /// and no more than that of a timer of pure work around it.
    pub excess: f64,
    pub verdict: Verdict<'a>,
}

impl<'a> UnevenTimer<'a> {
    pub fn timer(&self) -> &'a Timer {
        self.activity.timer
    }

    pub fn slowest_rank(&self) -> Option<u32> {
        self.activity.times.max_rank.filter(|_| !matches!(self.verdict, Verdict::Either(_)))
    }

    /// The slowest of many ranks, if nearly all the others take one time. No decomposition does that.
    pub fn lone_straggler(&self) -> Option<u32> {
        let Extremes { min, mean, max, .. } = self.activity.times;
        let is_alone = mean? - min? < 0.1 * (max? - mean?).min(mean?) && self.timer().ranks()? >= 32;
        self.slowest_rank().filter(|_| is_alone)
    }
}

/// The uneven timers in which one rank is the slowest.
#[derive(Clone, Debug)]
pub struct SlowestRank<'a> {
    pub rank: u32,
    /// The largest excess first.
    pub timers: Vec<UnevenTimer<'a>>,
}

/// One component's uneven work.
#[derive(Clone, Debug)]
pub struct Imbalance<'a> {
    pub worst: UnevenTimer<'a>,
    /// The timers that are uneven for the same cause, the worst among them, and what they are called.
    pub group: Option<(Name, Sum<'a>)>,
    /// The time that the mean rank waits through it.
    pub seconds: f64,
}

/// The timers of work in the run loop that have a slowest rank and a mean, however even; the most uneven first.
pub fn timers<'a>(activities: &Activities<'a>) -> Vec<UnevenTimer<'a>> {
    let Activities { run, part, all, .. } = activities;
    let (groups, children, light) =
        (layout::groups(run, activities.path.as_ref()), part.children(), LightRanks::of(activities));
    // Where most of a timer is done by some of its ranks, the others have another job and not less of the same.
    let is_divided = |&Activity { id, timer, .. }: &Activity<'_>| {
        let takes_most =
            |child: &Timer| child.ranks() < timer.ranks() && child.mean() > timer.mean().map(|mean| 0.5 * mean);
        children[id].iter().any(|&child| takes_most(&part.timers[child]))
    };
    let excess_of = |Activity { timer, times, .. }: &Activity<'_>| {
        let is_alone = timer.ranks() == Some(1) && timer.gap.is_none();
        Some(times.max? - times.mean? / if is_alone { f64::from(run.ranks?) } else { 1.0 })
    };
    let uneven = |activity: &Activity<'a>| {
        let (id, timer, own) = (activity.id, activity.timer, excess_of(activity)?);
        // A rank that ends later than the others shows in the whole run alone.
        let is_measured = activity.is_in_loop || part.whole == Some(id) && part.run_phase.is_none();
        let may_wait = || light.hold_maximum_of(activities, activity) || layout::arrives_early(&groups, timer, own);
        let is_work = activity.class == Class::Work || activity.class == Class::Unknown && !may_wait();
        if !is_work || !is_measured || timer.gap == Some(Gap::SomeCalls) || is_divided(activity) {
            return None;
        }
        // Ranks that are light in one part of a computation can be heavy in another. A timer with several callers has
        // time outside the one that it is listed under.
        let around = activities.around(id, Confidence::Likely);
        let around =
            around.scan(id, |inner, outer| (!part.timers[replace(inner, outer)].shared).then_some(&all[outer]));
        let bounds =
            around.filter(|outer| outer.class == Class::Work && outer.timer.gap.is_none()).filter_map(excess_of);
        let verdict = Verdict::Work { mirror: None, is_sure: false };
        Some(UnevenTimer { activity: *activity, excess: bounds.fold(own, f64::min), verdict })
    };
    let mut found = all.iter().filter_map(uneven).sorted_by(|a, b| b.excess.total_cmp(&a.excess)).collect_vec();
    let judged = found.iter().take(MOST_JUDGED).take_while(|uneven| uneven.excess > 0.0).count();
    let witnesses = Witnesses::of(activities, found[..judged].last().map_or(f64::INFINITY, |least| least.excess));
    for uneven in &mut found[..judged] {
        uneven.verdict = mirrors::judge(activities, &witnesses, &uneven.activity, uneven.excess);
    }
    found.retain(|uneven| !matches!(uneven.verdict, Verdict::Waiting));
    found
}

/// The timer with the largest excess, or a shorter one that has most of that on the same rank.
pub fn worst<'a>(timers: impl Iterator<Item = UnevenTimer<'a>> + Clone) -> Option<UnevenTimer<'a>> {
    let outer = timers.clone().reduce(|a, b| if b.excess > a.excess { b } else { a })?;
    let has_most = |inner: &UnevenTimer<'_>| {
        inner.excess >= policy::MOST_OF_THE_EXCESS * outer.excess && inner.slowest_rank() == outer.slowest_rank()
    };
    let key = |it: &UnevenTimer<'_>| (it.timer().max(), std::cmp::Reverse(it.activity.id));
    timers.filter(has_most).reduce(|a, b| if key(&b) <= key(&a) { b } else { a }).or(Some(outer))
}

/// The time that the timers beside the `work` leave room for waiting in, where they all add up to the run.
fn room_for_waiting(activities: &Activities<'_>, work: &Sum<'_>) -> Option<f64> {
    let (part, whole) = (activities.part, activities.part.measured()?);
    let is_work = |id: TimerId| work.members.iter().any(|member| member.id == id);
    let are_siblings = work.members.iter().all(|member| member.timer.parent() == Some(whole));
    let others = activities.all.iter().filter(|it| it.timer.parent() == Some(whole) && !is_work(it.id));
    let least: f64 = others.filter(|it| it.class.communicates()).filter_map(|it| it.times.min).sum();
    (are_siblings && part.structure.siblings_add_up()).then(|| activities.times.measured - work.typical() - least)
}

fn of_group<'a>(
    activities: &Activities<'a>,
    timers: &[UnevenTimer<'a>],
    name: Name,
    sum: Sum<'a>,
) -> Option<Imbalance<'a>> {
    let members = timers.iter().filter(|uneven| sum.members.iter().any(|member| member.id == uneven.activity.id));
    let (worst, all) = (*members.clone().next()?, members.clone().map(|uneven| uneven.excess.max(0.0)).sum::<f64>());
    // Only those that the finding names count.
    let notable = members.filter(|uneven| uneven.excess >= policy::LEAST_SHARE * all);
    let (seconds, notable) =
        (notable.clone().map(|it| it.excess).sum::<f64>(), notable.map(|it| it.activity).collect_vec());
    let seconds = room_for_waiting(activities, &sum).map_or(seconds, |room| seconds.min(room));
    Some(Imbalance { worst, seconds, group: (notable.len() > 1).then_some((name, Sum { members: notable })) })
}

/// The largest of each component. `timers` are those of [`timers`].
pub fn imbalances<'a>(activities: &Activities<'a>, timers: &[UnevenTimer<'a>]) -> Vec<Imbalance<'a>> {
    let groups = activities.groups();
    let is_grouped = |id: TimerId| groups.iter().any(|(group, _)| group.timers.contains(&id));
    let is_alone = |uneven: &UnevenTimer<'_>| {
        !is_grouped(uneven.activity.id) && !activities.around(uneven.activity.id, Confidence::Likely).any(is_grouped)
    };
    let by_component = timers.iter().copied().filter(is_alone).into_group_map_by(|uneven| uneven.activity.component);
    let alone = by_component.into_values().filter_map(|own| worst(own.iter().copied()));
    let alone = alone.map(|worst| Imbalance { worst, group: None, seconds: worst.excess }).collect_vec();
    let grouped = groups.into_iter().filter_map(|(group, sum)| of_group(activities, timers, group.name, sum));
    let all = grouped.chain(alone).filter(|found| found.seconds > 0.0);
    let all = all.sorted_by(|a, b| b.seconds.total_cmp(&a.seconds).then(a.worst.activity.id.cmp(&b.worst.activity.id)));
    all.unique_by(|found| found.worst.activity.component).collect()
}

/// By slowest rank, the one with the most timers first.
pub fn tally<'a>(activities: &Activities<'_>, timers: &[UnevenTimer<'a>]) -> Vec<SlowestRank<'a>> {
    let (part, least) = (activities.part, policy::LEAST_LISTED * activities.times.measured);
    let is_clear = |uneven: &&UnevenTimer<'_>| {
        uneven.slowest_rank().is_some()
            && uneven.timer().imbalance() > Some(policy::LEAST_IMBALANCE)
            && uneven.excess > least
    };
    let mut counted = vec![None; part.timers.len()];
    timers.iter().filter(is_clear).for_each(|uneven| counted[uneven.activity.id] = Some(*uneven));
    // One slow timer makes those around it slow, which is no further evidence.
    let mut holds_another = vec![false; counted.len()];
    for inner in counted.iter().flatten() {
        let mut outer_ones = activities.around(inner.activity.id, Confidence::Guessed).filter_map(|id| counted[id]);
        let same_rank = outer_ones.find(|outer| outer.slowest_rank() == inner.slowest_rank());
        // Where nesting is inferred, only a timer that has most of the outer one's excess is surely in it.
        let is_in = |outer: &UnevenTimer<'_>| {
            part.structure.is_tree() || inner.excess > policy::MOST_OF_THE_EXCESS * outer.excess
        };
        same_rank.filter(is_in).into_iter().for_each(|outer| holds_another[outer.activity.id] = true);
    }
    let innermost = counted.into_iter().flatten().filter(|uneven| !holds_another[uneven.activity.id]);
    let largest_first = innermost.sorted_by(|a, b| b.excess.total_cmp(&a.excess));
    let by_rank = largest_first.filter_map(|uneven| Some((uneven.slowest_rank()?, uneven))).into_group_map();
    let all = by_rank.into_iter().map(|(rank, timers)| SlowestRank { rank, timers });
    all.sorted_by(|a, b| {
        let by_excess = b.timers[0].excess.total_cmp(&a.timers[0].excess);
        b.timers.len().cmp(&a.timers.len()).then(by_excess).then(a.rank.cmp(&b.rank))
    })
    .collect()
}
