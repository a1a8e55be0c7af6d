//! Charts as SVG and PNG. The font is built in, so no display or installed font is needed.

mod canvas;
mod lines;
pub(crate) mod placed;
pub(crate) mod scale;

use laggard_page::Chart;
use resvg::{tiny_skia, usvg};

pub(crate) use self::canvas::{MARKERS, marker};

/// Enough for print at the figure's natural size.
const PIXELS_PER_UNIT: f32 = 2.5;

#[derive(Debug, thiserror::Error)]
#[error("cannot draw the figure: {0}")]
pub struct Error(String);

/// The charts one below the other.
pub fn svg(charts: &[Chart]) -> String {
    canvas::stack(charts.iter().map(lines::draw))
}

pub fn png(charts: &[Chart]) -> Result<Vec<u8>, Error> {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    let resolvers = usvg::Resolvers { font: &usvg::FontdbResolver::new(|| fonts), ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(&svg(charts), &usvg::Options::default(), &resolvers)
        .map_err(|error| Error(error.to_string()))?;
    let pixels = |length: f32| (length * PIXELS_PER_UNIT).ceil() as u32;
    let image = tiny_skia::Pixmap::new(pixels(tree.size().width()), pixels(tree.size().height()));
    let mut image = image.ok_or_else(|| Error("it is too large".to_owned()))?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(PIXELS_PER_UNIT, PIXELS_PER_UNIT), &mut image.as_mut());
    image.encode_png().map_err(|error| Error(error.to_string()))
}
