//! The runs of one experiment, by size.

use std::ops::Range;

use itertools::Itertools;
use laggard_catalog::{Axis, Experiment, Scaling, Sorting};
use laggard_model::statistics::{lower_median, range};
use laggard_model::{Bounds, Run, Stat};

use super::efficiency::Metrics;
use crate::basis::{self, Basis};
use crate::{Error, Notice, Omission, Result, Use, policy};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub sorting: Sorting,
    /// The name of the axis, instead of the likeliest.
    pub by: Option<String>,
    pub scaling: Option<Scaling>,
    pub basis: basis::Options,
}

/// The repeats at one size.
#[derive(Clone, Debug)]
pub struct Point {
    pub size: f64,
    /// Positions among the basis's runs.
    pub runs: Range<usize>,
    /// Their median.
    pub time: f64,
    /// The position of the repeat with the median time; of two, the faster.
    pub typical: usize,
}

pub struct Series<'a> {
    pub name: String,
    pub axis: Axis,
    pub basis: Basis<'a>,
    /// Never empty; the smallest size first.
    pub points: Vec<Point>,
    pub scaling: Scaling,
    pub scaling_is_guessed: bool,
}

/// An experiment whose runs have a time and a size, before their timers are lined up.
pub struct Sized<'a> {
    pub experiment: Experiment<'a>,
    pub axis: Axis,
    /// Of each of the experiment's runs, which are in this order: the smallest first.
    pub sizes: Vec<f64>,
}

impl Sized<'_> {
    pub fn has_several_sizes(&self) -> bool {
        self.sizes.first() != self.sizes.last()
    }
}

/// Sorts runs into experiments, and gives each its size. Runs that have no place in any are left out.
pub fn sized<'a>(runs: &'a [Run], options: &Options, notices: &mut Vec<Notice<'a>>) -> Result<'a, Vec<Sized<'a>>> {
    let (patterns, mut timed) = (&options.sorting.patterns, Vec::new());
    for run in runs {
        notices.extend(laggard_catalog::contradictions(patterns, run).map(|found| Notice::Contradiction(run, found)));
        match options.basis.measure.time(run) {
            Ok(_) => timed.push(run),
            Err(cause) => notices.push(Notice::LeftOut(run, Use::Series, Omission::NoTime(cause))),
        }
    }
    let named = |name: &String| Axis::named(name, patterns).ok_or_else(|| Error::UnknownAxis(name.clone()));
    let (chosen, mut found) = (options.by.as_ref().map(named).transpose()?, Vec::new());
    for experiment in laggard_catalog::experiments(timed, &options.sorting) {
        let axis = chosen.clone().unwrap_or_else(|| Axis::likeliest(patterns, &experiment.runs));
        let with_size = experiment.runs.iter().filter_map(|&run| {
            let size = axis.size(run);
            notices.extend(size.is_none().then(|| Notice::LeftOut(run, Use::Series, Omission::NoSize(axis.clone()))));
            Some((size?, run))
        });
        let (sizes, runs): (Vec<f64>, _) = with_size.sorted_by(|a, b| a.0.total_cmp(&b.0)).unzip();
        found.extend((!sizes.is_empty()).then_some(Sized {
            experiment: Experiment { runs, ..experiment },
            axis,
            sizes,
        }));
    }
    if found.is_empty() { Err(Error::NoSizeAndTime) } else { Ok(found) }
}

/// The series among `runs` that have more than one size.
pub fn of_several_sizes<'a>(
    runs: &'a [Run],
    options: &Options,
    notices: &mut Vec<Notice<'a>>,
) -> Result<'a, Vec<Series<'a>>> {
    let (found, single): (Vec<_>, Vec<_>) =
        sized(runs, options, notices)?.into_iter().partition(Sized::has_several_sizes);
    match (&found[..], &single[..]) {
        ([], [only]) => return Err(Error::OneSize { axis: only.axis.name.clone(), size: only.sizes[0] }),
        ([], _) => return Err(Error::OneSizeEach(single.into_iter().map(|sized| sized.experiment.name).collect())),
        _ => {}
    }
    let left_out = single.into_iter().flat_map(|sized| sized.experiment.runs);
    notices.extend(left_out.map(|run| Notice::LeftOut(run, Use::Series, Omission::OnlySize)));
    found.into_iter().map(|sized| Series::new(sized, options, notices)).collect()
}

