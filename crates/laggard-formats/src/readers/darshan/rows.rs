//! A module's records as a table.

use itertools::Itertools;
use laggard_model::{Column, Name, Table, Unit, Values};
use rustc_hash::FxHashMap;

use super::job::Job;
use super::layout::{Layout, Record, Type, name};

#[derive(Clone, Copy, PartialEq)]
pub struct Key {
    pub id: u64,
    /// -1 for all ranks.
    pub rank: i64,
}

impl Key {
    pub fn of(record: Record<'_>) -> Self {
        Self { id: record.id(), rank: record.integer(8) }
    }
}

/// One traced read or write.
pub struct Segment {
    pub is_write: bool,
    pub number: i64,
    pub offset: i64,
    pub length: i64,
    pub start: f64,
    pub end: f64,
    pub thread: Option<u64>,
}

/// How a stretch of a file lies on Lustre.
pub struct Component {
    pub stripe_size: i64,
    pub stripe_count: i64,
    pub pattern: Option<Name>,
    pub flags: Option<Name>,
    pub start: i64,
    pub end: i64,
    pub mirror: i64,
    pub pool: Option<Name>,
    pub targets: Vec<i64>,
}

impl Component {
    pub fn whole_file(stripe_size: i64, stripe_count: i64, targets: Vec<i64>) -> Self {
        Self {
            stripe_size,
            stripe_count,
            pattern: None,
            flags: None,
            start: 0,
            end: -1,
            mirror: -1,
            pool: None,
            targets,
        }
    }
}

/// The part of a Cray XC that the job ran on.
#[derive(Default)]
pub struct Machine {
    /// Blades, chassis and groups.
    pub sizes: [Option<i64>; 3],
    /// A mode, and whether all nodes have it.
    pub memory: (Option<Name>, Option<bool>),
    pub cluster: (Option<Name>, Option<bool>),
    pub application: Option<i64>,
}

/// Every row has the same columns in the same order, so the first row makes them.
#[derive(Default)]
pub struct Rows {
    keys: Vec<Key>,
    columns: Vec<Column>,
    next_column: usize,
}

/// Defines a method that puts a cell in the next column.
macro_rules! cell {
    ($method:ident, $variant:ident, $type:ty) => {
        fn $method(&mut self, name: &'static str, unit: Unit, value: Option<$type>) -> &mut Self {
            match self.columns.get_mut(self.next_column) {
                Some(Column { values: Values::$variant(cells), .. }) => cells.push(value),
                _ => {
                    let (name, values) = (Name::new_static(name), Values::$variant(vec![value]));
                    self.columns.push(Column { name, unit, values, optional: false });
                }
            }
            self.next_column += 1;
            self
        }
    };
}

impl Rows {
    cell!(integer_cell, Integer, i64);
    cell!(real_cell, Real, f64);
    cell!(text_cell, Text, Name);
    cell!(flag_cell, Flag, bool);

    fn start(&mut self, key: Key) -> &mut Self {
        self.keys.push(key);
        self.next_column = 0;
        self
    }

    /// -1 means that it was not measured, and Darshan adds up such values over ranks.
    fn integer(&mut self, name: &'static str, value: impl Into<Option<i64>>) -> &mut Self {
        self.integer_cell(name, Unit::Plain, value.into().filter(|&value| value >= 0))
    }

    fn real(&mut self, name: &'static str, value: impl Into<Option<f64>>) -> &mut Self {
        let unit = if name.contains("VARIANCE") { Unit::Plain } else { Unit::Seconds };
        self.real_cell(name, unit, value.into().filter(|&value| value.is_finite() && value != -1.0))
    }

    fn text(&mut self, name: &'static str, value: Option<Name>) -> &mut Self {
        self.text_cell(name, Unit::Plain, value)
    }

    pub fn counters(&mut self, record: Record<'_>, layout: &'static Layout) {
        self.start(Key::of(record));
        for counter in &layout.counters {
            let (column, at) = (&counter.name, counter.offsets.first().copied());
            match counter.kind {
                Type::Integer => {
                    self.integer(column, counter.offsets.iter().map(|&at| record.integer(at)).reduce(i64::wrapping_add))
                }
                Type::Real => self.real(column, at.map(|at| record.real(at))),
                Type::Id => self.text(column, at.map(|at| id_text(record.word(at)))),
                Type::Link => self.text(column, at.map(|at| record.word(at)).filter(|&id| id != 0).map(id_text)),
                Type::Uuid => self.text(column, at.and_then(|at| uuid(&record.bytes[at..at + 16]))),
                Type::Text(bytes) => self.text(column, at.and_then(|at| name(record.text(at, bytes)))),
                Type::Padding(_) => self,
            };
        }
    }

