//! The record of one call path on one thread.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64};

use super::extra::Extra;
use super::key::Key;
use super::switches::Context;
use crate::Totals;
use crate::clock::{self, Clock};
use crate::names::Name;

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
    /// Whether its role is [`Role::Timed`].
    pub is_plain: bool,
    /// How many times in a row `follower` has been the same.
    streak: AtomicU8,
    /// Recursive calls in progress.
    pub reentered: AtomicU32,
    /// The node that was started next after this one, the last time.
    follower: AtomicPtr<Node>,
    /// 0 before the first call. During a call, its start less `ticks`: one word then gives a reader the time so far,
    /// whatever the thread is in the middle of. After a call, its length inverted, which sets the top bit.
    state: AtomicU64,
    ticks: Tally,
    calls: Tally,
    /// Inverted, so that 0 means none yet.
    shortest: Tally,
    longest: Tally,
    ended: Tally,
    pub role: Role,
    /// As the caller spells it.
    pub spelling: &'static [u8],
    /// With prefix and suffix.
    pub name: &'static Name,
    pub depth: u32,
    pub recursive_calls: Tally,
    pub extra: OnceLock<Box<Extra>>,
}

fn is_running(state: u64) -> bool {
    state.cast_signed() > 0
}

impl Node {
    pub fn new(
        parent: Option<NodeRef>,
        context: Context,
        spelling: &'static Name,
        name: &'static Name,
        role: Role,
    ) -> Self {
        let (reentered, follower, state, ticks, calls, shortest, longest, ended, recursive_calls, extra) =
            Default::default();
        Self {
            parent,
            context,
            handle: spelling.handle(),
            key: Key::of(&spelling.bytes),
            is_plain: role == Role::Timed,
            streak: AtomicU8::new(0),
            reentered,
            follower,
            state,
            ticks,
            calls,
            shortest,
            longest,
            ended,
            role,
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
    pub fn begin_call(&self, now: u64) {
        self.state.store(now.wrapping_sub(self.ticks.get()), Relaxed);
    }

    /// When the call in progress began.
    #[inline(always)]
    pub fn started(&self) -> u64 {
        self.state.load(Relaxed).wrapping_add(self.ticks.get())
    }

    #[inline(always)]
    pub fn end_call(&self, ticks: u64, now: u64) {
        self.ticks.add(ticks);
        self.calls.add(1);
        self.longest.set(self.longest.get().max(ticks));
        self.shortest.set(self.shortest.get().max(!ticks));
        self.ended.set(now);
        self.state.store(!ticks, Release);
    }

    /// Makes it a path that is listed, with no call on the stack.
    pub fn set_idle(&self) {
        if self.state.load(Relaxed).cast_signed() >= 0 {
            self.state.store(!0, Release);
        }
    }

    /// Notes time that was measured elsewhere as the latest call.
    pub fn set_latest(&self, seconds: f64) {
        if !is_running(self.state.load(Relaxed)) {
            self.ended.set(clock::now());
            self.state.store(!Clock::get().ticks(seconds).min(i64::MAX as u64), Release);
        }
    }

    /// When the latest call ended, and its seconds. Unknown during a call.
    pub fn latest(&self) -> Option<(u64, f64)> {
        let state = self.state.load(Acquire);
        (state.cast_signed() < 0 && self.ended.get() != 0).then(|| (self.ended.get(), Clock::get().seconds(!state)))
    }

    pub fn ticks(&self) -> u64 {
        self.ticks.get()
    }

    /// Of finished calls. `None` if this path was never started.
    pub fn totals(&self) -> Option<Totals> {
        self.read(false).map(|(totals, _)| totals)
    }

    /// With `so_far` the time includes the call on the stack, whose own seconds are given too.
    pub fn read(&self, so_far: bool) -> Option<(Totals, Option<f64>)> {
        let (clock, now) = (Clock::get(), so_far.then(clock::now));
        let state = Some(self.state.load(Acquire)).filter(|&state| state != 0)?;
        let (calls, finished, running) = (self.calls.get(), self.ticks(), is_running(state));
        let unfinished = now.filter(|_| running).map(|now| now.saturating_sub(state).saturating_sub(finished));
        let mut totals = Totals {
            calls: calls + self.recursive_calls.get(),
            recursive_calls: self.recursive_calls.get(),
            seconds: clock.seconds(finished),
            shortest_call: (calls > 0).then(|| clock.seconds(!self.shortest.get())),
            longest_call: (calls > 0).then(|| clock.seconds(self.longest.get())),
            running,
            ..Totals::default()
        };
        self.extra.get().iter().for_each(|extra| totals.add(&extra.totals()));
        let unfinished = unfinished.map(|ticks| clock.seconds(ticks));
        totals.seconds += unfinished.unwrap_or(0.0);
        Some((totals, unfinished))
    }

    /// Forgets the finished calls.
    pub fn reset(&self) {
        let forgotten = self.ticks.get();
        let _ = self.state.fetch_update(Relaxed, Relaxed, |state| is_running(state).then(|| state + forgotten));
        for tally in [&self.ticks, &self.calls, &self.shortest, &self.longest, &self.ended, &self.recursive_calls] {
            tally.set(0);
        }
        self.extra.get().iter().for_each(|extra| extra.reset());
    }
}

/// A node in a [`Ledger`]. It must be used only while that ledger is held, by its nodes or its recorder.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeRef(NonNull<Node>);

// SAFETY: it stands for a `&Node`, whose fields are constant or atomic.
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

    /// The node that is likely to be started next. A wrong guess costs more than none, so it takes a few repeats.
    #[inline(always)]
    pub fn follower(self) -> Option<Self> {
        const CONVINCING: u8 = 4;
        NonNull::new(self.follower.load(Relaxed)).filter(|_| self.streak.load(Relaxed) >= CONVINCING).map(Self)
    }

    /// Both must be in one ledger.
    #[inline(always)]
    pub fn note_follower(self, next: Self) {
        let is_same = self.follower.load(Relaxed) == next.0.as_ptr();
        self.streak.store(self.streak.load(Relaxed).wrapping_add(1) * u8::from(is_same), Relaxed);
        self.follower.store(next.0.as_ptr(), Relaxed);
    }

    /// This node and those around it, without the root.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent).filter(|node| node.depth > 0)
    }
}

/// All nodes of a thread, parents first. Reports read it while the thread runs.
#[derive(Default)]
pub struct Ledger(boxcar::Vec<Box<Node>>);

impl Ledger {
    pub fn push(&self, node: Node) -> NodeRef {
        NodeRef(NonNull::from(&*self.0[self.0.push(Box::new(node))]))
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeRef> {
        self.0.iter().take(self.0.count()).map(|(_, node)| NodeRef(NonNull::from(&**node)))
    }
}
