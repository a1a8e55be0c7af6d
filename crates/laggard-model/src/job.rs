//! What ties a report to the job that wrote it.

use crate::{Account, Name};

/// What a report shows of its job, besides the run's size and date. It serves joining, and is not stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JobEvidence {
    /// The batch system's or the workflow's name for the job.
    pub id: Option<Name>,
    /// The batch system's id, where the run itself states it. Unlike `id`, it is no workflow's name.
    pub batch_id: Option<Name>,
    /// Where the report was found, with its last slash.
    pub directory: String,
    /// Which member of an ensemble it is about, where one job runs several.
    pub member: Option<Name>,
    /// The start-up time as printed. With six digits or so, it marks a job's reports wherever they were moved to.
    pub start_up: Option<f64>,
    /// Some if the report was worked out from another, and adds the job's set-up to that.
    pub digest: Option<Digest>,
    /// Some if the program prints the same times to several files, such as its log and the screen.
    pub echo: Option<Echo>,
    /// None if it is never joined with a report of another format, as a table or an export is not.
    pub witness: Option<Witness>,
    /// Some if it is the batch system's record of the job.
    pub account: Option<Box<Account>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Echo {
    /// The times that it printed, in order. A killed run's buffered copy ends sooner.
    Times(Vec<f64>),
    /// It has no times, and is one of the files that a job's ranks leave in one directory.
    OfRank,
}

/// Who wrote a report, which decides what else can be of its job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Witness {
    pub kind: WitnessKind,
    /// Of a job's reports, the lowest says most. It goes by format, so that all runs of a series choose alike.
    pub precedence: usize,
    pub dating: Dating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WitnessKind {
    /// A job has only one.
    Program,
    Library,
    /// A library that only some of the job's ranks may use.
    Component,
    /// Timestamps, which may span any part of the run.
    Marks,
    /// It watches the process from outside, and so for a little longer.
    Profiler,
}

/// What a report's date is the date of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dating {
    Start,
    /// The start, perhaps in another time zone than the machine's.
    UniversalStart,
    End,
    /// Some moment between the job's launch and its end.
    Loose,
}

impl Witness {
    /// Reports in separate files whose elapsed times fail this are never of one job, unless one is of marks.
    pub fn are_about_as_long(a: f64, b: f64) -> bool {
        (a - b).abs() <= 0.1 * a.max(b) + 3.0
    }
}

/// What a digest printed that the report behind it can check or complete.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Digest {
    /// The simulated length, and its line. Where it is plainly wrong, the run has the right one.
    pub printed_days: Option<(f64, u64)>,
    /// The length instead, should the run's steps not be a whole number a day.
    pub days_if_steps_disagree: Option<f64>,
    /// Above 0.
    pub ranks_per_node: Option<u32>,
}

impl Digest {
    pub fn nodes_for(self, ranks: Option<u32>) -> Option<u32> {
        Some(ranks?.div_ceil(self.ranks_per_node?))
    }
}

impl JobEvidence {
    /// The same for the reports that one job left in one place.
    pub fn id_key(&self) -> Option<String> {
        Some(format!("{}{} {}", self.directory, self.member.as_deref().unwrap_or_default(), self.id.as_ref()?))
    }

    pub fn start_up_key(&self) -> Option<String> {
        self.start_up.filter(|&seconds| seconds > 0.0).map(|seconds| format!("{seconds:.3}"))
    }

    /// Reports can be of one job only if they share one of these.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.id_key().into_iter().chain(self.start_up_key())
    }
}

/// Why a report is a part of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    /// The report's first file.
    pub source: String,
    pub reason: JoinReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinReason {
    /// It has the job's id, and lies in the same directory or is the batch system's record.
    SameId,
    /// It is the batch system's record of the job whose id is in the path of one of the run's files.
    IdInPath,
    /// It has the job's start-up time, which no other job has.
    SameStartUp,
    /// The program printed the same times to it.
    SameTimes,
    /// It is of another format, in the same file.
    SameLog,
    /// It is of another format, lies in the same directory, and agrees in size and time.
    SameDirectory,
}

impl JoinReason {
    pub fn name(self) -> &'static str {
        match self {
            JoinReason::SameId => "same job id",
            JoinReason::IdInPath => "job id in the run's path",
            JoinReason::SameStartUp => "same start-up time",
            JoinReason::SameTimes => "same times",
            JoinReason::SameLog => "same log",
            JoinReason::SameDirectory => "same directory and time",
        }
    }
}
