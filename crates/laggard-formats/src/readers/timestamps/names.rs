//! Finds the rank among the numbers in the names of a run's files.

use std::cmp::Reverse;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

const RUN_WORDS: [&str; 8] = ["run", "rep", "repeat", "trial", "job", "np", "ranks", "v"];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+").expect("the pattern is valid"));

/// A path, as the numbers that may be a rank and the text around them.
pub struct FileName {
    /// One more than there are numbers.
    texts: Vec<String>,
    numbers: Vec<u64>,
}

impl FileName {
    pub fn new(path: &str) -> Self {
        let after_slash = |path: &str| path.rfind('/').map_or(0, |slash| slash + 1);
        let mut start = after_slash(path);
        // Ranks may have a directory each, as `rank3/`, but `np4/` and `ranks4/` hold a run.
        let directory = path[..start].trim_end_matches('/');
        let stem =
            directory[after_slash(directory)..].trim_end_matches(|c: char| c.is_ascii_digit() || "_-.".contains(c));
        if stem.eq_ignore_ascii_case("rank") {
            start = after_slash(directory);
        }
        let mut texts = NUMBER.split(&path[start..]).map(str::to_owned).collect_vec();
        texts[0].insert_str(0, &path[..start]);
        let numbers = NUMBER.find_iter(&path[start..]).map(|digits| digits.as_str().parse().unwrap_or(u64::MAX));
        Self { texts, numbers: numbers.collect() }
    }

    /// The same for all files that may belong to one run.
    pub fn pattern(&self) -> String {
        self.texts.join("\0")
    }

    fn follows(&self, at: usize, word: &str) -> bool {
        self.texts[at].trim_end_matches(['_', '-', '.', '=']).to_ascii_lowercase().ends_with(word)
    }

    /// The job's size, if it follows the rank at `at` as in `timing_3_8_1` or `3_of_8`.
    pub fn size(&self, at: usize) -> Option<u32> {
        let size = u32::try_from(*self.numbers.get(at + 1)?).ok().filter(|&size| u64::from(size) > self.numbers[at])?;
        let is_usual =
            self.follows(at, "timing") && self.numbers.len() == at + 3 && self.texts[at + 1..at + 3] == ["_", "_"];
        (is_usual || self.texts[at + 1].trim_matches(['_', '-', '.']) == "of").then_some(size)
    }

    /// Whether the name says that the number at `at` is the rank.
    pub fn declares_rank(&self, at: usize) -> bool {
        self.follows(at, "rank") || self.size(at).is_some()
    }

    pub fn rank(&self, at: usize) -> u32 {
        self.numbers[at] as u32
    }

    /// The numbers that tell runs apart.
    pub fn others(&self, rank_at: Option<usize>) -> Vec<u64> {
        self.numbers.iter().enumerate().filter(|(at, _)| Some(*at) != rank_at).map(|(_, number)| *number).collect()
    }
}

/// Which number is the rank in names of one pattern. Ranks start at 0 and differ from file to file.
pub fn rank_position(names: &[&FileName]) -> Option<usize> {
    let first = names.first()?;
    let numbers = |at: usize| names.iter().map(move |name| name.numbers[at]);
    // Dates and job numbers are larger than any rank.
    let possible = (0..first.numbers.len()).filter(|&at| numbers(at).all(|number| number < 1 << 24));
    // `run1` and `run2`, or `np2` and `np4`, are runs of their own.
    let names_a_run = |at: usize| RUN_WORDS.iter().any(|word| first.texts[at].to_ascii_lowercase().ends_with(word));
    let possible = possible.filter(|&at| !names_a_run(at) || numbers(at).contains(&0));
    possible.max_by_key(|&at| {
        let (different, stands_alone) = (numbers(at).unique().count(), !first.texts[at].ends_with(char::is_alphabetic));
        (first.declares_rank(at), different > 1, numbers(at).contains(&0), different, stands_alone, Reverse(at))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rank_and_size(paths: &[&str]) -> Option<(u32, Option<u32>)> {
        let names = paths.iter().map(|path| FileName::new(path)).collect_vec();
        rank_position(&names.iter().collect_vec()).map(|at| (names[0].rank(at), names[0].size(at)))
    }

    #[test]
    fn the_rank_is_the_number_that_is_called_so_or_behaves_so() {
        assert_eq!(rank_and_size(&["a7/v2-timing_3_8_0.dat"]), Some((3, Some(8))));
        assert_eq!(rank_and_size(&["my_run_3_4.dat"]), Some((3, None)));
        assert_eq!(rank_and_size(&["np16.0002-of-16.csv"]), Some((2, Some(16))));
        assert_eq!(rank_and_size(&["t0/rank12/log.0"]), Some((12, None)));
        assert_eq!(rank_and_size(&["job71.1", "job71.0", "job72.0", "job73.0"]), Some((1, None)));
        assert_eq!(rank_and_size(&["run1.log", "run2.log"]), None);
        assert_eq!(rank_and_size(&["np4/steps-20260102.log"]), None);
    }
}
