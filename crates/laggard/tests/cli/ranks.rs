//! `ranks`, on every kind of input that tells ranks apart.

use serde_json::{Value, json};

use crate::support::*;

fn log(name: &str) -> String {
    format!("fixtures/darshan/{name}.darshan")
}

fn findings(path: &str) -> String {
    json(&["ranks", path])["findings"].to_string()
}

#[test]
fn the_rank_with_the_least_mpi_time_is_blamed() {
    for name in ["halo-np4-slow-rank2", "halo-np4-slow-rank2-sync"] {
        assert_has(&findings(&log(name)), "The other ranks wait for rank 2:");
        assert_eq!(row(&table("picked", &["ranks", &log(name)]), "role", "min")["rank"], 2);
    }
    assert_eq!(findings(&log("strong/halo-np4")), "[]");
}

#[test]
fn variances_are_those_that_darshan_stored_and_sync_time_is_null_unless_recorded() {
    let synced = table("distribution", &["ranks", &log("halo-np4-slow-rank2-sync")]);
    assert_near(&row(&synced, "time", "mpi")["variance"], 0.415590, 1e-6);
    assert_near(&row(&synced, "time", "sync")["variance"], 0.394503, 1e-6);
    assert!(table("calls", &["ranks", &log("halo-np4-slow-rank2")]).iter().all(|call| call["sync"].is_null()));
}

#[test]
fn totals_are_real_where_the_log_stores_zero() {
    let tables = &json(&["ranks", &log("halo-np4-no-reduction")])["tables"];
    let (most, calls) = (&tables["picked"][0], tables["calls"].as_array().unwrap());
    let own = calls.iter().filter(|call| call["rank"] == most["rank"]);
    let sum: f64 = own.map(|call| call["time"].as_f64().unwrap()).sum();
    assert!(sum > 0.05);
    assert_near(&most["mpi"], sum, 1e-12);
}

#[test]
fn a_rank_without_a_record_spent_no_time_and_is_not_blamed() {
    let answer = json(&["ranks", &log("rank0-silent")]);
    let calls = answer["tables"]["calls"].as_array().unwrap().iter();
    let calls: Value = calls.map(|call| json!([call["rank"], call["call"], call["bytes"]])).collect();
    assert_eq!(calls, json!([[1, "MPI_SEND", 800], [2, "MPI_RECV", 800]]));
    let least = &answer["tables"]["picked"][1];
    assert_eq!((&least["rank"], &least["mpi"], &answer["findings"]), (&json!(0), &json!(0.0), &json!([])));
}

#[test]
fn size_bins_count_calls_up_to_and_with_their_limits() {
    let calls = table("calls", &["ranks", &log("message-sizes")]);
    let bins = row(&calls, "call", "MPI_SEND").as_object().unwrap().iter().filter(|(key, _)| key.starts_with("size_"));
    assert_eq!(bins.map(|(_, count)| count.clone()).collect::<Value>(), json!([3, 2, 2, 2, 2, 1]));
}

#[test]
fn any_rank_can_be_asked_for() {
    let path = log("strong/halo-np8");
    let page = laggard(&["ranks", &path, "--rank", "0,1,2,3,4,5,6,7"]).stdout;
    (0..8).for_each(|rank| assert_has(&page, &format!("Rank {rank} on vm")));
    let outcome = laggard(&["ranks", &path, "--rank", "8"]);
    assert_eq!(outcome.status, 2);
    assert_has(&outcome.stderr, "from 0 to 7");
}

#[test]
fn a_serial_tail_is_found_even_where_nobody_waits_in_mpi() {
    assert_has(&findings("fixtures/mpip/tail"), "wait for rank 0:");
    assert_has(&findings("fixtures/talp/tail"), "wait for rank 0:");
    assert_has(&findings("fixtures/mpip/tail/planted.4.24939.1.mpiP"), "AppTime: rank 0 takes");
    assert_eq!(table("calls", &["ranks", "fixtures/mpip/tail"]).len(), 8);
}

#[test]
fn trees_are_compared_by_their_most_uneven_timer_or_the_one_named() {
    let path = "fixtures/gptl/perfmod-np4";
    for path in [path, &format!("{path}/model_timing_stats")] {
        let most = &table("picked", &["ranks", path])[0];
        assert_eq!((&most["rank"], &most["timer"], &most["mpi"]), (&json!(3), &json!("a:physics"), &Value::Null));
    }
    assert_eq!(table("picked", &["ranks", path, "--timer", "global sum"])[0]["rank"], 1);
    assert_has(&laggard(&["ranks", path, "--timer", "nothing"]).stderr, "no timer nothing");
}

#[test]
fn the_plot_marks_the_straggler() {
    let scratch = Scratch::new();
    let plot = scratch.path("ranks.svg");
    assert_eq!(laggard(&["ranks", &log("halo-np4-slow-rank2"), "--plot", &plot]).status, 0);
    assert_has(&std::fs::read_to_string(plot).unwrap(), "waited for: rank 2");
}
