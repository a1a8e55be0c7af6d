//! Messages on standard error.

use std::collections::BTreeSet;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use crate::{lock, process};

/// Prints `text`, unless this process has printed it before.
pub fn once(text: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if lock(&SAID).insert(text.to_owned()) {
        let rank = process::place().map(|place| format!(" (rank {})", place.rank)).unwrap_or_default();
        // One write, so that the lines of ranks do not mix. A closed stream is no reason to fail.
        let _ = std::io::stderr().write_all(format!("laggard-timers{rank}: {}\n", one_line(text)).as_bytes());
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

/// Runs `work`, keeping a panic from the program that is being timed.
pub fn shield<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| once("internal error; timings may be incomplete")).ok()
}
