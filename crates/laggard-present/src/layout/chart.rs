//! A layout as blocks: ranks across, and time up.

use itertools::Itertools;
use laggard_analysis::layout::{Advice, Layout};
use laggard_model::{Bounds, Component, units};
use laggard_page::{Area, Axis, Chart, Curve, Fill, Marks, Plane, Point, Stroke};

use crate::Style;

/// Components that share ranks are stacked, the widest at the bottom. `levels` are named times, drawn up to `ranks`.
pub fn blocks(
    title: String,
    components: &[Component],
    ranks: u32,
    levels: &[(&str, f64)],
    style: Style,
) -> Option<Chart> {
    let unit = style.unit;
    let placed = components.iter().filter_map(|it| Some((it, it.span()?, unit.convert(it.seconds?))));
    let mut blocks: Vec<(&Component, (Bounds, Bounds))> = Vec::new();
    for (component, (first, end), seconds) in
        placed.sorted_by_key(|(_, (first, end), _)| (std::cmp::Reverse(end - first), *first))
    {
        let across = Bounds { low: first.into(), high: end.into() };
        let below = blocks.iter().filter(|(_, (x, _))| x.low < across.high && across.low < x.high);
        let low = below.map(|(_, (_, y))| y.high).fold(0.0, f64::max);
        blocks.push((component, (across, Bounds { low, high: low + seconds })));
    }
    // By name, so that a component has one colour in all charts.
    let blocks = blocks.into_iter().sorted_by_key(|(component, _)| &component.name);
    let fills = blocks.filter_map(|(component, (x, y))| {
        let (first, end) = component.span()?;
        let about = if component.root_rank.is_some() { "" } else { "about " };
        let ranks = units::rank_range(first, end - first);
        let meaning = format!("{} on {about}ranks {ranks}", style.time(component.seconds?)).into();
        Some(Fill { name: component.name.to_string(), marks: Marks::Blocks(vec![Area { x, y, meaning }]) })
    });
    let level = |&(name, seconds): &(&str, f64)| {
        let point = |x| Point { x, y: unit.convert(seconds), spread: None, meaning: style.time(seconds).into() };
        let points = [0.0, ranks.into()].map(point).into();
        Curve { name: name.to_owned(), points, stroke: Stroke::Level, ..Curve::default() }
    };
    Some(Chart::Plane(Plane {
        title,
        x: Axis { label: "rank".to_owned(), ..Axis::default() },
        y: Axis { label: format!("time ({})", unit.symbol()), ..Axis::default() },
        curves: levels.iter().map(level).collect(),
        fills: Some(fills.collect_vec()).filter(|fills| !fills.is_empty())?,
        ..Plane::default()
    }))
}

/// Before and after, to one scale; only the first if the advice is to keep it.
pub fn charts(advice: &Advice<'_>, style: Style) -> Vec<Chart> {
    let (before, after) = (&advice.rival().layout, &advice.advised);
    let count = if after.has_run { 1 } else { 2 };
    let levels = &[("measured run", before.time.time), ("predicted run", after.time.time)][..count];
    let chart = |(when, layout): (&str, &Layout)| {
        let unplaced = layout.components.iter().filter(|it| it.span().is_none()).map(|it| &it.name).join(", ");
        let lacking = if unplaced.is_empty() { unplaced } else { format!(", without {unplaced}") };
        let title = format!("{when} on {}{lacking}", super::size(layout));
        blocks(title, &layout.components, before.ranks.max(after.ranks), levels, style)
    };
    [("Measured", before), ("Advised", after)].into_iter().take(count).filter_map(chart).collect()
}
