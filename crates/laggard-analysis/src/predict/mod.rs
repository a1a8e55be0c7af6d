//! Time and cost at sizes that have not been run.

mod advice;
mod least_squares;
mod model;

use itertools::Itertools;
use laggard_model::{Bounds, Diagnostic, Kind, Run, Stat, Table, Unit, units};
use laggard_page::{Answer, Block, Chart, Curve, Fill, Point, TimeUnit};

use self::advice::{Advice, REACH};
use self::model::{Estimate, FEWEST_SIZES, Model};
use crate::scale::grid::Grid;
use crate::scale::{find_series, views};
use crate::series::{self, Scaling, Series};
use crate::{Error, Result, blame};

pub const DEFAULT_EFFICIENCY: f64 = 0.7;
/// The measured sizes must span at least this factor.
const LEAST_SPAN: f64 = 1.5;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub series: series::Options,
    /// On the series' axis. Without any, 2 and 4 times the largest size.
    pub sizes: Vec<f64>,
    pub efficiency: Option<f64>,
    /// In seconds.
    pub deadline: Option<f64>,
    pub unit: TimeUnit,
}

struct TimerModel {
    row: usize,
    model: Model,
}

struct Forecast<'s, 'a> {
    series: &'s Series<'a>,
    grid: Grid<'s, 'a>,
    model: Model,
    timers: Vec<TimerModel>,
}

/// The pooled relative standard deviation of the repeats.
fn noise(series: &Series<'_>) -> Option<f64> {
    let squares = series
        .points
        .iter()
        .flat_map(|point| point.members.iter().map(|member| (member.time / point.time).ln().powi(2)));
    let freedom = series.members().count() - series.sizes();
    (freedom > 0).then(|| (squares.sum::<f64>() / freedom as f64).sqrt())
}

impl<'s, 'a> Forecast<'s, 'a> {
    fn of(series: &'s Series<'a>) -> Result<Self> {
        let sizes = || series.points.iter().map(|point| point.size);
        let fit = |times: &[Option<f64>]| {
            let points = sizes()
                .zip(times)
                .filter_map(|(size, time)| Some((size, time.filter(|&time| time > 0.0)?)))
                .collect_vec();
            points.last().filter(|last| last.0 == series.last().size)?;
            Model::fit(&points, series.scaling, noise(series))
        };
        let grid = Grid::new(series);
        let model = fit(&grid.total().times).filter(|_| series.last().size >= LEAST_SPAN * series.first().size).ok_or_else(|| {
            Error(format!(
                "too little data to predict from: that takes {FEWEST_SIZES} sizes or more, spanning a factor of {LEAST_SPAN}, and {} has {}",
                series.name,
                sizes().map(units::count).join(" and ")
            ))
        })?;
        // A timer's slowest rank may only idle in it, so timers go by their means.
        let means = |row| (0..series.sizes()).map(|point| grid.time(row, point, Stat::Mean)).collect_vec();
        let rows = grid.aligned.rows.iter().enumerate().filter(|(_, row)| grid.is_measured(row));
        let timers = rows.filter_map(|(at, row)| Some(TimerModel { row: at, model: fit(&means(row))? })).collect();
        Ok(Self { series, grid, model, timers })
    }

    fn efficiency(&self, size: f64, time: f64) -> f64 {
        self.series.first().time * self.series.ideal_fraction(self.series.first().size, size) / time
    }

    /// What the largest run had of something, such as cores, brought to `size`.
    fn scaled(&self, size: f64, quantity: fn(&Run) -> Option<f64>) -> Option<f64> {
        Some(quantity(self.series.last().typical().run)? * size / self.series.last().size)
    }

    fn core_hours(&self, size: f64, time: f64) -> Option<f64> {
        Some(self.scaled(size, Run::charged_cores)? * time / 3600.0)
    }

    /// The timer with the most time of its own at `size`, and its time there.
    fn dominant(&self, size: f64) -> Option<(&str, f64)> {
        let rows = &self.grid.aligned.rows;
        let (mut times, total) = (vec![blame::Growth::default(); rows.len()], self.model.estimate(size).time);
        for timer in &self.timers {
            let last = |stat| self.grid.time(&rows[timer.row], self.series.sizes() - 1, stat);
            let growth = timer.model.estimate(size).time / last(Stat::Mean).unwrap_or(f64::NAN);
            times[timer.row] = blame::Growth::from_fn(|stat| Some(last(stat)? * growth));
        }
        let blames = blame::assign(&self.grid.aligned, &times, total, Stat::Mean);
        let candidates = blames.iter().zip(rows).filter(|(_, row)| row.first().kind != Kind::Umbrella);
        let (blame, row) =
            candidates.filter_map(|(blame, row)| Some(((*blame)?, row))).max_by(|a, b| a.0.own.total_cmp(&b.0.own))?;
        Some((&row.name, blame.seconds.min(total)))
    }
}

