//! Options that several commands share. Where a study file sets the same thing, they override it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use laggard_analysis::basis::{self, Measure, Per};
use laggard_analysis::measures::point::Fold;
use laggard_analysis::measures::sizes;
use laggard_analysis::{Globs, Selection};
use laggard_catalog::{Axis, Scaling};
use laggard_formats::{Options, Wanted};
use laggard_model::{Diagnostic, Run, Stat};

use crate::choosing::Plan;
use crate::session::Loaded;
use crate::study::Study;
use crate::{Session, Source, values};

/// Which timers to look at.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Timers")]
pub struct Timers {
    /// Only timers whose name or path matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub timer: Vec<String>,
    /// Only the timers of one component of a coupled model, such as atm
    #[arg(long, value_name = "NAME")]
    pub component: Option<String>,
    /// Only timers up to this detail level
    #[arg(long, value_name = "N")]
    pub detail: Option<u8>,
}

impl Timers {
    pub(crate) fn selection(&self) -> Selection {
        Selection { globs: Globs::new(&self.timer), component: self.component.clone(), detail: self.detail }
    }
}

/// Which time stands for a run.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Time")]
pub struct Time {
    /// The timer that stands for a run. By default its run phase, else the whole run
    #[arg(long, value_name = "TIMER")]
    pub total: Option<String>,
    /// Which rank's time counts: max (the default), mean or min
    #[arg(long)]
    pub stat: Option<Stat>,
    /// What to compare runs of unequal length by: day, step, a timer's calls, or run for no scaling. By default
    /// day if the runs state it, else step
    #[arg(long, value_name = "day|step|TIMER|run", value_parser = values::per)]
    pub per: Option<Per>,
}

impl Time {
    fn with(&self, study: &Study, usual_per: Per) -> basis::Options {
        let (total, stat) = (self.total.clone().or(study.total.clone()), self.stat.or(study.stat).unwrap_or_default());
        let per = self.per.clone().or(study.per.clone()).unwrap_or(usual_per);
        basis::Options { measure: Measure { total, stat }, per, renames: study.rename.clone() }
    }
}

/// How runs form a series.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Series")]
pub struct Series {
    /// strong (one problem size) or weak (the same work per rank). By default it is guessed
    #[arg(short, long, value_parser = values::scaling)]
    pub scaling: Option<Scaling>,
    /// The axis: ranks, threads, cores, nodes, gpus or another factor. By default it goes by what the runs vary
    #[arg(long, value_name = "AXIS")]
    pub by: Option<String>,
    /// Which time stands for repeats: their median (the default) or their best
    #[arg(long, value_name = "median|best", value_parser = values::fold)]
    pub repeats: Option<Fold>,
    /// Which time stands for a run.
    #[command(flatten)]
    pub time: Time,
}

impl Series {
    pub(crate) fn plan(&self, study: &Study, session: &Session) -> Plan {
        let mut plan = session.choosing.with(study);
        plan.sorting.axis = self.by.clone().or(study.by.clone());
        plan
    }

    pub(crate) fn resolve(&self, study: &Study, plan: &Plan, runs: &[Run], session: &mut Session) -> sizes::Options {
        let (mut by, patterns) = (plan.sorting.axis.clone(), plan.sorting.patterns.clone());
        // A study is written for one way of naming directories, and is still of use without it.
        let is_absent = |name: &String| {
            Axis::named(name, &patterns, runs).is_some_and(|axis| runs.iter().all(|run| axis.size(run).is_none()))
        };
        if by == study.by
            && let Some(axis) = by.take_if(|axis| is_absent(axis))
        {
            session
                .diagnostics
                .push(Diagnostic::note(format!("no run's path gives the study's {axis}, so the axis is ranks")));
            by = Some("ranks".to_owned());
        }
        // Days that the user gave are the same for every run, and say nothing of their lengths.
        let basis = self.time.with(study, if session.reading.days.is_some() { Per::Step } else { Per::Best });
        let (scaling, fold) = (self.scaling.or(study.scaling), self.repeats.or(study.repeats).unwrap_or_default());
        sizes::Options { patterns, by, scaling, fold, keeps_strays: plan.sorting.pools_all, basis }
    }
}

impl Session {
    /// The runs of a command that goes by their sizes, and how it is to.
    pub(crate) fn load_series(
        &mut self,
        source: &Source,
        tables: Wanted,
        series: &Series,
        study: &Study,
    ) -> Result<(Loaded, sizes::Options)> {
        let plan = series.plan(study, self);
        let runs = self.load_with(source, Options { tables, ..Options::default() }, &plan)?;
        let options = series.resolve(study, &plan, &runs, self);
        Ok((runs, options))
    }

    /// The runs of a command that looks for a change.
    pub(crate) fn load_versions(&mut self, source: &Source, study: &Study) -> Result<Loaded> {
        self.load_with(source, Options::default(), &self.choosing.with(study).across_versions())
    }
}

/// How the timers of several runs are set against one another.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Comparing")]
pub struct Comparing {
    /// Take two names for one timer; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = values::pair)]
    pub rename: Vec<(String, String)>,
    /// Take these settings, renames and thresholds from a TOML file
    #[arg(long, value_name = "FILE")]
    pub study: Option<PathBuf>,
    /// Which time stands for a run.
    #[command(flatten)]
    pub time: Time,
    /// Which timers to look at.
    #[command(flatten)]
    pub timers: Timers,
}

impl Comparing {
    pub(crate) fn resolve(&self, session: &mut Session) -> Result<(basis::Options, Study)> {
        ensure!(session.reading.days.is_none(), "--days would give every run one length; see --per");
        let study = session.follow_study(self.study.as_deref())?;
        let mut options = self.time.with(&study, Per::Best);
        options.renames.extend(self.rename.iter().cloned());
        Ok((options, study))
    }
}
