//! What laggard-timers states of a run besides its timers.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use laggard_model::{Account, Origin, PrintedFigure, Run, units};
use serde::Deserialize;

use super::rescue::Stop;
use crate::set_up;

const MOST_NAMED: usize = 5;

/// Those of one rank, or of all. The library's first release wrote only the rank and the host.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub rank: Option<u32>,
    host: Option<String>,
    pub elapsed: Option<f64>,
    pub date: Option<String>,
    pub job: Option<String>,
    peak_memory_bytes: Option<u64>,
    factors: BTreeMap<String, String>,
    unmatched_stops: BTreeSet<String>,
    pub stop: Option<Stop>,
    #[serde(skip)]
    pub origin: Origin,
}

impl Facts {
    pub fn of(&self, rank: Option<u32>, origin: &Origin) -> Self {
        Self { rank, origin: origin.clone(), ..self.clone() }
    }
}

/// The longest that any rank took.
pub fn elapsed(all: &[Facts]) -> Option<f64> {
    all.iter().filter_map(|facts| facts.elapsed).filter(|&seconds| seconds > 0.0).reduce(f64::max)
}

/// `all` are in the order of their ranks, and the first that states something is believed.
pub fn apply(all: &[Facts], run: &mut Run) {
    for facts in all {
        facts.host.iter().for_each(|host| set_up::host(run, host, facts.origin.clone()));
    }
    for facts in all.iter().rev() {
        facts.factors.iter().for_each(|(name, value)| set_up::factor(run, name, value, facts.origin.clone()));
    }
    let local = |facts: &Facts| facts.date.as_ref()?.parse::<jiff::civil::DateTime>().ok();
    run.date = all.iter().find_map(local).map(|date| date.to_string());
    if let Some(job) = all.iter().find_map(|facts| facts.job.as_ref()) {
        run.job.batch_id = Some(job.into());
        run.remark(Account::JOB, job);
    }
    if let Some(bytes) = all.iter().filter_map(|facts| facts.peak_memory_bytes).max() {
        let (name, value) = (PrintedFigure::PEAK_MEMORY, bytes as f64);
        run.remark(name, format!("{} on one rank", units::bytes(value)));
        run.add_table(PrintedFigure { name, value, unit: "B", line: None }.into_table());
    }
    let unmatched: BTreeSet<_> = all.iter().flat_map(|facts| &facts.unmatched_stops).collect();
    if !unmatched.is_empty() {
        let more = unmatched.len().checked_sub(MOST_NAMED).filter(|&more| more > 0).map(|more| format!("{more} more"));
        let mut names = unmatched.into_iter().take(MOST_NAMED).cloned().chain(more);
        run.remark("stray stops", format!("{} (stopped while not running)", names.join(", ")));
    }
}
