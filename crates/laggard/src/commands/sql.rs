use anyhow::{Result, anyhow};
use itertools::Itertools;
use laggard_analysis::Selection;
use laggard_formats::Wanted;
use laggard_model::{Table, tables};
use laggard_page::{Answer, Block};
use laggard_store::sql;

use super::export;
use crate::{Session, Source};

impl Session {
    /// The rows that a query in SQLite's dialect selects from the tables of `export`, as the table `result`.
    pub fn sql(&mut self, query: &str, source: &Source) -> Result<Answer> {
        let words = sql::names_in(query);
        let runs = &self.load_tables(source, Wanted::Named(words.clone()))?;
        let mut names = tables::names(runs).into_iter().chain(tables::OF_CATALOG).collect_vec();
        names.retain(|name| words.iter().any(|word| word.eq_ignore_ascii_case(name)));
        let explain = |text: String| match text {
            _ if text.starts_with("no such table") => {
                anyhow!("{text}; there are: {}", tables::all_names(runs).join(", "))
            }
            _ if text.starts_with("no such column") => anyhow!("{text}; --schema lists the columns"),
            _ => anyhow!(text),
        };
        let result = sql::query(query, &export::tables(runs, &names, &Selection::default())?);
        let result = result.map_err(|error| explain(error.to_string()))?;
        // Columns of nulls are part of the answer here.
        self.deliver(Answer { page: vec![Block::Table(result.clone())], tables: vec![result], ..Answer::default() })
    }

    /// The tables and columns that a query can use: of some runs, or those that every run has.
    pub fn schema(&mut self, source: Option<&Source>) -> Result<Answer> {
        let runs = &source.map(|source| self.load_tables(source, Wanted::All)).transpose()?.unwrap_or_default();
        let tables = export::tables(runs, &tables::names(runs), &Selection::default())?;
        let columns =
            |table: &Table| (table.name.to_string(), table.columns.iter().map(|column| &column.name).join(", "));
        let page = vec![Block::Facts(tables.iter().map(columns).collect())];
        self.deliver(Answer { page, tables: vec![sql::schema(&tables)], ..Answer::default() })
    }
}
