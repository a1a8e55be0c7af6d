//! One thread's stack of running timers.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::extra::Extra;
use super::index::Index;
use super::key::{Key, mix};
use super::node::{Ledger, Node, NodeRef, Role};
use super::switches::Context;
use crate::counters::{Meter, Plan, Reading};
use crate::names::Name;
use crate::{clock, message, rescue, sync};

pub struct Recorder {
    /// The innermost running timer. Its ancestors are the rest of the stack.
    top: NodeRef,
    pub context: Context,
    /// The timer that was started last by name.
    latest: NodeRef,
    by_name: Index,
    by_handle: Index,
    depth_limit: u32,
    meter: Meter,
    /// The counters at the start of each counted timer on the stack.
    readings: Vec<Reading>,
    /// By name, timers that were running when one around them stopped. They leave the stack, so that a forgotten stop
    /// does not change the paths of all later timers.
    strays: FxHashMap<u32, Stray>,
    /// The nodes of each name.
    namesakes: FxHashMap<u32, Vec<NodeRef>>,
    pub ledger: Arc<Ledger>,
}

struct Stray {
    node: NodeRef,
    started: u64,
    reentered: u32,
    reading: Option<Reading>,
    /// The name's total when it left the stack. Calls since then lie inside this one.
    ticks_before: u64,
}

impl Recorder {
    pub fn new(depth_limit: u32, counters: Arc<Plan>) -> Self {
        let (ledger, nameless) = (Arc::<Ledger>::default(), Name::of(b""));
        let (context, readings, strays, namesakes) = Default::default();
        let top = ledger.push(Node::new(None, context, nameless, nameless, Role::Ignored));
        let (by_name, by_handle, meter) = (Index::new(), Index::new(), Meter::new(counters));
        Self { top, context, latest: top, by_name, by_handle, depth_limit, meter, readings, strays, namesakes, ledger }
    }

    pub fn depth(&self) -> u32 {
        self.top.depth
    }

    #[inline(always)]
    fn slot(&self, hash: u64) -> u64 {
        mix(hash, self.top.address() ^ self.context.bits())
    }

    #[inline(always)]
    fn is_here(&self, node: NodeRef) -> bool {
        node.parent == Some(self.top) && node.context == self.context
    }

    #[inline(always)]
    fn known_child(&self, name: &[u8]) -> Option<NodeRef> {
        let key = Key::of(name);
        self.by_name.find(self.slot(key.hash(name)), |node| self.is_here(node) && node.is_spelt(&key, name))
    }

    #[inline(always)]
    fn handled_child(&self, handle: usize) -> Option<NodeRef> {
        self.by_handle.find(self.slot(handle as u64), |node| self.is_here(node) && node.handle == handle)
    }

    /// The `try_` functions are the hot path. They cannot panic, and return false, having changed nothing, where
    /// [`Self::start`] or [`Self::stop`] is needed.
    #[inline(always)]
    pub fn try_start(&mut self, name: &[u8]) -> bool {
        // Programs repeat themselves, so the timer that came next before is tried first, with no need of a hash.
        let expected = self.latest.follower().filter(|&node| self.is_here(node) && node.is_spelt(&Key::of(name), name));
        let found = expected.or_else(|| self.known_child(name).inspect(|&node| self.latest.note_follower(node)));
        found.is_some_and(|node| {
            self.latest = node;
            self.try_push(node)
        })
    }

    #[inline(always)]
    pub fn try_start_handle(&mut self, handle: usize) -> bool {
        self.handled_child(handle).is_some_and(|node| self.try_push(node))
    }

    #[inline(always)]
    pub fn try_stop(&mut self, name: &[u8]) -> bool {
        self.top.is_spelt(&Key::of(name), name) && self.try_pop()
    }

    #[inline(always)]
    pub fn try_stop_handle(&mut self, handle: usize) -> bool {
        self.top.handle == handle && self.try_pop()
    }

    #[inline(always)]
    fn try_push(&mut self, node: NodeRef) -> bool {
        if node.is_plain {
            self.push(node);
        }
        node.is_plain
    }

    #[inline(always)]
    fn try_pop(&mut self) -> bool {
        let top = self.top;
        let plain = top.context == self.context && top.is_plain && top.reentered.load(Relaxed) == 0;
        if plain {
            self.pop(clock::now());
        }
        plain
    }

    #[inline(always)]
    fn push(&mut self, node: NodeRef) {
        self.top = node;
        node.begin_call(clock::now());
    }

    #[inline(always)]
    fn pop(&mut self, now: u64) {
        let node = self.top;
        node.end_call(now.saturating_sub(node.started()), now);
        self.top = node.parent.unwrap_or(node);
    }

