//! TAU's profiles: one file for each rank and thread.

use std::io::{self, BufRead};

use bstr::ByteSlice;
use itertools::Itertools;
use laggard_model::{Diagnostic, Gap, Kind, Name, Origin, Run, Sample, Stat, Structure, Table, Unit, units};
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use crate::fields::{FromRight, base_name, integer, real};
use crate::format::{Format, Reading};
use crate::gather::{Gather, rank_time};
use crate::sink::{Piece, Sink};
use crate::{limits, set_up};

pub const FORMAT_NAME: &str = "tau";

pub fn format() -> Format {
    Format {
        name: FORMAT_NAME.into(),
        title: "TAU's profiles".into(),
        how: "Run under tau_exec; each rank and thread writes profile.N.0.T.".into(),
        usual_names: ["profile.*.0.0"].map(String::from).into(),
        reading: Reading::file(recognise, read),
    }
}

const MICROSECOND: f64 = 1e-6;
/// How far the nodes' clocks may differ, in seconds.
const CLOCK_SKEW: f64 = 2.0;

/// TAU's wall clocks that do not end in `_TIMERS`. The first is its default.
const WALL_CLOCKS: [&str; 5] = ["TIME", "GET_TIME_OF_DAY", "CLOCK_GET_TIME", "P_WALL_CLOCK_TIME", "TAUGPU_TIME"];
const CPU_CLOCKS: [&str; 2] = ["CPU_TIME", "P_VIRTUAL_TIME"];

/// What a profile measures, the most telling first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Metric {
    #[default]
    DefaultClock,
    WallClock,
    CpuClock,
    Counter,
}

impl Metric {
    fn named(name: &str) -> Self {
        match name {
            _ if name == WALL_CLOCKS[0] => Self::DefaultClock,
            _ if WALL_CLOCKS.contains(&name) || name.ends_with("_TIMERS") => Self::WallClock,
            _ if CPU_CLOCKS.contains(&name) => Self::CpuClock,
            _ => Self::Counter,
        }
    }
}

struct FunctionTimes {
    name: Name,
    calls: f64,
    exclusive: f64,
    inclusive: f64,
    is_mpi: bool,
    line: u64,
}

impl FunctionTimes {
    fn parse(text: &str, line: u64) -> Option<Self> {
        let (values, groups) = text.rsplit_once(" GROUP=\"").unwrap_or((text, "\""));
        let mut row = FromRight::new(values);
        let [calls, _, exclusive, inclusive, _] = row.numbers()?;
        let name = row.rest().strip_prefix('"')?.strip_suffix('"')?.split(" => ").map(str::trim).join(" => ").into();
        let is_mpi = groups.split_once('"')?.0.split('|').any(|group| group.trim() == "MPI");
        let (exclusive, inclusive) = (exclusive? * MICROSECOND, inclusive? * MICROSECOND);
        Some(Self { name, calls: calls?, exclusive, inclusive, is_mpi, line })
    }

    /// Call paths and samples repeat time that the plain rows hold.
    fn repeats_time(&self) -> bool {
        [" => ", "[SAMPLE]", "[CONTEXT]", "[UNWIND]", "[SUMMARY]"].iter().any(|mark| self.name.contains(mark))
    }
}

#[derive(Default)]
struct ThreadProfile {
    origin: Origin,
    /// With its name.
    metric: (Metric, Name),
    rank: u32,
    thread: u32,
    /// Names and values.
    metadata: Vec<(Name, Name)>,
    rows: Vec<FunctionTimes>,
    /// Each user event's name, count, largest, least and mean value.
    events: Vec<(Name, [Option<f64>; 5])>,
    is_whole: bool,
}

impl ThreadProfile {
    fn value(&self, name: &str) -> Option<&str> {
        self.metadata.iter().find(|(known, _)| known == name).map(|(_, value)| &**value)
    }

    fn seconds(&self, name: &str) -> Option<f64> {
        Some(real(self.value(name)?)? * MICROSECOND)
    }
}

/// The attributes in the XML that follows the column titles, as far as it is whole.
fn metadata(line: &str) -> Vec<(Name, Name)> {
    let mut parser = quick_xml::Reader::from_str(line);
    parser.config_mut().allow_dangling_amp = true;
    let (mut attributes, mut name) = (Vec::new(), Name::default());
    loop {
        match parser.read_event() {
            Ok(Event::Start(tag)) if matches!(tag.name().into_inner(), "name" | "value") => {
                let Ok(raw) = parser.read_text(tag.name()) else { return attributes };
                let text = unescape(&raw).map_or_else(|_| Name::from(&*raw), Name::from);
                match tag.name().into_inner() {
                    "name" => name = text,
                    _ => attributes.push((std::mem::take(&mut name), text)),
                }
            }
            Ok(Event::Eof) | Err(_) => return attributes,
            Ok(_) => {}
        }
    }
}

