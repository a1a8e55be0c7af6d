//! What changed between two runs, or two sets of repeats, and why.

pub(crate) mod changes;
pub(crate) mod remarks;

use itertools::Itertools;
use laggard_model::{Bounds, Diagnostic, Kind, Run, Table, Unit, units};
use laggard_page::{Answer, Axis, Chart, Fill, TimeUnit};

use self::changes::Change;
use self::remarks::{describe_unexplained, elsewhere, unexplained, unmatched};
use crate::Result;
use crate::compare::{self, Sides};
use crate::findings::{Proposal, Stakes};
use crate::statistics::range;

/// A change of less than this share of the run is no change.
pub(crate) const SMALL: f64 = 0.01;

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
