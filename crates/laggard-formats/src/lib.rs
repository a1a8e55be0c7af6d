//! Finds timing output, unpacks it, recognises it by content and reads it into runs.
//!
//! ```no_run
//! let input = laggard_formats::read(&["runs/".into()], &Default::default(), &laggard_formats::Unwatched);
//! for run in &input.runs {
//!     println!("{}: {:?} s on {:?} ranks", run.source(), run.elapsed, run.ranks);
//! }
//! ```

pub mod definition;
mod fields;
mod format;
mod gather;
mod input;
mod join;
mod limits;
mod namesakes;
mod naming;
mod numbers;
mod options;
mod quotations;
mod readers;
mod registry;
mod report;
mod set_up;
mod sink;

use std::path::PathBuf;
use std::sync::Arc;

use laggard_model::{Diagnostic, Run};

use self::input::{Ahead, waiting};

pub use format::{Format, Line, LineReader, LineRequest, Reading};
pub use input::walk::{File, list};
pub use options::{Options, Wanted, WantedData};
pub use readers::timestamps::{Recipe, RecipeChoice, RecipeError};
pub use readers::{ColumnChoice, OWN_TABLE};
pub use registry::Registry;
pub use sink::Sink;

/// Everything that could be read, and what could not.
#[derive(Debug, Default)]
pub struct Input {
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

/// What one file holds, before it is joined with the other files of its job.
pub struct Scanned(Vec<sink::Sink>);

impl Scanned {
    pub fn read(file: &File, options: &Arc<Options>, progress: &dyn Progress) -> Self {
        Self(input::read_file(file, Ahead::of(file), options, progress))
    }

    /// Only files that share a link can be of one run. A file with none holds whole runs.
    pub fn links(&self) -> Vec<String> {
        let pieces = self.0.iter().flat_map(|sink| &sink.pieces);
        pieces.flat_map(|piece| (piece.links)(&*piece.value, &piece.job.1)).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|sink| sink.pieces.is_empty())
    }

    pub fn has_failed(&self) -> bool {
        self.0.iter().any(|sink| sink.has_failed)
    }

    pub fn join(files: Vec<Self>) -> Input {
        let mut sinks: Vec<_> = files.into_iter().flat_map(|file| file.0).collect();
        sinks.sort_by(|a, b| naming::natural_order(a.file(), b.file()));
        join::join(sinks)
    }
}

impl Input {
    /// Puts the runs in the natural order of their sources, and labels them.
    pub fn arrange(&mut self) {
        self.runs.sort_by(|a, b| naming::natural_order(a.source(), b.source()));
        naming::label(&mut self.runs);
    }
}

/// Reads files, searches directories and tar archives, and takes `-` for standard input.
pub fn read(paths: &[PathBuf], options: &Arc<Options>, progress: &dyn Progress) -> Input {
    let (mut files, mut diagnostics) = list(paths);
    namesakes::mark_lone(&mut files);
    progress.start(files.iter().map(|file| file.size).sum());
    // A large file that came last would keep one thread at work alone.
    files.sort_by_key(|file| std::cmp::Reverse(file.size >> 20));
    let read = |file: &File, ahead| Scanned(input::read_file(file, ahead, options, progress));
    let files = waiting::map(&files, Ahead::of, read);
    let mut input = Scanned::join(files);
    diagnostics.append(&mut input.diagnostics);
    Input { diagnostics, ..input }
}

/// Reads files that are already in memory, given as name and content.
pub fn read_bytes(files: &[(&str, &[u8])], options: Options) -> Input {
    let options = Arc::new(options);
    let scan = |&(name, mut bytes): &(&str, &[u8])| {
        Scanned(input::read_stream(&mut bytes, sink::Sink::new(name, &options), true))
    };
    Scanned::join(files.iter().map(scan).collect())
}
