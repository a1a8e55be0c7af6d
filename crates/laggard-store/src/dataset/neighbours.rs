//! Finds the directories in which reports of different formats may be of one job.
//!
//! A link that all files of a directory shared would make each directory one job, to be read again whenever a file
//! is added. So their runs are stored apart first, and compared by what is noted here.

use std::path::Path;

use itertools::Itertools;
use laggard_model::{Run, Witness, WitnessKind};
use serde::{Deserialize, Serialize};

use super::manifest::{Job, Source};
use super::source::hash;

/// A stored report that can be joined with one of another format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sighting {
    format: u64,
    /// None if a report of any length may be of its job.
    elapsed: Option<f64>,
}

pub fn sightings(runs: &[Run]) -> Vec<Sighting> {
    let of_run = |run: &Run| {
        let elapsed = if run.job.witness?.kind == WitnessKind::Marks { None } else { Some(run.elapsed?) };
        Some(Sighting { format: hash(run.format.as_bytes()), elapsed })
    };
    runs.iter().filter_map(of_run).collect()
}

fn directory(source: &Source) -> Option<u64> {
    Some(hash(Path::new(&source.identity).parent()?.as_os_str().as_encoded_bytes()))
}

/// The jobs of each such directory, with a link that stands for it.
pub fn to_read_together<'a>(jobs: impl Iterator<Item = &'a Job>) -> Vec<(u64, Vec<&'a Job>)> {
    let placed = jobs
        .filter(|job| !job.sightings.is_empty())
        .flat_map(|job| job.sources.iter().filter_map(directory).unique().map(move |directory| (directory, job)));
    placed.into_group_map().into_iter().filter(|(_, jobs)| jobs.len() > 1 && may_be_joined(jobs)).collect()
}

fn may_be_joined(jobs: &[&Job]) -> bool {
    let mut seen = jobs.iter().flat_map(|job| &job.sightings).collect_vec();
    seen.sort_by(|a, b| a.elapsed.unwrap_or(-1.0).total_cmp(&b.elapsed.unwrap_or(-1.0)));
    seen.iter().tuple_windows().any(|(a, b)| {
        a.format != b.format && a.elapsed.zip(b.elapsed).is_none_or(|(a, b)| Witness::are_about_as_long(a, b))
    })
}
