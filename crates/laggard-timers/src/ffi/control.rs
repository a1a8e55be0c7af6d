//! Options, and the beginning and end of timing.

use std::ffi::c_int;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Out, Text, session, status};
use crate::counters::papi::{NAME_BYTES, Papi};
use crate::counters::{RATIOS, Ratio, unavailable};
use crate::options::split_list;
use crate::record::current::{self, Change, Spelling};
use crate::session::Session;
use crate::sync::lock;
use crate::{Options, TreeMethod, factors, marks, names, process, report};

/// For the next `GPTLinitialize`.
static OPTIONS: Mutex<Option<Options>> = Mutex::new(None);
static BEGIN_DISABLED: AtomicBool = AtomicBool::new(false);

const PRINT_MODE: c_int = 50;
const OVERWRITE: c_int = 1;
const APPEND: c_int = 2;

pub(super) fn begin_disabled(disabled: bool) {
    BEGIN_DISABLED.store(disabled, Relaxed);
}

fn configure(change: impl FnOnce(&mut Options) -> Result<(), String>) -> c_int {
    status(|| {
        if Session::is_active() {
            return Err(io::Error::other("options must be set before the timers are initialised"));
        }
        // Outside the lock, since it may load PAPI.
        let mut options = lock(&OPTIONS).clone().unwrap_or_default();
        change(&mut options).map(|()| *lock(&OPTIONS) = Some(options)).map_err(io::Error::other)
    })
}

pub(super) fn event_name(code: c_int) -> Result<String, String> {
    match RATIOS.iter().find(|ratio| ratio.option == code) {
        Some(ratio) => Ok(ratio.name.into()),
        // PAPI's codes have one of the two top bits set.
        None if (0..1 << 30).contains(&code) => Err(format!("{code} is not an option or an event")),
        None => Papi::get()?.name(code).map_err(|cause| unavailable(&format!("event {code:#x}"), &cause)),
    }
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLsetoption(option: c_int, value: c_int) -> c_int {
    if option == PRINT_MODE {
        return GPTLprint_mode_set(value);
    }
    configure(|options| {
        let (on, layout) = (value != 0, &mut options.layout);
        match option {
            2 => options.cpu_time = on,
            4 => layout.overhead_column = on,
            5 => options.depth_limit = value.try_into().unwrap_or(0),
            9 => layout.percent_column = on,
            12 => layout.preamble = on,
            13 => layout.thread_comparison = on,
            14 => layout.parent_counts = on,
            16 => {
                layout.method = match value {
                    1 => TreeMethod::FirstParent,
                    2 => TreeMethod::LastParent,
                    3 => TreeMethod::MostFrequent,
                    4 => TreeMethod::FullTree,
                    _ => return Err(format!("{value} is not a print method")),
                }
            }
            27 => layout.overhead_line = on,
            100 => options.detail_limit = value,
            101 => options.add_detail = on,
            102 => marks::REFUSED.store(!on, Relaxed),
            // gptl.h lists these as having no effect.
            0 | 1 | 3 | 6 | 7 | 10 | 11 | 15 | 28 | 51 | 52 => {}
            event => {
                let name = event_name(event)?;
                options.counters.retain(|known| *known != name);
                options.counters.extend(on.then_some(name));
            }
        }
        Ok(())
    })
}

/// The best clock is always used, whichever of GPTL's is named.
#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLsetutr(clock: c_int) -> c_int {
    configure(|_| if (1..=6).contains(&clock) { Ok(()) } else { Err(format!("{clock} is not a clock")) })
}

#[unsafe(no_mangle)]
extern "C" fn laggard_count(events: Text, timers: Text) -> c_int {
    configure(|options| {
        options.counters.extend(split_list(&names::text(events.bytes())));
        options.counted_timers.extend(split_list(&names::text(timers.bytes())));
        Ok(())
    })
}

pub(super) fn set_factor(name: &[u8], value: &[u8]) -> c_int {
    status(|| {
        let valid = (!name.is_empty()).then(|| factors::set_factor(&names::text(name), &names::text(value)));
        valid.ok_or_else(|| io::Error::other("a factor needs a name"))
    })
}

#[unsafe(no_mangle)]
extern "C" fn laggard_set_factor(name: Text, value: Text) -> c_int {
    set_factor(name.bytes(), value.bytes())
}

#[unsafe(no_mangle)]
extern "C" fn laggard_set_rank(rank: c_int, ranks: c_int) -> c_int {
    status(|| {
        let valid = (0..ranks).contains(&rank).then(|| process::set_rank(rank as u32, ranks as u32));
        valid.ok_or_else(|| io::Error::other(format!("a job of {ranks} has no rank {rank}")))
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLinitialize() -> c_int {
    status(|| {
        let options = lock(&OPTIONS).take();
        Session::begin(options.unwrap_or_default())?;
        current::change(Change::Disabled(BEGIN_DISABLED.swap(false, Relaxed)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLis_initialized() -> c_int {
    Session::is_active().into()
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLfinalize() -> c_int {
    report::APPEND.store(false, Relaxed);
    status(|| session().map(|session| session.end()))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLreset() -> c_int {
    status(|| session().map(|session| session.reset()))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLprint_mode_set(mode: c_int) -> c_int {
    status(|| {
        let valid = matches!(mode, OVERWRITE | APPEND).then(|| report::APPEND.store(mode == APPEND, Relaxed));
        valid.ok_or_else(|| io::Error::other(format!("{mode} is not a print mode")))
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLprint_mode_query() -> c_int {
    if report::APPEND.load(Relaxed) { APPEND } else { OVERWRITE }
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTL_PAPIlibraryinit() -> c_int {
    status(|| Papi::get().map(drop).map_err(io::Error::other))
}

pub(super) fn event_code(name: &[u8], code: Out<c_int>) -> c_int {
    let find = |name: &str| match Ratio::named(name) {
        Some(ratio) => Ok(ratio.option),
        None => Papi::get()?.code(name).map_err(|cause| unavailable(name, &cause)),
    };
    status(|| find(&names::text(name)).map(|found| code.set(found)).map_err(io::Error::other))
}

#[unsafe(no_mangle)]
extern "C" fn GPTLevent_name_to_code(name: Text, code: Out<c_int>) -> c_int {
    event_code(name.bytes(), code)
}

#[unsafe(no_mangle)]
extern "C" fn GPTLevent_code_to_name(code: c_int, name: Out<u8>) -> c_int {
    let give = |found: String| name.set_all(found.bytes().take(NAME_BYTES - 1).chain([0]));
    status(|| event_name(code).map(give).map_err(io::Error::other))
}
