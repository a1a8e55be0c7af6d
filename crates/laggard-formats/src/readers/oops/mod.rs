//! The statistics that JEDI's OOPS prints into a program's standard output.

mod rows;
mod run;

use std::collections::BTreeMap;

use laggard_model::{Origin, Timer};

use self::rows::{Milestone, Objects};
use crate::fields::{self, Indents};
use crate::format::{Format, Line, LineReader, LineRequest, Reading, new_reader};
use crate::sink::Sink;

pub const FORMAT_NAME: &str = "oops";

pub fn format() -> Format {
    Format {
        name: FORMAT_NAME.into(),
        title: "JEDI OOPS statistics in a job log".into(),
        how: "Every JEDI program prints them to standard output.".into(),
        usual_names: Vec::new(),
        reading: Reading::lines(
            // People strip the prefix, and share fragments that start at a header row.
            &[
                "OOPS_STATS",
                "OOPS Starting ",
                "Run: Starting ",
                "Run: Finishing ",
                "ObjectCountHelper",
                "- Runtime:",
                "Object counts",
                "Timing Statistics",
                "Hierarchical Timer Tree",
                "time/call (ms)",
                "% total   imbal",
            ],
            new_reader::<Reader>,
        ),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Objects,
    Local,
    Parallel,
    Tree,
}

impl Section {
    fn describe(self) -> &'static str {
        match self {
            Section::Objects => "object counts",
            Section::Local => "timing statistics",
            Section::Parallel => "parallel timing statistics",
            Section::Tree => "timer tree",
        }
    }
}

struct OpenTable {
    section: Section,
    /// Its lines carry `OOPS_STATS`, so those without it are other output.
    prefixed: bool,
    rows: usize,
}

/// What one rank printed of one run.
#[derive(Default)]
struct RankLog {
    rank: u32,
    /// Counts the rank's runs in the file.
    ordinal: usize,
    origin: Origin,
    application: Option<String>,
    date: Option<String>,
    status: Option<i32>,
    tasks: Option<u32>,
    local: Vec<Timer>,
    parallel: Vec<Timer>,
    tree: Vec<Timer>,
    indents: Indents,
    objects: Vec<Objects>,
    milestones: Vec<Milestone>,
    started: bool,
    seen: Vec<Section>,
    closed: Vec<Section>,
    open: Option<OpenTable>,
    lost_rows: bool,
}

impl RankLog {
    fn has_statistics(&self) -> bool {
        let rows = self.local.len() + self.parallel.len() + self.tree.len() + self.objects.len();
        self.started || rows + self.milestones.len() > 0
    }

    fn milestone(&self, label: &str) -> Option<&Milestone> {
        self.milestones.iter().find(|milestone| milestone.label == label)
    }

    /// Hands this run over and starts the next.
    fn restart(&mut self, sink: &mut Sink) {
        let next = RankLog { rank: self.rank, ordinal: self.ordinal + 1, ..RankLog::default() };
        if self.has_statistics() {
            // Other ranks' copies of a log are called `<log>.000001` and so on.
            let file = sink.plain_file();
            let numbered = file.rsplit_once('.').filter(|(_, ending)| ending.bytes().all(|b| b.is_ascii_digit()));
            let job = numbered.map_or(file, |(stem, _)| stem).to_owned();
            sink.piece(job, std::mem::replace(self, next));
        }
    }

    fn open(&mut self, section: Section, prefixed: bool, sink: &mut Sink) {
        if self.seen.contains(&section) {
            self.restart(sink);
        }
        self.seen.push(section);
        self.open = Some(OpenTable { section, prefixed, rows: 0 });
    }

    fn close(&mut self) {
        self.closed.extend(self.open.take().map(|table| table.section));
    }

