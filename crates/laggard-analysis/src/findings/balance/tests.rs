use laggard_model::{Part, RankTime, Run, Structure, Timer};

use super::super::testing::{kinds, run};
use super::*;

fn detect(run: &Run) -> Vec<Finding<'_>> {
    let by_rank = || Spread::by_mpi_time(run).map(|spread| in_spread(&spread, &Stragglers::of(&spread)));
    Judged::of(run).map(|judged| super::detect(&judged).findings).or_else(by_rank).unwrap()
}

#[test]
fn imbalance_names_the_work_and_where_the_others_wait() {
    let mut uneven = run(&[("radiation", [60.0, 70.0, 90.0]), ("global sum", [10.0, 30.0, 55.0])]);
    (uneven.parts[0].timers[2].kind, uneven.parts[0].timers[2].min_rank) = (Kind::Exchange, 3.into());
    let [found] = &detect(&uneven)[..] else { panic!() };
    let Cause::UnevenWork { imbalance, is_serial: false, .. } = &found.cause else { panic!() };
    let Verdict::Work { mirror: Some(wait), is_sure: true } = imbalance.worst.verdict else { panic!() };
    assert_eq!(
        (&*found.timer.unwrap().name, &*wait.timer.name, found.seconds),
        ("radiation", "global sum", Some(20.0))
    );
}

#[test]
fn a_timer_around_the_uneven_one_bounds_the_saving_only_if_it_holds_no_waiting() {
    let saving = |around: Kind, beside: Kind| {
        let mut run = run(&[("columns", [74.0, 75.0, 83.0]), ("fluxes", [1.0, 6.0, 50.0]), ("rest", [1.0, 9.0, 20.0])]);
        let timers = &mut run.parts[0].timers;
        (timers[1].kind, timers[3].kind) = (around, beside);
        (timers[2].parent, timers[3].parent) = (1.into(), 1.into());
        detect(&run)[0].seconds
    };
    assert_eq!(saving(Kind::Computation, Kind::Unknown), Some(8.0));
    assert_eq!(saving(Kind::Computation, Kind::Exchange), Some(44.0));
    assert_eq!(saving(Kind::Unknown, Kind::Unknown), Some(44.0));
}

#[test]
fn ranks_with_another_job_are_no_imbalance() {
    let mut run = run(&[("model", [70.0, 72.0, 90.0]), ("forecast", [50.0, 60.0, 68.0])]);
    (run.parts[0].timers[2].parent, run.parts[0].timers[2].ranks) = (1.into(), 2.into());
    assert_eq!(&*detect(&run)[0].timer.unwrap().name, "forecast");
}

#[test]
fn uneven_waiting_alone_is_not_imbalance() {
    let mut waiting = run(&[("work", [69.0, 70.0, 71.0]), ("halo update", [5.0, 15.0, 30.0])]);
    waiting.parts[0].timers[2].kind = Kind::Exchange;
    assert_eq!(kinds(detect(&waiting)), []);
}

#[test]
fn work_on_one_rank_is_serial_unless_that_is_all_the_job_has() {
    let mut serial = run(&[("write", [32.0; 3])]);
    serial.parts[0].timers[1].ranks = 1.into();
    assert_eq!(kinds(detect(&serial)), [("serial".into(), 30.0)]);
    serial.ranks = Some(1);
    assert_eq!(kinds(detect(&serial)), []);
}

/// Each timer as its slowest rank, its mean and its maximum.
fn kind_in_list(timers: &[(u32, f64, f64)]) -> Option<String> {
    let timer = |&(rank, mean, max): &(u32, f64, f64)| Timer {
        max_rank: rank.into(),
        mean: mean.into(),
        max: max.into(),
        ..Timer::default()
    };
    let part = Part { timers: timers.iter().map(timer).collect(), ..Part::new("run", Structure::FirstUse) };
    let run = Run { ranks: Some(512), elapsed: Some(100.0), parts: vec![part], ..Run::new("test", "test") };
    detect(&run).first().map(|found| found.cause.kind().into())
}

#[test]
fn a_rank_recurs_only_in_timers_that_do_not_hold_one_another() {
    let apart = [(7, 5.0, 6.0), (3, 5.0, 6.0), (7, 9.0, 11.0), (9, 5.0, 6.0), (7, 20.0, 24.0)];
    assert_eq!(kind_in_list(&apart), Some("straggler".into()));
    assert_eq!(kind_in_list(&[(7, 50.0, 54.0), (7, 40.0, 43.9), (7, 20.0, 23.8)]), None);
    assert_eq!(kind_in_list(&[(7, 5.0, 6.0), (3, 5.0, 6.0), (9, 5.0, 6.0)]), None);
}

