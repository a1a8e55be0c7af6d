//! A flag that is set while timing is off for every thread. Callers look at it first: C in `gptl.h`, before any call.
//! When the flag is clear nothing is known, so clearing it is always right.
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use crate::lock;

#[unsafe(export_name = "laggard_quiet")]
static QUIET: AtomicI32 = AtomicI32::new(1);

struct State {
    /// Some thread may have to act while timing is off for the process.
    vetoed: bool,
    /// perf_mod's own copy, which saves it a call.
    mirror: Option<&'static AtomicI32>,
}

static STATE: Mutex<State> = Mutex::new(State { vetoed: false, mirror: None });

#[inline(always)]
pub fn is_set() -> bool {
    let quiet = QUIET.load(Relaxed) != 0;
    if !quiet {
        // A taken branch is much of the cost while timing is off, and hides behind the clock while it is on.
        std::hint::cold_path();
    }
    quiet
}

fn update(change: impl FnOnce(&mut State) -> bool) {
    let mut state = lock(&STATE);
    let quiet = i32::from(change(&mut state) && !state.vetoed);
    // Other threads keep the flag in their caches as long as nobody writes it.
    for flag in state.mirror.into_iter().chain([&QUIET]).filter(|flag| flag.load(Relaxed) != quiet) {
        flag.store(quiet, Relaxed);
    }
}

pub fn set(off_for_process: bool) {
    update(|_| off_for_process);
}

/// A veto lasts until timing ends.
pub fn set_veto(vetoed: bool) {
    update(|state| {
        state.vetoed = vetoed;
        false
    });
}

pub fn mirror_to(flag: &'static AtomicI32) {
    update(|state| {
        state.mirror = Some(flag);
        is_set()
    });
}
