//! Statistics over ranks. Their size depends on the number of timers, never on the number of ranks.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::profile::{Path, Profile, is_default};
use crate::Facts;
use crate::counters::{Counts, add_count};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The most on one rank.
    pub threads: u32,
    /// The first rank's.
    pub host: Option<String>,
    #[serde(flatten)]
    pub facts: Facts,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unmatched_stops: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub overlapping: BTreeSet<String>,
    pub timers: Vec<Row>,
    pub paths: Vec<Row>,
}

/// A rank counts as its slowest thread. Ranks and threads that never finished a call do not count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<usize>,
    pub ranks: u32,
    pub threads: u64,
    /// Summed over ranks and threads.
    pub calls: u64,
    pub seconds: f64,
    /// Summed over ranks.
    pub rank_calls: u64,
    pub rank_seconds: f64,
    pub rank_self_seconds: Option<f64>,
    pub slowest: Option<Extreme>,
    pub fastest_rank: Option<Extreme>,
    pub fastest_thread: Option<Extreme>,
    #[serde(skip_serializing_if = "is_default")]
    pub running: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub counters: Counts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extreme {
    pub seconds: f64,
    pub rank: u32,
    pub thread: u32,
}

/// The first wins a tie.
fn extreme(first: Option<Extreme>, second: Option<Extreme>, beats: fn(&f64, &f64) -> bool) -> Option<Extreme> {
    first.into_iter().chain(second).reduce(|a, b| if beats(&b.seconds, &a.seconds) { b } else { a })
}

impl Row {
    fn of_thread(path: &Path, rank: u32, thread: u32) -> Self {
        let totals = &path.totals;
        let took_part = totals.calls > 0 || totals.seconds > 0.0;
        let only = took_part.then_some(Extreme { seconds: totals.seconds, rank, thread });
        Self {
            name: path.name.clone(),
            parent: path.parent,
            ranks: took_part.into(),
            threads: took_part.into(),
            calls: totals.calls,
            seconds: totals.seconds,
            rank_calls: totals.calls,
            rank_seconds: totals.seconds,
            rank_self_seconds: path.self_seconds,
            slowest: only,
            fastest_rank: only,
            fastest_thread: only,
            running: totals.running,
            counters: totals.counters.clone(),
        }
    }

    fn add_thread(&mut self, other: &Self) {
        if other.ranks > self.ranks || other.rank_seconds > self.rank_seconds {
            (self.ranks, self.rank_calls, self.rank_seconds) = (other.ranks, other.rank_calls, other.rank_seconds);
            (self.rank_self_seconds, self.fastest_rank) = (other.rank_self_seconds, other.fastest_rank);
        }
        self.add_work(other);
    }

    fn add_ranks(&mut self, other: &Self) {
        self.ranks += other.ranks;
        self.rank_calls = self.rank_calls.saturating_add(other.rank_calls);
        self.rank_seconds += other.rank_seconds;
        self.rank_self_seconds = self.rank_self_seconds.zip(other.rank_self_seconds).map(|(a, b)| a + b);
        self.fastest_rank = extreme(self.fastest_rank, other.fastest_rank, f64::lt);
        self.add_work(other);
    }

    fn add_work(&mut self, other: &Self) {
        self.threads += other.threads;
        self.calls = self.calls.saturating_add(other.calls);
        self.seconds += other.seconds;
        self.slowest = extreme(self.slowest, other.slowest, f64::gt);
        self.fastest_thread = extreme(self.fastest_thread, other.fastest_thread, f64::lt);
        self.running |= other.running;
        for (event, &count) in &other.counters {
            add_count(&mut self.counters, event, count);
        }
    }
}

/// Adds `more` to the rows of the same path, and appends the rest. `graft` may give a root of `more` a parent.
fn merge(rows: &mut Vec<Row>, more: Vec<Row>, add: fn(&mut Row, &Row), graft: impl Fn(usize) -> Option<usize>) {
    let mut known: FxHashMap<_, _> =
        rows.iter().enumerate().map(|(at, row)| ((row.parent, row.name.clone()), at)).collect();
    let mut positions = Vec::with_capacity(more.len());
    for mut row in more {
        row.parent = row.parent.map_or_else(|| graft(positions.len()), |parent| positions.get(parent).copied());
        let at = *known.entry((row.parent, row.name.clone())).or_insert(rows.len());
        match rows.get_mut(at) {
            Some(known) => add(known, &row),
            None => rows.push(row),
        }
        positions.push(at);
    }
}

impl Summary {
    pub fn of(profile: &Profile, rank: u32) -> Self {
        let mut summary = Self {
            threads: profile.threads.len() as u32,
            host: profile.host.clone(),
            facts: profile.facts.clone(),
            unmatched_stops: profile.unmatched_stops.clone(),
            overlapping: profile.overlapping(),
            ..Self::default()
        };
        for thread in &profile.threads {
            let rows = |paths: &[Path]| paths.iter().map(|path| Row::of_thread(path, rank, thread.thread)).collect();
            merge(&mut summary.timers, rows(&thread.by_name().timers), Row::add_thread, |_| None);
            // Thread 0 comes first, so its paths keep their positions.
            merge(&mut summary.paths, rows(&thread.paths), Row::add_thread, |at| thread.paths[at].inside);
        }
        summary
    }

    /// `other` is of higher ranks.
    pub fn add(&mut self, other: Self) {
        self.threads = self.threads.max(other.threads);
        self.facts.add(other.facts);
        self.unmatched_stops.extend(other.unmatched_stops);
        self.overlapping.extend(other.overlapping);
        merge(&mut self.timers, other.timers, Row::add_ranks, |_| None);
        merge(&mut self.paths, other.paths, Row::add_ranks, |_| None);
    }
}
