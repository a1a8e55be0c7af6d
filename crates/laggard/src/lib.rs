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

use std::path::PathBuf;

pub use laggard_analysis as analysis;
pub use laggard_formats as formats;
pub use laggard_model as model;
pub use laggard_page as page;
pub use laggard_render as render;
pub use laggard_store as store;

use self::model::{Diagnostic, Level};
use self::store::dataset::Dataset;

/// Reads files, directories, archives and datasets.
pub fn read(paths: &[PathBuf]) -> formats::Input {
    read_with(paths, formats::Options::default(), &formats::Unwatched)
}

pub fn read_with(paths: &[PathBuf], options: formats::Options, progress: &dyn formats::Progress) -> formats::Input {
    let (datasets, others): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| Dataset::is_at(path));
    let (mut stored, mut diagnostics) = (Vec::new(), Vec::new());
    for path in itertools::Itertools::unique_by(datasets.iter(), |path| path.canonicalize().ok()) {
        match Dataset::open(path).and_then(|dataset| dataset.read(&options)) {
            Ok(input) => {
                stored.extend(input.runs);
                diagnostics.extend(input.diagnostics);
            }
            Err(error) => {
                diagnostics.push(Diagnostic::new(Level::Error, format!("{error:#}")).in_file(&path.to_string_lossy()))
            }
        }
    }
    let mut input = formats::read(&others, options, stored, progress);
    input.diagnostics.extend(diagnostics);
    input
}
