//! A gate for continuous integration. A pass means that the runs were compared, and that the new ones are not shown to
//! be slower.

mod baseline;
mod gate;
mod judge;
mod noise;
#[cfg(test)]
mod simulation;

use std::collections::BTreeMap;

use itertools::Itertools;
use laggard_catalog::{Counterpart, Experiment, Sorting, copies};
use laggard_model::Run;
use rayon::prelude::*;

pub use self::gate::Gate;
pub use self::judge::{Judged, Subject};
use crate::{Doubt, Error, Notice, Omission, Result, Selection, Side, Use, basis};

/// The worst first.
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
    /// How each side was sorted into experiments.
    pub sorting: Sorting,
    /// The largest slowdown that passes, as a share of the run.
    pub tolerance: Option<f64>,
    /// By glob, the same as a share of the timer's own time. The longest glob that matches applies.
    pub thresholds: BTreeMap<String, f64>,
    /// Whether two paths that are spelt differently lead to one file.
    pub is_same_file: Option<fn(&str, &str) -> bool>,
    /// The user has named the same runs for both sides.
    pub may_be_own_baseline: bool,
}

pub enum Outcome<'a> {
    Judged(Box<Gate<'a>>),
    NotCompared(Error<'a>),
    /// The baseline lacks it.
    New,
    /// Only the baseline has it.
    Vanished,
}

/// One experiment at one size.
pub struct Entry<'a> {
    pub experiment: Experiment<'a>,
    pub outcome: Outcome<'a>,
}

impl<'a> Entry<'a> {
    pub fn gate(&self) -> Option<&Gate<'a>> {
        if let Outcome::Judged(gate) = &self.outcome { Some(gate) } else { None }
    }

    fn urgency(&self) -> u8 {
        match &self.outcome {
            Outcome::Judged(gate) if gate.total.verdict == Verdict::Slower => 0,
            Outcome::NotCompared(_) => 1,
            Outcome::Judged(gate) => 1 + gate.total.verdict as u8,
            Outcome::New => 4,
            Outcome::Vanished => 5,
        }
    }
}

/// The complete runs, without the new ones themselves.
fn usable<'a>(
    baseline: &'a [Run],
    new: &[Run],
    options: &Options,
    notices: &mut Vec<Notice<'a>>,
) -> Result<'a, Vec<&'a Run>> {
    let (complete, cut): (Vec<_>, Vec<_>) = baseline.iter().partition(|run| run.complete);
    notices.extend(cut.into_iter().map(|run| Notice::LeftOut(run, Use::Baseline, Omission::Incomplete)));
    let line = |run: &Run| run.timers().first().map(|timer| timer.origin.line);
    let by_times = new
        .iter()
        .into_group_map_by(|run| (run.elapsed.map(f64::to_bits), run.run_time().map(f64::to_bits), line(run)));
    let is_new = |run: &&Run| {
        let mut alike = by_times
            .get(&(run.elapsed.map(f64::to_bits), run.run_time().map(f64::to_bits), line(run)))
            .into_iter()
            .flatten();
        alike.any(|new| {
            new.source() == run.source() || options.is_same_file.is_some_and(|is| is(new.source(), run.source()))
        })
    };
    match complete.into_iter().partition::<Vec<_>, _>(is_new) {
        (own, others) if !others.is_empty() => {
            notices.extend(own.into_iter().map(|run| Notice::LeftOut(run, Use::Baseline, Omission::IsNewRun)));
            Ok(others)
        }
        (own, _) if own.is_empty() => Err(Error::NoCompleteBaseline),
        (own, _) if options.may_be_own_baseline || own.len() < new.len() => Ok(own),
        _ => Err(Error::OwnBaseline),
    }
}

