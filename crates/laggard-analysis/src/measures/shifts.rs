//! The steps and drifts in a history, and the timers that cause them.

use std::ops::Range;

use itertools::{Either, Itertools};
use laggard_model::Phase;
use laggard_model::statistics::{descending, median};
use rayon::prelude::*;

use super::segments::{self, Fitter, Segment};
use crate::basis::Basis;
use crate::basis::blame::Growth;
use crate::{Selection, policy};

/// A step moves to another's run if that costs less than this, in variances.
const SAME_PLACE: f64 = 12.0;
/// In runs.
const SHORT_HISTORY: usize = 30;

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

/// The logarithms of one time, over the runs that have it.
struct History {
    row: Option<usize>,
    runs: Vec<usize>,
    values: Vec<f64>,
}

/// What was fitted to a [`History`].
struct Track {
    row: Option<usize>,
    segments: Vec<Segment>,
    /// One for each segment.
    drifts: Vec<Shift>,
    /// The history's runs and their fitter. They take room for every run, so they are kept only to place a step.
    placing: Option<(Vec<usize>, Fitter)>,
}

impl History {
    fn fit(self, noise: f64, histories: usize) -> Track {
        let Self { row, runs, values } = self;
        let fitter = Fitter::new(&values, noise, if row.is_some() { histories } else { 1 });
        let segments = fitter.segments();
        let drift = |segment: &Segment| {
            let runs = runs[segment.runs.start]..runs[segment.runs.end - 1] + 1;
            Shift { row, runs, before: segment.start.exp(), after: segment.end.exp() }
        };
        let drifts = segments.iter().map(drift).collect();
        Track { row, drifts, placing: (segments.len() > 1).then_some((runs, fitter)), segments }
    }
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
        (!runs.is_empty()).then_some(History { row, runs, values })
    };
    // In a short history, some of many timers look quiet by chance, so its fit waits for the usual noise.
    let fit_if_long = |history: History| {
        let noise = segments::noise(&history.values);
        let is_short = history.row.is_some() && history.runs.len() < SHORT_HISTORY;
        (noise, if is_short { Either::Left(history) } else { Either::Right(history.fit(noise, followed.len())) })
    };
    let all: Vec<_> = followed.par_iter().filter_map(logs).map(fit_if_long).collect();
    let (noise, usual) = (all[0].0, median(all.iter().map(|line| line.0)).unwrap_or(0.0));
    let fit_the_rest = |(noise, line): (f64, Either<History, Track>)| {
        line.right_or_else(|history| history.fit(noise.max(usual), followed.len()))
    };
    let lines: Vec<Track> = all.into_par_iter().map(fit_the_rest).collect();
    let total = basis.typical_total(0..count);
    let matters = |shift: &Shift| {
        let least = if shift.row.is_some() { policy::LEAST_SHIFT } else { policy::LEAST_CHANGE };
        shift.change().abs() >= (least * shift.before).max(policy::LEAST_SHIFT_OF_RUN * total)
    };
    let drifts = lines.iter().flat_map(|line| line.drifts.iter().cloned());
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
    let stepped = lines.iter().filter_map(|line| Some((line, line.placing.as_ref()?)));
    let all = stepped.flat_map(|(line, (runs, fitter))| {
        line.segments.iter().tuple_windows().map(move |(before, after)| {
            let around = before.runs.start..after.runs.end;
            (fitter.gain(&around, after.runs.start), line.row, runs, fitter, before, after, around)
        })
    });
    let mut places: Vec<usize> = Vec::new();
    let clearest_first = all.sorted_by(|a, b| b.0.total_cmp(&a.0));
    let placed = clearest_first.map(|(gain, row, runs, fitter, before, after, around)| {
        let fits = |run: &usize| {
            let at = runs.partition_point(|own| own < run);
            around.start < at && at < around.end && fitter.gain(&around, at) > gain - SAME_PLACE
        };
        let run = places.iter().copied().find(fits).unwrap_or_else(|| {
            places.push(runs[after.runs.start]);
            runs[after.runs.start]
        });
        Shift { row, runs: run..run + 1, before: before.end.exp(), after: after.start.exp() }
    });
    placed.collect()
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
