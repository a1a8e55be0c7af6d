//! Adds up the events of an SQLite export as `nsys stats` does, and keeps when each GPU worked.

use std::io::{self, BufRead};

use bstr::ByteSlice;
use itertools::Itertools;
use laggard_model::{Diagnostic, Name, units};
use rustc_hash::{FxHashMap, FxHashSet};

use super::database::{self, Database, integer};
use super::{FORMAT_NAME, facts};
use crate::readers::gpu::{Form, Group, Listing, NANOSECOND, Profile, Row, Timeline, WHOLE_GRAPH};
use crate::sink::Sink;

const STRINGS: &str = "StringIds";
/// By `copyKind`.
const COPIES: [&str; 14] = [
    "Unknown",
    "Host-to-Device",
    "Device-to-Host",
    "Host-to-Array",
    "Array-to-Host",
    "Array-to-Array",
    "Array-to-Device",
    "Device-to-Array",
    "Device-to-Device",
    "Host-to-Host",
    "Peer-to-Peer",
    "Unified Host-to-Device",
    "Unified Device-to-Host",
    "Unified Device-to-Device",
];
/// NVTX's `eventType` for ranges that are pushed and popped, and for those that are started and ended.
const RANGES: [i64; 2] = [59, 60];

/// Where the name of a table's events is.
#[derive(Clone, Copy)]
enum Naming {
    StringIn(&'static str),
    CopyKind,
    Nvtx,
    All(&'static str),
}

const EVENTS: [(&str, Group, Naming); 11] = [
    ("CUPTI_ACTIVITY_KIND_KERNEL", Group::Kernels, Naming::StringIn("demangledName")),
    // A graph that is traced as a whole has no rows among the kernels.
    ("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", Group::Kernels, Naming::All(WHOLE_GRAPH)),
    ("CUPTI_ACTIVITY_KIND_MEMCPY", Group::Copies, Naming::CopyKind),
    ("CUPTI_ACTIVITY_KIND_MEMSET", Group::Copies, Naming::All("[CUDA memset]")),
    ("CUPTI_ACTIVITY_KIND_RUNTIME", Group::HostCalls, Naming::StringIn("nameId")),
    ("NVTX_EVENTS", Group::Ranges, Naming::Nvtx),
    ("MPI_P2P_EVENTS", Group::MpiCalls, Naming::StringIn("textId")),
    ("MPI_COLLECTIVES_EVENTS", Group::MpiCalls, Naming::StringIn("textId")),
    ("MPI_START_WAIT_EVENTS", Group::MpiCalls, Naming::StringIn("textId")),
    ("MPI_OTHER_EVENTS", Group::MpiCalls, Naming::StringIn("textId")),
    ("OSRT_API", Group::SystemCalls, Naming::StringIn("nameId")),
];

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Label {
    Id(i64),
    Text(Name),
}

struct Events<'a> {
    database: &'a Database,
    gpus: facts::Gpus,
    timeline: Timeline,
    /// Those that used a GPU.
    processes: FxHashSet<i64>,
    unreadable: usize,
}

/// `cudaMalloc_v3020` is `cudaMalloc`, but `cuMemAlloc_v2` is a call of its own.
fn without_version(call: &str) -> &str {
    let is_version = |digits: &str| digits.len() >= 4 && digits.bytes().all(|byte| byte.is_ascii_digit());
    call.rsplit_once("_v").filter(|(_, digits)| is_version(digits)).map_or(call, |(name, _)| name)
}

impl Events<'_> {
    fn rows(&mut self, table: &str, group: Group, naming: Naming) -> io::Result<Vec<Row>> {
        let key = match naming {
            Naming::StringIn(column) => column,
            Naming::CopyKind => "copyKind",
            Naming::Nvtx | Naming::All(_) => "textId",
        };
        let columns = ["start", "end", key, "deviceId", "streamId", "globalPid", "eventType", "text", "globalTid"];
        let (database, mut sums, mut last) = (self.database, FxHashMap::<Label, (u64, f64)>::default(), None);
        database.scan(table, &columns, |row| {
            let (start, end, id) = (integer(row, 0), integer(row, 1), integer(row, 2));
            let label = match naming {
                Naming::Nvtx if end.is_none() || !integer(row, 6).is_some_and(|it| RANGES.contains(&it)) => {
                    return Ok(());
                }
                Naming::Nvtx => {
                    database.text(row, 7)?.map(Label::Text).or(id.map(Label::Id)).or(Some(Label::Text("".into())))
                }
                Naming::StringIn(_) | Naming::CopyKind => id.map(Label::Id),
                Naming::All(name) => Some(Label::Text(name.into())),
            };
            let Some((label, (start, end))) = label.zip(start.zip(end).filter(|(start, end)| start <= end)) else {
                self.unreadable += 1;
                return Ok(());
            };
            // A wait for several requests has a row for each.
            let call = Some((start, end, integer(row, 8)));
            if group == Group::MpiCalls && std::mem::replace(&mut last, call) == call {
                return Ok(());
            }
            let sum = sums.entry(label).or_default();
            *sum = (sum.0 + 1, sum.1 + end.abs_diff(start) as f64);
            if let Some(device) = integer(row, 3).filter(|_| group <= Group::Copies) {
                let (process, stream) = (integer(row, 5).unwrap_or(0) >> 24 & 0xff_ffff, integer(row, 4).unwrap_or(0));
                self.processes.insert(process);
                self.timeline.add(self.gpus.id(process, device), stream as u32, group == Group::Kernels, (start, end));
            }
            Ok(())
        })?;
        let sums = sums.into_iter().sorted_by(|a, b| b.1.1.total_cmp(&a.1.1).then_with(|| a.0.cmp(&b.0))).collect_vec();
        let ids = sums.iter().filter_map(|(label, _)| if let Label::Id(id) = label { Some(*id) } else { None });
        let names = match naming {
            Naming::CopyKind => {
                let kind = |id| usize::try_from(id).ok().and_then(|id| COPIES.get(id)).unwrap_or(&COPIES[0]);
                ids.map(|id| Some(format!("[CUDA memcpy {}]", kind(id)).into())).collect()
            }
            _ => database.values_by_id(STRINGS, ids)?,
        };
        let mut names = names.into_iter();
        let row = |(label, (calls, nanoseconds)): (Label, (u64, f64))| {
            let name = if let Label::Text(text) = label { Some(text) } else { names.next().flatten() };
            let name = name.as_deref().filter(|name| !name.is_empty()).unwrap_or(super::NO_NAME);
            let name = if group == Group::HostCalls { without_version(name) } else { name };
            Row { name: name.into(), calls, seconds: nanoseconds * NANOSECOND, line: 0 }
        };
        Ok(sums.into_iter().map(row).collect())
    }
}

