//! Gathers the pieces of each job and lets their format make runs of them.

use laggard_model::Diagnostic;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::sink::{Joiner, Sink};
use crate::{Input, naming};

pub fn join(sinks: Vec<Sink>, mut diagnostics: Vec<Diagnostic>) -> Input {
    let mut jobs: Vec<(Joiner, Vec<_>)> = Vec::new();
    let mut position = FxHashMap::default();
    for sink in sinks {
        diagnostics.extend(sink.diagnostics);
        for piece in sink.pieces {
            let at = *position.entry(piece.job).or_insert(jobs.len());
            if at == jobs.len() {
                jobs.push((piece.join, Vec::new()));
            }
            jobs[at].1.push(piece.value);
        }
    }
    let joined: Vec<Input> = jobs
        .into_par_iter()
        .map(|(join, pieces)| {
            let mut diagnostics = Vec::new();
            Input { runs: join(pieces, &mut diagnostics), diagnostics }
        })
        .collect();
    let mut runs = Vec::new();
    for job in joined {
        runs.extend(job.runs);
        diagnostics.extend(job.diagnostics);
    }
    runs.sort_by(|a, b| naming::natural_order(a.source(), b.source()));
    Input { runs, diagnostics }
}
