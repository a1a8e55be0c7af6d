//! Timestamp logs and `phases`.

mod bad_input;
mod recipes;

use std::io::Write;

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use laggard::page::{Chart, Marks};

use crate::support::{Scratch, assert_has, assert_near, fixture_text, json, laggard, laggard_fed, row, table};

const EVENTS: &str = "fixtures/timestamps/eventselection";
const SOLVER: &str = "fixtures/timestamps/solver";

fn column(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

/// A log with one step a second.
fn log_of(steps: &str) -> String {
    steps.split(' ').enumerate().map(|(at, step)| format!("{at}.5,{at},{step}\n")).collect()
}

/// A directory with such a log for each rank.
fn run_of(ranks: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for (rank, steps) in ranks.iter().enumerate() {
        scratch.write(&format!("log.{rank}"), log_of(steps));
    }
    scratch
}

/// Each phase that is no gap, as path, count and total.
fn outline(arguments: &[&str]) -> Vec<String> {
    let rows = table("summary", &[&["phases"], arguments].concat());
    let line =
        |row: &Value| format!("{} {} {}", row["path"].as_str().unwrap(), row["count"], row["total"].as_f64().unwrap());
    rows.iter().filter(|row| row["gap"] == false).map(line).collect()
}

fn is_complete(path: &str) -> bool {
    table("runs", &["export", path])[0]["complete"] == true
}

#[test]
fn event_selection_gives_timestamprs_tables() {
    let csv = |name, line| {
        let lines = laggard(&["phases", EVENTS, "--table", name, "--format", "csv"])
            .stdout
            .lines()
            .map(String::from)
            .collect_vec();
        format!("{} {}", lines[0], lines[line])
    };
    assert_eq!(
        csv("events", 6),
        "rank,precr,postfr,postcr,postps,evt,nslices,nbytes,bid,load,rec,filt 1,1.3125,1.8125,1.9375,2.1875,100,1,1000,1,0.5,0.125,0.25"
    );
    assert_eq!(
        csv("reduction_phase", 1),
        "rank,start,mid,end,duration,deq,enq,nslices,bid,round 0,5.84375,6.03125,6.21875,0.375,0.1875,0.1875,30,0,1"
    );
    assert_eq!(
        csv("reduction_loop1", 1),
        "rank,bid,round,idx,incoming_bid,ndq,start,med,end,t_dq,t_red,t_tot 0,0,1,0,1,15,5.90625,5.9375,5.96875,0.03125,0.03125,0.0625"
    );
    assert_eq!(
        csv("reduction_loop2", 1),
        "rank,bid,round,idx,target_bid,nenq,start,end,t_tot 0,0,1,0,1,30,6.09375,6.125,0.03125"
    );
    assert_eq!(csv("raw", 2), "ts,data,step,rank 0.125,0,post_dataset,0");
    let global = &table("global", &["export", EVENTS])[1];
    assert_eq!([&global["start"], &global["executeblock"], &global["total"]], [0.5, 4.8125, 6.28125]);
    assert!(is_complete(EVENTS));
}

#[test]
fn pairs_nest_with_no_recipe_and_the_slow_rank_is_named() {
    let rows = table("summary", &["phases", SOLVER]);
    let solve = row(&rows, "path", "total > run > step > solve");
    assert_eq!([&solve["count"], &solve["slowest_rank"]], [20, 2]);
    for (name, value) in
        [("total", 22.5), ("mean", 1.125), ("median", 1.0), ("p99", 1.5), ("max", 1.5), ("imbalance", 7.5 / 5.625)]
    {
        assert_near(&solve[name], value, 1e-9);
    }
    assert_near(&row(&rows, "path", "total > run > step > post_solve → pre_barrier")["total"], 1.0, 1e-9);
    assert_eq!(
        [&row(&rows, "phase", "write")["ranks"], &row(&rows, "phase", "barrier")["kind"]],
        [&json!(1), &json!("waiting")]
    );
    let outcome = laggard(&["phases", SOLVER]);
    assert_has(&outcome.words(), "in solve: rank 2 takes 7.50 s against a mean of 5.62 s");
    assert_eq!(outcome.stderr, "");
}

#[test]
fn a_phase_with_two_callers_is_under_each_and_recursion_counts_once() {
    let run = run_of(&["startInit halo_begin halo_end endInit halo_begin halo_end pre_f pre_f post_f post_f"]);
    assert_eq!(
        outline(&[&run.path("")]),
        ["total 1 9", "total > Init 1 3", "total > Init > halo 1 1", "total > halo 1 1", "total > f 1 3"]
    );
    assert_eq!(column(&table("f", &["phases", &run.path("")]), "duration"), json!([1.0, 3.0]));
    assert!(is_complete(&run.path("")));
}

#[test]
fn phases_that_overlap_are_not_nested() {
    let run = run_of(&["start start_io start_work end_io end_work finish"]);
    assert_eq!(outline(&[&run.path("")]), ["total 1 5", "io 1 2", "work 1 2"]);
    assert_has(&laggard(&["phases", &run.path("")]).stderr, "work starts inside io and ends after it");
    assert!(table("timers", &["export", &run.path("")]).iter().all(|timer| timer["self"].is_null()));
}

#[test]
fn steps_with_no_partner_give_gaps_and_repeating_records() {
    let run = run_of(&["boot fetch sum store fetch sum store fetch sum store halt"]);
    let rows = table("summary", &["phases", &run.path("")]);
    assert_eq!([&row(&rows, "phase", "fetch → sum")["count"], &row(&rows, "phase", "store → fetch")["count"]], [3, 2]);
    assert_eq!(column(&table("fetch_sequence", &["phases", &run.path("")]), "store_data"), json!([3, 6, 9]));
}

#[test]
fn the_innermost_phases_and_gaps_add_up_to_the_whole_in_any_log() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let steps = ["pre_a", "post_a", "pre_b", "post_b", "mark", "pre_c", "post_c"];
    let mut trees = 0;
    for _ in 0..300 {
        let mut random_log =
            || log_of(&(0..rng.random_range(3..12)).map(|_| steps[rng.random_range(0..steps.len())]).join(" "));
        let logs = [random_log(), random_log()];
        let options = laggard::formats::Options { tables: laggard::formats::Wanted::All, ..Default::default() };
        let input =
            laggard::formats::read_bytes(&[("log.0", logs[0].as_bytes()), ("log.1", logs[1].as_bytes())], options);
        let chart =
            laggard::present::phases::timeline(&input.runs[0], [50, 1000][logs[0].len() % 2], Default::default());
        let Some(Chart::Plane(chart)) = chart else { panic!() };
        let rectangles = chart.fills.iter().flat_map(|fill| match &fill.marks {
            Marks::Tiles(tiles) => tiles.iter().map(|tile| (tile.x, tile.y)),
            _ => panic!(),
        });
        let area: f64 = rectangles.map(|(x, y)| (x.high - x.low) * (y.high - y.low)).sum();
        let (part, whole) = (input.runs[0].main().unwrap(), (logs.concat().lines().count() - 2) as f64);
        assert!((area / 0.86 - whole).abs() < 1e-6, "{logs:?}");
        if input.runs[0].complete && part.structure.is_tree() {
            let own: f64 =
                part.timers.iter().map(|timer| timer.exclusive().unwrap() * f64::from(timer.ranks().unwrap())).sum();
            assert!((own - whole).abs() < 1e-6, "{logs:?}");
            trees += 1;
        }
    }
    assert!(trees > 3, "{trees}");
}

