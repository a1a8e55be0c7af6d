//! What is among some runs, for when no question was asked.

use laggard_model::Run;
use rayon::prelude::*;

use crate::findings::{self, Finding};
use crate::measures::series::{self, Sized};
use crate::policy;

/// What the runs make up, and so which questions they can answer.
pub struct Contents {
    pub experiments: usize,
    /// How many of the experiments have several sizes.
    pub series: usize,
    pub has_history: bool,
    pub has_mpi_time: bool,
    pub has_io: bool,
}

impl Contents {
    pub fn of(runs: &[Run]) -> Self {
        let sized = series::sized(runs, &series::Options::default(), &mut Vec::new()).unwrap_or_default();
        Self {
            experiments: sized.len(),
            series: sized.iter().filter(|sized| Sized::has_several_sizes(sized)).count(),
            has_history: sized.len() < runs.len() && runs.len() >= policy::SHORTEST_HISTORY,
            has_mpi_time: runs.iter().any(|run| !run.usage.ranks.is_empty() || run.usage.summary.is_some()),
            has_io: runs.iter().any(|run| run.io.is_some()),
        }
    }

    pub fn is_one_series(&self) -> bool {
        (self.experiments, self.series) == (1, 1)
    }
}

/// The largest of the runs' first findings.
pub fn findings(runs: &[Run]) -> Vec<Finding<'_>> {
    findings::largest(runs.par_iter().filter_map(|run| findings::of_run(run).into_iter().next()).collect::<Vec<_>>())
}