    fn statistics_line(&mut self, text: &str, prefixed: bool, line: Line<'_>, sink: &mut Sink) {
        let open = self.open.as_ref().map(|table| table.section);
        let trimmed = text.trim_ascii();
        if let Some(section) = rows::title(trimmed) {
            if open == Some(section) {
                self.close();
            } else {
                self.open(section, prefixed, sink);
            }
            if section == Section::Parallel {
                self.tasks = fields::between(trimmed, "(", "MPI task").and_then(fields::integer).or(self.tasks);
            }
        } else if let Some(section) = rows::header(trimmed) {
            if open != Some(section) || self.open.as_ref().is_some_and(|table| table.rows > 0) {
                self.open(section, prefixed, sink);
            }
        } else if trimmed.ends_with("ObjectCountHelper started.") {
            self.restart(sink);
            self.started = true;
        } else if let Some(milestone) = rows::milestone(trimmed) {
            if milestone.label == "Run start" && self.milestone("Run start").is_some() {
                self.restart(sink);
            }
            self.milestones.push(milestone);
        } else if trimmed.bytes().all(|byte| byte == b'-') {
            if open == Some(Section::Tree) && !trimmed.is_empty() && !self.tree.is_empty() {
                self.close();
            }
        } else if self.open.as_ref().is_some_and(|table| prefixed || !table.prefixed) {
            self.row(text, prefixed, line, sink);
        }
        self.origin = sink.origin(line.number);
    }

    fn row(&mut self, text: &str, prefixed: bool, line: Line<'_>, sink: &mut Sink) {
        let Some(table) = self.open.as_mut().filter(|_| !line.unfinished) else { return };
        let origin = sink.origin(line.number);
        let read = match table.section {
            Section::Objects => rows::objects(text).map(|row| self.objects.push(row)),
            Section::Local => rows::local(text, self.rank, origin).map(|row| self.local.push(row)),
            Section::Parallel => rows::parallel(text, origin).map(|row| self.parallel.push(row)),
            Section::Tree => rows::tree_node(text, self.rank, origin).map(|(indent, node)| {
                self.tree.push(Timer { parent: self.indents.parent_of(self.tree.len(), indent).into(), ..node });
            }),
        };
        if read.is_some() {
            table.rows += 1;
        } else if prefixed || text.contains("::") {
            sink.bad_row(line.number, table.section.describe());
            self.lost_rows = true;
        }
    }
}

#[derive(Default)]
struct Reader {
    ranks: BTreeMap<u32, RankLog>,
    open_tables: usize,
    /// The start line comes before the line that begins a run.
    next_date: Option<String>,
}

impl LineReader for Reader {
    fn line(&mut self, line: Line<'_>, sink: &mut Sink) -> LineRequest {
        let prefix = rows::prefix(line.text);
        let (rank, text) = prefix.unwrap_or((0, line.text));
        let log = self.ranks.entry(rank).or_insert_with(|| RankLog { rank, ..RankLog::default() });
        self.open_tables -= usize::from(log.open.is_some());
        if let Some(rest) = text.strip_prefix("OOPS Starting ") {
            self.next_date = rest.get(..19).map(|stamp| stamp.replace(' ', "T"));
        } else if let Some(rest) = text.strip_prefix("Run: Starting ").or(text.strip_prefix("Run: Finishing ")) {
            let (application, status) = rest.split_once(" with status = ").unwrap_or((rest, ""));
            if !line.unfinished {
                log.application = Some(application.trim().to_owned());
            }
            log.status = fields::integer(status.trim()).or(log.status);
        } else {
            log.statistics_line(text, prefix.is_some(), line, sink);
        }
        if rank == 0 && log.date.is_none() && log.has_statistics() && log.seen.is_empty() {
            log.date = self.next_date.take();
        }
        self.open_tables += usize::from(log.open.is_some());
        LineRequest::next_line_if(self.open_tables > 0)
    }

    fn finish(self: Box<Self>, sink: &mut Sink) {
        self.ranks.into_values().for_each(|mut log| log.restart(sink));
    }
}
