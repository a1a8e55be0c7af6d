//! IPM's XML log, with one `task` for each rank.

use std::io::{self, BufRead};

use bstr::ByteSlice;
use itertools::Itertools;
use laggard_model::{Kind, Name, Origin, Run, Sample, Stat, Structure, Table, TimerId, Unit};
use quick_xml::events::BytesStart;

use super::tags::{self, Tag};
use super::{COMPUTATION, MPI, REGIONS, WALLCLOCK};
use crate::fields::{base_name, integer, real};
use crate::format::{Format, Reading};
use crate::gather::{Gather, rank_time};
use crate::limits::{self, MOST_DEPTH};
use crate::report::{self, quote};
use crate::set_up;
use crate::sink::Sink;

pub fn format() -> Format {
    Format {
        name: "ipm-xml".into(),
        title: "IPM's XML log".into(),
        how: "Preload libipm.so with IPM_LOG=terse or full.".into(),
        usual_names: ["*.ipm.xml"].map(String::from).into(),
        reading: Reading::file(
            |head| head.trim_ascii_start().starts_with(b"<") && head.contains_str("<ipm_job_profile>"),
            read,
        ),
    }
}

struct IpmLog {
    run: Run,
    origin: Origin,
    whole: Gather,
    regions: Gather,
    rank: u32,
    host: Option<Name>,
    open_regions: Vec<TimerId>,
    mpi: Option<TimerId>,
    /// Rank, call and bytes.
    traffic: Vec<(u32, Name, f64)>,
}

fn read(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let [whole, regions] = ["run", REGIONS].map(|name| Gather::new(name, Structure::Tree));
    let (run, origin) = (Run { complete: false, ..Run::new(super::banner::FORMAT_NAME, sink.file()) }, sink.origin(1));
    let (open_regions, traffic) = (Vec::new(), Vec::new());
    let mut log = IpmLog { run, origin, whole, regions, rank: 0, host: None, open_regions, mpi: None, traffic };
    let mut lost_tags = false;
    tags::for_each(stream, |tag, line| {
        log.origin.line = line;
        let is_read = match tag {
            Tag::Start(tag, content) => log.start(tag, content).is_some(),
            Tag::End(name) => {
                log.end(name);
                true
            }
            Tag::Unreadable | Tag::TooLong => false,
        };
        match tag {
            _ if is_read => {}
            Tag::TooLong => sink.long_line(line),
            _ => sink.bad_row(line, "IPM log"),
        }
        lost_tags |= !is_read;
        if log.open_regions.len() > MOST_DEPTH { Err(limits::too_deep()) } else { Ok(()) }
    })?;
    log.run.complete &= !lost_tags;
    report::deliver(log.into_run(), sink);
    Ok(())
}

impl IpmLog {
    fn end(&mut self, name: &str) {
        match name {
            "region" => _ = self.open_regions.pop(),
            "ipm_job_profile" => self.run.complete = true,
            _ => {}
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>, content: &str) -> Option<()> {
        let attributes = tag.attributes().with_checks(false).flatten().collect_vec();
        let attribute = |name| attributes.iter().find(|each| each.key.into_inner() == name).map(|each| &*each.value);
        let seconds = |name| real(attribute(name)?);
        let (rank, origin) = (self.rank, &self.origin);
        let add = |gather: &mut Gather, parent, name: &str, kind, calls, time| {
            let id = gather.timer(parent, &name.into(), origin, origin.line);
            gather.part.timers[id].kind = kind;
            gather.add(id, Sample::new(rank, calls, time), None);
            id
        };
        match tag.name().into_inner() {
            "task" => {
                (self.rank, self.run.ranks) = (integer(attribute("mpi_rank")?)?, integer(attribute("mpi_size")?));
                self.open_regions.clear();
            }
            "job" => {
                self.run.nodes = attribute("nhosts").and_then(integer);
                self.run.date = attribute("start").and_then(integer).and_then(set_up::date_of_unix_time);
            }
            "host" => self.host = Some(content.into()),
            "cmdline" if self.run.case.is_none() => {
                let (program, arguments) = content.split_once(' ').unzip();
                self.run.case = Some(base_name(program.unwrap_or(content)).to_owned());
                self.run.arguments = arguments.map(str::to_owned);
            }
            // The `module` element repeats rank 0's MPI time on every rank; `mtime` is the rank's own.
            "perf" => {
                let (wall, mpi) = (seconds("wtime")?, seconds("mtime")?);
                self.run.threads = attribute("omp_num_threads").and_then(integer);
                let whole = Some(add(&mut self.whole, None, WALLCLOCK, Kind::Unknown, 0, wall));
                add(&mut self.whole, whole, COMPUTATION, Kind::Computation, 0, wall - mpi);
                (self.mpi, self.whole.part.whole) = (Some(add(&mut self.whole, whole, MPI, Kind::Mpi, 0, mpi)), whole);
                self.run.usage.ranks.push(rank_time(rank, self.host.take(), wall, mpi));
            }
            "region" => {
                let (outer, calls) = (self.open_regions.last().copied(), attribute("nexits").and_then(integer));
                let (name, wall) = (attribute("label")?, seconds("wtime")?);
                self.open_regions.push(add(&mut self.regions, outer, name, Kind::Unknown, calls.unwrap_or(0), wall));
            }
            // A region lists the calls of the regions in it too.
            "func" if self.open_regions.len() == 1 => {
                let (name, calls) = (attribute("name")?, integer(attribute("count")?)?);
                if name.starts_with("MPI_") {
                    add(&mut self.whole, self.mpi, name, Kind::Mpi, calls, real(content)?);
                    let bytes = seconds("bytes").filter(|&bytes| bytes > 0.0);
                    self.traffic.extend(bytes.map(|bytes| (rank, name.into(), bytes)));
                }
            }
            _ => {}
        }
        Some(())
    }

    fn into_run(self) -> Run {
        let mut run = self.run;
        run.usage.ranks.sort_by_key(|rank| rank.rank);
        let has_all_ranks = run.ranks == Some(run.usage.ranks.len() as u32);
        let mut parts = [self.whole, self.regions].map(|gather| gather.into_part(has_all_ranks));
        parts.iter_mut().for_each(|part| part.derive_exclusive_times());
        let time = |id: Option<TimerId>, stat| parts[0].timers[id?].time(stat);
        run.elapsed = time(parts[0].whole, Stat::Max);
        let share = time(self.mpi, Stat::Mean).zip(time(parts[0].whole, Stat::Mean)).map(|(mpi, wall)| mpi / wall);
        quote(&mut run, "communication", share.map(|share| 100.0 * share), "%");
        // `ipm_noregion` alone says nothing.
        run.parts.extend(parts.into_iter().filter(|part| part.timers.len() > 1));
        let sums = self.traffic.into_iter().map(|(rank, call, bytes)| ((rank, call), bytes)).into_grouping_map().sum();
        let rows = sums.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).collect_vec();
        let table = Table::of("ipm_bytes", &rows).integer("rank", |((rank, _), _)| Some(*rank));
        run.add_table(
            table.text("call", |((_, call), _)| call.clone()).real("bytes", Unit::Bytes, |row| row.1).build(),
        );
        run
    }
}
