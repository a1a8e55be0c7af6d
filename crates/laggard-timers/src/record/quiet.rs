//! A flag that is set while timing is off for every thread. Callers look at it first: C in `gptl.h`, before any call.
//! When the flag is clear nothing is known, so clearing it is always right.
#![allow(unsafe_code)]

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI32};

use crate::sync;

#[unsafe(export_name = "laggard_quiet")]
static QUIET: AtomicI32 = AtomicI32::new(1);
/// perf_mod's own copy, which saves it a call.
static MIRROR: OnceLock<&'static AtomicI32> = OnceLock::new();
/// Some thread may have to act while timing is off for the process.
static VETOED: AtomicBool = AtomicBool::new(false);

#[inline(always)]
pub fn is_set() -> bool {
    let quiet = QUIET.load(Relaxed) != 0;
    if !quiet {
        // A taken branch is much of the cost while timing is off, and hides behind the clock while it is on.
        std::hint::cold_path();
    }
    quiet
}

fn store(quiet: bool) {
    // Other threads keep the flag in their caches as long as nobody writes it.
    for flag in MIRROR.get().into_iter().chain([&&QUIET]).filter(|flag| flag.load(SeqCst) != i32::from(quiet)) {
        flag.store(quiet.into(), SeqCst);
    }
}

pub fn set(off_for_process: bool) {
    store(off_for_process && !VETOED.load(SeqCst));
    // A veto may have come in between.
    if VETOED.load(SeqCst) {
        store(false);
    }
}

/// A veto lasts until timing ends.
pub fn set_veto(vetoed: bool) {
    VETOED.store(vetoed, SeqCst);
    store(false);
}

pub fn mirror_to(flag: &'static AtomicI32) {
    sync::once(&MIRROR, || flag);
    set(is_set());
}
