//! How a file came to be read, and whether it is a program or a document and so holds no run.

use bstr::ByteSlice;
use itertools::Itertools;
use laggard_model::file_name;

use crate::Registry;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    /// The user named it, so it is read whatever it is.
    Named,
    /// A search found it under a name that a format's files have.
    UsualName,
    Found,
    /// A search found a manual, a page or a notebook. Its reports are examples.
    Document,
    /// A search found source code, which is not read.
    Source,
}

const SOURCE_ENDINGS: &str = "c h cc cpp cxx hh hpp cu cuh f F f77 f90 F90 f95 F95 f03 F03 f08 ftn py pyx pl rb rs java js \
                              jl R ncl tcl lua sh bash csh tcsh ksh zsh awk cmake mk gnuplot patch diff toml yml yaml";
const SOURCE_NAMES: [&str; 4] = ["Makefile", "makefile", "CMakeLists.txt", "Dockerfile"];
const DOCUMENT_ENDINGS: &str = "markdown rst org tex html htm ipynb adoc dox texi Rmd";
const DOCUMENT_NAMES: [&str; 4] = ["readme", "changelog", "changes", "release_notes"];
/// Of pages, manual pages and notebooks.
const DOCUMENT_STARTS: [&str; 6] = ["<!doctype html", "<html", ".th ", ".\\\"", "'\\\"", "{\n \"cells\""];
const MARKDOWN_MARKS: [&str; 5] = ["```", "](", "\n## ", "\n===", "\n|"];

fn ends_in(name: &str, endings: &str) -> bool {
    // Logs are called `log.cpp` or `out.F` after what ran, and templates `x.F90.in`.
    let ending = name.trim_end_matches(".in").rsplit_once('.').filter(|(stem, _)| !matches!(*stem, "log" | "out"));
    ending.is_some_and(|(_, ending)| endings.split(' ').contains(ending))
}

pub fn is_source_name(path: &str) -> bool {
    let name = file_name::original(path);
    ends_in(name, SOURCE_ENDINGS) || SOURCE_NAMES.contains(&name)
}

impl Provenance {
    /// For a file that a search found.
    pub fn by_name(path: &str, formats: &Registry) -> Self {
        let name = file_name::original(path);
        let stem = name.split('.').next().unwrap_or(name);
        if is_source_name(path) {
            Self::Source
        } else if ends_in(name, DOCUMENT_ENDINGS) || DOCUMENT_NAMES.iter().any(|known| stem.eq_ignore_ascii_case(known))
        {
            Self::Document
        } else if formats.is_usual_name(file_name::split(file_name::without_compression_ending(path)).1) {
            Self::UsualName
        } else {
            Self::Found
        }
    }

    /// What its first bytes add.
    pub fn by_content(self, name: &str, head: &[u8]) -> Self {
        let start = head.trim_ascii_start();
        let starts_with =
            |text: &str| start.get(..text.len()).is_some_and(|it| it.eq_ignore_ascii_case(text.as_bytes()));
        // `.md` is also the ending of logs of molecular dynamics.
        let is_markdown = || {
            let has_mark = || !starts_with("LAMMPS (") && MARKDOWN_MARKS.iter().any(|mark| head.contains_str(mark));
            name.ends_with(".md") && (starts_with("#") || has_mark())
        };
        match self {
            Self::Named | Self::Source => self,
            _ if DOCUMENT_STARTS.into_iter().any(starts_with) || is_markdown() => Self::Document,
            // A job's log can start with its own shell script.
            _ if head.starts_with(b"#!") => {
                let is_shell = ByteSlice::lines(head).next().is_some_and(|line| line.contains_str("sh"));
                if is_shell { Self::Found } else { Self::Source }
            }
            _ => self,
        }
    }

    /// Whether the user would expect a run of it.
    pub fn is_expected(self) -> bool {
        matches!(self, Self::Named | Self::UsualName)
    }
}

/// Whether a line has a marker only in a string or a code span, or as a hit of `grep` in another file.
pub fn is_quoted(line: &str, marker_at: usize) -> bool {
    let (before, rest) = line.split_at(marker_at);
    let is_open = |quote: char| before.matches(quote).count() % 2 == 1 && rest.contains(quote);
    let is_path = |text: &str| {
        let is_log = [".log", ".out", ".err", ".txt"].iter().any(|ending| text.ends_with(ending));
        !text.contains(' ')
            && (is_log || text.contains('/') && text.contains('.') && !text.starts_with(char::is_numeric))
    };
    ['"', '\'', '`'].into_iter().any(is_open) || before.split_once(':').is_some_and(|(start, _)| is_path(start))
}
