//! The phases of a run that has real timestamps.

use itertools::Itertools;
use laggard_model::{Kind, PhaseTimes, RecipeText, Run};

use crate::findings::{Cause, Finding, balance};
use crate::measures::uneven::Judged;
use crate::{Error, Notice, Result, policy};

pub struct Phases<'a> {
    pub run: &'a Run,
    /// Each after the phase that it is in.
    pub phases: Vec<PhaseTimes>,
    /// The largest phase, and any imbalance.
    pub findings: Vec<Finding<'a>>,
}

impl<'a> Phases<'a> {
    /// None if the run has no timestamps.
    pub fn of(run: &'a Run) -> Option<Self> {
        let phases = PhaseTimes::of(run)?;
        let is_innermost = |&at: &usize| phases.get(at + 1).is_none_or(|next| next.depth <= phases[at].depth);
        let innermost = (1..phases.len()).filter(is_innermost).filter_map(|at| Some((&phases[at], phases[at].share?)));
        let largest = innermost.max_by(|a, b| a.1.total_cmp(&b.1)).and_then(|(phase, share)| {
            let cause = Cause::LargestPhase { name: phase.phase.clone(), share, is_wait: phase.kind == Kind::Wait };
            let timer = run.main().and_then(|part| Some(&part.timers[part.find_by_name_or_path(&phase.path)?]));
            Some(Finding::new(run, cause, phase.rank_mean?, run.elapsed).about(timer))
        });
        let imbalance = Judged::of(run).into_iter().flat_map(|judged| balance::detect(&judged).findings);
        let imbalance = imbalance.filter_map(|found| found.if_at_least(policy::LEAST_SHARE));
        Some(Self { run, findings: largest.into_iter().chain(imbalance).collect(), phases })
    }
}

pub fn phases<'a>(runs: &'a [Run], notices: &mut Vec<Notice<'a>>) -> Result<'a, Vec<Phases<'a>>> {
    let (found, others): (Vec<_>, Vec<_>) = runs.iter().map(|run| Phases::of(run).ok_or(run)).partition_result();
    if found.is_empty() {
        return Err(Error::NoTimestamps);
    }
    notices.extend(others.into_iter().map(Notice::WithoutTimestamps));
    Ok(found)
}

/// The recipe that made the runs' phases.
pub fn recipe(runs: &[Run]) -> Result<'_, RecipeText<'_>> {
    let mut recipes = runs.iter().filter_map(RecipeText::of).unique();
    let first = recipes.next().ok_or(Error::NoTimestamps)?;
    recipes.next().map_or(Ok(first), |_| Err(Error::UnlikeRecipes))
}
