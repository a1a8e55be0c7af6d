//! The Rust interface.

use std::sync::{Barrier, Mutex, MutexGuard, PoisonError};

use laggard_timers::{Options, ThreadProfile, Timers, add, detail, pause, prefix, time};

/// A process has one set of timers, so the tests take turns. The timers end before the turn does.
fn begin(options: Options) -> (MutexGuard<'static, ()>, Timers) {
    static TURN: Mutex<()> = Mutex::new(());
    (TURN.lock().unwrap_or_else(PoisonError::into_inner), Timers::start(options).unwrap())
}

/// Each path as `outer/inner=calls`.
fn calls(thread: &ThreadProfile) -> String {
    let mut paths: Vec<String> = Vec::new();
    for path in &thread.paths {
        paths.push(path.parent.map_or(path.name.clone(), |parent| format!("{}/{}", paths[parent], path.name)));
    }
    let counted = paths.iter().zip(&thread.paths).map(|(name, path)| format!("{name}={}", path.totals.calls));
    counted.collect::<Vec<_>>().join(" ")
}

fn call(name: &str) {
    drop(time(name));
}

fn recurse(depth: u32) {
    let _timer = time(if depth.is_multiple_of(2) { "even" } else { "odd" });
    if depth > 0 {
        recurse(depth - 1);
    }
}

#[test]
fn a_timer_is_kept_by_path_however_its_name_is_split() {
    let (_turn, timers) = begin(Options::default());
    for outer in ["dynamics", "physics", "physics"] {
        let _outer = time(outer);
        call("a:halo");
        let _prefix = prefix("a:");
        call("halo");
    }
    let thread = &timers.profile().threads[0];
    assert_eq!(calls(thread), "dynamics=1 dynamics/a:halo=2 physics=2 physics/a:halo=4");
    let [outer, inner] = [&thread.paths[2], &thread.paths[3]];
    assert_eq!(outer.self_seconds, Some(outer.totals.seconds - inner.totals.seconds));
    assert!(inner.totals.shortest_call <= inner.totals.longest_call);
    assert!(inner.totals.longest_call <= Some(inner.totals.seconds));
}

#[test]
fn recursion_is_counted_and_adds_neither_time_nor_paths() {
    let (_turn, timers) = begin(Options::default());
    recurse(200);
    let thread = &timers.profile().threads[0];
    assert_eq!(calls(thread), "even=101 even/odd=100");
    let even = &thread.paths[0].totals;
    assert_eq!((even.recursive_calls, even.shortest_call), (100, Some(even.seconds)));
}

#[test]
fn overlapping_timers_are_both_timed_and_later_paths_are_unharmed() {
    let (_turn, timers) = begin(Options::default());
    for _ in 0..3 {
        let (first, second) = (time("first"), time("second"));
        drop(first);
        add("later", 0.0, 1);
        std::thread::sleep(std::time::Duration::from_millis(1));
        drop(second);
    }
    let thread = &timers.profile().threads[0];
    assert_eq!(calls(thread), "first=3 first/second=3 later=3");
    let second = &thread.paths[1].totals;
    assert!(second.overlaps && !second.running && second.seconds > 0.0029);
    assert_eq!(thread.paths[0].self_seconds, None);
}

#[test]
fn a_forgotten_stop_costs_only_that_call() {
    let (_turn, timers) = begin(Options::default());
    for step in 0..4 {
        let _step = time("step");
        let timer = time("returns early");
        if step == 1 {
            std::mem::forget(timer);
        }
    }
    let thread = &timers.profile().threads[0];
    assert_eq!(calls(thread), "step=4 step/returns early=3");
    assert!(thread.paths[1].totals.running && !thread.paths[0].totals.running);
}

#[test]
fn limits_and_pauses_hide_timers() {
    let (_turn, timers) = begin(Options { depth_limit: 2, add_detail: true, ..Options::default() });
    {
        let (_top, _level) = (time("top"), detail(1));
        {
            let (_deep, _deeper) = (time("deep"), time("too deep"));
        }
        let outer = pause();
        drop(pause());
        call("paused");
        drop(outer);
        drop((detail(1), time("too detailed")));
        call("shown");
        drop(_level);
    }
    assert_eq!(calls(&timers.profile().threads[0]), "top_00=1 top_00/deep_01=1 top_00/shown_01=1");
}

#[test]
fn a_thread_adds_its_own_settings_to_the_serial_ones() {
    let (_turn, timers) = begin(Options::default());
    let serial = (prefix("a:"), detail(2));
    let all_alive = Barrier::new(4);
    std::thread::scope(|scope| {
        for worker in 0..4 {
            let all_alive = &all_alive;
            scope.spawn(move || {
                call("hidden");
                let _own = (prefix(&format!("{worker}:")), detail(-1));
                all_alive.wait();
                (0..=worker).for_each(|_| call("work"));
            });
        }
    });
    call("hidden");
    drop(serial);
    call("serial");
    let mut threads: Vec<String> = timers.profile().threads.iter().map(calls).collect();
    threads.sort();
    assert_eq!(threads, ["a:0:work=1", "a:1:work=2", "a:2:work=3", "a:3:work=4", "serial=1"]);
}

#[test]
fn a_serial_change_does_not_lose_the_stop_of_a_running_worker() {
    let (_turn, timers) = begin(Options::default());
    let meet = Barrier::new(2);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for name in ["over a prefix", "over a pause"] {
                let timer = time(name);
                meet.wait();
                meet.wait();
                drop(timer);
                meet.wait();
                meet.wait();
            }
        });
        for change in [|| prefix("a:"), pause] {
            meet.wait();
            let changed = change();
            meet.wait();
            meet.wait();
            drop(changed);
            meet.wait();
        }
    });
    assert_eq!(calls(&timers.profile().threads[1]), "over a prefix=1 over a pause=1");
}

#[test]
fn threads_that_come_and_go_keep_their_calls_in_few_tables() {
    let (_turn, timers) = begin(Options::default());
    for _ in 0..2000 {
        std::thread::spawn(|| call("task")).join().unwrap();
    }
    let threads = timers.profile().threads;
    assert_eq!(threads.iter().flat_map(|thread| &thread.paths).map(|path| path.totals.calls).sum::<u64>(), 2000);
    assert!(threads.len() <= 1024);
}

#[test]
fn timing_can_end_and_begin_again_under_a_busy_thread() {
    let (_turn, timers) = begin(Options::default());
    assert!(Timers::start(Options::default()).is_err());
    drop(timers);
    let (done, waiting) = std::sync::mpsc::channel::<()>();
    let worker = std::thread::spawn(move || {
        while waiting.try_recv().is_err() {
            add("busy", 1.0, 1);
            call("busy");
        }
    });
    for _ in 0..200 {
        let timers = Timers::start(Options::default()).unwrap();
        call("fresh");
        assert_eq!(calls(&timers.profile().threads[0]), "fresh=1");
    }
    done.send(()).unwrap();
    worker.join().unwrap();
}
