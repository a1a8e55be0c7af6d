//! Which runs the user asks for.

use itertools::Itertools;
use laggard_model::{Name, Run};
use wildmatch::WildMatch;

use crate::factors;

#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// Each a factor and a glob. A run must match one of the globs of every factor that is named.
    pub conditions: Vec<(String, String)>,
    /// Globs for the names of experiments, of which one must match.
    pub experiments: Vec<String>,
}

impl Choice {
    pub fn is_everything(&self) -> bool {
        self.conditions.is_empty() && self.experiments.is_empty()
    }

    /// A test of whether a sorted run is chosen. Letter case is ignored, and a factor that a run lacks is empty.
    pub fn test(&self) -> impl Fn(&Run) -> bool {
        let glob = |text: &String| WildMatch::new_case_insensitive(text);
        let conditions = self.conditions.iter().map(|(name, text)| (name.trim(), glob(text))).into_group_map();
        let experiments = self.experiments.iter().map(glob).collect_vec();
        let matches = |globs: &[WildMatch], value: Option<Name>| {
            globs.iter().any(|glob| glob.matches(&value.clone().unwrap_or_default()))
        };
        move |run| {
            (experiments.is_empty() || matches(&experiments, run.experiment.clone()))
                && conditions.iter().all(|(name, globs)| matches(globs, factors::value(run, name)))
        }
    }
}

/// Each factor that runs can be chosen by, with its values in natural order.
pub fn values<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<(Name, Vec<Name>)> {
    let of_run = |run| {
        let sizes = ["format", "ranks", "nodes", "gpus"].into_iter();
        factors::settings(run).chain(sizes.filter_map(|name| Some((name.into(), factors::value(run, name)?))))
    };
    let by_name = crate::in_groups(runs.into_iter().flat_map(of_run).unique(), |(name, _)| name.clone());
    let sorted = |pairs: Vec<(Name, Name)>| {
        (
            pairs[0].0.clone(),
            pairs.into_iter().map(|(_, value)| value).sorted_by(|a, b| natord::compare(a, b)).collect(),
        )
    };
    by_name.into_iter().map(sorted).collect()
}
