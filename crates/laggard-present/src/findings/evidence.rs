//! What is wrong, and what shows it.

use laggard_analysis::findings::{Cause, Culprit, Finding, PopFactor};
use laggard_analysis::measures::changes::Reason;
use laggard_analysis::measures::efficiency::Metrics;
use laggard_analysis::policy;
use laggard_model::{Role, units};

use super::balance;
use crate::{Style, words};

/// A clause to end a sentence with.
pub fn culprit(Culprit { name, before, after }: &Culprit, style: Style) -> String {
    format!(", where {name} grows from {} to {}", style.time(*before), style.time(*after))
}

pub fn reason(reason: Reason, is_gain: bool) -> &'static str {
    let (more, less) = match reason {
        Reason::Calls => ("more calls", "fewer calls"),
        Reason::Imbalance => ("more imbalance", "less imbalance"),
        Reason::TimePerCall => ("slower calls", "faster calls"),
        Reason::Work => ("more work", "less work"),
        Reason::Waiting => ("waiting", "waiting"),
    };
    if is_gain { more } else { less }
}

fn factor(finding: &Finding<'_>, factor: PopFactor, value: f64) -> String {
    match factor {
        PopFactor::Computation => format!("computation, which takes {:.2} times the ideal", 1.0 / value),
        PopFactor::LoadBalance => match Metrics::of(finding.run).ok().and_then(|metrics| metrics.busiest_rank) {
            Some(rank) => format!("load imbalance: rank {rank} computes longest"),
            None => "load imbalance".to_owned(),
        },
        PopFactor::Communication => "communication, or imbalance that moves between ranks".to_owned(),
        PopFactor::OpenMp => "OpenMP threads that idle".to_owned(),
        PopFactor::Offload => "waiting for the GPU".to_owned(),
    }
}

