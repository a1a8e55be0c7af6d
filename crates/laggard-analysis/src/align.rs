//! Lines up the timers of several runs.

use laggard_model::{Name, Part, Run, Structure, Timer, TimerId};
use rustc_hash::FxHashMap;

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
}

impl<'a> Row<'a> {
    pub fn first(&self) -> &'a Timer {
        &self.part.timers[self.id]
    }
}

pub struct Aligned<'a> {
    pub rows: Vec<Row<'a>>,
}

impl<'a> Aligned<'a> {
    /// In true trees a timer is known by its path, and elsewhere by its name. Rows that print
    /// alike are matched in order.
    pub fn new(runs: &[&'a Run]) -> Self {
        let parts = || runs.iter().enumerate().filter_map(|(at, run)| Some((at, run.main()?)));
        let by_path = parts().all(|(_, part)| part.structure == Structure::Tree);
        let mut aligned = Aligned { rows: Vec::new() };
        let mut rows_of_key: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
        for (at, part) in parts() {
            let mut row_of_timer = Vec::with_capacity(part.timers.len());
            for (id, timer) in part.timers.iter().enumerate() {
                let key = if by_path { part.path(id) } else { timer.name.clone() };
                let alike = rows_of_key.entry(key).or_default();
                let row =
                    alike.iter().copied().find(|&row| aligned.rows[row].timers[at].is_none()).unwrap_or_else(|| {
                        let (name, path, timers) = (timer.name.clone(), part.path(id), vec![None; runs.len()]);
                        aligned.rows.push(Row { name, path, parent: None, part, id, timers });
                        alike.push(aligned.rows.len() - 1);
                        aligned.rows.len() - 1
                    });
                aligned.rows[row].timers[at] = Some(timer);
                row_of_timer.push(row);
            }
            for (timer, &row) in part.timers.iter().zip(&row_of_timer) {
                if let (Some(parent), None) = (timer.parent, aligned.rows[row].parent) {
                    aligned.nest(row, row_of_timer[parent]);
                }
            }
        }
        aligned
    }

    fn nest(&mut self, child: usize, parent: usize) {
        if child != parent && !self.ancestors(parent).any(|outer| outer == child) {
            self.rows[child].parent = Some(parent);
        }
    }

    pub fn ancestors(&self, row: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.rows[row].parent, |&outer| self.rows[outer].parent)
    }
}
