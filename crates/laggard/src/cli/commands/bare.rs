//! `laggard PATH...`: the obvious question for whatever is there.

use crate::analysis::{overview, scale, series, show};
use crate::model::Run;
use anyhow::Result;
use itertools::Itertools;

use crate::cli::output::Output;
use crate::cli::session::{Inputs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let (runs, unit) = (&*session.read(&arguments.inputs)?, arguments.output.unit());
    let sizes = series::find(runs, &series::Options::default(), &mut Vec::new()).unwrap_or_default();
    let sizes = sizes.iter().map(series::Series::sizes).collect_vec();
    let answer = match (runs, &sizes[..]) {
        ([_], _) => show::show(runs, &show::Options { unit, ..show::Options::default() })?,
        (_, [sizes]) if *sizes > 1 => scale::scale(runs, &scale::Options { unit, ..scale::Options::default() })?.0,
        _ => overview::list(runs, suggestions(runs, &sizes), unit),
    };
    arguments.output.print(answer, session)
}

fn suggestions(runs: &[Run], sizes: &[usize]) -> Vec<(String, String)> {
    let has_mpi_time = |run: &Run| !run.usage.ranks.is_empty() || run.usage.summary.is_some();
    let commands = [
        (true, "show FILE", "where one run's time goes"),
        (sizes.iter().any(|&sizes| sizes > 1), "scale PATH", "how each case scales"),
        (runs.iter().any(has_mpi_time), "pop PATH", "load balance and communication"),
        (true, "diff OLD NEW", "what changed between two runs"),
        (sizes.len() < runs.len() && runs.len() >= 4, "trend PATH", "steps and drift over time"),
        (runs.iter().any(has_mpi_time), "ranks FILE", "which ranks hold the others up"),
        (runs.iter().any(|run| run.io.is_some()), "io PATH", "the time that each job lost to I/O"),
        (true, "report PATH", "all that applies, as one HTML page"),
        (true, "export PATH", "every timer, as CSV"),
    ];
    let worthwhile = commands.into_iter().filter(|(applies, ..)| *applies);
    worthwhile.map(|(_, command, answer)| (format!("laggard {command}"), answer.to_owned())).collect()
}
