use std::path::PathBuf;

use crate::analysis::trend;
use anyhow::Result;

use super::flags::CompareFlags;
use crate::cli::output::{self, Output};
use crate::cli::session::{Inputs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// How many steps and drifts to show
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Draw the history, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = output::figure_path)]
    plot: Option<PathBuf>,
    /// Take all runs for one history, even if their cases or sizes differ
    #[arg(long)]
    one_series: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    compare: CompareFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { top, plot, one_series, inputs, compare, mut output } = arguments;
    let (compare, _) = compare.resolve(&inputs.reading, &mut output, session)?;
    let options = trend::Options { compare, one_series, top, unit: output.unit() };
    let (answer, charts) = trend::trend(&session.read(&inputs)?, &options)?;
    plot.into_iter().try_for_each(|path| output::write_figure(&path, &charts, session))?;
    output.print(answer, session)
}
