//! The steps and drifts in a history, and the timers that cause them.

use std::ops::Range;

use itertools::Itertools;
use laggard_model::Phase;
use laggard_model::statistics::{descending, median};
use rayon::prelude::*;

use super::segments::{self, Fitter, Segment};
use crate::basis::Basis;
use crate::basis::blame::Growth;
use crate::{Selection, policy};

/// A step moves to another's run if that costs less than this, in variances.
const SAME_PLACE: f64 = 12.0;

/// A step before run `runs.start`, or a drift over `runs`.
#[derive(Clone, Debug)]
pub struct Shift {
    /// `None` is the total.
    pub row: Option<usize>,
    pub runs: Range<usize>,
    pub before: f64,
    pub after: f64,
}

impl Shift {
    pub fn change(&self) -> f64 {
        self.after - self.before
    }

    pub fn ratio(&self) -> f64 {
        self.after / self.before
    }
}

/// One time over the runs that have it.
struct Track {
    row: Option<usize>,
    runs: Vec<usize>,
    fitter: Fitter,
    segments: Vec<Segment>,
}

pub struct Shifts {
    pub steps: Vec<Shift>,
    pub drifts: Vec<Shift>,
    /// The total's.
    pub segments: Vec<Segment>,
    pub noise: f64,
}

pub fn find(basis: &Basis<'_>, selection: &Selection) -> Shifts {
    let (rows, count) = (&basis.aligned.rows, basis.runs.len());
    let is_followed = |&row: &usize| {
        let is_wanted = if selection.is_everything() {
            basis.is_measured(row) || matches!(rows[row].first().phase, Some(Phase::Init | Phase::Final))
        } else {
            selection.allows_row(&rows[row])
        };
        is_wanted && basis.total_row != Some(row) && basis.is_comparable(row)
    };
    let followed = std::iter::once(None).chain((0..rows.len()).filter(is_followed).map(Some)).collect_vec();
    let logs = |&row: &Option<usize>| {
        let log = |(run, time): (usize, f64)| (time > 0.0).then(|| (run, time.ln()));
        let (runs, values): (Vec<usize>, Vec<f64>) = match row {
            Some(row) => basis.times(row, 0..count, basis.measure.stat).filter_map(log).unzip(),
            None => basis.totals.iter().copied().enumerate().filter_map(log).unzip(),
        };
        (row, runs, segments::noise(&values), values)
    };
    let all: Vec<_> = followed.par_iter().map(logs).filter(|(_, runs, ..)| !runs.is_empty()).collect();
    let (noise, usual) = (all[0].2, median(all.iter().map(|line| line.2)).unwrap_or(0.0));
    let fit = |(row, runs, noise, values): (Option<usize>, Vec<usize>, f64, Vec<f64>)| {
        // In a short history, some of many timers look quiet by chance.
        let noise = if row.is_some() && runs.len() < 30 { noise.max(usual) } else { noise };
        let fitter = Fitter::new(&values, noise, if row.is_some() { followed.len() } else { 1 });
        Track { row, runs, segments: fitter.segments(), fitter }
    };
    let lines: Vec<Track> = all.into_par_iter().map(fit).collect();
    let total = basis.typical_total(0..count);
    let matters = |shift: &Shift| {
        let least = if shift.row.is_some() { policy::LEAST_SHIFT } else { policy::LEAST_CHANGE };
        shift.change().abs() >= (least * shift.before).max(policy::LEAST_SHIFT_OF_RUN * total)
    };
    let drifts = lines.iter().flat_map(|line| {
        line.segments.iter().map(|segment| {
            let runs = line.runs[segment.runs.start]..line.runs[segment.runs.end - 1] + 1;
            Shift { row: line.row, runs, before: segment.start.exp(), after: segment.end.exp() }
        })
    });
    let drifts = causes(basis, drifts.filter(matters).collect());
    let steps = steps(&lines).into_iter().filter(matters).sorted_by_key(|step| step.runs.start);
    let steps = steps
        .chunk_by(|step| step.runs.start)
        .into_iter()
        .flat_map(|(_, steps)| causes(basis, steps.collect()))
        .collect();
    Shifts { steps, drifts, segments: lines[0].segments.clone(), noise }
}

/// A faint step's place is uncertain, so it goes to a clearer one's run if it fits there about as well.
fn steps(lines: &[Track]) -> Vec<Shift> {
    let all = lines.iter().flat_map(|line| {
        line.segments.iter().tuple_windows().map(move |(before, after)| {
            let around = before.runs.start..after.runs.end;
            (line.fitter.gain(&around, after.runs.start), line, before, after, around)
        })
    });
    let mut places: Vec<usize> = Vec::new();
    let place = |(gain, line, before, after, around): (f64, &Track, &Segment, &Segment, Range<usize>)| {
        let fits = |run: &usize| {
            let at = line.runs.partition_point(|own| own < run);
            around.start < at && at < around.end && line.fitter.gain(&around, at) > gain - SAME_PLACE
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
fn causes(basis: &Basis<'_>, shifts: Vec<Shift>) -> Vec<Shift> {
    let by = |seconds| Growth { max: Some(seconds), mean: Some(seconds), ..Growth::default() };
    let mut growth = vec![by(0.0); basis.aligned.rows.len()];
    for shift in &shifts {
        shift.row.into_iter().for_each(|row| {
            growth[row] = Growth { min: None, exclusive: None, ..Growth::from_fn(|_| Some(shift.change())) }
        });
    }
    let largest = shifts.iter().map(Shift::change).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
    let blames = basis.blame(&growth, largest);
    let own = |shift: &Shift| Some(blames[shift.row?]?.own.abs());
    let kept = shifts
        .into_iter()
        .filter(|shift| shift.row.is_none_or(|row| blames[row].is_some_and(|blame| blame.is_cause())));
    kept.sorted_by(|a, b| descending(own(a), own(b))).collect()
}
