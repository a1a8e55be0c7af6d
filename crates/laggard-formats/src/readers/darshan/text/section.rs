//! One module's lines: a counter to a line, or in a trace, a read or write to a line.

use itertools::Itertools;
use laggard_model::Name;
use rustc_hash::FxHashMap;

use super::super::log::{Collector, DarshanLog};
use super::super::modules::{Module, Shape};
use super::super::rows::{Component, Key, Machine, Segment};
use super::counters::Counters;
use super::summary::Summary;
use crate::fields::{integer, real};
use crate::format::Line;

/// What a rank's APMPI record has at least: a node name, 396 counts, 222 times and their total.
const APMPI_COUNTERS: usize = 620;

pub struct Section {
    collector: Collector,
    summary: Summary,
    /// The record being read, and the counter that it started with.
    key: Option<Key>,
    first_counter: String,
    counters: Counters,
    /// Its counters that have no fixed place.
    others: Vec<(String, String)>,
    /// Its file name, mount point and type.
    place: String,
    /// How many counters the first record had.
    usual_count: Option<usize>,
    host: Option<Name>,
    has_threads: bool,
}

impl Section {
    pub fn new(collector: Collector) -> Self {
        let counters = Counters::new(collector.module.layout(collector.version));
        let (summary, key, first_counter, others, place, usual_count, host, has_threads) = Default::default();
        Self { collector, summary, key, first_counter, counters, others, place, usual_count, host, has_threads }
    }

    pub fn has_records(&self) -> bool {
        self.key.is_some()
    }

    pub fn lose_a_line(&mut self) {
        self.collector.damage = Some("is cut short or damaged in the text");
    }

    /// None for a line of the module that cannot be read.
    pub fn line(&mut self, line: Line<'_>, names: &mut FxHashMap<u64, Name>) -> Option<()> {
        let module = self.collector.module;
        let (first, rest) = field(line.text);
        if Module::named(first).is_some_and(|named| named.name == module.name) {
            return self.counter_line(rest, line.unfinished, names);
        } else if line.unfinished && !line.text.starts_with("# agg_perf") && !first.starts_with("X_") {
            return line.text.is_empty().then_some(());
        } else if first.starts_with("X_") {
            return self.segment_line(rest);
        } else if let Some(trace) = line.text.strip_prefix("# DXT, ") {
            return self.trace_line(trace, names);
        } else if first == "#" && rest.starts_with("Module") {
            self.has_threads = rest.contains("Pthread");
        } else if line.text.contains("module contains incomplete data") {
            self.collector.is_partial = true;
        } else if let Some((key, value)) = line.text.rsplit_once(": ") {
            self.summary.line(key, value.trim_ascii(), module);
        }
        Some(())
    }

    fn counter_line(&mut self, text: &str, unfinished: bool, names: &mut FxHashMap<u64, Name>) -> Option<()> {
        let (rank, rest) = field(text);
        let (id, rest) = field(rest);
        let (counter, rest) = field(rest);
        let (value, place) = field(rest);
        // Parsers before 3.1 print ids with a sign.
        let key = Key { id: integer::<i128>(id)? as u64, rank: integer(rank).filter(|&rank| rank >= -1)? };
        let is_new = self.key != Some(key) || counter == self.first_counter;
        if unfinished && (is_new || place.trim_ascii_end() != self.place || (place.is_empty() && value == rest)) {
            return None;
        } else if is_new {
            self.end_record();
            (self.key, self.first_counter, self.place) = (Some(key), counter.into(), place.trim_ascii_end().into());
            self.counters.start(key);
            self.read_place(key.id, place, names);
        }
        let is_listed = match self.collector.module.shape {
            Shape::Lustre | Shape::Heatmap => false,
            Shape::Mdhim => !counter.starts_with("MDHIM_SERVER_"),
            Shape::Apmpi => !counter.ends_with("_VARIANCE"),
            Shape::Apxc => self.first_counter != "APXC_GROUPS",
            _ => true,
        };
        if let Some(mpi) = &mut self.collector.mpi {
            mpi.has_sync |= counter.ends_with("_SYNC_TIME");
        }
        if is_listed {
            return self.counters.set(counter, value);
        }
        self.others.push((counter.to_owned(), value.to_owned()));
        Some(())
    }

