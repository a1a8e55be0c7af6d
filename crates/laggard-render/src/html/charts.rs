//! Charts as the script takes them. Every mark has its place in the frame already, and its meaning in words.

use laggard_model::statistics::range;
use laggard_page::{Axis, Bars, Chart, Meaning, Plane};
use serde_json::{Value, json};

use super::views::{link, object};
use crate::cells::visible;
use crate::figure;
use crate::figure::placed::{Dot, Placed, PlacedCurve, PlacedFill, Spot};
use crate::figure::scale::Scale;

/// The frame is this wide and high.
const WHOLE: f64 = 10_000.0;

fn whole(fraction: f64) -> i64 {
    (WHOLE * fraction).round() as i64
}

fn spots(spots: &[Spot]) -> Value {
    spots.iter().map(|&(x, y)| json!([whole(x), whole(y)])).collect()
}

/// The corners of each shape of marker, in pixels.
pub fn markers() -> Value {
    let corners = |number| figure::marker(number).map(|(x, y)| [x, y].map(|it| (it * 100.0).round() / 100.0));
    (0..figure::MARKERS).map(|number| Value::from_iter(corners(number))).collect()
}

pub fn chart(chart: &Chart) -> Value {
    match chart {
        Chart::Plane(it) => plane(it),
        Chart::Bars(it) => bars(it),
    }
}

fn bars(Bars { title, signs, bars, .. }: &Bars) -> Value {
    let extent = range(bars.iter().map(|bar| bar.length).chain([0.0])).filter(|it| it.low < it.high);
    let place = |length: f64| extent.map_or(0, |it| whole((length - it.low) / (it.high - it.low)));
    let bars = bars.iter().map(|bar| {
        object([
            ("name", visible(&bar.name).into()),
            ("text", visible(&bar.meaning.text).into()),
            ("link", bar.meaning.link.as_ref().map(link).into()),
            ("span", json!([place(bar.length.min(0.0)), place(bar.length.max(0.0))])),
            ("fill", usize::from(signs.is_some() && bar.length >= 0.0).into()),
        ])
    });
    object([("is", "bars".into()), ("title", visible(title).into()), ("bars", bars.collect())])
}

fn axis(axis: &Axis, scale: &Scale) -> Value {
    let ticks = scale.ticks.iter().map(|(value, label)| json!([whole(scale.fraction(*value)), visible(label)]));
    let label = if axis.logarithmic { format!("{}, log scale", axis.label) } else { axis.label.clone() };
    object([("label", visible(&label).into()), ("ticks", ticks.collect())])
}

fn mark(places: impl IntoIterator<Item = f64>, meaning: &Meaning) -> Value {
    object([
        ("at", places.into_iter().map(whole).collect()),
        ("text", visible(&meaning.text).into()),
        ("link", meaning.link.as_ref().map(link).into()),
    ])
}

fn curve(PlacedCurve { curve, number, dots, guide, width, marker }: &PlacedCurve<'_>) -> Value {
    let dot = |Dot { at, spread, meaning }: &Dot<'_>| {
        mark([at.0, at.1].into_iter().chain(spread.iter().flatten().copied()), meaning)
    };
    // A guide has many more corners than a screen needs.
    let guide: Vec<Spot> = guide.iter().step_by(4).chain(guide.last()).copied().collect();
    object([
        ("name", visible(&curve.name).into()),
        ("number", (*number).into()),
        ("width", (*width).into()),
        ("marker", (*marker).into()),
        ("marks", dots.iter().map(dot).collect()),
        ("guide", spots(&guide)),
    ])
}

fn fill((number, PlacedFill { name, areas, least_width, outline }): (usize, &PlacedFill<'_>)) -> Value {
    object([
        ("name", visible(name).into()),
        ("number", number.into()),
        ("leastWidth", (*least_width).into()),
        ("marks", areas.iter().map(|([(x0, y0), (x1, y1)], meaning)| mark([*x0, *y0, *x1, *y1], meaning)).collect()),
        ("outline", spots(outline)),
    ])
}

fn plane(plane: &Plane) -> Value {
    let placed = Placed::of(plane);
    object([
        ("is", "plane".into()),
        ("title", visible(&plane.title).into()),
        ("x", axis(&plane.x, &placed.x)),
        ("y", axis(&plane.y, &placed.y)),
        ("guideName", visible(&plane.guide_name).into()),
        ("curves", placed.curves.iter().map(curve).collect()),
        ("fills", placed.fills.iter().enumerate().map(fill).collect()),
    ])
}
