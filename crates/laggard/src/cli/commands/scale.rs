use std::path::PathBuf;

use crate::analysis::scale::{self, View};
use crate::analysis::study::reports;
use anyhow::{Result, ensure};

use super::flags::SelectionFlags;
use super::series::SeriesFlags;
use super::study;
use crate::cli::output::{self, Output};
use crate::cli::session::{Inputs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Follow a family of timers, such as oops::ObsSpace, with its sum; may be repeated
    #[arg(long, value_name = "NAME")]
    group: Vec<String>,
    /// Timers against size, in seconds or as percent of the total
    #[arg(long, value_name = "seconds|percent")]
    view: Option<View>,
    /// How many timers to show
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Draw time against size, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = output::figure_path)]
    plot: Option<PathBuf>,
    /// Linear axes instead of logarithmic ones
    #[arg(long)]
    linear: bool,
    /// Take timers, groups, axis and unit from a TOML file, or from the built-in study jedi
    #[arg(long, value_name = "FILE|jedi")]
    study: Option<PathBuf>,
    /// Write two CSV files and a figure for each list of timers and each group
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    timers: SelectionFlags,
    #[command(flatten)]
    series: SeriesFlags,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { inputs, timers, group, view, top, plot, linear, study, out_dir, series, mut output } = arguments;
    let study = study::load(study.as_deref(), session)?;
    let runs = &session.read(&inputs)?;
    output.unit = output.unit.or(study.unit);
    let series = series.with(&study, runs, session);
    let (usual_timers, usual_groups) = (study.timers.values().flatten().cloned().collect(), study.groups.clone());
    let options = scale::Options {
        series,
        timers: timers.timer.clone(),
        selection: timers.into(),
        groups: group,
        usual_timers,
        usual_groups,
        view,
        top,
        unit: output.unit(),
        linear,
    };
    let (answer, charts) = scale::scale(runs, &options)?;
    if let Some(path) = plot {
        output::write_figure(&path, &charts, session)?;
    }
    if let Some(directory) = out_dir {
        let reports = reports(runs, &study.timers, &options, &mut session.diagnostics)?;
        ensure!(!reports.is_empty(), "--out-dir has nothing to write: give --study, --timer or --group");
        let named = inputs.paths[0].canonicalize().ok().filter(|path| inputs.paths.len() == 1 && path.is_dir());
        let case = named.and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        study::write(
            &directory,
            &case.unwrap_or_else(|| crate::analysis::series::place(runs.iter())),
            &reports,
            output.unit(),
            session,
        )?;
    }
    output.print(answer, session)
}
