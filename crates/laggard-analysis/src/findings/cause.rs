//! What can be wrong, each with the evidence that shows it.

use laggard_model::{Bounds, IoLayer, Name, Timer};

use crate::measures::changes::Reason;
use crate::measures::layout::RankGroup;
use crate::measures::stragglers::{HostLoad, Outlier};

/// Where a variant speaks of "the timer", that is the finding's.
#[derive(Clone, Debug)]
pub enum Cause<'a> {
    /// The slowest first.
    SlowNodes {
        nodes: Vec<HostLoad>,
        lag: Lag,
    },
    /// The slowest first. `host` is its node, if there are several.
    Stragglers {
        ranks: Vec<Outlier>,
        host: Option<Name>,
        lag: Lag,
    },
    /// No rank is far slower than the rest. The busiest is `lead` seconds above the mean.
    UnevenLoad {
        rank: u32,
        host: Option<Name>,
        lead: f64,
        lag: Lag,
    },
    /// The timer's slowest rank is far above its mean, or is all but alone in it.
    UnevenTimer {
        is_serial: bool,
        others_wait_in: Option<&'a Timer>,
        recurrence: Option<Recurrence>,
    },
    /// No one timer is very uneven, but one rank is the slowest in many, by up to `excess` seconds.
    RecurringRank {
        recurrence: Recurrence,
        excess: f64,
    },
    /// In a summary, the rank's MPI time is `lead` seconds below the mean.
    LeastMpi {
        rank: u32,
        lead: f64,
    },
    /// Even the busiest rank spends `seconds` in MPI, most of them in collectives such as the timer.
    Collectives {
        seconds: f64,
    },
    TinyMessages {
        seconds: f64,
        calls: f64,
        bytes: f64,
    },
    Communication {
        seconds: f64,
    },
    StartUp {
        seconds: f64,
    },
    /// The timer is known to be I/O.
    TimedIo {
        seconds: f64,
    },
    /// The `idle` ranks wait for `share` of the run, for those that set the `pace`.
    IdleRanks {
        idle: RankGroup<'a>,
        share: f64,
        pace: RankGroup<'a>,
    },
    Untimed {
        seconds: f64,
    },
    /// Much I/O, with no bad habit to explain it.
    Io {
        layer: &'a IoLayer,
        seconds: f64,
    },
    SmallAccesses {
        layer: &'a IoLayer,
        share: f64,
        accesses: f64,
    },
    MisalignedAccesses {
        layer: &'a IoLayer,
        share: f64,
        accesses: f64,
    },
    Metadata {
        layer: &'a IoLayer,
        share: f64,
        opens: u64,
    },
    /// Computation takes `ratio` times the ideal.
    Computation {
        at: Size,
        ratio: f64,
    },
    /// The timer takes longer at the largest size than at the smallest.
    Grows {
        name: Name,
        from: Size,
        first: f64,
        to: Size,
        last: f64,
    },
    DoesNotScale {
        name: Name,
        at: Size,
        last: f64,
        ideal: f64,
    },
    /// The largest size is slower than the `best` one, or hardly faster, for `cost` times as much.
    PastThePoint {
        best: Size,
        best_time: f64,
        last: Size,
        last_time: f64,
        cost: f64,
        culprit: Option<Culprit>,
    },
    /// The POP factor that loses most. `efficiency` is the global one if that is known, else the parallel one.
    WorstFactor {
        factor: PopFactor,
        value: Bounds,
    },
    Slower {
        name: Name,
        old: f64,
        new: f64,
        reason: Reason,
    },
    /// From the finding's run on, or `until` a later one. `appeared` is a timer that is new there, with its time.
    Step {
        name: Name,
        before: f64,
        after: f64,
        until: Option<&'a str>,
        appeared: Option<(Name, f64)>,
    },
    Drift {
        name: Name,
        before: f64,
        after: f64,
        runs: usize,
    },
    /// The latest run takes `ratio` times as long as those before it.
    LatestRun {
        ratio: f64,
    },
    LargestPhase {
        name: Name,
        share: f64,
        is_wait: bool,
    },
}

/// How a late rank shows in the time that ranks are compared by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lag {
    /// It is longer outside MPI, where the others are seen to wait.
    OutsideMpi,
    /// It is less in the timer, in which the others wait.
    WaitsLess,
    /// It is longer in the timer. That the others wait is not seen.
    WorksLonger,
}

/// A rank that is the slowest in more of the uneven timers than chance would make it.
#[derive(Clone, Debug)]
pub struct Recurrence {
    pub rank: u32,
    pub timers: Vec<Name>,
    /// How many timers are uneven.
    pub out_of: usize,
}

/// A size on a series' axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Size {
    pub axis: Name,
    pub value: f64,
}

/// The timer that gains most between two sizes.
#[derive(Clone, Debug)]
pub struct Culprit {
    pub name: Name,
    pub before: f64,
    pub after: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PopFactor {
    Computation,
    LoadBalance,
    Communication,
    OpenMp,
    Offload,
}

impl Cause<'_> {
    /// Its name in machine formats.
    pub fn kind(&self) -> &'static str {
        match self {
            Cause::SlowNodes { .. } => "slow node",
            Cause::Stragglers { .. } | Cause::RecurringRank { .. } | Cause::LeastMpi { .. } => "straggler",
            Cause::UnevenTimer { is_serial: true, .. } => "serial",
            Cause::UnevenLoad { .. } | Cause::UnevenTimer { .. } => "imbalance",
            Cause::Collectives { .. } => "collectives",
            Cause::TinyMessages { .. } => "tiny messages",
            Cause::Communication { .. } => "communication",
            Cause::StartUp { .. } => "start-up",
            Cause::TimedIo { .. } | Cause::Io { .. } => "io",
            Cause::IdleRanks { .. } => "idle ranks",
            Cause::Untimed { .. } => "untimed",
            Cause::SmallAccesses { .. } => "small accesses",
            Cause::MisalignedAccesses { .. } => "misaligned accesses",
            Cause::Metadata { .. } => "metadata",
            Cause::Computation { .. } => "computation",
            Cause::Grows { .. } => "grows",
            Cause::DoesNotScale { .. } => "does not scale",
            Cause::PastThePoint { .. } => "past the point",
            Cause::WorstFactor { factor, .. } => match factor {
                PopFactor::Computation => "computation",
                PopFactor::LoadBalance => "imbalance",
                PopFactor::Communication => "communication",
                PopFactor::OpenMp => "openmp",
                PopFactor::Offload => "offload",
            },
            Cause::Slower { .. } => "slower",
            Cause::Step { .. } => "step",
            Cause::Drift { .. } => "drift",
            Cause::LatestRun { .. } => "latest",
            Cause::LargestPhase { .. } => "largest_phase",
        }
    }
}
