//! What the system and the launcher know of this process.
#![allow(unsafe_code)]

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::{names, sync};

/// A process's place in its job.
#[derive(Clone, Copy)]
pub struct Place {
    pub rank: u32,
    pub ranks: Option<u32>,
}

/// The size above the rank, or 0 if the program has not said.
static STATED: AtomicU64 = AtomicU64::new(0);
static LAUNCHED: OnceLock<Option<Place>> = OnceLock::new();

fn launched() -> Option<Place> {
    let number = |variable: &str| std::env::var(variable).ok()?.parse().ok();
    // Slurm comes last, since mpiexec may start many ranks under one of its tasks.
    let launchers = [
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("PMI_RANK", "PMI_SIZE"),
        ("PALS_RANKID", "PMI_SIZE"),
        ("PMIX_RANK", "SLURM_STEP_NUM_TASKS"),
        ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ];
    launchers.iter().find_map(|(rank, ranks)| Some(Place { rank: number(rank)?, ranks: number(ranks) }))
}

fn stated() -> Option<Place> {
    let both = Some(STATED.load(Relaxed)).filter(|&both| both != 0)?;
    Some(Place { rank: both as u32, ranks: Some((both >> 32) as u32) })
}

/// As the program or its launcher has stated it.
pub fn place() -> Option<Place> {
    stated().or(*sync::once(&LAUNCHED, launched))
}

/// By what is known already, without a lock.
pub fn may_have_other_ranks() -> bool {
    stated().or(LAUNCHED.get().copied().flatten()).is_some_and(|place| place.ranks != Some(1))
}

/// Says which of the job's ranks this is, where the launcher's environment does not.
pub fn set_rank(rank: u32, ranks: u32) {
    STATED.store(u64::from(ranks) << 32 | u64::from(rank), Relaxed);
}

/// The id that the batch system has given the job.
pub fn job() -> Option<String> {
    let variables = ["SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "COBALT_JOBID"];
    variables.iter().find_map(|variable| std::env::var(variable).ok().filter(|id| !id.is_empty()))
}

/// Now, in ISO 8601.
pub fn local_date() -> Option<String> {
    // SAFETY: zero is a value of every field, and the pointers are null or valid.
    let time = unsafe {
        let mut time: libc::tm = std::mem::zeroed();
        *libc::localtime_r(&libc::time(std::ptr::null_mut()), &mut time).as_ref()?
    };
    let (sign, minutes) = (if time.tm_gmtoff < 0 { '-' } else { '+' }, time.tm_gmtoff.abs() / 60);
    let day = format!("{:04}-{:02}-{:02}", time.tm_year + 1900, time.tm_mon + 1, time.tm_mday);
    let clock = format!("{:02}:{:02}:{:02}", time.tm_hour, time.tm_min, time.tm_sec);
    Some(format!("{day}T{clock}{sign}{:02}:{:02}", minutes / 60, minutes % 60))
}

/// In one write, so that the lines of ranks do not mix, and without the lock of Rust's own streams.
pub fn print(stream: libc::c_int, text: &str) -> io::Result<()> {
    // SAFETY: the text is as long as stated.
    let written = unsafe { libc::write(stream, text.as_ptr().cast(), text.len()) };
    if written < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn host() -> Option<String> {
    let mut name = [0_u8; 256];
    // SAFETY: the buffer is as long as stated.
    let status = unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) };
    name.split(|&byte| byte == 0).next().filter(|_| status == 0).map(names::text)
}

pub fn has_thread_named(name: &str) -> bool {
    let mut threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    threads.any(|thread| std::fs::read_to_string(thread.path().join("comm")).is_ok_and(|own| own.trim_end() == name))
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

/// Not from `getrusage`, whose figure may be that of the launcher that this process was forked from.
pub fn peak_memory_bytes() -> Option<u64> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    kibibytes.parse::<u64>().ok().map(|kibibytes| kibibytes * 1024)
}

pub fn at_exit(work: extern "C" fn()) {
    // SAFETY: the C library calls `work` before this code is unloaded.
    unsafe { libc::atexit(work) };
}
