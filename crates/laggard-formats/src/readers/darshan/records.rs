//! Finds where each binary record ends, and takes apart those that are more than a list of counters.

use super::layout::{Layout, Record, name};
use super::log::Collector;
use super::modules::{DXT_MPIIO, Shape};
use super::region::Step;
use super::rows::{Component, Key, Machine, Rows, Segment};

const APMPI_MAGIC: u64 = 0x41_504D_5049;
const APMPI_HEADER_BYTES: usize = 48;
/// Before its release, APMPI's node names were as long as the MPI library's, which can be this much longer.
const APMPI_LONG_NAME: usize = 128;
const APXC_MAGIC: u64 = 0x4155_544F_5045_5246;
const APXC_HEADER_BYTES: usize = 72;
const COMPONENT_BYTES: u64 = 72;

pub struct Records<'a> {
    collector: &'a mut Collector,
    layout: &'static Layout,
    big_endian: bool,
}

impl<'a> Records<'a> {
    pub fn new(collector: &'a mut Collector, big_endian: bool) -> Self {
        Self { layout: collector.module.layout(collector.version), collector, big_endian }
    }

    pub fn step(&mut self, bytes: &[u8]) -> Step {
        let record = Record { bytes, big_endian: self.big_endian };
        if bytes.len() < 24 {
            return Step::NeedsMore;
        } else if !(-1..=i64::from(i32::MAX)).contains(&record.integer(8)) {
            return Step::Nonsense;
        }
        // AutoPerf's header is known by its magic number, as rank 0 may not have written one.
        let header = match (self.collector.module.shape, record.word(16)) {
            (Shape::Apmpi, APMPI_MAGIC) => Some(APMPI_HEADER_BYTES),
            (Shape::Apxc, APXC_MAGIC) => Some(APXC_HEADER_BYTES),
            _ => None,
        };
        if bytes.len() < header.unwrap_or(self.layout.bytes) {
            return Step::NeedsMore;
        } else if let Some(length) = header {
            self.header(record);
            return Step::Took(length);
        }
        let length = self.tail_bytes(record).and_then(|tail| self.layout.bytes.checked_add(tail.try_into().ok()?));
        match length.map(|length| bytes.get(..length)) {
            None => Step::Nonsense,
            Some(None) => Step::NeedsMore,
            Some(Some(bytes)) => {
                self.take(Record { bytes, ..record });
                Step::Took(bytes.len())
            }
        }
    }

    fn segment_bytes(&self) -> usize {
        match self.collector.module.shape {
            Shape::Trace { threads_since } if self.collector.version >= threads_since => 40,
            _ => 32,
        }
    }

    /// How much follows the listed fields. None if the counts make no sense.
    fn tail_bytes(&self, record: Record<'_>) -> Option<u64> {
        let head = self.layout.bytes;
        match self.collector.module.shape {
            Shape::Fixed | Shape::Apxc => Some(0),
            Shape::Apmpi => {
                record.rank()?;
                let is_padded = record.bytes.len() >= head + 8 && record.word(head) == 0;
                Some(if is_padded { APMPI_LONG_NAME as u64 } else { 0 })
            }
            Shape::Heatmap => record.count(24)?.checked_mul(16),
            Shape::Mdhim => record.count(48).unwrap_or(0).max(1).checked_mul(8),
            Shape::Trace { .. } => (record.count(88)? + record.count(96)?).checked_mul(self.segment_bytes() as u64),
            Shape::Lustre if self.collector.version == 1 => record.count(head - 8)?.checked_mul(8),
            Shape::Lustre if record.integer(16) < 1 => Some(0),
            Shape::Lustre => {
                record.count(16)?.checked_mul(COMPONENT_BYTES)?.checked_add(record.count(24)?.checked_mul(8)?)
            }
        }
    }

