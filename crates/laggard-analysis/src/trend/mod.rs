//! Steps and drift in a history of runs.

mod page;
mod segments;
mod shifts;

use itertools::Itertools;
use laggard_model::{Diagnostic, Run, Table, Unit, units};
use laggard_page::{Answer, Axis, Chart, Curve, Point, TimeUnit};

use self::page::{conclude, display, sparkline};
use self::shifts::{Shift, Shifts};
use crate::compare::{self, Comparison, identity};
use crate::{Error, Result};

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
    for alone in histories.extract_if(.., |runs| runs.len() == 1) {
        answer.diagnostics.push(
            Diagnostic::warning("left out of the history: no other run is of its case and size")
                .in_file(alone[0].source()),
        );
    }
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
