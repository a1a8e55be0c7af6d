//! An old and a new set of repeats.

use std::ops::Range;

use itertools::Itertools;
use laggard_model::{Run, units};

use super::{Comparison, Options};
use crate::{Error, Result};

/// Repeats have all of this in common.
pub fn identity(run: &Run) -> (Option<&str>, Option<u32>, Option<u32>, Option<u64>) {
    (run.case.as_deref(), run.ranks, run.threads, run.problem_size.map(f64::to_bits))
}

pub struct Sides<'a> {
    pub comparison: Comparison<'a>,
    pub old: Range<usize>,
    pub new: Range<usize>,
}

fn describe(run: &Run) -> String {
    let ranks = run.ranks.map(|ranks| units::plural(ranks as usize, "rank"));
    let threads = run.threads.filter(|&threads| threads > 1).map(|threads| format!("{threads} threads"));
    format!(
        "{} ({})",
        run.label,
        [Some(run.format.to_string()), run.case.clone(), ranks, threads].into_iter().flatten().join(", ")
    )
}

impl<'a> Sides<'a> {
    pub fn new(old: Vec<&'a Run>, new: Vec<&'a Run>, options: &Options) -> Result<Self> {
        for (side, runs) in [("old", &old), ("new", &new)] {
            let first = runs.first().ok_or_else(|| Error(format!("there is no {side} run")))?;
            if let Some(other) = runs.iter().find(|run| identity(run) != identity(first)) {
                let (a, b) = (describe(first), describe(other));
                return Err(Error(format!(
                    "the {side} runs are not repeats of one run: {a} and {b} differ; name the files to compare"
                )));
            }
        }
        let (old_range, new_range) = (0..old.len(), old.len()..old.len() + new.len());
        Ok(Self { comparison: Comparison::new([old, new].concat(), options)?, old: old_range, new: new_range })
    }

    /// The old and the new time.
    pub fn totals(&self) -> (f64, f64) {
        (self.comparison.typical_total(self.old.clone()), self.comparison.typical_total(self.new.clone()))
    }

    /// Whether a difference in time may be only one of size or length.
    pub fn are_incomparable(&self) -> bool {
        let (old, new) = (self.comparison.runs[0], self.comparison.runs[self.new.start]);
        old.ranks.zip(new.ranks).is_some_and(|(old, new)| old != new) || self.lengths_are_unknown()
    }

    /// One side states a length, and nothing relates the other's to it.
    fn lengths_are_unknown(&self) -> bool {
        let Comparison { runs, aligned, lengths, .. } = &self.comparison;
        let is_counted = |row: &crate::align::Row<'_>| {
            row.timers.iter().all(|timer| timer.is_some_and(|timer| timer.calls.is_some()))
        };
        lengths.basis == "calls"
            && runs.iter().any(|run| run.steps.or(run.simulated_days).is_some())
            && !aligned.rows.iter().any(is_counted)
    }

    /// How the two sides differ in anything but their times.
    pub fn differences(&self) -> Vec<String> {
        fn differ<T: PartialEq + std::fmt::Display>(what: &str, old: Option<T>, new: Option<T>) -> Option<String> {
            let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
            Some(format!("the runs differ in {what}: {old} against {new}"))
        }
        let (old, new) = (self.comparison.runs[0], self.comparison.runs[self.new.start]);
        let rows = &self.comparison.aligned.rows;
        let count =
            |runs: &[usize]| rows.iter().filter(|row| runs.iter().all(|&run| row.timers[run].is_some())).count();
        let (shared, fewer) = (count(&[0, self.new.start]), count(&[0]).min(count(&[self.new.start])));
        let differences = [
            self.lengths_are_unknown().then(|| "the runs may differ in length, which they do not state in like terms; --per run compares them as they are".to_owned()),
            differ("ranks", old.ranks, new.ranks),
            differ("threads", old.threads, new.threads),
            differ("case", old.case.as_ref(), new.case.as_ref()),
            differ("problem size", old.problem_size, new.problem_size),
            differ("arguments", old.arguments.as_ref(), new.arguments.as_ref()),
            (2 * shared < fewer).then(|| format!("the runs differ in their timers: only {shared} are in both")),
        ];
        differences.into_iter().flatten().collect()
    }

    /// Such as `3 runs against 1`, if either side has repeats.
    pub fn repeats_note(&self) -> Option<String> {
        let (old, new) = (units::plural(self.old.len(), "old run"), units::plural(self.new.len(), "new one"));
        (self.new.end > 2).then(|| format!("Times are medians of {old} and {new}."))
    }
}
