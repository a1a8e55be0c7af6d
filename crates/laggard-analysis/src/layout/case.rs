//! The runs that a layout can be worked out from: those of one case, whose components' times can be believed.

use itertools::Itertools;
use laggard_catalog::{UnlikeFactor, factors};
use laggard_model::{CriticalPath, FactorOrigin, Member, Run};

use crate::basis::{self, Basis};
use crate::{Error, NoLayout, Notice, Omission, Result, Use, policy};

/// No change of layout makes a component's time go with its tasks to a power outside these,
const SLOPES: [f64; 2] = [-1.3, -0.25];
/// give or take this factor.
const NOISE: f64 = 1.25;

pub struct Measured<'a> {
    pub run: &'a Run,
    pub path: CriticalPath<'a>,
    /// Brings its times to the first run's length.
    pub stretch: f64,
    pub ranks: u32,
}

impl<'a> Measured<'a> {
    fn of(run: &'a Run) -> std::result::Result<Self, NoLayout> {
        let path = CriticalPath::of(run).ok_or(NoLayout::NoComponents)?;
        let is_large = |member: &&Member<'_>| member.seconds >= policy::LEAST_SHARE * path.run_time;
        if !run.complete {
            Err(NoLayout::Incomplete)
        } else if run.known.sequence(run).is_none() {
            Err(NoLayout::UnknownDriver)
        } else if let Some(member) = path.members.iter().filter(is_large).find(|it| it.working_tasks().is_none()) {
            Err(NoLayout::UnknownTasks(member.component.name.clone()))
        } else if !path.is_credible() {
            Err(NoLayout::MostlyWaiting { path: path.length(), run: path.run_time })
        } else {
            let ranks = run.ranks.ok_or_else(|| NoLayout::UnknownTasks("the job".into()))?;
            Ok(Self { run, path, stretch: 1.0, ranks })
        }
    }

    pub fn time(&self) -> f64 {
        self.path.run_time * self.stretch
    }

    /// The same for runs on one layout.
    pub fn layout_key(&self) -> Vec<(&str, Option<u32>, Option<u32>)> {
        let members =
            self.path.members.iter().map(|it| (&*it.component.name, it.component.tasks, it.component.root_rank));
        members.sorted().chain([("", Some(self.ranks), None)]).collect()
    }

    /// Whether its longest component's time can be that of `other`'s, on another layout.
    fn may_be_case_of(&self, other: &Self) -> bool {
        let own = &self.path.members[0];
        let Some((theirs, tasks)) =
            other.path.member(&own.component.name).and_then(|it| Some((it, it.working_tasks()?)))
        else {
            return false;
        };
        let more = f64::from(own.working_tasks().unwrap_or(tasks)) / f64::from(tasks);
        let ratio = own.seconds * self.stretch / (theirs.seconds * other.stretch);
        let [a, b] = SLOPES.map(|slope| more.powf(slope));
        (a.min(b) / NOISE..=a.max(b) * NOISE).contains(&ratio)
    }
}

/// Layouts are tried in cases that are cloned under other names.
fn stated_difference(a: &Run, b: &Run) -> Option<UnlikeFactor> {
    let stated = a.factors.iter().filter(|factor| matches!(factor.origin, FactorOrigin::File(_)));
    let names = stated.map(|factor| &*factor.name).filter(|&name| name != factors::CASE_NAME);
    let of_model = |own: &laggard_model::Component| {
        let theirs = b.coupling.components.iter().find(|it| it.name == own.name)?;
        let values = [own.model.clone()?, theirs.model.clone()?];
        (values[0] != values[1]).then(|| UnlikeFactor { factor: own.name.clone(), values })
    };
    let named = names.chain([factors::THREADS]).find_map(|name| UnlikeFactor::of(name, a, b));
    named.or_else(|| a.coupling.components.iter().find_map(of_model))
}

fn any_difference(a: &Run, b: &Run) -> UnlikeFactor {
    let named = a.factors.iter().chain(&b.factors).find_map(|factor| UnlikeFactor::of(&factor.name, a, b));
    let values = [a, b].map(|run| run.experiment.clone().unwrap_or_default());
    named.unwrap_or(UnlikeFactor { factor: "experiment".into(), values })
}

/// Not empty. Runs that the user has pooled are of one case, whatever they look like.
pub fn measured<'a>(runs: &[&'a Run], notices: &mut Vec<Notice<'a>>) -> Result<'a, Vec<Measured<'a>>> {
    let (mut all, mut unfit): (Vec<_>, Vec<_>) =
        runs.iter().map(|&run| Measured::of(run).map_err(|cause| (run, cause))).partition_result();
    if all.is_empty() {
        let (run, cause) = unfit.swap_remove(unfit.iter().position(|it| it.1 != NoLayout::NoComponents).unwrap_or(0));
        return Err(Error::NoLayout(run, cause));
    }
    notices.extend(unfit.into_iter().map(|(run, cause)| Notice::LeftOut(run, Use::Layout, Omission::NoLayout(cause))));
    let of_experiments = all.iter().map(|it| it.run).unique_by(|run| &run.experiment).collect_vec();
    if let Some(unlike) = of_experiments.iter().tuple_combinations().find_map(|(a, b)| stated_difference(a, b)) {
        return Err(Error::SeveralCases(unlike));
    }
    let longest = all.iter().max_by(|a, b| a.time().total_cmp(&b.time())).map_or(all[0].run, |it| it.run);
    let brief = all.extract_if(.., |it| basis::are_too_unlike(longest, it.run));
    notices.extend(brief.map(|it| Notice::LeftOut(it.run, Use::Layout, Omission::NoLayout(NoLayout::UnlikeLength))));
    if all.len() > 1 {
        let basis = Basis::new(all.iter().map(|it| it.run).collect(), &basis::Options::default())?;
        all.iter_mut().enumerate().for_each(|(at, measured)| measured.stretch = basis.stretch(at));
    }
    let mut by_size = all.iter().sorted_by_key(|it| it.path.members[0].working_tasks()).tuple_windows();
    let is_unlike = |(a, b): &(&Measured<'_>, &Measured<'_>)| {
        a.run.experiment != b.run.experiment && !(a.may_be_case_of(b) && b.may_be_case_of(a))
    };
    if let Some((a, b)) = by_size.find(is_unlike) {
        return Err(Error::SeveralCases(any_difference(a.run, b.run)));
    }
    notices
        .extend(of_experiments.get(1).map(|other| Notice::TakenForOneCase(any_difference(of_experiments[0], other))));
    Ok(all)
}
