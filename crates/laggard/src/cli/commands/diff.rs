use std::path::PathBuf;

use crate::analysis::diff;
use anyhow::Result;

use super::flags::CompareFlags;
use crate::cli::output::{self, Output};
use crate::cli::session::{Reading, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// A run, or a directory or archive of repeats
    old: PathBuf,
    /// The same, after the change
    new: PathBuf,
    /// How many timers to show
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Draw the changes, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = output::figure_path)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    compare: CompareFlags,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { old, new, top, plot, compare, reading, mut output } = arguments;
    let (compare, _) = compare.resolve(&reading, &mut output, session)?;
    let [old, new] = [old, new].map(|path| session.read_paths(&[path], &reading, Default::default()));
    let (answer, charts) = diff::diff(&old?, &new?, &diff::Options { compare, top, unit: output.unit() })?;
    plot.into_iter().try_for_each(|path| output::write_figure(&path, &charts, session))?;
    output.print(answer, session)
}
