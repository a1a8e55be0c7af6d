//! What darshan-parser and darshan-dxt-parser print: a preamble, then a section for each module.

mod counters;
mod section;
mod summary;

use itertools::Itertools;
use laggard_model::Name;
use rustc_hash::FxHashMap;

use self::section::Section;
use super::job::{Job, Mount};
use super::log::DarshanLog;
use super::modules::{Module, Shape};
use crate::fields::{integer, real};
use crate::format::{Line, LineReader, LineRequest};
use crate::sink::Sink;

pub const MARKER: &str = "# darshan log version: ";

/// The printout of one log.
#[derive(Default)]
struct Text {
    /// Moves into `log` where the preamble ends.
    job: Job,
    log: Option<DarshanLog>,
    /// The modules that the preamble lists and no section has yet shown.
    awaited: Vec<&'static Module>,
    section: Option<Section>,
    names: FxHashMap<u64, Name>,
    has_traces: bool,
}

#[derive(Default)]
pub struct Reader {
    text: Option<Text>,
}

impl LineReader for Reader {
    fn line(&mut self, line: Line<'_>, sink: &mut Sink) -> LineRequest {
        if let Some(format) = line.text.trim_ascii_start().strip_prefix(MARKER) {
            let job = Job { format: format.trim().to_owned(), ..Job::default() };
            self.text.replace(Text { job, ..Text::default() }).into_iter().for_each(|text| text.finish(sink));
        } else if let Some(text) = &mut self.text {
            text.line(line, sink);
        }
        LineRequest::next_line_if(self.text.is_some())
    }

    fn finish(self: Box<Self>, sink: &mut Sink) {
        self.text.into_iter().for_each(|text| text.finish(sink));
    }
}

impl Text {
    fn line(&mut self, line: Line<'_>, sink: &mut Sink) {
        let text = line.text.trim_ascii_start();
        let comment = text.strip_prefix("# ").map(str::trim_ascii_end);
        if let Some(name) = comment.and_then(|comment| comment.strip_suffix(" module data")) {
            self.start_section(name, sink);
        } else if comment == Some("no module data available.") {
            self.log(sink);
        } else if let Some(section) = &mut self.section {
            if section.line(Line { text, ..line }, &mut self.names).is_none() {
                section.lose_a_line();
                sink.bad_row(line.number, "Darshan module");
            }
        } else if let Some((key, value)) = comment.filter(|_| !line.unfinished).and_then(|text| text.split_once(':')) {
            self.preamble(key, value.trim_ascii());
        }
    }

    fn preamble(&mut self, key: &str, value: &str) -> Option<()> {
        let job = &mut self.job;
        match key {
            "exe" => job.command = value.to_owned(),
            "uid" => job.uid = integer(value),
            "jobid" => job.id = integer(value),
            "start_time" => job.start = integer(value),
            "end_time" => job.is_unfinished = value == "0",
            "nprocs" => job.ranks = integer(value),
            "run time" => job.elapsed = real(value),
            "metadata" => job.metadata.extend(value.split_once(" = ").map(|(a, b)| (a.to_owned(), b.to_owned()))),
            "mount entry" => {
                let (point, kind) = value.rsplit_once(['\t', ' '])?;
                job.mounts.push(Mount { point: point.trim_ascii_end().into(), kind: kind.into() });
            }
            _ if value.contains("ver=") => self.awaited.push(Module::named(key.strip_suffix(" module")?)?),
            _ => {}
        }
        Some(())
    }

    fn log(&mut self, sink: &Sink) -> &mut DarshanLog {
        // Whether the parser could print MPI times shows only after the I/O modules.
        self.log.get_or_insert_with(|| DarshanLog::new(std::mem::take(&mut self.job), sink.options.clone(), false))
    }

    fn start_section(&mut self, name: &str, sink: &Sink) {
        let (last, module) = (self.section.take(), Module::named(name));
        self.awaited.retain(|awaited| module.is_none_or(|module| module.name != awaited.name));
        self.has_traces |= module.is_some_and(|module| matches!(module.shape, Shape::Trace { .. }));
        let log = self.log(sink);
        last.into_iter().for_each(|last| last.finish(log, false));
        // darshan-merge marks slot 0, which is no module, as partial.
        if module.is_none() && name != "NULL" {
            log.warn(format!("left out the module {name}, which is newer than this laggard"));
        }
        self.section = module.and_then(|module| log.collector(module, module.newest)).map(Section::new);
    }

