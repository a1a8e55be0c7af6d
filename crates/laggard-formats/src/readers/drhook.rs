//! DrHook's profiles: one file for each rank, with a row for each routine and thread.

use itertools::Itertools;
use jiff::civil::DateTime;
use laggard_model::{Diagnostic, Name, Origin, Run, Sample, Stat, Structure};
use rustc_hash::FxHashSet;

use crate::fields::{after, base_name, between, integer, real};
use crate::format::{Format, Line, LineReader, LineRequest, Reading, new_reader};
use crate::gather::Gather;
use crate::sink::{Piece, Sink};

pub const FORMAT_NAME: &str = "drhook";

pub fn format() -> Format {
    Format {
        name: FORMAT_NAME.into(),
        title: "DrHook's profiles (IFS, ARPEGE, ecWAM)".into(),
        how: "Run with DR_HOOK=1 DR_HOOK_OPT=prof; each rank writes drhook.prof.N.".into(),
        usual_names: Vec::new(),
        reading: Reading::lines(&[TITLE], new_reader::<Reader>),
    }
}

const TITLE: &str = "Profiling information for program='";
const WALL_TIME: &str = "Wall-time";
const CPU_TIME: &str = "Total CPU-time";
/// Allows for the nodes' clocks, and for ranks that are slow to start.
const MOST_SECONDS_BETWEEN_STARTS: f64 = 60.0;

struct RoutineTimes {
    name: Name,
    sample: Sample,
    exclusive: f64,
    line: u64,
}

#[derive(Default)]
struct RankProfile {
    origin: Origin,
    program: String,
    rank: u32,
    ranks: Option<u32>,
    threads: Option<u32>,
    started: Option<DateTime>,
    /// The clock's name, and the rank's time on it.
    total: Option<(&'static str, f64)>,
    announced_rows: Option<usize>,
    has_table: bool,
    rows: Vec<RoutineTimes>,
}

#[derive(Default)]
struct Reader(Option<RankProfile>);

impl LineReader for Reader {
    fn line(&mut self, line: Line<'_>, sink: &mut Sink) -> LineRequest {
        let text = line.text.trim_ascii();
        if self.0.as_mut().is_some_and(|profile| profile.has_table && profile.row(text, line.number).is_some()) {
            if self.0.as_ref().is_some_and(RankProfile::is_whole) {
                self.hand_over(sink);
            }
        } else if let Some(program) = between(text, TITLE, "', proc#") {
            self.hand_over(sink);
            let rank = between(text, "proc#", ":").and_then(integer::<u32>).unwrap_or(1).saturating_sub(1);
            let program = base_name(program).to_owned();
            self.0 = Some(RankProfile { origin: sink.origin(line.number), program, rank, ..RankProfile::default() });
        } else if let Some(profile) = self.0.as_mut().filter(|_| !text.is_empty() && !text.starts_with('(')) {
            if profile.has_table && !line.unfinished {
                sink.bad_row(line.number, "DrHook profile");
            } else if !profile.heading(text) {
                self.hand_over(sink);
            }
        }
        LineRequest::next_line_if(self.0.is_some())
    }

    fn finish(mut self: Box<Self>, sink: &mut Sink) {
        self.hand_over(sink);
    }
}

impl Reader {
    /// The first rank repeats its heading, with no table, on standard error.
    fn hand_over(&mut self, sink: &mut Sink) {
        if let Some(profile) = self.0.take().filter(|profile| profile.has_table) {
            sink.piece(sink.directory_and_name().0.to_owned(), profile);
        }
    }
}

impl RankProfile {
    /// Returns whether the line can be part of the heading.
    fn heading(&mut self, text: &str) -> bool {
        if let Some(clock) = [WALL_TIME, CPU_TIME].into_iter().find(|clock| text.starts_with(clock)) {
            self.total = between(text, " is ", " sec").and_then(real).map(|seconds| (clock, seconds));
            (self.ranks, self.threads) = (after(text, " (").filter(|&ranks| ranks > 0), after(text, " procs,"));
        } else if let Some(stamp) = text.strip_prefix("Instrumentation started :") {
            self.started = stamp.trim().replace(' ', "T").parse().ok();
        } else if text.contains("Routine@") {
            self.has_table = true;
        } else if let Some(count) = after(text, "routines called :") {
            self.announced_rows = Some(count);
        } else {
            return self.total.is_none() || text.starts_with("Thread#");
        }
        true
    }

