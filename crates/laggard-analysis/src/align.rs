//! Lines up the timers of several runs.

use std::collections::BTreeMap;

use itertools::Itertools;
use laggard_model::{Name, Part, Run, Timer, TimerId};
use rustc_hash::FxHashMap;

/// A name that is the start of another is taken for a cut copy of it from this many bytes.
const SHORTEST_CUT: usize = 30;

/// New names of timers, by their old ones.
pub type Renames = BTreeMap<String, String>;

/// One timer across the runs.
pub struct Row<'a> {
    pub name: Name,
    pub path: Name,
    /// Always an index into the same rows; the links form no cycle.
    pub parent: Option<usize>,
    /// Where it first occurs.
    pub part: &'a Part,
    pub id: TimerId,
    /// By run.
    pub timers: Vec<Option<&'a Timer>>,
    /// Its path in later runs, if it moved or its name changed.
    pub later_path: Option<Name>,
}

impl<'a> Row<'a> {
    pub fn first(&self) -> &'a Timer {
        &self.part.timers[self.id]
    }

    fn is_apart_from(&self, other: &Row<'_>) -> bool {
        self.timers.iter().zip(&other.timers).all(|(a, b)| a.is_none() || b.is_none())
    }
}

pub struct Aligned<'a> {
    pub rows: Vec<Row<'a>>,
}

/// The letters and digits of a name, without its detail level.
fn spelling(timer: &Timer) -> String {
    timer.plain_name().chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> Aligned<'a> {
    pub fn new(runs: &[&'a Run]) -> Self {
        Self::with_renames(runs, &Renames::new())
    }

    /// In true trees a timer is known by its path, and elsewhere by its name. Rows that print
    /// alike are matched in order.
    pub fn with_renames(runs: &[&'a Run], renames: &Renames) -> Self {
        let parts = || runs.iter().enumerate().filter_map(|(at, run)| Some((at, run.main()?)));
        let by_path = parts().all(|(_, part)| part.structure.goes_by_path());
        let mut aligned = Aligned { rows: Vec::new() };
        let mut rows_of_key: FxHashMap<(Option<usize>, &str), Vec<usize>> = FxHashMap::default();
        for (at, part) in parts() {
            let mut row_of_timer = vec![0; part.timers.len()];
            for id in part.outermost_first() {
                let timer = &part.timers[id];
                let name = renames.get(&*timer.name).map_or(&*timer.name, |name| name);
                let parent = timer.parent.map(|parent| row_of_timer[parent]);
                let alike = rows_of_key.entry((parent.filter(|_| by_path), name)).or_default();
                let row =
                    alike.iter().copied().find(|&row| aligned.rows[row].timers[at].is_none()).unwrap_or_else(|| {
                        let (name, path, timers) = (timer.name.clone(), part.path(id), vec![None; runs.len()]);
                        aligned.rows.push(Row { name, path, parent: None, part, id, timers, later_path: None });
                        alike.push(aligned.rows.len() - 1);
                        aligned.rows.len() - 1
                    });
                aligned.rows[row].timers[at] = Some(timer);
                if !renames.is_empty() && aligned.rows[row].name != timer.name {
                    aligned.rows[row].later_path = Some(part.path(id));
                }
                parent.into_iter().for_each(|parent| aligned.nest(row, parent));
                row_of_timer[id] = row;
            }
        }
        aligned.match_leftovers();
        aligned
    }

    fn nest(&mut self, child: usize, parent: usize) {
        if self.rows[child].parent.is_none() && child != parent && !self.ancestors(parent).any(|outer| outer == child) {
            self.rows[child].parent = Some(parent);
        }
    }

    pub fn ancestors(&self, row: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.rows[row].parent, |&outer| self.rows[outer].parent)
    }

    /// A row's name, led by its parent's if another row has the same.
    pub fn unique_name(&self, row: usize) -> Name {
        let Row { name, parent, .. } = &self.rows[row];
        match parent.filter(|_| self.rows.iter().filter(|other| other.name == *name).nth(1).is_some()) {
            Some(parent) => [&*self.rows[parent].name, name].join(Part::PATH_SEPARATOR).into(),
            None => name.clone(),
        }
    }

    /// Joins timers that moved in the tree, are spelled differently or were cut short. That is safe
    /// only for two that never occur together, and that no third could be taken for.
    fn match_leftovers(&mut self) {
        let mut kept: Vec<usize> = (0..self.rows.len()).collect();
        let leftovers = |aligned: &Self, kept: &[usize]| {
            let is_left = |&row: &usize| kept[row] == row && aligned.rows[row].timers.contains(&None);
            (0..kept.len()).filter(is_left).map(|row| (spelling(aligned.rows[row].first()), row)).sorted().collect_vec()
        };
        // Each round can match the children of parents that the last one matched.
        loop {
            let left = leftovers(self, &kept);
            let mut pairs: Vec<(usize, usize)> = Vec::new();
            for alike in left.chunk_by(|a, b| a.0 == b.0) {
                let parent = |row: usize| self.rows[row].parent.map(|parent| kept[parent]).filter(|_| alike.len() > 2);
                let siblings = alike.iter().map(|&(_, row)| (parent(row), row)).into_group_map();
                pairs.extend(siblings.into_values().filter_map(|rows| rows.into_iter().collect_tuple::<(_, _)>()));
            }
            for (at, (cut, row)) in
                left.iter().enumerate().filter(|(_, (_, row))| self.rows[*row].name.len() >= SHORTEST_CUT)
            {
                let mut longer = left[at + 1..].iter().take_while(|(other, _)| other.starts_with(cut));
                let is_alone = at == 0 || left[at - 1].0 != *cut;
                // Names that differ only in a number at the end are different timers.
                let is_cut = |whole: &str| whole[cut.len()..].contains(char::is_alphabetic);
                if let (Some((whole, other)), None) = (longer.next(), longer.next())
                    && is_alone
                    && is_cut(whole)
                {
                    pairs.push((*row, *other));
                }
            }
            let before = kept.clone();
            pairs.into_iter().sorted().for_each(|(a, b)| self.join(a.min(b), a.max(b), &mut kept));
            if kept == before {
                return self.drop_joined(&kept);
            }
        }
    }

    fn join(&mut self, first: usize, later: usize, kept: &mut [usize]) {
        if kept[first] == first && kept[later] == later && self.rows[first].is_apart_from(&self.rows[later]) {
            let (timers, path) = (std::mem::take(&mut self.rows[later].timers), self.rows[later].path.clone());
            self.rows[first].timers.iter_mut().zip(timers).for_each(|(own, other)| *own = own.or(other));
            self.rows[first].later_path = Some(path);
            kept.iter_mut().filter(|row| **row == later).for_each(|row| *row = first);
        }
    }

    fn drop_joined(&mut self, kept: &[usize]) {
        let remaining = (0..kept.len()).filter(|&row| kept[row] == row).collect_vec();
        let parents = remaining.iter().map(|&row| self.rows[row].parent).collect_vec();
        self.rows.retain(|row| !row.timers.is_empty());
        self.rows.iter_mut().for_each(|row| row.parent = None);
        for (row, parent) in parents.into_iter().enumerate() {
            if let Some(Ok(parent)) = parent.map(|parent| remaining.binary_search(&kept[parent])) {
                self.nest(row, parent);
            }
        }
    }
}
