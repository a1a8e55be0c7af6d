//! The JSON files of laggard-timers.

use std::collections::BTreeMap;
use std::io::{self, BufRead};

use bstr::ByteSlice;
use laggard_model::{Gap, Origin, Part, Run, Sample, Structure, Table, Timer, TimerId};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{conventions, stats};
use crate::format::{Format, Reading};
use crate::limits;
use crate::readers::assembly::{self, Facts, JsonDetails, RankTree};
use crate::sink::Sink;

/// Version 2 is that of rescue files.
const NEWEST_VERSION: u64 = 2;

pub fn format() -> Format {
    Format {
        name: "timers-json".into(),
        title: "laggard-timers JSON".into(),
        how: "Link laggard-timers in place of GPTL. It writes a JSON file beside each of GPTL's.".into(),
        usual_names: Vec::new(),
        reading: Reading::file(recognise, read),
    }
}

fn recognise(head: &[u8]) -> bool {
    let value = head.split_once_str("\"format\"").and_then(|(_, rest)| rest.trim_ascii_start().strip_prefix(b":"));
    head.trim_ascii_start().starts_with(b"{")
        && value.is_some_and(|value| value.trim_ascii_start().starts_with(b"\"laggard-timers\""))
}

type Counters = BTreeMap<String, i64>;

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Deserialize)]
struct File {
    report: Option<String>,
    ranks: Option<u32>,
    summary: Option<Summary>,
    processes: Vec<Process>,
}

#[derive(Deserialize)]
struct Summary {
    threads: u32,
    timers: Vec<JsonTimer>,
    paths: Vec<JsonTimer>,
    #[serde(flatten)]
    facts: Facts,
}

#[derive(Deserialize)]
struct JsonTimer {
    name: String,
    parent: Option<usize>,
    ranks: u32,
    calls: u64,
    seconds: f64,
    rank_calls: u64,
    rank_seconds: f64,
    rank_self_seconds: Option<f64>,
    slowest: Option<Extreme>,
    fastest_rank: Option<Extreme>,
    #[serde(default)]
    running: bool,
    #[serde(default)]
    counters: Counters,
}

#[derive(Clone, Copy, Deserialize)]
struct Extreme {
    seconds: f64,
    rank: u32,
}

#[derive(Deserialize)]
struct Process {
    threads: Vec<Thread>,
    #[serde(flatten)]
    facts: Facts,
}

#[derive(Deserialize)]
struct Thread {
    thread: u32,
    paths: Vec<Path>,
}

#[derive(Deserialize)]
struct Path {
    name: String,
    parent: Option<usize>,
    inside: Option<usize>,
    calls: u64,
    seconds: f64,
    self_seconds: Option<f64>,
    #[serde(default)]
    running: bool,
    #[serde(default)]
    counters: Counters,
}

fn read(input: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let text = limits::read_whole(input)?;
    let text = text.to_str_lossy();
    let Versioned { version } = serde_json::from_str(&text)?;
    if !(1..=NEWEST_VERSION).contains(&version) {
        return Err(io::Error::other(format!(
            "it has version {version} of the laggard-timers format, and this laggard reads up to version {NEWEST_VERSION}"
        )));
    }
    let file: File = serde_json::from_str(&text)?;
    let origin = sink.origin(1);
    // Nothing is handed over until all of the file has proved sound.
    let summary = file.summary.as_ref().map(|summary| summary.runs(&file, &origin)).transpose()?;
    let tree = |process: &Process| {
        process.trees(process.facts.rank.or(assembly::rank_in_name(sink)).unwrap_or(0), &file, &origin)
    };
    let trees = file.processes.iter().map(tree).collect::<io::Result<Vec<_>>>()?;
    if let Some((run, more)) = summary.filter(|(run, _)| !run.parts[0].timers.is_empty()) {
        assembly::add_json_summary(run, more, conventions::apply, sink);
    }
    for (tree, more) in trees.into_iter().filter(|(tree, _)| !tree.part.timers.is_empty()) {
        assembly::add_json_tree(tree, more, conventions::apply, sink);
    }
    Ok(())
}

