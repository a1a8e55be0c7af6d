use std::path::PathBuf;

use crate::analysis::phases;
use crate::formats::{Options, Wanted};
use anyhow::{Result, bail};
use itertools::Itertools;

use crate::cli::output::{self, Output};
use crate::cli::session::{Inputs, Session};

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
    let tables = match output.wanted() {
        Wanted::All => Wanted::All,
        _ => Wanted::Named(needed.into_iter().flatten().map(str::to_owned).collect()),
    };
    let mut runs = session.read_with(&inputs, Options { tables, ..Options::default() })?;
    let mut answer = phases::phases(&runs, &phases::Options { top, unit: output.unit() })?;
    if let Some(name) = output.table.as_deref().filter(|&name| answer.table(name).is_none())
        && runs.iter().all(|run| run.table(name).is_none())
    {
        let known = runs.iter().flat_map(|run| &run.tables_on_request).unique().join(", ");
        bail!("there is no table {name} here; there are: summary, {known}");
    }
    if let Some(path) = plot {
        let charts = runs.iter().filter_map(|run| phases::timeline(run, output.unit())).collect_vec();
        output::write_figure(&path, &charts, session)?;
    }
    if print_recipe {
        let recipe = phases::recipe(&runs)?;
        return output.write(session, |out| out.write_all(recipe.as_bytes()));
    }
    phases::add_records(std::mem::take(&mut runs.all), &mut answer);
    output.print(answer, session)
}
