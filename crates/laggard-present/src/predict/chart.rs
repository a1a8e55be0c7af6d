//! The measured times, and the predicted ones as far as the data can tell.

use itertools::Itertools;
use laggard_analysis::measures::lines as measured;
use laggard_analysis::predict::{Forecast, Prediction};
use laggard_model::units;
use laggard_page::{Chart, Curve, Fill, Marks, Point, Stroke};

use super::{job, range, roughly};
use crate::Style;
use crate::scale::lines;

const SLICES: i32 = 80;

pub fn chart(forecast: &Forecast<'_>, style: Style) -> Chart {
    let (series, unit) = (&forecast.series, style.unit);
    let mut chart = lines::chart(series, series.name.clone(), &[measured::total(series)], false, style);
    let point = |row: &Prediction| {
        let estimate = row.estimate?;
        let meaning = format!("{} on {}", roughly(estimate, style), job(forecast, row.size)).into();
        let spread = Some(unit.convert_bounds(range(estimate)));
        Some(Point { x: row.size, y: unit.convert(estimate.time), spread, meaning })
    };
    let points = forecast.predictions.iter().filter_map(point).collect_vec();
    let (last, farthest) = (series.last().size, points.iter().map(|point| point.x).fold(0.0, f64::max));
    chart.x.ticks.extend(points.iter().map(|point| (point.x, units::count(point.x))));
    chart.x.ticks = chart.x.ticks.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0)).dedup().collect();
    if !points.is_empty() {
        chart.curves.push(Curve {
            name: "predicted".to_owned(),
            points,
            stroke: Stroke::Scattered,
            ..Curve::default()
        });
    }
    if farthest > last {
        let edges = (0..=SLICES).map(|slice| last * (farthest / last).powf(f64::from(slice) / f64::from(SLICES)));
        let edge = |size: f64| Some((size, unit.convert_bounds(range(forecast.estimate(size).usable()?))));
        chart.fills.push(Fill { name: "90% range".to_owned(), marks: Marks::Band(edges.map_while(edge).collect()) });
        chart.curves[0].guide.push((farthest, unit.convert(series.ideal_time(farthest))));
    }
    Chart::Plane(chart)
}