    fn row(&mut self, mut text: &str, line: u64) -> Option<()> {
        let mut fields = [""; 8];
        for field in &mut fields {
            (*field, text) = text.split_at(text.bytes().position(|byte| byte <= b' ')?);
            text = text.trim_ascii_start();
        }
        let [_, _, _, exclusive, time, calls, ..] = fields;
        let (name, thread) = text.strip_prefix('*').unwrap_or(text).rsplit_once('@')?;
        let thread = integer::<u32>(thread.split(|c: char| !c.is_ascii_digit()).next()?)?.checked_sub(1)?;
        let sample = Sample { thread, ..Sample::new(self.rank, integer(calls)?, real(time)?) };
        self.rows.push(RoutineTimes { name: name.into(), sample, exclusive: real(exclusive)?, line });
        Some(())
    }

    fn is_whole(&self) -> bool {
        self.announced_rows == Some(self.rows.len())
    }

    /// Files of an earlier run with more ranks stay in the directory.
    fn ran_with(&self, other: &RankProfile) -> bool {
        let apart = self.started.zip(other.started).map_or(0.0, |(a, b)| a.duration_since(b).as_secs_f64().abs());
        let limit = MOST_SECONDS_BETWEEN_STARTS + self.total.map_or(0.0, |(_, seconds)| seconds / 2.0);
        (&self.program, self.ranks) == (&other.program, other.ranks) && apart <= limit
    }
}

impl Piece for RankProfile {
    fn join(profiles: Vec<Self>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
        let mut jobs: Vec<(FxHashSet<u32>, Vec<RankProfile>)> = Vec::new();
        for profile in profiles {
            let found =
                jobs.iter().position(|(ranks, job)| !ranks.contains(&profile.rank) && job[0].ran_with(&profile));
            let at = found.unwrap_or(jobs.len());
            jobs.resize_with(jobs.len().max(at + 1), Default::default);
            jobs[at].0.insert(profile.rank);
            jobs[at].1.push(profile);
        }
        let cut = jobs.iter().flat_map(|(_, job)| job).filter(|profile| !profile.is_whole());
        diagnostics.extend(cut.map(|profile| {
            let text = "the run is incomplete: this profile lists fewer routines than its heading says";
            Diagnostic::warning(text).in_file(&profile.origin.file).at_line(profile.origin.line)
        }));
        jobs.iter().map(|(_, job)| build(job)).collect()
    }
}

fn build(profiles: &[RankProfile]) -> Run {
    let first = &profiles[0];
    let mut run = Run::new(FORMAT_NAME, &first.origin.file);
    run.sources = profiles.iter().map(|profile| profile.origin.file.to_string()).dedup().collect();
    (run.case, run.date) = (Some(first.program.clone()), first.started.map(|time| time.to_string()));
    (run.ranks, run.threads) = (first.ranks.or(Some(profiles.len() as u32)), first.threads);
    run.complete = profiles.iter().all(RankProfile::is_whole);
    let mut gather = Gather::new("run", Structure::Flat);
    for RankProfile { origin, rank, total, rows, .. } in profiles {
        if let Some((clock, seconds)) = *total {
            let id = gather.timer(None, &clock.into(), origin, origin.line);
            gather.add(id, Sample::new(*rank, 0, seconds), None);
            gather.part.whole = Some(id);
        }
        for row in rows {
            let id = gather.timer(None, &row.name, origin, row.line);
            gather.add(id, row.sample, Some(row.exclusive));
        }
    }
    let has_all_ranks = run.ranks == Some(profiles.len() as u32);
    if !has_all_ranks {
        run.remark("profiles", format!("of {} of the ranks", profiles.len()));
    }
    let part = gather.into_part(has_all_ranks);
    run.elapsed = part.find(WALL_TIME).and_then(|id| part.timers[id].time(Stat::Max));
    run.parts.push(part);
    run
}
