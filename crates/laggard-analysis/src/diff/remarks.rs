//! What a ranking of causes leaves out.

use itertools::Itertools;
use laggard_model::{Kind, units};
use laggard_page::TimeUnit;

use super::SMALL;
use super::changes::Change;
use crate::compare::Sides;
use crate::statistics::descending;

/// Of each kind of timer that is on one side only.
const MOST_NAMED: usize = 4;

/// The change less the timers' own. Only means add up, each weighted by its share of the ranks.
/// Rows of a flat list can overlap, so for those this is a lower bound.
pub fn unexplained(sides: &Sides<'_>, changes: &[Change<'_, '_>]) -> Option<f64> {
    let (old, new) = sides.totals();
    let along = |change: &Change<'_, '_>| {
        let share = change.row.first().share_of(sides.comparison.runs[0].ranks);
        if change.row.part.structure.is_tree() {
            return Some(change.blame?.own_mean * share);
        }
        let mean = sides.comparison.growth(change.at, sides.old.clone(), sides.new.clone()).mean?;
        Some(mean * share).filter(|mean| mean * (new - old) > 0.0 && change.row.first().kind != Kind::Umbrella)
    };
    let explained: f64 = changes.iter().filter(|change| change.is_measured).filter_map(along).sum();
    let total =
        sides.comparison.total_row.map(|row| sides.comparison.growth(row, sides.old.clone(), sides.new.clone()));
    let rest = total.and_then(|growth| growth.mean).unwrap_or(new - old) - explained;
    ((new - old).abs() >= SMALL * old).then_some((rest / (new - old)).clamp(0.0, 1.0) * (new - old))
}

pub fn describe_unexplained(sides: &Sides<'_>, unexplained: Option<f64>, unit: TimeUnit) -> Option<String> {
    let (old, new) = sides.totals();
    let (seconds, share) = (unexplained?.abs(), unexplained? / (new - old));
    let is_tree = sides.comparison.runs[0].main().is_some_and(|part| part.structure.siblings_add_up());
    Some(match (share < 0.005, is_tree) {
        (true, true) => "The timers leave none of the change unexplained.".to_owned(),
        (true, false) => "The timers leave none of the change unexplained, though they may overlap.".to_owned(),
        (false, _) => {
            let bound = if is_tree { "" } else { "at least " };
            format!(
                "Unexplained by any timer: {bound}{} ({} of the change).",
                unit.format(seconds),
                units::percent(share)
            )
        }
    })
}

/// The largest change outside the measured time, which is usually in start-up.
pub fn elsewhere(sides: &Sides<'_>, changes: &[Change<'_, '_>], unit: TimeUnit) -> Option<String> {
    let outside = changes.iter().filter(|change| !change.is_measured && change.row.first().phase.is_some());
    let outside = outside.filter(|change| sides.comparison.total_row != Some(change.at));
    let largest = outside.min_by(|a, b| descending(a.seconds().map(f64::abs), b.seconds().map(f64::abs)))?;
    let (old, new) = (unit.format(largest.old?), unit.format(largest.new?));
    (largest.seconds()?.abs() >= SMALL * sides.totals().0)
        .then(|| format!("Outside the time compared, {} went from {old} to {new}.", largest.row.name))
}

pub fn unmatched(changes: &[Change<'_, '_>], unit: TimeUnit) -> Vec<String> {
    let with = |status: &str| {
        let found = changes.iter().filter(|change| change.status() == status);
        found.sorted_by(|a, b| descending(a.new.or(a.old), b.new.or(b.old))).collect_vec()
    };
    let list = |lead: &str, changes: Vec<&Change<'_, '_>>, describe: &dyn Fn(&Change<'_, '_>) -> String| {
        let more = changes.len().checked_sub(MOST_NAMED).filter(|&more| more > 0).map(|more| format!("{more} more"));
        let named = changes.iter().take(MOST_NAMED).map(|change| describe(change)).chain(more).join(", ");
        (!changes.is_empty()).then(|| format!("{lead}: {named}."))
    };
    let timed = |change: &Change<'_, '_>| {
        format!("{} ({})", change.row.name, unit.format(change.new.or(change.old).unwrap_or(0.0)))
    };
    let renamed = |change: &Change<'_, '_>| {
        let last = change.row.timers.iter().flatten().next_back().map_or("", |timer| &timer.name);
        format!("{} is now {last}", change.row.name)
    };
    let (appeared, vanished) = (with("appeared"), with("vanished"));
    let hint = (!appeared.is_empty() && !vanished.is_empty()).then(|| "--rename OLD=NEW matches timers.".to_owned());
    let lines = [
        list("Only in the new run", appeared, &timed),
        list("Only in the old run", vanished, &timed),
        hint,
        list("Renamed", with("renamed"), &renamed),
        list("Moved in the tree", with("moved"), &|change| change.row.name.to_string()),
    ];
    lines.into_iter().flatten().collect()
}
