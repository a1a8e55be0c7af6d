//! What `ranks` shows people.

use itertools::Itertools;
use laggard_model::{Calls, Messages, RankCalls, Run, Table, Unit, units};
use laggard_page::{Answer, TimeUnit};

use super::slowest::{self, Slowest};
use super::spread::{Pick, Spread, Value, by_rank, typical};
use super::stragglers::{Stragglers, list};
use super::tables::{self, Distribution};
use crate::findings::{Proposal, Stakes};
use crate::statistics::descending;

const MOST_ROWS: usize = 8;
const MOST_TIMERS: usize = 12;

/// They all claim the same waiting, so only the largest is a finding.
fn state(
    run: &Run,
    mut proposals: Vec<Proposal>,
    unit: TimeUnit,
    otherwise: impl FnOnce() -> String,
    answer: &mut Answer,
) {
    if proposals.is_empty() {
        return answer.text(otherwise());
    }
    proposals.sort_by(|a, b| descending(a.finding.seconds, b.finding.seconds));
    let others = proposals.split_off(1);
    answer.report(Stakes::of(run, unit).choose(proposals));
    others.into_iter().for_each(|proposal| answer.text(proposal.finding.text));
}

fn display_first(mut table: Table, heading: &str, answer: &mut Answer) {
    let (rows, name) = (table.len(), table.name.clone());
    table.truncate(MOST_ROWS);
    answer.heading(heading);
    answer.display(table);
    if rows > MOST_ROWS {
        answer.note(format!("{} more with --table {name}.", rows - MOST_ROWS));
    }
}

pub fn summary(run: &Run, tally: &[Slowest], picks: &[Pick], unit: TimeUnit, answer: &mut Answer) {
    let none = || "No rank keeps recurring as the slowest.".to_owned();
    state(run, slowest::propose(run, tally, unit).into_iter().collect(), unit, none, answer);
    answer.display(tables::picked(run, picks));
    if !tally.is_empty() {
        display_first(tables::slowest(tally), "Ranks that are the slowest in an uneven timer", answer);
    }
    answer.note("This is a summary: it names each timer's slowest rank, and does not give each rank's time.");
}

pub fn ranks(
    spread: &Spread<'_>,
    stragglers: &Stragglers,
    spreads: &[Distribution],
    unit: TimeUnit,
    answer: &mut Answer,
) {
    let balanced = || match stragglers.busiest.filter(|_| spread.values.len() > 1) {
        Some((_, lead)) => format!("No rank holds the others up: the busiest is {} above the mean.", unit.format(lead)),
        None => "There is only one rank's time, so there is nothing to compare.".to_owned(),
    };
    let findings = stragglers.proposals(spread, unit);
    let has_least = |(busiest, _): (Value, f64)| spread.values.iter().all(|value| value.time >= busiest.time);
    let blames_least = !findings.is_empty() && stragglers.busiest.is_some_and(has_least);
    state(spread.run, findings, unit, balanced, answer);
    let idle = stragglers.outliers.iter().rev().filter(|outlier| outlier.excess < 0.0).collect_vec();
    if let Some(idlest) = idle.first() {
        let names = list(idle.iter().map(|outlier| outlier.value.rank.to_string()));
        let subject = if idle.len() > 1 { format!("Ranks {names} have up to") } else { format!("Rank {names} has") };
        answer.text(format!("{subject} {} less to do than the typical rank.", unit.format(-idlest.excess)));
    }
    let covered = spread.run.ranks.filter(|&ranks| ranks as usize > spread.values.len());
    let notes = [
        (blames_least && spread.is_waiting)
            .then(|| "Ranks wait inside MPI, so the cause usually has the least MPI time.".to_owned()),
        spread.timer.map(|_| format!("Ranks are compared by {}; --timer chooses another.", spread.name)),
        covered.map(|ranks| format!("Only {} of {ranks} ranks have this time.", spread.values.len())),
        spread.run.usage.fault.as_ref().map(|fault| format!("Take care: {fault}.")),
    ];
    if notes.iter().any(Option::is_some) {
        answer.note(notes.into_iter().flatten().join(" "));
    }
    answer.heading("Over the ranks");
    answer.display(distribution(spreads, spread.values.len(), unit));
    if stragglers.nodes.iter().any(|node| node.is_slow) {
        display_first(tables::nodes(&stragglers.nodes), "Nodes, slowest first", answer);
    } else if stragglers.outliers.len() > 1 {
        display_first(tables::outliers(spread.run, &stragglers.outliers), "Outlying ranks, slowest first", answer);
    }
}

