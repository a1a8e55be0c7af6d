use std::fs;

use crate::support::*;

#[test]
fn the_bare_command_names_the_largest_loss() {
    assert_eq!(table("losses", &["examples/jedi"])[0]["timer"], "oops::ObsSpace::save");
}

#[test]
fn strong_and_weak_are_guessed_and_can_be_overridden() {
    let kind = |arguments: &[&str]| table("scaling", arguments)[0]["scaling"].clone();
    assert_eq!(kind(&["scale", "examples/mpip-strong"]), "strong");
    assert_eq!(kind(&["scale", "fixtures/mpip/weak"]), "weak");
    assert_eq!(kind(&["scale", "fixtures/mpip/weak", "-s", "strong"]), "strong");
}

#[test]
fn efficiency_is_against_the_smallest_size() {
    let points = table("scaling", &["scale", "examples/jedi"]);
    let time = |at: usize| points[at]["time"].as_f64().unwrap();
    assert_near(&points[3]["efficiency"], time(0) * 2.0 / (time(3) * 16.0), 1e-12);
}

#[test]
fn an_axis_can_come_from_the_path() {
    let points = table("scaling", &["scale", "examples/jedi", "--param", r"nodes=t(\d+)n_"]);
    assert_eq!(points.iter().map(|point| point["nodes"].as_f64().unwrap()).collect::<Vec<_>>(), [1.0, 2.0, 4.0, 8.0]);
}

#[test]
fn a_group_matches_whole_name_parts() {
    let rows = table("seconds", &["scale", "examples/jedi", "--group", "oops::ObsSpace"]);
    row(&rows, "timer", "oops::ObsSpace::save");
    assert!(rows.iter().all(|row| !row["timer"].as_str().unwrap().contains("ObsSpaces")));
}

#[test]
fn unlike_cases_are_not_one_series() {
    let points = table("scaling", &["scale", "examples"]);
    assert_ne!(points[0]["series"], points[points.len() - 1]["series"]);
}

#[test]
fn the_jedi_study_writes_the_script_s_files() {
    let scratch = Scratch::new();
    assert_eq!(laggard(&["scale", "examples/jedi", "--study", "jedi", "--out-dir", &scratch.path("")]).status, 0);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 18);
    assert_has(&fs::read_to_string(scratch.path("timing_jedi_main.csv")).unwrap(), "oops::ObsSpace::save");
    assert!(fs::read(scratch.path("log_jedi_sum_timing.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_mistake_in_a_study_is_reported_with_its_line() {
    let scratch = Scratch::new();
    let outcome = laggard(&["scale", "examples/jedi", "--study", &scratch.write("s.toml", "unit = 's'\ngrups = []\n")]);
    assert_eq!(outcome.status, 2);
    assert_has(&outcome.stderr, "line 2");
}

#[test]
fn runs_of_unequal_length_are_scaled_and_unlike_repeats_pointed_out() {
    let scratch = Scratch::new();
    let write = |name: &str, ranks: u32, steps: f64, seconds: f64| {
        let rows = [
            ("CPL:RUN_LOOP", 0, ranks, steps, seconds),
            ("CPL:CLOCK_ADVANCE", 0, ranks, steps, 0.1),
            ("a:physics", 0, ranks, steps, seconds / 2.0),
        ];
        scratch.write(name, crate::climate::statistics(&rows).replace("     8 MPI", &format!("{ranks:6} MPI")));
    };
    write("np8", 8, 48.0, 100.0);
    write("np16", 16, 96.0, 100.0);
    assert_eq!(table("scaling", &["scale", &scratch.path("")])[1]["efficiency"], 1.0);
    assert_eq!(table("losses", &["scale", &scratch.path(""), "--component", "atm"]).len(), 1);
    write("np16_run2", 16, 96.0, 300.0);
    assert_has(&laggard(&["scale", &scratch.path("")]).stderr, "3.0 times as long");
}
