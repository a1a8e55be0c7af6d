use laggard_model::Bounds;

use crate::Link;

/// A chart, described without regard to how it is drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Chart {
    Plane(Plane),
    Bars(Bars),
}

/// Marks between two axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plane {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub curves: Vec<Curve>,
    /// Drawn in order, beneath the curves.
    pub fills: Vec<Fill>,
    /// What the guides mean.
    pub guide_name: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    pub label: String,
    pub logarithmic: bool,
    /// It spans only its values, though it is linear and could start at 0.
    pub is_cropped: bool,
    /// Where the ticks go, with their labels. If empty, the renderer chooses round values.
    pub ticks: Vec<(f64, String)>,
}

/// What a mark stands for. Its coordinates only say where it is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meaning {
    pub text: String,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// The range of repeated measurements.
    pub spread: Option<Bounds>,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stroke {
    #[default]
    Joined,
    /// The points are separate things, and no line joins them.
    Scattered,
    /// A line that sums the other marks up. It lies over them, and its points are only its corners.
    Level,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    pub name: String,
    pub points: Vec<Point>,
    pub stroke: Stroke,
    /// A reference line in the curve's colour, such as ideal scaling.
    pub guide: Vec<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    pub x: Bounds,
    pub y: Bounds,
    pub meaning: Meaning,
}

/// Marks of one colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Fill {
    /// For the legend; an empty name has no entry.
    pub name: String,
    pub marks: Marks,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Marks {
    /// Separate things, each of which must be seen however narrow it is.
    Blocks(Vec<Area>),
    /// The cells of a timeline, whose areas must stay in proportion.
    Tiles(Vec<Area>),
    /// The range of y at each x.
    Band(Vec<(f64, Bounds)>),
}

/// Named quantities, one below the other.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bars {
    pub title: String,
    /// Of the axis along the bars.
    pub label: String,
    /// What the bars below 0 and the others mean, if there can be both.
    pub signs: Option<[String; 2]>,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub name: String,
    pub length: f64,
    /// Its length, as people read it.
    pub meaning: Meaning,
}

impl Meaning {
    pub fn of_run(text: String, label: &str) -> Self {
        Self { text, link: Some(Link::to_run(label)) }
    }
}

impl From<String> for Meaning {
    fn from(text: String) -> Self {
        Self { text, link: None }
    }
}

impl Chart {
    pub fn titled(mut self, text: impl Into<String>) -> Self {
        let (Chart::Plane(Plane { title, .. }) | Chart::Bars(Bars { title, .. })) = &mut self;
        *title = text.into();
        self
    }
}
