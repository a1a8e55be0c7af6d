//! Flags for choosing timers and for comparing runs, which several commands share.

use std::path::PathBuf;

use crate::analysis::compare::{self, Per};
use crate::analysis::study::Study;
use crate::analysis::{Globs, Selection};
use anyhow::{Result, ensure};

use super::series::MeasureFlags;
use crate::cli::output::Output;
use crate::cli::session::{Reading, Session};

#[derive(clap::Args)]
#[command(next_help_heading = "Timers")]
pub struct SelectionFlags {
    /// Only timers whose name or path matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub timer: Vec<String>,
    /// Only the timers of one component of a coupled model, such as atm
    #[arg(long, value_name = "NAME")]
    component: Option<String>,
    /// Only timers up to this detail level
    #[arg(long, value_name = "N")]
    detail: Option<u8>,
}

impl From<SelectionFlags> for Selection {
    fn from(flags: SelectionFlags) -> Self {
        Self { globs: Globs::new(flags.timer), component: flags.component, detail: flags.detail }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing")]
pub struct CompareFlags {
    /// What to compare runs of unequal length by: day, step, a timer's calls, or run for no scaling [default: the
    /// first of these that applies]
    #[arg(long, value_name = "day|step|TIMER|run")]
    per: Option<Per>,
    /// Take two names for one timer; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    rename: Vec<(String, String)>,
    /// Take these settings, renames and thresholds from a TOML file
    #[arg(long, value_name = "FILE")]
    study: Option<PathBuf>,
    #[command(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    selection: SelectionFlags,
}

/// Splits `NAME=VALUE`.
pub fn pair(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected two names with = between them")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl CompareFlags {
    /// Flags override the study.
    pub fn resolve(
        self,
        reading: &Reading,
        output: &mut Output,
        session: &mut Session,
    ) -> Result<(compare::Options, Study)> {
        ensure!(reading.days.is_none(), "--days would give every run one length; see --per");
        let study = super::study::load(self.study.as_deref(), session)?;
        output.unit = output.unit.or(study.unit);
        let options = compare::Options {
            measure: self.measure.with(&study),
            per: self.per.or(study.per.clone()).unwrap_or_default(),
            renames: study.rename.clone().into_iter().chain(self.rename).collect(),
            selection: self.selection.into(),
        };
        Ok((options, study))
    }
}