/// The answer, and a chart of each series with its prediction.
pub fn predict(runs: &[Run], options: &Options) -> Result<(Answer, Vec<Chart>)> {
    let (mut answer, mut charts, mut refusals) = (Answer::default(), Vec::new(), Vec::new());
    for series in find_series(runs, &options.series, &mut answer.diagnostics)
        .map_err(|error| Error(format!("too little data to predict from: {error}")))?
    {
        match Forecast::of(&series) {
            Ok(forecast) => charts.push(predict_one(&forecast, options, &mut answer)),
            Err(error) => refusals.push(error),
        }
    }
    if charts.is_empty() {
        return Err(refusals.swap_remove(0));
    }
    answer.diagnostics.extend(refusals.into_iter().map(|error| Diagnostic::warning(error.0)));
    Ok((answer, charts))
}

fn predict_one(forecast: &Forecast<'_, '_>, options: &Options, answer: &mut Answer) -> Chart {
    let (series, unit) = (forecast.series, options.unit);
    let sizes = if options.sizes.is_empty() {
        vec![2.0 * series.last().size, 4.0 * series.last().size]
    } else {
        options.sizes.clone()
    };
    let rows = sizes.iter().map(|&size| (size, forecast.model.estimate(size), forecast.dominant(size))).collect_vec();
    let efficiency = options.efficiency.unwrap_or(DEFAULT_EFFICIENCY);
    let advice = advice::advise(forecast, efficiency, options.deadline);

    answer.title(format!("{}: predicted from {}", series.name, series.describe()));
    answer.page.push(Block::Facts(advice.iter().map(|advice| describe(forecast, advice, efficiency, unit)).collect()));
    answer.display(
        Table::of("predictions", &rows)
            .real(&series.axis.name, Unit::Count, |(size, ..)| *size)
            .seconds("time", |(_, estimate, _)| estimate.time)
            .range("90% range", Unit::Seconds, |(_, estimate, _)| {
                Some(Bounds { low: estimate.low, high: estimate.high })
            })
            .real("efficiency", Unit::Efficiency, |(size, estimate, _)| forecast.efficiency(*size, estimate.time))
            .real("core-hours", Unit::Plain, |(size, estimate, _)| forecast.core_hours(*size, estimate.time))
            .maybe_text("largest timer", |(.., dominant)| Some(dominant.as_ref()?.0))
            .build(),
    );
    let notes = [
        Some(format!("Time is {}.", series.measure.describe(series.first().typical().run))),
        Some(format!("The likeliest of the models averaged is {} s.", forecast.model.likeliest().0)),
        series.guess_note(),
        sizes
            .iter()
            .any(|&size| size > REACH * series.last().size)
            .then(|| format!("Beyond {REACH} times the largest size, take even the range as a guess.")),
    ];
    answer.note(notes.into_iter().flatten().join(" "));

    let ranks = |size: f64| {
        forecast
            .scaled(size, |run| run.ranks.map(f64::from))
            .or((series.axis.name == "ranks").then_some(size))
            .map(|ranks| ranks.round() as i64)
    };
    answer.add_table(
        Table::of("predictions", &rows)
            .integer("ranks", |(size, ..)| ranks(*size))
            .seconds("time", |(_, estimate, _)| estimate.time)
            .seconds("low", |(_, estimate, _)| estimate.low)
            .seconds("high", |(_, estimate, _)| estimate.high)
            .real("efficiency", Unit::Efficiency, |(size, estimate, _)| forecast.efficiency(*size, estimate.time))
            .real("core_hours", Unit::Plain, |(size, estimate, _)| forecast.core_hours(*size, estimate.time))
            .maybe_text("dominant_timer", |(.., dominant)| Some(dominant.as_ref()?.0))
            .seconds("dominant_time", |(.., dominant)| Some(dominant.as_ref()?.1))
            .real("size", Unit::Count, |(size, ..)| *size)
            .text("series", |_| &series.name)
            .build(),
    );
    let farthest = sizes.iter().copied().fold(0.0, f64::max);
    answer.add_table(models(forecast, farthest));
    answer.add_table(
        Table::of("advice", &advice)
            .text("question", |advice| advice.question)
            .integer("ranks", |advice| ranks(advice.answer?.0))
            .real("size", Unit::Count, |advice| Some(advice.answer?.0))
            .seconds("time", |advice| Some(advice.answer?.1.time))
            .seconds("low", |advice| Some(advice.answer?.1.low))
            .seconds("high", |advice| Some(advice.answer?.1.high))
            .flag("at_reach", |advice| advice.is_at_reach)
            .text("series", |_| &series.name)
            .build(),
    );
    chart(forecast, &sizes, farthest, unit)
}

