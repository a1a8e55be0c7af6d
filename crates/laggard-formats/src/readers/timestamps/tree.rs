//! Nests the occurrences of phases by the rows that they span, and names the gaps between them.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::lengths::Lengths;
use super::log::{Log, RowIndex, Step};
use super::records::{NO_ROW, Plan, Records};

/// Deeper phases count as gaps in the one around them.
const MOST_LEVELS: usize = 64;
pub const ROOT: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Label {
    /// From a rank's first row to its last.
    Whole,
    /// A position in the plan's phases.
    Phase(u32),
    /// From one row to the next, where that is not a phase.
    Gap(Step, Step),
}

/// Labels by path. A node comes after its parent, and the root is its own parent.
pub struct Tree {
    pub nodes: Vec<(usize, Label)>,
    positions: FxHashMap<(usize, Label), usize>,
}

impl Tree {
    fn new() -> Self {
        Self { nodes: vec![(ROOT, Label::Whole)], positions: FxHashMap::default() }
    }

    fn child(&mut self, parent: usize, label: Label) -> usize {
        *self.positions.entry((parent, label)).or_insert_with_key(|&key| {
            self.nodes.push(key);
            self.nodes.len() - 1
        })
    }

    /// A node with this label below `parent`, with nothing but `broken` phases between them.
    fn below_broken(&self, parent: usize, label: Label, broken: &[usize]) -> Option<usize> {
        let mut between = broken.iter().filter_map(|&phase| self.positions.get(&(parent, Label::Phase(phase as u32))));
        let child = self.positions.get(&(parent, label)).copied();
        child.or_else(|| between.find_map(|&outer| self.below_broken(outer, label, broken)))
    }

    /// One tree for all ranks. What a rank did inside a phase whose own rows it lost goes where
    /// whole logs, or its own other occurrences, have it.
    pub fn merge(ranks: &mut [Nested], records: &[Records]) -> Self {
        let mut merged = Self::new();
        for (rank, records) in ranks.iter_mut().zip(records).sorted_by_key(|(_, records)| records.broken.len()) {
            rank.merged = vec![ROOT];
            for &(parent, label) in &rank.tree.nodes[1..] {
                let parent = rank.merged[parent];
                let known = merged.below_broken(parent, label, &records.broken);
                rank.merged.push(known.unwrap_or_else(|| merged.child(parent, label)));
            }
        }
        merged
    }
}

/// One occurrence of a node.
#[derive(Clone, Copy)]
pub struct Span {
    pub node: u32,
    pub from: RowIndex,
    pub to: RowIndex,
}

/// One rank's phases.
pub struct Nested {
    tree: Tree,
    /// For each node, its place in the tree of all ranks.
    pub merged: Vec<usize>,
    /// For each node, its first row and the length of each occurrence.
    pub occurrences: Vec<(RowIndex, Lengths)>,
    /// Outer ones first, in order of their start. Kept only if asked for.
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy)]
pub struct Manner {
    /// Phases overlap without nesting, so all are put directly under the root.
    pub flat: bool,
    pub keep_spans: bool,
}

/// Two phases of which the second starts inside the first and ends after it.
pub struct Crossing(pub [usize; 2]);

struct Nester<'a> {
    log: &'a Log,
    nested: Nested,
    keep_spans: bool,
    /// For each node, the one that came next last time. It saves a look-up for nearly every row.
    next: Vec<usize>,
    last: usize,
}

impl Nester<'_> {
    #[inline(always)]
    fn add(&mut self, parent: usize, label: Label, from: RowIndex, to: RowIndex) -> usize {
        let Nested { tree, occurrences, spans, .. } = &mut self.nested;
        let mut node = self.next[self.last];
        if tree.nodes[node] != (parent, label) {
            node = tree.child(parent, label);
            self.next[self.last] = node;
        }
        if node == occurrences.len() {
            occurrences.push((from, Lengths::default()));
            self.next.push(ROOT);
        }
        self.last = node;
        if let Some(nanos) = self.log.duration(from, to) {
            occurrences[node].1.push(nanos);
            if self.keep_spans {
                spans.push(Span { node: node as u32, from, to });
            }
        }
        node
    }
}

/// Each occurrence of a phase, with the phase in place of a node, outer ones first.
fn phase_spans(plan: &Plan<'_>, records: &Records) -> Vec<Span> {
    let mut spans = Vec::with_capacity(
        plan.phases.iter().map(|phase| records.rows[phase.table].len() / plan.width(phase.table)).sum(),
    );
    let mut first = 0;
    for phases in plan.phases.chunk_by(|a, b| a.table == b.table) {
        // In this order a table's spans come sorted, and the sort has only to merge the tables.
        let ordered = (first..).zip(phases).sorted_by_key(|(_, phase)| (phase.from, Reverse(phase.to))).collect_vec();
        for record in records.rows[phases[0].table].chunks_exact(plan.width(phases[0].table)) {
            let of_record =
                ordered.iter().map(|&(node, phase)| Span { node, from: record[phase.from], to: record[phase.to] });
            spans.extend(of_record.filter(|span| span.from < span.to && span.to != NO_ROW));
        }
        first += phases.len() as u32;
    }
    spans.sort_by_key(|span| u64::from(span.from) << 32 | u64::from(!span.to));
    spans
}

pub fn nest(plan: &Plan<'_>, log: &Log, records: &Records, manner: Manner) -> Result<Nested, Crossing> {
    let nested =
        Nested { tree: Tree::new(), merged: Vec::new(), occurrences: vec![(0, Lengths::default())], spans: Vec::new() };
    let mut nester = Nester { log, nested, keep_spans: manner.keep_spans, next: vec![ROOT], last: ROOT };
    let last = log.len() - 1;
    nester.add(ROOT, Label::Whole, 0, last);
    let mut spans = phase_spans(plan, records).into_iter().peekable();
    // The spans around the current row, each with its node.
    let mut open: Vec<(Span, usize)> = Vec::new();
    // The row up to which each phase, and any phase, is under way.
    let (mut reach, mut covered) = (vec![0; plan.phases.len()], 0);
    for row in 0..last {
        while open.pop_if(|(span, _)| span.to <= row).is_some() {}
        while let Some(span) = spans.next_if(|span| span.from == row) {
            // Recursion counts once, at its outermost level.
            if row < reach[span.node as usize] || open.len() == MOST_LEVELS {
                continue;
            }
            reach[span.node as usize] = span.to;
            let parent = match open.last() {
                Some((outer, _)) if outer.to < span.to => {
                    return Err(Crossing([outer.node as usize, span.node as usize]));
                }
                Some(&(_, node)) => node,
                None => ROOT,
            };
            let node = nester.add(parent, Label::Phase(span.node), row, span.to);
            if manner.flat || span.to == row + 1 {
                covered = covered.max(span.to);
            }
            if !manner.flat {
                open.push((span, node));
            }
        }
        if covered <= row {
            let gap = Label::Gap(log.steps[row as usize], log.steps[row as usize + 1]);
            nester.add(open.last().map_or(ROOT, |&(_, node)| node), gap, row, row + 1);
        }
    }
    nester.nested.occurrences.iter_mut().for_each(|(_, lengths)| lengths.shrink());
    Ok(nester.nested)
}
