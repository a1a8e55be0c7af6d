use anyhow::Result;
use laggard::analysis::export;
use laggard::formats::{Options, Wanted};

use super::flags::SelectionFlags;
use crate::output::{Format, Output};
use crate::session::{Inputs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    timers: SelectionFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { inputs, timers, mut output } = arguments;
    output.format = output.chosen_format().or(Some(Format::Csv));
    let tables = match &output.table {
        Some(name) => Wanted::Named(vec![name.clone()]),
        None if output.format == Some(Format::Json) => Wanted::All,
        None => Wanted::None,
    };
    let runs = session.read_with(&inputs, Options { tables, ..Options::default() })?;
    // Tables with a row per rank are large, so only those that will be printed are made.
    let names = match &output.table {
        Some(name) => vec![name.as_str()],
        None if output.format == Some(Format::Json) => export::table_names(runs),
        None => vec!["timers"],
    };
    output.print(export::export(runs, &names, &timers.into())?, session)
}
