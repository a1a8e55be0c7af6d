use crate::analysis::io;
use crate::formats::{Options, Wanted, WantedData};
use anyhow::Result;

use crate::cli::output::Output;
use crate::cli::session::{Inputs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// How many files to show, or jobs if there are several [default: 10 files, 30 jobs]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { inputs, top, output } = arguments;
    let options = io::Options { top, unit: output.unit() };
    let tables = if output.prints("files") { Wanted::Named(vec!["files".to_owned()]) } else { Wanted::None };
    let runs = &session.read_with(
        &inputs,
        Options {
            tables,
            data: WantedData { usage: false, io_files: Some(options.files()), ..WantedData::default() },
            ..Options::default()
        },
    )?;
    output.print(io::io(runs, &options)?, session)
}
