//! Time and cost at sizes that have not been run.

use itertools::Itertools;
use laggard_analysis::measures::lines as measured;
use laggard_analysis::policy::REACH;
use laggard_analysis::predict::{Advice, Estimate, Forecast, Model, Prediction, Question, Term};
use laggard_catalog::Scaling;
use laggard_model::{Bounds, Table, Unit, units};
use laggard_page::{Answer, Block, Chart, Curve, Fill, Point};

use crate::scale::lines;
use crate::{Style, words};

pub fn answer(forecasts: &[Forecast<'_>], style: Style) -> Answer {
    let mut answer = Answer::default();
    for forecast in forecasts {
        describe(forecast, style, &mut answer);
        [predictions(forecast), models(forecast), advice(forecast)]
            .into_iter()
            .for_each(|table| answer.add_table(table));
    }
    answer
}

fn range(estimate: Estimate) -> Bounds {
    Bounds { low: estimate.low, high: estimate.high }
}

fn dominant<'f>(forecast: &'f Forecast<'_>, prediction: &Prediction) -> Option<&'f str> {
    Some(&forecast.series.basis.rows()[prediction.dominant?.0].name)
}

fn formula(model: &Model) -> String {
    let term = |&(term, factor): &(Term, f64)| {
        let factor = units::significant(factor);
        match term {
            Term::Power(0.0) => factor,
            Term::Power(-1.0) => format!("{factor}/p"),
            Term::Power(1.0) => format!("{factor} p"),
            Term::Power(power) => format!("{factor} p^{power:.2}"),
            Term::Log => format!("{factor} log2(2p)"),
        }
    };
    model.likeliest().0.iter().map(term).join(" + ")
}

pub(crate) fn describe(forecast: &Forecast<'_>, style: Style, answer: &mut Answer) {
    let series = &forecast.series;
    answer.title(format!("{}: predicted from {}", series.name, words::extent(series)));
    answer.note(words::caveats(series));
    answer.page.push(Block::Facts(forecast.advice.iter().map(|advice| advise(forecast, advice, style)).collect()));
    answer.display(
        Table::of("predictions", &forecast.predictions)
            .real(&series.axis.name, Unit::Count, |row| row.size)
            .seconds("time", |row| row.estimate.time)
            .range("90% range", Unit::Seconds, |row| Some(range(row.estimate)))
            .real("efficiency", Unit::Efficiency, |row| row.efficiency)
            .real("core-hours", Unit::Plain, |row| row.core_hours.filter(|_| !series.is_charged_by_node()))
            .real("node-hours", Unit::Plain, |row| row.node_hours.filter(|_| series.is_charged_by_node()))
            .maybe_text("largest timer", |row| dominant(forecast, row))
            .build(),
    );
    let is_far = forecast.farthest() > REACH * series.last().size;
    answer.note(words::paragraph([
        Some(words::measure(&series.basis)),
        Some(format!("The likeliest of the models averaged is {} s.", formula(&forecast.model))),
        is_far.then(|| format!("Beyond {REACH} times the largest size, take even the range as a guess.")),
    ]));
}

fn advise(Forecast { series, .. }: &Forecast<'_>, advice: &Advice, style: Style) -> (String, String) {
    let label = match (advice.question, series.scaling) {
        (Question::Fastest, _) => "fastest".to_owned(),
        (Question::Efficient(efficiency), _) => format!("largest with efficiency {efficiency}"),
        (Question::Deadline, Scaling::Strong) => "cheapest within the deadline".to_owned(),
        (Question::Deadline, Scaling::Weak) => "largest within the deadline".to_owned(),
        (Question::DeadlineSafely, _) => "the same, 19 times in 20".to_owned(),
    };
    let describe = |(size, Estimate { time, low, high }): (f64, Estimate)| {
        let (name, time) = (words::on_axis(&series.axis.name, size), style.time(time));
        match () {
            () if advice.is_at_reach => format!("no limit in sight up to {name}"),
            () if series.points.iter().any(|point| point.size == size) => format!("{name}: {time}, measured"),
            () => format!(
                "{name}: about {time} ({} to {})",
                units::significant(style.unit.convert(low)),
                style.time(high)
            ),
        }
    };
    (label, advice.answer.map_or("no size".to_owned(), describe))
}

fn predictions(forecast: &Forecast<'_>) -> Table {
    Table::of("predictions", &forecast.predictions)
        .integer("ranks", |row| Some(forecast.ranks(row.size)? as i64))
        .seconds("time", |row| row.estimate.time)
        .seconds("low", |row| row.estimate.low)
        .seconds("high", |row| row.estimate.high)
        .real("efficiency", Unit::Efficiency, |row| row.efficiency)
        .real("core_hours", Unit::Plain, |row| row.core_hours)
        .maybe_text("dominant_timer", |row| dominant(forecast, row))
        .seconds("dominant_time", |row| Some(row.dominant?.1))
        .real("size", Unit::Count, |row| row.size)
        .text("series", |_| &forecast.series.name)
        .real("node_hours", Unit::Plain, |row| row.node_hours)
        .build()
}

/// The total, then each timer, the largest at the farthest size first.
fn models(forecast: &Forecast<'_>) -> Table {
    let (size, total, rows) = (forecast.farthest(), forecast.series.basis.total_name(), forecast.series.basis.rows());
    let timers = forecast.timers.iter().map(|timer| (&*rows[timer.row].name, &*rows[timer.row].path, &timer.model));
    let with_estimate = |(name, path, model)| (name, path, model, Model::estimate(model, size));
    let timers = timers.map(with_estimate).sorted_by(|a, b| b.3.time.total_cmp(&a.3.time));
    let all = std::iter::once(with_estimate((total, total, &forecast.model))).chain(timers).collect_vec();
    Table::of("models", &all)
        .text("timer", |(name, ..)| *name)
        .text("path", |(_, path, ..)| *path)
        .text("model", |(_, _, model, _)| formula(model))
        .real("weight", Unit::Share, |(_, _, model, _)| model.likeliest().1)
        .real("size", Unit::Count, |_| size)
        .seconds("time", |(.., estimate)| estimate.time)
        .seconds("low", |(.., estimate)| estimate.low)
        .seconds("high", |(.., estimate)| estimate.high)
        .text("series", |_| &forecast.series.name)
        .build()
}

fn advice(forecast: &Forecast<'_>) -> Table {
    Table::of("advice", &forecast.advice)
        .text("question", |advice| match advice.question {
            Question::Fastest => "fastest",
            Question::Efficient(_) => "efficient",
            Question::Deadline => "deadline",
            Question::DeadlineSafely => "deadline_safely",
        })
        .integer("ranks", |advice| Some(forecast.ranks(advice.answer?.0)? as i64))
        .real("size", Unit::Count, |advice| Some(advice.answer?.0))
        .seconds("time", |advice| Some(advice.answer?.1.time))
        .seconds("low", |advice| Some(advice.answer?.1.low))
        .seconds("high", |advice| Some(advice.answer?.1.high))
        .flag("at_reach", |advice| advice.is_at_reach)
        .text("series", |_| &forecast.series.name)
        .build()
}

pub fn chart(forecast: &Forecast<'_>, style: Style) -> Chart {
    const SLICES: i32 = 80;
    let (series, unit) = (&forecast.series, style.unit);
    let (last, farthest) = (series.last().size, forecast.farthest());
    let mut chart = lines::chart(series, series.name.clone(), &[measured::total(series)], false, style);
    let point = |row: &Prediction| Point {
        x: row.size,
        y: unit.convert(row.estimate.time),
        spread: Some(unit.convert_bounds(range(row.estimate))),
    };
    let points = forecast.predictions.iter().map(point).collect();
    chart.curves.push(Curve { name: "predicted".to_owned(), points, scattered: true, ..Curve::default() });
    chart.x.ticks.extend(forecast.predictions.iter().map(|row| (row.size, units::count(row.size))));
    chart.x.ticks = chart.x.ticks.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0)).dedup().collect();
    if farthest > last {
        let edges = (0..=SLICES).map(|slice| last * (farthest / last).powf(f64::from(slice) / f64::from(SLICES)));
        let slice = |(low, high): (f64, f64)| {
            (Bounds { low, high }, unit.convert_bounds(range(forecast.model.estimate((low * high).sqrt()))))
        };
        chart.fills.push(Fill { name: "90% range".to_owned(), rectangles: edges.tuple_windows().map(slice).collect() });
        chart.curves[0].guide.push((farthest, unit.convert(series.ideal_time(farthest))));
    }
    chart
}
