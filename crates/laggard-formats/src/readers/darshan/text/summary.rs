//! The lines of `--total`, `--file` and `--perf`, which stand in for records where there are none.

use itertools::Itertools;
use laggard_model::{IoGroup, IoLayer, IoSums, IoTimes};

use super::super::files::CLASSES;
use super::super::modules::Module;
use super::counters::Counters;
use crate::fields::{integer, real};

#[derive(Default)]
pub struct Summary {
    totals: Option<Counters>,
    classes: Vec<IoGroup>,
    bytes: Option<u64>,
    own: Option<f64>,
    rank: Option<u32>,
    shared: Option<f64>,
}

impl Summary {
    /// Takes the line `key: value`, if it is one of these.
    pub fn line(&mut self, key: &str, value: &str, module: &'static Module) -> Option<()> {
        match key.trim_start_matches("# ") {
            "total_bytes" => self.bytes = integer(value),
            "unique files: slowest_rank_io_time" => self.own = real(value),
            "unique files: slowest_rank" | "unique files: slowest rank" => self.rank = integer(value),
            "shared files: time_by_slowest" => self.shared = real(value),
            class if CLASSES.contains(&class) => {
                let (files, bytes) = value.split(' ').map_while(integer).next_tuple()?;
                self.classes.push(IoGroup { name: class.into(), files, bytes, ..IoGroup::default() });
            }
            other => {
                let counter = other.strip_prefix("total_")?;
                self.totals.get_or_insert_with(|| Counters::new(module.layout(module.newest))).set(counter, value)?;
            }
        }
        Some(())
    }

    /// Whether one of the three blocks stops part-way.
    pub fn is_cut(&self) -> bool {
        self.totals.as_ref().is_some_and(|totals| !totals.has_times())
            || (1..CLASSES.len()).contains(&self.classes.len())
            || (self.bytes.is_some() && self.shared.is_none())
    }

    pub fn into_layer(self, module: &'static Module) -> Option<IoLayer> {
        let plan = module.plan(module.newest)?;
        let sums = self.totals.filter(Counters::has_times).map(|totals| {
            let mut sums = IoSums::default();
            plan.add(totals.record(), &mut sums);
            sums
        });
        let summed = sums.map(|sums| sums.read.bytes.saturating_add(sums.write.bytes));
        let bytes = Some(self.bytes.or(summed).or(self.classes.first().map(|all| all.bytes))?);
        let times = self.shared.map(|shared| IoTimes { own: self.rank.zip(self.own).into_iter().collect(), shared });
        Some(IoLayer { bytes, sums, times, classes: self.classes, ..IoLayer::default() })
    }
}
