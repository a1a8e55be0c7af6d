//! Which experiments can be set side by side.

use itertools::Itertools;
use laggard_model::statistics::median;
use laggard_model::{FactorOrigin, Name};

use crate::factors::{self, Size};
use crate::sorting::{Classes, Column};
use crate::{Experiment, in_groups, problem, programs};

/// Experiments of one program and problem, and what they differ in.
#[derive(Clone, Debug, PartialEq)]
pub struct Contrast {
    /// None for configurations that were each run at one size, and may differ in several things.
    pub factor: Option<Name>,
    /// Positions among the experiments; two or more.
    pub members: Vec<usize>,
    /// Other factors that they could be compared over.
    pub alternatives: Vec<Name>,
}

/// The experiments of one format, and their factors.
struct Family<'e, 'a> {
    experiments: Vec<&'e Experiment<'a>>,
    /// The user's and the paths' first, as those name the experiments.
    columns: Vec<Column>,
}

impl<'e, 'a> Family<'e, 'a> {
    fn of(experiments: Vec<&'e Experiment<'a>>) -> Self {
        let settings = experiments.iter().map(|experiment| experiment.settings()).collect_vec();
        let precedence = |name: &&Name| match experiments.iter().find_map(|one| one.runs[0].factor(name)) {
            Some(factor) if factor.origin == FactorOrigin::Pattern => 0,
            Some(factor) if factor.origin == FactorOrigin::Path => 1,
            _ => 2,
        };
        let column = |name: &Name| {
            let value = |own: &Vec<(Name, Name)>| Some(own.iter().find(|(known, _)| known == name)?.1.clone());
            Column::new(name.clone(), settings.iter().map(value).collect())
        };
        let names = settings.iter().flatten().map(|(name, _)| name).unique().sorted_by_cached_key(precedence);
        Self { columns: names.map(column).collect(), experiments }
    }

    /// Divides them by what they solve.
    fn by_problem(&self, except: &str) -> Classes {
        let mut classes = Classes::one(self.experiments.len());
        for column in self.columns.iter().filter(|column| column.name != except && is_problem(column)) {
            classes.divide(column);
        }
        classes
    }

    /// The groups whose members differ in `factor`, and in nothing that does not go with it.
    fn over(&self, factor: &Column, is_asked_for: bool) -> Vec<Vec<usize>> {
        let (mut all, mut others) = (Classes::one(self.experiments.len()), self.by_problem(&factor.name));
        if is_asked_for {
            others = Classes::one(self.experiments.len());
        }
        all.divide(factor);
        for column in &self.columns {
            if all.divide(column) {
                others.divide(column);
            }
        }
        let groups = others.groups().into_iter().flat_map(|group| self.by_program(group));
        groups
            .filter(|group| !group.iter().map(|&at| &factor.values[at]).all_equal() && self.gap(group).is_some())
            .collect()
    }

    fn by_program(&self, mut group: Vec<usize>) -> Vec<Vec<usize>> {
        let fullest = |at: usize| {
            self.experiments[at].runs.iter().find(|run| run.complete).unwrap_or(&self.experiments[at].runs[0])
        };
        let mut programs = Vec::new();
        while let Some(&first) = group.first() {
            programs.push(
                group.extract_if(.., |at| *at == first || programs::are_alike(fullest(first), fullest(*at))).collect(),
            );
        }
        programs
    }

    /// The logarithm of how far their times are apart, at the smallest allocation that several have.
    fn gap(&self, group: &[usize]) -> Option<f64> {
        let runs = || group.iter().flat_map(|&at| self.experiments[at].runs.iter().map(move |run| (at, *run)));
        let by_nodes = crate::go_by_nodes(runs().map(|(_, run)| run));
        let allocation =
            |run: &laggard_model::Run| if by_nodes { f64::from(run.nodes.unwrap_or(1)) } else { Size::of(run).cores() };
        let timed = runs().filter_map(|(at, run)| Some((allocation(run), at, problem::pace(run).or(run.run_time())?)));
        let timed = timed.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let shared = timed.chunk_by(|a, b| a.0 == b.0).find(|runs| !runs.iter().map(|run| run.1).all_equal())?;
        let times = shared.chunk_by(|a, b| a.1 == b.1).filter_map(|own| median(own.iter().map(|run| run.2)));
        times.minmax().into_option().map(|(fast, slow)| (slow / fast).ln())
    }

