//! IPM's XML log, with one `task` for each rank. IPM escapes nothing in a command line and a killed
//! job leaves the file open, so it is read tag by tag and not as a document.

use std::io::{self, BufRead, Read};

use bstr::ByteSlice;
use itertools::Itertools;
use laggard_model::{Kind, Name, Origin, Run, Sample, Stat, Structure, Table, TimerId, Unit};

use super::{COMPUTATION, MPI, REGIONS, WALLCLOCK};
use crate::fields::{base_name, between, integer, real};
use crate::format::{Format, Reading};
use crate::gather::{Gather, rank_time};
use crate::limits::{self, LONGEST_LINE, MOST_DEPTH};
use crate::report::{self, quote};
use crate::sink::Sink;

pub const FORMAT: Format = Format {
    name: "ipm-xml",
    title: "IPM's XML log",
    how: "Preload libipm.so with IPM_LOG=terse or full.",
    usual_names: &["*.ipm.xml"],
    reading: Reading::File {
        recognise: |head| head.trim_ascii_start().starts_with(b"<") && head.contains_str("<ipm_job_profile>"),
        read,
    },
};

struct Log {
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
    let (run, origin) = (Run { complete: false, ..Run::new(super::BANNER.name, sink.file()) }, sink.origin(1));
    let (open_regions, traffic) = (Vec::new(), Vec::new());
    let mut log = Log { run, origin, whole, regions, rank: 0, host: None, open_regions, mpi: None, traffic };
    let mut lost_tags = false;
    let mut piece = Vec::new();
    while stream.take(LONGEST_LINE as u64).read_until(b'<', &mut piece)? > 0 {
        // A tag's content may be cut unless another tag follows. A closing tag has none.
        let is_whole = piece.pop_if(|last| *last == b'<').is_some() || piece.starts_with(b"/");
        if piece.len() == LONGEST_LINE {
            sink.long_line(log.origin.line);
            lost_tags = true;
        }
        if let Some((tag, content)) = piece.to_str_lossy().split_once('>').filter(|_| is_whole)
            && log.read(tag, content.trim()).is_none()
        {
            sink.bad_row(log.origin.line, "IPM log");
            lost_tags = true;
        }
        log.origin.line += memchr::memchr_iter(b'\n', &piece).count() as u64;
        piece.clear();
        if log.open_regions.len() > MOST_DEPTH {
            return Err(limits::too_deep());
        }
    }
    log.run.complete &= !lost_tags;
    report::deliver(log.into_run(), sink);
    Ok(())
}

impl Log {
    fn read(&mut self, tag: &str, content: &str) -> Option<()> {
        let attribute = |name| between(tag, &format!(" {name}=\""), "\"");
        let seconds = |name| real(attribute(name)?);
        let (rank, origin) = (self.rank, &self.origin);
        let add = |gather: &mut Gather, parent, name: &str, kind, calls, time| {
            let id = gather.timer(parent, &name.into(), origin, origin.line);
            gather.part.timers[id].kind = kind;
            gather.add(id, Sample::new(rank, calls, time), None);
            id
        };
        match tag.split_whitespace().next().unwrap_or_default() {
            "task" => {
                (self.rank, self.run.ranks) = (integer(attribute("mpi_rank")?)?, integer(attribute("mpi_size")?));
                self.open_regions.clear();
            }
            "job" => self.run.nodes = attribute("nhosts").and_then(integer),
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
            "/region" => _ = self.open_regions.pop(),
            // A region lists the calls of the regions in it too.
            "func" if self.open_regions.len() == 1 => {
                let (name, calls) = (attribute("name")?, integer(attribute("count")?)?);
                if name.starts_with("MPI_") {
                    add(&mut self.whole, self.mpi, name, Kind::Mpi, calls, real(content)?);
                    let bytes = seconds("bytes").filter(|&bytes| bytes > 0.0);
                    self.traffic.extend(bytes.map(|bytes| (rank, name.into(), bytes)));
                }
            }
            "/ipm_job_profile" => self.run.complete = true,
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