fn checked_parent(parent: Option<usize>, earlier: usize, name: &str) -> io::Result<Option<TimerId>> {
    match parent {
        Some(parent) if parent >= earlier => Err(io::Error::other(format!("`{name}` comes before its parent"))),
        _ => Ok(parent),
    }
}

/// Puts each timer of `named`, from `first` on, under the earlier timer that called it most.
/// `paths` gives each call path's name, its parent's name and its calls.
fn nest<'a>(named: &mut Part, first: TimerId, paths: impl Iterator<Item = (&'a str, Option<&'a str>, u64)>) {
    let names = named.timers.iter().enumerate().skip(first).map(|(id, timer)| (timer.name.clone(), id));
    let ids: FxHashMap<_, _> = names.collect();
    let mut callers: BTreeMap<TimerId, BTreeMap<Option<TimerId>, u128>> = BTreeMap::new();
    for (name, parent, calls) in paths {
        if let Some(&id) = ids.get(name) {
            let caller = parent.and_then(|parent| ids.get(parent).copied());
            *callers.entry(id).or_default().entry(caller).or_default() += u128::from(calls);
        }
    }
    for (id, callers) in callers {
        let most = callers.iter().rev().filter(|(caller, _)| **caller < Some(id)).max_by_key(|(_, calls)| **calls);
        (named.timers[id].parent, named.timers[id].shared) =
            (most.and_then(|(caller, _)| *caller).into(), callers.len() > 1);
    }
}

/// A count of one event in one path.
struct Count<'a> {
    path: TimerId,
    thread: u32,
    event: &'a str,
    count: i64,
}

fn counts(path: TimerId, thread: u32, counters: &Counters) -> impl Iterator<Item = Count<'_>> {
    counters.iter().map(move |(event, &count)| Count { path, thread, event, count })
}