    fn read_place(&mut self, id: u64, place: &str, names: &mut FxHashMap<u64, Name>) {
        // A name can hold anything, and where tabs were turned into blanks, the others still hold none.
        let separators: &[char] = if place.contains('\t') { &['\t'] } else { &[' '] };
        let before_last = |text| -> (&str, &str) {
            let (before, last) = str::rsplit_once(text, separators).unwrap_or(("", text));
            (before.trim_end_matches(' '), last)
        };
        let (name, mount) = before_last(before_last(place.trim_end_matches(' ')).0);
        if let Some((pool, container)) = mount.split_once(':') {
            self.counters.set("pool", pool).and(self.counters.set("container", container));
        }
        match name.split_once('.').filter(|_| self.collector.module.name == "DAOS") {
            Some((high, low)) => _ = self.counters.set("object_high", high).and(self.counters.set("object_low", low)),
            None if name.is_empty() || name == "darshan-bgq-record" => {}
            None => _ = names.entry(id).or_insert_with(|| name.into()),
        }
    }

    fn end_record(&mut self) {
        let (Some(key), others) = (self.key.take(), std::mem::take(&mut self.others)) else { return };
        let module = self.collector.module;
        let count = self.counters.count();
        let numbered = |prefix| list(&others, prefix);
        let is_whole = match (module.shape, &mut self.collector.rows) {
            (Shape::Heatmap, Some(rows)) => {
                let (read, written) = (numbered("HEATMAP_READ_BIN_"), numbered("HEATMAP_WRITE_BIN_"));
                let width = find(&others, "HEATMAP_F_BIN_WIDTH_SECONDS").and_then(real);
                let width = width.filter(|_| read.len() == written.len());
                width.inspect(|&width| rows.heatmap(key, width, &read, &written)).is_some()
            }
            (Shape::Lustre, Some(rows)) => {
                let components = (1..).map_while(|number| Some((number, component(&others, number)?)));
                components.for_each(|(number, component)| rows.component(key, number, component));
                true
            }
            (Shape::Apxc, _) if count == 0 => return self.collector.machine = Some(machine(&others)),
            (Shape::Apmpi, _) if count == 0 => return,
            _ => {
                let has_sync = self.collector.mpi.as_ref().is_some_and(|mpi| mpi.has_sync);
                let least = if module.shape == Shape::Apmpi { APMPI_COUNTERS + 17 * usize::from(has_sync) } else { 1 };
                let has_times = module.layer.is_none() || self.counters.has_times();
                if has_times && count >= least.max(*self.usual_count.get_or_insert(count)) {
                    let servers = (module.shape == Shape::Mdhim).then(|| numbered("MDHIM_SERVER_"));
                    return self.collector.counters(self.counters.record(), servers.as_deref());
                }
                false
            }
        };
        if is_whole { self.collector.records += 1 } else { self.lose_a_line() }
    }

    fn trace_line(&mut self, text: &str, names: &mut FxHashMap<u64, Name>) -> Option<()> {
        if let Some(rest) = text.strip_prefix("file_id: ") {
            let (id, name) = rest.split_once(", file_name:")?;
            let id = integer(id)?;
            self.key = Some(Key { id, rank: -1 });
            self.collector.records += 1;
            names.entry(id).or_insert_with(|| name.trim_ascii().into());
        } else if let Some((_, host)) = text.split_once(", hostname: ") {
            self.host = Some(host.trim_ascii().into());
        }
        Some(())
    }

