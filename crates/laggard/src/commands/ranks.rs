use std::path::PathBuf;

use anyhow::{Result, ensure};
use laggard_analysis::ranks;
use laggard_formats::{Options, WantedData};
use laggard_page::Answer;
use laggard_present as present;

use crate::{Session, Source, values};

const MOST_PLOTTED_RUNS: usize = 12;

/// The options of [`Session::ranks`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Ranks {
    /// Show this rank too; may be repeated, or be a list such as 0,17
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub rank: Vec<u32>,
    /// Compare the ranks by this timer, given by name or path. By default MPI time, else the most uneven timer
    #[arg(long, value_name = "NAME")]
    pub timer: Option<String>,
    /// Draw time by rank, and its distribution, as PNG or SVG
    #[arg(long, value_name = "FILE", value_parser = values::figure)]
    pub plot: Option<PathBuf>,
}

impl Session {
    /// The ranks with most, least and typical MPI time, and which hold the others up.
    pub fn ranks(&mut self, source: &Source, Ranks { rank, timer, plot }: &Ranks) -> Result<Answer> {
        let data = WantedData { io_beside_usage: timer.is_some(), ..WantedData::default() };
        let runs = &self.load_with(source, Options { data, ..Options::default() }, &self.plan())?;
        let (options, style) = (ranks::Options { ranks: rank.clone(), timer: timer.clone() }, self.style(None));
        let reports = self.analyse(|notices| ranks::ranks(runs, &options, notices))?;
        let answer = self.deliver(present::ranks::answer(&reports, self.wanted().includes("calls"), style))?;
        if plot.is_some() {
            let count = reports.iter().filter(|report| report.spread.is_some()).count();
            ensure!(count > 0, "there is nothing to plot: a summary does not give each rank's time");
            ensure!(count <= MOST_PLOTTED_RUNS, "--plot draws at most {MOST_PLOTTED_RUNS} runs, and there are {count}");
        }
        self.plot(plot, reports.iter().flat_map(|report| present::ranks::charts(report, style)))?;
        Ok(answer)
    }
}