fn outcome<'a>(
    new: &[&'a Run],
    counterpart: Counterpart<'a>,
    options: &Options,
    notices: &mut Vec<Notice<'a>>,
) -> Result<'a, Outcome<'a>> {
    if let Some(run) = new.iter().find(|run| !run.complete) {
        return Err(Error::Incomplete(run));
    }
    let (mut old, unlike) = match counterpart {
        Counterpart::Found { runs, unlike } => (runs, unlike),
        Counterpart::None => return Ok(Outcome::New),
        Counterpart::Unlike(factor) => return Err(Error::Incomparable(Doubt::UnlikeFactor(factor))),
        Counterpart::Several(runs) => return Err(Error::SeveralBaselines(runs)),
    };
    notices.extend(unlike.into_iter().map(|factor| Notice::Doubt(Doubt::UnlikeFactor(factor))));
    let mut leave_out = |why: &dyn Fn(&'a Run) -> Option<Omission<'a>>| {
        if old.iter().any(|run| why(run).is_none()) {
            old.retain(|run| why(run).map(|why| notices.push(Notice::LeftOut(run, Use::Baseline, why))).is_none());
        }
    };
    leave_out(&|run| new.iter().any(|new| copies::is_copy(new, run)).then_some(Omission::IsNewRun));
    leave_out(&|run| options.basis.measure.time(run).err().map(Omission::NoTime));
    leave_out(&|run| {
        (options.basis.per == basis::Per::Best && basis::are_too_unlike(run, new[0])).then_some(Omission::UnlikeLength)
    });
    Ok(Outcome::Judged(Box::new(Gate::of(old, new, options, notices)?)))
}

/// An entry for each experiment of either side, the worst first. With one new experiment, its failure is the check's.
pub fn check<'a>(
    new: &'a [Run],
    baseline: &'a [Run],
    options: &Options,
    notices: &mut Vec<Notice<'a>>,
) -> Result<'a, Vec<Entry<'a>>> {
    if new.is_empty() {
        return Err(Error::NoRunOn(Side::New));
    }
    let baseline = usable(baseline, new, options, notices)?;
    let pairing = laggard_catalog::pair(&new.iter().collect_vec(), &baseline, &options.sorting);
    let is_suite = pairing.pairs.len() > 1;
    let judge = |(experiment, counterpart): (Experiment<'a>, Counterpart<'a>)| {
        let mut own = Vec::new();
        let outcome = outcome(&experiment.runs, counterpart, options, &mut own).unwrap_or_else(Outcome::NotCompared);
        (Entry { experiment, outcome }, own)
    };
    let (mut entries, own): (Vec<_>, Vec<_>) = pairing.pairs.into_par_iter().map(judge).unzip();
    for (entry, own) in entries.iter().zip(own) {
        let of_entry = |notice| match notice {
            Notice::Doubt(_) if is_suite => Notice::OfExperiment(entry.experiment.clone(), Box::new(notice)),
            _ => notice,
        };
        notices.extend(own.into_iter().map(of_entry));
        match &entry.outcome {
            Outcome::NotCompared(error) if !is_suite => return Err(error.clone()),
            Outcome::NotCompared(error) => {
                notices.push(Notice::OfExperiment(entry.experiment.clone(), Box::new(Notice::Failed(error.clone()))));
            }
            _ => {}
        }
    }
    if entries.iter().all(|entry| matches!(entry.outcome, Outcome::New)) {
        return Err(Error::NoBaselineFor(entries.into_iter().map(|entry| entry.experiment.name).collect()));
    }
    let is_used = |glob: &String| {
        let (matcher, gates) = (crate::Globs::new([glob]), entries.iter().filter_map(Entry::gate));
        let mut rows = gates.flat_map(|gate| gate.sides.basis.rows());
        matcher.allow_timer(judge::WALL_TIME, judge::WALL_TIME)
            || rows.any(|row| matcher.allow_timer(&row.name, &row.path))
    };
    notices.extend(options.thresholds.keys().filter(|glob| !is_used(glob)).cloned().map(Notice::UnusedThreshold));
    entries.extend(pairing.vanished.into_iter().map(|experiment| Entry { experiment, outcome: Outcome::Vanished }));
    entries.sort_by_key(Entry::urgency);
    Ok(entries)
}
