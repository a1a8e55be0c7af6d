//! The data itself, as tables.

pub use laggard_model::tables::names as table_names;
pub(crate) use laggard_model::tables::{TimerRow, component_table, own_table, run_table, timer_table};
use laggard_model::{Run, Table, Usage, tables};
use laggard_page::Answer;

use crate::{Error, Result, Selection};

pub fn all_table_names(runs: &[Run]) -> String {
    tables::all_names(runs).join(", ")
}

/// What the other tables do not hold of each run, so that an export of all reads back whole.
pub fn details(runs: &[Run]) -> Table {
    let json = |run: &Run| {
        let usage = Usage { ranks: Vec::new(), ..run.usage.clone() };
        let tables = run.tables.iter().map(|table| table.slice(0..0)).collect();
        let rest = Run { parts: Vec::new(), usage, tables, ..run.clone() };
        serde_json::to_string(&rest).ok()
    };
    Table::of("run_details", runs).text("run", |run| &run.label).maybe_text("json", json).build()
}

/// The tables called `names`. `timers` limits the rows of those that have a row per timer.
pub fn export(runs: &[Run], names: &[&str], timers: &Selection) -> Result<Answer> {
    timers.check(runs)?;
    let mut answer = Answer::default();
    for &name in names {
        let table = tables::named(runs, name, |row| timers.allows(row.timer, &row.path));
        let unknown = || Error(format!("there is no table {name}; these runs have {}", all_table_names(runs)));
        answer.add_table(table.ok_or_else(unknown)?);
    }
    Ok(answer)
}
