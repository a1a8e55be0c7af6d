//! What the titles of someone's own table say about its columns.

use std::str::FromStr;
use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnRole {
    Run,
    Case,
    Ranks,
    Threads,
    Nodes,
    Rank,
    Thread,
    Host,
    Timer,
    Calls,
    Time,
    Min,
    Mean,
    Max,
}

/// Each role's titles, the likeliest first: those that only a timing table has, then those that
/// any table might. The very first is the role's name.
const TITLES: [(ColumnRole, &str, &str); 14] = [
    (ColumnRole::Run, "run runid repeat repetition rep trial", ""),
    (ColumnRole::Case, "case config configuration experiment", ""),
    (
        ColumnRole::Ranks,
        "ranks nranks mpiranks nprocs nproc procs processes mpiprocesses processors np mpitasks ntasks pes npes cores ncores",
        "tasks cpus ncpus p",
    ),
    (ColumnRole::Threads, "threads nthreads ompthreads ompnumthreads threadsperrank", ""),
    (ColumnRole::Nodes, "nodes", "nnodes"),
    (ColumnRole::Rank, "rank mpirank rankid", "pe proc process processor"),
    (ColumnRole::Thread, "thread threadid tid", ""),
    (ColumnRole::Host, "host hostname", "node"),
    (
        ColumnRole::Timer,
        "timer timername routine subroutine kernel",
        "region function section phase name label event stage component task operation",
    ),
    (ColumnRole::Calls, "calls ncalls callcount", "count hits"),
    (ColumnRole::Time, "time elapsed walltime wall wallclock runtime seconds total", "duration t"),
    (ColumnRole::Min, "min minimum tmin", ""),
    (ColumnRole::Mean, "mean avg average tavg tmean", ""),
    (ColumnRole::Max, "max maximum tmax", ""),
];

const UNITS: [(&str, f64); 6] = [
    ("s sec secs second seconds", 1.0),
    ("ms msec millis milliseconds", 1e-3),
    ("us µs μs usec microseconds", 1e-6),
    ("ns nsec nanoseconds", 1e-9),
    ("min mins minute minutes", 60.0),
    ("h hr hrs hour hours", 3600.0),
];

/// In seconds.
pub fn unit(word: &str) -> Option<f64> {
    UNITS.iter().find(|(names, _)| names.split(' ').contains(word)).map(|(_, seconds)| *seconds)
}

fn role_names() -> impl Iterator<Item = (ColumnRole, &'static str)> {
    TITLES.iter().map(|(role, titles, _)| (*role, titles.split(' ').next().unwrap_or_default()))
}

/// `ROLE=NAME`: the column titled NAME has this role.
#[derive(Clone, Debug)]
pub struct ColumnChoice {
    role: ColumnRole,
    pub(super) title: String,
}

impl std::fmt::Display for ColumnChoice {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let role = role_names().find(|(role, _)| *role == self.role).map_or("", |(_, name)| name);
        write!(out, "{role}={}", self.title)
    }
}

impl FromStr for ColumnChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (role, title) = text.split_once('=').ok_or("expected ROLE=NAME, as in time=t_wall")?;
        let role = role.trim().to_lowercase();
        let found = TITLES.iter().find(|(_, titles, _)| titles.split(' ').contains(&*role));
        let roles = || format!("`{role}` is not one of {}", role_names().map(|(_, name)| name).join(", "));
        Ok(Self { role: found.ok_or_else(roles)?.0, title: title.trim().to_owned() })
    }
}

pub struct Column {
    pub title: String,
    pub role: Option<ColumnRole>,
    /// In seconds, if the title names one.
    pub unit: Option<f64>,
    /// The title's words without the unit, in lower case.
    words: Vec<String>,
    /// Only a timing table would have it, or the user said what it is.
    pub is_certain: bool,
}

impl Column {
    /// `min` is the minimum beside a mean or a maximum, and minutes otherwise.
    fn new(title: &str, has_statistics: bool) -> Self {
        let title = title.trim();
        let mut words = words(title);
        let is_unit = |word: &String| unit(word).is_some() && !(word == "min" && (has_statistics || words.len() == 1));
        let unit = words.last().filter(|word| is_unit(word)).and_then(|word| unit(word));
        if unit.is_some() {
            words.pop();
            words.pop_if(|word| word == "in");
        }
        Self { title: title.to_owned(), role: None, unit, words, is_certain: false }
    }

    pub fn holds_time(&self) -> bool {
        self.unit.is_some() && !self.title.contains('/') || self.words.iter().any(|word| word == "time")
    }

    /// How likely a title this is for a role that has `titles`; 0 is likeliest.
    fn place_among(&self, titles: &str) -> Option<usize> {
        const FILLERS: [&str; 8] = ["time", "wall", "of", "number", "num", "no", "n", "count"];
        let bare: String =
            self.words.iter().filter(|word| !FILLERS.contains(&word.as_str())).map(String::as_str).collect();
        let whole = if self.words.is_empty() && self.unit.is_some() { "time".to_owned() } else { self.words.concat() };
        let place = |key: &str| titles.split(' ').position(|title| title == key && !key.is_empty());
        // A column of times is no count: `run time` and `node hours` are not `run` and `node`.
        let may_be_bare =
            !self.holds_time() || ["time ", "min ", "mean ", "max "].iter().any(|t| titles.starts_with(t));
        if !may_be_bare {
            return None;
        }
        let is_all_fillers = bare.is_empty() && self.holds_time();
        place(&whole).or_else(|| place(if is_all_fillers { "time" } else { &bare }))
    }
}

