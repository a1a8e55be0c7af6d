use std::path::PathBuf;

use crate::analysis::ranks;
use crate::formats::{Options, WantedData};
use anyhow::Result;

use crate::cli::output::{Output, figure_path, write_figure};
use crate::cli::session::{Inputs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// Show this rank too; may be repeated, or be a list such as 0,17
    #[arg(long, value_name = "N", value_delimiter = ',')]
    rank: Vec<u32>,
    /// Compare the ranks by this timer, given by name or path [default: MPI time, else the most uneven timer]
    #[arg(long, value_name = "NAME")]
    timer: Option<String>,
    /// Draw time by rank, and its distribution, as PNG or SVG
    #[arg(long, value_name = "FILE", value_parser = figure_path)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { inputs, rank, timer, plot, output } = arguments;
    let runs = &session.read_with(
        &inputs,
        Options {
            data: WantedData { io_beside_usage: timer.is_some(), ..WantedData::default() },
            ..Options::default()
        },
    )?;
    let options = ranks::Options { ranks: rank, timer, all_calls: output.prints("calls"), unit: output.unit() };
    output.print(ranks::ranks(runs, &options)?, session)?;
    plot.map_or(Ok(()), |path| write_figure(&path, &ranks::charts(runs, &options)?, session))
}
