//! The library's own heap, which takes no lock.
//!
//! A signal may arrive inside `malloc`, and the next call of it then waits for ever. So inside a [`Scope`] memory comes
//! from here. Outside one, as in the rest of a Rust program, it comes from the system as usual.
#![allow(unsafe_code)]
#![cfg_attr(not(feature = "own-heap"), allow(dead_code))]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

thread_local!(static IN_SCOPE: Cell<bool> = const { Cell::new(false) });
/// Spares a program that never times anything the look at its thread's flag.
static EVER_USED: AtomicBool = AtomicBool::new(false);

pub struct Scope {
    was_in_one: bool,
}

impl Scope {
    pub fn enter() -> Self {
        if !EVER_USED.load(Relaxed) {
            EVER_USED.store(true, Relaxed);
        }
        Self { was_in_one: IN_SCOPE.replace(true) }
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        IN_SCOPE.set(self.was_in_one);
    }
}

const PAGE: usize = 4096;
const LINE: usize = 64;
const SMALLEST: usize = 16;
const FIRST_REGION: usize = 1 << 18;

/// Mapped when first needed, and never given back. Each is twice as large as the one before.
struct Region {
    start: AtomicUsize,
    used: AtomicUsize,
}

static REGIONS: [Region; 24] = [const { Region { start: AtomicUsize::new(0), used: AtomicUsize::new(0) } }; 24];
/// How many of them may be mapped.
static REACHED: AtomicUsize = AtomicUsize::new(0);

impl Region {
    fn mapped(&self, length: usize) -> Option<usize> {
        if self.start.load(Acquire) == 0 {
            let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            // SAFETY: a new anonymous mapping overlaps nothing.
            let start = Some(unsafe { libc::mmap(null_mut(), length, access, kind, -1, 0) })
                .filter(|&start| start != libc::MAP_FAILED)?;
            if self.start.compare_exchange(0, start.expose_provenance(), AcqRel, Acquire).is_err() {
                // SAFETY: another thread was quicker, so nobody knows of this mapping.
                unsafe { libc::munmap(start, length) };
            }
        }
        Some(self.start.load(Acquire))
    }
}

/// Memory that was never used, and so is all zero. It is aligned as its size is, up to a page.
fn fresh(size: usize) -> Option<usize> {
    let alignment = PAGE.min(1 << size.trailing_zeros());
    for (at, region) in REGIONS.iter().enumerate().filter(|(at, _)| size <= FIRST_REGION << at) {
        let grown =
            |used: usize| Some(used.next_multiple_of(alignment) + size).filter(|&end| end <= FIRST_REGION << at);
        if let Ok(used) = region.used.fetch_update(Relaxed, Relaxed, grown) {
            REACHED.fetch_max(at + 1, AcqRel);
            return Some(region.mapped(FIRST_REGION << at)? + used.next_multiple_of(alignment));
        }
    }
    None
}

fn is_ours(block: *mut u8) -> bool {
    let starts = REGIONS[..REACHED.load(Acquire)].iter().map(|region| region.start.load(Acquire));
    starts.enumerate().any(|(at, start)| start != 0 && block.addr().wrapping_sub(start) < FIRST_REGION << at)
}

/// The freed blocks of one size, each of which holds the address of the next. Above the first one's address is a count
/// of changes, which tells a list that has changed and changed back.
struct FreeList(AtomicU64);

impl FreeList {
    /// Of a 48-bit address that is a multiple of [`SMALLEST`].
    const ADDRESS_BITS: u32 = 44;

    /// The list for `layout`, and the size of its blocks: whole cache lines up to 1 KiB, and else a power of two.
    fn of(layout: Layout) -> (&'static Self, usize) {
        static LISTS: [FreeList; 80] = [const { FreeList(AtomicU64::new(0)) }; 80];
        let size = layout.pad_to_align().size().max(SMALLEST);
        if (LINE..=1024).contains(&size.next_power_of_two()) {
            return (&LISTS[63 + size.div_ceil(LINE)], size.next_multiple_of(LINE));
        }
        (&LISTS[size.next_power_of_two().ilog2() as usize], size.next_power_of_two())
    }

