//! The steps and drifts in a history, and the timers that cause them.

use std::ops::Range;

use itertools::Itertools;
use laggard_model::Phase;
use rayon::prelude::*;

use super::segments::{self, History, Segment};
use crate::Selection;
use crate::blame::{self, Growth};
use crate::compare::Comparison;
use crate::statistics::median;

/// The least change worth reporting: in the total, in a timer, and in a timer as a share of the total.
const LEAST_OF_TOTAL: f64 = 0.01;
const LEAST_OF_TIMER: f64 = 0.03;
const LEAST_SHARE: f64 = 1e-4;
/// A step moves to another's run if that costs less than this, in variances.
const SAME_PLACE: f64 = 12.0;

/// A step before run `runs.start`, or a drift over `runs`.
pub struct Shift {
    /// `None` is the total.
    pub row: Option<usize>,
    pub runs: Range<usize>,
    pub before: f64,
    pub after: f64,
}

/// One time over the runs that have it.
struct Line {
    row: Option<usize>,
    runs: Vec<usize>,
    history: History,
    segments: Vec<Segment>,
}

pub struct Shifts {
    pub steps: Vec<Shift>,
    pub drifts: Vec<Shift>,
    /// The total's.
    pub segments: Vec<Segment>,
    pub noise: f64,
}

pub fn find(comparison: &Comparison<'_>, selection: &Selection) -> Shifts {
    let (rows, count) = (&comparison.aligned.rows, comparison.runs.len());
    let is_followed = |&row: &usize| {
        let is_wanted = if selection.is_everything() {
            comparison.is_measured(row) || matches!(rows[row].first().phase, Some(Phase::Init | Phase::Final))
        } else {
            selection.allows(rows[row].first(), &rows[row].path)
        };
        is_wanted && comparison.total_row != Some(row) && comparison.is_comparable(row)
    };
    let followed = std::iter::once(None).chain((0..rows.len()).filter(is_followed).map(Some)).collect_vec();
    let logs = |&row: &Option<usize>| {
        let time =
            |run| row.map_or(Some(comparison.totals[run]), |row| comparison.time(row, run, comparison.measure.stat));
        let (runs, values): (Vec<usize>, Vec<f64>) =
            (0..count).filter_map(|run| Some((run, time(run).filter(|&time| time > 0.0)?.ln()))).unzip();
        (row, runs, segments::noise(&values), values)
    };
    let all: Vec<_> = followed.par_iter().map(logs).filter(|(_, runs, ..)| !runs.is_empty()).collect();
    let (noise, usual) = (all[0].2, median(all.iter().map(|line| line.2)).unwrap_or(0.0));
    let fit = |(row, runs, noise, values): (Option<usize>, Vec<usize>, f64, Vec<f64>)| {
        // In a short history, some of many timers look quiet by chance.
        let noise = if row.is_some() && runs.len() < 30 { noise.max(usual) } else { noise };
        let history = History::new(&values, noise, if row.is_some() { followed.len() } else { 1 });
        Line { row, runs, segments: history.segments(), history }
    };
    let lines: Vec<Line> = all.into_par_iter().map(fit).collect();
    let total = comparison.typical_total(0..count);
    let matters = |shift: &Shift| {
        let least = if shift.row.is_some() { LEAST_OF_TIMER } else { LEAST_OF_TOTAL };
        (shift.after - shift.before).abs() >= (least * shift.before).max(LEAST_SHARE * total)
    };
    let drifts = lines.iter().flat_map(|line| {
        line.segments.iter().map(|segment| {
            let runs = line.runs[segment.runs.start]..line.runs[segment.runs.end - 1] + 1;
            Shift { row: line.row, runs, before: segment.start.exp(), after: segment.end.exp() }
        })
    });
    let drifts = causes(comparison, drifts.filter(matters).collect());
    let steps = steps(&lines).into_iter().filter(matters).sorted_by_key(|step| step.runs.start);
    let steps = steps
        .chunk_by(|step| step.runs.start)
        .into_iter()
        .flat_map(|(_, steps)| causes(comparison, steps.collect()))
        .collect();
    Shifts { steps, drifts, segments: lines[0].segments.clone(), noise }
}

/// A faint step's place is uncertain, so it goes to a clearer one's run if it fits there about as well.
fn steps(lines: &[Line]) -> Vec<Shift> {
    let all = lines.iter().flat_map(|line| {
        line.segments.iter().tuple_windows().map(move |(before, after)| {
            let around = before.runs.start..after.runs.end;
            (line.history.gain(&around, after.runs.start), line, before, after, around)
        })
    });
    let mut places: Vec<usize> = Vec::new();
    let place = |(gain, line, before, after, around): (f64, &Line, &Segment, &Segment, Range<usize>)| {
        let fits = |run: &usize| {
            let at = line.runs.partition_point(|own| own < run);
            around.start < at && at < around.end && line.history.gain(&around, at) > gain - SAME_PLACE
        };
        let run = places.iter().copied().find(fits).unwrap_or_else(|| {
            places.push(line.runs[after.runs.start]);
            line.runs[after.runs.start]
        });
        Shift { row: line.row, runs: run..run + 1, before: before.end.exp(), after: after.start.exp() }
    };
    all.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(place).collect()
}

/// Of shifts that come together, the timers whose change is their own, largest first, then the total.
fn causes(comparison: &Comparison<'_>, shifts: Vec<Shift>) -> Vec<Shift> {
    let change = |shift: &Shift| shift.after - shift.before;
    let by = |seconds| Growth { max: Some(seconds), mean: Some(seconds), ..Growth::default() };
    let mut growth = vec![by(0.0); comparison.aligned.rows.len()];
    for shift in &shifts {
        shift.row.into_iter().for_each(|row| {
            growth[row] = Growth { min: None, exclusive: None, ..Growth::from_fn(|_| Some(change(shift))) }
        });
    }
    let largest = shifts.iter().map(change).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
    let blames = blame::assign(&comparison.aligned, &growth, largest, comparison.measure.stat);
    let own = |shift: &Shift| Some(blames[shift.row?]?.own.abs());
    let kept = shifts
        .into_iter()
        .filter(|shift| shift.row.is_none_or(|row| blames[row].is_some_and(|blame| blame.is_cause())));
    kept.sorted_by(|a, b| crate::statistics::descending(own(a), own(b))).collect()
}
