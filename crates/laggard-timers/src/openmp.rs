//! Asks the program's OpenMP runtime, if it has one, where the calling thread is.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;

struct Runtime {
    level: extern "C" fn() -> c_int,
    ancestor_thread: extern "C" fn(c_int) -> c_int,
}

// Weak references find a runtime that is linked statically, which `dlsym` cannot, and are null without one.
// Stable Rust can declare them only in assembly.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linked {
    std::arch::global_asm!(
        ".weak omp_get_level, omp_get_ancestor_thread_num",
        ".pushsection .data.rel.ro.laggard_openmp, \"aw\"",
        ".balign 8",
        ".globl laggard_openmp",
        ".hidden laggard_openmp",
        "laggard_openmp: .quad omp_get_level, omp_get_ancestor_thread_num",
        ".popsection",
    );

    unsafe extern "C" {
        safe static laggard_openmp: [usize; 2];
    }

    pub fn functions() -> [*mut std::ffi::c_void; 2] {
        laggard_openmp.map(std::ptr::with_exposed_provenance_mut)
    }
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod linked {
    pub fn functions() -> [*mut std::ffi::c_void; 2] {
        [std::ptr::null_mut(); 2]
    }
}

static RUNTIME: LazyLock<Option<Runtime>> = LazyLock::new(|| {
    let names = [c"omp_get_level", c"omp_get_ancestor_thread_num"];
    // SAFETY: the names end in NUL.
    let loaded = names.map(|name| unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) });
    let found = [linked::functions(), loaded]
        .into_iter()
        .find(|functions| functions.iter().all(|function| !function.is_null()));
    // SAFETY: the OpenMP standard gives these functions these signatures.
    found.map(|[level, ancestor_thread]| unsafe {
        Runtime {
            level: std::mem::transmute::<*mut c_void, extern "C" fn() -> c_int>(level),
            ancestor_thread: std::mem::transmute::<*mut c_void, extern "C" fn(c_int) -> c_int>(ancestor_thread),
        }
    })
});

/// True in a team of one as well, so that names do not depend on the number of threads.
pub fn in_region() -> bool {
    RUNTIME.as_ref().is_some_and(|runtime| (runtime.level)() > 0)
}

/// The thread's number in each team around it, outermost first.
pub fn position() -> Vec<c_int> {
    let numbers = |runtime: &Runtime| (1..=(runtime.level)()).map(|level| (runtime.ancestor_thread)(level)).collect();
    RUNTIME.as_ref().map(numbers).unwrap_or_default()
}
