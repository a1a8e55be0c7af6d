//! Finds timing output, unpacks it, recognises it by content and reads it into runs.
//!
//! ```no_run
//! let input = laggard_formats::read(&["runs/".into()], Default::default(), &laggard_formats::Unwatched);
//! for run in &input.runs {
//!     println!("{}: {:?} s on {:?} ranks", run.label, run.elapsed, run.ranks);
//! }
//! ```

mod echo;
mod fields;
mod format;
mod gather;
mod input;
mod join;
mod naming;
mod options;
mod readers;
mod report;
mod sink;

use std::path::PathBuf;
use std::sync::Arc;

use laggard_model::{Diagnostic, Run};
use rayon::prelude::*;

pub use format::Format;
pub use options::{Focus, Options, Wanted};
pub use readers::timestamps::{Recipe, RecipeChoice, RecipeError};
pub use readers::{ColumnChoice, FORMATS};

/// Everything that could be read, and what could not.
#[derive(Debug, Default)]
pub struct Input {
    /// In the natural order of their sources.
    pub runs: Vec<Run>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Hears how far reading has got.
pub trait Progress: Sync {
    fn start(&self, _bytes: u64) {}
    fn advance(&self, _bytes: u64) {}
}

pub struct Unwatched;

impl Progress for Unwatched {}

/// Reads files, searches directories and tar archives, and takes `-` for standard input.
pub fn read(paths: &[PathBuf], options: Options, progress: &dyn Progress) -> Input {
    let (files, diagnostics) = input::walk::list(paths);
    let options = Arc::new(options);
    progress.start(files.iter().map(|file| file.size).sum());
    let sinks: Vec<_> =
        files.par_iter().with_max_len(1).flat_map_iter(|file| input::read_file(file, &options, progress)).collect();
    finish(sinks, diagnostics)
}

/// Reads files that are already in memory, given as name and content.
pub fn read_bytes(files: &[(&str, &[u8])], options: Options) -> Input {
    let options = Arc::new(options);
    let sinks = files
        .iter()
        .flat_map(|&(name, mut bytes)| input::read_stream(&mut bytes, sink::Sink::new(name, &options), true));
    finish(sinks.collect(), Vec::new())
}

fn finish(mut sinks: Vec<sink::Sink>, diagnostics: Vec<Diagnostic>) -> Input {
    sinks.sort_by(|a, b| naming::natural_order(a.file(), b.file()));
    let mut input = join::join(sinks, diagnostics);
    naming::label(&mut input.runs);
    input
}
