//! The whole tables of `ranks`, each without its `run` column.

use itertools::Itertools;
use laggard_model::{Call, Calls, Kind, Name, Part, RankCalls, Run, Table, Timer, TimerId, Unit};

use super::slowest::Slowest;
use super::spread::{Pick, Spread};
use super::stragglers::{Node, Outlier};

fn sync_time(calls: &RankCalls) -> f64 {
    calls.iter().filter_map(|call| call.sync).fold(0.0, |sum, sync| sum + sync)
}

/// None unless the profiler recorded it.
fn sync_of(run: &Run, rank: u32) -> Option<f64> {
    Some(run.usage.calls.as_ref().filter(|calls| calls.has_sync)?.of_rank(rank).map_or(0.0, sync_time))
}

pub fn picked(run: &Run, picks: &[Pick]) -> Table {
    let times = |pick: &Pick| run.usage.of_rank(pick.rank);
    Table::of("picked", picks)
        .text("role", |pick| pick.role)
        .integer("rank", |pick| Some(pick.rank))
        .maybe_text("host", |pick| run.usage.host(pick.rank))
        .seconds("mpi", |pick| if pick.timer.is_none() { Some(pick.time) } else { times(pick)?.mpi })
        .seconds("sync", |pick| sync_of(run, pick.rank))
        .seconds("useful", |pick| times(pick)?.useful)
        .maybe_text("timer", |pick| pick.timer.clone())
        .seconds("time", |pick| pick.timer.as_ref().map(|_| pick.time))
        .build()
}

/// The timers that stand for a rank's calls: MPI's own if ranks are compared by MPI time and it has any, else all.
pub fn call_timers<'a>(spread: &Spread<'a>) -> Vec<(&'a Part, TimerId)> {
    let Some(part) = spread.part else { return Vec::new() };
    let is_call = |timer: &Timer| matches!(timer.kind, Kind::Mpi | Kind::Io);
    let sampled = || (0..part.timers.len()).filter(|&id| !part.timers[id].samples.is_empty());
    // A call's sites are inside it.
    let is_outermost_call = |&id: &TimerId| {
        is_call(&part.timers[id])
            && part.timers[id].parent.is_some_and(|outer| part.timers[outer].kind == Kind::Umbrella)
    };
    let calls = sampled().filter(is_outermost_call).filter(|_| spread.timer.is_none()).collect_vec();
    if calls.is_empty() {
        sampled().map(|id| (part, id)).collect()
    } else {
        calls.into_iter().map(|id| (part, id)).collect()
    }
}

/// A call's name: its path, unless it is plainly an MPI call.
pub fn call_name(part: &Part, id: TimerId) -> Name {
    let timer = &part.timers[id];
    if matches!(timer.kind, Kind::Mpi | Kind::Io) { timer.name.clone() } else { part.path(id) }
}

pub fn calls(run: &Run, spread: Option<&Spread<'_>>) -> Table {
    let host = |rank| run.usage.host(rank);
    if let Some(calls) = &run.usage.calls {
        return calls.table("calls", host);
    }
    let timers = spread.map(call_timers).unwrap_or_default();
    let calls = timers.iter().enumerate().flat_map(|(function, (part, id))| {
        part.timers[*id].samples.chunk_by(|a, b| a.rank == b.rank).map(move |threads| {
            let slowest = threads.iter().fold(&threads[0], |a, b| if b.time > a.time { b } else { a });
            (
                slowest.rank,
                Call { function, count: slowest.calls.map_or(0, u64::from), time: slowest.time, ..Call::default() },
            )
        })
    });
    let by_rank = calls.into_group_map().into_iter().sorted_by_key(|(rank, _)| *rank);
    let ranks = by_rank.map(|(rank, calls)| RankCalls::new(rank, &calls)).collect();
    let functions = timers.iter().map(|(part, id)| call_name(part, *id)).collect();
    Calls { functions, ranks, has_sync: false }.table("calls", host)
}

/// One time's values over the ranks, sorted.
pub struct Distribution {
    pub name: Name,
    sorted: Vec<f64>,
}

impl Distribution {
    /// Of the time that ranks are compared by, and of those that go with it.
    pub fn all_of(spread: &Spread<'_>) -> Vec<Self> {
        let ranks = || spread.values.iter().map(|value| value.rank).filter(|_| spread.timer.is_none());
        let useful = ranks().filter_map(|rank| spread.run.usage.of_rank(rank)?.useful);
        let all: [(Name, Vec<f64>); 3] = [
            (
                spread.timer.map_or("mpi".into(), |_| spread.name.clone()),
                spread.values.iter().map(|v| v.time).collect(),
            ),
            ("sync".into(), ranks().map_while(|rank| sync_of(spread.run, rank)).collect()),
            ("useful".into(), useful.collect()),
        ];
        let known = all.into_iter().filter(|(_, values)| !values.is_empty());
        known
            .update(|(_, values)| values.sort_unstable_by(f64::total_cmp))
            .map(|(name, sorted)| Self { name, sorted })
            .collect()
    }

    /// Interpolated between the nearest two ranks.
    pub fn quantile(&self, fraction: f64) -> f64 {
        let place = fraction * (self.sorted.len() - 1) as f64;
        let (below, above) = (self.sorted[place.floor() as usize], self.sorted[place.ceil() as usize]);
        below + place.fract() * (above - below)
    }

    pub fn mean(&self) -> f64 {
        self.sorted.iter().sum::<f64>() / self.sorted.len() as f64
    }

    /// Of the whole population of ranks.
    pub fn variance(&self) -> f64 {
        let mean = self.mean();
        self.sorted.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / self.sorted.len() as f64
    }
}

pub fn distribution(rows: &[Distribution]) -> Table {
    let quantiles =
        [("min", 0.0), ("p5", 0.05), ("p25", 0.25), ("median", 0.5), ("p75", 0.75), ("p95", 0.95), ("max", 1.0)];
    let table = Table::of("distribution", rows)
        .text("time", |row| row.name.clone())
        .integer("ranks", |row| Some(row.sorted.len()));
    quantiles
        .into_iter()
        .fold(table, |table, (name, fraction)| table.seconds(name, |row| row.quantile(fraction)))
        .seconds("mean", Distribution::mean)
        .seconds("deviation", |row| row.variance().sqrt())
        .real("variance", Unit::Plain, Distribution::variance)
        .build()
}

pub fn outliers(run: &Run, outliers: &[Outlier]) -> Table {
    Table::of("outliers", outliers)
        .integer("rank", |outlier| Some(outlier.value.rank))
        .maybe_text("host", |outlier| run.usage.host(outlier.value.rank))
        .text("state", |outlier| if outlier.excess > 0.0 { "slow" } else { "idle" })
        .seconds("time", |outlier| outlier.value.time)
        .seconds("excess", |outlier| outlier.excess)
        .build()
}

pub fn nodes(nodes: &[Node]) -> Table {
    Table::of("nodes", nodes)
        .text("host", |node| node.host.clone())
        .integer("ranks", |node| Some(node.ranks))
        .seconds("time", |node| node.time)
        .seconds("excess", |node| node.excess)
        .flag("slow", |node| node.is_slow)
        .build()
}

pub fn slowest(tally: &[Slowest]) -> Table {
    Table::of("slowest", tally)
        .integer("rank", |slowest| Some(slowest.rank))
        .integer("timers", |slowest| Some(slowest.timers.len()))
        .text("worst", |slowest| slowest.timers[0].0.clone())
        .seconds("excess", |slowest| slowest.timers[0].1)
        .build()
}