fn describe(forecast: &Forecast<'_, '_>, advice: &Advice, efficiency: f64, unit: TimeUnit) -> (String, String) {
    let label = match (advice.question, forecast.series.scaling) {
        ("efficient", _) => format!("largest with efficiency {efficiency}"),
        ("deadline", Scaling::Strong) => "cheapest within the deadline".to_owned(),
        ("deadline", Scaling::Weak) => "largest within the deadline".to_owned(),
        ("deadline_safely", _) => "the same, 19 times in 20".to_owned(),
        (question, _) => question.to_owned(),
    };
    let describe = |(size, Estimate { time, low, high }): (f64, Estimate)| {
        let name = forecast.series.describe_size(size);
        match () {
            () if advice.is_at_reach => format!("no limit in sight up to {name}"),
            () if forecast.series.points.iter().any(|point| point.size == size) => {
                format!("{name}: {}, measured", unit.format(time))
            }
            () => format!(
                "{name}: about {} ({} to {})",
                unit.format(time),
                units::significant(unit.convert(low)),
                unit.format(high)
            ),
        }
    };
    (label, advice.answer.map_or("no size".to_owned(), describe))
}

/// The total, then each timer, the largest at `size` first.
fn models(forecast: &Forecast<'_, '_>, size: f64) -> Table {
    let (total, rows) = (forecast.grid.total().name, &forecast.grid.aligned.rows);
    let timers = forecast.timers.iter().map(|timer| (&*rows[timer.row].name, &*rows[timer.row].path, &timer.model));
    let with_estimate = |(name, path, model)| (name, path, Model::likeliest(model), Model::estimate(model, size));
    let timers = timers.map(with_estimate).sorted_by(|a, b| b.3.time.total_cmp(&a.3.time));
    let all = std::iter::once(with_estimate((&*total, &*total, &forecast.model))).chain(timers).collect_vec();
    Table::of("models", &all)
        .text("timer", |(name, ..)| *name)
        .text("path", |(_, path, ..)| *path)
        .text("model", |(_, _, (formula, _), _)| formula)
        .real("weight", Unit::Share, |(_, _, (_, weight), _)| *weight)
        .real("size", Unit::Count, |_| size)
        .seconds("time", |(.., estimate)| estimate.time)
        .seconds("low", |(.., estimate)| estimate.low)
        .seconds("high", |(.., estimate)| estimate.high)
        .text("series", |_| &forecast.series.name)
        .build()
}

fn chart(forecast: &Forecast<'_, '_>, sizes: &[f64], farthest: f64, unit: TimeUnit) -> Chart {
    const SLICES: i32 = 80;
    let (series, last) = (forecast.series, forecast.series.last().size);
    let mut chart = views::chart(series, series.name.clone(), &[forecast.grid.total()], unit, false);
    let bounds = |estimate: Estimate| Bounds { low: unit.convert(estimate.low), high: unit.convert(estimate.high) };
    let point = |&size: &f64| {
        let estimate = forecast.model.estimate(size);
        Point { x: size, y: unit.convert(estimate.time), spread: Some(bounds(estimate)) }
    };
    chart.curves.push(Curve {
        name: "predicted".to_owned(),
        points: sizes.iter().map(point).collect(),
        scattered: true,
        ..Curve::default()
    });
    chart.x.ticks.extend(sizes.iter().map(|&size| (size, units::count(size))));
    chart.x.ticks = chart.x.ticks.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0)).dedup().collect();
    if farthest > last {
        let edges = (0..=SLICES).map(|slice| last * (farthest / last).powf(f64::from(slice) / f64::from(SLICES)));
        let slice =
            |(low, high): (f64, f64)| (Bounds { low, high }, bounds(forecast.model.estimate((low * high).sqrt())));
        chart.fills.push(Fill { name: "90% range".to_owned(), rectangles: edges.tuple_windows().map(slice).collect() });
        let ideal = series.first().time * series.ideal_fraction(series.first().size, farthest);
        chart.curves[0].guide.push((farthest, unit.convert(ideal)));
    }
    chart
}
