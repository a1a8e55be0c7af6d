//! mpiP and TALP, and the POP metrics from them.

use crate::support::*;

#[test]
fn a_concise_and_a_verbose_report_are_one_run() {
    assert_eq!(table("runs", &["export", "fixtures/mpip/tail"]).len(), 1);
}

#[test]
fn a_planted_tail_gives_its_load_balance() {
    for path in ["fixtures/mpip/tail", "fixtures/talp/tail"] {
        assert_near(&table("pop", &["pop", path])[0]["lb"], 0.625, 0.01);
    }
}

#[test]
fn a_concise_report_gives_bounds_that_hold_the_exact_value() {
    let concise = &table("pop", &["pop", "fixtures/mpip/rotate/planted.4.24802.1.mpiP"])[0];
    let exact = table("pop", &["pop", "fixtures/mpip/rotate/planted.4.24802.2.mpiP"])[0]["lb"].as_f64().unwrap();
    assert!(concise["lb"].is_null());
    assert!(
        concise["lb_low"].as_f64().unwrap() - 0.005 <= exact && exact <= concise["lb_high"].as_f64().unwrap() + 0.005
    );
}

#[test]
fn sites_that_differ_by_rank_are_merged() {
    let timers = table("timers", &["export", "fixtures/mpip/aslr"]);
    assert_eq!(row(&timers, "timer", "Allreduce")["ranks"], 4);
}

#[test]
fn running_totals_are_parts_of_one_run() {
    assert_eq!(table("runs", &["export", "fixtures/mpip/pcontrol"]).len(), 1);
    row(&table("timers", &["export", "fixtures/mpip/pcontrol"]), "part", "report 1");
}

#[test]
fn times_summed_over_threads_give_no_efficiency() {
    let outcome = laggard(&["pop", "fixtures/mpip/threads"]);
    assert_eq!(outcome.status, 2);
    assert_has(&outcome.stderr, "several threads");
}

#[test]
fn the_script_s_columns_are_kept() {
    let outcome = laggard(&["pop", "-s", "strong", "examples/mpip-strong", "--format", "mpip2pop"]);
    let lines: Vec<&str> = outcome.stdout.lines().collect();
    assert_eq!((lines[0], lines.len()), ("# ranks,elapsed,avg useful,max useful,GE,PE,LB,CE,CScal", 5));
    assert!(lines[1].starts_with("2,") && lines[1].ends_with(",1"));
}
