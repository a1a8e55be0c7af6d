//! A run that is reached twice counts once, or it would pass for a repeat of itself.

use laggard_model::{Run, Stat};
use rustc_hash::FxHashSet;

/// The runs that were `read` from files now, and those `stored` in datasets, without copies.
pub fn without_copies(mut read: Vec<Run>, mut stored: Vec<Run>) -> Vec<Run> {
    drop_stored_copies(&mut stored, &read);
    read.append(&mut stored);
    drop_exported_copies(&mut read);
    read
}

/// A file that is read now is not read from a dataset as well.
fn drop_stored_copies(stored: &mut Vec<Run>, read: &[Run]) {
    if !stored.is_empty() {
        let sources: FxHashSet<&str> = read.iter().flat_map(|run| &run.sources).map(String::as_str).collect();
        stored.retain(|run| !sources.contains(run.source()));
    }
}

/// Exports are often saved beside their inputs.
fn drop_exported_copies(runs: &mut Vec<Run>) {
    // Only a run from an export comes with a label.
    let is_exported = |run: &Run| !run.label.is_empty();
    if runs.iter().any(is_exported) {
        let mark = |run: &Run| {
            let timer = run.main()?.timers.first()?;
            let name = timer.origin.file.rsplit('/').next()?.to_owned();
            Some((name, timer.origin.line, timer.time(Stat::Mean)?.to_bits(), run.elapsed.map(f64::to_bits)))
        };
        let originals: FxHashSet<_> = runs.iter().filter(|run| !is_exported(run)).filter_map(mark).collect();
        runs.retain(|run| !is_exported(run) || mark(run).is_none_or(|mark| !originals.contains(&mark)));
    }
}