pub fn evidence(finding: &Finding<'_>, style: Style) -> String {
    let (time, timer) = (|seconds: &f64| style.time(*seconds), finding.timer.map_or("", |timer| &timer.name));
    let amount = |seconds: &f64| match finding.out_of {
        Some(all) => format!("{} ({} of the run)", time(seconds), units::percent(seconds / all)),
        None => time(seconds),
    };
    let shift =
        |before: &f64, after: &f64| format!("{} ({} to {})", words::ratio(after / before), time(before), time(after));
    match &finding.cause {
        Cause::SlowNodes { nodes, lag } => balance::slow_nodes(finding, nodes, *lag, style),
        Cause::Stragglers { ranks, host, lag } => balance::stragglers(finding, ranks, host.as_ref(), *lag, style),
        Cause::UnevenLoad { rank, host, lead, lag } => {
            balance::uneven_load(finding, *rank, host.as_ref(), *lead, *lag, style)
        }
        Cause::UnevenTimer { is_serial, others_wait_in, recurrence } => finding.timer.map_or(String::new(), |timer| {
            balance::uneven_timer(timer, *is_serial, *others_wait_in, recurrence.as_ref(), style)
        }),
        Cause::RecurringRank { recurrence, excess } => balance::recurring(recurrence, *excess, style),
        Cause::LeastMpi { rank, lead } => {
            format!(
                "The others probably wait for rank {rank}: it has the least MPI time, {} less than the mean.",
                time(lead)
            )
        }
        Cause::Collectives { seconds } => format!(
            "{} goes to MPI even on the busiest rank, mostly to collectives such as {timer}: from imbalance that moves \
             between ranks, or from the network.",
            amount(seconds)
        ),
        Cause::TinyMessages { seconds, calls, bytes } => format!(
            "{} goes to MPI, much of it to tiny messages: {timer} sends {} a rank, of {} each.",
            amount(seconds),
            units::count(calls.round()),
            units::bytes(bytes.round())
        ),
        Cause::Communication { seconds } => {
            let call = finding.timer.filter(|call| call.role != Some(Role::AllMpi));
            let place = call.map_or(String::new(), |call| format!(", most of all to {}", call.name));
            format!("{} goes to communication even on the busiest rank{place}.", amount(seconds))
        }
        Cause::StartUp { seconds } => format!("Start-up ({timer}) takes {}.", amount(seconds)),
        Cause::TimedIo { seconds } => format!("I/O in {timer} takes {}.", amount(seconds)),
        Cause::IdleRanks { idle, share, pace } => format!(
            "Ranks {} are idle for {} of the run, while {} {} the pace.",
            words::rank_group(idle),
            units::percent(*share),
            words::components(pace),
            if pace.components.len() == 1 { "sets" } else { "set" }
        ),
        Cause::Untimed { seconds } => {
            format!("{} is outside every timer, so the report cannot say where it goes.", amount(seconds))
        }
        Cause::Io { layer, seconds } => {
            format!("I/O takes {} on the slowest rank, mostly in {}.", time(seconds), layer.name)
        }
        Cause::SmallAccesses { layer, share, accesses } => format!(
            "{} of {accesses} {} reads and writes are small: {} KiB or less.",
            units::percent(*share),
            layer.name,
            policy::SMALL_ACCESS >> 10
        ),
        Cause::MisalignedAccesses { layer, share, accesses } => format!(
            "{} of {accesses} {} reads and writes are misaligned with the file system's blocks.",
            units::percent(*share),
            layer.name
        ),
        Cause::Metadata { layer, share, opens } => format!(
            "{} of the time in {} is metadata: opening ({opens} times), closing, seeking and the like.",
            units::percent(*share),
            layer.name
        ),
        Cause::Computation { at, ratio } => {
            format!("Computation does not scale: at {} it takes {ratio:.2} times the ideal.", words::size(at))
        }
        Cause::Grows { name, from, first, to, last } => {
            format!(
                "{name} grows from {} at {} to {} at {}.",
                time(first),
                words::size(from),
                time(last),
                words::size(to)
            )
        }
        Cause::DoesNotScale { name, at, last, ideal } => {
            format!(
                "{name} does not scale: it takes {} at {}, against an ideal {}.",
                time(last),
                words::size(at),
                time(ideal)
            )
        }
        Cause::PastThePoint { best, best_time, last, last_time, cost, culprit: grown } => format!(
            "It {} past {}: {} at {} against {}, for {cost:.1} times the cost{}.",
            if last_time > best_time { "gets slower" } else { "hardly gains" },
            words::size(best),
            time(last_time),
            words::size(last),
            time(best_time),
            grown.as_ref().map_or(String::new(), |grown| culprit(grown, style))
        ),
        Cause::WorstFactor { factor: worst, value } => {
            let stake = time(&finding.seconds.unwrap_or_default());
            format!("Most is lost in {} ({stake} at stake).", factor(finding, *worst, value.middle()))
        }
        Cause::Slower { name, old, new, reason: why } => {
            format!("{name} went from {} to {}, through {}.", time(old), time(new), reason(*why, new > old))
        }
        Cause::Step { name, before, after, until, appeared } => {
            let (from, change) = (&finding.run.label, shift(before, after));
            let step = match until {
                Some(end) => format!("From {from} until {end}, {name} was {change}."),
                None => format!("From {from} on, {name} is {change}."),
            };
            let new = appeared
                .as_ref()
                .map(|(name, seconds)| format!("The timer {name} ({}) first appears there.", time(seconds)));
            words::paragraph([Some(step), new])
        }
        Cause::Drift { name, before, after, runs } => {
            format!("Over {runs} runs, {name} drifts to {}.", shift(before, after))
        }
        Cause::LatestRun { ratio } => {
            format!("The latest run stands out: it is {}. One run may be an outlier.", words::ratio(*ratio))
        }
        Cause::LargestPhase { name, share, is_wait } => {
            let symptom = if *is_wait { ", in which ranks wait for others" } else { "" };
            format!("The largest phase is {name}{symptom}: {} of the time.", units::percent(*share))
        }
    }
}