/// A run of 100 s with 16 ranks to a node, whose work is 50 s, up to 2 s of noise, and `extra`.
fn on_nodes(ranks: u32, extra: impl Fn(u32) -> f64) -> Run {
    let mut run = Run { elapsed: Some(100.0), ..Run::new("test", "test") };
    run.usage.ranks.extend((0..ranks).map(|rank| {
        let work = 50.0 + f64::from(rank * 7919 % 101) / 50.0 + extra(rank);
        let host = Some(format!("n{}", rank / 16).into());
        RankTime { rank, host, elapsed: None, mpi: Some(100.0 - work), useful: Some(work) }
    }));
    run
}

#[test]
fn noise_is_no_finding() {
    [1, 2, 64, 20_000].into_iter().for_each(|ranks| assert_eq!(kinds(detect(&on_nodes(ranks, |_| 0.0))), []));
}

#[test]
fn a_slow_node_is_one_finding_even_if_it_is_half_the_job() {
    for ranks in [32, 1024] {
        let run = on_nodes(ranks, |rank| if rank / 16 == 1 { 10.0 } else { 0.0 });
        let [Finding { cause: Cause::SlowNodes { nodes, .. }, .. }] = &detect(&run)[..] else { panic!() };
        assert_eq!(nodes.iter().map(|node| &*node.host).collect_vec(), ["n1"]);
    }
}

#[test]
fn one_slow_rank_does_not_make_its_node_slow() {
    let run = on_nodes(1024, |rank| if rank == 700 { 10.0 } else { 0.0 });
    let [Finding { cause: Cause::Stragglers { ranks, host, .. }, .. }] = &detect(&run)[..] else { panic!() };
    assert_eq!((ranks.len(), ranks[0].value.rank, host.as_deref()), (1, 700, Some("n43")));
}

#[test]
fn a_slope_is_imbalance_without_a_straggler() {
    let run = on_nodes(1024, |rank| f64::from(rank) / 30.0);
    assert!(matches!(&detect(&run)[..], [Finding { cause: Cause::UnevenLoad { .. }, .. }]));
}

/// Rank 3 has 20 s more than the mean in `second`, and as much less in `first`.
fn mirrored(first: Kind, second: Kind, structure: Structure) -> Option<(Option<String>, f64)> {
    let mut run = run(&[("first", [10.0, 30.0, 31.5]), ("second", [58.5, 60.0, 80.0])]);
    let part = &mut run.parts[0];
    (part.timers[1].kind, part.timers[2].kind, part.structure) = (first, second, structure);
    (part.timers[1].min_rank, part.timers[1].max_rank) = (3.into(), 7.into());
    part.timers.iter_mut().for_each(|timer| timer.exclusive = None.into());
    let found = detect(&run).pop()?;
    Some((found.timer.map(|timer| timer.name.to_string()), found.seconds?))
}

#[test]
fn the_class_tells_work_from_its_mirror_then_the_order_and_else_no_timer_is_blamed() {
    use Kind::{Computation, Exchange, Mixed, Unknown};
    assert_eq!(mirrored(Exchange, Unknown, Structure::Tree), Some((Some("second".into()), 20.0)));
    assert_eq!(mirrored(Unknown, Computation, Structure::Tree), Some((Some("second".into()), 20.0)));
    assert_eq!(mirrored(Computation, Unknown, Structure::Flat), None);
    assert_eq!(mirrored(Unknown, Mixed, Structure::Flat), None);
    assert_eq!(mirrored(Unknown, Unknown, Structure::Tree), None);
    assert_eq!(mirrored(Unknown, Unknown, Structure::Flat), Some((None, 20.0)));
}

#[test]
fn ranks_that_lack_a_timer_wait_in_the_next() {
    let mut run = run(&[("dynamics", [39.0, 40.0, 41.0]), ("transpose", [1.0, 3.5, 42.0])]);
    assert_eq!(kinds(detect(&run)), [("serial".into(), 38.5)]);
    run.parts[0].timers[1].ranks = 15.into();
    assert_eq!(kinds(detect(&run)), []);
}
