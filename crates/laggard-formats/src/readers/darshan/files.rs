//! A layer's records by file. There can be millions, so only the costliest keep their names.

use itertools::Itertools;
use laggard_model::{IoFile, IoGroup, IoLayer, Name};
use rustc_hash::FxHashMap;

use super::job::Job;
use super::layout::name;

pub const CLASSES: [&str; 6] = ["total", "read_only", "write_only", "read_write", "unique", "shared"];
/// Stands for the number of ranks, in a record that covers all of them.
const ALL_RANKS: u32 = u32::MAX;
const NO_MOUNT: u16 = u16::MAX;
/// Looking up many ids in a row lets their cache misses overlap.
const BATCH: usize = 256;

#[derive(Clone, Copy)]
struct File {
    id: u64,
    bytes: [u64; 2],
    seconds: [f64; 3],
    slowest: f64,
    ranks: u32,
    mount: u16,
    is_named: bool,
    is_listed: bool,
}

#[derive(Default)]
pub struct Files {
    /// How many to list.
    most: usize,
    all: Vec<File>,
    waiting: Vec<File>,
    position: FxHashMap<u64, u32>,
    /// Positions, costliest first.
    listed: Vec<u32>,
    names: FxHashMap<u64, Name>,
    /// Names mostly come in the order of the records, which saves looking them up.
    after_last_named: usize,
}

impl Files {
    pub fn new(most: usize) -> Self {
        Self { most, ..Self::default() }
    }

    pub fn add(&mut self, id: u64, all_ranks: bool, bytes: [u64; 2], seconds: [f64; 3], slowest: f64) {
        let ranks = if all_ranks { ALL_RANKS } else { 1 };
        self.waiting.push(File {
            id,
            bytes,
            seconds,
            slowest,
            ranks,
            mount: NO_MOUNT,
            is_named: false,
            is_listed: false,
        });
        if self.waiting.len() == BATCH {
            self.merge_waiting();
        }
    }

    fn merge_waiting(&mut self) {
        for more in self.waiting.drain(..) {
            let at = *self.position.entry(more.id).or_insert(self.all.len() as u32);
            let Some(file) = self.all.get_mut(at as usize) else {
                self.all.push(more);
                continue;
            };
            file.bytes = [0, 1].map(|at| file.bytes[at].saturating_add(more.bytes[at]));
            file.seconds = [0, 1, 2].map(|at| file.seconds[at] + more.seconds[at]);
            (file.slowest, file.ranks) = (file.slowest.max(more.slowest), file.ranks.saturating_add(more.ranks));
        }
    }

    /// Comes after the last record and before the first name.
    pub fn choose(&mut self) {
        self.merge_waiting();
        let costlier =
            |a: &u32, b: &u32| self.all[*b as usize].slowest.total_cmp(&self.all[*a as usize].slowest).then(a.cmp(b));
        self.listed = (0..self.all.len() as u32).k_smallest_by(self.most.min(self.all.len()), costlier).collect();
        self.listed.iter().for_each(|&at| self.all[at as usize].is_listed = true);
    }

    pub fn name(&mut self, id: u64, text: &[u8], job: &Job) {
        let next = Some(self.after_last_named).filter(|&at| self.all.get(at).is_some_and(|file| file.id == id));
        let Some(at) = next.or_else(|| Some(*self.position.get(&id)? as usize)) else { return };
        self.after_last_named = at + 1;
        let file = &mut self.all[at];
        if !std::mem::replace(&mut file.is_named, true) {
            file.mount = job.mount_of(text).and_then(|at| at.try_into().ok()).unwrap_or(NO_MOUNT);
            if file.is_listed {
                self.names.extend(name(text).map(|name| (id, name)));
            }
        }
    }

    pub fn describe(mut self, layer: &mut IoLayer, job: &Job) {
        let group = |name: Name, kind| IoGroup { name, kind, time: Some(0.0), ..IoGroup::default() };
        let mut classes = CLASSES.map(|class| group(Name::new_static(class), None));
        let mounts = job.mounts.iter().map(|mount| group(mount.point.clone(), Some(mount.kind.clone())));
        let mut systems = mounts.chain([group("unknown".into(), None)]).collect_vec();
        for file in &self.all {
            let count = |group: &mut IoGroup| {
                group.files += 1;
                group.bytes = group.bytes.saturating_add(file.bytes[0]).saturating_add(file.bytes[1]);
                group.time = group.time.map(|time| time + file.seconds.iter().sum::<f64>());
            };
            let (reads, writes) = (file.bytes[0] > 0, file.bytes[1] > 0);
            let is_in = [true, reads && !writes, writes && !reads, reads && writes, file.ranks == 1, file.ranks > 1];
            classes.iter_mut().zip(is_in).filter(|(_, is_in)| *is_in).for_each(|(class, _)| count(class));
            count(&mut systems[usize::from(file.mount).min(job.mounts.len())]);
        }
        systems.retain(|system| system.files > 0);
        systems.sort_by(|a, b| b.time.unwrap_or(0.0).total_cmp(&a.time.unwrap_or(0.0)));
        (layer.classes, layer.file_systems) = (classes.into(), systems);
        let files = self.listed.iter().map(|&at| self.all[at as usize]).map(|file| IoFile {
            id: file.id,
            name: self.names.remove(&file.id),
            mount: job.mounts.get(usize::from(file.mount)).map(|mount| mount.point.clone()),
            ranks: if file.ranks == ALL_RANKS { job.ranks } else { Some(file.ranks) },
            read: file.bytes[0],
            written: file.bytes[1],
            time: file.slowest,
            seconds: file.seconds,
        });
        layer.files = files.collect();
    }
}