fn recognise(head: &[u8]) -> bool {
    head.first().is_some_and(u8::is_ascii_digit)
        && head.trim_start_with(|c| c.is_ascii_digit()).starts_with(b" templated_functions")
}

fn read(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let bytes = limits::read_whole(stream)?;
    let text = bytes.to_str_lossy();
    let mut lines = text.lines().map(str::trim_ascii).zip(1..).filter(|(text, _)| !text.is_empty());
    let (count, kind) = lines.next().and_then(|(text, _)| text.split_once(' ')).unwrap_or_default();
    let (directory, name) = sink.directory_and_name();
    let (thread, _, rank) = name.rsplit('.').map(integer).next_tuple().unwrap_or_default();
    // With several metrics, each has a directory of its own.
    let is_metrics_own = |at: &usize| directory[*at..].matches('/').count() == 1;
    let job = directory[..directory.rfind("MULTI__").filter(is_metrics_own).unwrap_or(directory.len())].to_owned();
    let metric = kind.trim_start_matches("templated_functions").trim_start_matches("_MULTI").trim_start_matches('_');
    let metric = if metric.is_empty() { WALL_CLOCKS[0] } else { metric };
    let (origin, rank, thread) = (sink.origin(1), rank.unwrap_or(0), thread.unwrap_or(0));
    let metric = (Metric::named(metric), metric.into());
    let mut profile = ThreadProfile { origin, metric, rank, thread, ..ThreadProfile::default() };
    if profile.metric.0 == Metric::Counter {
        sink.piece(job, profile);
        return Ok(());
    }
    profile.metadata = lines.next().map(|(text, _)| metadata(text)).unwrap_or_default();
    let count = integer(count).unwrap_or(0);
    for (text, line) in lines.by_ref().take(count) {
        match FunctionTimes::parse(text, line) {
            Some(row) => profile.rows.push(row),
            None => sink.bad_row(line, "TAU profile"),
        }
    }
    profile.is_whole = profile.rows.len() == count && lines.next().is_some();
    profile.events.extend(lines.filter_map(|(text, _)| {
        let mut row = FromRight::new(text);
        let values = row.numbers()?;
        Some((row.rest().strip_prefix('"')?.strip_suffix('"')?.trim().into(), values))
    }));
    if !profile.is_whole {
        sink.report(Diagnostic::warning("the run is incomplete: this profile is cut short or damaged"));
    }
    sink.piece(job, profile);
    Ok(())
}

impl Piece for ThreadProfile {
    fn join(mut profiles: Vec<Self>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
        profiles.sort_by_key(|profile| (profile.rank, profile.thread));
        let best = profiles.iter().map(|profile| profile.metric.clone()).min();
        let is_left_out = |p: &mut ThreadProfile| Some(&p.metric) != best.as_ref() || p.metric.0 == Metric::Counter;
        for other in profiles.extract_if(.., is_left_out).collect_vec().iter().unique_by(|other| &other.metric.1) {
            let why = if other.metric.0 == Metric::Counter { "is not a time" } else { "is a second clock" };
            let text = format!("left out TAU's profiles of {}, which {why}", other.metric.1);
            diagnostics.push(Diagnostic::note(text).in_file(&other.origin.file));
        }
        let Some(first) = profiles.iter().find(|profile| !profile.rows.is_empty()) else { return Vec::new() };
        // A run overwrites only the files of its own ranks and threads.
        let start = first.seconds("Starting Timestamp").map(|start| start - CLOCK_SKEW);
        let is_stale =
            |p: &ThreadProfile| p.seconds("Ending Timestamp").zip(start).is_some_and(|(end, start)| end < start);
        let (stale, current): (Vec<_>, Vec<_>) = profiles.iter().partition(|profile| is_stale(profile));
        if let Some(example) = stale.first() {
            let text = format!("left out {} from earlier runs, such as this", units::plural(stale.len(), "profile"));
            diagnostics.push(Diagnostic::warning(text).in_file(&example.origin.file));
        }
        build(&current).into_iter().collect()
    }
}

