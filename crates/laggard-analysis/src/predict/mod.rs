//! Time and cost at sizes that have not been run.

mod advice;
mod model;

use itertools::Itertools;
use laggard_model::{Kind, Run, Stat};
use rayon::prelude::*;

pub use self::advice::{Advice, Question};
pub use self::model::{Estimate, FEWEST_SIZES, Model, Term};
use crate::basis::blame::{self, Growth};
use crate::measures::point::Point;
use crate::measures::series::{self, Series};
use crate::measures::sizes;
use crate::{Error, Notice, Result, policy};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub series: sizes::Options,
    /// On the series' axis. Without any, 2 and 4 times the largest size.
    pub sizes: Vec<f64>,
    pub efficiency: Option<f64>,
    /// In seconds.
    pub deadline: Option<f64>,
}

pub struct TimerModel {
    pub row: usize,
    pub model: Model,
}

pub struct Prediction {
    pub size: f64,
    pub estimate: Estimate,
    pub efficiency: f64,
    pub core_hours: Option<f64>,
    pub node_hours: Option<f64>,
    /// The row with the most time of its own at this size, and its time there.
    pub dominant: Option<(usize, f64)>,
}

pub struct Forecast<'a> {
    pub series: Series<'a>,
    /// Of the measured time.
    pub model: Model,
    pub timers: Vec<TimerModel>,
    pub predictions: Vec<Prediction>,
    pub advice: Vec<Advice>,
}

/// The pooled relative standard deviation of the repeats.
fn noise(series: &Series<'_>) -> Option<f64> {
    let totals = &series.basis.totals;
    let squares =
        series.points.iter().flat_map(|point| point.runs.clone().map(|run| (totals[run] / point.time).ln().powi(2)));
    let freedom = totals.len() - series.points.len();
    (freedom > 0).then(|| (squares.sum::<f64>() / freedom as f64).sqrt())
}

impl<'a> Forecast<'a> {
    fn of(series: Series<'a>, options: &Options) -> Result<'a, Self> {
        let (noise, largest) = (noise(&series), series.last().size);
        let fit = |time: &dyn Fn(&Point) -> Option<f64>| {
            let points = series
                .points
                .iter()
                .filter_map(|point| Some((point.size, time(point).filter(|&time| time > 0.0)?)))
                .collect_vec();
            points.last().filter(|last| last.0 == largest)?;
            Model::fit(&points, series.scaling, noise)
        };
        let Some(model) =
            fit(&|point| Some(point.time)).filter(|_| largest >= policy::LEAST_SPAN * series.first().size)
        else {
            return Err(Error::TooFewSizes {
                sizes: series.points.iter().map(|point| point.size).collect(),
                series: series.name,
            });
        };
        // A timer's slowest rank may only idle in it, so timers go by their means.
        let of_row = |row| Some(TimerModel { row, model: fit(&|point| series.time(row, point, Stat::Mean))? });
        let rows = (0..series.basis.rows().len()).filter(|&row| series.basis.is_measured(row)).collect_vec();
        let timers = rows.into_par_iter().with_min_len(64).filter_map(of_row).collect();
        let mut forecast = Self { series, model, timers, predictions: Vec::new(), advice: Vec::new() };
        let sizes = if options.sizes.is_empty() { vec![2.0 * largest, 4.0 * largest] } else { options.sizes.clone() };
        forecast.predictions = sizes.into_iter().map(|size| forecast.predict(size)).collect();
        forecast.advice =
            advice::advise(&forecast, options.efficiency.unwrap_or(policy::WANTED_EFFICIENCY), options.deadline);
        Ok(forecast)
    }

    /// What the largest run had of something, such as cores, brought to `size`.
    fn scaled(&self, size: f64, quantity: fn(&Run) -> Option<f64>) -> Option<f64> {
        Some(quantity(self.series.run(self.series.last()))? * size / self.series.last().size)
    }

    /// How many ranks a run of `size` has.
    pub fn ranks(&self, size: f64) -> Option<f64> {
        self.scaled(size, |run| run.ranks.map(f64::from))
            .or(self.series.axis.is_ranks().then_some(size))
            .map(f64::round)
    }

    /// The largest of the sizes that are predicted.
    pub fn farthest(&self) -> f64 {
        self.predictions.iter().map(|prediction| prediction.size).fold(0.0, f64::max)
    }

    fn predict(&self, size: f64) -> Prediction {
        let estimate = self.model.estimate(size);
        Prediction {
            size,
            estimate,
            efficiency: self.series.efficiency_at(size, estimate.time),
            core_hours: self.scaled(size, Run::charged_cores).map(|cores| cores * estimate.time / 3600.0),
            node_hours: self
                .scaled(size, |run| run.nodes.map(f64::from))
                .map(|nodes| nodes.ceil() * estimate.time / 3600.0),
            dominant: self.dominant(size, estimate.time),
        }
    }

    fn dominant(&self, size: f64, total: f64) -> Option<(usize, f64)> {
        let (basis, rows) = (&self.series.basis, self.series.basis.rows());
        let mut times = vec![Growth::default(); rows.len()];
        for timer in &self.timers {
            let last = |stat| self.series.time(timer.row, self.series.last(), stat);
            let growth = timer.model.estimate(size).time / last(Stat::Mean).unwrap_or(f64::NAN);
            times[timer.row] = Growth::from_fn(|stat| Some(last(stat)? * growth));
        }
        let blames = blame::assign(&basis.aligned, basis.nesting(), &times, total, Stat::Mean).into_iter().enumerate();
        let candidates = blames.filter(|(row, _)| rows[*row].first().kind != Kind::Umbrella);
        let (row, blame) =
            candidates.filter_map(|(row, blame)| Some((row, blame?))).max_by(|a, b| a.1.own.total_cmp(&b.1.own))?;
        Some((row, blame.seconds.min(total)))
    }
}

pub fn predict<'a>(runs: &'a [Run], options: &Options, notices: &mut Vec<Notice<'a>>) -> Result<'a, Vec<Forecast<'a>>> {
    let all = series::of_several_sizes(runs, &options.series, notices)?;
    Notice::for_unanswered(all.into_iter().map(|series| Forecast::of(series, options)), notices)
}
