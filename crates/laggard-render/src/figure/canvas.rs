//! The few SVG shapes that charts are made of.

use std::sync::LazyLock;

use itertools::Itertools;
use quick_xml::escape::escape;

use crate::cells::visible;

pub const FONT_SIZE: f64 = 12.0;
pub const MARKERS: usize = 5;
pub const INK: &str = "#222222";

static FONT: LazyLock<ttf_parser::Face<'static>> =
    LazyLock::new(|| ttf_parser::Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is valid"));

/// In the built-in font, which is wider than those that a viewer would use in its place.
pub fn text_width(text: &str, size: f64) -> f64 {
    let advance =
        |c| FONT.glyph_index(c).and_then(|glyph| FONT.glyph_hor_advance(glyph)).unwrap_or(FONT.units_per_em());
    size * visible(text).chars().map(|c| f64::from(advance(c))).sum::<f64>() / f64::from(FONT.units_per_em())
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub struct Canvas {
    pub width: f64,
    pub height: f64,
    shapes: Vec<String>,
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, shapes: Vec::new() }
    }

    /// `y` is the middle of the text, which is turned by `angle` degrees about its anchor.
    pub fn text(&mut self, (x, y): (f64, f64), text: &str, size: f64, anchor: Anchor, angle: f64) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        self.shapes.push(format!(
            r#"<text transform="translate({x:.1} {y:.1}) rotate({angle})" y="{:.1}" font-size="{size}" text-anchor="{anchor}">{}</text>"#,
            0.35 * size,
            escape(visible(text))
        ));
    }

    pub fn line(&mut self, points: &[(f64, f64)], colour: &str, width: f64, dashes: &str) {
        if points.is_empty() || width == 0.0 {
            return;
        }
        self.shapes.push(format!(
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}" stroke-linejoin="round"/>"#,
            coordinates(points)
        ));
    }

    pub fn polygon(&mut self, points: &[(f64, f64)], colour: &str) {
        let polygon = || format!(r#"<polygon points="{}" fill="{colour}"/>"#, coordinates(points));
        self.shapes.extend((!points.is_empty()).then(polygon));
    }

    /// Each as two opposite corners. One path keeps the file small, and leaves no seams.
    pub fn rectangles(&mut self, rectangles: impl Iterator<Item = [(f64, f64); 2]>, colour: &str) {
        let path = rectangles.map(|[(x0, y0), (x1, y1)]| format!("M{x0:.2} {y0:.2}H{x1:.2}V{y1:.2}H{x0:.2}z")).join("");
        self.shapes.extend((!path.is_empty()).then(|| format!(r#"<path d="{path}" fill="{colour}"/>"#)));
    }

    pub fn marker(&mut self, (x, y): (f64, f64), number: usize, size: f64, colour: &str) {
        let corners = marker(number).filter(|_| size > 0.0).map(|(across, down)| (x + size * across, y + size * down));
        self.polygon(&corners.collect_vec(), colour);
    }
}

/// The corners of a curve's marker. Shapes differ as well as colours, for print and for colour-blind readers.
pub fn marker(number: usize) -> impl Iterator<Item = (f64, f64)> {
    let shapes: [_; MARKERS] = [(16, 0.0, 3.6), (4, 0.5, 4.6), (3, 0.0, 5.0), (4, 0.0, 4.8), (3, 0.5, 5.0)];
    let (corners, turn, radius) = shapes[number % MARKERS];
    let angles =
        (0..corners).map(move |corner| std::f64::consts::TAU * (f64::from(corner) + turn) / f64::from(corners));
    angles.map(move |angle| (radius * angle.sin(), -radius * angle.cos()))
}

fn coordinates(points: &[(f64, f64)]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).join(" ")
}

/// One SVG document of the canvases, one below the other.
pub fn stack(canvases: impl Iterator<Item = Canvas>) -> String {
    let (mut body, mut width, mut height) = (String::new(), 1.0_f64, 0.0);
    for canvas in canvases {
        body += &format!("<g transform=\"translate(0 {height})\">\n{}\n</g>\n", canvas.shapes.join("\n"));
        (width, height) = (width.max(canvas.width.ceil()), height + canvas.height.ceil());
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"DejaVu Sans, Verdana, sans-serif\" fill=\"{INK}\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}
