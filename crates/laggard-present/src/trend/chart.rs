//! A history's times with their fitted level, and the timers that changed.

use itertools::Itertools;
use laggard_analysis::measures::segments::Segment;
use laggard_analysis::trend::History;
use laggard_model::dates;
use laggard_page::{Axis, Chart, Curve, Meaning, Plane, Point, Stroke};

use crate::Style;

const MOST_TIMERS: usize = 4;
const MOST_TICKS: usize = 6;

/// Runs are evenly spaced, since they come in bursts, and the ticks have their dates.
fn axis(history: &History<'_>) -> Axis {
    let runs = (0..MOST_TICKS).map(|tick| tick * (history.basis.runs.len() - 1) / (MOST_TICKS - 1)).dedup();
    let runs = runs.collect_vec();
    let Some(all) = &history.dates else {
        let ticks = runs.into_iter().map(|run| ((run + 1) as f64, (run + 1).to_string())).collect();
        return Axis { label: "runs in order, which state no dates".to_owned(), ticks, ..Axis::default() };
    };
    let days_tell = runs.iter().map(|&run| dates::day(&all[run])).dedup().count() > runs.len() / 2;
    let label = |date: &str| if days_tell { dates::day(date).to_owned() } else { date[..16].replace('T', " ") };
    // A date stands at its first run.
    let first = |text: String| Some(((all.iter().position(|date| label(date) == text)? + 1) as f64, text));
    let ticks = runs.into_iter().map(|run| label(&all[run])).dedup().filter_map(first).collect();
    Axis { label: "runs, by date".to_owned(), ticks, ..Axis::default() }
}

fn curve(history: &History<'_>, name: &str, times: impl Iterator<Item = (usize, f64)>, style: Style) -> Curve {
    let point = |(run, time): (usize, f64)| {
        let date = super::date(history, run).map_or(String::new(), |date| format!(" on {}", dates::day(date)));
        let spike = if history.levels.is_spike[run] { ", a spike" } else { "" };
        let meaning = Meaning::of_run(format!("{}{date}{spike}", style.time(time)), &history.basis.runs[run].label);
        Point { x: (run + 1) as f64, y: style.unit.convert(time), spread: None, meaning }
    };
    Curve { name: name.to_owned(), points: times.map(point).collect(), ..Curve::default() }
}

fn level(history: &History<'_>, style: Style) -> Curve {
    let ends = |segment: &Segment| [(segment.runs.start, segment.start), (segment.runs.end - 1, segment.end)];
    let point = |(run, log): (usize, f64)| {
        let meaning = format!("{} at {}", style.time(log.exp()), history.when(run)).into();
        Point { x: (run + 1) as f64, y: style.unit.convert(log.exp()), spread: None, meaning }
    };
    let points = history.levels.segments.iter().flat_map(ends).map(point).collect();
    Curve { name: "fitted level".to_owned(), points, stroke: Stroke::Level, ..Curve::default() }
}

/// The run's own, and one of the timers whose time changed, if any did. A small timer's step would not show in the first.
pub fn charts(history: &History<'_>, style: Style) -> Vec<Chart> {
    let basis = &history.basis;
    let plane = |title, curves, logarithmic| {
        let label = format!("time ({})", style.unit.symbol());
        let y = Axis { label, logarithmic, is_cropped: true, ..Axis::default() };
        Chart::Plane(Plane { title, x: axis(history), y, curves, ..Plane::default() })
    };
    let runs = curve(history, basis.total_name(), basis.totals.iter().copied().enumerate(), style);
    let level = history.is_long_enough().then(|| level(history, style));
    let curves = std::iter::once(Curve { stroke: Stroke::Scattered, ..runs }).chain(level).collect();
    let whole = plane(format!("{}: {}", history.name, super::extent(history)), curves, false);

    let shifts = [true, false].into_iter().flat_map(|are_steps| history.shifts(are_steps));
    let largest = shifts.sorted_by(|a, b| b.change().abs().total_cmp(&a.change().abs()));
    let rows = largest.filter_map(|shift| shift.row).unique().collect_vec();
    let of_row = |&row: &usize| {
        curve(
            history,
            &basis.aligned.unique_name(row),
            basis.times(row, 0..basis.runs.len(), basis.measure.stat),
            style,
        )
    };
    let curves = rows.iter().take(MOST_TIMERS).map(of_row).collect_vec();
    let title = match rows.len() {
        1 => "The timer that changed".to_owned(),
        2..=MOST_TIMERS => "The timers that changed".to_owned(),
        all => format!("The {MOST_TIMERS} timers that changed most, of {all}"),
    };
    let extremes = curves.iter().filter_map(|curve| curve.points.last()).map(|point| point.y).minmax().into_option();
    let logarithmic = extremes.is_some_and(|(least, most)| least < 0.1 * most);
    std::iter::once(whole).chain((!curves.is_empty()).then(|| plane(title, curves, logarithmic))).collect()
}
