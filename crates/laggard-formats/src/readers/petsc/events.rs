//! The events that PETSc's flop counts and times show to hold others. It prints no nesting.

use laggard_model::{Kind, Part, TimerId};

pub struct Event {
    pub id: TimerId,
    /// On the rank that did most.
    pub flop: f64,
}

/// Starts of the names of the solves that a framework wraps in events of its own.
const SOLVERS: [&str; 9] = [
    "KSPSolve",
    "KSPMatSolve",
    "SNESSolve",
    "SNESNPCSolve",
    "SNESLineSearch",
    "TSStep",
    "TaoSolve",
    "EPSSolve",
    "STMatSolve",
];
/// These only drive other events, unless an outside package such as hypre does the work. PETSc then counts no flop.
const PRECONDITIONERS: [&str; 10] = [
    "PCApply",
    "PCMatApply",
    "PCSetUp",
    "PCGAMG",
    "GAMG",
    "MGSmooth",
    "MGResid",
    "MGSetup",
    "KSPGMRESOrthog",
    "STApply",
];

pub fn mark_holders(events: &[Event], part: &mut Part) {
    let timers = &part.timers;
    let is = |event: &Event, names: &[&str]| names.iter().any(|start| timers[event.id].name.starts_with(start));
    let holds_others = |stage: &[Event], event: &Event| {
        let timer = &timers[event.id];
        // A framework's own event round a solver is as long, does as much, and is called no more often.
        let holds = |solver: &Event| {
            let inner = &timers[solver.id];
            solver.flop > 0.0
                && event.flop >= solver.flop
                && timer.max() >= inner.max()
                && timer.calls() <= inner.calls()
        };
        let stage_time = timer.parent().and_then(|stage| timers[stage].mean());
        let spans_stages = timer.min().zip(stage_time).is_some_and(|(min, stage)| min > 1.1 * stage);
        // Multiplying by a Schur complement is a whole solve.
        let is_schur = timer.name == "MatMult" && stage.iter().any(|other| is(other, &["KSPSolve_FS_Schu"]));
        let is_round_a_solve = !is(event, &SOLVERS)
            && stage.iter().any(|other| holds(other) && is(other, &SOLVERS) && !is(other, &["KSPSolve_"]));
        is(event, &PRECONDITIONERS) && event.flop > 0.0 || is_round_a_solve || spans_stages || is_schur
    };
    let stages = events.chunk_by(|a, b| timers[a.id].parent() == timers[b.id].parent());
    let holders: Vec<&Event> =
        stages.flat_map(|stage| stage.iter().filter(|event| holds_others(stage, event))).collect();
    holders.into_iter().for_each(|event| part.timers[event.id].kind = Kind::Umbrella);
}
