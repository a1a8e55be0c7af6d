//! Finds what may be nested in a row of a flat list that is in order of first use.
//!
//! A timer is first used while its parent runs, so a row's descendants come straight after it. They
//! are no larger than it in any run, and the large ones are called at least as often. That does not
//! give a tree, since timers with several callers fit nowhere. It is enough to see that a row's
//! change is already that of the rows inside it, which is all that a ranking needs.

use itertools::Itertools;
use laggard_model::{Kind, Stat, Timer};

/// Allows for the rounding of printed times.
const SLACK: f64 = 1.005;
/// A row of this share of the outer one's time is called whenever that is.
const LARGE: f64 = 0.1;
/// Less than this share of a row's change is as likely to be a neighbour's as a child's.
const CONVINCING: f64 = 0.5;
/// A row that changes this much more than the outer one is its neighbour.
const MOST_CHANGE: f64 = 1.2;
/// Keeps the work in step with the number of rows.
const MOST_FOLLOWING: usize = 1000;

/// A row's timer in two runs, and its change in rank-seconds.
pub struct Row<'a> {
    pub timers: [&'a Timer; 2],
    pub change: f64,
}

fn rank_seconds(timer: &Timer) -> f64 {
    timer.time(Stat::Mean).unwrap_or(0.0) * f64::from(timer.ranks.unwrap_or(1))
}

impl Row<'_> {
    fn may_hold(&self, inner: &Row<'_>) -> bool {
        self.timers.iter().zip(inner.timers).all(|(outer, inner)| {
            let share = rank_seconds(inner) / rank_seconds(outer);
            let is_rarer = inner.calls.zip(outer.calls).is_some_and(|(inner, outer)| inner < 0.9 * outer);
            share <= SLACK && !(share > LARGE && is_rarer)
        })
    }
}

/// The fraction of `rows[0]`'s change that the rows which may be inside it account for.
pub fn explained(rows: &[Row<'_>]) -> f64 {
    let Some((outer, following)) = rows.split_first().filter(|(outer, _)| outer.change != 0.0) else { return 0.0 };
    let size = |row: &Row<'_>| rank_seconds(row.timers[usize::from(outer.change > 0.0)]);
    let following = following.iter().take(MOST_FOLLOWING).filter(|row| row.timers[0].kind != Kind::Umbrella);
    let inside = following
        .take_while(|row| outer.may_hold(row))
        .filter(|row| (0.001..=MOST_CHANGE).contains(&(row.change / outer.change)));
    // Those that change most for their size go first, for as long as there is room for them.
    let (mut room, mut share) = (SLACK * size(outer), 0.0);
    for row in inside.sorted_by(|a, b| (b.change.abs() / size(b)).total_cmp(&(a.change.abs() / size(a)))) {
        if size(row) <= room {
            room -= size(row);
            share += row.change / outer.change;
        }
    }
    if share < CONVINCING { 0.0 } else { share.min(1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows of old time, new time and calls.
    fn first_explained(rows: &[(f64, f64, f64)]) -> f64 {
        let timer = |mean, calls| Timer { mean: Some(mean), calls: Some(calls), ..Timer::default() };
        let timers = rows.iter().map(|&(old, new, calls)| [timer(old, calls), timer(new, calls)]).collect_vec();
        explained(
            &timers
                .iter()
                .zip(rows)
                .map(|([old, new], row)| Row { timers: [old, new], change: row.1 - row.0 })
                .collect_vec(),
        )
    }

    #[test]
    fn a_parent_is_explained_by_the_child_that_changed() {
        assert_eq!(first_explained(&[(100.0, 120.0, 1.0), (50.0, 50.0, 10.0), (30.0, 50.0, 10.0)]), 1.0);
    }

    #[test]
    fn smaller_neighbours_that_did_not_change_explain_nothing() {
        assert_eq!(first_explained(&[(100.0, 120.0, 1.0), (60.0, 60.5, 1.0), (40.0, 40.0, 1.0)]), 0.0);
    }

    #[test]
    fn nothing_after_a_larger_or_rarer_row_is_inside() {
        assert_eq!(first_explained(&[(100.0, 120.0, 5.0), (200.0, 200.0, 5.0), (30.0, 50.0, 5.0)]), 0.0);
        assert_eq!(first_explained(&[(100.0, 120.0, 5.0), (30.0, 50.0, 1.0)]), 0.0);
    }
}
