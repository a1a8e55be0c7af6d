//! Puts a handler for SIGTERM before whatever the program does with that signal.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::time::Duration;

use libc::{SA_SIGINFO, SIG_DFL, SIG_IGN, SIGTERM, sigaction, siginfo_t};

use super::ON_SIGNAL;
use crate::process;
use crate::sync::Gate;

/// A launcher kills all ranks when the first one ends, so each gives the others this long, and as long as it took.
const GRACE: Duration = Duration::from_millis(400);

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// A handler of ours for each of the program's that it stands before. The program's may call the one that it replaced,
/// and a single one of ours would then go round in a circle.
const HANDLERS: [Handler; 8] =
    [handle::<0>, handle::<1>, handle::<2>, handle::<3>, handle::<4>, handle::<5>, handle::<6>, handle::<7>];
static REPLACED: [OnceLock<sigaction>; 8] = [const { OnceLock::new() }; 8];

/// Returns the action that was in force.
fn exchange(new: Option<&sigaction>) -> sigaction {
    // SAFETY: zero is a value of every field, and the pointers are null or valid.
    unsafe {
        let mut old = std::mem::zeroed();
        sigaction(SIGTERM, new.map_or(null(), std::ptr::from_ref), &mut old);
        old
    }
}

/// Installs a handler of ours, unless one is in force.
pub fn stay_first() {
    let is_ours = |action: &sigaction| HANDLERS.iter().any(|&ours| ours as usize == action.sa_sigaction);
    if is_ours(&exchange(None)) {
        return;
    }
    let _gate = Gate::pass();
    let theirs = exchange(None);
    let is_same = |other: &sigaction| (other.sa_sigaction, other.sa_flags) == (theirs.sa_sigaction, theirs.sa_flags);
    if !is_ours(&theirs)
        && let Some(at) = REPLACED.iter().position(|replaced| is_same(replaced.get_or_init(|| theirs)))
    {
        let restart = if matches!(theirs.sa_sigaction, SIG_DFL | SIG_IGN) { libc::SA_RESTART } else { 0 };
        let sa_flags = theirs.sa_flags | SA_SIGINFO | restart;
        let found = exchange(Some(&sigaction { sa_sigaction: HANDLERS[at] as usize, sa_flags, ..theirs }));
        // The program has just installed yet another.
        if !is_same(&found) {
            exchange(Some(&found));
        }
    }
}

#[cfg(target_os = "linux")]
use libc::__errno_location as errno;
#[cfg(not(target_os = "linux"))]
use libc::__error as errno;

/// Async-signal-safe: it takes no lock, allocates nothing and touches no thread-local storage but `errno`.
extern "C" fn handle<const AT: usize>(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: `errno` is valid for as long as the thread lives.
    let interrupted = unsafe { errno().read() };
    if let Some(took) = ON_SIGNAL.make_and_wait().filter(|_| process::may_have_other_ranks()) {
        std::thread::sleep(GRACE + took.min(Duration::from_secs(5)));
    }
    // SAFETY: as above.
    unsafe { errno().write(interrupted) };
    let Some(theirs) = REPLACED[AT].get() else { return };
    // SAFETY: the system gave this address for a function of the kind that its flags state.
    unsafe {
        match theirs.sa_sigaction {
            SIG_IGN => {}
            SIG_DFL => end_by(theirs),
            their if theirs.sa_flags & SA_SIGINFO != 0 => {
                std::mem::transmute::<usize, Handler>(their)(signal, info, context);
            }
            their => std::mem::transmute::<usize, extern "C" fn(c_int)>(their)(signal),
        }
    }
}

fn end_by(default: &sigaction) {
    // SAFETY: zero is a value of a set of signals, and the pointers are null or valid.
    unsafe {
        let mut only = std::mem::zeroed();
        libc::sigemptyset(&mut only);
        libc::sigaddset(&mut only, SIGTERM);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &only, null_mut());
        exchange(Some(default));
        libc::raise(SIGTERM);
    }
}