    /// Adds to the row just made.
    pub fn servers(&mut self, operations: &[i64]) {
        self.text("operations_by_server", Some(operations.iter().join(" ").into()));
    }

    /// Adds to the row just made.
    pub fn machine(&mut self, machine: &Machine) {
        self.integer("APXC_BLADES", machine.sizes[0])
            .integer("APXC_CHASSIS_COUNT", machine.sizes[1])
            .integer("APXC_GROUPS", machine.sizes[2])
            .text("APXC_MEMORY_MODE", machine.memory.0.clone())
            .flag_cell("APXC_MEMORY_MODE_CONSISTENT", Unit::Plain, machine.memory.1)
            .text("APXC_CLUSTER_MODE", machine.cluster.0.clone())
            .flag_cell("APXC_CLUSTER_MODE_CONSISTENT", Unit::Plain, machine.cluster.1)
            .integer("APXC_APPLICATION_ID", machine.application);
    }

    /// One row for each bin in which the rank moved data.
    pub fn heatmap(&mut self, key: Key, width: f64, read: &[i64], written: &[i64]) {
        for (bin, (&read, &written)) in read.iter().zip(written).enumerate().filter(|(_, bytes)| *bytes != (&0, &0)) {
            self.start(key)
                .integer("bin", bin as i64)
                .real("start", bin as f64 * width)
                .real("width", width)
                .integer_cell("read", Unit::Bytes, Some(read))
                .integer_cell("written", Unit::Bytes, Some(written));
        }
    }

    pub fn segment(&mut self, key: Key, host: &Option<Name>, segment: Segment) {
        self.start(key)
            .text("host", host.clone())
            .text("operation", Some(Name::new_static(if segment.is_write { "write" } else { "read" })))
            .integer("segment", segment.number)
            .integer("offset", segment.offset)
            .integer("length", segment.length)
            .real("start", segment.start)
            .real("end", segment.end)
            .text("thread", segment.thread.map(id_text));
    }

    pub fn component(&mut self, key: Key, number: usize, component: Component) {
        self.start(key)
            .integer("component", number as i64)
            .integer("LUSTRE_COMP_STRIPE_SIZE", component.stripe_size)
            .integer("LUSTRE_COMP_STRIPE_COUNT", component.stripe_count)
            .text("LUSTRE_COMP_STRIPE_PATTERN", component.pattern)
            .text("LUSTRE_COMP_FLAGS", component.flags)
            .integer("LUSTRE_COMP_EXT_START", component.start)
            .integer("LUSTRE_COMP_EXT_END", component.end)
            .integer("LUSTRE_COMP_MIRROR_ID", component.mirror)
            .text("LUSTRE_COMP_POOL_NAME", component.pool)
            .text("osts", Some(component.targets.iter().join(" ").into()));
    }

    pub fn table(self, table: &str, names: &FxHashMap<u64, Name>, job: &Job) -> Table {
        // A trace has thousands of rows in a row for one file.
        let files = self.keys.chunk_by(|a, b| a.id == b.id).map(|keys| {
            let name = names.get(&keys[0].id);
            let mount = name.and_then(|name| job.mount_of(name.as_bytes())).map(|at| &job.mounts[at]);
            (keys, id_text(keys[0].id), name, mount)
        });
        let files = files.collect_vec();
        let rows = files.iter().flat_map(|file| file.0.iter().map(move |key| (key, file))).collect_vec();
        let mut table = Table::of(table, &rows)
            .integer("rank", |(key, _)| Some(key.rank))
            .text("id", |(_, file)| file.1.clone())
            .maybe_text("file", |(_, file)| file.2.cloned())
            .maybe_text("mount", |(_, file)| Some(file.3?.point.clone()))
            .maybe_text("fs_type", |(_, file)| Some(file.3?.kind.clone()))
            .build();
        table.columns.extend(self.columns);
        table
    }
}

/// Ids are text, since JSON and spreadsheets would round them.
fn id_text(id: u64) -> Name {
    id.to_string().into()
}

fn uuid(bytes: &[u8]) -> Option<Name> {
    let hex = format!("{:032x}", Some(u128::from_be_bytes(bytes.try_into().ok()?)).filter(|&uuid| uuid != 0)?);
    Some([0..8, 8..12, 12..16, 16..20, 20..32].map(|digits| &hex[digits]).join("-").into())
}