pub fn read(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let start = database::start_of(stream)?;
    let database = match Database::open(sink.on_disk.as_ref(), &start, stream) {
        Ok(database) => database,
        // What is wrong with another program's database is nothing to a search.
        Err(_) if !sink.provenance.is_expected() && !start.contains_str(STRINGS) => return Ok(()),
        Err(error) => return Err(error),
    };
    if !database.tables().contains(&STRINGS) {
        sink.why_no_times = Some("is an SQLite database, but no export of Nsight Systems");
        return Ok(());
    }
    let (timeline, processes, unreadable) = Default::default();
    let mut events = Events { database: &database, gpus: facts::Gpus::of(&database)?, timeline, processes, unreadable };
    let mut rows = Vec::new();
    for (table, group, naming) in EVENTS {
        rows.extend(events.rows(table, group, naming)?.into_iter().map(|row| (group, row)));
    }
    if rows.is_empty() {
        sink.why_no_times = Some("is an export of Nsight Systems with no kernels, copies, calls or ranges");
        return Ok(());
    }
    let mut profile = Profile::new(FORMAT_NAME, Form::Database, &super::prefix(sink), sink);
    profile.listings = Listing::all_of(rows, &sink.origin(0), NANOSECOND, true);
    facts::add(&database, &mut profile, sink.origin(0))?;
    profile.devices = events.timeline.into_devices(profile.run.elapsed);
    events.gpus.describe(&mut profile, sink.origin(0));
    if events.processes.len() > 1 {
        profile.run.remark("processes", format!("{}, whose times are added up", events.processes.len()));
    }
    if events.unreadable > 0 {
        let count = units::plural(events.unreadable, "event");
        sink.report(Diagnostic::warning(format!("left out {count} with no name or no length")));
    }
    profile.deliver(sink);
    Ok(())
}
