//! The first size in a strong series that is no faster than the one before, and the timer to blame.

use itertools::Itertools;
use laggard_model::{Answer, TimeUnit, units};

use super::grid::Grid;
use crate::blame::{self, Growth};
use crate::series::Scaling;

/// A timer is named if it grows by this share of the run's time.
const NOTABLE: f64 = 0.05;

pub fn conclude(grid: &Grid<'_, '_>, unit: TimeUnit, answer: &mut Answer) -> Option<()> {
    let (series, stat) = (grid.series, grid.series.measure.stat);
    let from = series.points.windows(2).position(|pair| pair[1].time >= pair[0].time);
    let from = from.filter(|_| series.scaling == Scaling::Strong)?;
    let (before, after) = (&series.points[from], &series.points[from + 1]);
    let gain = |row, stat| Some(grid.time(row, from + 1, stat)? - grid.time(row, from, stat)?);
    let growth = grid.aligned.rows.iter().map(|row| Growth::from_fn(|stat| gain(row, stat))).collect_vec();
    // What the larger run should have saved is lost too, so a timer can credibly grow by that much.
    let lost = after.time - before.time * series.ideal_fraction(before.size, after.size);
    let blames = grid.aligned.rows.iter().zip(blame::assign(&grid.aligned, &growth, lost, stat));
    let blames = blames.filter(|(row, _)| grid.is_measured(row)).filter_map(|(row, blame)| Some((row, blame?)));
    let (row, blame) =
        blames.max_by(|a, b| a.1.own.total_cmp(&b.1.own)).filter(|(_, b)| b.own > NOTABLE * after.time)?;
    let [old, new] = [from, from + 1].map(|point| grid.time(row, point, blame.stat).map(|time| unit.format(time)));
    let text = format!(
        "It stalls between {} and {}, where {} grows from {} to {}.",
        units::count(before.size),
        series.describe_size(after.size),
        row.name,
        old?,
        new?
    );
    answer.conclude("stall", Some(blame.seconds), text);
    Some(())
}
