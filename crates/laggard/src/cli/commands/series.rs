//! The flags that commands over several runs share.

use crate::analysis::Measure;
use crate::analysis::series::{self, Parameter, Scaling};
use crate::analysis::study::Study;
use crate::model::{Diagnostic, Run, Stat};

use crate::cli::session::Session;

#[derive(clap::Args)]
#[command(next_help_heading = "Time")]
pub struct MeasureFlags {
    /// The timer that stands for a run [default: its run phase, else the whole run]
    #[arg(long, value_name = "TIMER")]
    total: Option<String>,
    /// Which rank's time counts: max, mean or min [default: max]
    #[arg(long)]
    stat: Option<Stat>,
}

impl MeasureFlags {
    /// Flags override the study.
    pub fn with(self, study: &Study) -> Measure {
        Measure { total: self.total.or(study.total.clone()), stat: self.stat.or(study.stat).unwrap_or_default() }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Series")]
pub struct SeriesFlags {
    /// strong (one problem size) or weak (the same work per rank) [default: guessed]
    #[arg(short, long)]
    scaling: Option<Scaling>,
    /// The axis: ranks, threads, cores, nodes or a parameter's name [default: ranks]
    #[arg(long, value_name = "AXIS")]
    by: Option<String>,
    /// A number taken from each run's path, as in 'nodes=t(\d+)n_'; may be repeated
    #[arg(long, value_name = "NAME=REGEX")]
    param: Vec<Parameter>,
    /// Take all runs for one case, even if their programs, arguments or timers differ
    #[arg(long)]
    one_series: bool,
    #[command(flatten)]
    measure: MeasureFlags,
}

impl SeriesFlags {
    /// Flags override the study.
    pub fn with(self, study: &Study, runs: &[Run], session: &mut Session) -> series::Options {
        let mut by = self.by.or(study.by.clone());
        let parameters = [study.parameters.clone(), self.param].concat();
        // A study is written for one way of naming directories, and is still of use without it.
        if by == study.by
            && let Some(axis) = by.take_if(|axis| series::Axis::is_absent(axis, &parameters, runs))
        {
            session
                .diagnostics
                .push(Diagnostic::note(format!("no run's path gives the study's {axis}, so the axis is ranks")));
            by = Some("ranks".to_owned());
        }
        let (scaling, measure) = (self.scaling.or(study.scaling), self.measure.with(study));
        series::Options { by, parameters, scaling, measure, one_series: self.one_series }
    }
}
