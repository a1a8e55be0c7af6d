//! Curves and fills, with their legend to the right.

use itertools::Itertools;
use laggard_model::Bounds;
use laggard_page::{Area, Axis, Bars, Chart, Fill, Marks, Plane};

use super::canvas::{Anchor, Canvas, FONT_SIZE, INK, text_width};
use super::placed::{Placed, PlacedCurve, Spot};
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

#[derive(Clone, Copy)]
struct Frame {
    left: f64,
    bottom: f64,
}

impl Frame {
    fn place(self, (x, y): Spot) -> Spot {
        (self.across(x), self.up(y))
    }

    fn places(self, spots: impl IntoIterator<Item = Spot>) -> Vec<Spot> {
        spots.into_iter().map(|spot| self.place(spot)).collect()
    }

    fn across(self, x: f64) -> f64 {
        self.left + PLOT_SIZE.0 * x
    }

    fn up(self, y: f64) -> f64 {
        self.bottom - (self.bottom - TOP) * y
    }
}

pub fn draw(chart: &Chart) -> Canvas {
    match chart {
        Chart::Plane(plane) => draw_plane(plane),
        Chart::Bars(bars) => draw_plane(&in_plane(bars)),
    }
}

/// The first bar is at the top.
fn in_plane(Bars { title, label, signs, bars }: &Bars) -> Plane {
    let heights = || (0..).map(|place| -f64::from(place)).zip(bars);
    let fill = |(is_negative, name): (bool, String)| {
        let areas = heights().filter(|(_, bar)| (bar.length < 0.0) == is_negative).map(|(middle, bar)| Area {
            x: Bounds { low: bar.length.min(0.0), high: bar.length.max(0.0) },
            y: Bounds { low: middle - 0.35, high: middle + 0.35 },
            meaning: bar.meaning.clone(),
        });
        Fill { name, marks: Marks::Tiles(areas.collect()) }
    };
    Plane {
        title: title.clone(),
        x: Axis { label: label.clone(), ..Axis::default() },
        y: Axis { ticks: heights().map(|(middle, bar)| (middle, bar.name.clone())).collect(), ..Axis::default() },
        fills: match signs.clone() {
            Some(names) => [true, false].into_iter().zip(names).map(fill).collect(),
            None => vec![fill((false, String::new()))],
        },
        ..Plane::default()
    }
}

/// An entry of the legend.
enum Key<'p> {
    Curve(&'p PlacedCurve<'p>),
    Guide,
    Fill(usize),
}

