//! Steps and drift in a history of runs.

mod segments;
mod shifts;

use itertools::Itertools;
use laggard_model::{Answer, Axis, Chart, Curve, Diagnostic, Point, Run, Table, TimeUnit, Unit, units};

use self::shifts::{Shift, Shifts};
use crate::compare::{self, Comparison, identity};
use crate::diff::describe_ratio;
use crate::statistics::{median, range};
use crate::{Error, Result};

const SPARKLINE_WIDTH: usize = 60;
/// A step needs two runs on each side.
const FEWEST_FOR_A_STEP: usize = 4;
/// Timers shown for each step, and drawn besides the total.
const MOST_CAUSES: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub compare: compare::Options,
    /// Takes all runs for one history, whatever their cases and sizes.
    pub one_series: bool,
    /// How many shifts to put on the page.
    pub top: Option<usize>,
    pub unit: TimeUnit,
}

/// The answer, and a chart of each history.
pub fn trend(runs: &[Run], options: &Options) -> Result<(Answer, Vec<Chart>)> {
    let mut answer = Answer::default();
    let mut histories: Vec<Vec<&Run>> = Vec::new();
    for run in runs {
        let fault =
            if run.complete { options.compare.measure.time(run).err() } else { Some("it is incomplete".to_owned()) };
        let is_alike = |others: &&mut Vec<&Run>| {
            options.one_series || identity(others[0]) == identity(run) && others[0].format == run.format
        };
        match (fault, histories.iter_mut().find(is_alike)) {
            (Some(cause), _) => answer
                .diagnostics
                .push(Diagnostic::warning(format!("left out of the history: {cause}")).in_file(run.source())),
            (None, Some(others)) => others.push(run),
            (None, None) => histories.push(vec![run]),
        }
    }
    let count = histories.len();
    histories.retain(|runs| runs.len() > 1);
    if histories.is_empty() {
        return Err(Error(
            "a history needs two runs or more of one case and size; --one-series joins unlike runs".to_owned(),
        ));
    } else if count > 1 {
        let text = format!("the runs are of {count} cases or sizes, each its own history; --one-series joins them");
        answer.diagnostics.push(Diagnostic::note(text));
    }
    let charts = histories.into_iter().map(|runs| trend_of(runs, options, &mut answer)).try_collect()?;
    Ok((answer, charts))
}

fn trend_of(mut runs: Vec<&Run>, options: &Options, answer: &mut Answer) -> Result<Chart> {
    let is_dated = runs.iter().all(|run| run.date.is_some());
    runs.sort_by_key(|run| run.date.as_ref().filter(|_| is_dated));
    let name = crate::series::place(runs.iter().copied());
    let comparison = Comparison::new(runs, &options.compare)?;
    let (shifts, runs) = (shifts::find(&comparison, &options.compare.selection), &comparison.runs);
    let size = runs[0].ranks.filter(|_| runs.iter().map(|run| run.ranks).all_equal());
    let size = size.map_or(String::new(), |ranks| format!(" on {}", units::plural(ranks as usize, "rank")));
    answer.title(format!(
        "{name}: {} runs{size}, from {} to {}",
        runs.len(),
        runs[0].label,
        runs[runs.len() - 1].label
    ));
    conclude(&comparison, &shifts, options.unit, answer);
    answer.heading(sparkline(&comparison.totals, options.unit));
    display(&comparison, &shifts, options, answer);
    let order =
        if is_dated { "Runs are in the order of their dates." } else { "Runs are in the order of their paths." };
    answer.note(format!("{order} {}", comparison.small_print()));

    let history = runs.iter().zip(&comparison.totals).collect_vec();
    answer.add_table(
        Table::of("history", &history)
            .text("run", |(run, _)| &run.label)
            .text("source", |(run, _)| run.source())
            .maybe_text("date", |(run, _)| run.date.as_ref())
            .integer("ranks", |(run, _)| run.ranks)
            .seconds("time", |(_, time)| **time)
            .build(),
    );
    answer.add_table(table("shifts", &comparison, &shifts.steps).build());
    let drifts = table("drifts", &comparison, &shifts.drifts).text("last_run", |drift| &runs[drift.runs.end - 1].label);
    answer.add_table(drifts.build());
    Ok(chart(name, &comparison, &shifts, options.unit))
}

fn name<'c>(comparison: &'c Comparison<'_>, shift: &Shift) -> &'c str {
    shift.row.map_or(comparison.total_name(), |row| &comparison.aligned.rows[row].name)
}

fn table<'t>(
    title: &str,
    comparison: &'t Comparison<'_>,
    shifts: &'t [Shift],
) -> laggard_model::TableBuilder<'t, Shift> {
    Table::of(title, shifts)
        .text("run", |shift| &comparison.runs[shift.runs.start].label)
        .text("source", |shift| comparison.runs[shift.runs.start].source())
        .text("timer", |shift| name(comparison, shift))
        .text("path", |shift| shift.row.map_or(comparison.total_name(), |row| &comparison.aligned.rows[row].path))
        .real("ratio", Unit::Ratio, |shift| shift.after / shift.before)
        .seconds("before", |shift| shift.before)
        .seconds("after", |shift| shift.after)
        .seconds("change", |shift| shift.after - shift.before)
}

fn size(shift: &Shift) -> f64 {
    (shift.after - shift.before).abs()
}

