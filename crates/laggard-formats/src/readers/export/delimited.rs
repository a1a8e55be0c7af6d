//! The table `timers` as CSV or TSV, perhaps as a spreadsheet saved it.

use std::io::{self, BufRead};

use bstr::ByteSlice;
use itertools::Itertools;
use laggard_schema::formula;

use super::restore::Restorer;
use super::row::{ExportedRow, REALS};
use crate::sink::Sink;

pub fn recognise(head: &[u8]) -> bool {
    delimiter(head).is_some()
}

/// A spreadsheet's user may have moved columns, or changed their case and spacing.
fn delimiter(head: &[u8]) -> Option<u8> {
    let header = ByteSlice::lines(head).next()?;
    b",;\t".iter().copied().find(|delimiter| {
        let titles =
            || header.split(|byte| byte == delimiter).map(|title| title.trim_with(|c| c == '"' || c.is_whitespace()));
        ["run", "part", "timer", "path", "mean"]
            .iter()
            .all(|wanted| titles().any(|title| title.eq_ignore_ascii_case(wanted.as_bytes())))
    })
}

/// What a table's numbers show of its decimal mark.
#[derive(Default)]
struct DecimalMarks {
    has_point: bool,
    has_sure_comma: bool,
}

impl DecimalMarks {
    /// `1,234` could have a thousands separator, so it shows nothing.
    fn note(&mut self, number: &str) {
        if !self.has_point {
            let is_decimal =
                |(before, after): (&str, &str)| (after.len() != 3 || before == "0") && !after.contains(',');
            self.has_point = number.contains('.');
            self.has_sure_comma |= number.split_once(',').is_some_and(is_decimal);
        }
    }

    fn are_commas(&self) -> bool {
        self.has_sure_comma && !self.has_point
    }
}

pub fn read(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let delimiter = delimiter(stream.fill_buf()?).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(stream);
    let (mut row, mut record) = (ExportedRow::allowing_decimal_commas(), csv::ByteRecord::new());
    let titles = reader.headers()?.iter().map(|title| title.trim().to_lowercase());
    let columns = titles.map(|title| (row.place(&title), REALS.contains(&&*title))).collect_vec();
    let (mut restorer, mut marks, mut is_whole) = (Restorer::new(sink), DecimalMarks::default(), true);
    while reader.read_byte_record(&mut record)? {
        if record.iter().all(|cell| cell.to_str_lossy().trim().is_empty()) {
            continue;
        } else if record.len() != columns.len() {
            sink.bad_row(record.position().map_or(0, csv::Position::line), "exported table");
            is_whole = false;
            continue;
        }
        row.clear();
        for (&(place, is_real), cell) in columns.iter().zip(&record) {
            let cell = cell.to_str_lossy();
            let text = formula::unguarded(cell.trim());
            if !text.is_empty() {
                row.set_text(place, text);
            }
            if is_real {
                marks.note(text);
            }
        }
        restorer.add("timers", &row)?;
    }
    if !marks.are_commas() {
        row.refuse_decimal_commas()?;
    }
    for mut run in restorer.finish() {
        run.complete &= is_whole;
        sink.run(run);
    }
    Ok(())
}