fn distribution(rows: &[Distribution], ranks: usize, unit: TimeUnit) -> Table {
    let tail = |row: &Distribution, fraction| (ranks >= 20).then(|| row.quantile(fraction));
    Table::of("distribution", rows)
        .text("time", |row| row.name.clone())
        .seconds("min", |row| row.quantile(0.0))
        .seconds("5%", |row| tail(row, 0.05))
        .optional()
        .seconds("median", |row| row.quantile(0.5))
        .seconds("95%", |row| tail(row, 0.95))
        .optional()
        .seconds("max", |row| row.quantile(1.0))
        .seconds("mean", Distribution::mean)
        .real(&format!("variance ({}²)", unit.symbol()), Unit::Plain, |row| unit.convert(unit.convert(row.variance())))
        .build()
}

/// Each picked rank once, and the worst straggler, with what it spent its time on.
pub fn picked(spread: &Spread<'_>, picks: &[Pick], stragglers: &Stragglers, unit: TimeUnit, answer: &mut Answer) {
    let calls = spread.run.usage.calls.as_ref().filter(|_| spread.timer.is_none());
    let timers = if calls.is_some() { Vec::new() } else { tables::call_timers(spread) };
    let timers =
        timers.into_iter().map(|(part, id)| (part, id, typical(by_rank(&part.timers[id]).map(|(_, time)| time))));
    let timers = timers.collect_vec();
    let straggler = stragglers.outliers.first().filter(|outlier| outlier.excess > 0.0).map(|outlier| outlier.value);
    let straggler = straggler.map(|Value { rank, time, .. }| Pick { role: "straggler", rank, time, timer: None });
    for pick in picks.iter().chain(&straggler).unique_by(|pick| pick.rank) {
        let roles = picks.iter().filter(|other| other.rank == pick.rank).filter_map(|other| match other.role {
            "max" => Some("the most"),
            "min" => Some("the least"),
            "mean" => Some("nearest the mean"),
            _ => None,
        });
        let host = spread.run.usage.host(pick.rank).map(|host| format!(" on {host}")).unwrap_or_default();
        let roles: String = roles.map(|role| format!(", {role}")).collect();
        let within = spread.timer.map_or("MPI", |_| &spread.name);
        answer.heading(format!("Rank {}{host}: {} in {within}{roles}", pick.rank, unit.format(pick.time)));
        if let Some(calls) = calls {
            match calls.of_rank(pick.rank) {
                Some(of_rank) => answer.display(call_table(calls, of_rank)),
                None => answer.text("It made no call that is timed."),
            }
            continue;
        }
        let rows = timers.iter().filter_map(|&(part, id, usual)| {
            let samples = &part.timers[id].samples;
            let threads = samples[samples.partition_point(|sample| sample.rank < pick.rank)..].iter();
            let slowest =
                threads.take_while(|sample| sample.rank == pick.rank).max_by(|a, b| a.time.total_cmp(&b.time))?;
            Some((tables::call_name(part, id), slowest, usual))
        });
        let rows = rows.sorted_by(|a, b| b.1.time.total_cmp(&a.1.time)).collect_vec();
        let shown = if spread.timer.is_none() { rows.len() } else { rows.len().min(MOST_TIMERS) };
        if shown > 0 {
            answer.display(
                Table::of("calls", &rows[..shown])
                    .text("timer", |row| row.0.clone())
                    .seconds("time", |row| row.1.time)
                    .integer("count", |row| row.1.calls.map(u64::from))
                    .seconds("typical rank", |row| row.2)
                    .build(),
            );
        }
        if rows.len() > shown {
            answer.note(format!("{} with --table calls.", units::plural(rows.len() - shown, "more timer")));
        }
    }
    if calls.is_some() {
        answer.note("Min and max are of one call. The last columns count calls by message size in bytes.");
    }
}

fn call_table(calls: &Calls, of_rank: &RankCalls) -> Table {
    let rows = of_rank.by_time();
    let table = Table::of("calls", &rows)
        .text("call", |call| calls.functions[call.function].clone())
        .seconds("time", |call| call.time)
        .seconds("sync", |call| call.sync)
        .integer("count", |call| Some(call.count))
        .seconds("min", |call| call.min)
        .seconds("max", |call| call.max)
        .real("bytes", Unit::Bytes, |call| call.messages.map(|messages| messages.bytes as f64));
    // A size that no call has gets no column.
    let bins = Messages::SIZES.into_iter().enumerate();
    bins.fold(table, |table, (bin, (_, heading))| {
        table.integer(heading, |call| Some(call.messages?.by_size[bin]).filter(|&calls| calls > 0))
    })
    .build()
}
