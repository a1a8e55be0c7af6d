//! Laggard's own exports, so that a baseline can be one small file.
//!
//! An export is many times the size of its runs, so each row becomes part of a run as soon as it is read.

mod delimited;
mod json;
mod own_table;
mod part;
mod restore;
mod row;

use crate::format::{Format, Reading};

const CSV_NAME: &str = "export-csv";

pub fn csv() -> Format {
    Format {
        name: CSV_NAME.into(),
        title: "Laggard's own table of timers, as CSV or TSV".into(),
        how: "laggard export PATH -o baseline.csv".into(),
        usual_names: Vec::new(),
        reading: Reading::file(delimited::recognise, delimited::read),
    }
}

pub fn json() -> Format {
    Format {
        name: "export-json".into(),
        title: "Laggard's own export, as JSON".into(),
        how: "laggard export PATH -o baseline.json".into(),
        usual_names: Vec::new(),
        reading: Reading::file(json::recognise, json::read),
    }
}