fn build(profiles: &[&ThreadProfile]) -> Option<Run> {
    let (first, last) = (profiles.first()?, profiles.last()?);
    let mut run = Run::new(FORMAT_NAME, &first.origin.file);
    run.sources = profiles.iter().map(|profile| profile.origin.file.to_string()).collect();
    run.complete = profiles.iter().all(|profile| profile.is_whole);
    run.case = first.value("Executable").map(|path| base_name(path).to_owned());
    run.arguments = first.value("Command Line").and_then(|words| Some(words.split_once(' ')?.1.to_owned()));
    run.date = first.value("Local Time").and_then(|time| Some(time.get(..19)?.to_owned()));
    set_up::host(&mut run, first.value("Hostname").unwrap_or_default(), first.origin.clone());
    let by_rank = || profiles.chunk_by(|a, b| a.rank == b.rank);
    // With a gap among the ranks, there may be more after the last.
    run.ranks = Some(by_rank().count() as u32).filter(|&count| count - 1 == last.rank);
    run.threads = by_rank().map(|threads| threads.len() as u32).max();
    let hosts = profiles.iter().filter_map(|profile| profile.value("Hostname")).unique().count() as u32;
    run.nodes = Some(hosts).filter(|&hosts| hosts > 0 && run.ranks.is_some());

    let [mut flat, mut paths] = ["run", "call paths"].map(|name| Gather::new(name, Structure::Flat));
    for profile in profiles {
        for row in &profile.rows {
            let gather = if row.repeats_time() { &mut paths } else { &mut flat };
            let id = gather.timer(None, &row.name, &profile.origin, row.line);
            let sample = Sample::new(profile.rank, row.calls as u64, row.inclusive);
            gather.add(id, Sample { thread: profile.thread, ..sample }, Some(row.exclusive));
            let timer = &mut gather.part.timers[id];
            timer.kind = if row.is_mpi { Kind::Mpi } else { Kind::Unknown };
            timer.gap = row.name.contains("[THROTTLED]").then_some(Gap::SomeCalls);
        }
    }
    // The outermost timer is started first.
    flat.part.whole = flat.part.find(".TAU application").or((!flat.part.timers.is_empty()).then_some(0));
    run.parts.extend([flat, paths].map(|gather| gather.into_part(run.ranks.is_some())));
    run.parts.retain(|part| !part.timers.is_empty());
    let whole = run.main().and_then(|part| Some(&part.timers[part.whole?])).cloned();
    run.elapsed = whole.as_ref().and_then(|whole| whole.time(Stat::Max));
    if first.metric.0 == Metric::CpuClock {
        set_up::cpu_clock(&mut run, first.origin.clone());
    } else if let Some(whole) = whole {
        add_usage(profiles, &whole.name, &mut run);
    }
    let events = profiles.iter().flat_map(|profile| profile.events.iter().map(move |event| (profile, event)));
    run.add_table(
        Table::of("tau_events", &events.collect_vec())
            .integer("rank", |(profile, _)| Some(profile.rank))
            .integer("thread", |(profile, _)| Some(profile.thread))
            .text("event", |(_, (name, _))| name.clone())
            .real("count", Unit::Count, |(_, (_, values))| values[0])
            .real("min", Unit::Plain, |(_, (_, values))| values[2])
            .real("mean", Unit::Plain, |(_, (_, values))| values[3])
            .real("max", Unit::Plain, |(_, (_, values))| values[1])
            .build(),
    );
    Some(run)
}

fn add_usage(profiles: &[&ThreadProfile], whole: &str, run: &mut Run) {
    let calls = || run.timers().iter().filter(|timer| timer.kind == Kind::Mpi);
    if calls().next().is_none() {
        return;
    }
    let throttled = calls().find(|timer| timer.gap == Some(Gap::SomeCalls));
    run.usage.fault = throttled.map(|timer| format!("TAU stopped timing {}; set TAU_THROTTLE=0", timer.name));
    let ranks = profiles.iter().filter(|profile| profile.thread == 0).filter_map(|profile| {
        let elapsed = profile.rows.iter().find(|row| row.name == whole)?.inclusive;
        let mpi = profile.rows.iter().filter(|row| row.is_mpi && !row.repeats_time()).map(|row| row.exclusive).sum();
        Some(rank_time(profile.rank, profile.value("Hostname").map(Name::from), elapsed, mpi))
    });
    run.usage.ranks = ranks.collect();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metadata_is_unescaped_and_may_be_cut() {
        let attribute = |name, value| format!("<attribute><name>{name}</name><value>{value}</value></attribute>");
        let line =
            format!("# Name # <metadata>{}{}<name>c</name><value>1", attribute("a", "x &lt; y"), attribute("b", "&"));
        assert_eq!(metadata(&line), [("a".into(), "x < y".into()), ("b".into(), "&".into())]);
    }
}
