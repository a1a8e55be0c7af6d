//! What a format tells the input layer about itself.

use std::io::{self, BufRead};

use crate::sink::Sink;

pub struct Format {
    pub name: &'static str,
    pub title: &'static str,
    /// How to make a program write it.
    pub how: &'static str,
    /// Globs for the names that only this format's files have. They never decide what a file is:
    /// a search reports such a file if it holds nothing, and passes over others in silence.
    pub usual_names: &'static [&'static str],
    pub(crate) reading: Reading,
}

pub(crate) enum Reading {
    /// Reports that may sit anywhere in a log. The reader gets each line that holds a marker, and
    /// the lines after it for as long as it asks.
    Lines { markers: &'static [&'static str], reader: fn() -> Box<dyn LineReader> },
    /// A file of its own, known by its first bytes.
    File { recognise: fn(&[u8]) -> bool, read: ReadFile },
    /// Like `File`, but its bytes come as they are and not as cleaned text.
    Binary { recognise: fn(&[u8]) -> bool, read: ReadFile },
    /// A file with no mark of its own, tried when its first bytes show no other format. `recognise`
    /// hears whether the user named the file, since a search must be harder to convince.
    Unmarked { recognise: fn(&[u8], &Sink, bool) -> bool, read: ReadFile },
}

pub(crate) type ReadFile = fn(&mut dyn BufRead, &mut Sink) -> io::Result<()>;

/// A line without its launcher label and line ending.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub number: u64,
    /// The file ends in this line, without a line ending, so its last field may be cut.
    pub unfinished: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    NextLine,
    /// As `NextLine`, but lines that hold neither byte may be passed over.
    LineWith(u8, u8),
    NextMarker,
}

impl Want {
    pub fn next_line_if(inside_report: bool) -> Self {
        if inside_report { Want::NextLine } else { Want::NextMarker }
    }
}

/// Reads what one writer (one launcher label) put in one file.
pub(crate) trait LineReader {
    fn line(&mut self, line: Line<'_>, sink: &mut Sink) -> Want;
    fn finish(self: Box<Self>, sink: &mut Sink);
}

pub(crate) fn new_reader<R: LineReader + Default + 'static>() -> Box<dyn LineReader> {
    Box::<R>::default()
}
