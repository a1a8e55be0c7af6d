//! Puts printed counters back into a binary record of the newest version, so that both forms of a
//! log go the same way from there.

use rustc_hash::FxHashMap;

use super::super::layout::{Counter, Layout, Record, Type};
use super::super::rows::Key;
use crate::fields::integer;

/// What older parsers call things, and what they are called now.
const RENAMED: [(&str, &str); 6] = [
    ("HDF5_", "H5F_"),
    ("PNETCDF_F_", "PNETCDF_FILE_F_"),
    ("PNETCDF_INDEP_", "PNETCDF_FILE_"),
    ("PNETCDF_COLL_", "PNETCDF_FILE_"),
    ("_F_OPEN_TIMESTAMP", "_F_OPEN_START_TIMESTAMP"),
    ("_F_CLOSE_TIMESTAMP", "_F_CLOSE_END_TIMESTAMP"),
];

pub struct Counters {
    by_name: FxHashMap<&'static str, &'static Counter>,
    /// Every counter is unknown in it.
    blank: Vec<u8>,
    bytes: Vec<u8>,
    /// By offset, in words.
    is_set: Vec<bool>,
    last_time: usize,
}

impl Counters {
    pub fn new(layout: &'static Layout) -> Self {
        let mut blank = vec![0; layout.bytes];
        let stored = layout.counters.iter().filter(|counter| !counter.offsets.is_empty());
        for counter in stored.clone() {
            let unknown = match counter.kind {
                Type::Integer => (-1_i64).to_le_bytes(),
                Type::Real => f64::NAN.to_le_bytes(),
                _ => continue,
            };
            blank[counter.offsets[0]..][..8].copy_from_slice(&unknown);
        }
        let last_time = stored.clone().rfind(|counter| counter.kind == Type::Real).map_or(0, |last| last.offsets[0]);
        let by_name = stored.map(|counter| (counter.name.as_str(), counter)).collect();
        Self { by_name, bytes: blank.clone(), blank, is_set: vec![false; layout.bytes / 8], last_time }
    }

    pub fn start(&mut self, key: Key) {
        self.bytes.copy_from_slice(&self.blank);
        self.bytes[..8].copy_from_slice(&key.id.to_le_bytes());
        self.bytes[8..16].copy_from_slice(&key.rank.to_le_bytes());
        self.is_set.fill(false);
    }

    /// Whether the last of the times is there, and so all that is printed before it.
    pub fn has_times(&self) -> bool {
        self.has(self.last_time)
    }

    fn has(&self, offset: usize) -> bool {
        self.is_set[offset / 8]
    }

    pub fn count(&self) -> usize {
        self.is_set.iter().filter(|&&is_set| is_set).count()
    }

    pub fn record(&self) -> Record<'_> {
        Record { bytes: &self.bytes, big_endian: false }
    }

    /// None if the value is unreadable. A counter that the newest version lacks is passed over.
    pub fn set(&mut self, name: &str, value: &str) -> Option<()> {
        let renamed = || RENAMED.iter().fold(name.to_owned(), |name, (old, new)| name.replacen(old, new, 1));
        let Some(counter) = self.by_name.get(name).or_else(|| self.by_name.get(&*renamed())) else { return Some(()) };
        let at = counter.offsets[0];
        let whole = || integer::<i128>(value).map(|number| number as i64);
        let earlier = if self.has(at) { self.record().integer(at) } else { 0 };
        let mut put = |bytes: &[u8]| self.bytes[at..at + bytes.len()].copy_from_slice(bytes);
        match counter.kind {
            Type::Integer => put(&whole()?.wrapping_add(earlier).to_le_bytes()),
            Type::Id | Type::Link => put(&whole()?.to_le_bytes()),
            Type::Real => put(&fast_float2::parse::<f64, _>(value).ok()?.to_le_bytes()),
            Type::Uuid => put(&u128::from_str_radix(&value.replace('-', ""), 16).ok()?.to_be_bytes()),
            Type::Text(bytes) => put(&value.as_bytes()[..value.len().min(bytes)]),
            Type::Padding(_) => {}
        }
        self.is_set[at / 8] = true;
        Some(())
    }
}