#[test]
fn phases_are_timers_for_the_other_commands() {
    let samples = table("rank_timers", &["export", SOLVER, "--timer", "solve"]);
    assert_eq!(column(&samples, "time"), json!([5.0, 5.0, 7.5, 5.0]));
    let scratch = Scratch::new();
    for (ranks, solve) in [(1, 8), (2, 4), (4, 2)] {
        for rank in 0..ranks {
            scratch
                .write(&format!("timing_{rank}_{ranks}_0.dat"), format!("0.5,0,pre_solve\n{solve}.5,0,post_solve\n"));
        }
    }
    assert_eq!(column(&table("scaling", &["scale", &scratch.path("")]), "speedup"), json!([1.0, 2.0, 4.0]));
    assert_eq!(
        column(&table("global", &["phases", &scratch.path("")]), "run").as_array().unwrap().iter().dedup().count(),
        3
    );
}

#[test]
fn clocks_with_different_origins_change_no_duration() {
    let scratch = Scratch::new();
    scratch.write("rank0.csv", "0.25,0,pre_a\n1.25,0,post_a\n");
    scratch.write("rank1.csv", "1700000000.00001,0,pre_a\n1700000002.00003,0,post_a\n");
    assert_eq!(table("runs", &["export", &scratch.path("")])[0]["elapsed"], 2.00002);
}

