//! The tables that have a row for each span of time, as typed rows.

use crate::Run;

/// Each table, with the column that names its spans.
const NAMED_BY: [(&str, &str); 3] = [("intervals", "phase"), ("dxt_mpiio", "operation"), ("dxt_posix", "operation")];

/// A stretch of one rank's time: one occurrence of a phase, or one read or write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span<'a> {
    pub rank: i64,
    pub name: &'a str,
    pub start: f64,
    /// Never before `start`.
    pub end: f64,
    pub transfer: Option<Transfer<'a>>,
}

/// What a read or a write moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transfer<'a> {
    pub file: &'a str,
    pub bytes: i64,
}

impl<'a> Span<'a> {
    pub const TABLES: [&'static str; 3] = [NAMED_BY[0].0, NAMED_BY[1].0, NAMED_BY[2].0];

    /// The rows of one of [`Self::TABLES`]. None unless the run has it, and it was asked for when the run was read.
    pub fn of(run: &'a Run, table: &str) -> Option<Vec<Self>> {
        let (_, name) = NAMED_BY.into_iter().find(|(known, _)| *known == table)?;
        let table = run.table(table)?;
        let read = |row| {
            let cell = |column| table.cell(column, row);
            let transfer = || Some(Transfer { file: cell("file").text()?, bytes: cell("length").integer()? });
            let start = cell("start").real()?;
            Some(Self {
                rank: cell("rank").integer()?,
                name: cell(name).text()?,
                start,
                end: cell("end").real()?.max(start),
                transfer: transfer(),
            })
        };
        Some((0..table.len()).filter_map(read).collect())
    }
}
