//! Laggard's own exports, so that a baseline can be one small file.
//!
//! An export is many times the size of its runs, so each row becomes part of a run as soon as it is read.

mod delimited;
mod json;
mod names;
mod own_table;
mod part;
mod restore;
mod row;

use crate::format::{Format, Reading};

pub const CSV: Format = Format {
    name: "export-csv",
    title: "Laggard's own table of timers, as CSV or TSV",
    how: "laggard export PATH -o baseline.csv",
    usual_names: &[],
    reading: Reading::File { recognise: delimited::recognise, read: delimited::read },
};

pub const JSON: Format = Format {
    name: "export-json",
    title: "Laggard's own export, as JSON",
    how: "laggard export PATH -o baseline.json",
    usual_names: &[],
    reading: Reading::File { recognise: json::recognise, read: json::read },
};
