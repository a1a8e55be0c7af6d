//! Where readers put what they find in one file.

use std::any::{Any, TypeId};
use std::sync::Arc;

use laggard_model::{Diagnostic, Echo, Origin, Run, SharedText, file_name, units};

use crate::Options;
use crate::input::{OnDisk, Provenance};
use crate::limits::LONGEST_LINE;
use crate::readers::closed::Closed;

/// A damaged table can fail on every row.
const MOST_BAD_ROWS: usize = 5;

/// Part of a run whose other parts may be in other files.
pub(crate) trait Piece: Any + Send + Sized {
    /// Makes runs of the pieces that named the same job, given in the order of their files.
    fn join(pieces: Vec<Self>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run>;

    /// Files can be parts of one run only if their pieces share one of these.
    fn links(&self, job: &str) -> Vec<String> {
        vec![job.to_owned()]
    }
}

impl Piece for Run {
    fn links(&self, _: &str) -> Vec<String> {
        let mut links: Vec<String> = self.job.keys().filter(|_| self.job.digest.is_some()).collect();
        if let Some(Echo::Times(times)) = &self.job.echo {
            links.extend(times.first().map(|first| format!("{} {first}", self.format)));
        }
        if self.job.echo.is_some() && crate::readers::is_log_of_a_rank(self.source()) {
            links.push(format!("{}{} ranks", file_name::split(self.source()).0, self.format));
        }
        links
    }

    fn join(runs: Vec<Run>, _: &mut Vec<Diagnostic>) -> Vec<Run> {
        runs
    }
}

pub(crate) type Joiner = fn(Vec<Box<dyn Any + Send>>, &mut Vec<Diagnostic>) -> Vec<Run>;

pub(crate) struct AnyPiece {
    pub job: (TypeId, String),
    pub value: Box<dyn Any + Send>,
    pub join: Joiner,
    pub links: fn(&dyn Any, &str) -> Vec<String>,
}

/// What the readers of one file have found, and what they say of it.
pub struct Sink {
    file: SharedText,
    pub(crate) options: Arc<Options>,
    pub(crate) pieces: Vec<AnyPiece>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) provenance: Provenance,
    /// It was searched for reports, and is no file of one format.
    pub(crate) is_log: bool,
    /// A reader left out lines that were cut from reports.
    pub(crate) has_excerpts: bool,
    /// It is a known program's output, which has no times for this reason.
    pub(crate) why_no_times: Option<&'static str>,
    /// It is a profiler's file that only that profiler can read.
    pub(crate) closed: Option<&'static Closed>,
    /// Where its bytes lie just as they are read: not packed, and not in a pipe.
    pub(crate) on_disk: Option<OnDisk>,
    pub(crate) is_at_fence: bool,
    /// Of its bytes, unpacked. None if it is not wanted.
    pub(crate) checksum: Option<u32>,
    /// Reading stopped at an error.
    pub(crate) has_failed: bool,
    /// Text was lost where no reader could see it, so the file's runs are incomplete.
    pub(crate) has_gap: bool,
    /// The first line that was too long to read, and how many were.
    long_lines: Option<(u64, usize)>,
    bad_rows: usize,
}

impl Sink {
    pub(crate) fn new(file: &str, options: &Arc<Options>) -> Self {
        Self {
            file: file.into(),
            options: options.clone(),
            pieces: Vec::new(),
            diagnostics: Vec::new(),
            provenance: Provenance::Named,
            is_log: false,
            has_excerpts: false,
            why_no_times: None,
            closed: None,
            on_disk: None,
            is_at_fence: false,
            checksum: Some(0),
            has_failed: false,
            has_gap: false,
            long_lines: None,
            bad_rows: 0,
        }
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    /// The file's path without the ending that compression gave it.
    pub fn plain_file(&self) -> &str {
        file_name::without_compression_ending(&self.file)
    }

    /// The file's directory, with its last slash, and its name.
    pub fn directory_and_name(&self) -> (&str, &str) {
        file_name::split(self.plain_file())
    }

    pub fn origin(&self, line: u64) -> Origin {
        Origin { file: self.file.clone(), line }
    }

    /// A run that needs no other file.
    pub fn run(&mut self, mut run: Run) {
        run.parts.iter_mut().for_each(|part| part.timers.shrink_to_fit());
        self.piece(self.file.to_string(), run);
    }

    /// Whether a reader is being finished at a Markdown fence, which stands for a table's closing line.
    pub fn is_at_fence(&self) -> bool {
        self.is_at_fence
    }

    /// Whether a report may start below its heading, as pasted ones do. In a search it may not.
    pub fn takes_excerpts(&self) -> bool {
        self.provenance.is_expected()
    }

    /// Whether to leave out lines that `grep` or the like cut from a report. A search does.
    pub fn passes_over_excerpt(&mut self) -> bool {
        self.has_excerpts |= !self.takes_excerpts();
        self.has_excerpts
    }

    pub(crate) fn piece<P: Piece>(&mut self, job: String, piece: P) {
        let join: Joiner = |pieces, diagnostics| {
            P::join(pieces.into_iter().filter_map(|any| any.downcast().ok()).map(|piece| *piece).collect(), diagnostics)
        };
        let links = |any: &dyn Any, job: &str| any.downcast_ref().map_or(Vec::new(), |piece: &P| piece.links(job));
        self.pieces.push(AnyPiece { job: (TypeId::of::<P>(), job), value: Box::new(piece), join, links });
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic.in_file(&self.file));
    }

    pub fn warn(&mut self, line: u64, text: impl Into<String>) {
        self.report(Diagnostic::warning(text).at_line(line));
    }

    /// Reports a line of a recognised table that is not one of its rows.
    pub fn bad_row(&mut self, line: u64, table: &str) {
        self.bad_rows += 1;
        if self.bad_rows <= MOST_BAD_ROWS {
            self.warn(line, format!("left out a line of the {table} that is not a readable row"));
        }
    }

    pub(crate) fn long_line(&mut self, line: u64) {
        self.long_lines.get_or_insert((line, 0)).1 += 1;
    }

    /// Long lines are of no interest in a file that a search only passed over.
    pub(crate) fn close(&mut self) {
        self.on_disk = None;
        let is_expected = self.provenance.is_expected();
        if let Some((line, count)) = self.long_lines.filter(|_| is_expected || !self.pieces.is_empty()) {
            let lines = units::plural(count, "line");
            self.warn(line, format!("left out {lines} of over {} KiB, which is the limit", LONGEST_LINE >> 10));
        }
        if self.bad_rows > MOST_BAD_ROWS {
            self.report(Diagnostic::warning(format!("left out {} more such lines", self.bad_rows - MOST_BAD_ROWS)));
        }
    }
}
