//! A history in words, and as a sparkline.

mod chart;

use itertools::Itertools;
use laggard_analysis::measures::shifts::Shift;
use laggard_analysis::policy::{MOST_FINDINGS, SHORTEST_HISTORY};
use laggard_analysis::trend::History;
use laggard_catalog::{Order, factors};
use laggard_model::statistics::{median, range};
use laggard_model::{PrintedFigure, Table, TableBuilder, Unit, units};
use laggard_page::Answer;

pub use self::chart::charts;
use crate::{Style, findings, words};

const SPARKLINE_WIDTH: usize = 60;

pub fn answer(histories: &[History<'_>], style: Style) -> Answer {
    let mut answer = Answer::default();
    let is_quiet =
        |it: &&History<'_>| it.findings.is_empty() && it.of_timers.steps.is_empty() && it.of_timers.drifts.is_empty();
    let (quiet, told): (Vec<_>, Vec<_>) = histories.iter().partition(|it| histories.len() > 1 && is_quiet(it));
    if told.iter().all(|history| history.findings.is_empty()) && histories.len() > 1 {
        answer.title(format!("No lasting change of the whole run in any of the {} histories.", histories.len()));
    }
    told.iter().sorted_by_key(|it| it.findings.is_empty()).for_each(|history| describe(history, style, &mut answer));
    list_quiet(&quiet, style, &mut answer);
    for history in histories {
        let (runs, positions) = (&history.basis.runs, (0..history.basis.runs.len()).collect_vec());
        answer.add_table(
            Table::of("history", &positions)
                .text("run", |&at| &runs[at].label)
                .text("source", |&at| runs[at].source())
                .maybe_text("date", |&at| date(history, at))
                .integer("ranks", |&at| runs[at].ranks)
                .seconds("time", |&at| history.basis.totals[at])
                .text("experiment", |_| &history.name)
                .flag("spike", |&at| history.levels.is_spike[at])
                .build(),
        );
        answer.add_table(table("shifts", history, &history.shifts(true)).build());
        let drifts = history.shifts(false);
        answer.add_table(
            table("drifts", history, &drifts).text("last_run", |drift| &runs[drift.runs.end - 1].label).build(),
        );
    }
    answer
}

fn date<'h>(history: &'h History<'_>, run: usize) -> Option<&'h String> {
    history.basis.runs[run].date.as_ref().or(history.dates.as_ref().map(|dates| &dates[run]))
}

fn spikes(history: &History<'_>) -> usize {
    history.levels.is_spike.iter().filter(|&&is_spike| is_spike).count()
}

fn list_quiet(histories: &[&History<'_>], style: Style, answer: &mut Answer) {
    let shown = &histories[..histories.len().min(style.top.unwrap_or(30))];
    let is_dated = |history: &&History<'_>| history.dates.is_some();
    answer.display(
        Table::of("histories", shown)
            .text("no change in", |it| &it.name)
            .integer("ranks", |it| it.basis.runs[0].ranks)
            .integer("runs", |it| Some(it.basis.runs.len()))
            .maybe_text("from", |it| is_dated(it).then(|| it.when(0)))
            .optional()
            .maybe_text("to", |it| is_dated(it).then(|| it.when(it.basis.runs.len() - 1)))
            .optional()
            .seconds("time", |it| it.basis.typical_total(0..it.basis.runs.len()))
            .real("noise", Unit::Share, |it| it.is_long_enough().then_some(it.noise))
            .integer("spikes", |it| Some(spikes(it)).filter(|&count| count > 0))
            .build(),
    );
    let short = shown.iter().any(|history| !history.is_long_enough());
    let short = short.then(|| format!("Telling a step from noise takes {SHORTEST_HISTORY} runs."));
    answer.note(words::paragraph([style.more(histories.len(), shown.len(), "--top"), short]));
}

/// Such as `40 runs on 64 ranks, from 2026-01-05 to 2026-03-02`.
pub(crate) fn extent(history: &History<'_>) -> String {
    let runs = &history.basis.runs;
    let size = words::counted(runs[0].ranks.filter(|_| runs.iter().map(|run| run.ranks).all_equal()), "rank");
    let size = size.map_or(String::new(), |size| format!(" on {size}"));
    let [first, last] = [0, runs.len() - 1].map(|run| history.when(run));
    let span = if first == last { format!("on {first}") } else { format!("from {first} to {last}") };
    format!("{} runs{size}, {span}", runs.len())
}

pub(crate) fn describe(history: &History<'_>, style: Style, answer: &mut Answer) {
    let (basis, runs) = (&history.basis, &history.basis.runs);
    answer.title(format!("{}: {}", history.name, extent(history)));
    if !history.is_long_enough() {
        let remedy = style.hint("; `laggard diff` compares two");
        answer.text(format!("Telling a step from noise takes {SHORTEST_HISTORY} runs{remedy}."));
    } else if history.changes.is_empty() {
        answer.text("The whole run has no step and no drift.");
    }
    let (shown, more) = history.findings.split_at(history.findings.len().min(style.top.unwrap_or(MOST_FINDINGS)));
    findings::state(shown, style, answer);
    answer.findings.extend(more.iter().map(|finding| findings::worded(finding, style)));
    let spikes = Some(spikes(history)).filter(|&count| count > 0).map(|count| match count {
        1 => "1 run is a spike, and is left out of the levels.".to_owned(),
        _ => format!("{count} runs are spikes, and are left out of the levels."),
    });
    let noise = format!("Runs vary by about {}.", units::percent(history.noise));
    if history.is_long_enough() {
        answer.text(words::paragraph([style.more(history.findings.len(), shown.len(), "--top"), Some(noise), spikes]));
    }
    if !style.is_report {
        answer.heading(sparkline(&basis.totals, style));
    }
    let of_run = history.changes.iter().filter(|it| it.is_step() && history.dates.is_some()).rev().take(shown.len());
    let first_runs = of_run.map(|it| it.shift.runs.start).map(|at| {
        format!("{} at {}{}", history.when(at), runs[at].label, new_version(history, at).unwrap_or_default())
    });
    let first_runs = Some(first_runs.collect_vec())
        .filter(|all| !all.is_empty())
        .map(|all| format!("Steps begin on {}.", words::list(all)));
    display(history, "timer's step at", &history.of_timers.steps, style, answer);
    display(history, "timer's drift from", &history.of_timers.drifts, style, answer);
    let order = match history.order {
        Order::StatedDates => "their dates",
        Order::DatesInNames => "the dates in their names",
        _ if runs.iter().map(|run| run.source()).all_equal() => "their lines",
        _ => "their paths",
    };
    let order = format!("Runs are in the order of {order}.");
    answer.note(words::paragraph([
        first_runs,
        memory(history),
        Some(order),
        Some(words::measure(basis)),
        words::lengths(&basis.lengths, style),
    ]));
}

/// Such as ` (commit 9f2 after 41c)`, if the run has another state of the code than the one before.
fn new_version(history: &History<'_>, run: usize) -> Option<String> {
    let runs = &history.basis.runs;
    runs[run].factors.iter().filter(|factor| factors::is_version(&factor.name)).find_map(|new| {
        let old = runs[run.checked_sub(1)?].factor(&new.name).filter(|old| old.value != new.value)?;
        Some(format!(" ({} {} after {})", new.name, new.value, old.value))
    })
}

fn memory(history: &History<'_>) -> Option<String> {
    let runs = &history.basis.runs;
    let [first, last] = [runs.first()?, runs.last()?].map(|run| PrintedFigure::peak_memory(run).map(units::bytes));
    Some(format!("A rank's peak memory is {} in the first run and {} in the last.", first?, last?))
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

/// The largest, the latest first.
fn display(history: &History<'_>, heading: &str, shifts: &[Shift], style: Style, answer: &mut Answer) {
    let largest = shifts.iter().sorted_by(|a, b| b.change().abs().total_cmp(&a.change().abs()));
    let shown = largest
        .take(style.top.unwrap_or(MOST_FINDINGS))
        .sorted_by_key(|shift| std::cmp::Reverse(shift.runs.start))
        .collect_vec();
    answer.display(
        Table::of(heading, &shown)
            .text(heading, |shift| history.when(shift.runs.start))
            .text("timer", |shift| history.timer_name(shift))
            .seconds("before", |shift| shift.before)
            .seconds("after", |shift| shift.after)
            .real("ratio", Unit::Ratio, |shift| shift.ratio())
            .build(),
    );
    answer.note(words::paragraph([style.more(shifts.len(), shown.len(), "--top")]));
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
        .maybe_text("date", |shift| date(history, shift.runs.start))
        .text("experiment", |_| &history.name)
}
