//! Each picked rank once, and the worst straggler, with what it spent its time on.

use itertools::Itertools;
use laggard_analysis::measures::rank_calls::CallTimer;
use laggard_analysis::measures::spread::Spread;
use laggard_analysis::ranks::{RankReport, Standing};
use laggard_model::{Calls, Messages, RankCalls, Table, Unit};
use laggard_page::Answer;

use crate::{Style, words};

const MOST_TIMERS: usize = 12;

pub fn describe(report: &RankReport<'_>, spread: &Spread<'_>, style: Style, answer: &mut Answer) {
    let calls = report.run.usage.calls.as_ref().filter(|_| spread.timer.is_none());
    let timers = if calls.is_some() { Vec::new() } else { CallTimer::all_of(spread) };
    let timers = timers.iter().map(|timer| (timer, timer.typical())).collect_vec();
    let straggler =
        report.stragglers.outliers.first().filter(|outlier| outlier.excess > 0.0).map(|outlier| outlier.value);
    let ranks =
        report.picks.iter().map(|pick| (pick.rank, pick.time)).chain(straggler.map(|value| (value.rank, value.time)));
    let most = style.top.or(spread.timer.map(|_| MOST_TIMERS)).unwrap_or(usize::MAX);
    for (rank, time) in ranks.unique_by(|(rank, _)| *rank) {
        let standings = report.picks.iter().filter(|pick| pick.rank == rank).map(|pick| match pick.standing {
            Standing::Most => ", the most",
            Standing::Least => ", the least",
            Standing::NearestMean => ", nearest the mean",
            Standing::Asked => "",
        });
        let host = report.run.usage.host(rank).map(|host| format!(" on {host}")).unwrap_or_default();
        let within = spread.timer.map_or("MPI", |timer| &timer.name);
        answer.heading(format!("Rank {rank}{host}: {} in {within}{}", style.time(time), standings.format("")));
        match calls.map(|calls| (calls, calls.of_rank(rank))) {
            Some((calls, Some(of_rank))) => answer.display(call_table(calls, of_rank)),
            Some(_) => answer.text("It made no call that is timed."),
            None => display_timers(&timers, rank, most, style, answer),
        }
    }
    let has_details = |calls: &Calls| {
        calls.ranks.iter().flat_map(RankCalls::iter).any(|call| call.min.is_some() || call.messages.is_some())
    };
    if calls.is_some_and(has_details) {
        answer.note("Min and max are of one call. The last columns count calls by message size in bytes.");
    }
}

/// `timers` come with the typical rank's time.
fn display_timers(timers: &[(&CallTimer<'_>, Option<f64>)], rank: u32, most: usize, style: Style, answer: &mut Answer) {
    let rows = timers.iter().filter_map(|(timer, typical)| Some((&timer.name, timer.of_rank(rank)?, *typical)));
    let rows = rows.sorted_by(|a, b| b.1.time.total_cmp(&a.1.time)).collect_vec();
    answer.display(
        Table::of("calls", &rows[..most.min(rows.len())])
            .text("timer", |row| row.0.clone())
            .seconds("time", |row| row.1.time)
            .integer("count", |row| row.1.calls.map(u64::from))
            .seconds("typical rank", |row| row.2)
            .build(),
    );
    answer.note(words::paragraph([style.more(rows.len(), most, "--table calls")]));
}

fn call_table(calls: &Calls, of_rank: &RankCalls) -> Table {
    let rows = of_rank.by_time();
    let table = Table::of("calls", &rows)
        .text("call", |call| calls.functions[call.function].clone())
        .seconds("time", |call| call.time)
        .seconds("sync", |call| call.sync)
        .integer("count", |call| Some(call.count).filter(|&count| count > 0))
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
