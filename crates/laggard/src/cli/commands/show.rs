use std::num::NonZeroUsize;

use crate::analysis::show;
use anyhow::Result;

use super::flags::SelectionFlags;
use crate::cli::output::Output;
use crate::cli::session::{Inputs, Session};
use crate::formats::{Options, Wanted};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// How many timers to show
    #[arg(long, value_name = "N", default_value_t = show::Options::default().top)]
    top: usize,
    /// Only this many levels of a tree
    #[arg(long, value_name = "N")]
    depth: Option<NonZeroUsize>,
    /// Another of the run's reports, such as one rank's tree or an earlier running total
    #[arg(long, value_name = "NAME")]
    part: Option<String>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    timers: SelectionFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { inputs, top, timers, depth, part, output } = arguments;
    let options =
        show::Options { top, timers: timers.into(), depth: depth.map(usize::from), part, unit: output.unit() };
    let tables = Wanted::Named(output.table.iter().cloned().collect());
    output.print(show::show(&session.read_with(&inputs, Options { tables, ..Options::default() })?, &options)?, session)
}
