//! What became of each timer.

use itertools::Itertools;
use laggard_model::{Stat, Table, Unit};

use crate::Selection;
use crate::align::Row;
use crate::blame::Blame;
use crate::compare::Sides;
use crate::statistics::descending;

pub struct Change<'c, 'a> {
    pub at: usize,
    pub row: &'c Row<'a>,
    pub old: Option<f64>,
    pub new: Option<f64>,
    pub blame: Option<Blame>,
    pub is_measured: bool,
    pub old_calls: Option<f64>,
    pub new_calls: Option<f64>,
    /// The parts of the change that come from the number of calls, and from the ratio of the
    /// slowest rank to the mean. The rest is from the time of a call.
    pub from_calls: Option<f64>,
    pub from_imbalance: Option<f64>,
}

impl Change<'_, '_> {
    pub fn seconds(&self) -> Option<f64> {
        self.blame.map(|blame| blame.seconds)
    }

    pub fn own(&self) -> Option<f64> {
        self.blame.map(|blame| blame.own)
    }

    pub fn ratio(&self) -> Option<f64> {
        self.blame.and(Some(self.new? / self.old?))
    }

    fn per_call(&self) -> Option<f64> {
        Some(self.seconds()? - self.from_calls.unwrap_or(0.0) - self.from_imbalance.unwrap_or(0.0))
    }

    pub fn status(&self) -> &'static str {
        match (self.old, self.new) {
            (None, Some(_)) => "appeared",
            (Some(_), None) => "vanished",
            _ if self.blame.is_none() => "unfinished",
            _ if self.row.timers.iter().flatten().any(|timer| timer.name != self.row.name) => "renamed",
            _ if self.row.later_path.is_some() => "moved",
            _ => "matched",
        }
    }

    /// The largest part of the change, in words.
    pub fn why(&self) -> Option<&'static str> {
        let blame = self.blame.filter(|blame| blame.seconds != 0.0)?;
        let is_counted = self.from_calls.is_some();
        let parts = [
            (self.from_calls, ["more calls", "fewer calls"]),
            (self.from_imbalance, ["more imbalance", "less imbalance"]),
            (self.per_call(), if is_counted { ["slower calls", "faster calls"] } else { ["more work", "less work"] }),
        ];
        let words = parts
            .into_iter()
            .min_by(|a, b| descending(a.0.map(|a| a / blame.seconds), b.0.map(|b| b / blame.seconds)))?
            .1;
        Some(if blame.waits { "waiting" } else { words[usize::from(blame.seconds < 0.0)] })
    }
}

/// Likeliest causes first: those in the measured time whose own change goes the run's way.
pub fn rank<'c, 'a>(sides: &'c Sides<'a>, selection: &Selection) -> Vec<Change<'c, 'a>> {
    let Sides { comparison, old, new } = sides;
    let blames = comparison.blame(old.clone(), new.clone());
    let rows = comparison.aligned.rows.iter().zip(blames).enumerate();
    let changes = rows.filter(|(_, (row, _))| selection.allows(row.first(), &row.path)).map(|(at, (row, blame))| {
        let stat = blame.map_or(comparison.measure.stat, |blame| blame.stat);
        let times = |stat| [old, new].map(|runs| comparison.typical(at, runs.clone(), stat));
        let ([old_time, new_time], [old_mean, new_mean]) = (times(stat), times(Stat::Mean));
        let [old_calls, new_calls] = [old, new].map(|runs| comparison.typical_calls(at, runs.clone()));
        let has_spread =
            stat == Stat::Max && row.timers.iter().flatten().all(|timer| timer.max.and(timer.mean).is_some());
        let from_calls = || Some(old_time? * (new_calls? / old_calls.filter(|&calls| calls > 0.0)? - 1.0));
        let from_imbalance = || {
            Some(new_time? - old_time? * new_mean? / old_mean.filter(|&mean| mean > 0.0)?)
                .filter(|_| has_spread && blame.is_some())
        };
        Change {
            at,
            row,
            old: old_time,
            new: new_time,
            blame,
            is_measured: comparison.is_measured(at),
            old_calls,
            new_calls,
            from_calls: blame.and_then(|_| from_calls()),
            from_imbalance: from_imbalance(),
        }
    });
    let (old_total, new_total) = sides.totals();
    let sign = if new_total < 0.99 * old_total { -1.0 } else { 1.0 };
    let weight = |change: &Change<'_, '_>| {
        let own = change.own().map(|own| sign * own);
        (change.is_measured && own > Some(0.0), own.map(f64::abs))
    };
    changes.sorted_by(|a, b| weight(b).0.cmp(&weight(a).0).then(descending(weight(a).1, weight(b).1))).collect()
}

pub fn table(changes: &[Change<'_, '_>]) -> Table {
    Table::of("changes", changes)
        .text("timer", |change| change.row.name.clone())
        .text("path", |change| change.row.path.clone())
        .seconds("old", |change| change.old)
        .seconds("new", |change| change.new)
        .seconds("change", Change::seconds)
        .real("ratio", Unit::Ratio, Change::ratio)
        .seconds("own", Change::own)
        .maybe_text("why", Change::why)
        .seconds("from_calls", |change| change.from_calls)
        .seconds("from_time_per_call", Change::per_call)
        .seconds("from_imbalance", |change| change.from_imbalance)
        .real("old_calls", Unit::Count, |change| change.old_calls)
        .real("new_calls", Unit::Count, |change| change.new_calls)
        .text("status", Change::status)
        .maybe_text("new_path", |change| change.row.later_path.clone())
        .maybe_text("stat", |change| Some(change.blame?.stat.name()))
        .flag("in_total", |change| change.is_measured)
        .build()
}
