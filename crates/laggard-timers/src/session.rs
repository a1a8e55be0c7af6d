//! What all threads share between the beginning and the end of timing.

use std::ffi::{c_int, c_ulong};
use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use crate::clock::Clock;
use crate::counters::Plan;
use crate::record::node::Ledger;
use crate::record::recorder::Recorder;
use crate::record::switches::SerialSwitches;
use crate::record::{current, quiet};
use crate::{Options, Profile, ThreadProfile, lock, marks, message, openmp, process};

/// Past this many threads, a new one carries on the timers of any that has ended.
const MANY_THREADS: usize = 1024;

static CURRENT: Mutex<Option<Arc<Session>>> = Mutex::new(None);

pub struct Session {
    pub options: Options,
    pub counters: Arc<Plan>,
    pub serial: SerialSwitches,
    pub ended: AtomicBool,
    seats: Mutex<Vec<Seat>>,
}

/// A thread number. Programs that make new threads for each region reuse seats, so memory stays bounded.
struct Seat {
    number: u32,
    holder: Holder,
    ledger: Arc<Ledger>,
    /// Here while no thread has the seat.
    recorder: Option<Recorder>,
}

#[derive(PartialEq)]
enum Holder {
    Team(Vec<c_int>),
    Plain(c_ulong),
}

impl Session {
    pub fn current() -> Option<Arc<Self>> {
        lock(&CURRENT).clone()
    }

    /// The calling thread becomes thread 0.
    pub fn begin(options: Options) -> io::Result<Arc<Self>> {
        let mut current = lock(&CURRENT);
        if current.is_some() {
            return Err(io::Error::other("the timers are initialised already"));
        }
        Clock::get();
        let options = options.with_environment();
        let counters = Arc::new(Plan::new(&options));
        let (serial, ended, seats) = Default::default();
        let session = Arc::new(Self { options, counters, serial, ended, seats });
        quiet::set_veto(false);
        current::lead(&session);
        *current = Some(session.clone());
        current::announce_change();
        Ok(session)
    }

    /// Each thread frees its own timers, at its next call or its end, so none is ever left with a stale pointer.
    pub fn end(&self) {
        if !self.ended.swap(true, Relaxed) {
            quiet::set_veto(false);
            quiet::set(true);
            *lock(&CURRENT) = None;
            current::announce_change();
            current::leave();
            self.final_profile();
            marks::save();
        }
    }

    /// Gives the calling thread a number and a recorder.
    pub fn take_seat(&self) -> (u32, Recorder) {
        let position = openmp::position();
        let wanted = if let [number] = position[..] { u32::try_from(number).ok() } else { None };
        let holder = if position.is_empty() { Holder::Plain(process::thread_id()) } else { Holder::Team(position) };
        let mut seats = lock(&self.seats);
        let crowded = seats.len() >= MANY_THREADS;
        let mut fitting = seats.iter_mut().filter(|seat| crowded || seat.holder == holder);
        if let Some(vacant) = fitting.find_map(|seat| Some((seat.number, seat.recorder.take()?))) {
            return vacant;
        }
        let place = |number: u32| seats.binary_search_by_key(&number, |seat| seat.number).err().map(|at| (number, at));
        let wanted = wanted.filter(|_| !seats.is_empty()).and_then(place);
        let (number, at) = wanted.or_else(|| (0..).find_map(place)).unwrap_or_default();
        let recorder = Recorder::new(self.options.depth_limit, self.counters.clone());
        seats.insert(at, Seat { number, holder, ledger: recorder.ledger.clone(), recorder: None });
        (number, recorder)
    }

    pub fn vacate(&self, number: u32, recorder: Recorder) {
        if let Some(seat) = lock(&self.seats).iter_mut().find(|seat| seat.number == number) {
            seat.recorder = Some(recorder);
        }
    }

    pub fn ledgers(&self) -> Vec<(u32, Arc<Ledger>)> {
        lock(&self.seats).iter().map(|seat| (seat.number, seat.ledger.clone())).collect()
    }

    pub fn profile(&self) -> Profile {
        let threads = self.ledgers().into_iter().map(|(number, ledger)| ThreadProfile::read(number, &ledger));
        let threads = threads.filter(|thread| thread.thread == 0 || !thread.paths.is_empty()).collect();
        let mut profile = Profile { rank: process::place().map(|place| place.rank), host: process::host(), threads };
        profile.place_workers();
        profile
    }

    /// A profile for a report, which is when a timer that still runs is worth a message.
    pub fn final_profile(&self) -> Profile {
        let profile = self.profile();
        let running = profile.threads.iter().flat_map(|thread| &thread.paths).filter(|path| path.totals.running);
        // perf_mod times its own printing.
        for name in running.map(|path| &path.name).filter(|name| !name.contains("t_prf")) {
            message::once(&format!("\"{name}\" is still running; only its finished calls are counted"));
        }
        profile
    }
}
