//! Timers against size, as tables and as a chart.

use std::str::FromStr;

use laggard_model::{Table, Unit, units};
use laggard_page::{Axis, Chart, Curve, Point, TimeUnit};

use super::grid::Line;
use crate::series::Series;
use crate::statistics::range;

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

impl FromStr for View {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = [View::Seconds, View::Percent].into_iter().find(|view| view.name() == text);
        found.ok_or_else(|| format!("`{text}` is neither seconds nor percent"))
    }
}

/// A row for each line, and a column for each size.
pub fn table(series: &Series<'_>, lines: &[Line], view: View) -> Table {
    let mut table = Table::of(view.name(), lines).text("timer", |line| &line.name);
    for (at, point) in series.points.iter().enumerate() {
        let size = units::count(point.size);
        table = match view {
            View::Seconds => table.seconds(&size, |line| line.times[at]),
            View::Percent => table.real(&size, Unit::Share, |line| Some(line.times[at]? / point.time)),
        };
    }
    table.build()
}

/// Each line with its ideal, drawn from its first point.
pub fn chart(series: &Series<'_>, title: String, lines: &[Line], unit: TimeUnit, linear: bool) -> Chart {
    let totals = || series.points.iter().map(|point| Some(point.time));
    let curve = |line: &Line| {
        let is_total = line.times.iter().copied().eq(totals());
        let points = series.points.iter().zip(&line.times).filter_map(|(point, time)| {
            let repeats = point.members.iter().map(|member| unit.convert(member.time));
            let spread = range(repeats).filter(|spread| is_total && spread.exact().is_none());
            Some(Point { x: point.size, y: unit.convert((*time)?), spread })
        });
        let points: Vec<Point> = points.collect();
        let guide = points.first().map_or(Vec::new(), |first| {
            // Many steps, since the ideal is a curve on linear axes.
            let sizes = (0..=64).map(|step| first.x * (series.last().size / first.x).powf(f64::from(step) / 64.0));
            sizes.map(|size| (size, first.y * series.ideal_fraction(first.x, size))).collect()
        });
        Curve { name: line.name.clone(), points, guide, scattered: false }
    };
    let ticks = series.points.iter().map(|point| (point.size, units::count(point.size))).collect();
    Chart {
        title,
        x: Axis { label: series.axis.name.clone(), logarithmic: !linear, ticks },
        y: Axis { label: format!("time ({})", unit.symbol()), logarithmic: !linear, ticks: Vec::new() },
        curves: lines.iter().map(curve).filter(|curve| !curve.points.is_empty()).collect(),
        fills: Vec::new(),
        guide_name: format!("ideal {} scaling", series.scaling.name()),
    }
}
