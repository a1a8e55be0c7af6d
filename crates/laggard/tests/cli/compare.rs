//! `diff`, `check` and `trend`.

use std::fs;

use crate::climate::statistics;
use crate::support::*;

const BASE: &str = "fixtures/gptl/perfmod-np2";

/// Start-up takes 30 s, and a step 1 s besides its solver's iterations of 0.1 s each.
fn model(steps: f64, iterations: f64, physics: f64) -> String {
    let (solver, physics) = (0.1 * iterations * steps, physics * steps);
    statistics(&[
        ("total", 0, 8, 1.0, 30.0 + solver + physics),
        ("start", 0, 8, 1.0, 30.0),
        ("step", 0, 8, steps, solver + physics),
        ("iterate", 0, 8, iterations * steps, solver),
        ("multiply", 0, 8, iterations * steps, 0.9 * solver),
        ("scale", 0, 8, iterations * steps, 0.05 * solver),
        ("shift", 0, 8, iterations * steps, 0.05 * solver),
        ("physics", 0, 8, steps, physics),
    ])
}

fn diff(old: &str, new: &str, flags: &[&str]) -> serde_json::Value {
    let scratch = Scratch::new();
    json(&[&["diff", &scratch.write("old", old), &scratch.write("new", new)], flags].concat())["tables"].take()
}

#[test]
fn the_planted_slowdown_comes_first() {
    let first = &table("changes", &["diff", BASE, &format!("{BASE}-radiation-1.5x")])[0];
    assert_eq!(first["timer"], "a:radiation");
    assert_near(&first["ratio"], 1.5, 0.01);
}

#[test]
fn a_longer_run_is_not_a_slower_one() {
    assert_eq!(laggard(&["check", &format!("{BASE}-20steps"), "--baseline", BASE]).status, 0);
    let (short, long) = (model(10.0, 10.0, 1.0), model(40.0, 10.0, 1.0));
    for tables in [diff(&short, &long, &[]), diff(&long, &short, &[])] {
        assert_near(&tables["summary"][0]["ratio"], 1.0, 1e-6);
        tables["changes"].as_array().unwrap().iter().for_each(|change| assert_near(&change["ratio"], 1.0, 1e-6));
    }
    assert_near(&diff(&short, &long, &["--per", "run"])["summary"][0]["ratio"], 110.0 / 50.0, 1e-6);
}

#[test]
fn more_iterations_are_more_calls_and_not_a_longer_run() {
    let tables = diff(&model(10.0, 10.0, 1.0), &model(10.0, 20.0, 1.0), &[]);
    assert_near(&tables["summary"][0]["change"], 10.0, 1e-6);
    assert_eq!(
        (&tables["changes"][0]["timer"], &tables["changes"][0]["why"]),
        (&"multiply".into(), &"more calls".into())
    );
}

#[test]
fn a_straggler_is_blamed_and_not_those_who_wait_for_it() {
    let run = |late: f64| {
        let header = "name processes threads count walltotal wallmax (proc thrd ) wallmin (proc thrd )";
        let total = format!("total 8 8 8 {} {1} (0 0) {1} (1 0)", 8.0 * (20.0 + late), 20.0 + late);
        let gather = format!("gather 8 8 80 {} {} (0 0) 1 (5 0)", 8.0 + 7.0 * late, 1.0 + 1.01 * late);
        format!("{header}\n{total}\n{gather}\nwork 8 8 80 {} {} (5 0) 19 (0 0)\n\n", 152.0 + late, 19.0 + late)
    };
    let changes = &diff(&run(0.0), &run(4.0), &[])["changes"];
    assert_eq!((&changes[0]["timer"], &changes[0]["why"]), (&"work".into(), &"more imbalance".into()));
    assert_eq!(row(changes.as_array().unwrap(), "timer", "gather")["why"], "waiting");
}

