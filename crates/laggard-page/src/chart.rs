use laggard_model::Bounds;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    pub label: String,
    pub logarithmic: bool,
    /// Where the ticks go, with their labels. If empty, the renderer chooses round values.
    pub ticks: Vec<(f64, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// The range of repeated measurements.
    pub spread: Option<Bounds>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    pub name: String,
    pub points: Vec<Point>,
    /// The points are separate things, and no line joins them.
    pub scattered: bool,
    /// A reference line in the curve's colour, such as ideal scaling.
    pub guide: Vec<(f64, f64)>,
}

/// Rectangles of one colour: bars, the bins of a timeline, or a band round a curve.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fill {
    /// For the legend; an empty name has no entry.
    pub name: String,
    /// Each as its extent in x and in y.
    pub rectangles: Vec<(Bounds, Bounds)>,
}

/// A level bar from 0 to `length`. The one in `place` 0 is at the top, and its tick at minus that.
pub fn bar(place: usize, length: f64) -> (Bounds, Bounds) {
    let middle = -(place as f64);
    (Bounds { low: length.min(0.0), high: length.max(0.0) }, Bounds { low: middle - 0.35, high: middle + 0.35 })
}

/// A chart, described without regard to how it is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub curves: Vec<Curve>,
    /// Drawn in order, beneath the curves.
    pub fills: Vec<Fill>,
    /// What the guides mean.
    pub guide_name: String,
}