impl<'a> Series<'a> {
    pub fn new(sized: Sized<'a>, options: &Options, notices: &mut Vec<Notice<'a>>) -> Result<'a, Self> {
        let Sized { experiment, axis, sizes } = sized;
        let known = options.scaling.or_else(|| experiment.stated_scaling());
        let (basis, mut start) = (Basis::new(experiment.runs, &options.basis)?, 0);
        let point = |repeats: &[f64]| {
            let runs = start..start + repeats.len();
            let middle = lower_median(basis.totals[runs.clone()].iter().copied());
            let typical = runs.clone().find(|&run| Some(basis.totals[run]) == middle).unwrap_or(start);
            start = runs.end;
            Point { size: repeats[0], time: basis.typical_total(runs.clone()), runs, typical }
        };
        let points = sizes.chunk_by(|a, b| a == b).map(point).collect_vec();
        notices.extend(points.iter().filter_map(|point| unlike_repeats(&basis, point)));
        let scaling = known.unwrap_or_else(|| guess_scaling(&basis, &points));
        Ok(Self { name: experiment.name, axis, basis, points, scaling, scaling_is_guessed: known.is_none() })
    }

    pub fn first(&self) -> &Point {
        &self.points[0]
    }

    pub fn last(&self) -> &Point {
        &self.points[self.points.len() - 1]
    }

    /// The point's typical run.
    pub fn run(&self, point: &Point) -> &'a Run {
        self.basis.runs[point.typical]
    }

    pub fn has_repeats(&self) -> bool {
        self.basis.runs.len() > self.points.len()
    }

    /// The range of the repeats' times.
    pub fn spread(&self, point: &Point) -> Bounds {
        range(self.basis.totals[point.runs.clone()].iter().copied()).unwrap_or(Bounds::exactly(point.time))
    }

    /// A timer's median over the repeats that have it.
    pub fn time(&self, row: usize, point: &Point, stat: Stat) -> Option<f64> {
        self.basis.typical(row, point.runs.clone(), stat)
    }

    /// The ideal time at `size`, as a fraction of the time at `from`.
    pub fn ideal_fraction(&self, from: f64, size: f64) -> f64 {
        if self.scaling == Scaling::Strong { from / size } else { 1.0 }
    }

    pub fn ideal_time(&self, size: f64) -> f64 {
        self.first().time * self.ideal_fraction(self.first().size, size)
    }

    pub fn efficiency_at(&self, size: f64, time: f64) -> f64 {
        self.ideal_time(size) / time
    }

    pub fn efficiency(&self, point: &Point) -> f64 {
        self.efficiency_at(point.size, point.time)
    }

    /// In a weak series, the speed-up is in work done.
    pub fn speedup(&self, point: &Point) -> f64 {
        self.efficiency(point) * point.size / self.first().size
    }

    pub fn core_hours(&self, point: &Point) -> Option<f64> {
        Some(self.run(point).charged_cores()? * point.time / 3600.0)
    }

    /// The seconds by which the largest size exceeds the ideal.
    pub fn loss(&self) -> f64 {
        self.last().time - self.ideal_time(self.last().size)
    }

    pub fn fastest(&self) -> &Point {
        self.points.iter().min_by(|a, b| a.time.total_cmp(&b.time)).unwrap_or(self.first())
    }

    /// The largest size whose efficiency is good.
    pub fn largest_efficient(&self) -> &Point {
        self.points.iter().rfind(|point| self.efficiency(point) >= policy::GOOD_EFFICIENCY).unwrap_or(self.first())
    }
}

/// Few formats state the problem, so runs of different ones can pass for repeats.
fn unlike_repeats<'a>(basis: &Basis<'a>, point: &Point) -> Option<Notice<'a>> {
    let (fast, slow) =
        point.runs.clone().minmax_by(|a, b| basis.totals[*a].total_cmp(&basis.totals[*b])).into_option()?;
    let (runs, ratio) = ([fast, slow].map(|run| basis.runs[run]), basis.totals[slow] / basis.totals[fast]);
    (ratio > policy::UNLIKE_REPEATS).then_some(Notice::UnlikeRepeats { runs, size: point.size, ratio })
}

/// For runs that state no problem size. Strong scaling makes some size clearly faster than the first, by
/// more than the noise of a weak series does. Time outside MPI shows it even when the run does not.
fn guess_scaling(basis: &Basis<'_>, points: &[Point]) -> Scaling {
    let useful =
        |point: &Point| Some(Metrics::of(basis.runs[point.typical]).ok()?.useful_each() * basis.stretch(point.typical));
    let first_useful = useful(&points[0]);
    let falls = |point: &Point| {
        let speedups = [Some(points[0].time / point.time), first_useful.zip(useful(point)).map(|(a, b)| a / b)];
        speedups.into_iter().flatten().any(|speedup| {
            let exponent = speedup.ln() / (point.size / points[0].size).ln();
            exponent > 0.5 || exponent > 0.15 && speedup > 1.35
        })
    };
    if points[1..].iter().any(falls) { Scaling::Strong } else { Scaling::Weak }
}
