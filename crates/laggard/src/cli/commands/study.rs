//! Reading a study, and writing its files.

use std::fs;
use std::path::Path;

use crate::analysis::study::{Report, Study};
use crate::model::Diagnostic;
use crate::page::TimeUnit;
use crate::render::scripts;
use anyhow::{Context, Result};

use crate::cli::output::{write_figure, write_file};
use crate::cli::session::Session;
use crate::cli::settings;

/// A built-in study's name, or a file. Without either, a study that sets nothing.
pub fn load(name: Option<&Path>, session: &mut Session) -> Result<Study> {
    let Some(path) = name else { return Ok(Study::default()) };
    let mut text = path.to_str().and_then(Study::built_in).unwrap_or_default().to_owned();
    if text.is_empty() {
        let read = settings::read(path, session);
        text = read.with_context(|| format!("cannot read the study {} (the built-in one is jedi)", path.display()))?;
    }
    Study::parse(&text).with_context(|| path.display().to_string())
}

/// Two CSV files and a figure for each report, named after `case`.
pub fn write(directory: &Path, case: &str, reports: &[Report], unit: TimeUnit, session: &mut Session) -> Result<()> {
    fs::create_dir_all(directory).with_context(|| format!("cannot create {}", directory.display()))?;
    for report in reports {
        let name = format!("{case}_{}", report.name);
        let stem = name.replace(|c: char| !c.is_alphanumeric() && !"._-+".contains(c), "_");
        let tables = [
            ("timing", format!("Time ({})", unit.word()), &report.seconds),
            ("percent", "Time Percentage (to total time)".to_owned(), &report.shares),
        ];
        for (prefix, quantity, table) in tables {
            let title = format!("{name} {} {quantity}; {}", report.statistic, report.caveat);
            let path = directory.join(format!("{prefix}_{stem}.csv"));
            write_file(&path, session, |out| scripts::write_padded_csv(out, &title, table, unit))?;
        }
        let axes = if report.chart.y.logarithmic { "log" } else { "lin" };
        write_figure(
            &directory.join(format!("{axes}_{stem}_timing.png")),
            std::slice::from_ref(&report.chart),
            session,
        )?;
    }
    session.diagnostics.push(Diagnostic::note(format!("wrote {} files to {}", 3 * reports.len(), directory.display())));
    Ok(())
}
