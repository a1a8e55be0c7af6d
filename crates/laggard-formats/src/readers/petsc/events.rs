//! What PETSc's events are. It prints no nesting, so their names must tell containers from work.

use laggard_model::{Kind, Part, TimerId};

pub struct Event {
    pub id: TimerId,
    /// On the rank that did most.
    pub flop: f64,
}

/// Starts of the names of events that only drive others.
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
/// Likewise, unless an outside package such as hypre does the work. PETSc then counts no flop.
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
const MESSAGES: [&str; 8] = [
    "BuildTwoSided",
    "VecScatterBegin",
    "SFBcastBegin",
    "SFBcastOpBegin",
    "SFReduceBegin",
    "VecAssemblyBegin",
    "MatAssemblyBegin",
    "VecReduceComm",
];
const WAITS: [&str; 6] = ["VecScatterEnd", "SFBcastEnd", "SFBcastOpEnd", "SFReduceEnd", "VecReduceEnd", "PetscBarrier"];

pub fn classify(events: &[Event], part: &mut Part) {
    let timers = &part.timers;
    let is = |event: &Event, names: &[&str]| names.iter().any(|start| timers[event.id].name.starts_with(start));
    let kind = |stage: &[Event], event: &Event| {
        let timer = &timers[event.id];
        // A framework's own event round a solver is as long, does as much, and is called no more often.
        let holds = |solver: &Event| {
            let inner = &timers[solver.id];
            solver.flop > 0.0 && event.flop >= solver.flop && timer.max >= inner.max && timer.calls <= inner.calls
        };
        let stage_time = timer.parent.and_then(|stage| timers[stage].mean);
        let spans_stages = timer.min.zip(stage_time).is_some_and(|(min, stage)| min > 1.1 * stage);
        // Multiplying by a Schur complement is a whole solve.
        let is_schur = timer.name == "MatMult" && stage.iter().any(|other| is(other, &["KSPSolve_FS_Schu"]));
        if is(event, &MESSAGES) {
            Kind::Mpi
        } else if is(event, &WAITS) {
            Kind::Wait
        } else if is(event, &["VecView", "VecLoad", "MatView", "MatLoad", "DMView", "DMLoad"]) {
            Kind::Io
        } else if is(event, &SOLVERS)
            || is(event, &PRECONDITIONERS) && event.flop > 0.0
            || stage.iter().any(|other| holds(other) && is(other, &SOLVERS) && !is(other, &["KSPSolve_"]))
            || spans_stages
            || is_schur
        {
            Kind::Umbrella
        } else {
            Kind::Unknown
        }
    };
    let stages = events.chunk_by(|a, b| timers[a.id].parent == timers[b.id].parent);
    let kinds: Vec<Kind> = stages.flat_map(|stage| stage.iter().map(|event| kind(stage, event))).collect();
    events.iter().zip(kinds).for_each(|(event, kind)| part.timers[event.id].kind = kind);
}
