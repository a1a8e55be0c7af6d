use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;

use crate::analysis::{Selection, export};
use crate::cli::output::Output;
use crate::cli::session::{Reading, Session};
use crate::formats::{Options, Wanted};
use crate::model::Table;
use crate::page::{Answer, Block};
use crate::store::sql;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// A SELECT statement in SQLite's dialect
    #[arg(required_unless_present = "schema")]
    query: Option<String>,
    /// Files, directories, tar archives or datasets; - is standard input
    #[arg(value_name = "PATH", required_unless_present = "schema")]
    paths: Vec<PathBuf>,
    /// Instead of a query, list the tables and columns: of the inputs, or those that every run has
    #[arg(long)]
    schema: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { query, mut paths, schema, reading, output } = arguments;
    let mut answer = Answer::default();
    match query {
        Some(query) if !schema => {
            let words = sql::names_in(&query);
            let runs = session.read_paths(
                &paths,
                &reading,
                Options { tables: Wanted::Named(words.clone()), ..Options::default() },
            )?;
            let names = export::table_names(&runs)
                .into_iter()
                .filter(|name| words.iter().any(|word| word.eq_ignore_ascii_case(name)))
                .collect_vec();
            let tables = export::export(&runs, &names, &Selection::default())?.tables;
            let result = sql::query(&query, &tables).map_err(|error| match error.to_string() {
                text if text.starts_with("no such table") => {
                    anyhow!("{text}; there are: {}", export::all_table_names(&runs))
                }
                text if text.starts_with("no such column") => anyhow!("{text}; --schema lists the columns"),
                text => anyhow!("{text}"),
            })?;
            // Columns of nulls are part of the answer here.
            answer.page.push(Block::Table(result.clone()));
            answer.add_table(result);
        }
        first_path => {
            paths.splice(..0, first_path.map(PathBuf::from));
            if paths.first().is_some_and(|path| !path.exists() && path.to_string_lossy().contains(' ')) {
                bail!("--schema takes no query");
            }
            let all = Options { tables: Wanted::All, ..Options::default() };
            let runs = if paths.is_empty() { Default::default() } else { session.read_paths(&paths, &reading, all)? };
            let tables = export::export(&runs, &export::table_names(&runs), &Selection::default())?.tables;
            let columns =
                |table: &Table| (table.name.to_string(), table.columns.iter().map(|column| &column.name).join(", "));
            answer.page.push(Block::Facts(tables.iter().map(columns).collect()));
            answer.add_table(sql::schema(&tables));
        }
    }
    output.print(answer, session)
}
