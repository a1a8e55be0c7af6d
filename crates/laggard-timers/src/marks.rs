//! Timestamp logs: one line for each step that a rank passes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use crate::clock::{self, Clock};
use crate::names::Name;
use crate::report::file::Draft;
use crate::{lock, message, process};

struct Mark {
    ticks: u64,
    value: u64,
    step: &'static Name,
}

/// One thread's marks. Nobody else locks it until the file is written.
type Log = Arc<Mutex<Vec<Mark>>>;

static LOGS: Mutex<Vec<Log>> = Mutex::new(Vec::new());
/// The process that has marks which are in no file yet. A forked child must not write its parent's.
static UNSAVED: Mutex<Option<u32>> = Mutex::new(None);
static SAVED: AtomicBool = AtomicBool::new(true);
pub static REFUSED: AtomicBool = AtomicBool::new(false);

fn new_log() -> Log {
    Clock::get();
    let log = Log::default();
    lock(&LOGS).push(log.clone());
    log
}

/// Records that `step` is reached now. Prefixes and detail levels do not apply, and timing need not have begun.
pub fn mark(step: impl AsRef<[u8]>, value: u64) {
    thread_local!(static LOG: Log = new_log());
    if REFUSED.load(Relaxed) {
        return;
    }
    let step = Name::of(step.as_ref());
    let record = |log: &Log| lock(log).push(Mark { ticks: clock::now(), value, step });
    // In an exit handler the thread's own log is gone.
    LOG.try_with(record).unwrap_or_else(|_| record(&new_log()));
    if SAVED.load(Relaxed) {
        SAVED.store(false, Relaxed);
        *lock(&UNSAVED) = Some(std::process::id());
        process::at_exit(save);
    }
}

/// Writes all marks so far to `directory/timing_RANK_RANKS_1.dat`. Without this call they are written when timing or
/// the process ends, to `$LAGGARD_MARKS_DIR` or the working directory.
pub fn write_marks(directory: impl AsRef<Path>) -> io::Result<()> {
    let (rank, ranks) = process::place().map_or((0, Some(1)), |place| (place.rank, place.ranks));
    let ranks = ranks.map(|ranks| format!("_{ranks}_1")).unwrap_or_default();
    let mut file = Draft::create(&directory.as_ref().join(format!("timing_{rank}{ranks}.dat")))?;
    SAVED.store(true, Relaxed);
    *lock(&UNSAVED) = None;
    // Thread after thread: readers pair the steps that follow each other.
    for log in lock(&LOGS).iter() {
        for Mark { ticks, value, step } in lock(log).iter() {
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
        let unsaved = *lock(&UNSAVED) == Some(std::process::id());
        if unsaved && let Err(error) = write_marks(directory) {
            message::once(&error.to_string());
        }
    });
}
