//! Why a question cannot be answered. `laggard-present` puts these into words.

use laggard_catalog::UnlikeFactor;
use laggard_model::{Name, Run, Stat, Timer};

use crate::Doubt;

pub type Result<'a, T> = std::result::Result<T, Error<'a>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

#[derive(Clone, Debug)]
pub enum Error<'a> {
    UnknownComponent {
        wanted: String,
        known: Vec<Name>,
    },
    NoDetailLevels,
    /// `None` if the selection as a whole matches nothing.
    NoTimerMatches(Option<String>),
    EmptyGroup(String),
    UnknownPart {
        run: &'a Run,
        wanted: String,
    },
    UnknownAxis(String),
    UnknownFactor {
        wanted: String,
        known: Vec<Name>,
    },
    /// These are the experiments.
    UnknownReference(Vec<String>),
    /// No two of these experiments differ in one thing and share a size.
    NothingToCompare(Vec<String>),
    NoTime(&'a Run, NoTime<'a>),
    /// Only some of the runs tell their run phase from start-up.
    UnlikePhases,
    /// Their lengths are too far apart for one to be stretched to the other.
    UnlikeLengths([&'a Run; 2]),
    /// Lengths are to go by simulated days, which some run does not state.
    NoDays,
    /// Lengths are to go by this timer's calls, which some run does not count.
    Uncounted(String),
    NoRunOn(Side),
    NotRepeats(Side, [&'a Run; 2]),
    Incomplete(&'a Run),
    NoCompleteBaseline,
    /// The baseline has nothing but the new runs.
    OwnBaseline,
    /// It has none of these experiments.
    NoBaselineFor(Vec<String>),
    /// These are of two of its experiments, and either could be meant.
    SeveralBaselines([&'a Run; 2]),
    Incomparable(Doubt),
    /// A history's order depends on whether days or months come first in dates like this.
    DayOrMonth(String),
    UnreadableDate(String),
    NoSizeAndTime,
    OneSize {
        axis: String,
        size: f64,
    },
    /// The names of experiments that each have one size.
    OneSizeEach(Vec<String>),
    /// One series is needed, and these are their names.
    SeveralSeries(Vec<String>),
    TooFewSizes {
        series: String,
        sizes: Vec<f64>,
    },
    NoHistory,
    NoEfficiency(&'a Run, NoEfficiency<'a>),
    NoRanks(&'a Run, NoRanks),
    NoLayout(&'a Run, NoLayout),
    NoAdvice(NoAdvice),
    /// A layout is for one case.
    SeveralCases(UnlikeFactor),
    NoIo(Vec<&'a Run>),
    NoTimestamps,
    UnlikeRecipes,
}

/// Why a run has no measured time.
#[derive(Clone, Debug)]
pub enum NoTime<'a> {
    NoTimers,
    LacksTimer(String),
    /// No timer is known to span the run.
    NoTotal,
    StillRunning(&'a Timer),
    LacksStat(&'a Timer, Stat),
    Zero,
}

/// Why a run has no POP metrics.
#[derive(Clone, Copy, Debug)]
pub enum NoEfficiency<'a> {
    /// What its reader found wrong with its MPI times.
    Fault(&'a str),
    NoMpiTime,
    TooShort,
}

/// Why a run's ranks cannot be compared.
#[derive(Clone, Debug)]
pub enum NoRanks {
    /// It has no times by rank, and names no timer's slowest rank.
    NothingByRank,
    LacksTimer(String),
    /// A rank was asked for, and the run has only a summary.
    OnlySummary,
    /// `timer` is `None` for MPI time. The run has `count` ranks, from `first` to `last`.
    LacksRank {
        rank: u32,
        timer: Option<Name>,
        count: usize,
        first: u32,
        last: u32,
    },
}

/// Why a run shows nothing of how to lay its case out.
#[derive(Clone, Debug, PartialEq)]
pub enum NoLayout {
    NoComponents,
    /// Only one component takes any time to speak of.
    OneComponent,
    Incomplete,
    /// The order in which it runs its components is unknown.
    UnknownDriver,
    UnknownTasks(Name),
    /// It is too much shorter than another run to be scaled to it.
    UnlikeLength,
    /// The critical path through its components' times is far longer than the run.
    MostlyWaiting {
        path: f64,
        run: f64,
    },
}

/// Why no layout answers what was asked.
#[derive(Clone, Debug)]
pub enum NoAdvice {
    UnknownNodeSize,
    TooManyRanks,
    /// The components' allowed counts do not fit on so many ranks.
    NoRoom(u32),
    UnknownLength,
    /// With the most years a day that a layout is predicted to reach, and its nodes.
    OutOfReach(Option<(f64, u32)>),
    UnknownComponent {
        wanted: Name,
        known: Vec<Name>,
    },
    /// The user's layout leaves it out, and the run does not say where it was.
    Unplaced(Name),
}
