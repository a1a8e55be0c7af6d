//! How busy a coupled run keeps each group of its ranks.

use itertools::Itertools;
use laggard_model::{Component, Run, Timer};

use crate::basis::RunTimes;

/// Neighbouring ranks that run the same components, which take turns on them.
#[derive(Clone, Debug)]
pub struct RankGroup<'a> {
    pub first: u32,
    pub count: u32,
    /// The longest first.
    pub components: Vec<&'a Component>,
    /// The sum of the components' mean times.
    pub busy: f64,
}

pub fn time_of(component: &Component) -> f64 {
    component.mean.or(component.seconds).unwrap_or(0.0)
}

/// Its first rank, and the one after its last.
pub fn span(component: &Component) -> Option<(u32, u32)> {
    let first = component.root_rank.or(component.likely_root).filter(|_| component.stride.is_none_or(|s| s == 1))?;
    Some((first, first.checked_add(component.tasks?)?))
}

/// Empty unless the place of every component that takes more than 2% of the run is known.
pub fn groups(run: &Run) -> Vec<RankGroup<'_>> {
    let (Some(ranks), Some(time)) = (run.ranks, RunTimes::of(run).known()) else { return Vec::new() };
    let working = run.coupling.components.iter().filter(|component| time_of(component) > 0.001 * time);
    let working = working.sorted_by(|a, b| time_of(b).total_cmp(&time_of(a))).collect_vec();
    if working.is_empty()
        || working.iter().any(|component| span(component).is_none() && time_of(component) > 0.02 * time)
    {
        return Vec::new();
    }
    let edges = working.iter().filter_map(|component| span(component)).flat_map(|(first, end)| [first, end]);
    let group = |(first, end): (u32, u32)| {
        let covers = |component: &&Component| span(component).is_some_and(|span| span.0 <= first && end <= span.1);
        let components = working.iter().copied().filter(covers).collect_vec();
        let busy = components.iter().map(|component| time_of(component)).sum::<f64>().min(time);
        RankGroup { first, count: end - first, components, busy }
    };
    edges.chain([0, ranks]).sorted().dedup().tuple_windows().map(group).collect()
}

/// Whether a timer's slowest rank has so much less to do than the busiest ranks that it reaches the
/// timer early, and spends `excess` there only in waiting for them.
pub fn arrives_early(groups: &[RankGroup<'_>], timer: &Timer, excess: f64) -> bool {
    let own = timer
        .max_rank()
        .and_then(|rank| groups.iter().find(|group| (group.first..group.first + group.count).contains(&rank)));
    own.is_some_and(|own| groups.iter().any(|group| group.busy - own.busy > 0.5 * excess))
}

impl RankGroup<'_> {
    /// Rank-seconds that it lacks to be busy for `time`.
    pub fn wasted(&self, time: f64) -> f64 {
        f64::from(self.count) * (time - self.busy)
    }
}

pub fn busiest<'g, 'a>(groups: &'g [RankGroup<'a>]) -> Option<&'g RankGroup<'a>> {
    groups.iter().max_by(|a, b| a.busy.total_cmp(&b.busy))
}
