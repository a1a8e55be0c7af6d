//! Any two experiments side by side. There are too many pairs to compare all, so the most alike come first.

use itertools::Itertools;
use laggard_catalog::{Contrast, UnlikeFactor, factors};
use laggard_model::Name;

use super::Overview;
use crate::compare::{self, Comparison};
use crate::survey::MOST_COMPARED;
use crate::{Error, Result};

const MOST_PAIRS: usize = 1000;
/// In all the pairs' runs together. Lining them up is what takes the time.
const MOST_TIMERS: usize = 1_500_000;

pub struct Pair<'a> {
    /// Positions among the survey's entries, in their order.
    pub entries: [usize; 2],
    pub differences: Vec<UnlikeFactor>,
    pub comparison: Result<'a, Comparison<'a>>,
}

struct Candidate {
    at: usize,
    settings: Vec<(Name, Name)>,
    timers: usize,
}

fn differences(a: &[(Name, Name)], b: &[(Name, Name)]) -> Vec<UnlikeFactor> {
    let value = |settings: &[(Name, Name)], name: &Name| Some(settings.iter().find(|it| it.0 == *name)?.1.clone());
    let unlike = |name: &Name| {
        let values = [a, b].map(|settings| value(settings, name).unwrap_or_default());
        (values[0] != values[1]).then(|| UnlikeFactor { factor: name.clone(), values })
    };
    a.iter().chain(b).map(|(name, _)| name).unique().filter_map(unlike).collect()
}

impl<'a> Overview<'a> {
    /// The survey's comparison that has both.
    fn together(&self, pair: [usize; 2]) -> Option<&Comparison<'a>> {
        let names = pair.map(|at| &self.survey.entries[at].experiment.name);
        let has = |group: &Comparison<'_>, name: &String| group.contenders.iter().any(|one| one.name == *name);
        self.survey.comparisons.iter().find(|group| names.iter().all(|name| has(group, name)))
    }

    /// The pairs that there is time for, but for those that the survey has compared on their own.
    pub fn pairs(&self) -> Vec<[usize; 2]> {
        let entries = &self.survey.entries;
        let largest = (0..entries.len()).sorted_by_key(|&at| std::cmp::Reverse(entries[at].experiment.runs.len()));
        let candidates = largest.take(2 * MOST_COMPARED).sorted().map(|at| {
            let experiment = &entries[at].experiment;
            let timers: usize = experiment.runs.iter().filter_map(|run| run.main()).map(|it| it.timers.len()).sum();
            Candidate { at, settings: experiment.settings(), timers }
        });
        let candidates = candidates.collect_vec();
        let pairs = candidates.iter().tuple_combinations().filter(|(a, b)| self.programs[a.at] == self.programs[b.at]);
        let pairs = pairs.filter(|(a, b)| self.together([a.at, b.at]).is_none_or(|group| group.contenders.len() > 2));
        let unlikeness = |(a, b): &(&Candidate, &Candidate)| {
            (
                self.together([a.at, b.at]).is_none(),
                a.settings.iter().filter(|setting| !b.settings.contains(setting)).count(),
            )
        };
        let mut timers = 0;
        let within_budget = pairs.sorted_by_cached_key(unlikeness).take(MOST_PAIRS).take_while(|(a, b)| {
            timers += a.timers + b.timers;
            timers <= MOST_TIMERS
        });
        within_budget.map(|(a, b)| [a.at, b.at]).collect()
    }

    pub fn pair(&self, entries: [usize; 2]) -> Pair<'a> {
        let [a, b] = entries.map(|at| &self.survey.entries[at]);
        // Configurations that the survey ranks whatever their sizes are ranked so here too.
        let factor = self.together(entries).map_or(Some(factors::SIDE.into()), |group| group.contrast.factor.clone());
        let contrast = Contrast { factor, members: vec![0, 1], alternatives: Vec::new() };
        let options = compare::Options { series: self.options.clone(), ..Default::default() };
        let compared = || {
            let members = [a, b].iter().map(|it| it.timed.as_ref().ok_or(Error::NoSizeAndTime)).try_collect()?;
            let axis = self.options.axis(self.survey.runs)?;
            Comparison::of(contrast, members, axis.as_ref(), &options, &mut Vec::new())?
                .ok_or_else(|| Error::NothingToCompare([a, b].map(|it| it.experiment.name.clone()).into()))
        };
        let differences = differences(&a.experiment.settings(), &b.experiment.settings());
        Pair { entries, differences, comparison: compared() }
    }
}