    fn finish(mut self, sink: &mut Sink) {
        let is_cut = self.log.is_none();
        self.log(sink);
        let Some(mut log) = self.log else { return };
        // One parser prints the traces, and the other all the rest.
        let is_expected = |module: &&Module| matches!(module.shape, Shape::Trace { .. }) == self.has_traces;
        if let Some(mut last) = self.section {
            // Only AutoPerf's modules can be left out of a parser that prints records.
            let is_due = |module: &Module| !matches!(module.shape, Shape::Apmpi | Shape::Apxc);
            if last.has_records() && self.awaited.iter().copied().filter(is_expected).any(is_due) {
                last.lose_a_line();
            }
            last.finish(&mut log, true);
        }
        let is_wanted = |module: &&'static Module| log.collector(module, module.newest).is_some();
        let missing = self.awaited.into_iter().filter(is_expected).filter(is_wanted).collect_vec();
        let names = missing.iter().map(|module| module.name).join(", ");
        let lack = format!("the text lacks {names}, which the log has; give laggard the log itself");
        // Every darshan-parser prints these, whatever its options, unless it stops or is cut off.
        if is_cut {
            log.lose("the text ends before its first module");
        } else if missing.iter().any(|module| ["POSIX", "MPI-IO", "STDIO"].contains(&module.name)) {
            log.lose(lack);
        } else if !missing.is_empty() {
            log.warn(lack);
        }
        self.names.iter().for_each(|(&id, name)| log.name(id, name.as_bytes()));
        log.finish(sink);
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use laggard_model::Run;

    use super::super::layout::Type;
    use super::*;
    use crate::{Options, Wanted, read_bytes};

    /// Two ranks' records of STDIO and APMPI, with every counter at 0 but for a few.
    fn printout() -> String {
        let mut text = format!("{MARKER}3.41\n# exe: ./a b\n# end_time: 9\n# nprocs: 2\n# run time: 8.5000\n");
        text += "# STDIO module: 9 bytes (compressed), ver=2\n# APMPI module: 9 bytes (compressed), ver=1\n";
        for (name, place) in [("STDIO", "/a/my file\t/a\txfs"), ("APMPI", "\t\t")] {
            writeln!(text, "# {name} module data").unwrap();
            let module = Module::named(name).unwrap();
            let counters = module.layout(module.newest).counters.iter();
            let counters = counters.sorted_by_key(|counter| !matches!(counter.kind, Type::Text(_))).collect_vec();
            for (rank, counter) in (0..2).cartesian_product(counters) {
                let value = match &*counter.name {
                    "STDIO_F_READ_TIME" | "MPI_BCAST_TOTAL_TIME" | "MPI_BCAST_TOTAL_SYNC_TIME" => format!("{rank}.25"),
                    "STDIO_BYTES_READ" | "MPI_BCAST_CALL_COUNT" => "70".to_owned(),
                    _ => "0".to_owned(),
                };
                writeln!(text, "{name}\t{rank}\t18446744073709551615\t{}\t{value}\t{place}", counter.name).unwrap();
            }
        }
        text
    }

    fn read(text: &str) -> Vec<Run> {
        read_bytes(&[("log", text.as_bytes())], Options { tables: Wanted::All, ..Options::default() }).runs
    }

    #[test]
    fn a_printout_gives_its_times_however_it_was_saved() {
        let text = printout();
        let [run] = &read(&text)[..] else { panic!("not one run") };
        assert_eq!(run.usage.ranks.iter().map(|rank| rank.mpi).collect_vec(), [Some(0.5), Some(2.5)]);
        let file = &run.io.as_ref().unwrap()[0].files[0];
        assert_eq!((run.complete, file.name.as_deref(), file.read, file.time), (true, Some("/a/my file"), 140, 1.25));
        let stripped = text.lines().map(str::trim_end).join("\r\n") + "\r\n";
        for variant in [stripped, text.replace('\t', "   "), text.trim_end_matches('\n').to_owned()] {
            assert_eq!(read(&variant), std::slice::from_ref(run));
        }
    }

    #[test]
    fn a_cut_printout_gives_right_timers_or_an_incomplete_run() {
        let text = printout();
        let times = |run: &Run| run.parts[0].timers.iter().map(|t| (t.name.clone(), t.mean(), t.max())).collect_vec();
        let whole = times(&read(&text)[0]);
        // Text does not say how many records a module has, so a cut between two of STDIO's cannot be seen.
        let unseen = text.find("STDIO\t1").unwrap();
        let line_ends = text.match_indices('\n').map(|(at, _)| at + 1).filter(|&at| at < 4000 || at % 16 == 0);
        for length in line_ends.chain((0..text.len()).step_by(997)).filter(|&length| length != unseen) {
            for run in read(&text[..length]).iter().filter(|run| run.complete) {
                assert!(times(run).iter().all(|timer| whole.contains(timer)), "cut at {length}");
            }
        }
    }
}
