//! Whether an uneven timer is work or waiting.
//!
//! Ranks that meet at every step all take the same time, so one rank's extra work comes back as the others' time in a
//! later timer. Each imbalance shows twice, and the numbers alone do not say which is the cause:
//!
//! ```text
//!            rank 3   the others
//! physics     10 s       30 s       rank 3 has less work,
//! dynamics    40 s       20 s       and waits here; or it has more work here, and the others wait above
//! ```
//!
//! The timers' classes decide, then their order: the later one waits.

use itertools::Itertools;
use laggard_model::{Extremes, Role, Structure};

use super::activities::{Activities, Activity, Class};
use crate::basis::Confidence;
use crate::policy;

/// A timer mirrors another if it has this much of the other's unevenness.
const ENOUGH: f64 = 0.3;
/// Without rank numbers, the two must agree to this factor.
const ALIKE: f64 = 1.7;
/// The ranks that are fastest at work form a block if they lie within this share of all.
const BLOCK: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub enum Verdict<'a> {
    /// The others wait in the mirror, if that is seen. It is `is_sure` if the ranks' numbers show it.
    Work {
        mirror: Option<Activity<'a>>,
        is_sure: bool,
    },
    /// One of the two is work, and the other its mirror.
    Either(Activity<'a>),
    Waiting,
}

/// The ranks that have least of the large timers of pure work, each with its component and how much less.
pub struct LightRanks<'a>(Vec<(Option<&'a str>, u32, f64)>);

impl<'a> LightRanks<'a> {
    pub fn of(activities: &Activities<'a>) -> Self {
        let work = activities.nesting.nearest(Confidence::Likely, |id| activities.all[id].class == Class::Work);
        let is_work =
            |it: &&Activity<'_>| it.class == Class::Work || it.class == Class::Unknown && work[it.id].is_some();
        let is_large = |it: &&Activity<'_>| it.times.typical() >= policy::LEAST_SHARE * activities.times.measured;
        let lightest = |it: &Activity<'a>| Some((it.component, it.times.min_rank?, it.times.slack()?));
        Self(activities.in_loop().filter(is_work).filter(is_large).filter_map(lightest).collect())
    }

    /// Whether the timer's slowest rank is light by enough to explain its excess, or lies among such.
    pub fn hold_maximum_of(&self, activities: &Activities<'_>, activity: &Activity<'_>) -> bool {
        let Some((rank, excess)) = activity.times.max_rank.zip(activity.times.excess()) else { return false };
        let light = self.0.iter().filter(|(of, _, slack)| *of == activity.component && *slack >= ENOUGH * excess);
        let ranks = light.map(|(_, rank, _)| *rank);
        let room = BLOCK * f64::from(activities.ranks_of_side(activity).unwrap_or(0));
        let is_among = |(low, high): (u32, u32)| f64::from(high - low) <= room && (low..=high).contains(&rank);
        ranks.clone().contains(&rank) || ranks.minmax().into_option().is_some_and(is_among)
    }
}

/// Whether the order of the timers is that of their first use, and not that of their times or names.
fn are_in_order(activities: &Activities<'_>) -> bool {
    let part = activities.part;
    let is_sorted = |siblings: &Vec<usize>| {
        siblings.iter().map(|&id| activities.all[id].times.typical()).is_sorted_by(|a, b| a >= b)
    };
    part.structure == Structure::FirstUse || part.structure.siblings_add_up() && !part.children().iter().all(is_sorted)
}

/// Whether the slowest rank of `slow` is the fastest of `other`. None without rank numbers.
fn is_opposite(slow: Extremes, other: Extremes) -> Option<bool> {
    Some(slow.max_rank? == other.min_rank?)
}

fn are_alike(a: f64, b: f64) -> bool {
    a <= ALIKE * b && b <= ALIKE * a
}

/// With no minimum, the rank that is waited for may not wait at all.
fn slack(it: &Activity<'_>) -> f64 {
    it.times.slack().unwrap_or(if it.class.communicates() { it.times.typical() } else { 0.0 })
}

/// The few timers of the loop that can bear on a verdict, gathered once for all that are judged.
pub struct Witnesses<'w, 'a> {
    with_slack: Vec<&'w Activity<'a>>,
    on_fewer_ranks: Vec<&'w Activity<'a>>,
    /// Those that have a timer of known work.
    components: Vec<Option<&'a str>>,
}

