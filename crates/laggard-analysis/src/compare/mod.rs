//! Runs side by side, with their timers matched and their lengths made equal. `diff`, `check` and
//! `trend` all start here.

mod length;
mod sides;
mod stretch;

use std::ops::Range;

use itertools::Itertools;
use laggard_model::{Gap, Run, Stat};

use self::length::Lengths;
pub use self::length::Per;
pub(crate) use self::sides::{Sides, identity};
use crate::align::Aligned;
pub use crate::align::Renames;
use crate::blame::{self, Blame, Growth};
use crate::statistics::median;
use crate::{Error, Measure, Result, Selection};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub measure: Measure,
    pub per: Per,
    pub renames: Renames,
    pub selection: Selection,
}

pub(crate) struct Comparison<'a> {
    pub runs: Vec<&'a Run>,
    pub aligned: Aligned<'a>,
    pub lengths: Lengths,
    pub measure: Measure,
    /// Each run's measured time, at the first run's length.
    pub totals: Vec<f64>,
    /// The row of the measured timer.
    pub total_row: Option<usize>,
    /// By run and row; empty for a run of the first one's length.
    factors: Vec<Vec<f64>>,
}

/// The row that measures each run. If a timer that measures one run is in all, under whatever name,
/// it measures all; else a run phase would be set against a whole run.
fn measured_rows(runs: &[&Run], aligned: &Aligned<'_>, measure: &Measure) -> Result<(Measure, Vec<Option<usize>>)> {
    let row_of = |run: usize| {
        let part = runs[run].main()?;
        let timer = &part.timers[measure.timer(part)?];
        aligned.rows.iter().position(|row| row.timers[run].is_some_and(|own| std::ptr::eq(own, timer)))
    };
    let own = (0..runs.len()).map(row_of).collect_vec();
    let has_run_phase = |run: usize| runs[run].main().is_some_and(|part| part.run_phase.is_some());
    let preferred = (0..runs.len()).sorted_by_key(|&run| !has_run_phase(run)).filter_map(|run| own[run]).unique();
    match preferred.into_iter().find(|&row| !aligned.rows[row].timers.contains(&None)) {
        Some(row) if own[0] == Some(row) => Ok((measure.clone(), vec![Some(row); runs.len()])),
        Some(row) => Ok((
            Measure { total: Some(aligned.rows[row].path.to_string()), stat: measure.stat },
            vec![Some(row); runs.len()],
        )),
        None if measure.total.is_some() || (0..runs.len()).map(has_run_phase).all_equal() => Ok((measure.clone(), own)),
        None => Err(Error(
            "only some of the runs tell their run phase from start-up; name a timer of all with --total".to_owned(),
        )),
    }
}

impl<'a> Comparison<'a> {
    pub fn new(runs: Vec<&'a Run>, options: &Options) -> Result<Self> {
        options.selection.check(runs.iter().copied())?;
        let aligned = Aligned::with_renames(&runs, &options.renames);
        if !aligned.rows.is_empty() && !aligned.rows.iter().any(|row| options.selection.allows(row.first(), &row.path))
        {
            return Err(Error("no timer matches; in --timer, * stands for any text, as in '*solve*'".to_owned()));
        }
        let lengths = Lengths::of(&runs, &aligned, &options.per)?;
        let of_run = |(run, &ratio): (usize, &f64)| {
            if ratio == 1.0 { Vec::new() } else { stretch::factors(&aligned, run, ratio, runs[run].ranks) }
        };
        let factors = lengths.ratios.iter().enumerate().map(of_run).collect_vec();
        let (measure, rows) = measured_rows(&runs, &aligned, &options.measure)?;
        let total = |(at, run): (usize, &&Run)| {
            let time = match rows[at].and_then(|row| aligned.rows[row].timers[at]) {
                Some(timer) => measure.time_of(timer),
                None => measure.time(run),
            };
            let (time, ratio) = (
                time.map_err(|cause| Error(format!("{} cannot be compared: {cause}", run.source())))?,
                lengths.ratios[at],
            );
            Ok(if ratio == 1.0 { time } else { time * rows[at].map_or(1.0 / ratio, |row| factors[at][row]) })
        };
        let (totals, total_row) = (runs.iter().enumerate().map(total).try_collect()?, rows[0]);
        Ok(Self { runs, aligned, lengths, measure, totals, total_row, factors })
    }

    fn factor(&self, row: usize, run: usize) -> f64 {
        self.factors[run].get(row).copied().unwrap_or(1.0)
    }

    pub fn time(&self, row: usize, run: usize, stat: Stat) -> Option<f64> {
        Some(self.aligned.rows[row].timers[run]?.time(stat)? * self.factor(row, run))
    }

    /// The median over those of `runs` that have the timer.
    pub fn typical(&self, row: usize, runs: Range<usize>, stat: Stat) -> Option<f64> {
        median(runs.filter_map(|run| self.time(row, run, stat)))
    }

    pub fn typical_total(&self, runs: Range<usize>) -> f64 {
        median(self.totals[runs].iter().copied()).unwrap_or(f64::NAN)
    }

    /// Calls at the first run's length.
    pub fn typical_calls(&self, row: usize, runs: Range<usize>) -> Option<f64> {
        let scaled = |run: usize| {
            let is_as_first = self.aligned.rows[row].timers.iter().flatten().map(|timer| timer.calls).all_equal();
            Some(
                self.aligned.rows[row].timers[run]?.calls?
                    * if is_as_first || self.factor(row, run) == 1.0 { 1.0 } else { 1.0 / self.lengths.ratios[run] },
            )
        };
        median(runs.filter_map(scaled))
    }

    /// Whether the row can have a share in the measured time, without being all of it.
    pub fn is_measured(&self, row: usize) -> bool {
        let of_row = &self.aligned.rows[row];
        self.total_row != Some(row) && self.measure.contains(of_row.part, of_row.id)
    }

    /// A timer that lacks calls in some runs only has no change that can be trusted.
    pub fn is_comparable(&self, row: usize) -> bool {
        self.aligned.rows[row].timers.iter().flatten().map(|timer| timer.gap == Some(Gap::SomeCalls)).all_equal()
    }

    pub fn growth(&self, row: usize, old: Range<usize>, new: Range<usize>) -> Growth {
        let gain = |stat| Some(self.typical(row, new.clone(), stat)? - self.typical(row, old.clone(), stat)?);
        if self.is_comparable(row) { Growth::from_fn(gain) } else { Growth::default() }
    }

    /// By row, its share in the change from the `old` runs to the `new`.
    pub fn blame(&self, old: Range<usize>, new: Range<usize>) -> Vec<Option<Blame>> {
        let growth = (0..self.aligned.rows.len()).map(|row| self.growth(row, old.clone(), new.clone())).collect_vec();
        blame::assign(&self.aligned, &growth, self.typical_total(new) - self.typical_total(old), self.measure.stat)
    }

    pub fn total_name(&self) -> &str {
        self.total_row.map_or("elapsed", |row| &self.aligned.rows[row].name)
    }

    pub fn small_print(&self) -> String {
        let time = format!("Time is {}.", self.measure.describe(self.runs[0]));
        std::iter::once(time).chain(self.lengths.describe()).join(" ")
    }
}
