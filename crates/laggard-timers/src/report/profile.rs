//! One process's timers as plain data.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Facts;
use crate::counters::{Counts, add_count};
use crate::record::node::Ledger;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Profile {
    pub rank: Option<u32>,
    pub host: Option<String>,
    #[serde(flatten)]
    pub facts: Facts,
    /// Timers that were stopped while they were not running.
    #[serde(skip_serializing_if = "is_default")]
    pub unmatched_stops: BTreeSet<String>,
    /// By number, from 0. Other threads appear only if they timed something.
    pub threads: Vec<ThreadProfile>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ThreadProfile {
    pub thread: u32,
    /// In order of first use, so parents come first.
    pub paths: Vec<Path>,
}

/// A timer's calls from one chain of parents.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Path {
    pub name: String,
    /// A position in the same list.
    pub parent: Option<usize>,
    /// For an outermost timer of a worker, whose stack starts empty: its parent among thread 0's paths, if thread 0
    /// ran the same timer under just one.
    #[serde(skip_serializing_if = "is_default")]
    pub inside: Option<usize>,
    #[serde(flatten)]
    pub totals: Totals,
    /// Unknown where the children's time does not lie inside this path's.
    pub self_seconds: Option<f64>,
}

/// A timer on a thread's stack.
#[derive(Clone, Serialize)]
pub struct Frame {
    name: &'static str,
    /// Since this call began.
    seconds: f64,
}

/// Of finished calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub calls: u64,
    /// Those of `calls` that were made while the timer ran. They add no time.
    #[serde(skip_serializing_if = "is_default")]
    pub recursive_calls: u64,
    pub seconds: f64,
    pub shortest_call: Option<f64>,
    pub longest_call: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub running: bool,
    /// A call went on after its parent had stopped.
    #[serde(skip_serializing_if = "is_default")]
    pub overlaps: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub counters: Counts,
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Totals {
    pub(crate) fn add(&mut self, more: &Self) {
        self.calls = self.calls.saturating_add(more.calls);
        self.recursive_calls += more.recursive_calls;
        self.seconds += more.seconds;
        self.shortest_call = self.shortest_call.into_iter().chain(more.shortest_call).reduce(f64::min);
        self.longest_call = self.longest_call.into_iter().chain(more.longest_call).reduce(f64::max);
        self.running |= more.running;
        self.overlaps |= more.overlaps;
        for (event, &count) in &more.counters {
            add_count(&mut self.counters, event, count);
        }
        if self.calls == 1 {
            // Time that was added without a call belongs to the only call.
            (self.shortest_call, self.longest_call) = (Some(self.seconds), Some(self.seconds));
        }
    }
}

impl Path {
    pub(crate) fn add(&mut self, more: &Self) {
        self.totals.add(&more.totals);
        self.self_seconds = self.self_seconds.zip(more.self_seconds).map(|(a, b)| a + b);
    }
}

/// A thread's timers as GPTL knows them: by name alone.
pub struct ByName {
    /// Without parents.
    pub timers: Vec<Path>,
    /// Each timer's parents in order of first use, with the calls from each.
    pub callers: Vec<Vec<(Option<usize>, u64)>>,
    /// The timer of each path.
    pub of_path: Vec<usize>,
}

impl Profile {
    /// The timers that outlasted the one around them.
    pub(crate) fn overlapping(&self) -> BTreeSet<String> {
        let paths = self.threads.iter().flat_map(|thread| &thread.paths);
        paths.filter(|path| path.totals.overlaps).map(|path| path.name.clone()).collect()
    }

    pub(crate) fn place_workers(&mut self) {
        let [first, workers @ ..] = &mut self.threads[..] else { return };
        let mut parents: FxHashMap<&str, Option<usize>> = FxHashMap::default();
        for path in &first.paths {
            parents.entry(&path.name).and_modify(|parent| *parent = None).or_insert(path.parent);
        }
        for path in workers.iter_mut().flat_map(|worker| &mut worker.paths).filter(|path| path.parent.is_none()) {
            path.inside = parents.get(&*path.name).copied().flatten();
        }
    }
}

impl ThreadProfile {
    /// With `so_far`, running calls count as if they ended now, and the thread's stack is given too.
    pub(crate) fn read(thread: u32, ledger: &Ledger, so_far: bool) -> (Self, Vec<Frame>) {
        // Children first: the thread goes on meanwhile, and none may come out longer than its parent.
        let nodes: Vec<_> = ledger.nodes().collect();
        let read: Vec<_> = nodes.iter().rev().filter_map(|&node| Some((node, node.read(so_far)?))).collect();
        let mut paths: Vec<Path> = Vec::new();
        // Nodes differ by how a name was split into prefix and spelling. Paths do not.
        let (mut of_node, mut of_name) = (FxHashMap::default(), FxHashMap::default());
        let (mut stack, mut innermost) = (Vec::new(), nodes.first().copied());
        for (node, (mut totals, unfinished)) in read.into_iter().rev() {
            if let Some(seconds) = unfinished {
                (totals.calls, totals.running) = (totals.calls.saturating_add(1), false);
                if node.parent == innermost {
                    stack.push(Frame { name: &node.name.text, seconds });
                    innermost = Some(node);
                }
            }
            let parent = node.parent.and_then(|parent| of_node.get(&parent).copied());
            let at = *of_name.entry((parent, &*node.name.text)).or_insert_with(|| {
                paths.push(Path { name: node.name.text.to_string(), parent, ..Path::default() });
                paths.len() - 1
            });
            paths[at].totals.add(&totals);
            of_node.insert(node, at);
        }
        let mut rest: Vec<_> = paths.iter().map(|path| (!path.totals.running).then_some(path.totals.seconds)).collect();
        for Path { parent, totals, .. } in &paths {
            if let Some(parent) = *parent {
                rest[parent] = rest[parent].filter(|_| !totals.overlaps).map(|rest| rest - totals.seconds);
            }
        }
        for (path, rest) in paths.iter_mut().zip(rest) {
            let rounding = path.totals.seconds * 1e-12;
            path.self_seconds = rest.filter(|&rest| rest >= -rounding).map(|rest| rest.max(0.0));
        }
        (Self { thread, paths }, stack)
    }

    pub(crate) fn by_name(&self) -> ByName {
        let mut table = ByName { timers: Vec::new(), callers: Vec::new(), of_path: Vec::new() };
        let mut positions = FxHashMap::default();
        for path in &self.paths {
            let at = *positions.entry(&path.name).or_insert(table.timers.len());
            if let Some(timer) = table.timers.get_mut(at) {
                timer.add(path);
            } else {
                table.timers.push(Path { parent: None, inside: None, ..path.clone() });
                table.callers.push(Vec::new());
            }
            let caller = path.parent.map(|parent| table.of_path[parent]);
            let calls = path.totals.calls.saturating_sub(path.totals.recursive_calls);
            match table.callers[at].iter_mut().find(|(known, _)| *known == caller) {
                Some((_, count)) => *count = count.saturating_add(calls),
                None => table.callers[at].push((caller, calls)),
            }
            table.of_path.push(at);
        }
        table
    }
}
