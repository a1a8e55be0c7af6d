//! Findings, `predict` and `report`.

use serde_json::Value;

use crate::climate::statistics;
use crate::support::*;

pub fn findings(arguments: &[&str]) -> Vec<Value> {
    json(arguments)["findings"].as_array().unwrap().clone()
}

/// A series on 8, 16, 32 and 64 ranks, with each timer's time as a function of the ranks.
fn series(scratch: &Scratch, work: impl Fn(f64) -> f64, output: impl Fn(f64) -> f64) -> String {
    for ranks in [8, 16, 32, 64] {
        let (work, output) = (work(ranks.into()), output(ranks.into()));
        let rows = [
            ("total", 0, ranks, 1.0, work + output),
            ("work", 0, ranks, 10.0, work),
            ("output", 0, ranks, 5.0, output),
        ];
        scratch.write(&format!("runs/{ranks}"), statistics(&rows).replace("     8 MPI", &format!("{ranks:6} MPI")));
    }
    scratch.path("runs")
}

pub fn kinds(arguments: &[&str]) -> Vec<String> {
    findings(arguments).iter().map(|finding| finding["kind"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_planted_cause_comes_first() {
    let planted = [
        ("examples/mpip-strong", "rank 15"),
        ("fixtures/mpip/tail", "serial work"),
        ("fixtures/mpip/rotate", "from imbalance that moves between ranks, or from the network"),
        ("examples/jedi", "oops::ObsSpace::save grows"),
    ];
    for (path, cause) in planted {
        let first = &findings(&[path])[0];
        assert_has(first["text"].as_str().unwrap(), cause);
        assert!(first["file"].as_str().unwrap().starts_with(path) && first["line"].as_u64() > Some(0), "{first}");
    }
}

#[test]
fn a_series_that_scales_has_no_finding() {
    let scratch = Scratch::new();
    assert_eq!(kinds(&[&series(&scratch, |ranks| 800.0 / ranks, |_| 0.2)]), [""; 0]);
}

#[test]
fn a_constant_timer_does_not_scale_and_a_rising_one_grows() {
    let scratch = Scratch::new();
    assert_eq!(kinds(&[&series(&scratch, |ranks| 800.0 / ranks, |_| 8.0)]), ["does not scale"]);
    assert_eq!(kinds(&[&series(&scratch, |ranks| 800.0 / ranks, |ranks| ranks / 10.0)]), ["grows"]);
}

#[test]
fn running_too_wide_and_its_cause_do_not_claim_the_same_seconds() {
    let scratch = Scratch::new();
    let found = findings(&[&series(&scratch, |ranks| 800.0 / ranks, |ranks| ranks)]);
    assert_near(&row(&found, "kind", "past the point")["seconds"], 76.5 - 57.0, 1e-6);
    let claimed: f64 = found.iter().map(|finding| finding["seconds"].as_f64().unwrap()).sum();
    assert!(claimed <= 76.5 - 108.0 / 8.0 + 1e-6, "{claimed}");
}

#[test]
fn a_slower_run_has_findings_and_a_faster_one_none() {
    let (base, slower) = ("fixtures/gptl/perfmod-np2", "fixtures/gptl/perfmod-np2-radiation-1.5x");
    assert_eq!(findings(&["diff", base, slower])[0]["timer"], "a:radiation");
    assert_eq!(kinds(&["diff", slower, base]), [""; 0]);
}

#[test]
fn predict_finds_the_turning_point_and_what_causes_it() {
    let scratch = Scratch::new();
    let runs = series(&scratch, |ranks| 8000.0 / ranks, |ranks| ranks / 2.0);
    let tables = &json(&["predict", &runs, "--ranks", "512", "--deadline", "4min"])["tables"];
    let (prediction, advice) = (&tables["predictions"][0], tables["advice"].as_array().unwrap());
    assert!(
        (prediction["low"].as_f64()..prediction["high"].as_f64()).contains(&Some(8000.0 / 512.0 + 256.0)),
        "{prediction}"
    );
    assert_eq!(prediction["dominant_timer"], "output");
    assert_near(&row(advice, "question", "fastest")["ranks"], 150.0, 60.0);
    assert_eq!(row(advice, "question", "deadline")["ranks"], 40);
}

#[test]
fn two_sizes_are_too_few_to_predict_from() {
    let outcome = laggard(&["predict", "fixtures/gptl/perfmod-np1", "fixtures/gptl/perfmod-np2", "--ranks", "8"]);
    assert_eq!((outcome.status, &*outcome.stdout), (2, ""));
    assert_has(&outcome.stderr, "too little data");
}