    fn header(&mut self, record: Record<'_>) {
        if let Some(mpi) = &mut self.collector.mpi {
            mpi.has_sync |= record.half_word(24) == 1;
        } else {
            let mode = |at, names: &[&str]| {
                let (bits, differ) = (record.word(at), 1 << 31);
                (names.get((bits & (differ - 1)) as usize).map(|&name| name.into()), Some(bits & differ == 0))
            };
            self.collector.machine = Some(Machine {
                sizes: [24, 32, 40].map(|at| Some(record.integer(at))),
                memory: mode(48, &["MM_UNKNOWN", "MM_FLAT", "MM_EQUAL", "MM_SPLIT", "MM_CACHE"]),
                cluster: mode(56, &["CM_UNKNOWN", "CM_ALL2ALL", "CM_QUAD", "CM_HEMI", "CM_SNC4", "CM_SNC2"]),
                application: Some(record.integer(64)),
            });
        }
    }

    fn take(&mut self, record: Record<'_>) {
        let (key, tail, segment_bytes) = (Key::of(record), record.skip(self.layout.bytes), self.segment_bytes());
        let Collector { module, version, .. } = *self.collector;
        let servers = (module.shape == Shape::Mdhim).then(|| integers(tail));
        match (module.shape, &mut self.collector.rows) {
            (Shape::Lustre, Some(rows)) => lustre(record, tail, version, rows),
            (Shape::Heatmap, Some(rows)) => {
                let bins = integers(tail);
                let (written, read) = bins.split_at(bins.len() / 2);
                rows.heatmap(key, record.real(16), read, written);
            }
            (Shape::Trace { .. }, Some(rows)) => {
                let (host, writes) = (name(record.text(24, 64)), record.word(88) as usize);
                let has_offsets = !(std::ptr::eq(module, &DXT_MPIIO) && version == 1);
                for (number, bytes) in tail.bytes.chunks_exact(segment_bytes).enumerate() {
                    let segment = Record { bytes, ..record };
                    rows.segment(
                        key,
                        &host,
                        Segment {
                            is_write: number < writes,
                            number: number.checked_sub(writes).unwrap_or(number) as i64,
                            offset: if has_offsets { segment.integer(0) } else { -1 },
                            length: segment.integer(8),
                            start: segment.real(16),
                            end: segment.real(24),
                            thread: (segment_bytes > 32).then(|| segment.word(32)),
                        },
                    );
                }
            }
            _ => return self.collector.counters(record, servers.as_deref()),
        }
        self.collector.records += 1;
    }
}

fn integers(record: Record<'_>) -> Vec<i64> {
    (0..record.bytes.len() / 8).map(|number| record.integer(8 * number)).collect()
}

fn lustre(record: Record<'_>, tail: Record<'_>, version: u32, rows: &mut Rows) {
    let key = Key::of(record);
    if version == 1 {
        return rows.component(key, 1, Component::whole_file(record.integer(40), record.integer(48), integers(tail)));
    }
    let count = record.count(16).unwrap_or(0) as usize;
    let mut targets = integers(tail.skip(count * COMPONENT_BYTES as usize)).into_iter();
    let stored = (0..count).map(|number| tail.skip(number * COMPONENT_BYTES as usize));
    // A size of -1 marks the first component that the file has not grown into.
    for (number, stored) in stored.take_while(|stored| stored.integer(0) != -1).enumerate() {
        let pattern = [(0, "raid0"), (2, "mdt"), (4, "raid0,overstriped"), (8, "foreign")];
        let pattern = pattern.iter().find(|(code, _)| *code == stored.integer(16)).map(|&(_, name)| name.into());
        rows.component(
            key,
            number + 1,
            Component {
                stripe_size: stored.integer(0),
                stripe_count: stored.integer(8),
                pattern,
                flags: stored.count(24).map(|bits| flag_names(bits).into()),
                start: stored.integer(32),
                end: stored.integer(40),
                mirror: stored.integer(48),
                pool: name(stored.text(56, 16)),
                targets: targets.by_ref().take(stored.count(8).unwrap_or(0) as usize).collect(),
            },
        );
    }
}

fn flag_names(bits: u64) -> String {
    let names = "stale prefrd prefwr offline init nosync extension parity compress partial nocompr neg".split(' ');
    names.enumerate().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, name)| name).collect::<Vec<_>>().join(",")
}
