//! Hides the time that a cluster's file system takes to answer, by asking it many things at once.
//!
//! The pool's threads do the work, and are few, since a login node is shared. Where a call turns out slow, more threads
//! are started that only wait for the next ones. On a local disk there are none, and nothing changes hands.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use rayon::prelude::*;

/// Far longer than a call takes that the page cache answers.
const SLOW: Duration = Duration::from_micros(400);
const MOST_WAITERS: usize = 64;
const STARTED_AT_ONCE: usize = 8;
/// With so many answers ready, the work is what takes the time, and the waiters end.
const MOST_READY: usize = 64;

struct Queue<'q, T, A, F> {
    items: &'q [T],
    ask: F,
    next: AtomicUsize,
    waiters: AtomicUsize,
    ready: Mutex<VecDeque<(usize, A)>>,
}

impl<T: Sync, A: Send, F: Fn(&T) -> A + Sync> Queue<'_, T, A, F> {
    fn ready(&self) -> std::sync::MutexGuard<'_, VecDeque<(usize, A)>> {
        self.ready.lock().expect("no holder panics")
    }

    fn ask_next(&self) -> Option<(usize, A)> {
        let at = self.next.fetch_add(1, Relaxed);
        Some((at, (self.ask)(self.items.get(at)?)))
    }

    fn wait_for_others(&self) {
        while self.ready().len() < MOST_READY
            && let Some(answer) = self.ask_next()
        {
            self.ready().push_back(answer);
        }
        self.waiters.fetch_sub(1, Relaxed);
    }

    /// An answer to work on. None once all have been asked for, though some may still be on their way.
    fn take<'s>(&'s self, scope: &'s Scope<'s, '_>) -> Option<(usize, A)> {
        if let Some(answer) = self.ready().pop_front() {
            return Some(answer);
        }
        let start = Instant::now();
        let answer = self.ask_next()?;
        let left = self.items.len().saturating_sub(self.next.load(Relaxed));
        for _ in 0..if start.elapsed() > SLOW { STARTED_AT_ONCE.min(left) } else { 0 } {
            // A limit on threads only makes it slower.
            if self.waiters.fetch_add(1, Relaxed) >= MOST_WAITERS
                || thread::Builder::new().spawn_scoped(scope, || self.wait_for_others()).is_err()
            {
                self.waiters.fetch_sub(1, Relaxed);
            }
        }
        Some(answer)
    }
}

/// For each item in its order, `work` on what `ask` gets from the file system.
pub fn map<T: Sync, A: Send, R: Send>(
    items: &[T],
    ask: impl Fn(&T) -> A + Sync,
    work: impl Fn(&T, A) -> R + Sync,
) -> Vec<R> {
    let (next, waiters, ready) = Default::default();
    let queue = Queue { items, ask, next, waiters, ready };
    let finish = |(at, answer): (usize, A)| (at, work(&items[at], answer));
    let mut done: Vec<(usize, R)> = thread::scope(|scope| {
        let workers = (0..rayon::current_num_threads().min(items.len())).into_par_iter().with_max_len(1);
        workers.flat_map_iter(|_| std::iter::from_fn(|| queue.take(scope)).map(finish)).collect()
    });
    let last = std::mem::take(&mut *queue.ready());
    done.par_extend(last.into_par_iter().with_max_len(1).map(finish));
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_calls_overlap_and_keep_their_order_and_the_work_stays_in_the_pool() {
        let (items, asking, most) = (Vec::from_iter(0..300), AtomicUsize::new(0), AtomicUsize::new(0));
        let ask = |item: &usize| {
            most.fetch_max(asking.fetch_add(1, Relaxed) + 1, Relaxed);
            thread::sleep(10 * SLOW);
            asking.fetch_sub(1, Relaxed);
            2 * item
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let work = |item: &usize, twice: usize| (twice - item, pool.current_thread_index().is_some());
        let done = pool.install(|| map(&items, ask, work));
        assert!(done.into_iter().eq(items.iter().map(|&item| (item, true))));
        assert!((3..=MOST_WAITERS + 2).contains(&most.into_inner()));
    }
}
