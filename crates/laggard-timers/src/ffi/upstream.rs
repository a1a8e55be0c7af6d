//! The functions of upstream GPTL 8 that need the timers themselves. `upstream/upstream.c` has the rest.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::query::{ledger, paths_of, totals_of};
use super::{Out, Text, session, status};
use crate::record::current::Spelling;
use crate::{message, names};

pub(super) fn reset_timer(name: &[u8]) -> c_int {
    status(|| {
        session()?.ledgers().iter().for_each(|(_, ledger)| paths_of(name, ledger).for_each(|node| node.reset()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn GPTLreset_timer(name: Text) -> c_int {
    reset_timer(name.bytes())
}

pub(super) fn latest(name: &[u8], thread: c_int, seconds: Out<f64>) -> c_int {
    status(|| {
        let ledger = ledger(thread)?;
        let is_running = totals_of(name, &ledger).is_some_and(|totals| totals.running);
        let latest = paths_of(name, &ledger).filter_map(|node| node.latest()).max_by_key(|(ended, _)| *ended);
        let missing = || io::Error::other(format!("\"{}\" is running, or has not run", names::text(name)));
        latest.filter(|_| !is_running).map(|(_, length)| seconds.set(length)).ok_or_else(missing)
    })
}

#[unsafe(no_mangle)]
extern "C" fn GPTLget_wallclock_latest(name: Text, thread: c_int, seconds: Out<f64>) -> c_int {
    latest(name.bytes(), thread, seconds)
}

/// The slowest thread's time, and how far that is above the mean of all threads that have timed anything.
pub(super) fn thread_work(name: &[u8], most: Out<f64>, imbalance: Out<f64>) -> c_int {
    status(|| {
        let ledgers = session()?.ledgers();
        let times: Vec<f64> = ledgers.iter().filter_map(|(_, ledger)| Some(totals_of(name, ledger)?.seconds)).collect();
        let missing = || io::Error::other(format!("no thread has a timer \"{}\"", names::text(name)));
        let slowest = times.iter().copied().reduce(f64::max).ok_or_else(missing)?;
        most.set(slowest);
        imbalance.set((slowest - times.iter().sum::<f64>() / ledgers.len() as f64).max(0.0));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn GPTLget_threadwork(name: Text, most: Out<f64>, imbalance: Out<f64>) -> c_int {
    thread_work(name.bytes(), most, imbalance)
}

fn count(counter: &AtomicU64) -> c_int {
    counter.load(Relaxed).try_into().unwrap_or(c_int::MAX)
}

#[unsafe(no_mangle)]
extern "C" fn GPTLnum_errors() -> c_int {
    count(&message::ERRORS)
}

#[unsafe(no_mangle)]
extern "C" fn GPTLnum_warn() -> c_int {
    count(&message::WARNINGS)
}

/// Lets the layer fail as the core does.
#[unsafe(no_mangle)]
extern "C" fn laggard_fail(why: Text) -> c_int {
    status(|| Err(io::Error::other(names::text(why.bytes()))))
}
