use std::path::PathBuf;

use anyhow::{Result, bail};
use itertools::Itertools;
use laggard::analysis::phases;
use laggard::formats::{Options, Wanted};

use crate::output::{self, Format, Output};
use crate::session::{Inputs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// How many phases to show
    #[arg(long, value_name = "N", default_value_t = phases::Options::default().top)]
    top: usize,
    /// Draw ranks against time, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = output::figure_path)]
    plot: Option<PathBuf>,
    /// Print the recipe that was inferred or picked, ready to edit
    #[arg(long, conflicts_with_all = ["table", "format"])]
    print_recipe: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { inputs, top, plot, print_recipe, output } = arguments;
    let needed = [output.table.as_deref(), plot.as_ref().map(|_| "timeline"), print_recipe.then_some("recipe")];
    let tables = match (&output.table, output.chosen_format()) {
        (None, Some(Format::Json)) => Wanted::All,
        _ => Wanted::Named(needed.into_iter().flatten().map(str::to_owned).collect()),
    };
    let runs = session.read_owned(&inputs, Options { tables, ..Options::default() })?;
    let mut answer = phases::phases(&runs, &phases::Options { top, unit: output.unit() })?;
    if let Some(name) = output.table.as_deref().filter(|&name| answer.table(name).is_none())
        && runs.iter().all(|run| run.table(name).is_none())
    {
        // Only the tables that were asked for have been made, but each run lists those that it can give.
        let lists = runs.iter().flat_map(|run| &run.facts).filter(|(label, _)| label == "tables");
        let known = lists.flat_map(|(_, names)| names.split(", ")).unique().join(", ");
        bail!("there is no table {name} here; there are: summary, {known}");
    }
    if let Some(path) = plot {
        let charts = runs.iter().filter_map(|run| phases::timeline(run, output.unit())).collect_vec();
        output::write_figure(&path, &charts, session)?;
    }
    if print_recipe {
        return output.print_text(phases::recipe(&runs)?, session);
    }
    phases::add_records(runs, &mut answer);
    output.print(answer, session)
}
