use std::path::PathBuf;

use crate::analysis::study::Study;
use crate::analysis::{Fraction, predict};
use crate::page::TimeUnit;
use anyhow::Result;

use super::series::SeriesFlags;
use crate::cli::output::{self, Output};
use crate::cli::session::{Inputs, Session, positive};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The sizes to predict, on the axis that --by names if it is given [default: 2 and 4 times the largest]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    ranks: Vec<u32>,
    /// Find the largest size that is this efficient [default: 0.7]
    #[arg(long, value_name = "SHARE")]
    efficiency: Option<Fraction>,
    /// Find the cheapest size that takes at most this long: seconds, 30min, 2h or 01:30:00
    #[arg(long, value_name = "TIME", value_parser = duration)]
    deadline: Option<f64>,
    /// Draw the measured and predicted times, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = output::figure_path)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    series: SeriesFlags,
    #[command(flatten)]
    output: Output,
}

fn duration(text: &str) -> Result<f64, String> {
    // Slurm and PBS read `1:30` differently, so a clock time needs all three fields.
    if let [hours, minutes, seconds] = text.split(':').map(str::parse::<u32>).collect::<Vec<_>>()[..].as_ref()
        && let (Ok(hours), Ok(minutes), Ok(seconds)) = (hours, minutes, seconds)
    {
        return Ok(3600.0 * f64::from(*hours) + 60.0 * f64::from(*minutes) + f64::from(*seconds));
    }
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = if number == text { TimeUnit::Seconds } else { text[number.len()..].parse()? };
    Ok(positive(number.trim()).map_err(|_| "expected a time such as 90, 30min, 2h or 01:30:00")? / unit.convert(1.0))
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { ranks, efficiency, deadline, plot, inputs, series, output } = arguments;
    let runs = &session.read(&inputs)?;
    let mut series = series.with(&Study::default(), runs, session);
    // `--ranks` must not come to mean cores or nodes unless the user says so.
    series.by = series.by.or((!ranks.is_empty()).then(|| "ranks".to_owned()));
    let (sizes, efficiency) = (ranks.into_iter().map(f64::from).collect(), efficiency.map(|share| share.0));
    let (answer, charts) =
        predict::predict(runs, &predict::Options { series, sizes, efficiency, deadline, unit: output.unit() })?;
    plot.into_iter().try_for_each(|path| output::write_figure(&path, &charts, session))?;
    output.print(answer, session)
}
