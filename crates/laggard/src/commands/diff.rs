use std::path::PathBuf;

use anyhow::Result;
use laggard_analysis::diff;
use laggard_page::Answer;
use laggard_present as present;

use crate::options::Comparing;
use crate::{Session, Source, values};

/// The options of [`Session::diff`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Diff {
    /// How many timers to show
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Draw the changes, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = values::figure)]
    pub plot: Option<PathBuf>,
    /// How the timers are set against one another.
    #[command(flatten)]
    pub comparing: Comparing,
}

impl Session {
    /// What changed between two runs, or two sets of repeats, and why.
    pub fn diff(&mut self, old: &Source, new: &Source, Diff { top, plot, comparing }: &Diff) -> Result<Answer> {
        let (basis, study) = comparing.resolve(self)?;
        let options = diff::Options { basis, selection: comparing.timers.selection() };
        let [old, new] = [old, new].map(|source| self.load_versions(source, &study));
        let (old, new, are_chosen, style) = (&old?, &new?, !options.selection.is_everything(), self.style(*top));
        let difference = self.analyse(|notices| diff::diff(old, new, &options, notices))?;
        self.plot(plot, std::iter::once_with(|| present::diff::chart(&difference, are_chosen, style)))?;
        self.deliver(present::diff::answer(&difference, are_chosen, style))
    }
}
