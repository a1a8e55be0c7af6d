//! A plane's marks as fractions of its frame, from the bottom left. Figures and the report both draw from this.

use itertools::Itertools;
use laggard_page::{Area, Curve, Marks, Meaning, Plane, Stroke};

use super::scale::Scale;

/// With more points than this, markers would hide the line.
const MOST_MARKERS: usize = 60;
/// Of the frame's height. Curves that are never further apart look like one.
const COINCIDENT: f64 = 0.012;

pub type Spot = (f64, f64);

pub struct Dot<'c> {
    pub at: Spot,
    /// The heights of its whiskers' ends.
    pub spread: Option<[f64; 2]>,
    pub meaning: &'c Meaning,
}

pub struct PlacedCurve<'c> {
    pub curve: &'c Curve,
    /// Its position among the curves, which gives it its colour and marker.
    pub number: usize,
    pub dots: Vec<Dot<'c>>,
    pub guide: Vec<Spot>,
    /// The width of its line, and the size of its markers over the usual one. Either can be 0.
    pub width: f64,
    pub marker: f64,
}

pub struct PlacedFill<'c> {
    /// Empty if it has no entry in the legend.
    pub name: &'c str,
    /// Two opposite corners of each.
    pub areas: Vec<([Spot; 2], &'c Meaning)>,
    /// In pixels.
    pub least_width: f64,
    /// Of a band.
    pub outline: Vec<Spot>,
}

pub struct Placed<'c> {
    pub x: Scale,
    pub y: Scale,
    pub fills: Vec<PlacedFill<'c>>,
    /// In the order in which they are drawn.
    pub curves: Vec<PlacedCurve<'c>>,
}

fn corners(marks: &Marks) -> Vec<Spot> {
    match marks {
        Marks::Blocks(areas) | Marks::Tiles(areas) => {
            areas.iter().flat_map(|Area { x, y, .. }| [(x.low, y.low), (x.high, y.high)]).collect()
        }
        Marks::Band(edges) => {
            edges.iter().map(|(x, y)| (*x, y.low)).chain(edges.iter().rev().map(|(x, y)| (*x, y.high))).collect()
        }
    }
}

/// Whether most of `lower` lies right under `upper`. Both go from left to right.
fn is_covered(lower: &[Dot<'_>], upper: &[Dot<'_>]) -> bool {
    let pairs = lower.iter().merge_join_by(upper, |a, b| a.at.0.total_cmp(&b.at.0)).filter_map(|pair| pair.both());
    2 * pairs.filter(|(a, b)| (a.at.1 - b.at.1).abs() < COINCIDENT).count() > lower.len()
}

impl<'c> Placed<'c> {
    pub fn of(plane: &'c Plane) -> Self {
        let points = || plane.curves.iter().flat_map(|curve| &curve.points);
        let spreads = points().filter_map(|point| point.spread).flat_map(|spread| [spread.low, spread.high]);
        // Only the first guide is sure to be whole; the others may leave the frame.
        let first_guide = plane.curves.iter().take(1).flat_map(|curve| &curve.guide).map(|(_, y)| *y);
        let of_fills = plane.fills.iter().flat_map(|fill| corners(&fill.marks));
        let spots = points().map(|point| (point.x, point.y)).chain(of_fills).collect_vec();
        let x = Scale::new(&plane.x, spots.iter().map(|spot| spot.0));
        let y = Scale::new(&plane.y, spots.iter().map(|spot| spot.1).chain(spreads).chain(first_guide));
        let mut placed = Self { x, y, fills: Vec::new(), curves: Vec::new() };
        placed.fills = plane.fills.iter().map(|fill| placed.fill(&fill.name, &fill.marks)).collect();
        for (number, curve) in plane.curves.iter().enumerate() {
            placed.curves.push(placed.curve(curve, number));
        }
        placed.curves.sort_by_key(|it| (it.curve.stroke == Stroke::Level, std::cmp::Reverse(it.number)));
        placed
    }

    fn place(&self, (x, y): Spot) -> Option<Spot> {
        (self.x.holds(x) && self.y.holds(y)).then(|| (self.x.fraction(x), self.y.fraction(y)))
    }

    fn fill(&self, name: &'c str, marks: &'c Marks) -> PlacedFill<'c> {
        let area = |Area { x, y, meaning }: &'c Area| {
            Some(([self.place((x.low, y.low))?, self.place((x.high, y.high))?], meaning))
        };
        let (areas, outline): (Vec<_>, Vec<_>) = match marks {
            Marks::Blocks(areas) | Marks::Tiles(areas) => (areas.iter().filter_map(area).collect(), Vec::new()),
            Marks::Band(_) => (Vec::new(), corners(marks).into_iter().filter_map(|spot| self.place(spot)).collect()),
        };
        let name = if areas.is_empty() && outline.is_empty() { "" } else { name };
        PlacedFill { name, areas, least_width: if matches!(marks, Marks::Blocks(_)) { 4.0 } else { 0.0 }, outline }
    }

    /// One that earlier curves would hide is drawn wider, so that it shows around them.
    fn curve(&self, curve: &'c Curve, number: usize) -> PlacedCurve<'c> {
        let dots = curve.points.iter().filter_map(|point| {
            let spread = point.spread.map(|spread| [spread.low, spread.high].map(|y| self.y.fraction(y).max(0.0)));
            Some(Dot { at: self.place((point.x, point.y))?, spread, meaning: &point.meaning })
        });
        let dots = dots.collect_vec();
        let above = self.curves.iter().filter(|upper| is_covered(&dots, &upper.dots)).count().min(3) as f64;
        let (width, marker) = match (curve.stroke, dots.len() > MOST_MARKERS) {
            (Stroke::Level, _) => (2.6, 0.0),
            (Stroke::Joined, are_many) => (1.8 + 3.4 * above, if are_many { 0.0 } else { 1.0 + 0.6 * above }),
            (Stroke::Scattered, are_many) => (0.0, if are_many { 0.6 } else { 1.0 } + 0.6 * above),
        };
        let guide = curve.guide.iter().filter_map(|&spot| self.place(spot)).collect();
        PlacedCurve { curve, number, dots, guide, width, marker }
    }
}

#[cfg(test)]
mod tests {
    use laggard_page::Point;

    use super::*;

    #[test]
    fn a_curve_under_another_shows_around_it() {
        let curve = |ys: [f64; 3]| {
            let point = |(x, y)| Point { x, y, spread: None, meaning: Meaning::default() };
            Curve { points: [1.0, 2.0, 3.0].into_iter().zip(ys).map(point).collect(), ..Curve::default() }
        };
        let curves = [[9.0, 5.0, 3.0], [8.99, 4.99, 2.99], [1.0, 2.0, 3.0]].map(curve).into();
        let plane = Plane { curves, ..Plane::default() };
        let drawn = Placed::of(&plane).curves.iter().map(|it| (it.number, it.width > 4.0)).collect_vec();
        assert_eq!(drawn, [(2, false), (1, true), (0, false)]);
    }
}
