//! Time that goes to something other than the run's work.

use laggard_model::{Gap, Kind, Phase, Stat, Timer};

use super::{Cause, Claim, Finding, TimedRun};
use crate::measures::layout;
use crate::policy;

fn mean(timer: &Timer) -> f64 {
    timer.time(Stat::Mean).unwrap_or(0.0)
}

/// Of equals, the first.
fn longest<'a>(timers: impl Iterator<Item = &'a Timer>) -> Option<&'a Timer> {
    timers.reduce(|a, b| if mean(b) > mean(a) { b } else { a })
}

pub fn start_up(TimedRun { run, part, times }: TimedRun<'_>) -> Option<Finding<'_>> {
    let timer = longest(part.timers.iter().filter(|timer| timer.phase == Some(Phase::Init)))?;
    let seconds = mean(timer);
    Finding::new(run, Cause::StartUp { seconds }, seconds, times.whole).about(timer).if_at_least(policy::MUCH_START_UP)
}

/// For timers that are known to be I/O. A run whose I/O was watched has better evidence.
pub fn output(timed: TimedRun<'_>) -> Option<Finding<'_>> {
    // The slowest rank's time beyond this is imbalance.
    let of_all = |timer: &Timer| mean(timer) * timer.share_of(timed.run.ranks);
    let timers = timed
        .measured_timers()
        .map(|(_, timer)| timer)
        .filter(|timer| timer.kind == Kind::Io && timed.run.io.is_none());
    let timer = timers.max_by(|a, b| of_all(a).total_cmp(&of_all(b)))?;
    let seconds = of_all(timer);
    let found = Finding::new(timed.run, Cause::TimedIo { seconds }, seconds, timed.times.measured);
    found.about(timer).claiming(Claim::Transfers).if_at_least(policy::MUCH_IO)
}

/// What the job would gain if the busiest ranks' work were spread over those that wait for them.
pub fn idle_ranks(timed: TimedRun<'_>) -> Option<Finding<'_>> {
    let groups = layout::groups(timed.run);
    let pace = layout::busiest(&groups)?;
    let seconds = groups.iter().map(|group| group.wasted(pace.busy)).sum::<f64>() / f64::from(timed.run.ranks?);
    let idle = groups.iter().max_by(|a, b| a.wasted(pace.busy).total_cmp(&b.wasted(pace.busy)))?;
    let slowest = &pace.components.first()?.name;
    let timer = longest(
        timed
            .measured_timers()
            .map(|(_, timer)| timer)
            .filter(|timer| timer.component.as_deref() == Some(slowest.as_str())),
    );
    let cause =
        Cause::IdleRanks { idle: idle.clone(), share: 1.0 - idle.busy / timed.times.measured, pace: pace.clone() };
    Finding::new(timed.run, cause, seconds, timed.times.measured).about(timer).if_at_least(policy::MUCH_IDLING)
}

pub fn untimed(TimedRun { run, part, times }: TimedRun<'_>) -> Option<Finding<'_>> {
    let has_timers = part.timers.len() > 1 && part.timers.iter().all(|timer| timer.gap != Some(Gap::SomeCalls));
    let whole = &part.timers[part.whole.filter(|_| has_timers)?];
    let seconds = whole.exclusive()?;
    Finding::new(run, Cause::Untimed { seconds }, seconds, times.whole).about(whole).if_at_least(policy::MUCH_UNTIMED)
}

#[cfg(test)]
mod tests {
    use laggard_model::{Component, Run};

    use super::super::testing::{proposed, run};
    use super::*;

    fn with(seconds: f64, mark: impl Fn(&mut Timer)) -> Run {
        let mut run = run(&[("part", [seconds; 3])]);
        mark(&mut run.parts[0].timers[1]);
        run
    }

    #[test]
    fn start_up_must_be_a_large_share() {
        let init = |timer: &mut Timer| timer.phase = Some(Phase::Init);
        assert_eq!(proposed(start_up, &with(40.0, init)), Some(("start-up", 40.0)));
        assert_eq!(proposed(start_up, &with(10.0, init)), None);
    }

    #[test]
    fn output_must_be_a_large_share_of_all_ranks_time() {
        assert_eq!(proposed(output, &with(40.0, |timer| timer.kind = Kind::Io)), Some(("io", 40.0)));
        assert_eq!(proposed(output, &with(40.0, |timer| (timer.kind, timer.ranks) = (Kind::Io, 2.into()))), None);
    }

    #[test]
    fn untimed_time_is_what_the_timers_leave() {
        assert_eq!(proposed(untimed, &with(40.0, |_| ())), Some(("untimed", 60.0)));
        assert_eq!(proposed(untimed, &with(90.0, |_| ())), None);
    }

    #[test]
    fn ranks_idle_only_beside_a_slower_component() {
        let coupled = |ocean: f64| {
            let component = |name: &str, root, seconds| Component {
                name: name.into(),
                root_rank: Some(root),
                tasks: Some(8),
                seconds: Some(seconds),
                ..Component::default()
            };
            let mut run = run(&[]);
            run.coupling.components = vec![component("ATM", 0, 96.0), component("OCN", 8, ocean)];
            run
        };
        assert_eq!(proposed(idle_ranks, &coupled(36.0)), Some(("idle ranks", 30.0)));
        assert_eq!(proposed(idle_ranks, &coupled(90.0)), None);
    }
}
