use std::path::PathBuf;

use anyhow::{Result, bail};
use itertools::Itertools;
use laggard_analysis::phases;
use laggard_formats::Wanted;
use laggard_model::{RecipeText, TimelineCell};
use laggard_page::Answer;
use laggard_present::phases as present;

use crate::{Session, Source, values};

/// The options of [`Session::phases`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Phases {
    /// How many phases to show; 30 by default
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Draw ranks against time, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = values::figure)]
    pub plot: Option<PathBuf>,
    /// Print the recipe that was inferred or picked, ready to edit
    #[arg(long, conflicts_with_all = ["table", "format"])]
    pub print_recipe: bool,
}

impl Session {
    /// Phase statistics, records and a timeline from per-rank timestamp logs.
    pub fn phases(&mut self, source: &Source, Phases { top, plot, print_recipe }: &Phases) -> Result<Answer> {
        let asked = self.output.table.clone();
        let needed =
            [asked.as_deref(), plot.as_ref().map(|_| TimelineCell::TABLE), print_recipe.then_some(RecipeText::TABLE)];
        let tables = match self.wanted() {
            Wanted::All => Wanted::All,
            _ => Wanted::Named(needed.into_iter().flatten().map(str::to_owned).collect()),
        };
        let (mut runs, style) = (self.load_tables(source, tables)?, self.style(*top));
        let mut answer = present::answer(&self.analyse(|notices| phases::phases(&runs, notices))?, style);
        if let Some(name) =
            asked.filter(|name| name != present::SUMMARY && runs.iter().all(|run| run.table(name).is_none()))
        {
            let known = runs.iter().flat_map(|run| &run.tables_on_request).unique().join(", ");
            bail!("there is no table {name} here; there are: {}, {known}", present::SUMMARY);
        }
        self.plot(plot, runs.iter().filter_map(|run| present::timeline(run, usize::MAX, style)))?;
        if *print_recipe {
            let RecipeText(recipe) = self.analyse(|_| phases::recipe(&runs))?;
            return self.write(|out| out.write_all(recipe.as_bytes())).map(|()| answer);
        }
        present::add_records(std::mem::take(&mut runs.runs), &mut answer);
        self.deliver(answer)
    }
}
