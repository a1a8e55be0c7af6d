//! Makes runs of the loops in one log.

use itertools::Itertools;
use laggard_model::{Gap, Part, Run, Structure, Timer, column};

use super::FORMAT_NAME;
use crate::report;

/// Of the loops' time.
const NEGLIGIBLE: f64 = 0.01;
/// A system grows or shrinks by less from one loop to the next. An input that tries several sizes takes larger steps.
const OTHER_SYSTEM: f64 = 1.5;

pub struct Loop {
    pub run: Run,
    /// Ranks times threads.
    pub processors: Option<u32>,
}

/// What a log says of its ranks and threads outside its loops.
#[derive(Default)]
pub struct Layout {
    /// Of the latest processor grid.
    pub ranks: Option<u32>,
    pub threads: Option<u32>,
}

impl Layout {
    /// Ranks and threads, for a loop that has no line of its own on them.
    pub fn divide(&self, processors: u32) -> (u32, Option<u32>) {
        let divides = |&count: &u32| count > 0 && processors.is_multiple_of(count);
        match (self.ranks.filter(divides), self.threads.filter(divides)) {
            (Some(ranks), threads) if threads.is_some() || ranks < processors => (ranks, Some(processors / ranks)),
            (_, threads) => (processors / threads.unwrap_or(1), threads),
        }
    }
}

pub fn has_sections(run: &Run) -> bool {
    run.timers().len() > 1
}

/// One run for each stretch of loops on the same processors and system.
pub fn into_runs(loops: Vec<Loop>) -> Vec<Run> {
    let mut stretches: Vec<Vec<Loop>> = Vec::new();
    for next in loops {
        // SPARTA's domain fills with particles, and a loop of no steps may precede the building of a system.
        let atoms = |it: &Loop| it.run.problem_size.filter(|_| it.run.steps > Some(0.0) && !is_sparta(&it.run));
        let follows = |stretch: &&mut Vec<Loop>| {
            let sizes = stretch.iter().rev().find_map(atoms).zip(atoms(&next));
            stretch[0].processors == next.processors && sizes.is_none_or(|(a, b)| a.max(b) < OTHER_SYSTEM * a.min(b))
        };
        match stretches.last_mut().filter(follows) {
            Some(stretch) => stretch.push(next),
            None => stretches.push(vec![next]),
        }
    }
    let runs = stretches.into_iter().map(|stretch| {
        let mut loops = stretch.into_iter().map(|it| it.run).collect_vec();
        if let Some((ranks, threads)) =
            loops.iter().find(|run| run.threads.is_some()).map(|run| (run.ranks, run.threads))
        {
            loops.iter_mut().filter(|run| run.threads.is_none()).for_each(|run| resize(run, ranks, threads));
        }
        merge(loops)
    });
    runs.collect()
}

fn is_sparta(run: &Run) -> bool {
    run.case.as_deref() == Some("SPARTA")
}

fn resize(run: &mut Run, ranks: Option<u32>, threads: Option<u32>) {
    (run.ranks, run.threads) = (ranks, threads);
    for timer in run.parts.iter_mut().flat_map(|part| &mut part.timers) {
        timer.ranks = ranks.into();
        timer.total = timer.mean().zip(ranks).map(|(mean, ranks)| mean * f64::from(ranks)).into();
    }
}

/// The loops of one job follow one another, so their means add up. Their extremes do not.
fn merge(mut loops: Vec<Run>) -> Run {
    if loops.len() == 1 {
        return loops.remove(0);
    }
    let longest = loops.iter().max_by(|a, b| a.elapsed.unwrap_or(0.0).total_cmp(&b.elapsed.unwrap_or(0.0)));
    let mut all = longest.cloned().unwrap_or_default();
    // The longest loop's figures stand for the job, and its timers do not.
    all.tables.retain(|table| table.name != column::table_of(FORMAT_NAME));
    let mut part = Part::new("run", Structure::Tree);
    for timer in loops.iter().flat_map(Run::timers) {
        let id = part.find(&timer.name).unwrap_or_else(|| {
            part.push(Timer {
                min: None.into(),
                mean: 0.0.into(),
                max: None.into(),
                total: 0.0.into(),
                ..timer.clone()
            })
        });
        let sum = &mut part.timers[id];
        sum.mean = sum.mean().zip(timer.mean()).map(|(a, b)| a + b).into();
        sum.total = sum.total().zip(timer.total()).map(|(a, b)| a + b).into();
    }
    let not_broken_down: f64 = loops.iter().filter(|run| !has_sections(run)).filter_map(|run| run.elapsed).sum();
    part.derive_exclusive_times();
    if part.timers.len() > 1 && Some(not_broken_down / NEGLIGIBLE) > part.timers[0].mean() {
        part.timers[1..].iter_mut().for_each(|section| section.gap = Some(Gap::SomeCalls));
        part.timers[0].exclusive = None.into();
        all.remark("sections", "cover only the loops that printed a breakdown");
    }
    (part.whole, part.run_phase) = (Some(0), Some(0));
    (all.elapsed, all.steps, all.parts) = (part.timers[0].mean(), loops.iter().map(|run| run.steps).sum(), vec![part]);
    let named = loops.into_iter().zip(1..).map(|(run, number)| (format!("loop {number}"), run));
    report::merge([("run".to_owned(), all)].into_iter().chain(named).collect(), 0)
}
