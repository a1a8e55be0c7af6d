//! Phases of a run that has real timestamps: their statistics and timeline.

mod timeline;

use itertools::Itertools;
use laggard_analysis::phases::Phases;
use laggard_model::{PhaseTimes, Run, Table, Unit, units};
use laggard_page::Answer;

pub use self::timeline::timeline;
use crate::{Style, findings, show, words};

/// The name of the table of phases in an answer.
pub const SUMMARY: &str = "summary";
const PHASES_SHOWN: usize = 30;
/// Smaller gaps are left off the page.
const LEAST_GAP: f64 = 0.001;

pub fn answer(all: &[Phases<'_>], style: Style) -> Answer {
    let mut answer = Answer::default();
    for found in all {
        answer.title(&found.run.label);
        answer.page.push(show::facts(found.run, style));
        describe(&found.phases, style, &mut answer);
        findings::state(&found.findings, style, &mut answer);
        answer.add_table(
            Table { name: SUMMARY.into(), ..PhaseTimes::table(&found.phases) }.led_by("run", &found.run.label),
        );
    }
    answer
}

/// Moves the runs' other tables into `answer`, since they can be too large to copy. With several
/// runs, each leads with the column `run`.
pub fn add_records(runs: Vec<Run>, answer: &mut Answer) {
    let runs = runs.into_iter().filter(|run| run.table(PhaseTimes::TABLE).is_some()).collect_vec();
    let are_several = runs.len() > 1;
    for run in runs {
        for table in run.tables.into_iter().filter(|table| table.name != PhaseTimes::TABLE) {
            answer.add_table(if are_several { table.led_by("run", &run.label) } else { table });
        }
    }
}

pub(crate) fn describe(phases: &[PhaseTimes], style: Style, answer: &mut Answer) {
    if phases.is_empty() {
        return;
    }
    let is_small_gap = |(_, phase): &(usize, &PhaseTimes)| phase.is_gap && phase.share < Some(LEAST_GAP);
    let (small_gaps, others): (Vec<_>, Vec<_>) = phases.iter().enumerate().partition(is_small_gap);
    // A phase is no larger than the one around it, so the largest form a tree.
    let largest =
        others.iter().sorted_by(|a, b| b.1.total.total_cmp(&a.1.total)).take(style.top.unwrap_or(PHASES_SHOWN));
    let shown = largest.sorted_by_key(|(at, _)| at).map(|(_, phase)| *phase).collect_vec();
    answer.display(
        Table::of(SUMMARY, &shown)
            .text("phase", |row| {
                format!("{}{}{}", "  ".repeat(row.depth), row.phase, if row.is_partial { " +" } else { "" })
            })
            .real(if style.is_report { words::OF_ALL_RANKS } else { "share" }, Unit::Share, |row| row.share)
            .integer("count", |row| Some(row.count))
            .seconds("total", |row| row.total)
            .optional()
            .seconds("mean", |row| row.mean)
            .seconds("median", |row| row.median)
            .optional()
            .seconds("p99", |row| row.p99)
            .optional()
            .seconds("max", |row| row.max)
            .real("spread", Unit::Ratio, |row| row.imbalance.filter(|_| row.ranks > Some(1)))
            .integer("slowest", |row| row.slowest_rank.filter(|_| row.rank_max > row.rank_min))
            .build(),
    );
    let legend = "Shares and counts are of all ranks; mean to max are of one occurrence. Spread is the slowest rank's time over the \
                  mean rank's. a → b is the gap between two steps.";
    let gaps = units::plural(small_gaps.len(), "gap");
    answer.note(words::paragraph([
        Some(legend.to_owned()),
        words::when(shown.iter().any(|row| row.is_partial), "+ lost some of its occurrences."),
        (!small_gaps.is_empty()).then(|| {
            format!("Not shown: {gaps} under {}{}.", units::percent(LEAST_GAP), style.hint(" (see --table summary)"))
        }),
        style.more(others.len(), shown.len(), "--top"),
    ]));
}