    /// Configurations that were each run at one size. They must state one problem, or have one case and size.
    fn configurations(&self) -> Vec<Vec<usize>> {
        let is_stated = |at: usize| self.columns.iter().any(|column| is_problem(column) && column.values[at].is_some());
        let sizes = |at: usize| self.experiments[at].runs.iter().map(|run| Size::of(run));
        let key = |&at: &usize| {
            let run = self.experiments[at].runs[0];
            let is_unknown = run.case.is_none() || run.ranks.is_none();
            (!is_stated(at))
                .then(|| (is_unknown.then_some(at), &run.case, &run.arguments, Size::of(run).cores().to_bits()))
        };
        let problems = self.by_problem("").groups().into_iter();
        let groups = problems
            .filter(|group| group.iter().all(|&at| sizes(at).all_equal()))
            .flat_map(|group| in_groups(group, key));
        groups.flat_map(|group| self.by_program(group)).filter(|group| group.len() > 1).collect()
    }

    /// Goes by the factor whose values' times are most alike. A setting changes the time less than a problem does.
    fn contrasts(&self, over: Option<&str>) -> Vec<Contrast> {
        let is_candidate =
            |column: &&Column| column.varies() && over.map_or(!is_problem(column), |name| column.name == name);
        let candidates =
            self.columns.iter().filter(is_candidate).map(|column| (&column.name, self.over(column, over.is_some())));
        let candidates = candidates.unique_by(|(_, groups)| groups.clone()).filter_map(|(name, groups)| {
            Some((median(groups.iter().filter_map(|group| self.gap(group)))?, name, groups))
        });
        let candidates = candidates.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let by_factor =
            candidates.iter().flat_map(|(_, name, groups)| groups.iter().map(|group| (Some(*name), group.clone())));
        let is_one_factor = |group: &Vec<usize>| candidates.iter().any(|(.., groups)| groups.contains(group));
        let configurations = self.configurations().into_iter().filter(|group| over.is_none() && !is_one_factor(group));
        let (mut is_taken, mut found) = (vec![false; self.experiments.len()], Vec::<Contrast>::new());
        for (factor, members) in configurations.map(|group| (None, group)).chain(by_factor) {
            if members.iter().all(|&at| !is_taken[at]) {
                members.iter().for_each(|&at| is_taken[at] = true);
                found.push(Contrast { factor: factor.cloned(), members, alternatives: Vec::new() });
            } else if let Some(factor) = factor {
                let overlapping = found.iter_mut().filter(|known| known.members.iter().any(|at| members.contains(at)));
                overlapping
                    .filter(|known| !known.alternatives.contains(factor))
                    .for_each(|known| known.alternatives.push(factor.clone()));
            }
        }
        found
    }
}

fn is_problem(column: &Column) -> bool {
    factors::PROBLEM.contains(&&*column.name)
}

/// The groups of experiments that differ in the factor `over`, or in the likeliest. None is in two groups.
pub fn contrasts(experiments: &[&Experiment<'_>], over: Option<&str>) -> Vec<Contrast> {
    let of_family = |family: Vec<usize>| {
        let found = Family::of(family.iter().map(|&at| experiments[at]).collect()).contrasts(over);
        found
            .into_iter()
            .map(move |found| Contrast { members: found.members.iter().map(|&at| family[at]).collect(), ..found })
    };
    let families = in_groups(0..experiments.len(), |&at| &experiments[at].runs[0].format);
    let found = families.into_iter().flat_map(of_family).sorted_by_key(|found| found.members[0]).collect_vec();
    // Sides that are one experiment each are meant for one another, whatever else differs.
    let side = |experiment: &&Experiment<'_>| factors::value(experiment.runs[0], factors::SIDE);
    let are_sides = over == Some(factors::SIDE) && experiments.len() > 1 && experiments.iter().map(side).all_unique();
    if are_sides {
        let members = (0..experiments.len()).collect();
        return vec![Contrast { factor: Some(factors::SIDE.into()), members, alternatives: Vec::new() }];
    }
    found
}

/// The factors that tell experiments apart, each with its values. Of several that say the same, the first.
pub fn telling_factors(experiments: &[Experiment<'_>]) -> Vec<(Name, Vec<Name>)> {
    let of_family = |family: Vec<&Experiment<'_>>| {
        let mut classes = Classes::one(family.len());
        Family::of(family).columns.into_iter().filter(|column| classes.divide(column)).collect_vec()
    };
    let columns = in_groups(experiments, |experiment| &experiment.runs[0].format).into_iter().flat_map(of_family);
    let values = |columns: Vec<Column>| {
        let values = columns.iter().flat_map(|column| column.values.iter().flatten()).filter(|value| !value.is_empty());
        (columns[0].name.clone(), values.unique().cloned().sorted_by(|a, b| natord::compare(a, b)).collect())
    };
    in_groups(columns, |column| column.name.clone()).into_iter().map(values).collect()
}
