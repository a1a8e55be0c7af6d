//! What changed between two runs, or two sets of repeats, and why.

pub(crate) mod changes;

use itertools::Itertools;
use laggard_model::{Answer, Axis, Bounds, Chart, Diagnostic, Fill, Kind, Run, Table, TimeUnit, Unit, units};

use self::changes::Change;
use crate::Result;
use crate::compare::{self, Sides};
use crate::findings::{Proposal, Stakes};
use crate::statistics::{descending, range};

/// A change of less than this share of the run is no change.
pub(crate) const SMALL: f64 = 0.01;
/// Of each kind of timer that is on one side only.
const MOST_NAMED: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub compare: compare::Options,
    /// How many timers to put on the page.
    pub top: Option<usize>,
    pub unit: TimeUnit,
}

/// Such as `12% slower`, or `2.4 times as long`.
pub(crate) fn describe_ratio(ratio: f64) -> String {
    match ratio {
        2.0.. => format!("{ratio:.1} times as slow"),
        1.0.. => format!("{} slower", units::percent(ratio - 1.0)),
        0.5.. => format!("{} faster", units::percent(1.0 - ratio)),
        _ => format!("{:.1} times as fast", 1.0 / ratio),
    }
}

pub fn diff(old: &[Run], new: &[Run], options: &Options) -> Result<(Answer, Vec<Chart>)> {
    let sides = Sides::new(old.iter().collect(), new.iter().collect(), &options.compare)?;
    let changes = changes::rank(&sides, &options.compare.selection);
    let (old_time, new_time) = sides.totals();
    let least = (0.002 * old_time).max(0.02 * (new_time - old_time).abs());
    let is_cause = |change: &&Change<'_, '_>| {
        change.is_measured && change.blame.is_some_and(|blame| blame.is_cause() && blame.own.abs() >= least)
    };
    let causes = changes.iter().filter(is_cause).collect_vec();
    let mut answer = Answer::default();
    answer.diagnostics.extend(sides.differences().into_iter().map(Diagnostic::warning));
    conclude(&sides, &causes, options.unit, &mut answer);

    let is_asked_for = !options.compare.selection.is_everything();
    let shown = if is_asked_for { changes.iter().collect() } else { causes.clone() };
    let shown = &shown[..shown.len().min(options.top.unwrap_or(10))];
    display(&sides, shown, &mut answer);
    let unexplained = unexplained(&sides, &changes).filter(|_| !is_asked_for);
    let remarks = [describe_unexplained(&sides, unexplained, options.unit), elsewhere(&sides, &changes, options.unit)];
    remarks.into_iter().flatten().chain(unmatched(&changes, options.unit)).for_each(|text| answer.text(text));
    let own =
        shown.iter().any(|change| differs_from_own(change)).then(|| "own: less nested timers and waiting.".to_owned());
    answer.note([Some(sides.comparison.small_print()), sides.repeats_note(), own].into_iter().flatten().join(" "));

    answer.add_table(changes::table(&changes));
    answer.add_table(summary(&sides, unexplained));
    Ok((answer, vec![chart(&sides, shown, options.unit)]))
}

fn conclude(sides: &Sides<'_>, causes: &[&Change<'_, '_>], unit: TimeUnit, answer: &mut Answer) {
    let (old, new) = sides.totals();
    let times = format!("{} against {}", unit.format(new), unit.format(old));
    let per = match sides.comparison.lengths.basis {
        _ if sides.comparison.lengths.describe().is_none() => "",
        "day" => " per simulated day",
        _ => " per step",
    };
    let spread = |runs: &std::ops::Range<usize>| range(sides.comparison.totals[runs.clone()].iter().copied());
    let overlap = spread(&sides.old).zip(spread(&sides.new)).is_some_and(|(a, b)| a.low <= b.high && b.low <= a.high);
    if (new - old).abs() < SMALL * old {
        answer.title(format!("The new run takes the same time{per}: {times}."));
    } else {
        let noise = if overlap { ", which is within the spread of the repeats" } else { "" };
        let text = format!("The new run is {}{per}: {times}{noise}.", describe_ratio(new / old));
        answer.title(&text);
    }
    let is_slower = new - old >= SMALL * old && !overlap;
    let propose = |cause: &&Change<'_, '_>| {
        let own = cause.own().filter(|&own| is_slower && own >= (0.1 * (new - old)).max(0.5 * SMALL * old))?;
        let (name, why) = (sides.comparison.aligned.unique_name(cause.at), cause.why()?);
        let text =
            format!("{name} went from {} to {}, through {why}.", unit.format(cause.old?), unit.format(cause.new?));
        let timer = cause.row.timers.iter().flatten().next_back()?;
        let advice = match why {
            "more calls" => "Look for what calls it more often: settings, or slower convergence.",
            "more imbalance" => "Look at the decomposition, and at its slowest rank's node.",
            "waiting" => "Look for what its ranks wait for.",
            _ if timer.kind == Kind::Io => "Look at the amount of I/O, and repeat the run: file systems vary.",
            _ => "Look for changes in its code, its input or the machine.",
        };
        Some(Proposal::new("slower", own, text, advice).about(timer))
    };
    // The change itself bounds what undoing any of it can save.
    let stakes = Stakes { time: new, budget: new - old, ..Stakes::of(sides.comparison.runs[sides.new.start], unit) };
    answer.report(stakes.choose(causes.iter().filter_map(propose)));
}

