//! What a report says of its run besides the timers.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::options::split_list;
use crate::process;
use crate::report::profile::is_default;
use crate::sync::lock;

static SET: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// Records a fact that tells this run from others, such as its commit, in every later report.
pub fn set_factor(name: &str, value: &str) {
    lock(&SET).insert(name.to_owned(), value.to_owned());
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// Seconds since timing began, or was last reset.
    pub elapsed: f64,
    /// When timing began, in ISO 8601 with the local offset.
    pub date: Option<String>,
    /// The batch system's id.
    pub job: Option<String>,
    /// The most resident memory so far.
    pub peak_memory_bytes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub factors: BTreeMap<String, String>,
}

impl Facts {
    /// Those that are fixed when timing begins. A signal handler could not find out the date.
    pub(crate) fn at_start() -> Self {
        let listed = std::env::var("LAGGARD_FACTORS").unwrap_or_default();
        let pair = |item: String| item.split_once('=').map(|(name, value)| (name.trim().into(), value.trim().into()));
        let factors = split_list(&listed).filter_map(pair).collect();
        Self { date: process::local_date(), job: process::job(), factors, ..Self::default() }
    }

    /// The job script's factors replace the program's.
    pub(crate) fn after(&self, elapsed: f64) -> Self {
        let mut factors = lock(&SET).clone();
        factors.extend(self.factors.clone());
        Self { elapsed, peak_memory_bytes: process::peak_memory_bytes(), factors, ..self.clone() }
    }

    /// Takes in those of higher ranks, which count only where they are larger or new.
    pub(crate) fn add(&mut self, mut other: Self) {
        self.elapsed = self.elapsed.max(other.elapsed);
        self.peak_memory_bytes = self.peak_memory_bytes.max(other.peak_memory_bytes);
        other.factors.append(&mut self.factors);
        self.factors = other.factors;
    }
}
