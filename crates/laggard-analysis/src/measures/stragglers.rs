//! The ranks and nodes that stand out, judged by medians so that they do not hide one another.

use itertools::Itertools;
use laggard_model::Name;
use laggard_model::statistics::lower_median;
use rustc_hash::FxHashSet;

use super::spread::{RankValue, Spread};
use crate::policy;

/// Turns a median absolute deviation into the standard deviation of normal noise.
const DEVIATIONS_PER_MAD: f64 = 1.4826;

#[derive(Clone, Copy, Debug)]
pub struct Outlier {
    pub value: RankValue,
    /// Work beyond the typical rank's: below 0 for a rank that idles.
    pub excess: f64,
    pub on_slow_node: bool,
}

#[derive(Clone, Debug)]
pub struct HostLoad {
    pub host: Name,
    pub ranks: usize,
    /// Of its typical rank.
    pub time: f64,
    /// Its typical rank's work beyond that on the typical node.
    pub excess: f64,
    pub is_slow: bool,
}

#[derive(Default)]
pub struct Stragglers {
    /// Slowest first, as are the nodes.
    pub outliers: Vec<Outlier>,
    pub nodes: Vec<HostLoad>,
    /// The rank with the most work, and how far above the mean that is.
    pub busiest: Option<(RankValue, f64)>,
}

fn typical(values: impl IntoIterator<Item = f64>) -> f64 {
    lower_median(values).unwrap_or(0.0)
}

/// The typical value, and how far from it noise alone is unlikely to put any of so many.
fn norm(values: &[f64]) -> (f64, f64) {
    let middle = typical(values.iter().copied());
    let deviation = DEVIATIONS_PER_MAD * typical(values.iter().map(|value| (value - middle).abs()));
    // The largest of n normal values is near sqrt(2 ln n) deviations out.
    (middle, deviation * ((2.0 * (values.len().max(1) as f64).ln()).sqrt() + 1.5))
}

impl Stragglers {
    pub fn of(spread: &Spread<'_>) -> Self {
        let least = policy::LEAST_LAG * spread.span;
        // Nobody can have waited in a timed call for a rank that made none.
        let calls = spread.run.usage.calls.as_ref().filter(|_| spread.timer.is_none());
        let takes_part =
            |value: &RankValue| value.time > 0.0 || calls.is_none_or(|calls| calls.of_rank(value.rank).is_some());
        let values = spread.values.iter().copied().filter(takes_part).collect_vec();
        let works = values.iter().map(|value| value.work).collect_vec();
        let (middle, noise) = norm(&works);
        let nodes = nodes(spread, &values, least);
        let slow_hosts = nodes.iter().filter(|node| node.is_slow).map(|node| &node.host).collect::<FxHashSet<_>>();
        let outliers = values.iter().filter(|value| (value.work - middle).abs() > noise.max(least)).map(|&value| {
            let host = spread.run.usage.host(value.rank);
            let on_slow_node = host.is_some_and(|host| slow_hosts.contains(&host));
            Outlier { value, excess: value.work - middle, on_slow_node }
        });
        let outliers = outliers.sorted_by(|a, b| b.excess.total_cmp(&a.excess)).collect();
        let mean = works.iter().sum::<f64>() / works.len() as f64;
        let busiest =
            values.iter().rev().max_by(|a, b| a.work.total_cmp(&b.work)).map(|&value| (value, value.work - mean));
        Self { outliers, nodes, busiest }
    }
}

fn nodes(spread: &Spread<'_>, values: &[RankValue], least: f64) -> Vec<HostLoad> {
    let hosts = values.iter().filter_map(|value| Some((spread.run.usage.of_rank(value.rank)?.host.as_ref()?, value)));
    let hosts = hosts.sorted_by_key(|(host, _)| *host).collect_vec();
    let (mut nodes, mut scatter) = (Vec::new(), Vec::new());
    for ranks in hosts.chunk_by(|a, b| a.0 == b.0) {
        let work = typical(ranks.iter().map(|(_, value)| value.work));
        scatter.extend(ranks.iter().map(|(_, value)| (value.work - work).abs()));
        let time = ranks.iter().find(|(_, value)| value.work == work).map_or(0.0, |(_, value)| value.time);
        nodes.push(HostLoad { host: ranks[0].0.clone(), ranks: ranks.len(), time, excess: work, is_slow: false });
    }
    let (middle, between) = norm(&nodes.iter().map(|node| node.excess).collect_vec());
    // With few nodes, only the scatter within them shows how much is noise.
    let threshold = least.max(between).max(2.0 * DEVIATIONS_PER_MAD * typical(scatter));
    for node in &mut nodes {
        node.excess -= middle;
        // A node with one rank cannot be told from that rank.
        node.is_slow = node.ranks > 1 && node.excess > threshold;
    }
    nodes.sort_by(|a, b| b.excess.total_cmp(&a.excess));
    nodes
}
