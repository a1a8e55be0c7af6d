//! What the names of CESM's and E3SM's timers say about them.

use laggard_model::{Kind, Part, Phase, Run, Stat, TimerId};

/// The name of one of the driver's timers, without its prefix.
fn driver_timer(name: &str) -> Option<&str> {
    ["CPL:", "DRIVER_", "driver_"].iter().find_map(|prefix| name.strip_prefix(prefix))
}

/// The phase that a component's prefix (`a:`, `a_i:`, `a_f:`) names.
fn prefix_phase(name: &str) -> Option<Phase> {
    match name.as_bytes() {
        [b'a'..=b'z', b':', ..] => Some(Phase::Run),
        [b'a'..=b'z', b'_', b'i', b':', ..] => Some(Phase::Init),
        [b'a'..=b'z', b'_', b'f', b':', ..] => Some(Phase::Final),
        _ => None,
    }
}

fn kind(name: &str) -> Kind {
    let driver = driver_timer(name).unwrap_or_default();
    let own_name = name.rsplit(':').next().unwrap_or(name);
    // `A2C`, `c2o_ocnx2ocno` and the like exchange fields with the coupler, and hold the wait for it.
    let is_exchange = matches!(driver.as_bytes(), [b'c' | b'C', b'2', ..] | [_, b'2', b'c' | b'C', ..]);
    if matches!(driver, "RUN" | "COMM" | "BUDGET" | "CPL_RUN" | "CPL_COMM") {
        Kind::Umbrella
    } else if name.ends_with("t_prf") || name.ends_with("_tprf") || driver == "TPROF_WRITE" {
        Kind::Overhead
    } else if is_exchange
        || name.ends_with("_BARRIER")
        || own_name.starts_with("sync_")
        || driver.starts_with("RUN_LOOP_BS")
    {
        Kind::Wait
    } else if name.contains("PIO:") {
        Kind::Io
    } else {
        Kind::Unknown
    }
}

/// Sets the timers' kinds and phases, and the run's length and elapsed time.
pub fn apply(part: &mut Part, run: &mut Run) {
    let find = |wanted| part.timers.iter().position(|timer| driver_timer(&timer.name) == Some(wanted));
    let [init, run_loop, last, clock] = ["INIT", "RUN_LOOP", "FINAL", "CLOCK_ADVANCE"].map(find);
    run.steps = clock.and_then(|clock| part.timers[clock].calls).map(f64::round);
    part.run_phase = run_loop;
    for (id, timer) in part.timers.iter_mut().enumerate() {
        timer.kind = kind(&timer.name);
        // A timer that start-up used first belongs to it, unless it was called at every step as well.
        let is_start_up = run_loop > Some(id) && (timer.calls < run.steps || driver_timer(&timer.name).is_some());
        let by_position = if is_start_up { Some(Phase::Init) } else { (last == Some(id)).then_some(Phase::Final) };
        timer.phase = prefix_phase(&timer.name).or(by_position);
    }
    let time = |id: TimerId, stat| part.timers[id].time(stat);
    if let Some(run_loop) = run_loop {
        // The phases follow one another on every rank, so their means add up.
        let others = [init, last].into_iter().flatten().filter_map(|id| time(id, Stat::Mean));
        run.elapsed = time(run_loop, Stat::Mean).map(|seconds| seconds + others.sum::<f64>());
    } else {
        // Nothing marks a total. The longest timer passes for one if it came first or says that it is.
        let by_time = |a: &TimerId, b: &TimerId| {
            time(*b, Stat::Max).unwrap_or(0.0).total_cmp(&time(*a, Stat::Max).unwrap_or(0.0))
        };
        let named_total = part.timers.iter().position(|timer| timer.name.eq_ignore_ascii_case("total"));
        part.whole = named_total.or((0..part.timers.len()).min_by(by_time).filter(|&longest| longest == 0));
        run.elapsed = part.whole.and_then(|whole| time(whole, Stat::Max));
    }
}
