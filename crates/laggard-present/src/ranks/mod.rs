//! How the ranks of a run differ, and which of them hold the others up.

mod chart;
mod picked;
mod tables;

use itertools::Itertools;
use laggard_analysis::findings::{Cause, Lag};
use laggard_analysis::measures::rank_calls;
use laggard_analysis::measures::spread::Spread;
use laggard_analysis::ranks::RankReport;
use laggard_model::{Table, Unit};
use laggard_page::Answer;

pub use self::chart::charts;
use crate::findings::{self, Placing};
use crate::{Style, words};

const MOST_ROWS: usize = 8;

/// `has_calls` asks for the table `calls`, which has a row for every rank and call.
pub fn answer(reports: &[RankReport<'_>], has_calls: bool, style: Style) -> Answer {
    let mut answer = Answer::default();
    for report in reports {
        describe(report, findings::list, style, &mut answer);
        let (run, spread) = (report.run, report.spread.as_ref().filter(|_| !report.is_summary));
        let all = [
            Some(tables::picked(report)),
            has_calls.then(|| rank_calls::all(run, spread).table("calls", |rank| run.usage.host(rank))),
            Some(tables::distribution(&report.distributions)),
            Some(tables::outliers(report)),
            Some(tables::nodes(report)),
            Some(tables::slowest(report)),
        ];
        all.into_iter().flatten().for_each(|table| answer.add_table(table.led_by("run", &run.label)));
    }
    answer
}

/// The time that ranks are compared by.
pub(crate) fn name<'s>(spread: &Spread<'s>) -> &'s str {
    spread.timer.map_or("MPI time", |timer| &timer.name)
}

pub(crate) fn describe(report: &RankReport<'_>, place: Placing, style: Style, answer: &mut Answer) {
    let (run, spread) = (report.run, report.spread.as_ref().filter(|_| !report.is_summary));
    let ranks = words::counted(run.ranks, "rank").map_or(String::new(), |ranks| format!(": {ranks}"));
    let nodes = words::counted(run.nodes, "node").map_or(String::new(), |nodes| format!(" on {nodes}"));
    answer.title(format!("{}{ranks}{nodes}", run.label));
    match (report.findings.split_at_checked(1), report.stragglers.busiest) {
        (Some((first, others)), _) => {
            place(first, style, answer);
            others.iter().for_each(|finding| answer.text(findings::evidence(finding, style)));
        }
        _ if report.is_summary => answer.text("No rank keeps recurring as the slowest."),
        (_, Some((_, lead))) if spread.is_some_and(|spread| spread.values.len() > 1) => {
            answer.text(format!("No rank holds the others up: the busiest is {} above the mean.", style.time(lead)));
        }
        _ => answer.text("There is only one rank's time, so there is nothing to compare."),
    }
    if let Some(spread) = spread {
        over_the_ranks(report, spread, style, answer);
        return picked::describe(report, spread, style, answer);
    }
    answer.display(tables::picked(report));
    if !report.tally.is_empty() {
        display_first(tables::slowest(report), "Ranks that are the slowest in an uneven timer", style, answer);
    }
    answer.note("This is a summary: it names each timer's slowest rank, and does not give each rank's time.");
}

fn display_first(mut table: Table, heading: &str, style: Style, answer: &mut Answer) {
    let most = style.top.unwrap_or(MOST_ROWS);
    let more = style.more(table.len(), most, &format!("--table {}", table.name));
    table.truncate(most);
    answer.heading(heading);
    answer.display(table);
    answer.note(words::paragraph([more]));
}

fn over_the_ranks(report: &RankReport<'_>, spread: &Spread<'_>, style: Style, answer: &mut Answer) {
    let (stragglers, count, unit) = (&report.stragglers, spread.values.len(), style.unit);
    let idle = stragglers.outliers.iter().rev().filter(|outlier| outlier.excess < 0.0).collect_vec();
    if let Some(idlest) = idle.first() {
        let names = words::list(idle.iter().map(|outlier| outlier.value.rank));
        let subject = if idle.len() > 1 { format!("Ranks {names} have up to") } else { format!("Rank {names} has") };
        answer.text(format!("{subject} {} less to do than the typical rank.", style.time(-idlest.excess)));
    }
    let is_by_waiting = report.findings.first().is_some_and(|finding| match finding.cause {
        Cause::SlowNodes { lag, .. } | Cause::Stragglers { lag, .. } | Cause::UnevenLoad { lag, .. } => {
            lag != Lag::WorksLonger
        }
        _ => false,
    });
    let has_least =
        stragglers.busiest.is_some_and(|(busiest, _)| spread.values.iter().all(|value| value.time >= busiest.time));
    let covered = report.run.ranks.filter(|&ranks| ranks as usize > count);
    answer.note(words::paragraph([
        words::when(is_by_waiting && has_least, "Ranks wait inside MPI, so the cause usually has the least MPI time."),
        spread
            .timer
            .map(|timer| format!("Ranks are compared by {}{}.", timer.name, style.hint("; --timer chooses another"))),
        covered.map(|ranks| format!("Only {count} of {ranks} ranks have this time.")),
        report.run.usage.fault.as_ref().map(|fault| format!("Take care: {fault}.")),
    ]));
    answer.heading("Over the ranks");
    let tail = |seconds: f64| (count >= 20).then_some(seconds);
    answer.display(
        Table::of("distribution", &report.distributions)
            .text("time", tables::quantity)
            .seconds("min", |row| row.quantiles[0])
            .seconds("5%", |row| tail(row.quantiles[1]))
            .optional()
            .seconds("median", |row| row.quantiles[3])
            .seconds("95%", |row| tail(row.quantiles[5]))
            .optional()
            .seconds("max", |row| row.quantiles[6])
            .seconds("mean", |row| row.mean)
            .real(&format!("variance ({}²)", unit.symbol()), Unit::Plain, |row| {
                unit.convert(unit.convert(row.variance))
            })
            .build(),
    );
    if stragglers.nodes.iter().any(|node| node.is_slow) {
        display_first(tables::nodes(report), "Nodes, slowest first", style, answer);
    } else if stragglers.outliers.len() > 1 {
        display_first(tables::outliers(report), "Outlying ranks, slowest first", style, answer);
    }
}
