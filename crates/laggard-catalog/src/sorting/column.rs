//! One factor over the runs of a format, and the classes that factors divide them into.

use laggard_model::Name;
use rustc_hash::FxHashMap;

use crate::in_groups;

#[derive(Clone)]
pub struct Column {
    pub name: Name,
    /// By run. None is unknown, or says nothing of the experiment.
    pub values: Vec<Option<Name>>,
}

impl Column {
    pub fn new(name: impl Into<Name>, values: Vec<Option<Name>>) -> Self {
        Self { name: name.into(), values }
    }

    pub fn varies(&self) -> bool {
        self.values.iter().any(|value| *value != self.values[0])
    }

    pub fn blank(&mut self, group: &[usize]) {
        group.iter().for_each(|&at| self.values[at] = None);
    }

    pub fn blank_if_alike(&mut self, group: &[usize]) {
        if group.iter().all(|&at| self.values[at] == self.values[group[0]]) {
            self.blank(group);
        }
    }

    /// Whether runs that agree in `other` agree in this too.
    pub fn follows(&self, other: &Column) -> bool {
        let mut seen = FxHashMap::default();
        other.values.iter().zip(&self.values).all(|(key, value)| *seen.entry(key).or_insert(value) == value)
    }

    /// The run's value as a part of its experiment's name. A bare number is led by what it is.
    pub fn mark(&self, run: usize) -> Option<String> {
        let value = self.values[run].as_ref().filter(|value| !value.is_empty())?;
        let is_bare =
            value.parse::<f64>().is_ok() && !self.name.starts_with("path") && self.name != crate::factors::CASE_NAME;
        Some(if is_bare { format!("{}={value}", self.name.replace(' ', "_")) } else { value.to_string() })
    }
}

/// Each run's class, numbered in the order of their first runs.
pub struct Classes {
    of_run: Vec<usize>,
    count: usize,
}

impl Classes {
    pub fn one(runs: usize) -> Self {
        Self { of_run: vec![0; runs], count: 1 }
    }

    /// Parts the runs that differ in `column`, and says whether any did.
    pub fn divide(&mut self, column: &Column) -> bool {
        let mut numbers = FxHashMap::default();
        for (class, value) in self.of_run.iter_mut().zip(&column.values) {
            let next = numbers.len();
            *class = *numbers.entry((*class, value)).or_insert(next);
        }
        std::mem::replace(&mut self.count, numbers.len()) < numbers.len()
    }

    pub fn groups(&self) -> Vec<Vec<usize>> {
        in_groups(0..self.of_run.len(), |&run| self.of_run[run])
    }
}
