//! Puts the results of `laggard-analysis` into sentences, tables and charts.
//!
//! There is a module for each question. Its `answer` gives the page and the whole tables, and its
//! `charts` what `--plot` draws. Every sentence, unit and flag name that an analysis gives rise to is
//! here, and no number that a program would want is computed here.

pub mod check;
pub mod compare;
pub mod diff;
mod energy;
mod findings;
pub mod io;
pub mod layout;
mod messages;
pub mod phases;
pub mod pop;
pub mod predict;
pub mod ranks;
pub mod report;
pub mod scale;
mod short_names;
pub mod show;
pub mod study;
pub mod survey;
pub mod trend;
mod words;

pub use findings::explain_all;
use laggard_page::TimeUnit;
pub use messages::{choices, diagnostic, explain};
pub use short_names::ShortNames;
pub use words::{experiment, flag, quoted};

/// How a page is to look.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub unit: TimeUnit,
    /// How many rows to show, instead of the page's own choice.
    pub top: Option<usize>,
    /// It is a part of the HTML report, whose reader has no command line.
    pub is_report: bool,
}

impl Style {
    fn time(self, seconds: f64) -> String {
        self.unit.format(seconds)
    }

    /// `text`, which names a flag, for a reader who can use one.
    fn hint(self, text: &str) -> &str {
        if self.is_report { "" } else { text }
    }

    /// Says that rows were left off a page, if any were, and `how` to see them.
    fn more(self, all: usize, shown: usize, how: &str) -> Option<String> {
        let more = all.checked_sub(shown).filter(|&more| more > 0)?;
        Some(match self.is_report {
            true => format!("{shown} of {all} rows are here. The others are left out, to keep this file small."),
            false => format!("{more} more with {how}."),
        })
    }
}
