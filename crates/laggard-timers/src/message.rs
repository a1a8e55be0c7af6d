//! Messages on standard error.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::process;
use crate::sync::{heap, lock};

/// Calls that failed, and timers that overlapped, for `GPTLnum_errors` and `GPTLnum_warn`.
pub static ERRORS: AtomicU64 = AtomicU64::new(0);
pub static WARNINGS: AtomicU64 = AtomicU64::new(0);

/// Prints `text`, unless this process has printed it before.
pub fn once(text: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if lock(&SAID).insert(text.to_owned()) {
        let rank = process::place().map(|place| format!(" (rank {})", place.rank)).unwrap_or_default();
        // A closed stream is no reason to fail.
        let _ = process::print(libc::STDERR_FILENO, &format!("laggard-timers{rank}: {}\n", one_line(text)));
    }
}

/// For what all ranks are likely to have to say. Rank 0 speaks for them.
pub fn of_job(text: &str) {
    if process::place().is_none_or(|place| place.rank == 0) {
        once(text);
    }
}

/// For a mistake that the report lists. A job gets one line for all of them.
pub fn first_mistake(text: impl FnOnce() -> String) {
    static SAID: AtomicBool = AtomicBool::new(false);
    if !SAID.swap(true, Relaxed) {
        of_job(&text());
    }
}

/// `text` with its control characters spelt out.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() { line.extend(character.escape_default()) } else { line.push(character) }
    }
    line
}

/// Runs `work` on the library's own heap, keeping a panic from the program that is being timed.
pub fn shield<T>(work: impl FnOnce() -> T) -> Option<T> {
    let _heap = heap::Scope::enter();
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| once("internal error; timings may be incomplete")).ok()
}
