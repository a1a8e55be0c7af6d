//! The one time by which a run's ranks are compared.

use itertools::Itertools;
use laggard_model::{Kind, Name, Part, Run, Timer, TimerId};

/// A timer inside another is the better lead if it has this much of the outer one's excess.
pub const MOST_OF_THE_EXCESS: f64 = 0.8;

#[derive(Clone, Copy)]
pub struct Value {
    pub rank: u32,
    pub time: f64,
    /// Larger for a rank that the others wait for. Only differences mean anything.
    pub work: f64,
}

pub struct Spread<'a> {
    pub run: &'a Run,
    /// The part that has timers by rank, if any does.
    pub part: Option<&'a Part>,
    /// None for MPI time.
    pub timer: Option<TimerId>,
    pub name: Name,
    /// The time is spent waiting, so the rank with the least is the slow one.
    pub is_waiting: bool,
    /// Sorted by rank, and never empty.
    pub values: Vec<Value>,
}

/// A rank that is shown in full.
pub struct Pick {
    pub role: &'static str,
    pub rank: u32,
    pub time: f64,
    /// None if `time` is MPI time.
    pub timer: Option<Name>,
}

pub fn is_waiting(timer: &Timer) -> bool {
    matches!(timer.kind, Kind::Mpi | Kind::Wait)
}

/// Whether the timer is all of a rank's MPI time.
pub fn is_all_mpi(run: &Run, part: &Part, id: TimerId) -> bool {
    let may_be = |id: TimerId| matches!(part.timers[id].kind, Kind::Umbrella | Kind::Mpi) && part.whole != Some(id);
    let measures_mpi = run.usage.summary.is_some() || !run.usage.ranks.is_empty();
    measures_mpi && may_be(id) && !part.timers[id].parent.is_some_and(may_be)
}

/// Each rank's slowest thread.
pub fn by_rank(timer: &Timer) -> impl Iterator<Item = (u32, f64)> {
    let ranks = timer.samples.chunk_by(|a, b| a.rank == b.rank);
    ranks.map(|threads| (threads[0].rank, threads.iter().map(|thread| thread.time).fold(f64::MIN, f64::max)))
}

/// The lower of two middle values, so that of two ranks or nodes the faster is the norm. 0 if there are none.
pub fn typical(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = values.into_iter().collect_vec();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by(last / 2, f64::total_cmp).1
}

impl<'a> Spread<'a> {
    /// By the timer called `wanted`, else by MPI time, else by the timer that most sets a rank apart.
    pub fn of(run: &'a Run, wanted: Option<&str>) -> Option<Self> {
        let has_ranks = |timer: &Timer| by_rank(timer).nth(1).is_some();
        let part = run.parts.iter().find(|part| part.timers.iter().any(has_ranks));
        let part = part.or_else(|| run.parts.iter().find(|part| part.timers.iter().any(|t| !t.samples.is_empty())));
        let with_mpi = || run.usage.ranks.iter().filter_map(|rank| Some((rank, rank.mpi?)));
        if wanted.is_none() && with_mpi().next().is_some() {
            // Ranks can end at different times, so the time outside MPI says more where it is known.
            let has_useful = with_mpi().all(|(rank, _)| rank.useful.is_some());
            let values = with_mpi().map(|(rank, time)| Value {
                rank: rank.rank,
                time,
                work: rank.useful.filter(|_| has_useful).unwrap_or(-time),
            });
            let (name, values) = ("MPI time".into(), values.collect());
            return Some(Self { run, part, timer: None, name, is_waiting: true, values });
        }
        let id = match wanted {
            Some(name) => part?.find_by_name_or_path(name)?,
            None => most_uneven(part?)?,
        };
        let timer = &part?.timers[id];
        let is_waiting = is_waiting(timer) || is_all_mpi(run, part?, id);
        let values =
            by_rank(timer).map(|(rank, time)| Value { rank, time, work: if is_waiting { -time } else { time } });
        let spread =
            Self { run, part, timer: Some(id), name: timer.name.clone(), is_waiting, values: values.collect() };
        Some(spread).filter(|spread| !spread.values.is_empty())
    }

    /// False for the trees of a few ranks, if a summary of all ranks stands beside them.
    pub fn speaks_for_the_run(&self) -> bool {
        let summarises = |timer: &Timer| timer.gap.is_none() && timer.max_rank.is_some();
        let has_summary = self.run.main().is_some_and(|part| part.timers.iter().any(summarises));
        let sampled = self.part.into_iter().flat_map(|part| &part.timers).map(|timer| by_rank(timer).count());
        let has_most = |ranks: u32| 2 * sampled.max().unwrap_or(0) > ranks as usize;
        self.timer.is_none() || !has_summary || self.run.ranks.is_some_and(has_most)
    }

    /// The time that differences are measured against.
    pub fn span(&self) -> f64 {
        let outermost = || self.part.into_iter().flat_map(|part| &part.timers).filter_map(|timer| timer.max);
        let longest = self.values.iter().map(|value| value.time).fold(0.0, f64::max);
        self.run.elapsed.unwrap_or_else(|| outermost().fold(0.0, f64::max)).max(longest)
    }

    /// The ranks with the most time, the least and the nearest to the mean, then those asked for.
    /// A tie goes to the lowest rank.
    pub fn picks(&self, asked: &[u32]) -> Result<Vec<Pick>, String> {
        let mean = self.values.iter().map(|value| value.time).sum::<f64>() / self.values.len() as f64;
        let least = |key: &dyn Fn(f64) -> f64| self.values.iter().min_by(|a, b| key(a.time).total_cmp(&key(b.time)));
        let chosen = [("max", least(&|t| -t)), ("min", least(&|t| t)), ("mean", least(&|t| (t - mean).abs()))];
        let mut chosen = chosen.into_iter().filter_map(|(role, value)| Some((role, value?))).collect_vec();
        for rank in asked.iter().unique() {
            let at = self.values.binary_search_by_key(rank, |value| value.rank).map_err(|_| {
                let (first, last) = (self.values[0].rank, self.values[self.values.len() - 1].rank);
                format!(
                    "it has no {} for rank {rank}; it has {} ranks, from {first} to {last}",
                    self.name,
                    self.values.len()
                )
            })?;
            chosen.push(("asked", &self.values[at]));
        }
        let timer = self.timer.map(|_| self.name.clone());
        Ok(chosen
            .into_iter()
            .map(|(role, v)| Pick { role, rank: v.rank, time: v.time, timer: timer.clone() })
            .collect())
    }
}

/// The timer in which the slowest rank is furthest above the typical one, or the one inside it that explains that.
fn most_uneven(part: &Part) -> Option<TimerId> {
    let excess = |timer: &Timer| {
        let times = by_rank(timer).map(|(_, time)| time).collect_vec();
        let longest = times.iter().copied().reduce(f64::max).filter(|_| !is_waiting(timer))?;
        Some((times.len() > 1, longest - typical(times)))
    };
    let excesses = part.timers.iter().map(excess).collect_vec();
    let largest = |ids: &mut dyn DoubleEndedIterator<Item = TimerId>| {
        ids.rev()
            .filter_map(|id| Some((id, excesses[id]?)))
            .max_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
    };
    let (mut id, (_, outer)) = largest(&mut (0..part.timers.len()))?;
    let children = part.children();
    while let Some((inner, (_, excess))) = largest(&mut children[id].iter().copied())
        && excess > MOST_OF_THE_EXCESS * outer
    {
        id = inner;
    }
    Some(id)
}
