//! Brings each timer of a run to another run's length.
//!
//! A timer whose calls differ grows with the length, and one whose calls do not is left alone. What
//! remains are timers called once that hold the time loop, such as `total`. Of those, only the
//! share that is in the loop is scaled.

use laggard_model::{Kind, Phase, Stat, Timer};

use crate::align::Aligned;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Repeats,
    Once,
    /// Called as often in both runs, or not counted: it may hold timers that repeat.
    MayHold,
}

fn role(first: Option<&Timer>, own: &Timer) -> Role {
    match (first.and_then(|first| first.calls), own.calls) {
        _ if matches!(own.phase, Some(Phase::Init | Phase::Final)) => Role::Once,
        (Some(old), Some(new)) if old != new => Role::Repeats,
        (None, Some(new)) if new > 1.0 => Role::Repeats,
        _ => Role::MayHold,
    }
}

fn time(timer: Option<&Timer>) -> f64 {
    timer.and_then(|timer| timer.time(Stat::Mean)).unwrap_or(0.0)
}

/// Each row's parent. A flat list has none, so there a row goes inside the nearest earlier one that
/// has room for it in both runs. That can be wrong for small timers, but not for what holds the loop.
fn parents(aligned: &Aligned<'_>, run: usize) -> Vec<Option<usize>> {
    let mut open: Vec<(usize, [f64; 2])> = Vec::new();
    let parent = |(at, row): (usize, &crate::align::Row<'_>)| {
        if row.part.structure.is_tree() || row.first().kind == Kind::Umbrella {
            return row.parent;
        }
        let size = [time(row.timers[0]), time(row.timers[run])];
        while open.pop_if(|(_, room)| size[0] > room[0] || size[1] > room[1]).is_some() {}
        let parent = open.last_mut().map(|(outer, room)| {
            *room = [room[0] - size[0], room[1] - size[1]];
            *outer
        });
        open.push((at, size.map(|seconds| 1.01 * seconds)));
        parent
    };
    aligned.rows.iter().enumerate().map(parent).collect()
}

/// By row, the factor for the times of `run`, which is `ratio` times as long as the first run.
pub fn factors(aligned: &Aligned<'_>, run: usize, ratio: f64, ranks: Option<u32>) -> Vec<f64> {
    let (rows, parents) = (&aligned.rows, parents(aligned, run));
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_cached_key(|&row| std::iter::successors(parents[row], |&outer| parents[outer]).count());
    let mut factors = vec![1.0; rows.len()];
    // For each row, its children's time in the first run, in this one, and in this one when scaled.
    let mut inside = vec![[0.0; 3]; rows.len()];
    for at in order.into_iter().rev() {
        let (row, [first_inside, own_inside, scaled_inside]) = (&rows[at], inside[at]);
        let Some(own) = row.timers[run] else { continue };
        let (first_time, own_time) = (time(row.timers[0]), time(Some(own)));
        let is_run_phase = row.part.run_phase == Some(row.id);
        factors[at] = match role(row.timers[0], own) {
            Role::Once => 1.0,
            Role::Repeats => 1.0 / ratio,
            Role::MayHold if own_time <= 0.0 => 1.0,
            Role::MayHold => {
                let holds_loop = is_run_phase || own.calls.is_none() || scaled_inside != own_inside;
                let (first_rest, own_rest) = ((first_time - first_inside).max(0.0), (own_time - own_inside).max(0.0));
                // Nothing says whether the time outside its children is spent in the loop; its growth does.
                let distance = |rest: f64| (rest - first_rest).abs();
                let rest_repeats = holds_loop && (is_run_phase || distance(own_rest / ratio) < distance(own_rest));
                let scaled = scaled_inside + own_rest / if rest_repeats { ratio } else { 1.0 };
                scaled / (own_inside + own_rest)
            }
        };
        if let Some(parent) = parents[at] {
            let times = [first_time, own_time, own_time * factors[at]];
            inside[parent] = std::array::from_fn(|which| inside[parent][which] + times[which]);
        }
    }
    spare_once_only(aligned, run, ranks, &parents, &mut factors);
    factors
}

/// A timer that is started at every step can hold one that runs once, such as writing a restart
/// file. That time is not scaled in the outer timer either.
fn spare_once_only(
    aligned: &Aligned<'_>,
    run: usize,
    ranks: Option<u32>,
    parents: &[Option<usize>],
    factors: &mut [f64],
) {
    let rows = &aligned.rows;
    let is_once = |at: usize| {
        let is_work = |own: &Timer| {
            own.phase == Some(Phase::Run)
                && matches!(own.kind, Kind::Unknown | Kind::Exchange | Kind::Io | Kind::Computation)
        };
        factors[at] == 1.0 && rows[at].timers[run].is_some_and(|own| is_work(own) && own.calls.is_some())
    };
    let run_phase = rows.iter().position(|row| row.part.run_phase == Some(row.id));
    let mut spared = vec![0.0; rows.len()];
    for at in (0..rows.len()).filter(|&at| is_once(at)) {
        let outer = || std::iter::successors(parents[at], |&outer| parents[outer]);
        if !outer().any(is_once) {
            // In a flat list, all that is sure is that it is in the run phase.
            let holders = if rows[at].part.structure.is_tree() { outer().collect() } else { Vec::from_iter(run_phase) };
            for holder in holders {
                let share = rows[at].timers[run]
                    .map_or(0.0, |own| own.share_of(rows[holder].timers[run].and_then(|outer| outer.ranks).or(ranks)));
                spared[holder] += time(rows[at].timers[run]) * share;
            }
        }
    }
    for (at, row) in rows.iter().enumerate().filter(|&(at, _)| spared[at] > 0.0) {
        if let Some(own) =
            row.timers[run].filter(|own| role(row.timers[0], own) == Role::Repeats && time(Some(own)) > spared[at])
        {
            let once = spared[at] / time(Some(own));
            factors[at] = once + (1.0 - once) * factors[at];
        }
    }
}
