//! PAPI, loaded when first needed.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_longlong, c_ulong, c_void};
use std::sync::LazyLock;

use crate::process;

const OK: c_int = 0;
const INVALID_ARGUMENT: c_int = -1;
const NO_SET: c_int = -1;
/// `PAPI_MAX_STR_LEN`.
pub const NAME_BYTES: usize = 128;

macro_rules! functions {
    ($($field:ident: $symbol:literal ($($argument:ty),*) -> $result:ty;)*) => {
        pub struct Papi {
            $($field: unsafe extern "C" fn($($argument),*) -> $result,)*
        }

        impl Papi {
            fn bind(library: *mut c_void) -> Result<Self, String> {
                Ok(Self {$(
                    // SAFETY: `library` is open, and papi.h of versions 5 to 7 gives the symbol this signature.
                    $field: unsafe {
                        type Function = unsafe extern "C" fn($($argument),*) -> $result;
                        std::mem::transmute::<*mut c_void, Option<Function>>(libc::dlsym(library, $symbol.as_ptr()))
                    }
                    .ok_or_else(|| format!("the library lacks {}", $symbol.to_string_lossy()))?,
                )*})
            }
        }
    };
}

functions! {
    library_init: c"PAPI_library_init" (c_int) -> c_int;
    thread_init: c"PAPI_thread_init" (extern "C" fn() -> c_ulong) -> c_int;
    unregister_thread: c"PAPI_unregister_thread" () -> c_int;
    name_to_code: c"PAPI_event_name_to_code" (*const c_char, *mut c_int) -> c_int;
    code_to_name: c"PAPI_event_code_to_name" (c_int, *mut c_char) -> c_int;
    create_set: c"PAPI_create_eventset" (*mut c_int) -> c_int;
    add_event: c"PAPI_add_event" (c_int, c_int) -> c_int;
    start: c"PAPI_start" (c_int) -> c_int;
    read: c"PAPI_read" (c_int, *mut c_longlong) -> c_int;
    stop: c"PAPI_stop" (c_int, *mut c_longlong) -> c_int;
    clean_set: c"PAPI_cleanup_eventset" (c_int) -> c_int;
    destroy_set: c"PAPI_destroy_eventset" (*mut c_int) -> c_int;
    describe: c"PAPI_strerror" (c_int) -> *const c_char;
}

fn open() -> Result<*mut c_void, String> {
    let chosen = std::env::var("LAGGARD_PAPI_LIBRARY").ok();
    let usual = ["", ".7.2", ".7.1", ".7.0", ".6.0", ".5.7", ".5"].map(|version| format!("libpapi.so{version}"));
    let files = if chosen.is_some() { chosen.as_slice() } else { &usual };
    // SAFETY: the name ends in NUL. The library is never closed.
    let load = |file: CString| unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) };
    let mut libraries = files.iter().filter_map(|file| CString::new(&**file).ok()).map(load);
    let missing = || format!("{} cannot be loaded; LAGGARD_PAPI_LIBRARY can give its path", files[0]);
    libraries.find(|library| !library.is_null()).ok_or_else(missing)
}

impl Papi {
    pub fn get() -> Result<&'static Self, String> {
        static PAPI: LazyLock<Result<Papi, String>> = LazyLock::new(|| {
            let papi = Papi::bind(open()?)?;
            // PAPI wants to be told its own version, and refuses any other before it does anything.
            let versions = (5..16).flat_map(|major| (0..16).map(move |minor| major << 24 | minor << 16));
            // SAFETY: any version may be offered.
            let mut answers = versions.map(|version| unsafe { (papi.library_init)(version) });
            papi.check(answers.find(|&answer| answer != INVALID_ARGUMENT).unwrap_or(INVALID_ARGUMENT).min(OK))?;
            // SAFETY: the library is initialised, and the function lives as long as the process.
            papi.check(unsafe { (papi.thread_init)(process::thread_id) })?;
            Ok(papi)
        });
        PAPI.as_ref().map_err(|cause| format!("PAPI is unavailable, so nothing is counted: {cause}"))
    }

    fn check(&self, status: c_int) -> Result<(), String> {
        if status == OK {
            return Ok(());
        }
        // SAFETY: PAPI returns null or a constant string.
        let text = unsafe { (self.describe)(status).as_ref().map(|text| CStr::from_ptr(text)) };
        Err(text.map_or_else(|| format!("PAPI error {status}"), |text| text.to_string_lossy().into_owned()))
    }

    pub fn code(&self, event: &str) -> Result<c_int, String> {
        let name = CString::new(event).ok().filter(|_| event.len() < NAME_BYTES).ok_or("no event has such a name")?;
        let mut code = 0;
        // SAFETY: both pointers are valid.
        self.check(unsafe { (self.name_to_code)(name.as_ptr(), &mut code) }).map(|()| code)
    }

    pub fn name(&self, code: c_int) -> Result<String, String> {
        let mut name = [0_u8; 8 * NAME_BYTES];
        // SAFETY: the buffer is longer than PAPI asks for.
        self.check(unsafe { (self.code_to_name)(code, name.as_mut_ptr().cast()) })?;
        Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
    }
}

/// Events that the thread which made the set counts.
pub struct EventSet {
    papi: &'static Papi,
    id: c_int,
    pub events: Vec<&'static str>,
}

impl EventSet {
    pub fn new(papi: &'static Papi) -> Result<Self, String> {
        let mut id = NO_SET;
        // SAFETY: the pointer is valid.
        papi.check(unsafe { (papi.create_set)(&mut id) }).map(|()| Self { papi, id, events: Vec::new() })
    }

    pub fn add(&mut self, event: &'static str) -> Result<(), String> {
        // SAFETY: PAPI checks both numbers.
        self.papi.check(unsafe { (self.papi.add_event)(self.id, self.papi.code(event)?) })?;
        self.events.push(event);
        Ok(())
    }

    pub fn start(&self) -> Result<(), String> {
        // SAFETY: PAPI checks the number.
        self.papi.check(unsafe { (self.papi.start)(self.id) })
    }

    pub fn read(&self) -> Result<Vec<i64>, String> {
        let mut values = vec![0; self.events.len()];
        // SAFETY: there is room for each event of the set.
        self.papi.check(unsafe { (self.papi.read)(self.id, values.as_mut_ptr()) }).map(|()| values)
    }

    /// For a thread that ends, since a later one may get its id.
    pub fn end_thread(self) {
        let papi = self.papi;
        drop(self);
        // SAFETY: the call has no preconditions.
        unsafe { (papi.unregister_thread)() };
    }
}

impl Drop for EventSet {
    fn drop(&mut self) {
        let mut values = vec![0; self.events.len()];
        // SAFETY: there is room for each event, and PAPI refuses the steps that do not apply.
        unsafe {
            (self.papi.stop)(self.id, values.as_mut_ptr());
            (self.papi.clean_set)(self.id);
            (self.papi.destroy_set)(&mut self.id);
        }
    }
}
