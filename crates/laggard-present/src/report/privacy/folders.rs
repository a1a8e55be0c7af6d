//! Paths from the given folder down.

use aho_corasick::{AhoCorasick, MatchKind};
use itertools::Itertools;

/// Given paths keep the directories that tell them apart, if those are no more than this deep.
const NEAR: usize = 3;

/// What lies above the given paths.
pub struct Folders {
    /// Each is a hidden directory and the name below it.
    starts: AhoCorasick,
    /// By start, the length of the directory.
    hidden: Vec<usize>,
}

/// The length of the directory that all `paths` lie in, with its last slash.
fn shared(paths: &[&str]) -> usize {
    let ends = paths.first().into_iter().flat_map(|first| first.match_indices('/').map(|(at, _)| &first[..=at]));
    ends.take_while(|directory| paths.iter().all(|path| path.starts_with(directory))).last().map_or(0, str::len)
}

/// The length of what is above the last `names` of a path.
fn above(path: &str, names: usize) -> usize {
    path.rmatch_indices('/').nth(names - 1).map_or(0, |(at, _)| at + 1)
}

impl Folders {
    /// The `sources` that lie in no given path, as a dataset's do, count as given by their folder.
    pub fn new<'p>(given: &'p [String], sources: impl Iterator<Item = &'p str>) -> Self {
        let paths = given.iter().map(|path| path.trim_end_matches('/')).unique().collect_vec();
        let is_given = AhoCorasick::new(&paths).expect("paths are few enough");
        let is_elsewhere = |source: &&str| is_given.find_overlapping_iter(source).all(|found| found.start() > 0);
        let stored = sources.filter(|source| source.starts_with('/')).filter(is_elsewhere).collect_vec();
        let folder = stored.first().map(|first| first[..shared(&stored)].trim_end_matches('/'));
        let starts = Self::starts(&paths).into_iter().chain(Self::starts(Vec::from_iter(folder).as_slice()));
        let (starts, hidden): (Vec<_>, _) = starts.filter(|(_, hidden)| *hidden > 0).unique().unzip();
        let starts = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(starts);
        Self { starts: starts.expect("paths are few enough"), hidden }
    }

    fn starts<'p>(paths: &[&'p str]) -> Vec<(&'p str, usize)> {
        let common = shared(paths);
        let are_near = common > 1 && paths.iter().all(|path| path[common..].matches('/').count() < NEAR);
        let tell_apart = |names: &usize| paths.iter().map(|path| &path[above(path, *names)..]).all_unique();
        let names = (1..).find(tell_apart).expect("whole paths differ");
        let of_path = |path: &&'p str| {
            let hidden = if are_near { common } else { above(path, names) };
            let start = &path[..path[hidden..].find('/').map_or(path.len(), |at| hidden + at)];
            // A label leaves out only what all the paths share.
            let in_label = (hidden > common).then(|| (&start[common..], hidden - common));
            std::iter::once((start, hidden)).chain(in_label)
        };
        paths.iter().flat_map(of_path).collect()
    }

    /// None if `text` has no such path.
    pub fn shortened(&self, text: &str) -> Option<String> {
        let (mut rest, mut short) = (0, String::new());
        for found in self.starts.find_iter(text) {
            let is_in_name = |c: char| c.is_alphanumeric() || "/._-".contains(c);
            if !text[..found.start()].ends_with(is_in_name) {
                short += &text[rest..found.start()];
                rest = found.start() + self.hidden[found.pattern()];
            }
        }
        (rest > 0).then(|| short + &text[rest..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shortened(given: &[&str], source: &str, text: &str) -> String {
        let given = given.iter().map(|path| path.to_string()).collect_vec();
        Folders::new(&given, [source].into_iter()).shortened(text).unwrap_or(text.to_owned())
    }

    #[test]
    fn paths_start_at_what_was_given() {
        for (given, source, short) in [
            (&["/p/my work/runs/"][..], "/p/my work/runs/a/log", "runs/a/log"),
            (&["../../p/runs"], "../../p/runs/log", "runs/log"),
            (&["runs"], "runs/log", "runs/log"),
            (&["/p/q/np2/x.2", "/p/q/np4/x.4"], "/p/q/np4/x.4", "np4/x.4"),
            (&["/p/q/old/runs", "/s/t/new/runs"], "/s/t/new/runs/log", "new/runs/log"),
            (&["store"], "/p/q/archive/log", "archive/log"),
        ] {
            assert_eq!(shortened(given, source, &format!("see ({source}:3)")), format!("see ({short}:3)"));
        }
    }

    #[test]
    fn labels_lose_it_too_and_other_paths_do_not() {
        let given = ["/p/q/old", "/s/t/new"];
        assert_eq!(shortened(&given, "/p/q/old/log", "p/q/old/log"), "old/log");
        assert_eq!(shortened(&given, "/p/q/old/log", "/p/q/data /x/p/q/old"), "/p/q/data /x/p/q/old");
    }
}
