//! Gathers the pieces of each job and lets their format make runs of them.

use laggard_model::{Diagnostic, Level, Origin, Run};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sink::{Joiner, Sink};
use crate::{Input, limits, set_up};

/// An exported run, which has a label, already has all that its files stated.
fn add_machine(run: &mut Run) {
    if let Some(host) = run.usage.ranks.first().and_then(|rank| rank.host.clone()).filter(|_| run.label.is_empty()) {
        set_up::host(run, &host, Origin { file: run.source().into(), line: 0 });
    }
}

pub fn join(sinks: Vec<Sink>) -> Input {
    let mut diagnostics = Vec::new();
    let mut jobs: Vec<(Joiner, Vec<_>)> = Vec::new();
    let mut position = FxHashMap::default();
    let with_gaps: FxHashSet<_> = sinks.iter().filter(|sink| sink.has_gap).map(|sink| sink.file().to_owned()).collect();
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
            let mut runs = join(pieces, &mut diagnostics);
            runs.retain_mut(|run| {
                run.complete &= !run.sources.iter().any(|source| with_gaps.contains(source));
                add_machine(run);
                let refusal = limits::check_run(run).err().map(|error| format!("cannot be read: {error}"));
                diagnostics
                    .extend(refusal.iter().map(|text| Diagnostic::new(Level::Error, text).in_file(run.source())));
                refusal.is_none()
            });
            Input { runs, diagnostics }
        })
        .collect();
    let mut runs = Vec::new();
    for job in joined {
        runs.extend(job.runs);
        diagnostics.extend(job.diagnostics);
    }
    Input { runs, diagnostics }
}