    fn segment_line(&mut self, text: &str) -> Option<()> {
        let mut fields = text.split_ascii_whitespace();
        let (rank, operation, number, offset, length, start, end) = fields.next_tuple()?;
        // Times have four decimals, so a shorter one was cut.
        end.split_once('.').filter(|(_, decimals)| decimals.len() >= 4)?;
        let segment = Segment {
            is_write: operation == "write",
            number: integer(number)?,
            offset: integer(offset)?,
            length: integer(length)?,
            start: real(start)?,
            end: real(end)?,
            thread: fields.filter(|_| self.has_threads).find_map(integer),
        };
        self.collector.rows.as_mut()?.segment(Key { rank: integer(rank)?, ..self.key? }, &self.host, segment);
        Some(())
    }

    pub fn finish(mut self, log: &mut DarshanLog, is_last: bool) {
        let module = self.collector.module;
        if !matches!(module.shape, Shape::Trace { .. }) {
            self.end_record();
        }
        let summary = std::mem::take(&mut self.summary);
        // At the end of the text, ranks that are missing cannot be told from ranks that were cut off.
        let highest_rank = self.collector.mpi.as_ref().and_then(|mpi| mpi.highest_rank());
        if summary.is_cut() || (is_last && highest_rank.zip(log.job.ranks).is_some_and(|(a, b)| a + 1 < b)) {
            self.lose_a_line();
        }
        self.collector.printed = summary.into_layer(module);
        if self.collector.records == 0 && self.collector.printed.is_none() && !self.collector.is_partial {
            if is_last && module.layer.is_some() {
                self.collector.damage = Some(
                    "has no lines in the text, as when darshan-parser meets a partial module without --show-incomplete",
                );
            } else {
                return log.warn(format!("the text lacks the records of {}; give laggard the log itself", module.name));
            }
        }
        log.add(self.collector);
    }
}

/// The first field and the rest. A tab ends a field, and so do the blanks that it may have been turned into.
fn field(text: &str) -> (&str, &str) {
    let Some(end) = text.bytes().position(|byte| byte == b'\t' || byte == b' ') else { return (text, "") };
    (&text[..end], text[end + 1..].trim_start_matches(' '))
}

fn find<'a>(counters: &'a [(String, String)], name: &str) -> Option<&'a str> {
    counters.iter().find(|(known, _)| known == name).map(|(_, value)| &**value)
}

fn list(counters: &[(String, String)], prefix: &str) -> Vec<i64> {
    counters.iter().filter(|(name, _)| name.starts_with(prefix)).filter_map(|(_, value)| integer(value)).collect()
}

fn component(counters: &[(String, String)], number: usize) -> Option<Component> {
    if let Some(width) = find(counters, "LUSTRE_STRIPE_WIDTH").filter(|_| number == 1) {
        let size = integer(find(counters, "LUSTRE_STRIPE_SIZE")?)?;
        return Some(Component::whole_file(size, integer(width)?, list(counters, "LUSTRE_OST_ID_")));
    }
    let text = |field| find(counters, &format!("LUSTRE_COMP{number}_{field}")).filter(|&text| text != "N/A");
    let whole = |field| integer(text(field)?);
    Some(Component {
        stripe_size: whole("STRIPE_SIZE")?,
        stripe_count: whole("STRIPE_COUNT")?,
        pattern: text("STRIPE_PATTERN").map(Name::from),
        flags: text("FLAGS").map(|flags| if flags == "0" { "" } else { flags }.into()),
        start: whole("EXT_START")?,
        end: whole("EXT_END")?,
        mirror: whole("MIRROR_ID")?,
        pool: text("POOL_NAME").map(Name::from),
        targets: list(counters, &format!("LUSTRE_COMP{number}_OST_ID_")),
    })
}

fn machine(counters: &[(String, String)]) -> Machine {
    let text = |field: &str| find(counters, &format!("APXC_{field}"));
    let mode = |field| (text(field).map(Name::from), text(&format!("{field}_CONSISTENT")).map(|flag| flag == "1"));
    Machine {
        sizes: ["BLADES", "CHASSIS", "GROUPS"].map(|field| integer(text(field)?)),
        memory: mode("MEMORY_MODE"),
        cluster: mode("CLUSTER_MODE"),
        application: text("APPLICATION_ID").and_then(integer),
    }
}
