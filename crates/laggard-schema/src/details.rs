//! The table of a JSON export that holds what its other tables do not, so that the export reads back whole.

use laggard_model::{Run, Table};

use crate::Storable;

pub const TABLE: &str = "run_details";

/// Each run without its timers and its ranks' times, and with its own tables' columns but not their rows.
pub fn run_details(runs: &[Run]) -> Table {
    let json = |run: &Run| {
        let mut details = run.store();
        details.parts.clear();
        details.usage.ranks.clear();
        details.tables = run.tables.iter().map(|table| table.slice(0..0).store()).collect();
        serde_json::to_string(&details).ok()
    };
    Table::of(TABLE, runs).text("run", |run| &run.label).maybe_text("json", json).build()
}

/// Reads a cell of the column `json`, in the export called `source`, which becomes the run's one file.
pub fn read(json: &str, source: &str) -> serde_json::Result<Run> {
    let details = crate::run::Run { sources: vec![source.to_owned()], ..serde_json::from_str(json)? };
    Run::load(details).map_err(serde::de::Error::custom)
}
