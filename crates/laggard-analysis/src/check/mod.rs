//! A gate for continuous integration: slower, the same, or cannot tell.

mod judge;
mod noise;
#[cfg(test)]
mod simulation;

use std::collections::BTreeMap;
use std::path::{Component, Path};

use itertools::Itertools;
use laggard_model::{Name, Run};
use rustc_hash::FxHashSet;

use self::judge::Judge;
use crate::measures::changes::{self, Change, Status};
use crate::measures::sides::Sides;
use crate::{Doubt, Error, Notice, Omission, Result, Selection, Side, Use, basis};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Slower,
    CannotTell,
    Same,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub basis: basis::Options,
    pub selection: Selection,
    /// The least slowdown that counts, as a share of the run.
    pub tolerance: Option<f64>,
    /// By glob, the same as a share of the timer's own time. The longest glob that matches applies.
    pub thresholds: BTreeMap<String, f64>,
}

/// The run or one of its timers, against its limit.
pub struct Judged {
    pub timer: Name,
    pub path: Name,
    pub old: f64,
    pub new: f64,
    /// The largest increase that passes.
    pub limit: f64,
    /// The baseline's standard deviation, as a fraction.
    pub noise: Option<f64>,
    pub verdict: Verdict,
    /// Its position among the gate's changes; None for the run.
    pub change: Option<usize>,
    /// The change is its own, not that of timers inside it.
    pub is_cause: bool,
    has_threshold: bool,
}

impl Judged {
    pub fn seconds(&self) -> f64 {
        self.new - self.old
    }

    pub fn ratio(&self) -> f64 {
        self.new / self.old
    }

    /// The limit as a share of the old time.
    pub fn limit_share(&self) -> f64 {
        self.limit / self.old
    }
}

pub struct Gate<'a> {
    pub sides: Sides<'a>,
    pub changes: Vec<Change>,
    /// The whole run, with the verdict of the check.
    pub total: Judged,
    /// The worst verdicts first, and of those the causes.
    pub timers: Vec<Judged>,
    /// The first of the timers decides the verdict, and the run's own time does not.
    pub is_decided_by_timer: bool,
}

/// Reasons not to call the runs the same.
fn doubts<'a>(sides: &Sides<'a>, total: &Judged, changes: &[Change]) -> Vec<Doubt<'a>> {
    let (runs, totals) = (&sides.basis.runs, &sides.basis.totals);
    let is_slow = |&run: &usize| totals[run] - total.old > 2.0 * total.limit && total.verdict != Verdict::Slower;
    let slow_ones =
        sides.new.clone().filter(is_slow).map(|run| Doubt::SlowRepeat { run: runs[run], seconds: totals[run] });
    let count = |status| changes.iter().filter(|change| change.status == status).count();
    let lost = count(Status::Vanished).saturating_sub(count(Status::Appeared));
    let lost = (lost >= 10 && 4 * lost > changes.len()).then_some(Doubt::LostTimers(lost));
    sides.doubts().into_iter().chain(slow_ones).chain(lost).collect()
}

fn place(run: &Run) -> Vec<Component<'_>> {
    Path::new(run.source()).components().filter(|part| *part != Component::CurDir).collect()
}

/// Complete runs like the new one, and not the new one itself if there are others.
fn usable<'a>(baseline: &'a [Run], new: &'a [Run], notices: &mut Vec<Notice<'a>>) -> Vec<&'a Run> {
    let mut narrow = |runs: &mut Vec<&'a Run>, why: Omission<'a>, keeps: &dyn Fn(&Run) -> bool| {
        if matches!(why, Omission::Incomplete) || runs.iter().any(|run| keeps(run)) {
            notices.extend(
                runs.extract_if(.., |run| !keeps(run)).map(|run| Notice::LeftOut(run, Use::Baseline, why.clone())),
            );
        }
    };
    let mut runs = baseline.iter().collect_vec();
    narrow(&mut runs, Omission::Incomplete, &|run| run.complete);
    let alike: FxHashSet<_> = laggard_catalog::most_alike(&runs, &new[0]).into_iter().map(std::ptr::from_ref).collect();
    narrow(&mut runs, Omission::UnlikeNewRun, &|run| alike.contains(&std::ptr::from_ref(run)));
    let new_places: FxHashSet<_> = new.iter().map(place).collect();
    narrow(&mut runs, Omission::IsNewRun, &|run| !new_places.contains(&place(run)));
    runs
}

pub fn check<'a>(
    new: &'a [Run],
    baseline: &'a [Run],
    options: &Options,
    notices: &mut Vec<Notice<'a>>,
) -> Result<'a, Gate<'a>> {
    match new.iter().find(|run| !run.complete) {
        Some(run) => return Err(Error::Incomplete(run)),
        None if new.is_empty() => return Err(Error::NoRunOn(Side::New)),
        None => {}
    }
    let baseline =
        Some(usable(baseline, new, notices)).filter(|runs| !runs.is_empty()).ok_or(Error::NoCompleteBaseline)?;
    let sides = Sides::new(baseline, new.iter().collect(), &options.basis)?;
    options.selection.check_against(&sides.basis)?;
    let (judge, changes) = (Judge::new(&sides, options, notices), changes::rank(&sides, &options.selection));
    let (mut total, mut timers) = judge.all(&changes);
    timers.sort_by_key(|judged| (judged.verdict, !judged.is_cause));
    let worst = timers.first().map_or(Verdict::Same, |worst| worst.verdict);
    let is_decided_by_timer = worst < total.verdict;
    total.verdict = total.verdict.min(worst);
    let doubts = doubts(&sides, &total, &changes);
    if sides.are_incomparable() || total.verdict == Verdict::Same && !doubts.is_empty() {
        total.verdict = Verdict::CannotTell;
    }
    notices.extend(doubts.into_iter().map(Notice::Doubt));
    Ok(Gate { sides, changes, total, timers, is_decided_by_timer })
}
