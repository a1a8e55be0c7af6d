//! The factor that a series varies: ranks, threads, cores, nodes, or a number taken from the path.

use itertools::Itertools;
use laggard_model::Run;

use crate::Pattern;

/// The factor whose value is a run's size.
#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub pattern: Option<Pattern>,
}

/// A path that says one size while the file says another.
#[derive(Clone, Debug, PartialEq)]
pub struct Contradiction {
    pub factor: String,
    pub in_path: f64,
    pub in_file: f64,
}

fn stated(name: &str, run: &Run) -> Option<f64> {
    match name {
        "ranks" => run.ranks.map(f64::from),
        "threads" => run.threads.map(f64::from),
        "cores" => run.cores(),
        "nodes" => run.nodes.map(f64::from),
        _ => None,
    }
}

fn in_path(pattern: &Pattern, run: &Run) -> Option<f64> {
    pattern.factor(run)?.value.parse().ok()
}

/// Where the job's size is not printed, the ranks of the component that is timed.
fn timed_ranks(run: &Run) -> Option<f64> {
    let whole = run.main().and_then(|part| part.timers.get(part.whole?))?;
    whole.ranks().filter(|_| whole.gap.is_none()).map(f64::from)
}

impl Axis {
    /// The sizes that files state.
    pub const STATED: [&str; 4] = ["ranks", "threads", "cores", "nodes"];

    /// None if no file states a size of that name, and no pattern finds one.
    pub fn named(name: &str, patterns: &[Pattern]) -> Option<Self> {
        let pattern = patterns.iter().rfind(|pattern| pattern.name == name).cloned();
        (pattern.is_some() || Self::STATED.contains(&name)).then(|| Self { name: name.to_owned(), pattern })
    }

    /// A lone pattern; else ranks, or cores if the thread counts differ; else what the runs state.
    pub fn likeliest(patterns: &[Pattern], runs: &[&Run]) -> Self {
        let none_has = |name| runs.iter().all(|run| stated(name, run).is_none());
        let threads_vary =
            runs.iter().all(|run| run.threads.is_some()) && !runs.iter().map(|run| run.threads).all_equal();
        let name = match patterns {
            [only] => &only.name,
            _ if none_has("ranks") && !none_has("nodes") => "nodes",
            _ if none_has("ranks") && threads_vary => "threads",
            _ if threads_vary => "cores",
            _ => "ranks",
        };
        Self::named(name, patterns).expect("the name is a pattern's or a stated one")
    }

    pub fn is_ranks(&self) -> bool {
        self.name == "ranks"
    }

    pub fn size(&self, run: &Run) -> Option<f64> {
        let from_path = self.pattern.as_ref().and_then(|pattern| in_path(pattern, run));
        let from_file = stated(&self.name, run);
        let size = if self.is_ranks() {
            from_file.or(from_path).or_else(|| timed_ranks(run))
        } else {
            from_path.or(from_file)
        };
        size.filter(|&size| size > 0.0 && size.is_finite())
    }
}

pub fn contradictions(patterns: &[Pattern], run: &Run) -> impl Iterator<Item = Contradiction> {
    patterns.iter().filter_map(|pattern| {
        let (in_path, in_file) = (in_path(pattern, run)?, stated(&pattern.name, run)?);
        (in_path != in_file).then(|| Contradiction { factor: pattern.name.clone(), in_path, in_file })
    })
}