fn words(title: &str) -> Vec<String> {
    title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

const TIMES: &[ColumnRole] = &[ColumnRole::Time, ColumnRole::Mean, ColumnRole::Max];
const SUBJECTS: &[ColumnRole] =
    &[ColumnRole::Timer, ColumnRole::Rank, ColumnRole::Ranks, ColumnRole::Threads, ColumnRole::Nodes];

/// A quick test that every header passes, unless the user names its columns: one word starts a title
/// of times or is a unit, and one starts the title of a subject. A search asks it of every text file.
pub fn may_hold_header<'a>(texts: impl Iterator<Item = &'a [u8]>) -> bool {
    const TIME: u8 = 1;
    const SUBJECT: u8 = 2;
    /// Its first bytes tell a word well enough.
    fn key(word: &[u8]) -> u64 {
        word.iter().take(8).fold(0, |key, byte| key << 8 | u64::from(byte.to_ascii_lowercase()))
    }
    static STARTS: LazyLock<FxHashMap<u64, u8>> = LazyLock::new(|| {
        let mut starts = FxHashMap::default();
        let of_roles = TITLES.iter().flat_map(|(role, certain, possible)| {
            let kind = if TIMES.contains(role) { TIME } else { SUBJECT * u8::from(SUBJECTS.contains(role)) };
            [(*certain, kind), (*possible, kind)]
        });
        for (titles, kind) in of_roles.chain(UNITS.iter().map(|(names, _)| (*names, TIME))) {
            for title in titles.split(' ').map(str::as_bytes) {
                (1..=title.len()).for_each(|length| *starts.entry(key(&title[..length])).or_default() |= kind);
            }
        }
        starts
    });
    let (words, starts) = (texts.flat_map(|text| text.split(|byte| !byte.is_ascii_alphabetic())), &*STARTS);
    let kinds = words.filter(|word| !word.is_empty()).filter_map(|word| starts.get(&key(word)));
    kinds.fold(0, |all, kind| all | kind) == TIME | SUBJECT
}

pub struct Header(pub Vec<Column>);

impl Header {
    pub fn new(titles: &[String], choices: &[ColumnChoice]) -> Self {
        let is_statistic = |word: &String| ["max", "mean", "avg", "maximum", "average"].contains(&word.as_str());
        let has_statistics = titles.iter().flat_map(|title| words(title)).any(|word| is_statistic(&word));
        let mut header = Self(titles.iter().map(|title| Column::new(title, has_statistics)).collect());
        for choice in choices {
            if let Some(at) = header.titled(&choice.title) {
                (header.0[at].role, header.0[at].is_certain) = (Some(choice.role), true);
            }
        }
        for (role, certain, possible) in TITLES {
            let free = || header.0.iter().enumerate().filter(|(_, column)| column.role.is_none());
            let best = |titles| free().filter_map(|(at, column)| Some((column.place_among(titles)?, at))).min();
            let possible = if role == ColumnRole::Time { format!("time {possible}") } else { possible.to_owned() };
            let found = best(certain).map(|(_, at)| (at, true)).or_else(|| best(&possible).map(|(_, at)| (at, false)));
            if let Some((at, is_certain)) = found.filter(|_| header.find(role).is_none()) {
                (header.0[at].role, header.0[at].is_certain) = (Some(role), is_certain);
            }
        }
        // In a row for each run, `PE` is an efficiency or a count, and not a rank.
        if header.find(ColumnRole::Ranks).is_some() && header.find(ColumnRole::Timer).is_none() {
            let doubtful = header.0.iter_mut().filter(|column| !column.is_certain);
            doubtful.for_each(|column| column.role = column.role.filter(|&role| role != ColumnRole::Rank));
        }
        header
    }

    pub fn titled(&self, title: &str) -> Option<usize> {
        let exact = self.0.iter().position(|column| column.title == title);
        exact.or_else(|| self.0.iter().position(|column| words(&column.title) == words(title)))
    }

    pub fn find(&self, role: ColumnRole) -> Option<usize> {
        self.0.iter().position(|column| column.role == Some(role))
    }

    fn with(&self, roles: &'static [ColumnRole]) -> impl Iterator<Item = &Column> {
        self.0.iter().filter(|column| column.role.is_some_and(|role| roles.contains(&role)))
    }

    pub fn has_times(&self) -> bool {
        self.with(TIMES).next().is_some()
    }

    /// Whether it says what each time is the time of.
    pub fn has_subject(&self) -> bool {
        self.with(SUBJECTS).next().is_some()
    }

    /// Race results have a rank, a name and a time too, and weather records a region and a mean.
    pub fn is_surely_timing(&self) -> bool {
        let is_timed = self.with(TIMES).any(|c| c.role == Some(ColumnRole::Time) || c.holds_time());
        let is_code = |column: &Column| ["region", "function", "section", "phase"].contains(&&*column.words.concat());
        let has_unit = self.with(TIMES).any(|column| column.unit.is_some());
        let is_per_rank = self.find(ColumnRole::Rank).is_some();
        self.with(&[ColumnRole::Timer]).any(|c| c.is_certain || is_code(c) && is_timed && (has_unit || is_per_rank))
            || is_timed
                && self
                    .with(&[ColumnRole::Ranks, ColumnRole::Threads, ColumnRole::Nodes])
                    .any(|column| column.is_certain)
    }
}
