//! The record of one call path on one thread.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::key::Key;
use super::switches::Context;
use crate::clock::Clock;
use crate::names::Name;
use crate::{Totals, lock};

/// A number that one thread updates and any may read. It costs no more than a plain one.
#[derive(Default)]
pub struct Tally(AtomicU64);

impl Tally {
    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    #[inline(always)]
    pub fn add(&self, more: u64) {
        self.set(self.get().wrapping_add(more));
    }
}

/// What starting a name means under a given parent. It never changes, so it is worked out once.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Timed,
    /// Timed, with counters.
    Counted,
    /// Recursion into this ancestor.
    Reentry(NodeRef),
    /// Past the depth limit, or the root.
    Ignored,
}

/// The fields of the hot path come first, and no two threads' nodes share a cache line.
#[repr(C, align(64))]
pub struct Node {
    pub parent: Option<NodeRef>,
    pub context: Context,
    pub handle: usize,
    pub key: Key,
    pub role: Role,
    /// Recursive calls in progress.
    pub reentered: Tally,
    /// When the call in progress began, or 0.
    pub started: Tally,
    ticks: Tally,
    calls: Tally,
    /// Inverted, so that 0 means none yet.
    shortest: Tally,
    longest: Tally,
    /// As the caller spells it.
    pub spelling: &'static [u8],
    /// With prefix and suffix.
    pub name: &'static Name,
    pub depth: u32,
    pub recursive_calls: Tally,
    /// What the hot path never touches: added time, counters and flags.
    pub extra: Mutex<Option<Box<Totals>>>,
}

impl Node {
    pub fn new(
        parent: Option<NodeRef>,
        context: Context,
        spelling: &'static Name,
        name: &'static Name,
        role: Role,
    ) -> Self {
        let (reentered, started, ticks, calls, shortest, longest, recursive_calls, extra) = Default::default();
        Self {
            parent,
            context,
            handle: spelling.handle(),
            key: Key::of(&spelling.bytes),
            role,
            reentered,
            started,
            ticks,
            calls,
            shortest,
            longest,
            spelling: &spelling.bytes,
            name,
            depth: parent.map_or(0, |parent| parent.depth + 1),
            recursive_calls,
            extra,
        }
    }

    #[inline(always)]
    pub fn is_spelt(&self, key: &Key, name: &[u8]) -> bool {
        key.matches(name, &self.key, self.spelling)
    }

    #[inline(always)]
    pub fn count_call(&self, ticks: u64) {
        self.ticks.add(ticks);
        self.calls.add(1);
        self.longest.set(self.longest.get().max(ticks));
        self.shortest.set(self.shortest.get().max(!ticks));
    }

    pub fn ticks(&self) -> u64 {
        self.ticks.get()
    }

    pub fn update_extra(&self, update: impl FnOnce(&mut Totals)) {
        update(lock(&self.extra).get_or_insert_default());
    }

    /// `None` if this path was never started.
    pub fn totals(&self) -> Option<Totals> {
        let (clock, calls, running) = (Clock::get(), self.calls.get(), self.started.get() != 0);
        let mut totals = Totals {
            calls: calls + self.recursive_calls.get(),
            recursive_calls: self.recursive_calls.get(),
            seconds: clock.seconds(self.ticks()),
            shortest_call: (calls > 0).then(|| clock.seconds(!self.shortest.get())),
            longest_call: (calls > 0).then(|| clock.seconds(self.longest.get())),
            running,
            ..Totals::default()
        };
        let extra = lock(&self.extra);
        extra.iter().for_each(|extra| totals.add(extra));
        (calls > 0 || running || extra.is_some()).then_some(totals)
    }

    /// Forgets the finished calls.
    pub fn reset(&self) {
        if self.totals().is_some() {
            self.update_extra(|extra| *extra = Totals { running: extra.running, ..Totals::default() });
        }
        for tally in [&self.ticks, &self.calls, &self.shortest, &self.longest, &self.recursive_calls] {
            tally.set(0);
        }
    }
}

/// A node in a [`Ledger`]. It must be used only while that ledger is held, by its nodes or its recorder.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeRef(NonNull<Node>);

// SAFETY: it stands for a `&Node`, whose fields are constant, atomic or locked.
unsafe impl Send for NodeRef {}
// SAFETY: as above.
unsafe impl Sync for NodeRef {}

impl Deref for NodeRef {
    type Target = Node;

    #[inline(always)]
    fn deref(&self) -> &Node {
        // SAFETY: a ledger neither moves nor drops a node while it lives, and every holder keeps it alive.
        unsafe { self.0.as_ref() }
    }
}

impl NodeRef {
    #[inline(always)]
    pub fn address(self) -> u64 {
        self.0.addr().get() as u64
    }

    /// This node and those around it, without the root.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent).filter(|node| node.depth > 0)
    }
}

/// All nodes of a thread, parents first. Reports read it while the thread runs.
#[derive(Default)]
pub struct Ledger(Mutex<Vec<Arc<Node>>>);

impl Ledger {
    pub fn push(&self, node: Node) -> NodeRef {
        let node = Arc::new(node);
        let reference = NodeRef(NonNull::from(&*node));
        lock(&self.0).push(node);
        reference
    }

    pub fn for_each(&self, mut visit: impl FnMut(NodeRef)) {
        lock(&self.0).iter().for_each(|node| visit(NodeRef(NonNull::from(&**node))));
    }
}
