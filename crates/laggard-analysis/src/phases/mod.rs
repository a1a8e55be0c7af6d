//! Phases of a run that has real timestamps: their statistics, records and timeline.
//!
//! It needs only the run's tables `phases` and, for the chart, `timeline`.

mod page;
mod timeline;

use itertools::Itertools;
use laggard_model::{Cell, Diagnostic, Run, Table};
use laggard_page::{Answer, TimeUnit};

pub use timeline::timeline;

use crate::{Error, Result};

/// The run's table that the answer calls `summary`.
const PHASES: &str = "phases";

pub struct Options {
    /// How many phases to put on the page.
    pub top: usize,
    pub unit: TimeUnit,
}

impl Default for Options {
    fn default() -> Self {
        Self { top: 30, unit: TimeUnit::default() }
    }
}

/// The page and the table `summary`, for each run that has phases.
pub fn phases(runs: &[Run], options: &Options) -> Result<Answer> {
    let mut answer = Answer::default();
    for run in runs {
        let Some(table) = run.table(PHASES) else {
            answer.diagnostics.push(Diagnostic::note("left out, as it has no timestamps").in_file(run.source()));
            continue;
        };
        page::describe(run, table, options, &mut answer);
        answer.add_table(Table { name: "summary".into(), ..table.clone() }.led_by("run", &run.label));
    }
    if answer.tables.is_empty() {
        return Err(Error(
            "phases needs timestamp logs, and these runs have only totals; try `laggard show`".to_owned(),
        ));
    }
    Ok(answer)
}

/// Moves the runs' other tables into `answer`, since they can be too large to copy. With several
/// runs, each leads with the column `run`.
pub fn add_records(runs: Vec<Run>, answer: &mut Answer) {
    let runs = runs.into_iter().filter(|run| run.table(PHASES).is_some()).collect_vec();
    let are_several = runs.len() > 1;
    for run in runs {
        for table in run.tables.into_iter().filter(|table| table.name != PHASES) {
            answer.add_table(if are_several { table.led_by("run", &run.label) } else { table });
        }
    }
}

/// The recipe that made the runs' phases, as TOML, from their table `recipe`.
pub fn recipe(runs: &[Run]) -> Result<&str> {
    let texts = runs.iter().filter_map(|run| Row { table: run.table("recipe")?, at: 0 }.text("toml"));
    texts.unique().exactly_one().map_err(|_| Error("these runs have different recipes; name one run".to_owned()))
}

/// A row of a table, read by column name.
#[derive(Clone, Copy)]
struct Row<'a> {
    table: &'a Table,
    at: usize,
}

impl<'a> Row<'a> {
    fn all_of(table: &'a Table) -> impl Iterator<Item = Self> {
        (0..table.len()).map(move |at| Self { table, at })
    }

    fn cell(self, column: &str) -> Cell<'a> {
        self.table.cell(column, self.at)
    }

    fn text(self, column: &str) -> Option<&'a str> {
        if let Cell::Text(text) = self.cell(column) { Some(text) } else { None }
    }

    fn integer(self, column: &str) -> Option<i64> {
        if let Cell::Integer(value) = self.cell(column) { Some(value) } else { None }
    }

    fn real(self, column: &str) -> Option<f64> {
        if let Cell::Real(value) = self.cell(column) { Some(value) } else { None }
    }
}
