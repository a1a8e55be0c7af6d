//! Time that goes to something other than the run's work.

use itertools::Itertools;
use laggard_model::{Gap, Kind, Phase, Stat, Timer, units};

use super::{Claim, Proposal, Subject};
use crate::layout;

const MUCH_START_UP: f64 = 0.25;
const MUCH_IO: f64 = 0.15;
const MUCH_IDLING: f64 = 0.08;
const MUCH_UNTIMED: f64 = 0.2;

fn mean(timer: &Timer) -> f64 {
    timer.time(Stat::Mean).unwrap_or(0.0)
}

pub fn start_up(subject: &Subject<'_>) -> Option<Proposal> {
    let timers = subject.part.timers.iter().filter(|timer| timer.phase == Some(Phase::Init));
    let timer = timers.rev().max_by(|a, b| mean(a).total_cmp(&mean(b)))?;
    let seconds = subject.matters(mean(timer), MUCH_START_UP)?;
    let text = format!("Start-up ({}) takes {}.", timer.name, subject.amount(seconds));
    Some(Proposal::new("start-up", seconds, text, "Try longer runs, or look at how the input is read.").about(timer))
}

/// For timers that are known to be I/O. A run whose I/O was watched has better evidence.
pub fn output(subject: &Subject<'_>) -> Option<Proposal> {
    // The slowest rank's time beyond this is imbalance.
    let of_all = |timer: &Timer| mean(timer) * timer.share_of(subject.run.ranks);
    let timers =
        subject.timers().map(|(_, timer)| timer).filter(|timer| timer.kind == Kind::Io && subject.run.io.is_none());
    let timer = timers.max_by(|a, b| of_all(a).total_cmp(&of_all(b)))?;
    let seconds = subject.matters(of_all(timer), MUCH_IO)?;
    let text = format!("I/O in {} takes {}.", timer.name, subject.amount(seconds));
    let advice = "Try less or rarer I/O, or doing it in parallel or asynchronously.";
    Some(Proposal::new("io", seconds, text, advice).claiming(Claim::Transfers).about(timer))
}

/// What the job would gain if the busiest ranks' work were spread over those that wait for them.
pub fn idle_ranks(subject: &Subject<'_>) -> Option<Proposal> {
    let groups = layout::groups(subject.run);
    let pace = groups.iter().max_by(|a, b| a.busy.total_cmp(&b.busy))?;
    let wasted = |group: &layout::RankGroup<'_>| (pace.busy - group.busy) * f64::from(group.count);
    let seconds =
        subject.matters(groups.iter().map(wasted).sum::<f64>() / f64::from(subject.run.ranks?), MUCH_IDLING)?;
    let (idlest, slowest) =
        (groups.iter().max_by(|a, b| wasted(a).total_cmp(&wasted(b)))?, &pace.components.first()?.name);
    let share = units::percent(1.0 - idlest.busy / subject.run.run_time()?);
    let text = format!(
        "Ranks {} ({}) are idle for {share} of the run, while {} set the pace.",
        idlest.ranks(),
        idlest.names(),
        pace.names()
    );
    let text = if pace.components.len() == 1 { text.replace(" set the", " sets the") } else { text };
    let timers = subject.timers().map(|(_, timer)| timer).filter(|timer| timer.component.as_ref() == Some(slowest));
    let proposal =
        Proposal::new("idle ranks", seconds, text, &format!("Try a layout that gives {slowest} some of those ranks."));
    Some(timers.max_set_by(|a, b| mean(a).total_cmp(&mean(b))).into_iter().take(1).fold(proposal, Proposal::about))
}

pub fn untimed(subject: &Subject<'_>) -> Option<Proposal> {
    let part = subject.part;
    let has_timers = part.timers.len() > 1 && part.timers.iter().all(|timer| timer.gap != Some(Gap::SomeCalls));
    let whole = &part.timers[part.whole.filter(|_| has_timers)?];
    let seconds = subject.matters(whole.exclusive?, MUCH_UNTIMED)?;
    let text = format!("{} is outside every timer, so the report cannot say where it goes.", subject.amount(seconds));
    Some(Proposal::new("untimed", seconds, text, "Try more timers, or a sampling profiler.").about(whole))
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
        assert_eq!(proposed(output, &with(40.0, |timer| (timer.kind, timer.ranks) = (Kind::Io, Some(2)))), None);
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
