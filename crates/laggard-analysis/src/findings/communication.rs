//! Time in MPI that the slowest rank has too, and so is not waiting for it.

use itertools::Itertools;
use laggard_model::{Kind, Stat, Timer, units};

use super::{Claim, Proposal, Subject};
use crate::pop;

/// POP takes less than this for good.
const LEAST_SHARE: f64 = 0.15;
/// A message of this size takes no longer than an empty one, and this many of them take a while.
const TINY_BYTES: f64 = 1024.0;
const MANY_CALLS: f64 = 10_000.0;
const COLLECTIVES: [&str; 7] = ["reduce", "barrier", "bcast", "gather", "scatter", "alltoall", "scan"];

fn is_collective(timer: &Timer) -> bool {
    let name = timer.name.to_lowercase();
    COLLECTIVES.iter().any(|word| name.contains(word))
}

pub fn propose(subject: &Subject<'_>) -> Option<Proposal> {
    let Subject { run, part, .. } = *subject;
    let is_call = |&(id, timer): &(usize, &Timer)| {
        let outer_call = |outer: usize| part.timers[outer].kind == Kind::Mpi && part.timers[outer].calls.is_some();
        timer.kind == Kind::Mpi && !part.ancestors(id).any(outer_call)
    };
    let time = |timer: &Timer| timer.time(Stat::Mean).unwrap_or(0.0);
    let calls = subject
        .timers()
        .filter(is_call)
        .map(|(_, timer)| timer)
        .sorted_by(|a, b| time(b).total_cmp(&time(a)))
        .collect_vec();
    // Without each rank's MPI time, the rank that spends least in a call has not waited in it.
    let least = || calls.iter().filter(|call| call.ranks == run.ranks).filter_map(|call| call.min).reduce(f64::max);
    let seconds = subject.matters(pop::communication_seconds(run).or_else(least)?, LEAST_SHARE)?;
    let most = |chosen: &dyn Fn(&Timer) -> bool| {
        let chosen = calls.iter().copied().filter(|call| chosen(call)).collect_vec();
        chosen.first().copied().filter(|_| chosen.iter().map(|call| time(call)).sum::<f64>() >= 0.5 * seconds)
    };
    let is_tiny = |call: &Timer| {
        !is_collective(call)
            && call.calls >= Some(MANY_CALLS)
            && call.message_bytes.is_some_and(|bytes| bytes <= TINY_BYTES)
    };
    let is_led_by = |call: &&Timer| {
        time(call) >= 0.5 * calls.iter().find(|other| other.calls.is_some()).map_or(0.0, |first| time(first))
    };
    let amount = subject.amount(seconds);
    let proposal = if let Some(call) = most(&is_collective).filter(is_led_by) {
        let text = format!(
            "{amount} goes to MPI even on the busiest rank, mostly to collectives such as {}: from imbalance that moves between ranks, or from the network.",
            call.name
        );
        Proposal::new(
            "collectives",
            seconds,
            text,
            "Try a timed barrier before them to tell which, then fewer or non-blocking ones.",
        )
        .about(call)
    } else if let Some(call) = most(&is_tiny) {
        let (count, size) = (units::count(call.calls?.round()), units::bytes(call.message_bytes?.round()));
        let text = format!(
            "{amount} goes to MPI, much of it to tiny messages: {} sends {count} a rank, of {size} each.",
            call.name
        );
        Proposal::new("tiny messages", seconds, text, "Try to pack them into fewer, larger ones.").about(call)
    } else {
        let call = calls.iter().find(|call| call.calls.is_some()).or(calls.first());
        let place = call
            .filter(|call| call.name != "MPI")
            .map_or(String::new(), |call| format!(", most of all to {}", call.name));
        let text = format!("{amount} goes to communication even on the busiest rank{place}.");
        let proposal = Proposal::new(
            "communication",
            seconds,
            text,
            "Try to overlap it with computation, or more work for each rank.",
        );
        call.into_iter().fold(proposal, |proposal, call| proposal.about(call))
    };
    Some(proposal.claiming(Claim::Messages))
}

#[cfg(test)]
mod tests {
    use laggard_model::Run;

    use super::super::testing::{proposed, run, with_useful};
    use super::*;

    fn in_mpi(call: &str, seconds: f64, bytes: f64) -> Run {
        let mut run = with_useful(run(&[(call, [seconds; 3])]), |_| 100.0 - seconds);
        let timer = &mut run.parts[0].timers[1];
        (timer.kind, timer.calls, timer.message_bytes) = (Kind::Mpi, Some(1e6), Some(bytes));
        run
    }

    #[test]
    fn the_calls_say_what_kind_of_communication_it_is() {
        assert_eq!(proposed(propose, &in_mpi("Allreduce", 40.0, 8.0)), Some(("collectives", 40.0)));
        assert_eq!(proposed(propose, &in_mpi("Send", 40.0, 8.0)), Some(("tiny messages", 40.0)));
        assert_eq!(proposed(propose, &in_mpi("Send", 40.0, 1e6)), Some(("communication", 40.0)));
    }

    #[test]
    fn little_mpi_time_and_waiting_for_one_rank_are_not_communication() {
        assert_eq!(proposed(propose, &in_mpi("Send", 5.0, 8.0)), None);
        let waiting = with_useful(in_mpi("Allreduce", 40.0, 8.0), |rank| if rank == 0 { 99.0 } else { 57.0 });
        assert_eq!(proposed(propose, &waiting), None);
    }
}
