//! Time in MPI that the slowest rank has too, and so is not waiting for it.

use itertools::Itertools;
use laggard_model::{Kind, Role, Stat, Timer};

use super::{Cause, Claim, Finding, TimedRun};
use crate::measures::efficiency::Metrics;
use crate::policy;

fn time(timer: &Timer) -> f64 {
    timer.time(Stat::Mean).unwrap_or(0.0)
}

fn is_collective(call: &Timer) -> bool {
    call.role == Some(Role::Collective)
}

fn is_tiny(call: &Timer) -> bool {
    let is_small = call.message_bytes().is_some_and(|bytes| bytes <= policy::TINY_MESSAGE);
    is_small && !is_collective(call) && call.calls() >= Some(policy::MANY_MESSAGES)
}

pub fn propose(timed: TimedRun<'_>) -> Option<Finding<'_>> {
    let TimedRun { run, part, times } = timed;
    let is_call = |&(id, timer): &(usize, &Timer)| {
        let outer_call = |outer: usize| part.timers[outer].kind == Kind::Mpi && part.timers[outer].calls().is_some();
        timer.kind == Kind::Mpi && !part.ancestors(id).any(outer_call)
    };
    let calls = timed.measured_timers().filter(is_call).map(|(_, timer)| timer);
    let calls = calls.sorted_by(|a, b| time(b).total_cmp(&time(a))).collect_vec();
    let (seconds, out_of) = match Metrics::of(run) {
        Ok(metrics) => (metrics.communication_seconds().low, times.whole),
        // Without each rank's MPI time, the rank that spends least in a call has not waited in it.
        Err(_) => (
            calls.iter().filter(|call| call.ranks() == run.ranks).filter_map(|call| call.min()).reduce(f64::max)?,
            times.measured,
        ),
    };
    let most = |is_chosen: fn(&Timer) -> bool| {
        let chosen = || calls.iter().copied().filter(|call| is_chosen(call));
        chosen().next().filter(|_| chosen().map(time).sum::<f64>() >= 0.5 * seconds)
    };
    let largest = calls.iter().copied().find(|call| call.calls().is_some());
    let (cause, call) =
        if let Some(call) = most(is_collective).filter(|call| time(call) >= 0.5 * largest.map_or(0.0, time)) {
            (Cause::Collectives { seconds }, Some(call))
        } else if let Some(call) = most(is_tiny) {
            (Cause::TinyMessages { seconds, calls: call.calls()?, bytes: call.message_bytes()? }, Some(call))
        } else {
            (Cause::Communication { seconds }, largest.or(calls.first().copied()))
        };
    Finding::new(run, cause, seconds, out_of)
        .about(call)
        .claiming(Claim::Messages)
        .if_at_least(policy::MUCH_COMMUNICATION)
}

#[cfg(test)]
mod tests {
    use laggard_model::Run;

    use super::super::testing::{proposed, run, with_useful};
    use super::*;

    fn in_mpi(role: Option<Role>, seconds: f64, bytes: f64) -> Run {
        let mut run = with_useful(run(&[("call", [seconds; 3])]), |_| 100.0 - seconds);
        let timer = &mut run.parts[0].timers[1];
        (timer.kind, timer.role, timer.calls, timer.message_bytes) = (Kind::Mpi, role, 1e6.into(), bytes.into());
        run
    }

    #[test]
    fn the_calls_say_what_kind_of_communication_it_is() {
        assert_eq!(proposed(propose, &in_mpi(Some(Role::Collective), 40.0, 8.0)), Some(("collectives", 40.0)));
        assert_eq!(proposed(propose, &in_mpi(None, 40.0, 8.0)), Some(("tiny messages", 40.0)));
        assert_eq!(proposed(propose, &in_mpi(None, 40.0, 1e6)), Some(("communication", 40.0)));
    }

    #[test]
    fn little_mpi_time_and_waiting_for_one_rank_are_not_communication() {
        assert_eq!(proposed(propose, &in_mpi(None, 5.0, 8.0)), None);
        let waiting =
            with_useful(in_mpi(Some(Role::Collective), 40.0, 8.0), |rank| if rank == 0 { 99.0 } else { 57.0 });
        assert_eq!(proposed(propose, &waiting), None);
    }
}
