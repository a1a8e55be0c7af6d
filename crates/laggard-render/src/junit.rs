//! Verdicts as JUnit XML, which CI servers display.

use std::io::{self, Write};

use laggard_model::{Cell, Table, TimeUnit};

use crate::cells;
use crate::figure::escape;

fn write_suite(out: &mut dyn Write, cases: &[(String, Option<(&str, String)>)]) -> io::Result<()> {
    let count =
        |wanted| cases.iter().filter(|(_, outcome)| outcome.as_ref().is_some_and(|(tag, _)| *tag == wanted)).count();
    let (tests, [failures, errors, skipped]) = (cases.len(), ["failure", "error", "skipped"].map(count));
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<testsuite name="laggard" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}">"#
    )?;
    for (name, outcome) in cases {
        let inner =
            outcome.as_ref().map_or(String::new(), |(tag, text)| format!(r#"<{tag} message="{}"/>"#, escape(text)));
        writeln!(out, r#"  <testcase classname="laggard.check" name="{}">{inner}</testcase>"#, escape(name))?;
    }
    writeln!(out, "</testsuite>")
}

/// A test case for each row of a `verdicts` table.
pub fn write_verdicts(out: &mut dyn Write, verdicts: &Table) -> io::Result<()> {
    let case = |row| {
        let text =
            |name| verdicts.column(name).map_or(String::new(), |column| cells::text(column, row, TimeUnit::Seconds));
        let tag = match verdicts.column("verdict").map(|column| column.cell(row)) {
            Some(Cell::Text("slower")) => Some("failure"),
            Some(Cell::Text("cannot tell")) => Some("skipped"),
            _ => None,
        };
        let message = format!(
            "{}: {} s against {} s; up to {} s more passes",
            text("verdict"),
            text("new"),
            text("old"),
            text("limit")
        );
        (text("path"), tag.map(|tag| (tag, message)))
    };
    write_suite(out, &(0..verdicts.len()).map(case).collect::<Vec<_>>())
}

/// For a check that could not be made, so that an earlier file does not stand for it.
pub fn write_error(out: &mut dyn Write, message: &str) -> io::Result<()> {
    write_suite(out, &[("check".to_owned(), Some(("error", message.to_owned())))])
}
