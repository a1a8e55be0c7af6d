//! Two commands never disagree about the same runs.

use laggard::analysis::report;
use laggard::model::{Kind, Origin, Part, RankTime, Run, Sample, Structure, Timer};
use laggard::page::Answer;
use laggard::{Session, Source, commands, options, values};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::climate::statistics;
use crate::support::*;

fn number(answer: &Answer, table: &str, column: &str, row: usize) -> f64 {
    answer.table(table).unwrap().cell(column, row).real().unwrap()
}

fn are_one(figures: &[f64]) -> bool {
    figures.iter().all(|figure| (figure / figures[0] - 1.0).abs() < 1e-9)
}

/// A coupled model states its steps, and a single one only counts them.
fn model(is_coupled: bool, steps: f64, [once, dynamics, physics]: [f64; 3]) -> String {
    let (dynamics, physics) = (steps * dynamics, steps * physics);
    let work = [("a:dynamics", 0, 8, steps, dynamics), ("a:physics", 0, 8, steps, physics)];
    let coupled = [
        ("CPL:INIT", 0, 8, 1.0, 20.0),
        ("CPL:RUN_LOOP", 0, 8, steps, dynamics + physics + once),
        ("CPL:CLOCK_ADVANCE", 0, 8, steps, 0.0),
        ("CPL:RESTART", 0, 8, 1.0, once),
    ];
    let single = [
        ("total", 0, 8, 1.0, once + dynamics + physics),
        ("start", 0, 8, 1.0, once),
        ("step", 0, 8, steps, dynamics + physics),
    ];
    statistics(&[if is_coupled { &coupled[..] } else { &single[..] }, &work].concat())
}

/// A run whose ranks compute for `work` seconds, give or take `skew` of that, and then wait for the slowest.
fn profiled(ranks: u32, work: f64, skew: f64) -> Run {
    let useful = |rank: u32| work * (1.0 + skew * f64::from(rank) / f64::from(ranks));
    let elapsed = 1.01 * useful(ranks - 1);
    let timer = |name: &str, parent: Option<usize>, kind, time: &dyn Fn(u32) -> f64| {
        let samples = (0..ranks).map(|rank| Sample::new(rank, 1, time(rank))).collect();
        let mut timer = Timer { parent: parent.into(), kind, samples, ..Timer::new(name, Origin::default()) };
        timer.summarise_samples();
        timer
    };
    let timers =
        vec![timer("all", None, Kind::Unknown, &|_| elapsed), timer("work", Some(0), Kind::Computation, &useful)];
    let parts = vec![Part { timers, whole: Some(0), ..Part::new("run", Structure::Tree) }];
    let mut run = Run { ranks: Some(ranks), elapsed: Some(elapsed), parts, ..Run::new("test", &ranks.to_string()) };
    let time = |rank| RankTime {
        rank,
        host: None,
        elapsed: Some(elapsed),
        mpi: Some(elapsed - useful(rank)),
        useful: Some(useful(rank)),
    };
    run.usage.ranks = (0..ranks).map(time).collect();
    run
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_command_gives_one_ratio(
        is_coupled: bool,
        steps in prop::array::uniform2(prop::sample::select(vec![10.0, 10.0, 24.0, 100.0])),
        seconds in prop::array::uniform2(prop::array::uniform3(0.5..3.0)),
    ) {
        let scratch = Scratch::new();
        let paths = [0, 1].map(|at| scratch.write(&format!("size{}", at + 1), model(is_coupled, steps[at], seconds[at])));
        let ([old, new], both, mut session) = (paths.clone().map(Source::path), Source::path(scratch.path("")), Session::default());
        session.choosing.param = vec![values::pattern(r"size=size(\d)").unwrap()];
        let scaled = session.scale(&both, &Default::default()).unwrap();
        session.choosing.param.clear();
        let history = session.trend(&both, &Default::default()).unwrap();
        let [baseline, runs] = paths.map(|path| laggard::read(&[path.into()]).runs);
        let reported = report::Overview::new(&runs, &baseline, &Default::default(), &mut Vec::new()).unwrap();
        let (before, after) = reported.difference.unwrap().sides.totals();
        let ratios = [
            number(&session.diff(&old, &new, &Default::default()).unwrap(), "summary", "ratio", 0),
            number(&session.check(&new, &old, &Default::default()).unwrap(), "verdicts", "ratio", 0),
            number(&scaled, "scaling", "time", 1) / number(&scaled, "scaling", "time", 0),
            number(&history, "history", "time", 1) / number(&history, "history", "time", 0),
            after / before,
        ];
        prop_assert!(are_one(&ratios), "{ratios:?}");
        let at_first_length = |[once, dynamics, physics]: [f64; 3]| once + steps[0] * (dynamics + physics);
        prop_assert!((ratios[0] * at_first_length(seconds[0]) / at_first_length(seconds[1]) - 1.0).abs() < 0.01, "{ratios:?}");
    }

    #[test]
    fn one_loss_has_one_figure(ranks in 4_u32..40, over_ideal in 1.4..3.0, skew in 0.0..0.04) {
        let runs = Source::Runs([profiled(1, 100.0, 0.0), profiled(ranks, over_ideal * 100.0 / f64::from(ranks), skew)].into());
        let series = options::Series { scaling: values::scaling("strong").ok(), ..Default::default() };
        let pop = Session::default().pop(&runs, &series).unwrap();
        let scaled = Session::default().scale(&runs, &commands::Scale { series, ..Default::default() }).unwrap();
        let of_computation = |answer: &Answer| answer.findings.iter().find(|found| found.kind == "computation").unwrap().seconds.unwrap();
        let figures = [number(&scaled, "losses", "lost", 0), number(&scaled, "losses", "own", 0), of_computation(&scaled), of_computation(&pop)];
        prop_assert!(are_one(&figures), "{figures:?}");
    }
}

#[test]
fn show_ranks_and_phases_name_one_imbalance() {
    let first = |arguments: &[&str]| {
        let found = json(arguments)["findings"].take();
        let found = row(found.as_array().unwrap(), "kind", "imbalance");
        (found["timer"].clone(), found["seconds"].clone())
    };
    assert_eq!(first(&["show", "fixtures/gptl/perfmod-np4"]), first(&["ranks", "fixtures/gptl/perfmod-np4"]));
    assert_eq!(first(&["show", "fixtures/timestamps/solver"]), first(&["phases", "fixtures/timestamps/solver"]));
}
