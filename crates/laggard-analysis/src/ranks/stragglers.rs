//! The ranks and nodes that stand out, judged by medians so that they do not hide one another.

use itertools::Itertools;
use laggard_model::{Kind, Name};
use laggard_page::TimeUnit;

use super::spread::{Spread, Value, typical};
use crate::findings::{Claim, Proposal};

pub const REBALANCE: &str = "Try another decomposition, or finer pieces of work.";

pub fn straggler_advice(rank: u32) -> &'static str {
    match rank {
        0 => "Look for set-up or output that rank 0 does alone, and share it.",
        _ => "If it follows the rank to another node, give it less work; if not, suspect the node.",
    }
}

/// A smaller share of the run is not worth a user's attention.
const LEAST_SHARE: f64 = 0.03;
/// Turns a median absolute deviation into the standard deviation of normal noise.
const DEVIATIONS_PER_MAD: f64 = 1.4826;
const MOST_NAMED: usize = 4;

pub struct Outlier {
    pub value: Value,
    /// Work beyond the typical rank's: below 0 for a rank that idles.
    pub excess: f64,
    pub on_slow_node: bool,
}

pub struct Node {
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
    pub nodes: Vec<Node>,
    /// The rank with the most work, and how far above the mean that is.
    pub busiest: Option<(Value, f64)>,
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
        let least = LEAST_SHARE * spread.span();
        // Nobody can have waited in a timed call for a rank that made none.
        let calls = spread.run.usage.calls.as_ref().filter(|_| spread.timer.is_none());
        let takes_part =
            |value: &Value| value.time > 0.0 || calls.is_none_or(|calls| calls.of_rank(value.rank).is_some());
        let values = spread.values.iter().copied().filter(takes_part).collect_vec();
        let works = values.iter().map(|value| value.work).collect_vec();
        let (middle, noise) = norm(&works);
        let nodes = nodes(spread, &values, least);
        let slow_hosts = nodes.iter().filter(|node| node.is_slow).map(|node| &node.host).collect_vec();
        let outliers = values.iter().filter(|value| (value.work - middle).abs() > noise.max(least)).map(|&value| {
            let host = spread.run.usage.host(value.rank);
            let on_slow_node = host.is_some_and(|host| slow_hosts.contains(&&host));
            Outlier { value, excess: value.work - middle, on_slow_node }
        });
        let outliers = outliers.sorted_by(|a, b| b.excess.total_cmp(&a.excess)).collect();
        let mean = works.iter().sum::<f64>() / works.len() as f64;
        let busiest =
            values.iter().rev().max_by(|a, b| a.work.total_cmp(&b.work)).map(|&value| (value, value.work - mean));
        Self { outliers, nodes, busiest }
    }

    /// What each costs is the time by which it is behind, so the costs overlap.
    pub fn proposals(&self, spread: &Spread<'_>, unit: TimeUnit) -> Vec<Proposal> {
        let amount = |seconds: f64| unit.format(seconds);
        let doing = match spread.timer {
            None => "longer outside MPI".to_owned(),
            Some(_) if spread.is_waiting => format!("less in {}", spread.name),
            Some(_) => format!("longer in {}", spread.name),
        };
        let on_host =
            |rank| spread.run.usage.host(rank).filter(|_| self.nodes.len() > 1).map(|host| format!(" on {host}"));
        let named = |rank| format!("{rank}{}", on_host(rank).unwrap_or_default());
        // Only time in MPI shows that a rank did wait.
        let wait = if spread.is_waiting { "wait" } else { "probably wait" };
        let mut findings = Vec::new();
        let slow_nodes = self.nodes.iter().filter(|node| node.is_slow).collect_vec();
        if let Some(worst) = slow_nodes.first() {
            let names = list(slow_nodes.iter().map(|node| node.host.to_string()));
            let (subject, whose) = match slow_nodes.len() {
                1 => (format!("Node {names} is"), "its ranks spend"),
                _ => (format!("Nodes {names} are"), "their ranks spend up to"),
            };
            let text = format!(
                "{subject} slow as a whole: {whose} {} {doing} than those of other nodes, which {wait} for them.",
                amount(worst.excess)
            );
            findings.push(Proposal::new(
                "slow node",
                worst.excess,
                text,
                "Try another run without it; suspect the hardware, the placement, or work that only these ranks do.",
            ));
        }
        let slow = self.outliers.iter().filter(|outlier| outlier.excess > 0.0 && !outlier.on_slow_node).collect_vec();
        if let Some(worst) = slow.first() {
            let (rank, behind) = (worst.value.rank, amount(worst.excess));
            let nature = if rank == 0 { "load imbalance, or serial work" } else { "load imbalance" };
            let text = match slow.len() {
                1 => format!(
                    "The other ranks {wait} for rank {}: it spends {behind} {doing} than the typical rank ({nature}).",
                    named(rank)
                ),
                _ => format!(
                    "The other ranks {wait} for ranks {}. The slowest, rank {}, spends {behind} {doing} than the typical rank.",
                    list(slow.iter().map(|outlier| outlier.value.rank.to_string())),
                    named(rank)
                ),
            };
            findings.push(Proposal::new("straggler", worst.excess, text, straggler_advice(rank)));
        }
        let uneven = self.busiest.filter(|(_, lead)| findings.is_empty() && *lead > LEAST_SHARE * spread.span());
        findings.extend(uneven.map(|(value, lead)| {
            let text = format!(
                "The load is uneven, though no rank is far slower than the rest. The others {wait} most for rank {}, \
                 which spends {} {doing} than the mean.",
                named(value.rank),
                amount(lead)
            );
            Proposal::new("imbalance", lead, text, REBALANCE)
        }));
        let timer = spread.part.zip(spread.timer).map(|(part, id)| &part.timers[id]);
        let claim = |proposal: Proposal| match timer {
            Some(timer) if timer.kind == Kind::Io => {
                proposal.claiming(Claim::Transfers).claiming(Claim::Metadata).about(timer)
            }
            Some(timer) => proposal.about(timer),
            None => proposal,
        };
        findings.into_iter().map(|proposal| claim(proposal.claiming(Claim::Waiting))).collect()
    }
}

