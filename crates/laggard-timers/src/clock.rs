//! The processor's counter where it is invariant, and the monotonic clock elsewhere.
#![allow(unsafe_code)]

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

/// Long enough that the 20 ns or so to which each end is known make an error of a few parts in a million.
const CALIBRATION: Duration = Duration::from_millis(10);

static USES_COUNTER: AtomicBool = AtomicBool::new(false);

/// Ticks, which are comparable only once [`Clock::get`] has been called.
#[inline(always)]
pub fn now() -> u64 {
    if USES_COUNTER.load(Relaxed) { counter::read() } else { monotonic() }
}

#[cold]
#[inline(never)]
fn monotonic() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writing.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub struct Clock {
    pub name: &'static str,
    seconds_per_tick: f64,
    /// One moment, in ticks and in Unix time.
    origin: (u64, Duration),
}

impl Clock {
    pub fn get() -> &'static Self {
        static CLOCK: OnceLock<Clock> = OnceLock::new();
        crate::sync::once(&CLOCK, || {
            let refused = std::env::var("LAGGARD_CLOCK").is_ok_and(|name| name.eq_ignore_ascii_case("monotonic"));
            let rate = (!refused && counter::is_invariant()).then(calibrate).flatten();
            USES_COUNTER.store(rate.is_some(), Relaxed);
            Self {
                name: if rate.is_some() { counter::NAME } else { "monotonic" },
                seconds_per_tick: rate.unwrap_or(1e-9),
                origin: (now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()),
            }
        })
    }

    pub fn seconds(&self, ticks: u64) -> f64 {
        ticks as f64 * self.seconds_per_tick
    }

    pub fn ticks(&self, seconds: f64) -> u64 {
        (seconds / self.seconds_per_tick).round() as u64
    }

    pub fn unix_time(&self, ticks: u64) -> Duration {
        self.origin.1 + Duration::from_secs_f64(self.seconds(ticks.saturating_sub(self.origin.0)))
    }
}

/// Seconds per tick of the counter, if it advances.
fn calibrate() -> Option<f64> {
    // Of many tries, the quickest was not interrupted.
    let both_clocks = || {
        let tries = (0..32).map(|_| (monotonic(), counter::read(), monotonic()));
        tries
            .min_by_key(|(before, _, after)| after - before)
            .map(|(before, ticks, after)| (before.midpoint(after), ticks))
    };
    let first = both_clocks()?;
    std::thread::sleep(CALIBRATION);
    let last = both_clocks()?;
    (last.0 > first.0 && last.1 > first.1).then(|| (last.0 - first.0) as f64 * 1e-9 / (last.1 - first.1) as f64)
}

#[cfg(target_arch = "x86_64")]
mod counter {
    use std::arch::x86_64::{__cpuid, _rdtsc};

    pub const NAME: &str = "rdtsc";

    #[inline(always)]
    pub fn read() -> u64 {
        // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
        unsafe { _rdtsc() }
    }

    pub fn is_invariant() -> bool {
        const POWER_LEAF: u32 = 0x8000_0007;
        // Linux withdraws the counter when it finds that the cores' counters disagree.
        let sources = std::fs::read_to_string("/sys/devices/system/clocksource/clocksource0/available_clocksource");
        __cpuid(0x8000_0000).eax >= POWER_LEAF
            && __cpuid(POWER_LEAF).edx & (1 << 8) != 0
            && sources.map_or(true, |sources| sources.split_whitespace().any(|source| source == "tsc"))
    }
}

#[cfg(target_arch = "aarch64")]
mod counter {
    pub const NAME: &str = "cntvct";

    #[inline(always)]
    pub fn read() -> u64 {
        let ticks;
        // SAFETY: user code may read the virtual counter, and doing so touches no memory.
        unsafe { std::arch::asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack, preserves_flags)) };
        ticks
    }

    /// The architecture requires one counter of fixed rate for all cores.
    pub fn is_invariant() -> bool {
        true
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod counter {
    pub const NAME: &str = "monotonic";

    pub fn read() -> u64 {
        super::monotonic()
    }

    pub fn is_invariant() -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_lies_between_the_monotonic_intervals_inside_and_around_it() {
        let clock = Clock::get();
        let (outer, start, inner) = (monotonic(), now(), monotonic());
        std::thread::sleep(Duration::from_millis(30));
        let (inner, ticks, outer) = (monotonic() - inner, now() - start, monotonic() - outer);
        let nanoseconds = clock.seconds(ticks) * 1e9;
        assert!(inner as f64 * 0.999 < nanoseconds && nanoseconds < outer as f64 * 1.001, "{inner} {nanoseconds}");
    }
}
