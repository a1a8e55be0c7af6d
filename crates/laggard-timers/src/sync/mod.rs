//! Locks and memory that a signal handler, and the child of a `fork`, may use.
//!
//! Every lock lies inside one gate. While a thread holds the gate it takes no signal and does not call `malloc`, and
//! `fork` waits for it. So a lock is never held by code that cannot go on. Passing the gate costs two system calls, and
//! whatever is done at each timer call must do without.
#![allow(unsafe_code)]

pub mod heap;

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The calling thread takes no signal until this is dropped. Threads that it starts meanwhile never do.
pub struct SignalsBlocked(libc::sigset_t);

impl SignalsBlocked {
    pub fn new() -> Self {
        // SAFETY: zero is a value of a set of signals, and both sets are valid for writing.
        unsafe {
            let [mut all, mut before]: [libc::sigset_t; 2] = std::mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
            Self(before)
        }
    }
}

impl Drop for SignalsBlocked {
    fn drop(&mut self) {
        // SAFETY: the set is the one that the system gave.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
    }
}

/// Holds the gate, unless the thread does already. The fields are dropped in this order.
pub struct Gate(Option<(MutexGuard<'static, ()>, heap::Scope, SignalsBlocked)>);

thread_local! {
    static HOLDS_GATE: Cell<bool> = const { Cell::new(false) };
    /// Without a destructor, since registering one calls `malloc`.
    static ACROSS_FORK: Cell<Option<ManuallyDrop<Gate>>> = const { Cell::new(None) };
}

impl Gate {
    pub fn pass() -> Self {
        static GATE: Mutex<()> = Mutex::new(());
        if HOLDS_GATE.get() {
            return Self(None);
        }
        let blocked = SignalsBlocked::new();
        watch_forks();
        HOLDS_GATE.set(true);
        Self(Some((GATE.lock().unwrap_or_else(PoisonError::into_inner), heap::Scope::enter(), blocked)))
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        HOLDS_GATE.set(self.0.is_none());
    }
}

fn watch_forks() {
    static WATCHING: AtomicBool = AtomicBool::new(false);
    extern "C" fn before() {
        ACROSS_FORK.set(Some(ManuallyDrop::new(Gate::pass())));
    }
    extern "C" fn after() {
        drop(ACROSS_FORK.take().map(ManuallyDrop::into_inner));
    }
    if !WATCHING.swap(true, Relaxed) {
        // SAFETY: the functions live as long as the library, and the C library forgets them with it.
        unsafe { libc::pthread_atfork(Some(before), Some(after), Some(after)) };
    }
}

/// Hold it only for work in memory: every other thread that needs a lock waits meanwhile.
pub struct Locked<'a, T> {
    value: MutexGuard<'a, T>,
    _gate: Gate,
}

/// A panic elsewhere is no reason to stop timing.
pub fn lock<T>(mutex: &Mutex<T>) -> Locked<'_, T> {
    let gate = Gate::pass();
    Locked { value: mutex.lock().unwrap_or_else(PoisonError::into_inner), _gate: gate }
}

impl<T> Deref for Locked<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Locked<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// A value that is made once, inside the gate, so that nobody can find it half made.
pub fn once<T>(cell: &std::sync::OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let _gate = Gate::pass();
        cell.get_or_init(make)
    })
}
