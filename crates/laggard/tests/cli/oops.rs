use crate::support::*;

fn timers(name: &str) -> Vec<serde_json::Value> {
    table("timers", &["export", &format!("fixtures/oops/{name}")])
}

#[test]
fn labels_and_other_output_do_not_change_the_timers() {
    let summary = |name| timers(name).iter().map(|row| format!("{} {}", row["timer"], row["max"])).collect::<Vec<_>>();
    assert!(summary("srun_label.log").len() > 5);
    for name in ["pals_label.log", "no_prefix.log", "foreign_lines_in_tables.log"] {
        assert_eq!(summary(name), summary("srun_label.log"), "{name}");
    }
}

#[test]
fn one_log_can_hold_two_runs() {
    assert_eq!(table("runs", &["export", "fixtures/oops/two_runs.log"]).len(), 2);
}

#[test]
fn a_killed_run_gives_its_milestones() {
    let answer = json(&["show", "fixtures/oops/failed.log"]);
    assert_eq!(answer["tables"]["runs"][0]["complete"], false);
    assert_eq!(answer["tables"]["milestones"][0]["milestone"], "Run start");
}

#[test]
fn a_cut_table_is_reported_with_its_line() {
    let answer = json(&["show", "fixtures/oops/cut_in_table.log"]);
    assert_has(answer["diagnostics"][0]["text"].as_str().unwrap(), "incomplete");
    assert!(answer["diagnostics"][0]["line"].as_u64() > Some(1));
}

#[test]
fn the_tree_gives_paths() {
    assert!(timers("newest_layout.log").iter().any(|row| row["path"].as_str().unwrap().matches(" > ").count() > 1));
}
