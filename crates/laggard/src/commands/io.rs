use anyhow::Result;
use laggard_analysis::io;
use laggard_formats::{Options, Wanted, WantedData};
use laggard_page::Answer;
use laggard_present as present;

use crate::{Session, Source};

/// The options of [`Session::io`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Io {
    /// How many files to show (10 by default), or jobs if there are several (30)
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

impl Session {
    /// The time lost to I/O, by layer, file and file system.
    pub fn io(&mut self, source: &Source, Io { top }: &Io) -> Result<Answer> {
        let style = self.style(*top);
        let tables =
            if self.wanted().includes("files") { Wanted::Named(vec!["files".to_owned()]) } else { Wanted::None };
        let data =
            WantedData { usage: false, io_files: Some(present::io::files_shown(style)), ..WantedData::default() };
        let runs = &self.load_with(source, Options { tables, data, ..Options::default() }, &self.plan())?;
        let report = self.analyse(|notices| io::io(runs.iter(), notices))?;
        self.deliver(present::io::answer(&report, style))
    }
}