#[test]
fn a_timer_on_one_side_has_no_change_until_it_is_renamed() {
    let (old, new) = (model(10.0, 10.0, 1.0), model(10.0, 10.0, 2.0));
    let physics = |new: &str, flags: &[&str]| {
        row(diff(&old, new, flags)["changes"].as_array().unwrap(), "timer", "physics").clone()
    };
    let unmatched = physics(&new.replace("physics", "columns"), &[]);
    assert!(unmatched["change"].is_null() && unmatched["new"].is_null() && unmatched["status"] == "vanished");
    assert_eq!(physics(&new.replace("physics", "columns"), &["--rename", "physics=columns"])["change"], 10.0);
    assert_eq!(physics(&new.replace("physics", "Physics"), &[])["change"], 10.0);
}

#[test]
fn timers_that_move_or_are_cut_short_are_matched() {
    let old = fixture_text("esmf/np2/ESMF_Profile.summary")
        .replace("radiation", "radiation of short and long waves in clouds");
    let new = old.replace("  physics", "  column model").replace(" in clouds", " in c");
    let tables = diff(&old, &new, &[]);
    let changes = tables["changes"].as_array().unwrap();
    assert_eq!(row(changes, "timer", "radiation of short and long waves in clouds")["change"], 0.0);
    assert_eq!(row(changes, "path", "[ESMF] > total > run loop > physics > halo exchange")["status"], "moved");
}

#[test]
fn unlike_runs_are_pointed_out() {
    assert_has(&laggard(&["diff", BASE, "fixtures/gptl/perfmod-np4"]).stderr, "differ in ranks: 2 against 4");
    assert_has(&laggard(&["diff", BASE, "examples/jedi"]).stderr, "not repeats");
}

#[test]
fn check_goes_by_noise_tolerance_and_thresholds() {
    let scratch = Scratch::new();
    for (number, physics) in [1.0, 1.01, 0.99, 1.005, 0.995, 1.0].into_iter().enumerate() {
        scratch.write(&format!("base/{number}"), model(10.0, 10.0, physics));
    }
    let (new, one, all) = (scratch.write("new", model(10.0, 10.0, 1.2)), scratch.path("base/0"), scratch.path("base"));
    let status = |flags: &[&str]| laggard(&[&["check", &new], flags].concat()).status;
    assert_eq!(status(&["--baseline", &one]), 0);
    assert_eq!(status(&["--baseline", &one, "--tolerance", "3%"]), 1);
    assert_eq!(status(&["--baseline", &one, "--study", &scratch.write("s.toml", "[thresholds]\n'phys*' = '15%'")]), 1);
    assert_eq!(status(&["--baseline", &one, "--tolerance", "3"]), 2);
    assert_eq!(status(&["--baseline", &all, "--junit", &scratch.path("junit.xml")]), 1);
    assert_has(&fs::read_to_string(scratch.path("junit.xml")).unwrap(), "name=\"physics\">\n      <failure");
}

#[test]
fn a_change_within_large_noise_cannot_be_told() {
    let scratch = Scratch::new();
    for (number, physics) in [0.5, 1.5, 1.0, 0.7, 1.3].into_iter().enumerate() {
        scratch.write(&format!("base/{number}"), model(10.0, 10.0, physics));
    }
    let arguments = ["check", &scratch.write("new", model(10.0, 10.0, 1.5)), "--baseline", &scratch.path("base")];
    assert_eq!((laggard(&arguments).status, &table("verdicts", &arguments)[0]["verdict"]), (0, &"cannot tell".into()));
}

