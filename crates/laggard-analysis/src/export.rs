//! The data itself, as tables.

pub use laggard_model::tables::names as table_names;
pub(crate) use laggard_model::tables::{TimerRow, component_table, own_table, run_table, timer_table};
use laggard_model::{Run, tables};
use laggard_page::Answer;

use crate::{Error, Result, Selection};

pub fn all_table_names(runs: &[Run]) -> String {
    tables::all_names(runs).join(", ")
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
