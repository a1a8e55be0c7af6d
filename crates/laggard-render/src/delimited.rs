//! One table as CSV or TSV, at full precision.

use std::borrow::Cow;
use std::io::{self, Write};

use laggard_model::{Cell, Table};

/// Leads with `'` the text that a spreadsheet would run as a formula.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// `csv` wraps I/O errors, and a closed pipe has to stay recognisable.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

pub fn write_table(out: &mut dyn Write, table: &Table, delimiter: u8) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(out);
    writer.write_record(table.columns.iter().map(|column| inert(&column.name).into_owned())).map_err(io_error)?;
    let mut field = Vec::new();
    for row in 0..table.len() {
        for column in &table.columns {
            field.clear();
            match column.cell(row) {
                Cell::Null => {}
                Cell::Text(text) => field.extend(inert(text).as_bytes()),
                Cell::Integer(value) => write!(field, "{value}")?,
                Cell::Real(value) => write!(field, "{value}")?,
                Cell::Flag(value) => write!(field, "{value}")?,
                Cell::Range(bounds) => write!(field, "{} to {}", bounds.low, bounds.high)?,
            }
            writer.write_field(&field).map_err(io_error)?;
        }
        writer.write_record(None::<&[u8]>).map_err(io_error)?;
    }
    writer.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_disarmed_and_negative_numbers_are_not() {
        let table = Table::of("t", &["=SUM(A1)", "a,b"]).text("timer", |name| *name).seconds("lost", |_| -1.5).build();
        let mut out = Vec::new();
        write_table(&mut out, &table, b',').unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "timer,lost\n'=SUM(A1),-1.5\n\"a,b\",-1.5\n");
    }
}
