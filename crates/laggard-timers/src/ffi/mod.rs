//! The C and Fortran symbols.
//!
//! The safety contract of every function is that of `include/gptl.h`: a pointer is null or valid for what the header
//! says, and a string ends in NUL unless it comes with a length. Null is taken as an empty string or an unwanted result.
#![allow(unsafe_code, non_snake_case)]

mod control;
mod fortran;
mod print;
mod query;
mod timing;
mod upstream;

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use crate::message;
use crate::record::current::Spelling;
use crate::record::key::trim_blanks;
use crate::session::Session;

/// A C string. Only a foreign caller can make one.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Text(*const c_char);

impl Spelling for Text {
    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        // SAFETY: by the module's contract.
        if self.0.is_null() { &[] } else { unsafe { CStr::from_ptr(self.0) }.to_bytes() }
    }
}

/// A string with a length, which a Fortran caller's padding is not part of.
#[derive(Clone, Copy)]
struct Counted<const PADDED: bool>(Text, c_int);

impl<const PADDED: bool> Spelling for Counted<PADDED> {
    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        let Self(Text(start), length) = *self;
        if start.is_null() || length < 0 {
            return &[];
        }
        // SAFETY: by the module's contract.
        let bytes = unsafe { std::slice::from_raw_parts(start.cast(), length as usize) };
        if PADDED { trim_blanks(bytes) } else { bytes }
    }
}

/// A name with the caller's handle for it. Threads may share the handle.
#[derive(Clone, Copy)]
struct Handled<'a, S>(S, Option<&'a AtomicPtr<()>>);

impl<S: Spelling> Spelling for Handled<'_, S> {
    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        self.0.bytes()
    }

    #[inline(always)]
    fn handle(&self) -> Option<usize> {
        Some(self.1.map_or(0, |handle| handle.load(Relaxed).addr()))
    }

    fn remember(&self, handle: usize) {
        if let Some(place) = self.1.filter(|_| self.handle() != Some(handle)) {
            place.store(std::ptr::without_provenance_mut(handle), Relaxed);
        }
    }
}

/// Where a foreign caller wants a result.
#[repr(transparent)]
struct Out<T>(*mut T);

impl<T> Out<T> {
    fn set(&self, value: T) {
        self.set_all([value]);
    }

    /// For as many values as the header says that there is room for.
    fn set_all(&self, values: impl IntoIterator<Item = T>) {
        for (at, value) in values.into_iter().enumerate().filter(|_| !self.0.is_null()) {
            // SAFETY: by the module's contract.
            unsafe { self.0.add(at).write(value) };
        }
    }
}

fn path(name: &impl Spelling) -> &Path {
    Path::new(OsStr::from_bytes(name.bytes()))
}

/// GPTL's status: 0, or -1 after a message.
fn status(work: impl FnOnce() -> io::Result<()>) -> c_int {
    let done = message::shield(|| work().map_err(|error| message::once(&error.to_string())));
    if done == Some(Ok(())) {
        return 0;
    }
    message::ERRORS.fetch_add(1, Relaxed);
    -1
}

fn session() -> io::Result<Arc<Session>> {
    Session::current().ok_or_else(|| io::Error::other("the timers are not initialised"))
}
