use std::path::PathBuf;

use anyhow::Result;
use laggard_analysis::trend;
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
    /// How the timers are set against one another.
    #[command(flatten)]
    pub comparing: Comparing,
}

impl Session {
    /// Steps and drift in each history of runs.
    pub fn trend(&mut self, source: &Source, Trend { top, plot, comparing }: &Trend) -> Result<Answer> {
        let (basis, study) = comparing.resolve(self)?;
        let pools_all = self.choosing.one_series || study.one_series;
        let options = trend::Options { pools_all, basis, selection: comparing.timers.selection() };
        let (runs, style) = (&self.load_versions(source, &study)?, self.style(*top));
        let histories = self.analyse(|notices| trend::trend(runs, &options, notices))?;
        self.plot(plot, histories.iter().flat_map(|history| present::trend::charts(history, style)))?;
        self.deliver(present::trend::answer(&histories, style))
    }
}
