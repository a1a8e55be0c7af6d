//! The timers that take longer at the largest size than ideal scaling would have them take.

use itertools::Itertools;
use laggard_model::{Stat, Table, Unit};

use super::grid::Grid;
use crate::Selection;
use crate::align::Row;
use crate::blame::{self, Blame, Growth};

pub struct Loss<'g, 'a> {
    pub at: usize,
    pub row: &'g Row<'a>,
    pub blame: Blame,
    pub first: Option<f64>,
    pub last: Option<f64>,
}

impl Loss<'_, '_> {
    /// Whether the loss is mostly the timer's own, and not that of the timers in it or of a wait.
    pub fn is_cause(&self) -> bool {
        self.blame.own > 0.0 && self.blame.is_cause()
    }

    pub fn remark(&self, stat: Stat) -> Option<&'static str> {
        if self.blame.waits {
            Some("waiting")
        } else if self.blame.stat != stat {
            Some("mean")
        } else if self.first.is_none() {
            Some("new")
        } else {
            (self.last > self.first.map(|first| 1.1 * first)).then_some("grows")
        }
    }
}

/// The seconds by which the whole run exceeds the ideal at the largest size.
pub fn run_loss(grid: &Grid<'_, '_>) -> f64 {
    grid.series.last().time - grid.series.ideal_time(grid.series.last())
}

/// Causes first.
pub fn rank<'g, 'a>(grid: &'g Grid<'_, 'a>, wanted: &Selection) -> Vec<Loss<'g, 'a>> {
    let (series, last) = (grid.series, grid.series.sizes() - 1);
    let lost = |row: &Row<'_>, stat| {
        // A timer that the first runs lack is measured from the first size that has it.
        let (from, time) = (0..last).find_map(|point| Some((point, grid.time(row, point, stat)?)))?;
        Some(grid.time(row, last, stat)? - time * series.ideal_fraction(series.points[from].size, series.last().size))
    };
    let growth = grid.aligned.rows.iter().map(|row| Growth::from_fn(|stat| lost(row, stat))).collect_vec();
    let blames = blame::assign(&grid.aligned, &growth, run_loss(grid).max(0.0), series.measure.stat);
    let is_wanted =
        |row: &Row<'_>| wanted.allows(row.first(), &row.path) && (grid.is_measured(row) || !wanted.globs.is_empty());
    let losses = grid.aligned.rows.iter().zip(blames).enumerate().filter(|(_, (row, _))| is_wanted(row)).filter_map(
        |(at, (row, blame))| {
            let blame = blame?;
            Some(Loss { at, row, blame, first: grid.time(row, 0, blame.stat), last: grid.time(row, last, blame.stat) })
        },
    );
    losses
        .sorted_by(|a, b| b.blame.own.total_cmp(&a.blame.own).then(b.blame.seconds.total_cmp(&a.blame.seconds)))
        .collect()
}

pub fn table(grid: &Grid<'_, '_>, losses: &[Loss<'_, '_>]) -> Table {
    Table::of("losses", losses)
        .text("timer", |loss| loss.row.name.clone())
        .text("path", |loss| loss.row.path.clone())
        .seconds("lost", |loss| loss.blame.seconds)
        .seconds("own", |loss| loss.blame.own)
        .seconds("first", |loss| loss.first)
        .seconds("last", |loss| loss.last)
        .real("efficiency", Unit::Efficiency, |loss| Some(1.0 - loss.blame.seconds / loss.last?))
        .text("stat", |loss| loss.blame.stat.name())
        .maybe_text("kind", |loss| loss.row.first().kind.name())
        .text("series", |_| &grid.series.name)
        .build()
}
