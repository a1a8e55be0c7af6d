//! The summary for people.

use itertools::Itertools;
use laggard_model::{Cell, Kind, Run, Table, Unit, units};
use laggard_page::{Answer, Block, TimeUnit};

use super::{Options, Row};
use crate::show;
use crate::statistics::descending;

/// Smaller gaps are left off the page.
const LEAST_GAP: f64 = 0.001;
/// Of the run's time: a slowest rank that is later than the mean by less is not worth a finding.
const LEAST_DELAY: f64 = 0.05;

pub fn describe(run: &Run, phases: &Table, options: &Options, answer: &mut Answer) {
    answer.title(&run.label);
    answer.page.push(Block::Facts(show::facts(run, options.unit)));
    let rows = Row::all_of(phases).collect_vec();
    if rows.is_empty() {
        return;
    }
    let depth = |row: &Row<'_>| row.integer("depth").unwrap_or(0) as usize;
    let is_small_gap = |row: &&Row<'_>| row.cell("gap") == Cell::Flag(true) && row.real("share") < Some(LEAST_GAP);
    let (small_gaps, others): (Vec<&Row<'_>>, Vec<_>) = rows.iter().partition(is_small_gap);
    // A phase is no larger than the one around it, so the largest form a tree.
    let largest = others.iter().sorted_by(|a, b| descending(a.real("total"), b.real("total"))).take(options.top);
    let shown = largest.sorted_by_key(|row| row.at).collect_vec();
    let mark = |row: &Row<'_>| if row.cell("partial") == Cell::Flag(true) { " +" } else { "" };
    let has_spread = |row: &Row<'_>| row.integer("ranks") > Some(1);
    answer.display(
        Table::of("summary", &shown)
            .text("phase", |row| format!("{}{}{}", "  ".repeat(depth(row)), row.text("phase").unwrap_or(""), mark(row)))
            .real("share", Unit::Share, |row| row.real("share"))
            .integer("count", |row| row.integer("count"))
            .seconds("total", |row| row.real("total"))
            .optional()
            .seconds("mean", |row| row.real("mean"))
            .seconds("median", |row| row.real("median"))
            .optional()
            .seconds("p99", |row| row.real("p99"))
            .optional()
            .seconds("max", |row| row.real("max"))
            .real("spread", Unit::Ratio, |row| row.real("imbalance").filter(|_| has_spread(row)))
            .integer("slowest", |row| {
                row.integer("slowest_rank").filter(|_| row.real("rank_max") > row.real("rank_min"))
            })
            .build(),
    );
    let mut note = "Counts are of all ranks; mean to max are of one occurrence. Spread is the slowest rank's time \
                    over the mean rank's. a → b is the gap between two steps."
        .to_owned();
    if shown.iter().any(|row| !mark(row).is_empty()) {
        note += " + lost some of its occurrences.";
    }
    if !small_gaps.is_empty() {
        let count = units::plural(small_gaps.len(), "gap");
        note += &format!(" Not shown: {count} under {} (see --table summary).", units::percent(LEAST_GAP));
    }
    if others.len() > shown.len() {
        note += &format!(" {} more with --top.", others.len() - shown.len());
    }
    answer.note(note);
    let is_innermost = |row: &&Row<'_>| row.at > 0 && rows.get(row.at + 1).is_none_or(|next| depth(next) <= depth(row));
    conclude(run, &rows.iter().filter(is_innermost).copied().collect_vec(), options.unit, answer);
}

fn conclude(run: &Run, innermost: &[Row<'_>], unit: TimeUnit, answer: &mut Answer) {
    let name = |row: &Row<'_>| row.text("phase").unwrap_or("").to_owned();
    let most = |rows: &[Row<'_>], size: &dyn Fn(&Row<'_>) -> Option<f64>| {
        rows.iter().enumerate().filter_map(|(at, row)| Some((at, size(row)?))).max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let waits = |row: &Row<'_>| row.text("kind") == Kind::Wait.name();
    if let Some((at, share)) = most(innermost, &|row| row.real("share")) {
        let row = &innermost[at];
        let symptom = if waits(row) { ", in which ranks wait for others" } else { "" };
        let text = format!("The largest phase is {}{symptom}: {} of the time.", name(row), units::percent(share));
        answer.conclude("largest_phase", row.real("rank_mean"), text);
    }
    // Who spends longest in a wait, or in MPI, is the victim and not the cause.
    let is_symptom = |row: &Row<'_>| waits(row) || row.text("kind") == Kind::Mpi.name();
    let delay = |row: &Row<'_>| Some(row.real("rank_max")? - row.real("rank_mean")?).filter(|_| !is_symptom(row));
    if let Some((at, delay)) = most(innermost, &delay)
        && let Some(rank) = innermost[at].integer("slowest_rank")
        && run.elapsed.is_some_and(|elapsed| delay > LEAST_DELAY * elapsed)
    {
        let text =
            format!("Rank {rank} spends {} more in {} than the mean rank.", unit.format(delay), name(&innermost[at]));
        answer.conclude("imbalance", Some(delay), text);
    }
}
