//! The external functions of `gptl.inc`: arguments by reference, and the lengths of strings last.
//! `gptlget_memusage_` depends on the model, and is in `layer/`.
//!
//! Compilers pass a length as 4 or 8 bytes. Both fill a whole register or stack slot, low bytes first.

use std::ffi::{c_int, c_longlong};
use std::io;

use super::control::{self, *};
use super::query::{self, Answers, GPTLget_nregions, GPTLstamp};
use super::timing::{self, GPTLdisable, GPTLenable, GPTLprefix_unset};
use super::{Counted, Out, Text, path, print, status, upstream};
use crate::record::current::Spelling;

fn string(text: Text, length: c_int) -> Counted<true> {
    Counted(text, length)
}

fn give_padded(text: &[u8], out: Out<u8>, length: c_int) {
    out.set_all(text.iter().copied().chain(std::iter::repeat(b' ')).take(length.try_into().unwrap_or(0)));
}

macro_rules! functions {
    ($($symbol:ident ($($argument:ident: $type:ty),*) => $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $symbol($($argument: $type),*) -> c_int {
            $body
        }
    )*};
}

functions! {
    gptlinitialize_() => GPTLinitialize();
    gptlis_initialized_() => GPTLis_initialized();
    gptlfinalize_() => GPTLfinalize();
    gptlreset_() => GPTLreset();
    gptlenable_() => GPTLenable();
    gptldisable_() => GPTLdisable();
    gptlsetoption_(option: &c_int, value: &c_int) => GPTLsetoption(*option, *value);
    gptlsetutr_(clock: &c_int) => GPTLsetutr(*clock);
    gptlprefix_set_(text: Text, length: c_int) => timing::set_prefix(string(text, length).bytes());
    gptlprefix_unset_() => GPTLprefix_unset();
    gptlstartstop_vals_(name: Text, seconds: &f64, calls: &c_int, length: c_int)
        => timing::add(string(name, length).bytes(), *seconds, *calls);
    gptlstamp_(wall: Out<f64>, user: Out<f64>, system: Out<f64>) => GPTLstamp(wall, user, system);
    gptlprint_mode_query_() => GPTLprint_mode_query();
    gptlprint_mode_set_(mode: &c_int) => GPTLprint_mode_set(*mode);
    gptlpr_(id: &c_int) => print::GPTLpr(*id);
    gptlpr_file_(file: Text, length: c_int) => print::print_file(path(&string(file, length)));
    gptlquery_(
        name: Text, thread: &c_int, calls: Out<c_int>, running: Out<c_int>, wall: Out<f64>, user: Out<f64>,
        system: Out<f64>, counts: Out<c_longlong>, most: &c_int, length: c_int
    ) => {
        let answers = Answers { calls, running, seconds: [wall, user, system], counts };
        query::query(string(name, length).bytes(), *thread, answers, *most)
    };
    gptlquerycounters_(name: Text, thread: &c_int, counts: Out<c_longlong>, length: c_int)
        => query::query_counters(string(name, length).bytes(), *thread, counts);
    gptlget_wallclock_(name: Text, thread: &c_int, seconds: Out<f64>, length: c_int)
        => query::wallclock(string(name, length).bytes(), *thread, seconds);
    gptlget_eventvalue_(name: Text, event: Text, thread: &c_int, value: Out<f64>, length: c_int, event_length: c_int)
        => query::event_value(string(name, length).bytes(), string(event, event_length).bytes(), *thread, value);
    gptlget_nregions_(thread: &c_int, count: Out<c_int>) => GPTLget_nregions(*thread, count);
    gptlget_regionname_(thread: &c_int, region: &c_int, name: Out<u8>, length: c_int)
        => status(|| query::region_name(*thread, *region).map(|found| give_padded(found, name, length)));
    gptlprint_memusage_(label: Text, length: c_int) => query::print_memory(string(label, length).bytes());
    gptlreset_timer_(name: Text, length: c_int) => upstream::reset_timer(string(name, length).bytes());
    gptlget_wallclock_latest_(name: Text, thread: &c_int, seconds: Out<f64>, length: c_int)
        => upstream::latest(string(name, length).bytes(), *thread, seconds);
    gptlget_threadwork_(name: Text, most: Out<f64>, imbalance: Out<f64>, length: c_int)
        => upstream::thread_work(string(name, length).bytes(), most, imbalance);
    gptl_papilibraryinit_() => GPTL_PAPIlibraryinit();
    gptlevent_name_to_code_(name: Text, code: Out<c_int>, length: c_int)
        => control::event_code(string(name, length).bytes(), code);
    gptlevent_code_to_name_(code: &c_int, name: Out<u8>, length: c_int) => status(|| {
        control::event_name(*code).map(|found| give_padded(found.as_bytes(), name, length)).map_err(io::Error::other)
    });
}

#[unsafe(no_mangle)]
extern "C" fn laggard_mark_padded(step: Text, length: c_int, value: u64) {
    timing::mark(string(step, length).bytes(), value);
}

#[unsafe(no_mangle)]
extern "C" fn laggard_set_factor_padded(name: Text, length: c_int, value: Text, value_length: c_int) {
    control::set_factor(string(name, length).bytes(), string(value, value_length).bytes());
}
