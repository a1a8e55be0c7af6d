//! The ids of the batch jobs that a run may be of.

use itertools::Itertools;
use laggard_model::{JoinReason, Name, Run, file_name};

const WORDS_OF_IDS: [&str; 4] = ["slurm", "job", "jobid", "sbatch"];
/// As in `run.o123456`. They count only if the number follows at once.
const LETTERS_OF_IDS: [&str; 4] = ["o", "e", "j", "id"];
/// With no word to announce it, a shorter number is more likely a size.
const FEWEST_DIGITS: usize = 5;

/// The batch system's number, with which a workflow's id may start.
pub fn stated(run: &Run) -> Option<u64> {
    run.job.batch_id.as_ref().or(run.job.id.as_ref())?.split('.').next()?.parse().ok()
}

fn is_id(before: &str, digits: &str, after: &str) -> bool {
    let is_joined = before.ends_with(char::is_alphabetic);
    let word = before.rsplit(|c: char| !c.is_alphabetic()).nth(usize::from(!is_joined)).unwrap_or_default();
    let is_among = |words: [&str; 4]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    let is_announced = is_among(WORDS_OF_IDS) || is_joined && is_among(LETTERS_OF_IDS) && digits.len() > 2;
    let is_round = digits.ends_with("000") || digits.parse().is_ok_and(u64::is_power_of_two);
    let stands_out = !is_joined && digits.len() >= FEWEST_DIGITS && !is_round;
    (is_announced || stands_out) && !after.starts_with(char::is_alphabetic)
}

/// From the file's name outwards. `71_3` is a member of an array, or else a file of the job 71.
pub fn in_path(path: &str) -> Vec<String> {
    let mut ids = Vec::new();
    for name in path.rsplit('/') {
        for digits in name.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()) {
            let start = digits.as_ptr().addr() - name.as_ptr().addr();
            let after = &name[start + digits.len()..];
            if is_id(&name[..start], digits, after) {
                let index = after.strip_prefix('_').and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
                ids.extend(index.filter(|index| !index.is_empty()).map(|index| format!("{digits}_{index}")));
                ids.push(digits.to_owned());
            }
        }
    }
    ids
}

/// Whether a file is named after the job with these ids, as its log is.
pub fn is_log_of(file: &str, ids: &[Name]) -> bool {
    in_path(file_name::split(file).1).iter().any(|id| ids.iter().any(|own| own == id))
}

/// The surest first, each with the reason that it would give a join.
pub fn of(run: &Run) -> Vec<(String, JoinReason)> {
    let in_paths = run.files().flat_map(|file| in_path(file)).map(|id| (id, JoinReason::IdInPath));
    let stated = stated(run).map(|id| (id.to_string(), JoinReason::SameId));
    stated.into_iter().chain(in_paths).unique_by(|(id, _)| id.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_in_a_path_is_no_job_id() {
        for (path, ids) in [
            ("np4096/slurm-71.out", &["71"][..]),
            ("123456/run.o654321", &["654321", "123456"]),
            ("slurm-71_3.out", &["71_3", "71"]),
            ("np64_123457/log", &["123457"]),
            ("atoms_32000/n12345/grid_16384/12345atoms/tol1e6.log", &[]),
        ] {
            assert_eq!(in_path(path), ids, "{path}");
        }
    }
}
