//! What to try.

use laggard_analysis::findings::{Cause, Finding};
use laggard_analysis::measures::changes::Reason;
use laggard_analysis::policy;
use laggard_model::{Kind, Timer};

use crate::words;

fn for_straggler(rank: u32) -> &'static str {
    match rank {
        0 => "Look for set-up or output that rank 0 does alone, and share it.",
        _ => "If it follows the rank to another node, give it less work; if not, suspect the node.",
    }
}

fn for_scaling(timer: Option<&Timer>) -> &'static str {
    match timer {
        Some(timer) if timer.kind == Kind::Io => "Try parallel I/O, fewer writers or less output.",
        Some(timer) if timer.kind.may_wait() => "Try fewer, larger messages, and look for imbalance just before it.",
        Some(timer) if timer.imbalance() > Some(policy::MUCH_IMBALANCE) => {
            "Its ranks are uneven there: try another decomposition."
        }
        _ => "Look in it for serial work, work that every rank repeats, or communication.",
    }
}

fn for_slowdown(reason: Reason, timer: Option<&Timer>) -> &'static str {
    match reason {
        Reason::Calls => "Look for what calls it more often: settings, or slower convergence.",
        Reason::Imbalance => "Look at the decomposition, and at its slowest rank's node.",
        Reason::Waiting => "Look for what its ranks wait for.",
        _ if timer.is_some_and(|timer| timer.kind == Kind::Io) => {
            "Look at the amount of I/O, and repeat the run: file systems vary."
        }
        _ => "Look for changes in its code, its input or the machine.",
    }
}

pub fn advice(finding: &Finding<'_>) -> String {
    match &finding.cause {
        Cause::SlowNodes { .. } => {
            "Try another run without it; suspect the hardware, the placement, or work that only these ranks do."
        }
        Cause::Stragglers { ranks, .. } => for_straggler(ranks[0].value.rank),
        Cause::RecurringRank { recurrence, .. } => for_straggler(recurrence.rank),
        Cause::LeastMpi { rank, .. } => for_straggler(*rank),
        Cause::UnevenLoad { .. } => "Try another decomposition, or finer pieces of work.",
        Cause::UnevenTimer { is_serial: true, .. } => {
            "Try to share it among the ranks, or to overlap it with their work."
        }
        Cause::UnevenTimer { .. } => "Try another decomposition; if that rank is always the slowest, suspect its node.",
        Cause::Collectives { .. } => "Try a timed barrier before them to tell which, then fewer or non-blocking ones.",
        Cause::TinyMessages { .. } => "Try to pack them into fewer, larger ones.",
        Cause::Communication { .. } => "Try to overlap it with computation, or more work for each rank.",
        Cause::StartUp { .. } => "Try longer runs, or look at how the input is read.",
        Cause::TimedIo { .. } => "Try less or rarer I/O, or doing it in parallel or asynchronously.",
        Cause::IdleRanks { pace, .. } => {
            return format!("Try a layout that gives {} some of those ranks.", pace.components[0].name);
        }
        Cause::Untimed { .. } => "Try more timers, or a sampling profiler.",
        Cause::Io { .. } => "Try less or rarer I/O, more stripes, or overlapping it with computation.",
        Cause::SmallAccesses { .. } => "Try buffering, or collective I/O.",
        Cause::MisalignedAccesses { .. } => "Try an alignment hint, or collective I/O.",
        Cause::Metadata { .. } => "Try fewer files, and keeping them open.",
        Cause::Computation { .. } => {
            "Look for work that every rank repeats, or try fewer ranks a node in case memory bandwidth is the limit."
        }
        Cause::Grows { .. } | Cause::DoesNotScale { .. } => for_scaling(finding.timer),
        Cause::PastThePoint { best, .. } => return format!("Ask for no more than {}.", words::size(best)),
        Cause::Slower { reason, .. } => for_slowdown(*reason, finding.timer),
        Cause::WorstFactor { .. }
        | Cause::Step { .. }
        | Cause::Drift { .. }
        | Cause::LatestRun { .. }
        | Cause::LargestPhase { .. } => "",
    }
    .to_owned()
}
