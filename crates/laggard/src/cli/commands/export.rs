use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::flags::SelectionFlags;
use crate::analysis::{Selection, export};
use crate::cli::output::{Format, Output};
use crate::cli::session::{Inputs, Session};
use crate::cli::{progress, tools};
use crate::formats::{Options, Wanted};
use crate::model::{Table, tables, units};
use crate::page::Answer;
use crate::store::dataset::{Dataset, Ingest, Shard};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Add every table to the Parquet dataset in this directory; unchanged inputs are skipped
    #[arg(long, value_name = "DIR", conflicts_with_all = ["table", "timer", "component", "detail"])]
    dataset: Option<PathBuf>,
    /// Take only the I-th of N shares of the inputs, as one task of a job array
    #[arg(long, value_name = "I/N", requires = "dataset")]
    shard: Option<Shard>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    timers: SelectionFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { dataset, shard, inputs, timers, mut output } = arguments;
    if let Some(directory) = dataset {
        return output.print(ingest(&directory, shard.unwrap_or_default(), &inputs, session)?, session);
    }
    let (format, timers) = (output.chosen_format().unwrap_or(Format::Csv), Selection::from(timers));
    output.format = Some(format);
    if tools::is_tool(format) {
        ensure!(
            timers.is_everything() && output.table.is_none(),
            "another tool's format holds whole runs, so it takes no --table, --timer, --component or --detail"
        );
        return tools::export(format, &inputs, &output, session);
    }
    let runs = session.read_with(&inputs, Options { tables: output.wanted(), ..Options::default() })?;
    // Tables with a row per rank are large, so only those that will be printed are made.
    let names = match (&output.table, format.holds_every_table()) {
        (Some(name), _) => vec![name.as_str()],
        (None, true) => export::table_names(&runs),
        (None, false) => vec!["timers"],
    };
    let mut answer = export::export(&runs, &names, &timers)?;
    if format == Format::Json && output.table.is_none() {
        // Before the formats' own tables, so that a reader knows which of those it can pass over.
        answer.tables.insert(tables::COMMON.len(), laggard_schema::run_details(&runs));
    }
    output.print(answer, session)
}

fn ingest(directory: &Path, shard: Shard, inputs: &Inputs, session: &mut Session) -> Result<Answer> {
    ensure!(
        !inputs.paths.iter().any(|path| Dataset::is_at(path)),
        "a dataset cannot be added to another; commands take several as inputs"
    );
    let options = session.prepare(&inputs.reading, Options { tables: Wanted::All, ..Options::default() })?;
    let settings = format!("{:?} {:?} {:?}", options.recipe, options.columns, options.days);
    let settle = &crate::load::before_storing(options.clone());
    let ingest =
        Ingest { paths: &inputs.paths, shard, options, settings: &settings, settle, progress: &progress::Bar::new() };
    let cannot = || format!("cannot write the dataset {}", directory.display());
    let done = Dataset::create(directory).and_then(|dataset| dataset.ingest(ingest)).with_context(cannot)?;
    session.diagnostics.extend(done.diagnostics);
    // One of several shards may well have nothing to do.
    ensure!(done.runs + done.unchanged > 0 || shard != Shard::default(), "no timing output was found to store");
    let mut answer = Answer::default();
    let (runs, read) = (units::plural(done.runs, "run"), units::plural(done.files - done.unchanged, "file"));
    answer.text(format!("{}: stored {runs} from {read}; {} unchanged.", directory.display(), done.unchanged));
    let counts = [("files", done.files), ("unchanged", done.unchanged), ("runs", done.runs)];
    answer.add_table(
        counts
            .iter()
            .fold(Table::of("ingested", &[()]), |table, (name, count)| table.integer(name, |()| Some(*count)))
            .build(),
    );
    Ok(answer)
}