fn differs_from_own(change: &Change<'_, '_>) -> bool {
    change.blame.is_some_and(|blame| blame.own.abs() < 0.95 * blame.seconds.abs())
}

fn display(sides: &Sides<'_>, shown: &[&Change<'_, '_>], answer: &mut Answer) {
    if shown.is_empty() {
        return;
    }
    let has_own = shown.iter().any(|change| differs_from_own(change));
    answer.display(
        Table::of("changes", shown)
            .text("timer", |change| sides.comparison.aligned.unique_name(change.at))
            .seconds("old", |change| change.old)
            .optional()
            .seconds("new", |change| change.new)
            .optional()
            .seconds("change", |change| change.seconds())
            .seconds("own", |change| change.own().filter(|_| has_own))
            .real("ratio", Unit::Ratio, |change| change.ratio())
            .maybe_text("why", |change| change.why())
            .build(),
    );
}

/// The change less the timers' own. Only means add up, each weighted by its share of the ranks.
/// Rows of a flat list can overlap, so for those this is a lower bound.
fn unexplained(sides: &Sides<'_>, changes: &[Change<'_, '_>]) -> Option<f64> {
    let (old, new) = sides.totals();
    let share_of_ranks = |change: &Change<'_, '_>| {
        let ranks = change.row.first().ranks.filter(|_| change.row.first().gap.is_none());
        ranks.zip(sides.comparison.runs[0].ranks).map_or(1.0, |(own, all)| (f64::from(own) / f64::from(all)).min(1.0))
    };
    let counted = changes.iter().filter(|change| change.is_measured);
    let counted =
        counted.filter(|change| change.row.part.structure.is_tree() || change.row.first().kind != Kind::Umbrella);
    let explained: f64 = counted.filter_map(|change| Some(change.blame?.own_mean * share_of_ranks(change))).sum();
    let total =
        sides.comparison.total_row.map(|row| sides.comparison.growth(row, sides.old.clone(), sides.new.clone()));
    let rest = total.and_then(|growth| growth.mean).unwrap_or(new - old) - explained;
    ((new - old).abs() >= SMALL * old).then_some((rest / (new - old)).clamp(0.0, 1.0) * (new - old))
}

fn describe_unexplained(sides: &Sides<'_>, unexplained: Option<f64>, unit: TimeUnit) -> Option<String> {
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
fn elsewhere(sides: &Sides<'_>, changes: &[Change<'_, '_>], unit: TimeUnit) -> Option<String> {
    let outside = changes.iter().filter(|change| !change.is_measured && change.row.first().phase.is_some());
    let outside = outside.filter(|change| sides.comparison.total_row != Some(change.at));
    let largest = outside.min_by(|a, b| descending(a.seconds().map(f64::abs), b.seconds().map(f64::abs)))?;
    let (old, new) = (unit.format(largest.old?), unit.format(largest.new?));
    (largest.seconds()?.abs() >= SMALL * sides.totals().0)
        .then(|| format!("Outside the time compared, {} went from {old} to {new}.", largest.row.name))
}

fn unmatched(changes: &[Change<'_, '_>], unit: TimeUnit) -> Vec<String> {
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

fn summary(sides: &Sides<'_>, unexplained: Option<f64>) -> Table {
    let (comparison, (old, new)) = (&sides.comparison, sides.totals());
    Table::of("summary", &[()])
        .text("timer", |()| comparison.total_name())
        .seconds("old", |()| old)
        .seconds("new", |()| new)
        .seconds("change", |()| new - old)
        .real("ratio", Unit::Ratio, |()| new / old)
        .seconds("unexplained", |()| unexplained)
        .text("per", |()| comparison.lengths.basis)
        .real("length_ratio", Unit::Ratio, |()| comparison.lengths.ratios[sides.new.start])
        .integer("old_runs", |()| Some(sides.old.len()))
        .integer("new_runs", |()| Some(sides.new.len()))
        .integer("old_ranks", |()| comparison.runs[0].ranks)
        .integer("new_ranks", |()| comparison.runs[sides.new.start].ranks)
        .build()
}

/// A bar for the whole change, and one for each timer's own.
fn chart(sides: &Sides<'_>, shown: &[&Change<'_, '_>], unit: TimeUnit) -> Chart {
    let (old, new) = sides.totals();
    let own = shown
        .iter()
        .filter_map(|change| Some((sides.comparison.aligned.unique_name(change.at).to_string(), change.own()?)));
    let bars = std::iter::once((sides.comparison.total_name().to_owned(), new - old)).chain(own).collect_vec();
    let fill = |name: &str, is_slower: bool| {
        let bar = |(at, (_, seconds)): (usize, &(String, f64))| {
            let (length, middle) = (unit.convert(*seconds), -(at as f64));
            let across = Bounds { low: length.min(0.0), high: length.max(0.0) };
            ((length > 0.0) == is_slower).then_some((across, Bounds { low: middle - 0.35, high: middle + 0.35 }))
        };
        Fill { name: name.to_owned(), rectangles: bars.iter().enumerate().filter_map(bar).collect() }
    };
    let ticks = bars.iter().enumerate().map(|(at, (name, _))| (-(at as f64), name.clone())).collect();
    Chart {
        title: format!("The new run is {}", describe_ratio(new / old)),
        x: Axis { label: format!("change ({})", unit.symbol()), ..Axis::default() },
        y: Axis { ticks, ..Axis::default() },
        fills: vec![fill("faster", false), fill("slower", true)],
        ..Chart::default()
    }
}
