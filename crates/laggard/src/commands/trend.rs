use std::path::PathBuf;

use anyhow::Result;
use laggard_analysis::trend;
use laggard_catalog::Sorting;
use laggard_page::Answer;
use laggard_present as present;

use crate::options::Comparing;
use crate::{Session, Source, values};

/// The options of [`Session::trend`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Trend {
    /// How many steps and drifts to show
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Draw the history, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = values::figure)]
    pub plot: Option<PathBuf>,
    /// Take all runs for one history, even if their cases or sizes differ
    #[arg(long)]
    pub one_series: bool,
    /// How the timers are set against one another.
    #[command(flatten)]
    pub comparing: Comparing,
}

impl Session {
    /// Steps and drift in each history of runs.
    pub fn trend(&mut self, source: &Source, Trend { top, plot, one_series, comparing }: &Trend) -> Result<Answer> {
        let sorting = Sorting { pools_all: *one_series, ..Sorting::default() };
        let options =
            trend::Options { sorting, basis: comparing.resolve(self)?.0, selection: comparing.timers.selection() };
        let (runs, style) = (&self.load(source)?, self.style(*top));
        let histories = self.analyse(|notices| trend::trend(runs, &options, notices))?;
        self.plot(plot, histories.iter().map(|history| present::trend::chart(history, style)))?;
        self.deliver(present::trend::answer(&histories, style))
    }
}
