//! Anyone's own table of times, as a script or a spreadsheet writes it.

mod header;
mod numbers;
mod other_columns;
mod runs;

use std::io::{self, BufRead};

use bstr::ByteSlice;
use itertools::Itertools;

pub use self::header::ColumnChoice;
use self::header::{Header, may_hold_header};
pub(super) use self::numbers::Decimal;
use crate::format::{Format, Reading};
use crate::input::Provenance;
use crate::limits;
use crate::sink::Sink;

pub const FORMAT_NAME: &str = "table";

pub fn format() -> Format {
    Format {
    name: FORMAT_NAME.into(),
    title: "Your own table, parted by commas, semicolons, tabs or |".into(),
    how: "Give it a header such as rank,timer,seconds or timer,min,mean,max or ranks,time; --column maps other titles.".into(),
    usual_names: Vec::new(),
    reading: Reading::unmarked( recognise, read ),
}
}

pub(super) const DELIMITERS: [u8; 4] = *b",;\t|";
/// A header that is further down is more likely part of a log or a document.
const MOST_TITLE_LINES: usize = 10;
/// The starts of the headers of Laggard's own answers, which a search must not take for more runs.
const ANSWERS: &[&str] = &[
    "run,part,",
    "run,file,",
    "run,factor,",
    "program,kind,",
    "reference,ranks,",
    "run,source,",
    "run,call,location,",
    "run,component,model,",
    "run,component,phase,",
    "runs,time,speedup,efficiency,",
    "slower,faster,",
    "ranks,elapsed,useful_mean,",
    "ranks,time,low,",
    "question,ranks,",
    "timer,path,model,",
    "# ranks,elapsed,avg useful,",
];

pub(super) struct DelimitedRow {
    pub line: u64,
    pub cells: Vec<String>,
}

/// The rows that hold anything but a rule.
pub(super) fn rows(text: &[u8], delimiter: u8) -> impl Iterator<Item = DelimitedRow> {
    let mut builder = csv::ReaderBuilder::new();
    // In a table drawn with bars, quotes are part of the text.
    builder.has_headers(false).flexible(true).delimiter(delimiter).quoting(delimiter != b'|');
    let (mut line, mut counted) = (1, 0);
    let rows = builder.from_reader(text).into_byte_records().map_while(Result::ok).map(move |record| {
        // A record's position is before the blank lines that lead up to it.
        let start = record.position().map_or(counted, |position| position.byte() as usize);
        let start = start + text[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += memchr::memchr_iter(b'\n', &text[counted..start]).count() as u64;
        counted = start;
        let unquoted = |cell: &str| cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map(str::to_owned);
        let cells = record.iter().map(|cell| {
            // The reader keeps quotes that follow a blank.
            let (cell, is_padded) = (cell.to_str_lossy(), cell.starts_with(b" "));
            unquoted(cell.trim()).filter(|_| is_padded).unwrap_or_else(|| cell.trim().to_owned())
        });
        DelimitedRow { line, cells: cells.collect() }
    });
    rows.filter(|row| row.cells.iter().any(|cell| cell.contains(|c| !"-=:+".contains(c))))
}

/// The first row that can head a timing table, and its delimiter.
fn find_header(text: &[u8], choices: &[ColumnChoice]) -> Option<(DelimitedRow, Header, u8)> {
    // Blank lines and rules are no rows, and a quoted title may span lines.
    let top =
        || ByteSlice::lines(text).filter(|line| line.iter().any(u8::is_ascii_alphanumeric)).take(MOST_TITLE_LINES + 2);
    if choices.is_empty() && !may_hold_header(top()) {
        return None;
    }
    let delimiters = DELIMITERS.into_iter().filter(|delimiter| top().any(|line| line.contains(delimiter)));
    let found = delimiters.filter_map(|delimiter| {
        let is_likely =
            |row: &DelimitedRow| !choices.is_empty() || may_hold_header(row.cells.iter().map(String::as_bytes));
        let mut headers = rows(text, delimiter).take(MOST_TITLE_LINES).filter(is_likely).map(|row| {
            let header = Header::new(&row.cells, choices);
            (row, header, delimiter)
        });
        headers.find(|(_, header, _)| header.has_times() && header.has_subject())
    });
    found.min_by_key(|(row, ..)| row.line)
}

fn recognise(head: &[u8], sink: &Sink, named: bool) -> bool {
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| sink.plain_file().to_lowercase().ends_with(ending));
    let Some((row, header, _)) = find_header(head, &sink.options.columns) else {
        // So that the user hears what is missing.
        return named && has_ending(&[".csv", ".tsv"]);
    };
    let titles = row.cells.join(",");
    let is_answer = {
        // Some are led by a column or two that say whose rows they are.
        let starts = std::iter::once(0).chain(titles.match_indices(',').map(|(comma, _)| comma + 1)).take(3);
        starts.cartesian_product(ANSWERS).any(|(start, answer)| titles[start..].starts_with(answer))
    };
    let is_markup = sink.provenance == Provenance::Document || matches!(head.trim_ascii_start(), [b'{' | b'<', ..]);
    named || header.is_surely_timing() && !is_answer && !is_markup
}

fn read(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let text = limits::read_whole(stream)?;
    let choices = &sink.options.columns;
    let Some((titles, header, delimiter)) = find_header(&text, choices) else {
        let candidates = DELIMITERS.into_iter().flat_map(|delimiter| rows(&text, delimiter).take(MOST_TITLE_LINES));
        let widest = candidates.min_by_key(|row| (std::cmp::Reverse(row.cells.len()), row.line));
        return Err(io::Error::other(format!(
            "a table needs a column of times and one of timers or ranks; say which of {} they are, as in \
             --column time=NAME --column timer=NAME",
            widest.map_or(String::new(), |row| row.cells.iter().map(|title| format!("`{title}`")).join(", "))
        )));
    };
    if let Some(choice) = choices.iter().find(|choice| header.titled(&choice.title).is_none()) {
        let known = titles.cells.iter().filter(|title| !title.is_empty()).join(", ");
        return Err(io::Error::other(format!("--column names {}, but the columns are {known}", choice.title)));
    }
    // Files that were joined end to end repeat their header.
    let body =
        rows(&text, delimiter).skip_while(|row| row.cells != titles.cells).filter(|row| row.cells != titles.cells);
    let body = body.filter(|row| !row.cells[0].starts_with("# ")).collect_vec();
    runs::deliver(&header, &body, delimiter, sink).map_err(io::Error::other)
}
