//! Ranks that hold the others up.

use itertools::Itertools;
use laggard_model::{Gap, Kind, Timer};

use super::{Claim, LEAST_SHARE, Proposal, Subject};
use crate::blame::communicates;
use crate::{layout, ranks};

/// A timer with this much of another's imbalance and less time is the more exact place to look.
const MOST_OF_IT: f64 = 0.7;

pub fn proposals(subject: &Subject<'_>) -> Vec<Proposal> {
    let usage = &subject.run.usage;
    if usage.ranks.is_empty() && usage.summary.is_none() {
        return uneven_timer(subject).into_iter().collect();
    }
    let matters = |proposal: &Proposal| proposal.finding.seconds >= Some(LEAST_SHARE * subject.elapsed);
    ranks::proposals(subject.run, subject.unit).into_iter().filter(matters).collect()
}

fn may_wait(timer: &Timer) -> bool {
    matches!(timer.kind, Kind::Wait | Kind::Mpi) || communicates(&timer.name)
}

/// The slowest rank's time beyond what each would have if the timer's ranks shared the work evenly.
fn excess(timer: &Timer, job_ranks: Option<u32>) -> Option<f64> {
    let is_alone = timer.ranks == Some(1) && timer.gap.is_none();
    Some(timer.max? - timer.mean? / if is_alone { f64::from(job_ranks?) } else { 1.0 })
}

fn uneven_timer(subject: &Subject<'_>) -> Option<Proposal> {
    let Subject { run, part, unit, .. } = *subject;
    let groups = layout::groups(run);
    // Where most of a timer is done by some of its ranks, the others have another job and not less of the same.
    let children = part.children();
    let is_divided = |id: usize, timer: &Timer| {
        children[id]
            .iter()
            .map(|&child| &part.timers[child])
            .any(|child| child.ranks < timer.ranks && child.mean > timer.mean.map(|mean| 0.5 * mean))
    };
    let works = |&(id, timer): &(usize, &Timer)| {
        let is_in_wait = part.ancestors(id).chain([id]).any(|outer| may_wait(&part.timers[outer]));
        !is_in_wait && timer.kind != Kind::Umbrella && timer.gap != Some(Gap::SomeCalls) && !is_divided(id, timer)
    };
    let uneven =
        subject.timers().filter(works).filter_map(|(_, timer)| Some((timer, excess(timer, run.ranks)?))).collect_vec();
    let uneven =
        uneven.into_iter().filter(|(timer, excess)| !layout::arrives_early(&groups, timer, *excess)).collect_vec();
    let &(outer, most) = uneven.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let alike =
        uneven.iter().filter(|(timer, excess)| *excess >= MOST_OF_IT * most && timer.max_rank == outer.max_rank);
    let &(timer, seconds) = alike.rev().min_by(|a, b| a.0.max.unwrap_or(0.0).total_cmp(&b.0.max.unwrap_or(0.0)))?;
    subject.matters(seconds, LEAST_SHARE)?;

    let who = timer.max_rank.map_or("the slowest rank".to_owned(), |rank| format!("rank {rank}"));
    let (name, max, mean) = (&timer.name, unit.format(timer.max?), unit.format(timer.mean?));
    let sharers = f64::from(timer.ranks.unwrap_or(1));
    let is_serial = timer.ranks == Some(1) || sharers >= 4.0 && timer.max? > 0.7 * sharers * timer.mean?;
    let waiting = waiting_for(subject, timer, seconds)
        .map_or(String::new(), |wait| format!(", and the others wait in {}", wait.name));
    let proposal = if is_serial {
        let text = format!("{name} is serial work: {who} alone spends {max} in it{waiting}.");
        Proposal::new("serial", seconds, text, "Try to share it among the ranks, or to overlap it with their work.")
    } else {
        let text = format!("Load imbalance in {name}: {who} takes {max} against a mean of {mean}{waiting}.");
        Proposal::new(
            "imbalance",
            seconds,
            text,
            "Try another decomposition; if that rank is always the slowest, suspect its node.",
        )
    };
    Some(proposal.claiming(Claim::Waiting).about(timer))
}

/// A timer in which the slow rank spends least, and the others about as much more as it lags.
fn waiting_for<'a>(subject: &Subject<'a>, slow: &Timer, lag: f64) -> Option<&'a Timer> {
    let saved = |timer: &Timer| timer.mean.zip(timer.min).map_or(0.0, |(mean, min)| mean - min);
    let fits = |timer: &&Timer| may_wait(timer) && timer.min_rank == slow.max_rank && saved(timer) >= 0.3 * lag;
    subject.timers().map(|(_, timer)| timer).filter(fits).max_by(|a, b| saved(a).total_cmp(&saved(b)))
}

#[cfg(test)]
mod tests {
    use super::super::testing::{proposed, run, with_useful};
    use super::*;

    #[test]
    fn imbalance_names_the_work_and_where_the_others_wait() {
        let mut uneven = run(&[("radiation", [60.0, 70.0, 90.0]), ("global sum", [10.0, 30.0, 55.0])]);
        assert_eq!(proposed(proposals, &uneven), Some(("imbalance", 20.0)));
        uneven.parts[0].timers[2].min_rank = Some(3);
        let text = &proposals(&Subject::of(&uneven, Default::default()).unwrap())[0].finding.text;
        assert!(text.contains("radiation: rank 3") && text.ends_with("wait in global sum."), "{text}");
    }

    #[test]
    fn uneven_waiting_alone_is_not_imbalance() {
        assert_eq!(
            proposed(proposals, &run(&[("work", [69.0, 70.0, 71.0]), ("halo update", [5.0, 15.0, 30.0])])),
            None
        );
    }

    #[test]
    fn work_on_one_rank_is_serial_unless_that_is_all_the_job_has() {
        let mut serial = run(&[("write", [32.0; 3])]);
        serial.parts[0].timers[1].ranks = Some(1);
        assert_eq!(proposed(proposals, &serial), Some(("serial", 30.0)));
        serial.ranks = Some(1);
        assert_eq!(proposed(proposals, &serial), None);
    }

    #[test]
    fn a_straggler_must_cost_enough() {
        let with_extra = |extra| with_useful(run(&[]), move |rank| if rank == 5 { 60.0 + extra } else { 60.0 });
        assert_eq!(proposed(proposals, &with_extra(30.0)), Some(("straggler", 30.0)));
        assert_eq!(proposed(proposals, &with_extra(4.0)), None);
    }
}
