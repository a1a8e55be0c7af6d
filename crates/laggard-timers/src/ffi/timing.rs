//! Starting, stopping and the switches.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicI32, AtomicPtr};

use super::{Counted, Handled, Out, Text, control, path, status};
use crate::names::Name;
use crate::record::current::{self, Change, Spelling};
use crate::{marks, message};

pub(super) type Handle<'a> = Option<&'a AtomicPtr<()>>;

macro_rules! start_and_stop {
    ($($start:ident, $stop:ident ($($argument:ident: $type:ty),*) => $name:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $start($($argument: $type),*) -> c_int {
            current::start($name)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $stop($($argument: $type),*) -> c_int {
            current::stop($name)
        }
    )*};
}

start_and_stop! {
    GPTLstart, GPTLstop (name: Text) => name;
    GPTLstartf, GPTLstopf (name: Text, length: c_int) => Counted::<false>(name, length);
    GPTLstart_handle, GPTLstop_handle (name: Text, handle: Handle) => Handled(name, handle);
    GPTLstartf_handle, GPTLstopf_handle (name: Text, length: c_int, handle: Handle)
        => Handled(Counted::<false>(name, length), handle);
    gptlstart_, gptlstop_ (name: Text, length: c_int) => Counted::<true>(name, length);
    // Second names, for the inline functions of gptl.h and for perf_mod.
    laggard_start, laggard_stop (name: Text) => name;
    laggard_start_handle, laggard_stop_handle (name: Text, handle: Handle) => Handled(name, handle);
    laggard_start_padded, laggard_stop_padded (name: Text, length: c_int) => Counted::<true>(name, length);
    gptlstart_handle_, gptlstop_handle_ (name: Text, handle: Handle, length: c_int)
        => Handled(Counted::<true>(name, length), handle);
}

#[unsafe(no_mangle)]
extern "C" fn laggard_name_number(name: Text) -> u32 {
    Name::of(name.bytes()).number
}

#[unsafe(no_mangle)]
extern "C" fn laggard_numbered_name(number: u32, length: Out<c_int>) -> *const u8 {
    let name = Name::bytes_of(number);
    length.set(name.len().try_into().unwrap_or(0));
    name.as_ptr()
}

pub(super) fn add(name: &[u8], seconds: f64, calls: c_int) -> c_int {
    status(|| {
        if seconds >= 0.0 && seconds.is_finite() {
            current::add(name, seconds, calls.try_into().unwrap_or(0));
            return Ok(());
        }
        let name = crate::names::text(name);
        Err(io::Error::other(format!("time that is negative or not finite cannot be added to \"{name}\"")))
    })
}

#[unsafe(no_mangle)]
extern "C" fn GPTLstartstop_vals(name: Text, seconds: f64, calls: c_int) -> c_int {
    add(name.bytes(), seconds, calls)
}

#[unsafe(no_mangle)]
extern "C" fn GPTLstartstop_valsf(name: Text, length: c_int, seconds: f64, calls: c_int) -> c_int {
    add(Counted::<false>(name, length).bytes(), seconds, calls)
}

/// As in GPTL, nothing changes while timing is off.
pub(super) fn set_prefix(text: &[u8]) -> c_int {
    message::shield(|| current::is_on().then(|| current::change(Change::prefix(text))));
    0
}

#[unsafe(no_mangle)]
extern "C" fn GPTLprefix_set(text: Text) -> c_int {
    set_prefix(text.bytes())
}

#[unsafe(no_mangle)]
extern "C" fn GPTLprefix_setf(text: Text, length: c_int) -> c_int {
    set_prefix(Counted::<false>(text, length).bytes())
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLprefix_unset() -> c_int {
    set_prefix(b"")
}

fn set_disabled(disabled: bool) -> c_int {
    if current::change(Change::Disabled(disabled)).is_none() {
        control::begin_disabled(disabled);
    }
    0
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLenable() -> c_int {
    set_disabled(false)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn GPTLdisable() -> c_int {
    set_disabled(true)
}

#[unsafe(no_mangle)]
extern "C" fn laggard_adjust_detail(levels: c_int) {
    current::change(Change::Detail(levels));
}

#[unsafe(no_mangle)]
extern "C" fn laggard_pause() {
    current::change(Change::Pause);
}

#[unsafe(no_mangle)]
extern "C" fn laggard_resume() {
    current::change(Change::Resume);
}

#[unsafe(no_mangle)]
extern "C" fn laggard_is_on() -> c_int {
    current::is_on().into()
}

#[unsafe(no_mangle)]
extern "C" fn laggard_in_parallel() -> c_int {
    crate::openmp::in_region().into()
}

#[unsafe(no_mangle)]
extern "C" fn laggard_mirror_quiet(flag: &'static AtomicI32) {
    crate::record::quiet::mirror_to(flag);
}

pub(super) fn mark(step: &[u8], value: u64) {
    message::shield(|| marks::mark(step, value));
}

#[unsafe(no_mangle)]
extern "C" fn laggard_mark(step: Text, value: u64) {
    mark(step.bytes(), value);
}

#[unsafe(no_mangle)]
extern "C" fn laggard_write_marks(directory: Text) -> c_int {
    status(|| marks::write_marks(path(&directory)))
}
