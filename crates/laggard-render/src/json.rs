//! An answer as JSON, with one row to a line.

use std::io::{self, Write};

use laggard_model::{Cell, Datum, Table, Unit};
use laggard_page::{Answer, Conclusion};
use laggard_schema::FORMAT_VERSION;
use serde_json::{Value, json};

pub fn write_answer(out: &mut dyn Write, answer: &Answer, tables: &[&Table]) -> io::Result<()> {
    write!(out, "{{\"format_version\": {FORMAT_VERSION}, \"tables\": {{")?;
    for (number, table) in tables.iter().enumerate() {
        write!(out, "{}\n {}: ", if number > 0 { "," } else { "" }, json!(&*table.name))?;
        let keys: Vec<String> = table.columns.iter().map(|column| json!(&*column.name).to_string()).collect();
        write_list(out, 0..table.len(), |out, row| write_row(out, table, &keys, row))?;
    }
    write!(out, "}},\n\"findings\": ")?;
    write_list(out, &answer.findings, |out, finding| {
        let Conclusion { kind, text, advice, seconds, run, timer, origin, explanation, stake: _, link: _ } = finding;
        let (file, line) = origin.as_ref().map(|origin| (&*origin.file, origin.line)).unzip();
        let finding = json!({
            "kind": &**kind, "text": text, "advice": advice, "seconds": seconds,
            "run": run, "timer": timer.as_deref(), "file": file, "line": line.filter(|&line| line > 0),
            "rule": explanation.rule, "numbers": explanation.numbers.iter().map(number).collect::<Vec<_>>(),
            "bound": explanation.bound,
        });
        write!(out, "{finding}")
    })?;
    write!(out, ",\n\"diagnostics\": ")?;
    write_list(out, &answer.diagnostics, |out, note| {
        write!(out, "{}", json!({"level": note.level.name(), "file": note.file, "line": note.line, "text": note.text}))
    })?;
    writeln!(out, "}}")
}

fn number(Datum { name, value, unit, origin }: &Datum) -> Value {
    let unit = match unit {
        Unit::Seconds => Some("s"),
        Unit::Bytes => Some("B"),
        _ => None,
    };
    json!({"name": name, "value": value, "unit": unit, "file": &*origin.file, "line": (origin.line > 0).then_some(origin.line)})
}

fn write_list<T>(
    out: &mut dyn Write,
    items: impl IntoIterator<Item = T>,
    write_item: impl Fn(&mut dyn Write, T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (number, item) in items.into_iter().enumerate() {
        out.write_all(if number > 0 { b",\n  " } else { b"\n  " })?;
        write_item(out, item)?;
    }
    out.write_all(b"]")
}

fn write_row(out: &mut dyn Write, table: &Table, keys: &[String], row: usize) -> io::Result<()> {
    for (number, (column, key)) in table.columns.iter().zip(keys).enumerate() {
        write!(out, "{}{key}:", if number > 0 { "," } else { "{" })?;
        let value = match column.cell(row) {
            Cell::Null => Value::Null,
            Cell::Text(text) => text.into(),
            Cell::Integer(value) => value.into(),
            Cell::Real(value) => value.into(),
            Cell::Flag(value) => value.into(),
            Cell::Range(bounds) => json!([bounds.low, bounds.high]),
        };
        serde_json::to_writer(&mut *out, &value)?;
    }
    out.write_all(b"}")
}