    fn child(&mut self, spelling: &[u8]) -> NodeRef {
        self.known_child(spelling).unwrap_or_else(|| {
            let name = Name::of(&self.context.full_name(spelling));
            let role = match self.top.chain().find(|running| running.name == name) {
                Some(running) => Role::Reentry(running),
                None if self.depth() >= self.depth_limit => Role::Ignored,
                None if self.meter.covers(name) => Role::Counted,
                None => Role::Timed,
            };
            let node = self.ledger.push(Node::new(Some(self.top), self.context, Name::of(spelling), name, role));
            self.by_name.insert(self.slot(node.key.hash(spelling)), node);
            self.by_handle.insert(self.slot(node.handle as u64), node);
            self.namesakes.entry(name.number).or_default().push(node);
            rescue::look_for_handler();
            node
        })
    }

    fn extra<'a>(&self, node: &'a Node) -> &'a Extra {
        sync::once::<Box<_>>(&node.extra, || Box::new(Extra::new(self.meter.events())))
    }

    /// Returns the name's handle.
    pub fn start(&mut self, name: &[u8]) -> usize {
        let node = self.child(name);
        match node.role {
            Role::Timed => self.push(node),
            Role::Counted => {
                self.readings.push(self.meter.read(node.name));
                self.push(node);
            }
            Role::Reentry(running) => {
                running.reentered.store(running.reentered.load(Relaxed).saturating_add(1), Relaxed)
            }
            Role::Ignored => {}
        }
        node.handle
    }

    /// Returns false if the timer was not running.
    pub fn stop(&mut self, name: &[u8]) -> bool {
        let now = clock::now();
        let node = self.child(name);
        if let Role::Reentry(running) = node.role {
            self.stop_running(running, now);
        } else if !self.stop_stray(node.name, now) && node.role != Role::Ignored {
            self.extra(&node).unmatched_stops.add(1);
            message::ERRORS.fetch_add(1, Relaxed);
            let name = &node.name.text;
            message::first_mistake(|| {
                format!("\"{name}\" was stopped but is not running; reports list all such timers")
            });
            return false;
        }
        true
    }

    /// Stops the innermost timer if it was started as `name`, under whichever prefix.
    pub fn stop_in_any_context(&mut self, name: &[u8]) -> bool {
        let fits = self.depth() > 0 && self.top.spelling == name;
        if fits {
            self.stop_running(self.top, clock::now());
        }
        fits
    }

    fn stop_running(&mut self, node: NodeRef, now: u64) {
        if let Some(fewer) = node.reentered.load(Relaxed).checked_sub(1) {
            node.reentered.store(fewer, Relaxed);
            return node.recursive_calls.add(1);
        }
        while self.top != node {
            self.detach_top();
        }
        let reading = self.take_reading();
        self.pop(now);
        self.count_events(node, reading);
    }

    fn take_reading(&mut self) -> Option<Reading> {
        if self.top.role == Role::Counted { self.readings.pop() } else { None }
    }

    fn count_events(&mut self, node: NodeRef, before: Option<Reading>) {
        if let Some(before) = before {
            let after = self.meter.read(node.name);
            after.since(&before).for_each(|(event, count)| self.extra(&node).add_count(event, count));
        }
    }

    fn ticks_of(&self, name: &Name) -> u64 {
        self.namesakes.get(&name.number).into_iter().flatten().map(|node| node.ticks()).sum()
    }

    fn detach_top(&mut self) {
        let (node, reading) = (self.top, self.take_reading());
        let (started, reentered, ticks_before) =
            (node.started(), node.reentered.load(Relaxed), self.ticks_of(node.name));
        self.strays.insert(node.name.number, Stray { node, started, reentered, reading, ticks_before });
        self.extra(&node).astray.set(1);
        node.set_idle();
        node.reentered.store(0, Relaxed);
        self.top = node.parent.unwrap_or(node);
    }

    fn stop_stray(&mut self, name: &Name, now: u64) -> bool {
        let Some(mut stray) = self.strays.remove(&name.number) else { return false };
        if stray.reentered > 0 {
            stray.reentered -= 1;
            stray.node.recursive_calls.add(1);
            self.strays.insert(name.number, stray);
        } else {
            let inside = self.ticks_of(name).saturating_sub(stray.ticks_before);
            stray.node.end_call(now.saturating_sub(stray.started).saturating_sub(inside), now);
            let extra = self.extra(&stray.node);
            extra.astray.set(0);
            if extra.overlaps.get() == 0 {
                extra.overlaps.set(1);
                message::WARNINGS.fetch_add(1, Relaxed);
            }
            self.count_events(stray.node, stray.reading);
        }
        true
    }

    pub fn add(&mut self, name: &[u8], seconds: f64, calls: u64) {
        let child = self.child(name);
        let node = match child.role {
            Role::Timed | Role::Counted => child,
            Role::Reentry(running) => running,
            Role::Ignored => return,
        };
        let seconds = if seconds.is_finite() && seconds > 0.0 { seconds } else { 0.0 };
        self.extra(&node).add_time(seconds, calls);
        node.set_latest(seconds / calls.max(1) as f64);
    }

    /// Prepares for another thread to carry on. Timers that are running now will never finish.
    pub fn end_thread(&mut self) {
        while self.depth() > 0 {
            self.detach_top();
        }
        self.strays.clear();
        self.meter.close();
    }
}