/// Without a rank, the counts are sums over ranks and threads.
fn counter_table(counts: &[Count<'_>], paths: &Part, rank: Option<u32>) -> Table {
    let table = match rank {
        Some(_) => {
            Table::of("rank_counters", counts).integer("rank", |_| rank).integer("thread", |row| Some(row.thread))
        }
        None => Table::of("counters", counts),
    };
    table
        .text("timer", |row| paths.timers[row.path].name.clone())
        .text("path", |row| paths.path(row.path))
        .text("event", |row| row.event)
        .integer("count", |row| Some(row.count))
        .build()
}

impl JsonTimer {
    fn timer(&self, origin: &Origin) -> Timer {
        let mut timer = Timer::new(&*self.name, origin.clone());
        timer.gap = (self.running || self.ranks == 0).then_some(Gap::SomeCalls);
        if self.ranks > 0 {
            let each = |sum: f64| sum / f64::from(self.ranks);
            timer.ranks = self.ranks.into();
            timer.calls = (self.rank_calls > 0).then(|| each(self.rank_calls as f64)).into();
            (timer.total, timer.mean) = (self.seconds.into(), each(self.rank_seconds).into());
            timer.exclusive = self.rank_self_seconds.map(each).into();
            let (time, rank) = self.slowest.map(|extreme| (extreme.seconds, extreme.rank)).unzip();
            (timer.max, timer.max_rank) = (time.into(), rank.into());
            let (time, rank) = self.fastest_rank.map(|extreme| (extreme.seconds, extreme.rank)).unzip();
            (timer.min, timer.min_rank) = (time.into(), rank.into());
        }
        timer
    }
}

impl Summary {
    fn runs(&self, file: &File, origin: &Origin) -> io::Result<(Run, JsonDetails<Run>)> {
        let (mut named, mut paths) = (Part::new("run", Structure::SharedTree), Part::new("run", Structure::Tree));
        for row in &self.paths {
            paths.push(Timer {
                parent: checked_parent(row.parent, paths.timers.len(), &row.name)?.into(),
                ..row.timer(origin)
            });
        }
        limits::check_depth(&paths)?;
        named.timers = self.timers.iter().map(|row| row.timer(origin)).collect();
        let parent_name = |row: &JsonTimer| row.parent.map(|parent| &*self.paths[parent].name);
        nest(&mut named, 0, self.paths.iter().map(|row| (&*row.name, parent_name(row), row.calls)));
        let counts: Vec<_> = self.paths.iter().enumerate().flat_map(|(id, row)| counts(id, 0, &row.counters)).collect();
        let counters = counter_table(&counts, &paths, None);
        let run = |part| Run {
            ranks: file.ranks,
            threads: Some(self.threads),
            parts: vec![part],
            ..Run::new(stats::FORMAT_NAME, &origin.file)
        };
        let facts = self.facts.of(None, origin);
        Ok((run(named), JsonDetails { report_id: file.report.clone(), paths: run(paths), counters, facts }))
    }
}

impl Process {
    /// Each thread has timers of its own here. They are matched when the trees of a job are combined.
    fn trees(&self, rank: u32, file: &File, origin: &Origin) -> io::Result<(RankTree, JsonDetails<RankTree>)> {
        if !self.threads.is_sorted_by(|a, b| a.thread < b.thread) {
            return Err(io::Error::other(format!("the threads of rank {rank} are out of order")));
        }
        let (mut named, mut paths) = (Part::new("run", Structure::SharedTree), Part::new("run", Structure::Tree));
        let mut all_counts = Vec::new();
        for Thread { thread, paths: own } in &self.threads {
            let timer = |name: &str, group: &[&Path]| {
                let calls = group.iter().fold(0, |sum: u64, path| sum.saturating_add(path.calls));
                let time = group.iter().map(|path| path.seconds).sum();
                let sample =
                    (calls > 0 || time > 0.0).then(|| Sample { thread: *thread, ..Sample::new(rank, calls, time) });
                Timer {
                    gap: (sample.is_none() || group.iter().any(|path| path.running)).then_some(Gap::SomeCalls),
                    exclusive: sample.and(group.iter().map(|path| path.self_seconds).sum()).into(),
                    samples: sample.into_iter().collect(),
                    ..Timer::new(name, origin.clone())
                }
            };
            let (first_path, first_name) = (paths.timers.len(), named.timers.len());
            let mut namesakes: FxHashMap<&str, Vec<&Path>> = FxHashMap::default();
            for (at, path) in own.iter().enumerate() {
                let parent = checked_parent(path.parent, at, &path.name)?.map(|parent| first_path + parent);
                let parent = parent.or(checked_parent(path.inside, first_path, &path.name)?);
                let id = paths.push(Timer { parent: parent.into(), ..timer(&path.name, &[path]) });
                all_counts.extend(counts(id, *thread, &path.counters));
                namesakes.entry(&path.name).or_default().push(path);
            }
            named.timers.extend(own.iter().filter_map(|path| Some(timer(&path.name, &namesakes.remove(&*path.name)?))));
            let parent_name = |path: &Path| path.parent.map(|parent| &*own[parent].name);
            nest(&mut named, first_name, own.iter().map(|path| (&*path.name, parent_name(path), path.calls)));
        }
        limits::check_depth(&paths)?;
        let counters = counter_table(&all_counts, &paths, Some(rank));
        let tree = |part| RankTree {
            format: stats::FORMAT_NAME,
            origin: origin.clone(),
            rank,
            job_ranks: file.ranks,
            part,
            complete: true,
        };
        let facts = self.facts.of(Some(rank), origin);
        Ok((tree(named), JsonDetails { report_id: file.report.clone(), paths: tree(paths), counters, facts }))
    }
}