#[test]
fn a_log_reads_the_same_however_it_is_saved() {
    let clean = fixture_text("timestamps/eventselection/timing_0_2_5.dat");
    let summary = |bytes: &[u8]| {
        let outcome = laggard_fed(&["phases", "-", "--format", "csv"], bytes);
        outcome.stdout + &outcome.stderr
    };
    let mut xz = liblzma::write::XzEncoder::new(Vec::new(), 1);
    xz.write_all(clean.as_bytes()).unwrap();
    let expected = summary(clean.as_bytes());
    assert_has(&expected, "total > executeblock > load");
    assert_eq!(summary(&xz.finish().unwrap()), expected);
    for text in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\n\n"),
        clean.replace(',', " , "),
        clean.replace(',', "\t"),
        clean.replace(',', ";").replace('.', ","),
        clean.trim_end().to_owned(),
        format!("\u{feff}# job 7\n{clean}"),
        clean.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
    ] {
        assert_eq!(summary(text.as_bytes()), expected, "{text}");
    }
}

#[test]
fn values_keep_every_digit() {
    let data = |values: [&str; 2]| {
        let log = format!("1.5,{},pre_a\n2.5,{},post_a\n", values[0], values[1]);
        let csv = laggard_fed(&["phases", "-", "--table", "raw", "--format", "csv"], log.as_bytes()).stdout;
        csv.lines().skip(1).map(|line| line.split(',').nth(1).unwrap().to_owned()).collect_vec()
    };
    for values in [["4294967295", "-3"], ["18446744073709551615", "9007199254740993"], ["0.125", ""]] {
        assert_eq!(data(values), values);
    }
    let scratch = Scratch::new();
    scratch.write("a.log", "1.5,7,pre_a\n2.5,8,post_a\n");
    scratch.write("b.log", "1.5,0.5,pre_a\n2.5,,post_a\n");
    assert_eq!(column(&table("raw", &["export", &scratch.path("")]), "data"), json!(["7", "8", "0.5", null]));
}

#[test]
fn intervals_come_outermost_first() {
    let rows = table("intervals", &["export", &run_of(&["pre_a pre_b post_b post_a"]).path("")]);
    assert_eq!(column(&rows, "phase"), json!(["total", "a", "pre_a → pre_b", "b", "post_b → post_a"]));
    assert_eq!([&rows[3]["start"], &rows[3]["end"]], [1.0, 2.0]);
}

#[test]
fn the_timeline_puts_many_ranks_in_bands() {
    let run = run_of(&["pre_a post_a pre_<b> post_<b>"; 96]);
    let plot = run.path("plot.svg");
    assert_eq!(laggard(&["phases", &run.path(""), "--plot", &plot]).status, 0);
    let svg = std::fs::read_to_string(plot).unwrap();
    assert_has(&svg, ">90–92<");
    assert_has(&svg, ">&lt;b&gt;<");
}

#[test]
fn a_wrong_table_or_input_says_what_there_is() {
    assert_has(&laggard(&["phases", EVENTS, "--table", "evnts"]).stderr, "there are: summary, events, global,");
    assert_has(&laggard(&["phases", "examples/mpip-strong"]).stderr, "phases needs timestamp logs");
    assert_eq!(json(&["phases", EVENTS])["tables"]["events"].as_array().unwrap().len(), 10);
}