fn conclude(comparison: &Comparison<'_>, shifts: &Shifts, unit: TimeUnit, answer: &mut Answer) {
    fn largest(shifts: &[Shift]) -> Option<&Shift> {
        shifts.iter().max_by(|a, b| (a.row.is_some().cmp(&b.row.is_some())).then(size(a).total_cmp(&size(b))))
    }
    let (runs, totals) = (&comparison.runs, &comparison.totals);
    let describe = |shift: &Shift| {
        format!(
            "{} ({} to {})",
            describe_ratio(shift.after / shift.before),
            unit.format(shift.before),
            unit.format(shift.after)
        )
    };
    if let Some(step) = largest(&shifts.steps) {
        let text =
            format!("From {} on, {} is {}.", runs[step.runs.start].label, name(comparison, step), describe(step));
        answer.conclude("step", Some(step.after - step.before), text);
    }
    if let Some(drift) = largest(&shifts.drifts) {
        let text =
            format!("Over {} runs, {} drifts to {}.", drift.runs.len(), name(comparison, drift), describe(drift));
        answer.conclude("drift", Some(drift.after - drift.before), text);
    }
    if runs.len() < FEWEST_FOR_A_STEP {
        answer.text(format!("Telling a step from noise takes {FEWEST_FOR_A_STEP} runs; `laggard diff` compares two."));
    } else if shifts.steps.is_empty() && shifts.drifts.is_empty() {
        answer.text(format!("No step and no drift. Runs vary by about {}.", units::percent(shifts.noise)));
    }
    let (latest, before) =
        (totals[totals.len() - 1], median(totals.iter().rev().skip(1).take(3).copied()).unwrap_or(0.0));
    if runs.len() >= FEWEST_FOR_A_STEP
        && (latest / before).ln().abs() > (5.0 * shifts.noise).max(0.02)
        && shifts.steps.iter().all(|step| step.runs.start + 3 < runs.len())
    {
        let text = format!(
            "The latest run is {} than those before it; one run may be an outlier.",
            describe_ratio(latest / before)
        );
        answer.conclude(
            "latest",
            Some(latest - before),
            text.replace("slow than", "slow as").replace("fast than", "fast as"),
        );
    }
}

/// Each bar is the median of its runs.
fn sparkline(times: &[f64], unit: TimeUnit) -> String {
    let bars = times
        .chunks(times.len().div_ceil(SPARKLINE_WIDTH))
        .filter_map(|runs| median(runs.iter().copied()))
        .collect_vec();
    let Some(extent) = range(bars.iter().copied()) else { return String::new() };
    // A history that varies by less than 5% does not fill the height.
    let height =
        |time: &f64| (7.0 * (time - extent.low) / (extent.high - extent.low).max(0.05 * extent.low)).round() as usize;
    let line: String = bars.iter().map(|time| ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][height(time).min(7)]).collect();
    format!("{line} {}–{}", units::significant(unit.convert(extent.low)), unit.format(extent.high))
}

fn display(comparison: &Comparison<'_>, shifts: &Shifts, options: &Options, answer: &mut Answer) {
    for (heading, all) in [("step at", &shifts.steps), ("drift from", &shifts.drifts)] {
        let at_one_run = all.chunk_by(|a, b| heading == "drift from" || a.runs.start == b.runs.start);
        let each = options.top.unwrap_or(MOST_CAUSES);
        let chosen = at_one_run
            .flat_map(|shifts| shifts.iter().enumerate().filter(|(at, shift)| *at < each || shift.row.is_none()));
        let largest = chosen
            .map(|(_, shift)| shift)
            .sorted_by(|a, b| size(b).total_cmp(&size(a)))
            .take(options.top.unwrap_or(12));
        let shown = largest.sorted_by_key(|shift| shift.runs.start).collect_vec();
        if !shown.is_empty() {
            answer.display(
                Table::of(heading, &shown)
                    .text(heading, |shift| &comparison.runs[shift.runs.start].label)
                    .text("timer", |shift| name(comparison, shift))
                    .seconds("before", |shift| shift.before)
                    .seconds("after", |shift| shift.after)
                    .real("ratio", Unit::Ratio, |shift| shift.after / shift.before)
                    .build(),
            );
        }
        if shown.len() < all.len() {
            answer.note(format!("{} more with --top.", all.len() - shown.len()));
        }
    }
}

fn chart(title: String, comparison: &Comparison<'_>, shifts: &Shifts, unit: TimeUnit) -> Chart {
    let curve = |name: &str, time: &dyn Fn(usize) -> Option<f64>| {
        let point = |run: usize| Some(Point { x: (run + 1) as f64, y: unit.convert(time(run)?), spread: None });
        Curve {
            name: name.to_owned(),
            points: (0..comparison.runs.len()).filter_map(point).collect(),
            ..Curve::default()
        }
    };
    let ends = |segment: &segments::Segment| [(segment.runs.start + 1, segment.start), (segment.runs.end, segment.end)];
    let guide = shifts.segments.iter().flat_map(ends).map(|(run, log)| (run as f64, unit.convert(log.exp()))).collect();
    let total = Curve { guide, ..curve(comparison.total_name(), &|run| Some(comparison.totals[run])) };
    let largest_first = shifts.steps.iter().chain(&shifts.drifts).sorted_by(|a, b| size(b).total_cmp(&size(a)));
    let causes = largest_first.filter_map(|shift| shift.row).unique().take(MOST_CAUSES);
    let causes = causes.map(|row| {
        curve(&comparison.aligned.rows[row].name, &|run| comparison.time(row, run, comparison.measure.stat))
    });
    let curves = std::iter::once(total).chain(causes).collect_vec();
    // A small timer's step would not show beside the total on a linear axis.
    let logarithmic =
        curves.iter().flat_map(|curve| &curve.points).any(|point| point.y < 0.1 * unit.convert(comparison.totals[0]));
    Chart {
        title,
        x: Axis { label: "run".to_owned(), ..Axis::default() },
        y: Axis { label: format!("time ({})", unit.symbol()), logarithmic, ticks: Vec::new() },
        curves,
        guide_name: "fitted level".to_owned(),
        ..Chart::default()
    }
}
