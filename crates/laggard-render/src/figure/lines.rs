//! Curves and fills, with their legend to the right.

use itertools::Itertools;
use laggard_model::{Bounds, units};
use laggard_page::{Axis, Chart, Curve};

use super::canvas::{Anchor, Canvas, FONT_SIZE, INK, text_width};
use super::scale::Scale;
use crate::cells::shorten;

/// Black, then Okabe and Ito's colours for colour-blind readers, less the yellow that white hides.
const COLOURS: [&str; 7] = ["#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
/// Paul Tol's muted colours, on which the curves' colours can still be seen.
const FILLS: [&str; 10] =
    ["#88ccee", "#cc6677", "#ddcc77", "#117733", "#332288", "#aa4499", "#44aa99", "#999933", "#882255", "#bbbbbb"];
const PLOT_SIZE: (f64, f64) = (470.0, 340.0);
const TOP: f64 = 40.0;
const LEGEND_ROW: f64 = 19.0;
const LEGEND_KEY: f64 = 30.0;
const LONGEST_NAME: usize = 64;
const GUIDE_DASHES: &str = "4 3";
/// With more points than this, markers would hide the line.
const MOST_MARKERS: usize = 60;

/// Keeps a page small. Beyond this the shapes are too small to point at.
const MOST_TIPS: usize = 5000;

struct Frame {
    left: f64,
    bottom: f64,
    x: Scale,
    y: Scale,
}

impl Frame {
    fn place(&self, x: f64, y: f64) -> Option<(f64, f64)> {
        (self.x.holds(x) && self.y.holds(y)).then(|| (self.across(x), self.up(y)))
    }

    fn across(&self, x: f64) -> f64 {
        self.left + PLOT_SIZE.0 * self.x.fraction(x)
    }

    fn up(&self, y: f64) -> f64 {
        self.bottom - (self.bottom - TOP) * self.y.fraction(y)
    }
}

pub fn draw(chart: &Chart, has_tips: bool) -> Canvas {
    let points = || chart.curves.iter().flat_map(|curve| &curve.points);
    let spreads = points().filter_map(|point| point.spread).flat_map(|spread| [spread.low, spread.high]);
    // Only the first guide is sure to be whole; the others may leave the frame.
    let first_guide = chart.curves.iter().take(1).flat_map(|curve| &curve.guide).map(|(_, y)| *y);
    let corners =
        || chart.fills.iter().flat_map(|fill| &fill.rectangles).flat_map(|(x, y)| [(x.low, y.low), (x.high, y.high)]);
    let places = || points().map(|point| (point.x, point.y)).chain(corners());
    let mut y = Scale::new(&chart.y, places().map(|(_, y)| y).chain(spreads).chain(first_guide));
    let x = Scale::new(&chart.x, places().map(|(x, _)| x));
    y.ticks.iter_mut().for_each(|(_, label)| *label = shorten(label, LONGEST_NAME));
    let widest =
        |texts: &mut dyn Iterator<Item = &str>| texts.map(|text| text_width(text, FONT_SIZE)).fold(0.0, f64::max);

    let has_guides = chart.curves.iter().any(|curve| !curve.guide.is_empty());
    let names = chart.curves.iter().map(|curve| &curve.name).chain(has_guides.then_some(&chart.guide_name));
    let named_fills = chart
        .fills
        .iter()
        .enumerate()
        .filter(|(_, fill)| !fill.name.is_empty() && !fill.rectangles.is_empty())
        .collect_vec();
    let names = names.chain(named_fills.iter().map(|(_, fill)| &fill.name));
    let names = names.map(|name| shorten(name, LONGEST_NAME)).collect_vec();
    let left = 42.0 + widest(&mut y.ticks.iter().map(|(_, label)| &**label));
    let frame = Frame { left, bottom: TOP + PLOT_SIZE.1.max(LEGEND_ROW * names.len() as f64), x, y };
    let legend_left = left + PLOT_SIZE.0 + 18.0;
    let width = legend_left + LEGEND_KEY + 20.0 + widest(&mut names.iter().map(|name| &**name));
    let mut canvas = Canvas::new(width, 0.0);
    canvas.text((left, TOP / 2.0), &shorten(&chart.title, LONGEST_NAME), FONT_SIZE + 2.0, Anchor::Start, 0.0);
    canvas.height = draw_axes(chart, &frame, &mut canvas);

    for (number, fill) in chart.fills.iter().enumerate() {
        canvas.group("series", chart.curves.len() + number, |canvas| {
            let corners = |(x, y): &(Bounds, Bounds)| Some([frame.place(x.low, y.low)?, frame.place(x.high, y.high)?]);
            canvas.rectangles(fill.rectangles.iter().filter_map(corners), FILLS[number % FILLS.len()]);
            let tips = fill.rectangles.iter().filter(|_| {
                has_tips && chart.fills.iter().map(|fill| fill.rectangles.len()).sum::<usize>() <= MOST_TIPS
            });
            for (rectangle, (x, y)) in tips.filter_map(|extent| Some((corners(extent)?, extent))) {
                canvas.tip(rectangle, &tip(&fill.name, chart, *x, *y));
            }
        });
    }
    for (number, curve) in chart.curves.iter().enumerate().rev() {
        canvas.group("series", number, |canvas| {
            draw_curve(curve, number, &frame, canvas);
            for point in curve.points.iter().filter(|_| has_tips && curve.points.len() <= MOST_TIPS) {
                let text = tip(&curve.name, chart, Bounds::exactly(point.x), Bounds::exactly(point.y));
                frame
                    .place(point.x, point.y)
                    .into_iter()
                    .for_each(|(x, y)| canvas.tip([(x - 6.0, y - 8.0), (x + 6.0, y + 8.0)], &text));
            }
        });
    }
    for (row, name) in names.iter().enumerate() {
        let (y, colour) = (TOP + LEGEND_ROW * (row as f64 + 0.5), COLOURS[row % COLOURS.len()]);
        let key = [(legend_left, y), (legend_left + LEGEND_KEY, y)];
        let fill = row.checked_sub(names.len() - named_fills.len()).map(|at| named_fills[at].0);
        let curve = chart.curves.get(row);
        let series = fill.map_or(row, |fill| chart.curves.len() + fill);
        canvas.group(if fill.is_some() || curve.is_some() { "legend" } else { "guide" }, series, |canvas| {
            match (fill, curve) {
                (Some(fill), _) => canvas.line(&key, FILLS[fill % FILLS.len()], 11.0, "none"),
                (_, Some(curve)) => {
                    canvas.line(&key[..if curve.scattered { 0 } else { 2 }], colour, 1.8, "none");
                    canvas.marker((legend_left + LEGEND_KEY / 2.0, y), row, colour);
                }
                (None, None) => canvas.line(&key, INK, 0.9, GUIDE_DASHES),
            }
            canvas.text((legend_left + LEGEND_KEY + 8.0, y), name, FONT_SIZE, Anchor::Start, 0.0);
        });
    }
    canvas
}

fn tip(name: &str, chart: &Chart, x: Bounds, y: Bounds) -> String {
    let along =
        |axis: &Axis, bounds: Bounds| match axis.ticks.iter().find(|(at, _)| (bounds.low..=bounds.high).contains(at)) {
            // An axis of categories has names for ticks, and no label.
            Some((_, name)) if axis.label.is_empty() => name.clone(),
            _ => format!("{} {}", axis.label, [bounds.low, bounds.high].map(units::count).iter().dedup().join(" to ")),
        };
    [shorten(name, LONGEST_NAME), along(&chart.x, x), along(&chart.y, y)]
        .iter()
        .filter(|part| !part.is_empty())
        .join(" · ")
}

fn draw_curve(curve: &Curve, number: usize, frame: &Frame, canvas: &mut Canvas) {
    let colour = COLOURS[number % COLOURS.len()];
    canvas.line(&curve.guide.iter().filter_map(|&(x, y)| frame.place(x, y)).collect_vec(), colour, 0.9, GUIDE_DASHES);
    let placed = curve.points.iter().filter_map(|point| frame.place(point.x, point.y)).collect_vec();
    if !curve.scattered {
        canvas.line(&placed, colour, 1.8, "none");
    }
    if curve.scattered || placed.len() <= MOST_MARKERS {
        placed.iter().for_each(|&at| canvas.marker(at, number, colour));
    }
    for (point, spread) in curve.points.iter().filter_map(|point| Some((point, point.spread?))) {
        let (x, low, high) = (frame.across(point.x), frame.up(spread.low), frame.up(spread.high));
        let whiskers = [(x - 4.0, low), (x + 4.0, low), (x, low), (x, high), (x - 4.0, high), (x + 4.0, high)];
        canvas.line(&whiskers, colour, 1.0, "none");
    }
}

/// Returns how far down the labels reach.
fn draw_axes(chart: &Chart, frame: &Frame, canvas: &mut Canvas) -> f64 {
    const GRID: &str = "#e6e6e6";
    let Frame { left, bottom, .. } = *frame;
    let right = left + PLOT_SIZE.0;
    for (value, label) in &frame.y.ticks {
        let y = frame.up(*value);
        canvas.line(&[(left, y), (right, y)], GRID, 0.8, "none");
        canvas.line(&[(left - 4.0, y), (left, y)], INK, 1.0, "none");
        canvas.text((left - 8.0, y), label, FONT_SIZE, Anchor::End, 0.0);
    }
    let ticks = frame
        .x
        .ticks
        .iter()
        .map(|(value, label)| (frame.across(*value), text_width(label, FONT_SIZE), label))
        .collect_vec();
    let upright = ticks.iter().tuple_windows().all(|(a, b)| b.0 - a.0 > (a.1 + b.1) / 2.0 + 4.0);
    let mut labelled = f64::NEG_INFINITY;
    for &(x, _, label) in &ticks {
        canvas.line(&[(x, TOP), (x, bottom)], GRID, 0.8, "none");
        canvas.line(&[(x, bottom), (x, bottom + 4.0)], INK, 1.0, "none");
        if upright {
            canvas.text((x, bottom + 15.0), label, FONT_SIZE, Anchor::Middle, 0.0);
        } else if x - labelled >= FONT_SIZE {
            canvas.text((x, bottom + 8.0), label, FONT_SIZE, Anchor::End, -90.0);
            labelled = x;
        }
    }
    canvas.line(&[(left, TOP), (left, bottom), (right, bottom), (right, TOP), (left, TOP)], INK, 1.0, "none");
    let below = bottom + 24.0 + if upright { FONT_SIZE } else { ticks.iter().map(|tick| tick.1).fold(0.0, f64::max) };
    canvas.text((left.midpoint(right), below), &chart.x.label, FONT_SIZE + 1.0, Anchor::Middle, 0.0);
    canvas.text((18.0, TOP.midpoint(bottom)), &chart.y.label, FONT_SIZE + 1.0, Anchor::Middle, -90.0);
    below + 18.0
}
