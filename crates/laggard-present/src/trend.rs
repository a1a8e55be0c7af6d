//! A history in words, as a sparkline and as a chart.

use itertools::Itertools;
use laggard_analysis::measures::segments::Segment;
use laggard_analysis::measures::shifts::Shift;
use laggard_analysis::policy::SHORTEST_HISTORY;
use laggard_analysis::trend::History;
use laggard_model::statistics::{median, range};
use laggard_model::{Table, TableBuilder, Unit, units};
use laggard_page::{Answer, Axis, Chart, Curve, Point};

use crate::{Style, findings, words};

/// Timers shown for each step, and drawn besides the total.
const MOST_CAUSES: usize = 3;
const SPARKLINE_WIDTH: usize = 60;

pub fn answer(histories: &[History<'_>], style: Style) -> Answer {
    let mut answer = Answer::default();
    for history in histories {
        describe(history, style, &mut answer);
        let (runs, shifts) = (&history.basis.runs, &history.shifts);
        answer.add_table(
            Table::of("history", &runs.iter().zip(&history.basis.totals).collect_vec())
                .text("run", |(run, _)| &run.label)
                .text("source", |(run, _)| run.source())
                .maybe_text("date", |(run, _)| run.date.as_ref())
                .integer("ranks", |(run, _)| run.ranks)
                .seconds("time", |(_, time)| **time)
                .build(),
        );
        answer.add_table(table("shifts", history, &shifts.steps).build());
        answer.add_table(
            table("drifts", history, &shifts.drifts).text("last_run", |drift| &runs[drift.runs.end - 1].label).build(),
        );
    }
    answer
}

fn describe(history: &History<'_>, style: Style, answer: &mut Answer) {
    let (basis, runs, shifts) = (&history.basis, &history.basis.runs, &history.shifts);
    let size = words::counted(runs[0].ranks.filter(|_| runs.iter().map(|run| run.ranks).all_equal()), "rank");
    let (size, first, last) = (size.map_or(String::new(), |size| format!(" on {size}")), runs[0], runs[runs.len() - 1]);
    answer.title(format!("{}: {} runs{size}, from {} to {}", history.name, runs.len(), first.label, last.label));
    if !history.is_long_enough() {
        answer.text(format!("Telling a step from noise takes {SHORTEST_HISTORY} runs; `laggard diff` compares two."));
    } else if shifts.steps.is_empty() && shifts.drifts.is_empty() {
        answer.text(format!("No step and no drift. Runs vary by about {}.", units::percent(shifts.noise)));
    }
    findings::state(&history.findings, style, answer);
    answer.heading(sparkline(&basis.totals, style));
    display(history, "step at", shifts.steps.chunk_by(|a, b| a.runs.start == b.runs.start), style, answer);
    display(history, "drift from", [&shifts.drifts[..]].into_iter(), style, answer);
    let order = format!("Runs are in the order of their {}.", if history.is_dated { "dates" } else { "paths" });
    answer.note(words::paragraph([Some(order), Some(words::measure(basis)), words::lengths(&basis.lengths)]));
}

/// Each bar is the median of its runs.
fn sparkline(times: &[f64], style: Style) -> String {
    let bars = times
        .chunks(times.len().div_ceil(SPARKLINE_WIDTH))
        .filter_map(|runs| median(runs.iter().copied()))
        .collect_vec();
    let Some(extent) = range(bars.iter().copied()) else { return String::new() };
    // A history that varies by less than 5% does not fill the height.
    let height =
        |time: &f64| (7.0 * (time - extent.low) / (extent.high - extent.low).max(0.05 * extent.low)).round() as usize;
    let line: String = bars.iter().map(|time| ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][height(time).min(7)]).collect();
    format!("{line} {}–{}", units::significant(style.unit.convert(extent.low)), style.time(extent.high))
}

/// Of each set of shifts that come together, the total and the first few causes.
fn display<'s>(
    history: &History<'_>,
    heading: &str,
    sets: impl Iterator<Item = &'s [Shift]> + Clone,
    style: Style,
    answer: &mut Answer,
) {
    let (all, each) = (sets.clone().map(<[_]>::len).sum(), style.top.unwrap_or(MOST_CAUSES));
    let chosen =
        sets.flat_map(|shifts| shifts.iter().enumerate().filter(|(at, shift)| *at < each || shift.row.is_none()));
    let largest = chosen.map(|(_, shift)| shift).sorted_by(|a, b| b.change().abs().total_cmp(&a.change().abs()));
    let shown = largest.take(style.top.unwrap_or(12)).sorted_by_key(|shift| shift.runs.start).collect_vec();
    answer.display(
        Table::of(heading, &shown)
            .text(heading, |shift| &history.basis.runs[shift.runs.start].label)
            .text("timer", |shift| history.timer_name(shift))
            .seconds("before", |shift| shift.before)
            .seconds("after", |shift| shift.after)
            .real("ratio", Unit::Ratio, |shift| shift.ratio())
            .build(),
    );
    answer.note(words::paragraph([words::more(all, shown.len(), "--top")]));
}

fn table<'t>(name: &str, history: &'t History<'_>, shifts: &'t [Shift]) -> TableBuilder<'t, Shift> {
    let basis = &history.basis;
    Table::of(name, shifts)
        .text("run", |shift| &basis.runs[shift.runs.start].label)
        .text("source", |shift| basis.runs[shift.runs.start].source())
        .text("timer", |shift| history.timer_name(shift))
        .text("path", |shift| shift.row.map_or(basis.total_name(), |row| &basis.rows()[row].path))
        .real("ratio", Unit::Ratio, Shift::ratio)
        .seconds("before", |shift| shift.before)
        .seconds("after", |shift| shift.after)
        .seconds("change", Shift::change)
}

pub fn chart(history: &History<'_>, Style { unit, .. }: Style) -> Chart {
    let basis = &history.basis;
    let curve = |name: &str, times: &mut dyn Iterator<Item = (usize, f64)>| {
        let points = times.map(|(run, time)| Point { x: (run + 1) as f64, y: unit.convert(time), spread: None });
        Curve { name: name.to_owned(), points: points.collect(), ..Curve::default() }
    };
    let ends = |segment: &Segment| [(segment.runs.start + 1, segment.start), (segment.runs.end, segment.end)];
    let guide = history.shifts.segments.iter().flat_map(ends).map(|(run, log)| (run as f64, unit.convert(log.exp())));
    let total =
        Curve { guide: guide.collect(), ..curve(basis.total_name(), &mut basis.totals.iter().copied().enumerate()) };
    let causes = history.largest_shifts().filter_map(|shift| shift.row).unique().take(MOST_CAUSES);
    let causes = causes
        .map(|row| curve(&basis.rows()[row].name, &mut basis.times(row, 0..basis.runs.len(), basis.measure.stat)));
    let curves = std::iter::once(total).chain(causes).collect_vec();
    // A small timer's step would not show beside the total on a linear axis.
    let logarithmic =
        curves.iter().flat_map(|curve| &curve.points).any(|point| point.y < 0.1 * unit.convert(basis.totals[0]));
    Chart {
        title: history.name.clone(),
        x: Axis { label: "run".to_owned(), ..Axis::default() },
        y: Axis { label: format!("time ({})", unit.symbol()), logarithmic, ticks: Vec::new() },
        curves,
        guide_name: "fitted level".to_owned(),
        ..Chart::default()
    }
}
