//! Where one timer is in each of the runs that have it.

use std::ops::Range;

use laggard_model::TimerId;

/// Runs in a row that list the timer in the same place.
#[derive(Clone)]
struct Stretch {
    runs: Range<u32>,
    id: u32,
}

/// Unlike runs share few timers, and like ones list them in the same order. Either way this is far smaller than an
/// entry for each run.
#[derive(Clone, Default)]
pub struct Occurrences {
    /// In the order of the runs.
    stretches: Vec<Stretch>,
    count: usize,
}

impl Occurrences {
    /// `run` must come after those that it has.
    pub fn push(&mut self, run: usize, id: TimerId) {
        let (run, id) = (run as u32, id as u32);
        match self.stretches.last_mut() {
            Some(last) if last.runs.end == run && last.id == id => last.runs.end += 1,
            _ => self.stretches.push(Stretch { runs: run..run + 1, id }),
        }
        self.count += 1;
    }

    /// `other` must have none of its runs.
    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.stretches.extend(other.stretches);
        self.stretches.sort_by_key(|stretch| stretch.runs.start);
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// How many stretches end before `run`.
    fn before(&self, run: usize) -> usize {
        self.stretches.partition_point(|stretch| stretch.runs.end as usize <= run)
    }

    pub fn get(&self, run: usize) -> Option<TimerId> {
        let stretch = self.stretches.get(self.before(run))?;
        (stretch.runs.start as usize <= run).then_some(stretch.id as usize)
    }

    /// Those of `runs` that have the timer, each with its place.
    pub fn among(&self, runs: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, TimerId)> {
        let later = &self.stretches[self.before(runs.start)..];
        let meeting = &later[..later.partition_point(|stretch| (stretch.runs.start as usize) < runs.end)];
        meeting.iter().flat_map(move |stretch| {
            let shared = runs.start.max(stretch.runs.start as usize)..runs.end.min(stretch.runs.end as usize);
            shared.map(|run| (run, stretch.id as usize))
        })
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = (usize, TimerId)> {
        self.among(0..usize::MAX)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn it_answers_like_a_list_by_run() {
        let ids = [None, Some(4), Some(4), Some(4), Some(2), None, Some(2), Some(2)];
        let listed = |runs: Range<usize>| runs.filter_map(|run| Some((run, ids[run]?))).collect_vec();
        let (mut early, mut late) = (Occurrences::default(), Occurrences::default());
        listed(0..3).into_iter().for_each(|(run, id)| early.push(run, id));
        listed(3..8).into_iter().for_each(|(run, id)| late.push(run, id));
        late.merge(early);
        assert_eq!((late.count(), late.all().collect_vec()), (6, listed(0..8)));
        assert!((0..8).map(|run| late.get(run)).eq(ids));
        for (start, end) in (0..=8).cartesian_product(0..=8) {
            assert_eq!(late.among(start..end).collect_vec(), listed(start..end));
        }
    }
}