/// Such as `1, 2, 3, 4 and 9 more`.
pub fn list(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().checked_sub(MOST_NAMED).filter(|&more| more > 0).map(|more| format!("{more} more"));
    let mut names = names.take(MOST_NAMED).chain(more).collect_vec();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

fn nodes(spread: &Spread<'_>, values: &[Value], least: f64) -> Vec<Node> {
    let hosts = values.iter().filter_map(|value| Some((spread.run.usage.of_rank(value.rank)?.host.as_ref()?, value)));
    let hosts = hosts.sorted_by_key(|(host, _)| *host).collect_vec();
    let (mut nodes, mut scatter) = (Vec::new(), Vec::new());
    for ranks in hosts.chunk_by(|a, b| a.0 == b.0) {
        let work = typical(ranks.iter().map(|(_, value)| value.work));
        scatter.extend(ranks.iter().map(|(_, value)| (value.work - work).abs()));
        let time = ranks.iter().find(|(_, value)| value.work == work).map_or(0.0, |(_, value)| value.time);
        nodes.push(Node { host: ranks[0].0.clone(), ranks: ranks.len(), time, excess: work, is_slow: false });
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

#[cfg(test)]
mod tests {
    use laggard_model::{RankTime, Run};

    use crate::ranks::proposals;

    /// A run of 100 s with 16 ranks to a node, whose work is 50 s, up to 2 s of noise, and `extra`.
    fn found(ranks: u32, extra: impl Fn(u32) -> f64) -> Vec<(&'static str, String)> {
        let mut run = Run { elapsed: Some(100.0), ..Run::new("test", "test") };
        run.usage.ranks.extend((0..ranks).map(|rank| {
            let work = 50.0 + f64::from(rank * 7919 % 101) / 50.0 + extra(rank);
            let host = Some(format!("n{}", rank / 16).into());
            RankTime { rank, host, elapsed: None, mpi: Some(100.0 - work), useful: Some(work) }
        }));
        proposals(&run, Default::default()).into_iter().map(|found| (found.finding.kind, found.finding.text)).collect()
    }

    #[test]
    fn noise_is_no_finding() {
        [1, 2, 64, 20_000].into_iter().for_each(|ranks| assert_eq!(found(ranks, |_| 0.0), []));
    }

    #[test]
    fn a_slow_node_is_one_finding_even_if_it_is_half_the_job() {
        for ranks in [32, 1024] {
            let [(kind, text)] = &found(ranks, |rank| if rank / 16 == 1 { 10.0 } else { 0.0 })[..] else { panic!() };
            assert!(*kind == "slow node" && text.starts_with("Node n1 is"), "{text}");
        }
    }

    #[test]
    fn one_slow_rank_does_not_make_its_node_slow() {
        let [(kind, text)] = &found(1024, |rank| if rank == 700 { 10.0 } else { 0.0 })[..] else { panic!() };
        assert!(*kind == "straggler" && text.contains("rank 700 on n43"), "{text}");
    }

    #[test]
    fn a_slope_is_imbalance_without_a_straggler() {
        let [(kind, _)] = &found(1024, |rank| f64::from(rank) / 30.0)[..] else { panic!() };
        assert_eq!(*kind, "imbalance");
    }
}
