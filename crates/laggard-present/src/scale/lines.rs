//! Timers against size, as tables and as a chart.

use laggard_analysis::measures::lines::Line;
use laggard_analysis::measures::point;
use laggard_analysis::measures::series::Series;
use laggard_model::{Table, Unit, units};
use laggard_page::{Axis, Curve, Meaning, Plane, Point};

use crate::{Style, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Seconds,
    Percent,
}

impl View {
    /// Also the name of its table.
    pub fn name(self) -> &'static str {
        match self {
            View::Seconds => "seconds",
            View::Percent => "percent",
        }
    }
}

fn name(line: &Line) -> String {
    if line.is_sum { format!("{} (sum of means)", line.name) } else { line.name.to_string() }
}

/// A row for each line, and a column for each size.
pub fn table(series: &Series<'_>, lines: &[Line], view: View) -> Table {
    let mut table = Table::of(view.name(), lines).text("timer", name);
    for (at, point) in series.points.iter().enumerate() {
        let size = units::count(point.size);
        table = match view {
            View::Seconds => table.seconds(&size, |line| line.times[at]),
            View::Percent => table.real(&size, Unit::Share, |line| Some(line.times[at]? / point.time)),
        };
    }
    table.build()
}

/// Such as `12.3 s at 64 ranks, the median of 3 runs`. It leads to the run that stands for the point.
fn meaning(series: &Series<'_>, point: &point::Point, seconds: f64, style: Style) -> Meaning {
    let size = words::on_axis(&series.axis.name, point.size);
    let text = format!("{} at {size}{}", style.time(seconds), words::repeats(point));
    Meaning::of_run(text, &series.run(point).label)
}

/// Each line with its ideal, drawn from its first point.
pub fn chart(series: &Series<'_>, title: String, lines: &[Line], is_linear: bool, style: Style) -> Plane {
    let unit = style.unit;
    let curve = |line: &Line| {
        let is_total = line.times.iter().copied().eq(series.points.iter().map(|point| Some(point.time)));
        let points = series.points.iter().zip(&line.times).filter_map(|(point, time)| {
            let spread = Some(point.spread).filter(|spread| is_total && spread.exact().is_none());
            Some(Point {
                x: point.size,
                y: unit.convert((*time)?),
                spread: spread.map(|spread| unit.convert_bounds(spread)),
                meaning: meaning(series, point, (*time)?, style),
            })
        });
        let points: Vec<Point> = points.collect();
        let guide = points.first().map_or(Vec::new(), |first| {
            // Many steps, since the ideal is a curve on linear axes.
            let sizes = (0..=64).map(|step| first.x * (series.last().size / first.x).powf(f64::from(step) / 64.0));
            sizes.map(|size| (size, first.y * series.ideal_fraction(first.x, size))).collect()
        });
        Curve { name: name(line), points, guide, ..Curve::default() }
    };
    let ticks = series.points.iter().map(|point| (point.size, units::count(point.size))).collect();
    Plane {
        title,
        x: Axis { label: series.axis.name.clone(), logarithmic: !is_linear, ticks, ..Axis::default() },
        y: Axis { label: format!("time ({})", unit.symbol()), logarithmic: !is_linear, ..Axis::default() },
        curves: lines.iter().map(curve).filter(|curve| !curve.points.is_empty()).collect(),
        fills: Vec::new(),
        guide_name: format!("ideal {} scaling", series.scaling.name()),
    }
}