#[test]
fn a_missing_or_incomplete_run_never_passes() {
    let (scratch, whole) = (Scratch::new(), model(10.0, 10.0, 1.0));
    let (baseline, junit) = (scratch.write("old", &whole), scratch.path("junit.xml"));
    for new in [scratch.path("absent"), scratch.write("empty", ""), scratch.write("cut", &whole[..whole.len() - 90])] {
        scratch.write("junit.xml", "an earlier pass");
        assert_eq!(laggard(&["check", &new, "--baseline", &baseline, "--junit", &junit]).status, 2);
        assert_has(&fs::read_to_string(&junit).unwrap(), r#"errors="1""#);
    }
}

#[test]
fn trend_finds_the_run_and_the_timer_of_a_step() {
    let scratch = Scratch::new();
    for night in 1..=20 {
        let physics = if night >= 12 { 1.5 } else { 1.0 } + 0.01 * f64::from(night * 7 % 3);
        scratch.write(&format!("night{night}/timing"), model(if night == 5 { 20.0 } else { 10.0 }, 10.0, physics));
    }
    let shifts = table("shifts", &["trend", &scratch.path(""), "--plot", &scratch.path("history.svg")]);
    let found: Vec<_> = shifts.iter().map(|shift| format!("{} {}", shift["run"], shift["timer"])).collect();
    assert_eq!(found, [r#""night12" "physics""#, r#""night12" "total""#]);
    assert_near(&shifts[0]["ratio"], 1.5, 0.02);
    assert_has(&fs::read_to_string(scratch.path("history.svg")).unwrap(), "physics");
}

fn with_restart(steps: f64) -> String {
    statistics(&[
        ("CPL:INIT", 0, 8, 1.0, 20.0),
        ("CPL:RUN_LOOP", 0, 8, steps, steps + 50.0),
        ("CPL:CLOCK_ADVANCE", 0, 8, steps, 0.0),
        ("a:physics", 0, 8, steps, steps),
        ("CPL:RESTART", 0, 8, 1.0, 50.0),
    ])
}

#[test]
fn a_timer_that_runs_once_inside_the_loop_is_not_scaled_with_it() {
    let (short, long) = (with_restart(100.0), with_restart(1000.0));
    assert_near(&diff(&short, &long, &[])["summary"][0]["ratio"], 1.0, 1e-6);
    assert_near(&diff(&long, &short, &[])["summary"][0]["ratio"], 1.0, 1e-6);
}

#[test]
fn a_renamed_run_phase_is_not_set_against_the_whole_run() {
    let log = fixture_text("mpas/v5/log.0000.out");
    let renamed = log.replace("time integration", "time_integration");
    for tables in [diff(&log, &renamed, &[]), diff(&renamed, &log, &[])] {
        assert_eq!((&tables["summary"][0]["old"], &tables["summary"][0]["new"]), (&0.06343.into(), &0.06343.into()));
    }
}

#[test]
fn a_slowdown_of_every_rank_alike_is_not_imbalance() {
    let run = |by: f64| {
        let header = "name processes threads count walltotal wallmax (proc thrd ) wallmin (proc thrd )";
        format!(
            "{header}\ntotal 8 8 8 {} {1} (0 0) {1} (1 0)\nwork 8 8 80 {2} {3} (5 0) 1 (0 0)\n\n",
            800.0 * by,
            100.0 * by,
            160.0 * by,
            90.0 * by
        )
    };
    assert_eq!(diff(&run(1.0), &run(1.5), &[])["changes"][0]["why"], "slower calls");
}

#[test]
fn a_threshold_excuses_its_timer_and_a_median_hides_no_slow_run() {
    let scratch = Scratch::new();
    let (old, new) = (scratch.write("new/1", model(10.0, 10.0, 1.0)), scratch.write("new/2", model(10.0, 10.0, 3.0)));
    let verdict = |arguments: &[&str]| {
        table("verdicts", &[&["check", "--baseline", &old, "--per", "run"], arguments].concat())[0]["verdict"].clone()
    };
    assert_eq!(verdict(&[&new]), "slower");
    assert_eq!(verdict(&[&new, "--study", &scratch.write("s.toml", "thresholds.physics = '250%'")]), "same");
    scratch.write("new/3", model(10.0, 10.0, 1.0));
    assert_eq!(verdict(&[&scratch.path("new")]), "cannot tell");
}