    fn first(head: u64) -> usize {
        (head & ((1 << Self::ADDRESS_BITS) - 1)) as usize * SMALLEST
    }

    fn after(head: u64, first: usize) -> u64 {
        ((head >> Self::ADDRESS_BITS) + 1) << Self::ADDRESS_BITS | (first / SMALLEST) as u64
    }

    fn link(block: usize) -> &'static AtomicUsize {
        // SAFETY: blocks are aligned and stay mapped. What is read from one that another thread has taken meanwhile is
        // thrown away, since the head has then changed.
        unsafe { AtomicUsize::from_ptr(with_exposed_provenance_mut(block)) }
    }

    fn pop(&self) -> Option<usize> {
        let rest = |head| {
            let first = Some(Self::first(head)).filter(|&first| first != 0)?;
            Some(Self::after(head, Self::link(first).load(Relaxed) % (SMALLEST << Self::ADDRESS_BITS)))
        };
        self.0.fetch_update(Acquire, Acquire, rest).ok().map(Self::first)
    }

    fn push(&self, block: usize) {
        let _ = self.0.fetch_update(Release, Relaxed, |head| {
            Self::link(block).store(Self::first(head), Relaxed);
            Some(Self::after(head, block))
        });
    }
}

struct Heap;

#[cfg_attr(feature = "own-heap", global_allocator)]
static HEAP: Heap = Heap;

#[inline]
fn serves(layout: Layout) -> bool {
    EVER_USED.load(Relaxed) && IN_SCOPE.get() && layout.align() <= PAGE
}

// SAFETY: a block is as large and as aligned as asked, has one owner at a time, and goes back to where it came from.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !serves(layout) {
            // SAFETY: the caller's promises are passed on, here and below.
            return unsafe { System.alloc(layout) };
        }
        let (list, size) = FreeList::of(layout);
        list.pop().or_else(|| fresh(size)).map_or(null_mut(), with_exposed_provenance_mut)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if !serves(layout) {
            // SAFETY: see above.
            return unsafe { System.alloc_zeroed(layout) };
        }
        let (list, size) = FreeList::of(layout);
        // SAFETY: the block has at least this size, and is now the caller's.
        let clear = |&block: &usize| unsafe { with_exposed_provenance_mut::<u8>(block).write_bytes(0, layout.size()) };
        list.pop().inspect(clear).or_else(|| fresh(size)).map_or(null_mut(), with_exposed_provenance_mut)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see above.
        if is_ours(block) {
            FreeList::of(layout).0.push(block.addr())
        } else {
            unsafe { System.dealloc(block, layout) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see above. The caller promises that `size` makes a layout, and the two blocks are apart.
        unsafe {
            if !is_ours(block) && !serves(layout) {
                return System.realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(all(test, feature = "own-heap"))]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_aligned_and_come_from_here_only_in_a_scope() {
        assert!(!is_ours(vec![1_u8; 100].as_mut_ptr()));
        let _scope = Scope::enter();
        for (size, shift) in (1..3000).step_by(7).flat_map(|size| (0..13).map(move |shift| (size, shift))) {
            let layout = Layout::from_size_align(size, 1 << shift).unwrap();
            // SAFETY: the block is used within its size, and freed once.
            unsafe {
                let block = HEAP.alloc_zeroed(layout);
                assert!(is_ours(block) && block.addr().is_multiple_of(layout.align()), "{layout:?}");
                assert!(std::slice::from_raw_parts(block, size).iter().all(|&byte| byte == 0));
                block.write_bytes(0xff, size);
                HEAP.dealloc(block, layout);
            }
        }
    }

    #[test]
    fn threads_never_share_a_block() {
        let churn = |mark: u8| {
            let _scope = Scope::enter();
            let mut kept = vec![Vec::new(); 13];
            for turn in 0..200_000 {
                let block = &mut kept[turn % 13];
                assert!(block.iter().all(|&byte| byte == mark));
                *block = vec![mark; turn % 40];
                block.push(mark);
            }
        };
        std::thread::scope(|scope| (1..5).for_each(|mark| drop(scope.spawn(move || churn(mark)))));
    }
}