impl<'w, 'a> Witnesses<'w, 'a> {
    pub fn of(activities: &'w Activities<'a>, least_excess: f64) -> Self {
        let most_ranks = activities.all.iter().map(|it| it.timer.ranks()).max().flatten();
        let work = activities.in_loop().filter(|it| it.class == Class::Work);
        Self {
            with_slack: activities.in_loop().filter(|it| slack(it) >= ENOUGH * least_excess).collect(),
            on_fewer_ranks: activities.in_loop().filter(|it| it.timer.ranks() < most_ranks).collect(),
            components: work.map(|it| it.component).dedup().collect(),
        }
    }
}

pub fn judge<'a>(
    activities: &Activities<'a>,
    witnesses: &Witnesses<'_, 'a>,
    slow: &Activity<'a>,
    excess: f64,
) -> Verdict<'a> {
    let is_beside = |other: &&Activity<'_>| {
        let is_of_its_side = other.component.is_none_or(|name| Some(name) == slow.component || name == "CPL");
        (is_of_its_side || slow.component.is_none()) && !activities.overlap(slow.id, other.id)
    };
    let others = || witnesses.with_slack.iter().copied().filter(|it| slack(it) >= ENOUGH * excess).filter(is_beside);
    let is_sure = |other: &Activity<'_>| is_opposite(slow.times, other.times) == Some(true);
    let fit = |other: &Activity<'_>| {
        let is_plain =
            matches!(other.class, Class::Exchange | Class::Wait) || other.timer.role == Some(Role::Collective);
        // Between timers that explain as much, one that only communicates is the more exact place.
        let explained = slack(other).min(excess).powi(2) / slack(other) * if is_plain { 1.5 } else { 1.0 };
        (is_sure(other), explained * (slack(other) / other.times.typical()).powf(0.25))
    };
    let best = |a: &&Activity<'_>, b: &&Activity<'_>| fit(a).0.cmp(&fit(b).0).then(fit(a).1.total_cmp(&fit(b).1));
    let has_spread =
        |other: &&Activity<'_>| other.times.min.is_some() || other.class != Class::Mixed || slow.times.min.is_some();
    let mirror = others().filter(|other| other.class.communicates()).filter(has_spread).max_by(best).copied();
    // Among many ranks, several can be nearly the slowest. But a mirror that the numbers do not show is not named.
    let shown = mirror.filter(|mirror| is_opposite(slow.times, mirror.times) != Some(false));
    let work = Verdict::Work { mirror: shown, is_sure: mirror.as_ref().is_some_and(is_sure) };
    if slow.class == Class::Work || slow.timer.ranks() == Some(1) || activities.part.whole == Some(slow.id) {
        return work;
    }
    // Ranks that lack a large timer of their side wait for as long in the next.
    let has_spare_ranks = |other: &Activity<'_>| {
        let is_on_most =
            other.timer.ranks().zip(slow.timer.ranks()).is_some_and(|(own, all)| own < all && 2 * own > all);
        is_on_most && other.timer.gap.is_none() && are_alike(other.times.typical(), excess)
    };
    if witnesses.on_fewer_ranks.iter().filter(|other| has_spare_ranks(other)).any(is_beside) {
        return Verdict::Waiting;
    }
    let is_complement = |other: &&Activity<'_>| {
        is_opposite(slow.times, other.times).unwrap_or_else(|| {
            let is_skewed_back =
                other.times.excess().zip(slow.times.slack()).is_some_and(|(a, b)| a <= ALIKE * b + 0.1 * excess);
            are_alike(slack(other), excess) && is_skewed_back
        })
    };
    let rivals = others().filter(|other| matches!(other.class, Class::Work | Class::Unknown)).filter(is_complement);
    let rival = rivals.max_by(best).filter(|rival| mirror.is_none_or(|mirror| best(rival, &&mirror).is_gt()));
    // Where the program's work is known, an unknown timer needs more than a likely mirror.
    let knows_work = witnesses.components.contains(&slow.component);
    match (rival, work) {
        (Some(rival), _) if rival.class == Class::Work || knows_work => Verdict::Waiting,
        (Some(rival), _) if !are_in_order(activities) => Verdict::Either(*rival),
        (Some(rival), _) if slow.id < rival.id => Verdict::Work { mirror: Some(*rival), is_sure: false },
        (Some(_), _) => Verdict::Waiting,
        (None, Verdict::Work { mirror: Some(_), .. }) => work,
        _ if knows_work => Verdict::Waiting,
        _ => work,
    }
}
