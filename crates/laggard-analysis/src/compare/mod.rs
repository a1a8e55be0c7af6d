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

impl<'a> Comparison<'a> {
    pub fn new(runs: Vec<&'a Run>, options: &Options) -> Result<Self> {
        options.selection.check(runs.iter().copied())?;
        let aligned = Aligned::with_renames(&runs, &options.renames);
        let lengths = Lengths::of(&runs, &aligned, &options.per)?;
        let of_run = |(run, &ratio): (usize, &f64)| {
            if ratio == 1.0 { Vec::new() } else { stretch::factors(&aligned, run, ratio) }
        };
        let factors = lengths.ratios.iter().enumerate().map(of_run).collect_vec();
        let measure = options.measure.clone();
        let row_of = |run: usize| {
            let part = runs[run].main()?;
            let timer = &part.timers[measure.timer(part)?];
            aligned.rows.iter().position(|row| row.timers[run].is_some_and(|own| std::ptr::eq(own, timer)))
        };
        let total = |(at, run): (usize, &&Run)| {
            let time =
                measure.time(run).map_err(|cause| Error(format!("{} cannot be compared: {cause}", run.source())))?;
            let ratio = lengths.ratios[at];
            Ok(if ratio == 1.0 { time } else { time * row_of(at).map_or(1.0 / ratio, |row| factors[at][row]) })
        };
        let (totals, total_row) = (runs.iter().enumerate().map(total).try_collect()?, row_of(0));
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
            let repeats = self.factor(row, run) == 1.0 / self.lengths.ratios[run];
            let is_as_first = self.aligned.rows[row].timers.iter().flatten().map(|timer| timer.calls).all_equal();
            Some(
                self.aligned.rows[row].timers[run]?.calls?
                    * if repeats && !is_as_first { self.factor(row, run) } else { 1.0 },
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
