//! The Rust interface.

use std::io;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use crate::record::current::{self, Change};
use crate::report::{self, collective};
use crate::session::Session;
use crate::{Communicator, Options, Profile, Selection};

/// The process's timers. Timing ends when this is dropped.
pub struct Timers(Arc<Session>);

impl Timers {
    /// Fails if timing has begun already. Settings that the calling thread makes later reach all threads.
    pub fn start(options: Options) -> io::Result<Self> {
        Session::begin(options).map(Self)
    }

    /// The finished calls so far.
    pub fn profile(&self) -> Profile {
        self.0.profile()
    }

    /// Writes this process's call trees to `file`, and as JSON to `file.json`.
    pub fn write(&self, file: impl AsRef<Path>) -> io::Result<()> {
        report::write_tree(&self.0, file.as_ref(), None)
    }

    /// Writes `base_stats` and the chosen ranks' `base.RANK`, each with its JSON file. Every rank must call this.
    pub fn write_all(&self, base: impl AsRef<Path>, ranks: &dyn Communicator, selection: Selection) -> io::Result<()> {
        collective::write_all(&self.0, base.as_ref(), ranks, selection)
    }
}

impl Drop for Timers {
    fn drop(&mut self) {
        self.0.end();
    }
}

/// Keeps a guard on the thread that made it.
type OneThread = PhantomData<*const ()>;

/// A running timer, which stops when dropped.
#[must_use = "the timer stops when this is dropped"]
pub struct Timer<'a>(Option<&'a str>, OneThread);

/// Starts the timer `name`. Does nothing while timing is off.
#[inline]
pub fn time(name: &str) -> Timer<'_> {
    let started = current::is_on();
    current::start(name.as_bytes());
    Timer(started.then_some(name), PhantomData)
}

impl Drop for Timer<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(name) = self.0 {
            current::stop(name.as_bytes());
        }
    }
}

/// Starts the timer `name`, for a caller that cannot keep a guard, such as another language.
#[inline]
pub fn start(name: &str) {
    current::start(name.as_bytes());
}

/// Stops a timer that [`start`] started.
#[inline]
pub fn stop(name: &str) {
    current::stop(name.as_bytes());
}

/// Adds time that was measured elsewhere. Negative time counts as none.
pub fn add(name: &str, seconds: f64, calls: u64) {
    current::add(name.as_bytes(), seconds, calls);
}

/// A setting, which is undone when dropped.
#[must_use = "the setting is undone when this is dropped"]
pub struct Scope(Option<Change>, OneThread);

impl Scope {
    fn new(change: Change) -> Self {
        Self(current::change(change), PhantomData)
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        self.0.map(current::change);
    }
}

/// Puts `text` before the names of timers.
pub fn prefix(text: &str) -> Scope {
    Scope::new(Change::prefix(text.as_bytes()))
}

/// Raises the detail level. Timing is off while it is above [`Options::detail_limit`].
pub fn detail(levels: i32) -> Scope {
    Scope::new(Change::Detail(levels))
}

/// Turns timing off.
pub fn pause() -> Scope {
    Scope::new(Change::Pause)
}
