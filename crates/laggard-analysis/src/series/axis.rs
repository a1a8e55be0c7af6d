//! What a series varies: ranks, threads, cores, nodes, or a number taken from the path.

use std::str::FromStr;

use itertools::Itertools;
use laggard_model::{Diagnostic, Run};
use regex::Regex;

use crate::{Error, Result};

const BUILT_IN: [&str; 4] = ["ranks", "threads", "cores", "nodes"];

/// A number that a regular expression finds in a run's path.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pattern: Regex,
}

impl Parameter {
    pub fn new(name: &str, pattern: &str) -> std::result::Result<Self, String> {
        let pattern = Regex::new(pattern).map_err(|error| error.to_string())?;
        if pattern.captures_len() < 2 {
            return Err(format!(r"the pattern for {name} needs brackets round the number, as in n(\d+)"));
        }
        Ok(Self { name: name.to_owned(), pattern })
    }

    /// The last match counts, since it is the nearest to the file.
    fn value(&self, run: &Run) -> Option<f64> {
        self.pattern.captures_iter(run.source()).last()?.get(1)?.as_str().parse().ok()
    }
}

impl FromStr for Parameter {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (name, pattern) = text.split_once('=').ok_or(r"expected NAME=REGEX, as in 'nodes=t(\d+)n_'")?;
        Self::new(name.trim(), pattern)
    }
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    parameter: Option<Parameter>,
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

/// Where the job's size is not printed, the ranks of the component that is timed.
fn timed_ranks(run: &Run) -> Option<f64> {
    let whole = run.main().and_then(|part| part.timers.get(part.whole?))?;
    whole.ranks.filter(|_| whole.gap.is_none()).map(f64::from)
}

impl Axis {
    /// Without `by`: a lone parameter; else ranks, or cores if the thread counts differ; else what the runs state.
    pub fn choose(by: Option<&str>, parameters: &[Parameter], runs: &[&Run]) -> Result<Self> {
        let none_has = |name| !runs.is_empty() && runs.iter().all(|run| stated(name, run).is_none());
        let threads_vary =
            runs.iter().all(|run| run.threads.is_some()) && !runs.iter().map(|run| run.threads).all_equal();
        let name = match (by, parameters) {
            (Some(name), _) => name,
            (None, [only]) => &only.name,
            (None, _) if none_has("ranks") && !none_has("nodes") => "nodes",
            (None, _) if none_has("ranks") && threads_vary => "threads",
            (None, _) if threads_vary => "cores",
            (None, _) => "ranks",
        };
        let parameter = parameters.iter().rfind(|parameter| parameter.name == name).cloned();
        if parameter.is_none() && !BUILT_IN.contains(&name) {
            return Err(Error(format!(
                "--by {name} is not one of {}; define it with --param '{name}=REGEX'",
                BUILT_IN.join(", ")
            )));
        }
        Ok(Self { name: name.to_owned(), parameter })
    }

    /// Whether `name` is an axis that none of the runs has a size on.
    pub fn is_absent(name: &str, parameters: &[Parameter], runs: &[Run]) -> bool {
        Self::choose(Some(name), parameters, &[]).is_ok_and(|axis| runs.iter().all(|run| axis.size(run).is_err()))
    }

    /// The run's size, or why it has none.
    pub fn size(&self, run: &Run) -> std::result::Result<f64, String> {
        let name = &self.name;
        let (from_path, from_file) = (self.parameter.as_ref().and_then(|p| p.value(run)), stated(name, run));
        let size = if name == "ranks" {
            from_file.or(from_path).or_else(|| timed_ranks(run))
        } else {
            from_path.or(from_file)
        };
        size.filter(|&size| size > 0.0 && size.is_finite()).ok_or_else(|| match &self.parameter {
            Some(parameter) => format!("its path has no {name} matching {}", parameter.pattern),
            None => format!("it does not state its {name}; take them from the path with --param '{name}=REGEX'"),
        })
    }
}

/// Points out a path that says one size while the file says another.
pub fn contradictions(parameters: &[Parameter], run: &Run) -> impl Iterator<Item = Diagnostic> {
    parameters.iter().filter_map(|parameter| {
        let (name, in_path, in_file) = (&parameter.name, parameter.value(run)?, stated(&parameter.name, run)?);
        let text = format!("the path says {in_path} {name}, but the run had {in_file}");
        (in_path != in_file).then(|| Diagnostic::warning(text).in_file(run.source()))
    })
}
