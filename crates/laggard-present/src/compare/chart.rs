//! A curve for each experiment; a bar for each where they have one size.

use laggard_analysis::compare::{Comparison, Contender};
use laggard_analysis::measures::point::Point;
use laggard_model::units;
use laggard_page::{self as page, Axis, Bar, Bars, Chart, Curve, Meaning, Plane};

use super::Names;
use crate::{Style, words};

pub fn chart(comparison: &Comparison<'_>, style: Style) -> Chart {
    let (Names { shared: title, own: names }, unit) = (Names::of(comparison), style.unit);
    let label = format!("time ({})", unit.symbol());
    let meaning = |point: &Point, size: String| {
        let text = format!("{}{size}{}", style.time(point.time), words::repeats(point));
        Meaning::of_run(text, &comparison.run(point).label)
    };
    let Some(axis) = &comparison.axis else {
        let bar = |(at, point): (usize, &Point)| Bar {
            name: names[at].clone(),
            length: unit.convert(point.time),
            meaning: meaning(point, String::new()),
        };
        return Chart::Bars(Bars {
            title,
            label,
            signs: None,
            bars: comparison.ranking(1.0).into_iter().map(bar).collect(),
        });
    };
    let point = |point: &Point| page::Point {
        x: point.size,
        y: unit.convert(point.time),
        spread: (point.runs.len() > 1).then(|| unit.convert_bounds(point.spread)),
        meaning: meaning(point, format!(" at {}", words::on_axis(&axis.name, point.size))),
    };
    let curve = |(one, name): (&Contender, String)| Curve {
        name,
        points: one.points.iter().map(point).collect(),
        ..Curve::default()
    };
    let ticks = comparison.sizes().into_iter().map(|size| (size, units::count(size))).collect();
    Chart::Plane(Plane {
        title,
        x: Axis { label: axis.name.clone(), logarithmic: true, ticks, ..Axis::default() },
        y: Axis { label, logarithmic: true, ..Axis::default() },
        curves: comparison.contenders.iter().zip(names).map(curve).collect(),
        ..Plane::default()
    })
}
