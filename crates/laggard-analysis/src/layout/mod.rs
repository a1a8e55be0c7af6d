//! How many ranks each component of a coupled model should get.

mod adviser;
mod allowed;
mod case;
mod curve;
mod model;
mod search;

use itertools::Itertools;
use laggard_model::{Component, LayoutSettings, Name, Phrase, Run, TaskLimit};

use self::adviser::Adviser;
pub use self::model::LeftOut;
use self::model::Model;
use crate::predict::Estimate;
use crate::{Error, NoAdvice, Notice, Result};

/// The table of other sizes has these multiples of the advised one.
const OTHER_SIZES: [f64; 6] = [0.25, 0.5, 0.75, 1.5, 2.0, 4.0];

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The advice is for the first, and the others are tabled. Without any, the largest run's.
    pub nodes: Vec<u32>,
    pub ranks_per_node: Option<u32>,
    /// In simulated years a day. The advice is for the fewest nodes that reach it.
    pub throughput: Option<f64>,
    /// They take the place of what is known of their components.
    pub limits: Vec<TaskLimit>,
    /// A layout to predict, as each component's name, tasks and root rank.
    pub own: Vec<(Name, u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Advised,
    Own,
    /// The best at another size.
    Other,
    Measured,
}

/// Times are those of the run loop, at the first run's length.
#[derive(Clone, Debug)]
pub struct Layout {
    pub kind: Kind,
    /// The longest first. One that takes no time has no `seconds`.
    pub components: Vec<Component>,
    pub ranks: u32,
    pub nodes: Option<u32>,
    pub time: Estimate,
    /// In simulated years a day.
    pub throughput: Option<Estimate>,
    /// In core-hours a simulated year.
    pub cost: Option<f64>,
    /// It is advised as one of the runs had it.
    pub has_run: bool,
}

/// How well the model describes one run.
pub struct Fit<'a> {
    pub run: &'a Run,
    pub layout: Layout,
    /// The critical path through its own components' times.
    pub path: f64,
    pub fits: bool,
    pub left_out: Option<LeftOut>,
    /// The components whose slowest rank's time is mostly waiting, so that a lesser time was taken.
    pub waiting: Vec<Name>,
}

pub struct Advice<'a> {
    /// The run whose threads, strides and models the layouts keep.
    pub base: &'a Run,
    /// The run whose length the times are at.
    pub first: &'a Run,
    pub settings: Option<LayoutSettings>,
    pub advised: Layout,
    /// The nodes that were asked for, or that the base run has.
    pub offered_nodes: Option<u32>,
    /// The base run's ranks beyond its last component that takes time.
    pub ranks_of_stubs: u32,
    /// Nodes are given back since more would gain little.
    pub is_saturated: bool,
    /// For a wanted throughput: the smallest layout whose whole range reaches it.
    pub safe: Option<Layout>,
    pub own: Option<Layout>,
    /// The smallest first.
    pub others: Vec<Layout>,
    pub fits: Vec<Fit<'a>>,
    /// What a component's advised count needs, where it has not been run.
    pub checks: Vec<(Name, Phrase)>,
    /// The components that may not fit in memory, with the fewest tasks that they have run on.
    pub cramped: Vec<(Name, u32)>,
    /// Why a component has no more tasks than it has.
    pub bounds: Vec<(Name, Phrase)>,
}

impl<'a> Advice<'a> {
    /// The quickest run up to the size that is advised or offered, or up to the measured size that is nearest to that.
    pub fn rival(&self) -> &Fit<'a> {
        let own = self.offered_nodes.unwrap_or(self.advised.ranks + self.ranks_of_stubs);
        let size =
            |fit: &Fit<'_>| fit.layout.nodes.filter(|_| self.offered_nodes.is_some()).unwrap_or(fit.layout.ranks);
        let distance = |other: &u32| (f64::from(*other) / f64::from(own)).ln().abs();
        let nearest = self.fits.iter().map(size).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let no_larger = self.fits.iter().filter(|fit| Some(size(fit)) <= nearest.max(Some(own)));
        no_larger.min_by(|a, b| a.layout.time.time.total_cmp(&b.layout.time.time)).expect("there is a run")
    }

    /// Whether there are components to share the ranks between.
    pub fn is_coupled(&self) -> bool {
        let least = crate::policy::LEAST_SHARE * self.advised.time.time;
        self.advised.components.iter().filter(|it| it.seconds > Some(least)).count() > 1
    }

    /// The share by which a layout's throughput is above the rival's.
    pub fn gain(&self, layout: &Layout) -> f64 {
        self.rival().layout.time.time / layout.time.time - 1.0
    }
}

