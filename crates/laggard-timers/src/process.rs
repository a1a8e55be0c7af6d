//! What the system and the launcher know of this process.
#![allow(unsafe_code)]

use std::io;
use std::sync::{LazyLock, Mutex};

use crate::{lock, names};

/// A process's place in its job.
#[derive(Clone, Copy)]
pub struct Place {
    pub rank: u32,
    pub ranks: Option<u32>,
}

static PLACE: LazyLock<Mutex<Option<Place>>> = LazyLock::new(|| {
    let number = |variable: &str| std::env::var(variable).ok()?.parse().ok();
    // Slurm comes last, since mpiexec may start many ranks under one of its tasks.
    let launchers = [
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("PMI_RANK", "PMI_SIZE"),
        ("PALS_RANKID", "PMI_SIZE"),
        ("PMIX_RANK", "SLURM_STEP_NUM_TASKS"),
        ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ];
    Mutex::new(launchers.iter().find_map(|(rank, ranks)| Some(Place { rank: number(rank)?, ranks: number(ranks) })))
});

pub fn place() -> Option<Place> {
    *lock(&PLACE)
}

/// Says which of the job's ranks this is, where the launcher's environment does not.
pub fn set_rank(rank: u32, ranks: u32) {
    *lock(&PLACE) = Some(Place { rank, ranks: Some(ranks) });
}

pub fn host() -> Option<String> {
    let mut name = [0_u8; 256];
    // SAFETY: the buffer is as long as stated.
    let status = unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) };
    name.split(|&byte| byte == 0).next().filter(|_| status == 0).map(names::text)
}

/// Unique among living threads, and reused by the system for later ones.
pub extern "C" fn thread_id() -> libc::c_ulong {
    // SAFETY: the call has no preconditions.
    unsafe { libc::pthread_self() as libc::c_ulong }
}

#[cfg(target_os = "linux")]
pub const THIS_THREAD: libc::c_int = libc::RUSAGE_THREAD;
#[cfg(not(target_os = "linux"))]
pub const THIS_THREAD: libc::c_int = libc::RUSAGE_SELF;

/// User and system time.
pub fn cpu_microseconds(whose: libc::c_int) -> [i64; 2] {
    // SAFETY: zero is a value of every field, and the structure is valid for writing.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(whose, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].map(|time| (i128::from(time.tv_sec) * 1_000_000 + i128::from(time.tv_usec)) as i64)
}

/// Size, resident, shared, text, and data with stack.
pub fn memory_kibibytes() -> io::Result<[i64; 5]> {
    let text = std::fs::read_to_string("/proc/self/statm")?;
    let pages: Vec<i64> = text.split_whitespace().map_while(|field| field.parse().ok()).collect();
    let [size, resident, shared, code, _, data, ..] = pages[..] else {
        return Err(io::Error::other("/proc/self/statm has too few numbers"));
    };
    // SAFETY: the call has no preconditions.
    let page = i128::from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }) as i64;
    Ok([size, resident, shared, code, data].map(|pages| pages * page / 1024))
}

pub fn at_exit(work: extern "C" fn()) {
    // SAFETY: the C library calls `work` before this code is unloaded.
    unsafe { libc::atexit(work) };
}
