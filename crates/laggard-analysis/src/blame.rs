//! Divides a change in a run's time among its timers, so that a ranking names causes.

use laggard_model::{Kind, Stat, Structure, Timer};

use crate::align::Aligned;
use crate::nesting;

/// How many seconds a timer gained, by each statistic that both sides have.
#[derive(Clone, Copy, Debug, Default)]
pub struct Growth {
    pub max: Option<f64>,
    pub mean: Option<f64>,
    pub min: Option<f64>,
    pub exclusive: Option<f64>,
}

impl Growth {
    pub fn from_fn(gain: impl Fn(Stat) -> Option<f64>) -> Self {
        Self { max: gain(Stat::Max), mean: gain(Stat::Mean), min: gain(Stat::Min), exclusive: gain(Stat::Exclusive) }
    }

    pub fn by(self, stat: Stat) -> Option<f64> {
        match stat {
            Stat::Max => self.max,
            Stat::Mean => self.mean,
            Stat::Min => self.min,
            Stat::Exclusive => self.exclusive,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Blame {
    /// The timer's gain, children included.
    pub seconds: f64,
    /// The statistic behind `seconds`.
    pub stat: Stat,
    /// The part that is neither in the timers nested in it nor waiting for other ranks.
    pub own: f64,
    /// The mean's gain outside the timers nested in it. In a tree, these add up to the root's.
    pub own_mean: f64,
    /// It grew because its ranks wait there for others.
    pub waits: bool,
}

impl Blame {
    /// Whether the change is in good part the timer's own, and not that of the timers in it or of a wait.
    pub fn is_cause(&self) -> bool {
        self.own != 0.0 && self.own.abs() >= 0.25 * self.seconds.abs()
    }
}

/// A timer may gain this much more than the whole run before its slowest rank is doubted.
const CREDIBLE: f64 = 1.25;

/// `growth` is by row, and `run_growth` is what the whole run gained.
pub fn assign(aligned: &Aligned<'_>, growth: &[Growth], run_growth: f64, stat: Stat) -> Vec<Option<Blame>> {
    let latest = |row: usize| aligned.rows[row].timers.iter().rev().flatten().next().copied();
    let mut in_children: Vec<Option<f64>> = vec![None; growth.len()];
    for (row, gain) in growth.iter().enumerate() {
        if let (Some(parent), Some(mean)) = (aligned.rows[row].parent, gain.mean) {
            *in_children[parent].get_or_insert(0.0) += mean * share_of_ranks(latest(row), latest(parent));
        }
    }
    infer_children(aligned, growth, &mut in_children);
    // Work with growth that goes the run's way, so that a speed-up is explained like a slowdown.
    let sign = if run_growth < 0.0 { -1.0 } else { 1.0 };
    let lesser = |a: f64, b: f64| {
        if a * b <= 0.0 {
            0.0
        } else if a.abs() < b.abs() {
            a
        } else {
            b
        }
    };
    let blame = |(row, gain): (usize, &Growth)| {
        // Ranks that gain more than the run did are off its critical path: they idle in this timer.
        let idles = stat == Stat::Max && sign * gain.max? > CREDIBLE * run_growth.abs();
        let stat =
            if idles && gain.mean.is_some_and(|mean| sign * mean < run_growth.abs()) { Stat::Mean } else { stat };
        let seconds = gain.by(stat)?;
        // Only means can be taken from one another; maxima belong to different ranks.
        let outside_children = in_children[row].zip(gain.mean).map(|(children, all)| all - children);
        // A flat list does not say what a timer's children are, but it may say what is left without them.
        let outside_children =
            gain.exclusive.filter(|_| !aligned.rows[row].part.structure.is_tree()).or(outside_children);
        let (own_mean, outside_children) =
            (outside_children.or(gain.mean).unwrap_or(seconds), outside_children.unwrap_or(seconds));
        let kind =
            if waits_for_another(aligned, growth, row, sign) { Kind::Wait } else { aligned.rows[row].first().kind };
        let own = match kind {
            Kind::Umbrella => 0.0,
            // The rank that is waited for does not wait, so what it pays is the true cost.
            Kind::Wait => lesser(outside_children, gain.min.unwrap_or(0.0)),
            // Ranks wait in MPI for the slowest, whose own time is blamed where it is spent.
            Kind::Mpi => lesser(outside_children, gain.mean.unwrap_or(seconds)),
            _ => outside_children,
        };
        Some(Blame { seconds, stat, own: lesser(own, seconds), own_mean, waits: kind == Kind::Wait })
    };
    growth.iter().enumerate().map(blame).collect()
}

/// Whether a timer's name suggests that ranks meet in it.
pub fn communicates(name: &str) -> bool {
    const STARTS: [&str; 9] = ["barrier", "wait", "sync", "halo", "mpi", "bcast", "recv", "gather", "scatter"];
    const ANYWHERE: [&str; 7] = ["exch", "reduce", "alltoall", "allgather", "globalsum", "reprosum", "communicat"];
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphabetic());
    let letters: String = words.clone().collect();
    words.any(|word| word == "comm" || STARTS.iter().any(|start| word.starts_with(start)))
        || ANYWHERE.iter().any(|part| letters.contains(part))
}

/// Most reports do not say which timers wait. One that does grows on every rank but the one that is
/// waited for, and that rank is the slowest in another timer, which grew by as much.
fn waits_for_another(aligned: &Aligned<'_>, growth: &[Growth], row: usize, sign: f64) -> bool {
    let slower = |row: usize| {
        let mut timers = aligned.rows[row].timers.iter().flatten();
        if sign > 0.0 { timers.next_back() } else { timers.next() }
    };
    let communicates = |row: usize| communicates(&aligned.rows[row].name);
    // The mean's gain over the maximum's: small for a straggler, and near 1 for those who wait for it.
    let breadth = |row: usize| growth[row].mean.zip(growth[row].max).map_or(1.0, |(mean, max)| mean / max);
    let Growth { mean: Some(mean), min: Some(min), .. } = growth[row] else { return false };
    let Some(awaited) = slower(row).and_then(|timer| timer.min_rank) else { return false };
    let is_awaited = |other: usize| {
        slower(other).is_some_and(|timer| timer.max_rank == Some(awaited) && timer.kind != Kind::Wait)
            && growth[other].max.is_some_and(|max| max / mean > 0.5 && breadth(other) < 0.95)
            && !communicates(other)
            && (communicates(row) || breadth(other) < breadth(row) - 0.3)
            && other != row
            && !aligned.ancestors(row).any(|outer| outer == other)
    };
    matches!(aligned.rows[row].first().kind, Kind::Unknown | Kind::Exchange)
        && sign * mean > 0.0
        && min / mean < 0.5
        && (0..growth.len()).any(is_awaited)
}

/// Where the input gives no nesting but an order of first use, fills in what that order implies.
fn infer_children(aligned: &Aligned<'_>, growth: &[Growth], in_children: &mut [Option<f64>]) {
    let listed = aligned.rows.iter().enumerate().filter(|(_, row)| row.part.structure == Structure::FirstUse);
    let listed = listed.filter_map(|(at, row)| {
        let mut timers = row.timers.iter().flatten().copied();
        let (first, last) = (timers.next()?, timers.next_back()?);
        Some((
            at,
            nesting::Row { timers: [first, last], change: growth[at].mean? * f64::from(last.ranks.unwrap_or(1)) },
        ))
    });
    let (positions, rows): (Vec<usize>, Vec<_>) = listed.unzip();
    for (start, &at) in positions.iter().enumerate() {
        let share = nesting::explained(&rows[start..]);
        if share > 0.0 {
            in_children[at] = growth[at].mean.map(|mean| share * mean);
        }
    }
}

/// A child that few ranks run adds little to its parent's mean.
fn share_of_ranks(child: Option<&Timer>, parent: Option<&Timer>) -> f64 {
    let parent_ranks = parent.filter(|parent| parent.gap.is_none()).and_then(|parent| parent.ranks);
    child.map_or(1.0, |child| child.share_of(parent_ranks))
}
