//! Short, unique labels for runs, from the parts of their paths that differ.

use std::cmp::Ordering;

use itertools::Itertools;
use laggard_model::Run;
use laggard_model::file_name::without_compression_ending;
use rustc_hash::FxHashMap;

/// Numbers in paths compare by value, so `run9` comes before `run10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    natord::compare(a, b).then_with(|| a.cmp(b))
}

pub fn label(runs: &mut [Run]) {
    let paths: Vec<&str> = runs.iter().map(|run| without_compression_ending(run.source())).collect();
    let labels: Vec<String> = shorten(&paths).into_iter().map(str::to_owned).collect();
    let uses = labels.iter().counts();
    let mut seen = FxHashMap::default();
    for (run, label) in runs.iter_mut().zip(&labels) {
        let number = seen.entry(label).or_insert(0);
        *number += 1;
        // The runs of one export keep the labels that they had.
        run.label = match (uses[label], run.label.is_empty()) {
            (1, _) => label.clone(),
            (_, true) => format!("{label}#{number}"),
            (_, false) if uses.len() == 1 => continue,
            (_, false) => format!("{label}/{}", run.label),
        };
    }
}

/// Drops the directories that all paths start with, and the whole pieces that all end with.
fn shorten<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    let Some(&first) = paths.first() else { return Vec::new() };
    let shared_start = |end: &usize| paths.iter().all(|path| path.starts_with(&first[..*end]));
    let start = first.match_indices('/').map(|(slash, _)| slash + 1).take_while(shared_start).last().unwrap_or(0);
    let mut ending = 0;
    if paths.iter().any(|path| *path != first) {
        let shared_end = |tail: &&str| paths.iter().all(|path| path.len() > start + tail.len() && path.ends_with(tail));
        let tails = first.rmatch_indices(['/', '.']).map(|(at, _)| &first[at..]);
        ending = tails.take_while(shared_end).last().map_or(0, str::len);
    }
    paths.iter().map(|path| &path[start..path.len() - ending]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_keep_what_differs() {
        assert_eq!(shorten(&["/a/n1/out/log.0", "/a/n16/out/log.0"]), ["n1", "n16"]);
        assert_eq!(shorten(&["a/x.4.mpiP", "a/x.8.mpiP"]), ["x.4", "x.8"]);
        assert_eq!(shorten(&["a/b/job.log", "a/b/job.log"]), ["job.log", "job.log"]);
        assert_eq!(shorten(&["log", "old/log"]), ["log", "old/log"]);
    }
}
