//! Keeps the timings of a process that will not write a report.
//!
//! A thread of the library's own does all the writing. A signal handler or an exit only wakes it, and waits.

mod signal;
mod writer;

use std::path::PathBuf;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{OnceLock, mpsc};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use self::writer::{Cause, Writer};
use crate::sync::{SignalsBlocked, heap};
use crate::{message, process};

/// How long a file system that does not answer may hold the program up.
const PATIENCE: Duration = Duration::from_secs(20);
/// How soon a handler that the program installs later is noticed, if no new timer starts meanwhile.
const LOOK_EVERY: Duration = Duration::from_millis(250);

const THREAD_NAME: &str = "laggard-rescue";

struct Rescuer {
    thread: Thread,
    /// A forked child has no such thread, and must leave its parent's files alone.
    process: u32,
}

static RESCUER: OnceLock<Rescuer> = OnceLock::new();
static EXITING: AtomicBool = AtomicBool::new(false);

/// How often one kind of writing was asked for, and how many of those requests have been met.
struct Requests {
    made: AtomicU32,
    met: AtomicU32,
}

static ON_SIGNAL: Requests = Requests::new();
static ON_END: Requests = Requests::new();

fn rescuer() -> Option<&'static Thread> {
    RESCUER.get().filter(|rescuer| rescuer.process == std::process::id()).map(|rescuer| &rescuer.thread)
}

impl Requests {
    const fn new() -> Self {
        Self { made: AtomicU32::new(0), met: AtomicU32::new(0) }
    }

    /// Returns how long it took. A signal handler may call this: it reads the clock, wakes a futex and sleeps.
    fn make_and_wait(&self) -> Option<Duration> {
        let (thread, start) = (rescuer()?, Instant::now());
        let number = self.made.fetch_add(1, SeqCst);
        thread.unpark();
        while self.met.load(SeqCst) <= number && start.elapsed() < PATIENCE {
            thread::sleep(Duration::from_millis(1));
        }
        Some(start.elapsed())
    }

    fn meet(&self, work: impl FnOnce()) {
        let made = self.made.load(SeqCst);
        if made > self.met.load(SeqCst) {
            message::shield(work);
            self.met.store(made, SeqCst);
        }
    }
}

fn interval() -> Option<Duration> {
    let text = std::env::var("LAGGARD_RESCUE_INTERVAL").ok().filter(|text| !text.is_empty())?;
    let seconds = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    if seconds.is_none() {
        message::of_job(&format!("LAGGARD_RESCUE_INTERVAL is \"{text}\", which is not a number of seconds"));
    }
    seconds.filter(|interval| !interval.is_zero())
}

/// Each job has its own, so that the next one in a chain leaves this one's files alone.
fn directory() -> Option<PathBuf> {
    let chosen = std::env::var_os("LAGGARD_RESCUE_DIR").filter(|chosen| !chosen.is_empty())?;
    let step = std::env::var("SLURM_STEP_ID").map(|step| format!(".{step}")).unwrap_or_default();
    // The program may change its working directory.
    let mut directory = std::path::absolute(chosen).ok()?;
    directory.extend(process::job().map(|job| format!("job-{job}{step}").replace('/', "_")));
    Some(directory)
}

fn serve(mut writer: Writer, interval: Option<Duration>) {
    let _heap = heap::Scope::enter();
    let mut last = Instant::now();
    loop {
        let left = |last: Instant| interval.map(|interval| interval.saturating_sub(last.elapsed()));
        thread::park_timeout(left(last).unwrap_or(LOOK_EVERY).min(LOOK_EVERY));
        ON_SIGNAL.meet(|| writer.write(Cause::Signal));
        ON_END.meet(|| writer.end());
        if left(last).is_some_and(|left| left.is_zero()) {
            // An exit does not wait for this, and would leave a draft behind.
            if !EXITING.load(SeqCst) {
                message::shield(|| writer.write(Cause::Interval));
            }
            last = Instant::now();
        }
        signal::stay_first();
    }
}

/// Begins the watch, if the environment asks for it and it has not begun.
pub fn arm() {
    static ARMED: AtomicBool = AtomicBool::new(false);
    let Some(directory) = directory().filter(|_| !ARMED.swap(true, Relaxed)) else { return };
    // A second copy of the library in this process, such as Python's, would replace the first one's files and handler.
    if process::has_thread_named(THREAD_NAME) {
        return;
    }
    // Now is the time to learn that it cannot be made.
    if let Err(error) = std::fs::create_dir_all(&directory) {
        message::of_job(&format!("cannot make {} for LAGGARD_RESCUE_DIR: {error}", directory.display()));
    }
    let (writer, interval) = (Writer::new(directory), interval());
    let (blocked, (is_named, named)) = (SignalsBlocked::new(), mpsc::channel::<()>());
    let started = thread::Builder::new().name(THREAD_NAME.into()).spawn(move || {
        drop(is_named);
        serve(writer, interval);
    });
    let _ = named.recv();
    drop(blocked);
    match started {
        Ok(handle) => {
            crate::sync::once(&RESCUER, || Rescuer { thread: handle.thread().clone(), process: std::process::id() });
            process::at_exit(at_exit);
            signal::stay_first();
        }
        Err(error) => message::once(&format!("timings will not be rescued, since no thread can be started: {error}")),
    }
}

/// A program often installs its handler between the beginning of timing and its first timers.
pub fn look_for_handler() {
    if rescuer().is_some() {
        signal::stay_first();
    }
}

/// Writes the rescue files if no report stands for the run, and else removes them.
pub fn timing_ends() {
    ON_END.make_and_wait();
}

/// The program's own exit handler may write the report after ours has run.
pub fn report_is_written() {
    if EXITING.load(SeqCst) {
        timing_ends();
    }
}

extern "C" fn at_exit() {
    EXITING.store(true, SeqCst);
    timing_ends();
}
