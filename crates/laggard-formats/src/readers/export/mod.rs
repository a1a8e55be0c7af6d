//! Laggard's own exports, so that a baseline can be one small file.

mod restore;

use std::io::{self, BufRead};

use bstr::ByteSlice;
use laggard_schema::FORMAT_VERSION;
use laggard_schema::formula::unguarded;
use serde_json::{Map, Value};

use crate::format::{Format, Reading};
use crate::limits;
use crate::sink::Sink;

pub const CSV: Format = Format {
    name: "export-csv",
    title: "Laggard's own table of timers, as CSV or TSV",
    how: "laggard export PATH -o baseline.csv",
    usual_names: &[],
    reading: Reading::File { recognise: |head| delimiter(head).is_some(), read: read_csv },
};

pub const JSON: Format = Format {
    name: "export-json",
    title: "Laggard's own export, as JSON",
    how: "laggard export PATH -o baseline.json",
    usual_names: &[],
    reading: Reading::File {
        recognise: |head| {
            let packed: Vec<u8> = head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(128).collect();
            packed.starts_with(b"{\"format_version\":") && packed.contains_str("\"tables\":{\"timers\":[{\"run\":")
        },
        read: read_json,
    },
};

/// A row of a table. CSV has only text, so numbers may be text too.
type Row = Map<String, Value>;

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

/// `1,234` could have a thousands separator, so commas count as decimal only if some other number shows that they are.
fn undo_decimal_commas(rows: &mut [Row]) {
    const REALS: [&str; 12] = [
        "calls",
        "min",
        "mean",
        "max",
        "total",
        "self",
        "share",
        "imbalance",
        "message_bytes",
        "run_elapsed",
        "run_steps",
        "run_simulated_days",
    ];
    let cells = rows.iter_mut().flatten().filter(|(title, _)| REALS.contains(&title.as_str()));
    let mut cells: Vec<&mut Value> = cells.map(|(_, cell)| cell).collect();
    let texts = || cells.iter().filter_map(|cell| cell.as_str());
    let is_decimal = |(before, after): (&str, &str)| (after.len() != 3 || before == "0") && !after.contains(',');
    if texts().any(|text| text.trim().split_once(',').is_some_and(is_decimal))
        && !texts().any(|text| text.contains('.'))
    {
        cells.iter_mut().for_each(|cell| **cell = cell.as_str().map(|text| text.replace(',', ".")).into());
    }
}

fn read_csv(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let delimiter = delimiter(stream.fill_buf()?).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(stream);
    let header: Vec<String> = reader.headers()?.iter().map(|title| title.trim().to_lowercase()).collect();
    let (mut rows, mut is_whole) = (Vec::new(), true);
    for record in reader.byte_records() {
        let record = csv::StringRecord::from_byte_record_lossy(record?);
        if record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        } else if record.len() == header.len() {
            let cells = header.iter().zip(record.iter().map(str::trim)).filter(|(_, cell)| !cell.is_empty());
            rows.push(cells.map(|(title, cell)| (title.to_owned(), unguarded(cell).into())).collect());
        } else {
            sink.bad_row(record.position().map_or(0, csv::Position::line), "exported table");
            is_whole = false;
        }
    }
    undo_decimal_commas(&mut rows);
    for mut run in restore::runs(vec![("timers".to_owned(), rows)], sink)? {
        run.complete &= is_whole;
        sink.run(run);
    }
    Ok(())
}

fn read_json(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let mut file: Map<String, Value> = serde_json::from_slice(&limits::read_whole(stream)?)?;
    if let Some(version) = file.get("format_version").filter(|version| version.as_u64() > Some(FORMAT_VERSION.into())) {
        return Err(io::Error::other(format!(
            "it has format version {version}, and this laggard reads up to {FORMAT_VERSION}"
        )));
    }
    let tables: Map<String, Value> = serde_json::from_value(file.remove("tables").unwrap_or_default())?;
    let tables = tables.into_iter().map(|(name, rows)| Ok((name, serde_json::from_value(rows)?)));
    restore::runs(tables.collect::<io::Result<_>>()?, sink)?.into_iter().for_each(|run| sink.run(run));
    Ok(())
}
