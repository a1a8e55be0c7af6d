//! Timestamp logs: one line for each step that a rank passes.

use std::cell::Cell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use crate::clock::{self, Clock};
use crate::names::Name;
use crate::report::file::Draft;
use crate::sync::heap;
use crate::{message, process, rescue};

struct Mark {
    ticks: u64,
    value: u64,
    step: &'static Name,
}

/// One thread's marks, which can be written while it adds more.
type Log = boxcar::Vec<Mark>;

static LOGS: boxcar::Vec<Log> = boxcar::Vec::new();
/// The id of the process that has marks which are in no file yet, or 0. A forked child must not write its parent's.
static UNSAVED: AtomicU32 = AtomicU32::new(0);
pub static REFUSED: AtomicBool = AtomicBool::new(false);

fn new_log() -> &'static Log {
    Clock::get();
    let at = LOGS.push(Log::new());
    if at == 0 {
        process::at_exit(save);
        rescue::arm();
    }
    &LOGS[at]
}

/// Records that `step` is reached now. Prefixes and detail levels do not apply, and timing need not have begun.
pub fn mark(step: impl AsRef<[u8]>, value: u64) {
    thread_local!(static LOG: Cell<Option<&'static Log>> = const { Cell::new(None) });
    if REFUSED.load(Relaxed) {
        return;
    }
    let _heap = heap::Scope::enter();
    let (step, log) = (Name::of(step.as_ref()), LOG.get().unwrap_or_else(new_log));
    LOG.set(Some(log));
    log.push(Mark { ticks: clock::now(), value, step });
    if UNSAVED.load(Relaxed) == 0 {
        UNSAVED.store(std::process::id(), Relaxed);
    }
}

pub fn exist() -> bool {
    !LOGS.is_empty()
}

/// Writes all marks so far to `directory/timing_RANK_RANKS_1.dat`. Without this call they are written when timing or
/// the process ends, to `$LAGGARD_MARKS_DIR` or the working directory.
pub fn write_marks(directory: impl AsRef<Path>) -> io::Result<()> {
    let _heap = heap::Scope::enter();
    let file = Draft::create(&file_in(directory.as_ref()))?;
    UNSAVED.store(0, Relaxed);
    fill(file)
}

pub fn file_in(directory: &Path) -> PathBuf {
    let (rank, ranks) = process::place().map_or((0, Some(1)), |place| (place.rank, place.ranks));
    let ranks = ranks.map(|ranks| format!("_{ranks}_1")).unwrap_or_default();
    directory.join(format!("timing_{rank}{ranks}.dat"))
}

pub fn fill(mut file: Draft) -> io::Result<()> {
    // Thread after thread: readers pair the steps that follow each other.
    for (_, log) in &LOGS {
        for (_, Mark { ticks, value, step }) in log.iter().take(log.count()) {
            let time = Clock::get().unix_time(*ticks);
            // The format has no quoting.
            let step = step.text.replace(|character: char| character == ',' || character.is_control(), "_");
            writeln!(file, "{}.{:09},{value},{step}", time.as_secs(), time.subsec_nanos())?;
        }
    }
    file.publish()
}

/// Writes the marks to the default place, if there are new ones.
pub extern "C" fn save() {
    message::shield(|| {
        let directory = std::env::var_os("LAGGARD_MARKS_DIR").map(PathBuf::from).unwrap_or_default();
        let unsaved = UNSAVED.load(Relaxed) == std::process::id();
        if unsaved && let Err(error) = write_marks(directory) {
            message::once(&error.to_string());
        }
    });
}
