//! Laggard as a library: [`read`] gives runs, [`analysis`] turns them into an answer, and
//! [`render`] prints it.
//!
//! ```
//! use laggard::analysis::scale;
//!
//! let input = laggard::read(&[concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/mpip-strong").into()]);
//! let (answer, _charts) = scale::scale(&input.runs, &scale::Options::default()).unwrap();
//! assert_eq!(answer.table("scaling").unwrap().len(), 4);
//! ```

pub mod cli;
mod load;

pub use laggard_analysis as analysis;
pub use laggard_formats as formats;
pub use laggard_knowledge as knowledge;
pub use laggard_model as model;
pub use laggard_page as page;
pub use laggard_render as render;
pub use laggard_store as store;

pub use self::load::{read, read_with};
