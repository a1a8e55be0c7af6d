//! What ties a report to the job that wrote it.

use crate::Name;

/// What a report shows of its job, besides the run's size and date. It serves joining, and is not stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JobEvidence {
    /// The batch system's or the workflow's name for the job.
    pub id: Option<Name>,
    /// Where the report was found, with its last slash.
    pub directory: String,
    /// Which member of an ensemble it is about, where one job runs several.
    pub member: Option<Name>,
    /// The start-up time as printed. With six digits or so, it marks a job's reports wherever they were moved to.
    pub start_up: Option<f64>,
    /// Some if the report was worked out from another, and adds the job's set-up to that.
    pub digest: Option<Digest>,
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
    /// It has the job's id, and lies in the same directory.
    SameId,
    /// It has the job's start-up time, which no other job has.
    SameStartUp,
}

impl JoinReason {
    pub fn name(self) -> &'static str {
        match self {
            JoinReason::SameId => "same job id",
            JoinReason::SameStartUp => "same start-up time",
        }
    }
}
