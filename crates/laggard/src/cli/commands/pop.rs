use crate::analysis::pop;
use crate::analysis::study::Study;
use anyhow::Result;

use super::series::SeriesFlags;
use crate::cli::output::Output;
use crate::cli::session::{Inputs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    series: SeriesFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let runs = &session.read(&arguments.inputs)?;
    let options = arguments.series.with(&Study::default(), runs, session);
    arguments.output.print(pop::pop(runs, &options, arguments.output.unit())?, session)
}
