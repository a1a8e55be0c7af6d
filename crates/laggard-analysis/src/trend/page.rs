//! A history in words, and as a sparkline.

use itertools::Itertools;
use laggard_model::{Table, Unit, units};
use laggard_page::{Answer, TimeUnit};

use super::shifts::{Shift, Shifts};
use super::{MOST_CAUSES, Options, name, size};
use crate::compare::Comparison;
use crate::diff::describe_ratio;
use crate::statistics::{median, range};

const SPARKLINE_WIDTH: usize = 60;
/// A step needs two runs on each side.
const FEWEST_FOR_A_STEP: usize = 4;

/// A new timer has no ratio, and so no step of its own, though it may be all of one.
fn appeared(comparison: &Comparison<'_>, step: &Shift, unit: TimeUnit) -> Option<String> {
    let (run, rows) = (step.runs.start, comparison.aligned.rows.iter().enumerate());
    let new = rows.filter(|(_, row)| row.timers[..run].iter().all(Option::is_none));
    let new = new.filter_map(|(at, row)| Some((&row.name, comparison.time(at, run, comparison.measure.stat)?)));
    let (name, time) = new.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, time)| *time > 0.25 * size(step))?;
    Some(format!(" The timer {name} ({}) first appears there.", unit.format(time)))
}

pub fn conclude(comparison: &Comparison<'_>, shifts: &Shifts, unit: TimeUnit, answer: &mut Answer) {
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
        let undoes = |later: &&Shift| {
            later.row == step.row
                && later.runs.start > step.runs.start
                && (later.after - step.before).abs() < 0.3 * size(step)
        };
        let (from, what) = (&runs[step.runs.start].label, name(comparison, step));
        let text = match shifts.steps.iter().find(undoes) {
            Some(end) => format!("From {from} until {}, {what} was {}.", runs[end.runs.start].label, describe(step)),
            None => format!("From {from} on, {what} is {}.", describe(step)),
        };
        let text = text + &appeared(comparison, step, unit).unwrap_or_default();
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
        let text =
            format!("The latest run stands out: it is {}. One run may be an outlier.", describe_ratio(latest / before));
        answer.conclude("latest", Some(latest - before), text);
    }
}

/// Each bar is the median of its runs.
pub fn sparkline(times: &[f64], unit: TimeUnit) -> String {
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

pub fn display(comparison: &Comparison<'_>, shifts: &Shifts, options: &Options, answer: &mut Answer) {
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