/// The fewest nodes whose best layout `is_enough`. Otherwise the throughput and nodes beyond which none gains.
fn fewest_nodes(
    adviser: &Adviser<'_>,
    per_node: u32,
    is_enough: impl Fn(&Layout) -> bool,
) -> std::result::Result<Layout, NoAdvice> {
    let on = |nodes: u32| adviser.best(nodes * per_node);
    let (mut low, mut high, mut largest) = (0, 1, None);
    let mut enough = loop {
        if u64::from(high) * u64::from(per_node) > laggard_model::MOST_RANKS.into() {
            return Err(NoAdvice::OutOfReach(largest));
        }
        match on(high) {
            Some(layout) if is_enough(&layout) => break layout,
            Some(layout) => {
                let reached = layout.throughput.map(|years| years.time).zip(layout.nodes);
                largest = reached.filter(|new| largest.is_none_or(|(years, _)| new.0 > 1.01 * years)).or(largest);
            }
            None => {}
        }
        (low, high) = (high, 2 * high);
    };
    while high - low > 1 {
        let middle = low.midpoint(high);
        match on(middle).filter(&is_enough) {
            Some(layout) => (high, enough) = (middle, layout),
            None => low = middle,
        }
    }
    Ok(enough)
}

pub fn layout<'a>(
    runs: impl IntoIterator<Item = &'a Run>,
    options: &Options,
    notices: &mut Vec<Notice<'a>>,
) -> Result<'a, Advice<'a>> {
    let measured = case::measured(&runs.into_iter().collect_vec(), notices)?;
    let (model, left_out) = Model::fit(&measured);
    let base = measured
        .iter()
        .max_by(|a, b| a.ranks.cmp(&b.ranks).then(b.time().total_cmp(&a.time())))
        .expect("there is a run");
    let adviser = Adviser::new(&measured, base, &model, options).map_err(Error::NoAdvice)?;
    let per_node = || adviser.ranks_per_node.ok_or(Error::NoAdvice(NoAdvice::UnknownNodeSize));
    let on_nodes = |nodes: u32| {
        let ranks = nodes.checked_mul(per_node()?).filter(|&ranks| ranks <= laggard_model::MOST_RANKS);
        let ranks = ranks.ok_or(Error::NoAdvice(NoAdvice::TooManyRanks))?;
        adviser.best(ranks).ok_or(Error::NoAdvice(NoAdvice::NoRoom(ranks)))
    };
    let (mut safe, working_ranks) = (None, adviser.working_ranks());
    let advised = match (options.throughput, options.nodes.first()) {
        (Some(wanted), _) => {
            measured[0].run.simulated_days.ok_or(Error::NoAdvice(NoAdvice::UnknownLength))?;
            let reaching = |years: fn(Estimate) -> f64| {
                Ok(fewest_nodes(&adviser, per_node()?, |it| it.throughput.map(years) >= Some(wanted)))
            };
            safe = reaching(|years| years.low)?.ok();
            reaching(|years| years.time)?.map_err(Error::NoAdvice)?
        }
        (None, Some(&nodes)) => on_nodes(nodes)?,
        (None, None) => adviser.best(working_ranks).ok_or(Error::NoAdvice(NoAdvice::NoRoom(working_ranks)))?,
    };
    let others: Vec<Layout> = match (&options.nodes[..], advised.nodes) {
        ([_, others @ ..], _) if !others.is_empty() => others.iter().map(|&nodes| on_nodes(nodes)).try_collect()?,
        (_, Some(nodes)) => {
            let sizes = OTHER_SIZES.map(|factor| (factor * f64::from(nodes)).round() as u32).into_iter().dedup();
            sizes
                .filter_map(|nodes| on_nodes(nodes).ok())
                .filter(|it| it.is_told() && it.nodes != Some(nodes))
                .collect()
        }
        _ => Vec::new(),
    };
    let others = others.into_iter().map(|it| Layout { kind: Kind::Other, ..it }).sorted_by_key(|it| it.ranks);
    let own = (!options.own.is_empty()).then(|| adviser.own(&options.own)).transpose().map_err(Error::NoAdvice)?;
    let asked = options.nodes.first().copied().filter(|_| options.throughput.is_none());
    let [checks, bounds] = adviser.remarks(&advised);
    Ok(Advice {
        base: base.run,
        first: measured[0].run,
        settings: base.run.known.sequence(base.run).and_then(|sequence| sequence.settings),
        offered_nodes: if options.throughput.is_some() {
            advised.nodes
        } else {
            asked.or(adviser.nodes_for(base.ranks))
        },
        ranks_of_stubs: base.ranks.saturating_sub(working_ranks),
        fits: measured.iter().zip(left_out).map(|(run, left_out)| adviser.fit(run, left_out)).collect(),
        others: others.dedup_by(|a, b| a.ranks == b.ranks).collect(),
        is_saturated: asked > adviser.nodes_for(adviser.most_ranks),
        cramped: adviser.cramped(&advised),
        safe: safe.filter(|it| it.nodes != advised.nodes),
        advised,
        own,
        checks,
        bounds,
    })
}

impl Layout {
    /// Whether its range is narrow enough to say anything.
    pub fn is_told(&self) -> bool {
        self.time.high <= crate::policy::WIDEST_LAYOUT_RANGE * self.time.low
    }
}
