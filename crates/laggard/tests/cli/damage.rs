//! Every fixture, cut short.

use laggard::formats::{Options, read_bytes};
use laggard::model::{Part, Run};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::root;

const CUTS_PER_FILE: usize = 25;

/// Each timer's statistics, by name.
fn values(part: &Part) -> impl Iterator<Item = String> {
    part.timers.iter().map(|t| format!("{} {:?}", t.name, [t.calls, t.min, t.mean, t.max]))
}

#[test]
fn a_cut_file_gives_the_same_values_or_an_incomplete_run() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let files = walkdir::WalkDir::new(root().join("fixtures")).sort_by_file_name().into_iter().map(Result::unwrap);
    let mut faults = Vec::new();
    for file in files.filter(|entry| entry.file_type().is_file()) {
        let (name, bytes) = (file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
        let read = |length| read_bytes(&[(name, &bytes[..length])], Options::default()).runs;
        // A cut between two reports leaves the first as the main part.
        let right: Vec<String> = read(bytes.len()).iter().flat_map(|run| &run.parts).flat_map(values).collect();
        for length in (0..CUTS_PER_FILE).map(|_| rng.random_range(0..=bytes.len())) {
            let runs = read(length);
            let wrong = runs
                .iter()
                .filter(|run| run.complete)
                .filter_map(Run::main)
                .flat_map(values)
                .find(|value| !right.contains(value));
            faults.extend(wrong.map(|value| format!("{} cut at {length}: {value}", file.path().display())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
