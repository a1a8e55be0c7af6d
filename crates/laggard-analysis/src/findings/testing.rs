use laggard_model::{Origin, Part, RankTime, Run, Structure, Timer};
use laggard_page::TimeUnit;

use super::{Proposal, Subject};

/// 100 s on 16 ranks, with timers given as name and least, mean and most time. Rank 3 is the
/// slowest in each, and rank 7 the fastest.
pub fn run(timers: &[(&str, [f64; 3])]) -> Run {
    let timer = |&(name, [min, mean, max]): &(&str, [f64; 3])| Timer {
        parent: (name != "total").then_some(0),
        ranks: Some(16),
        calls: Some(1000.0),
        min: Some(min),
        mean: Some(mean),
        max: Some(max),
        min_rank: Some(7),
        max_rank: Some(3),
        ..Timer::new(name, Origin::default())
    };
    let timers = [("total", [100.0; 3])].iter().chain(timers).map(timer).collect();
    let mut part = Part { timers, whole: Some(0), ..Part::new("run", Structure::Tree) };
    part.derive_exclusive_times();
    Run { ranks: Some(16), elapsed: Some(100.0), parts: vec![part], ..Run::new("test", "test") }
}

/// Gives each rank's time outside MPI.
pub fn with_useful(mut run: Run, useful: impl Fn(u32) -> f64) -> Run {
    let time = |rank| RankTime {
        rank,
        host: None,
        elapsed: Some(100.0),
        mpi: Some(100.0 - useful(rank)),
        useful: Some(useful(rank)),
    };
    run.usage.ranks = (0..16).map(time).collect();
    run
}

/// The kind and seconds of what a rule proposes.
pub fn proposed<P: IntoIterator<Item = Proposal>>(
    rule: impl Fn(&Subject<'_>) -> P,
    run: &Run,
) -> Option<(&'static str, f64)> {
    let proposal = rule(&Subject::of(run, TimeUnit::Seconds)?).into_iter().next()?;
    Some((proposal.finding.kind, proposal.finding.seconds?))
}
