//! What an analysis left out or doubts. `laggard-present` puts these into words.

use itertools::Itertools;
use laggard_catalog::{Axis, Experiment, SizeMismatch, UnlikeFactor};
use laggard_model::{Name, Run};

use crate::error::{Error, NoEfficiency, NoLayout, NoTime, Result};

#[derive(Clone, Debug)]
pub enum Notice<'a> {
    LeftOut(&'a Run, Use, Omission<'a>),
    SizeMismatch(&'a Run, SizeMismatch),
    /// The fastest and the slowest of the runs at one size, and the factor between their times.
    UnlikeRepeats {
        runs: [&'a Run; 2],
        ratio: f64,
    },
    SeveralSeries(usize),
    SeveralHistories(usize),
    /// Experiments that have nothing to be set against.
    NotCompared(Vec<String>),
    NoEfficiency(&'a Run, NoEfficiency<'a>),
    /// So many runs have no record of I/O.
    WithoutIo(usize),
    WithoutTimestamps(&'a Run),
    UnusedThreshold(String),
    Doubt(Doubt),
    /// A study names a timer or a group that the runs lack.
    Unmatched(Error<'a>),
    /// The experiment of this name has no time in a survey.
    Unmeasured(String, Error<'a>),
    /// One of several runs or series has no answer.
    Unanswered(Error<'a>),
    /// The same, where that fails the command.
    Failed(Error<'a>),
    OfExperiment(Experiment<'a>, Box<Notice<'a>>),
    /// Nothing tells in which order the runs of this history were made.
    UnknownOrder(String),
    /// Runs that differ in this are taken for layouts of one case.
    TakenForOneCase(UnlikeFactor),
}

impl<'a> Notice<'a> {
    /// The answers that there are, with a notice for each that there is not. With none at all, the first failure.
    pub(crate) fn for_unanswered<T>(
        answers: impl Iterator<Item = Result<'a, T>>,
        notices: &mut Vec<Self>,
    ) -> Result<'a, Vec<T>> {
        let (found, mut failures): (Vec<T>, Vec<Error<'a>>) = answers.partition_result();
        if found.is_empty() && !failures.is_empty() {
            return Err(failures.swap_remove(0));
        }
        notices.extend(failures.into_iter().map(Notice::Unanswered));
        Ok(found)
    }
}

/// What a run is left out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Series,
    History,
    Baseline,
    Layout,
}

#[derive(Clone, Debug)]
pub enum Omission<'a> {
    Incomplete,
    NoTime(NoTime<'a>),
    NoSize(Axis),
    /// Its experiment has no other size.
    OnlySize,
    /// It is far too fast to have done the work of the others.
    Stray,
    /// It is far shorter or longer than the others.
    UnlikeLength,
    /// No other run repeats it.
    OnlyRun,
    IsNewRun,
    NoLayout(NoLayout),
}

/// A reason not to trust a comparison of old and new runs.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// One side states a length, and nothing relates the other's to it.
    UnknownLengths,
    UnlikeFactor(UnlikeFactor),
    /// Only so many timers are on both sides.
    FewSharedTimers(usize),
    /// The new run lacks this timer, which stands for the old one.
    LostTotal(Name),
    /// Or this one, which had most of the time.
    LostWork(Name),
    /// The new run lacks so many of the baseline's timers.
    LostTimers(usize),
}
