use std::path::PathBuf;

use anyhow::Result;

use super::series::SeriesFlags;
use super::study;
use crate::analysis::{compare, report};
use crate::cli::output::write_file;
use crate::cli::session::{Inputs, Session};
use crate::formats::{Options, Wanted};
use crate::page::{Block, Section, TimeUnit};
use crate::render::html;

const MOST_DIAGNOSTICS: usize = 50;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The page to write
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// An earlier run, or repeats of one, to compare with
    #[arg(long, value_name = "PATH", num_args = 1..)]
    baseline: Vec<PathBuf>,
    /// Take the axis, unit and renames from a TOML file, or from the built-in study jedi
    #[arg(long, value_name = "FILE|jedi")]
    study: Option<PathBuf>,
    /// The unit of times: s, ms, min or h
    #[arg(long)]
    unit: Option<TimeUnit>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    series: SeriesFlags,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { output, baseline, study, unit, inputs, series } = arguments;
    let study = study::load(study.as_deref(), session)?;
    let tables = Wanted::Named(["timeline", "files"].map(str::to_owned).to_vec());
    let runs = session.read_with(&inputs, Options { tables, ..Options::default() })?;
    let baseline = if baseline.is_empty() {
        Default::default()
    } else {
        session.read_paths(&baseline, &inputs.reading, Options::default())?
    };
    let (series, unit) = (series.with(&study, &runs, session), unit.or(study.unit).unwrap_or_default());
    let compare = compare::Options {
        measure: series.measure.clone(),
        per: study.per.unwrap_or_default(),
        renames: study.rename,
        ..Default::default()
    };
    let (mut document, diagnostics) = report::report(&runs, &baseline, &report::Options { series, compare, unit })?;
    session.diagnostics.extend(diagnostics);
    // Whoever is sent the page does not see standard error.
    let worst_first =
        itertools::Itertools::sorted_by_key(session.diagnostics.iter(), |note| std::cmp::Reverse(note.level));
    let page: Vec<Block> =
        worst_first.take(MOST_DIAGNOSTICS).map(|note| Block::Note(format!("{}: {note}", note.level.name()))).collect();
    document.sections.extend((!page.is_empty()).then(|| Section {
        title: "Warnings and notes".to_owned(),
        page,
        ..Section::default()
    }));
    write_file(&output, session, |out| html::write_document(out, &document, unit))
}
