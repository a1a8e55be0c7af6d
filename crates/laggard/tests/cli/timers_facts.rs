//! What the files of laggard-timers say of their run: its time, its factors, and where it stopped.

use serde_json::{Value, json as value};

use crate::support::*;

/// One rank's file. Its timers are outermost ones, and `facts` replace the usual.
fn file(rank: u32, ranks: u32, timers: &[(&str, f64)], facts: Value) -> String {
    let paths = timers.iter().map(|(name, seconds)| value!({"name": name, "calls": 1, "seconds": seconds}));
    let threads = value!([{"thread": 0, "paths": paths.collect::<Vec<_>>()}]);
    let mut process = value!({"rank": rank, "elapsed": 100.0, "date": "2026-03-01T10:00:00+01:00", "threads": threads});
    process.as_object_mut().unwrap().extend(facts.as_object().unwrap().clone());
    let version = if process["stop"].is_null() { 1 } else { 2 };
    value!({"format": "laggard-timers", "version": version, "ranks": ranks, "processes": [process]}).to_string()
}

fn rescue(scratch: &Scratch, (rank, ranks): (u32, u32), cause: &str, timer: &str, mut facts: Value) {
    let threads = value!([{"thread": 0, "stack": [{"name": timer, "seconds": 60 + rank}]}]);
    facts["stop"] = value!({"cause": cause, "elapsed": 100.0, "threads": threads});
    scratch.write(&format!("rescue.{rank}.json"), file(rank, ranks, &[(timer, 90.0)], facts));
}

#[test]
fn only_a_timer_that_spans_the_run_stands_for_it() {
    let unknown = value!({"elapsed": null});
    for (timers, facts, elapsed, share) in [
        (&[("solve", 40.0), ("write", 30.0)][..], value!({}), value!(100.0), value!(0.4)),
        (&[("solve", 40.0), ("write", 30.0)], unknown.clone(), Value::Null, Value::Null),
        (&[("solve", 40.0)], value!({}), value!(100.0), value!(0.4)),
        (&[("solve", 40.0), ("t_prf", 5.0)], unknown, value!(40.0), value!(1.0)),
        // More was added than has passed.
        (&[("solve", 400.0), ("write", 300.0)], value!({}), Value::Null, Value::Null),
    ] {
        let scratch = Scratch::new();
        let answer = json(&["export", &scratch.write("timing.0.json", file(0, 1, timers, facts))]);
        let found = (&answer["tables"]["runs"][0]["elapsed"], &answer["tables"]["timers"][0]["share"]);
        assert_eq!(found, (&elapsed, &share), "{timers:?}");
    }
}

#[test]
fn a_list_of_gptl_s_has_a_total_only_by_name() {
    for (first, elapsed) in [("solve", Value::Null), ("Total time", value!(4.0)), ("main", value!(4.0))] {
        let rows = [(first, 4), ("write", 3)]
            .map(|(name, time)| format!("{name} 1 1 {time}.000 0.000 {time}.000 (0) {time}.000 (0)\n"));
        let head =
            "Total ranks in communicator=1\n\nname ncalls nranks mean_time std_dev wallmax (rank  ) wallmin (rank  )\n";
        let scratch = Scratch::new();
        let runs = table("runs", &["export", &scratch.write("timing.summary", head.to_owned() + &rows.concat())]);
        assert_eq!(runs[0]["elapsed"], elapsed, "{first}");
    }
}

#[test]
fn ranks_that_were_elsewhere_or_left_nothing_are_named() {
    let scratch = Scratch::new();
    for rank in (0..12).filter(|rank| ![5, 11].contains(rank)) {
        let (cause, timer) = if rank == 7 { ("exit", "read") } else { ("SIGTERM", "halo") };
        rescue(&scratch, (rank, 12), cause, timer, value!({}));
    }
    let page = laggard(&["show", &scratch.path("")]).words();
    assert_has(&page, "ranks 0–4, 6, 8–10 got SIGTERM after 100 s; rank 7 ended after 100 s without a final report");
    assert_has(&page, "stopped ranks 0–4, 6, 8–10 in halo for 60.0–70.0 s elsewhere rank 7 in read for 67.0 s");
    assert_has(&page, "no timers from ranks 5, 11");
    assert_eq!(table("runs", &["export", &scratch.path("")])[0]["complete"], false);
}

#[test]
fn rescue_files_of_an_earlier_run_are_left_out() {
    let earlier = [(2, value!({"date": "2026-03-01T09:50:00+01:00"})), (3, value!({})), (2, value!({"job": "70"}))];
    for (ranks, facts) in earlier {
        let scratch = Scratch::new();
        rescue(&scratch, (0, ranks), "SIGTERM", "old", facts);
        rescue(&scratch, (1, 2), "SIGTERM", "new", value!({"date": "2026-03-01T09:00:05+00:00"}));
        let answer = json(&["export", &scratch.path("")]);
        assert_has(&answer["diagnostics"].to_string(), "it is of an earlier run");
        let stops = answer["tables"]["stops"].as_array().unwrap();
        assert_eq!((stops.len(), &stops[0]["timer"]), (1, &value!("new")));
    }
}

#[test]
fn a_history_goes_by_date_and_names_the_commit_of_a_step() {
    let scratch = Scratch::new();
    for day in 1..=20_u32 {
        let time = if day > 12 { 130.0 } else { 100.0 } + 0.1 * f64::from(day % 3);
        let facts = value!({
            "date": format!("2026-03-{day:02}T02:00:00+01:00"), "elapsed": time + 1.0, "host": format!("elm{day}"),
            "job": format!("{}", 700 + day), "peak_memory_bytes": 100_000_000 * u64::from(day), "factors": {"commit": format!("c{day}")},
        });
        // Nothing in the names gives the order.
        scratch.write(
            &format!("run{}/timing.0.json", day * 7 % 23),
            file(0, 1, &[("solve", time), ("write", 1.0)], facts),
        );
    }
    let page = laggard(&["trend", &scratch.path("")]).words();
    assert_has(&page, "20 runs on 1 rank, from 2026-03-01 to 2026-03-20");
    assert_has(&page, "(commit c13 after c12)");
    assert_has(&page, "peak memory is 100 MB in the first run and 2.00 GB in the last");
    assert_eq!(row(&table("factors", &["export", &scratch.path("")]), "factor", "machine")["value"], "elm");
}

#[test]
fn the_job_s_id_leads_to_the_batch_system_s_record() {
    let scratch = Scratch::new();
    scratch.write("run/timing.0.json", file(0, 1, &[("total", 99.0)], value!({"job": "4711"})));
    scratch.write("jobs.txt", "JobID|JobName|NNodes|Elapsed|State\n4711|model|1|00:01:45|COMPLETED\n");
    let runs = table("runs", &["export", &scratch.path("")]);
    assert_eq!((runs.len(), &runs[0]["nodes"]), (1, &value!(1)));
    assert_eq!(laggard(&["show", &scratch.path("")]).words().matches("job 4711").count(), 1);
}
