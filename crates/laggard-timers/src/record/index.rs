//! A hash table of nodes that is small enough to inline.

use super::node::NodeRef;

/// Open addressing, at most a quarter full, so that the first slot is nearly always the right one.
pub struct Index {
    slots: Box<[Option<NodeRef>]>,
    entries: Vec<(u64, NodeRef)>,
    /// A search that a signal handler has interrupted may still be reading these.
    outgrown: Vec<Box<[Option<NodeRef>]>>,
}

impl Index {
    pub fn new() -> Self {
        Self { slots: vec![None; 64].into(), entries: Vec::new(), outgrown: Vec::new() }
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, fits: impl Fn(NodeRef) -> bool) -> Option<NodeRef> {
        let mut at = hash as usize;
        loop {
            let node = (*self.slots.get(at & self.slots.len().wrapping_sub(1))?)?;
            if fits(node) {
                return Some(node);
            }
            at = at.wrapping_add(1);
        }
    }

    pub fn insert(&mut self, hash: u64, node: NodeRef) {
        let mut placed = self.entries.len();
        self.entries.push((hash, node));
        if self.entries.len() * 4 > self.slots.len() {
            let larger = vec![None; self.slots.len() * 4].into();
            self.outgrown.push(std::mem::replace(&mut self.slots, larger));
            placed = 0;
        }
        let mask = self.slots.len() - 1;
        for &(hash, node) in &self.entries[placed..] {
            let mut at = hash as usize & mask;
            while self.slots[at].is_some() {
                at = (at + 1) & mask;
            }
            self.slots[at] = Some(node);
        }
    }
}
