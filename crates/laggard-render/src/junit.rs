//! Verdicts as JUnit XML, which CI servers display.

use std::io::{self, Write};

use itertools::Itertools;
use laggard_model::{Cell, Table};
use laggard_page::TimeUnit;

use crate::cells;
use crate::figure::escape;

struct Case {
    name: String,
    seconds: f64,
    /// An element's name and text, unless the case passed.
    outcome: Option<(&'static str, String)>,
}

fn write_suite(out: &mut dyn Write, cases: &[Case]) -> io::Result<()> {
    let count =
        |wanted| cases.iter().filter_map(|case| case.outcome.as_ref()).filter(|(tag, _)| *tag == wanted).count();
    let (tests, [failures, errors, skipped]) = (cases.len(), ["failure", "error", "skipped"].map(count));
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>")?;
    writeln!(
        out,
        r#"<testsuite name="laggard" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}">"#
    )?;
    for Case { name, seconds, outcome } in cases {
        // GitLab shows the element's text, and other servers its message.
        let inner =
            outcome.iter().map(|(tag, text)| format!(r#"<{tag} message="{0}">{0}</{tag}>"#, escape(text))).join("");
        writeln!(
            out,
            r#"  <testcase classname="laggard" time="{seconds:.6}" name="{}">{inner}</testcase>"#,
            escape(name)
        )?;
    }
    writeln!(out, "</testsuite>\n</testsuites>")
}

/// A test case for each row of a `verdicts` table.
pub fn write_verdicts(out: &mut dyn Write, verdicts: &Table) -> io::Result<()> {
    let case = |row| {
        let text =
            |name| verdicts.column(name).map_or(String::new(), |column| cells::text(column, row, TimeUnit::Seconds));
        let tag = [("slower", "failure"), ("cannot tell", "skipped")]
            .into_iter()
            .find(|(verdict, _)| text("verdict") == *verdict);
        let message = format!(
            "{}: {} s against {} s; up to {} s more passes",
            text("verdict"),
            text("new"),
            text("old"),
            text("limit")
        );
        let seconds =
            if let Some(Cell::Real(seconds)) = verdicts.column("new").map(|new| new.cell(row)) { seconds } else { 0.0 };
        Case { name: text("path"), seconds, outcome: tag.map(|(_, tag)| (tag, message)) }
    };
    write_suite(out, &(0..verdicts.len()).map(case).collect_vec())
}

/// For a check that could not be made, so that an earlier file does not stand for it.
pub fn write_error(out: &mut dyn Write, message: &str) -> io::Result<()> {
    write_suite(out, &[Case { name: "check".to_owned(), seconds: 0.0, outcome: Some(("error", message.to_owned())) }])
}