fn draw_plane(plane: &Plane) -> Canvas {
    let mut placed = Placed::of(plane);
    placed.y.ticks.iter_mut().for_each(|(_, label)| *label = shorten(label, LONGEST_NAME));
    let widest =
        |texts: &mut dyn Iterator<Item = &str>| texts.map(|text| text_width(text, FONT_SIZE)).fold(0.0, f64::max);
    let curves = placed.curves.iter().sorted_by_key(|it| it.number).map(|it| (Key::Curve(it), &*it.curve.name));
    let guide = plane.curves.iter().any(|curve| !curve.guide.is_empty()).then_some((Key::Guide, &*plane.guide_name));
    let fills = placed.fills.iter().enumerate().map(|(number, fill)| (Key::Fill(number), fill.name));
    let legend = curves.chain(guide).chain(fills.filter(|(_, name)| !name.is_empty()));
    let legend = legend.map(|(key, name)| (key, shorten(name, LONGEST_NAME))).collect_vec();
    let left = 42.0 + widest(&mut placed.y.ticks.iter().map(|(_, label)| &**label));
    let frame = Frame { left, bottom: TOP + PLOT_SIZE.1.max(LEGEND_ROW * legend.len() as f64) };
    let legend_left = left + PLOT_SIZE.0 + 18.0;
    let width = legend_left + LEGEND_KEY + 20.0 + widest(&mut legend.iter().map(|(_, name)| &**name));
    let title = shorten(&plane.title, LONGEST_NAME);
    let mut canvas = Canvas::new(width.max(left + text_width(&title, FONT_SIZE + 2.0)), 0.0);
    canvas.text((left, TOP / 2.0), &title, FONT_SIZE + 2.0, Anchor::Start, 0.0);
    canvas.height = draw_axes(plane, &placed, frame, &mut canvas);

    for (fill, colour) in placed.fills.iter().zip(FILLS.into_iter().cycle()) {
        let widened = fill.areas.iter().map(|(corners, _)| {
            let [(x0, y0), (x1, y1)] = corners.map(|corner| frame.place(corner));
            let more = (fill.least_width - (x1 - x0)).max(0.0) / 2.0;
            [(x0 - more, y0), (x1 + more, y1)]
        });
        canvas.rectangles(widened, colour);
        canvas.polygon(&frame.places(fill.outline.iter().copied()), colour);
    }
    placed.curves.iter().for_each(|curve| draw_curve(curve, frame, &mut canvas));
    for (row, (key, name)) in legend.iter().enumerate() {
        let y = TOP + LEGEND_ROW * (row as f64 + 0.5);
        let line = [(legend_left, y), (legend_left + LEGEND_KEY, y)];
        match *key {
            Key::Fill(number) => canvas.line(&line, FILLS[number % FILLS.len()], 11.0, "none"),
            Key::Guide => canvas.line(&line, INK, 0.9, GUIDE_DASHES),
            Key::Curve(&PlacedCurve { number, width, marker, .. }) => {
                let colour = COLOURS[number % COLOURS.len()];
                canvas.line(&line, colour, width.min(2.6), "none");
                canvas.marker((legend_left + LEGEND_KEY / 2.0, y), number, marker.min(1.0), colour);
            }
        }
        canvas.text((legend_left + LEGEND_KEY + 8.0, y), name, FONT_SIZE, Anchor::Start, 0.0);
    }
    canvas
}

fn draw_curve(curve: &PlacedCurve<'_>, frame: Frame, canvas: &mut Canvas) {
    let (colour, spots) = (COLOURS[curve.number % COLOURS.len()], frame.places(curve.dots.iter().map(|dot| dot.at)));
    canvas.line(&frame.places(curve.guide.iter().copied()), colour, 0.9, GUIDE_DASHES);
    canvas.line(&spots, colour, curve.width, "none");
    for (dot, &at) in curve.dots.iter().zip(&spots) {
        canvas.marker(at, curve.number, curve.marker, colour);
        if let Some([low, high]) = dot.spread.map(|ends| ends.map(|y| frame.up(y))) {
            let x = at.0;
            let whiskers = [(x - 4.0, low), (x + 4.0, low), (x, low), (x, high), (x - 4.0, high), (x + 4.0, high)];
            canvas.line(&whiskers, colour, 1.0, "none");
        }
    }
}

/// Returns how far down the labels reach.
fn draw_axes(plane: &Plane, placed: &Placed<'_>, frame: Frame, canvas: &mut Canvas) -> f64 {
    const GRID: &str = "#e6e6e6";
    let Frame { left, bottom } = frame;
    let right = left + PLOT_SIZE.0;
    for (value, label) in &placed.y.ticks {
        let y = frame.up(placed.y.fraction(*value));
        canvas.line(&[(left, y), (right, y)], GRID, 0.8, "none");
        canvas.line(&[(left - 4.0, y), (left, y)], INK, 1.0, "none");
        canvas.text((left - 8.0, y), label, FONT_SIZE, Anchor::End, 0.0);
    }
    let ticks = placed
        .x
        .ticks
        .iter()
        .map(|(value, label)| (frame.across(placed.x.fraction(*value)), text_width(label, FONT_SIZE), label))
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
    canvas.text((left.midpoint(right), below), &plane.x.label, FONT_SIZE + 1.0, Anchor::Middle, 0.0);
    canvas.text((18.0, TOP.midpoint(bottom)), &plane.y.label, FONT_SIZE + 1.0, Anchor::Middle, -90.0);
    below + 18.0
}
