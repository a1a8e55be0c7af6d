//! What one piece of work has read, and has to report.

use std::num::NonZeroUsize;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;
use laggard_analysis::Notice;
use laggard_formats::definition::Definition;
use laggard_formats::{ColumnChoice, Input, Options, Registry, Wanted};
use laggard_model::{Diagnostic, Level, Run};
use laggard_present::{ShortNames, Style};

use crate::choosing::Plan;
use crate::study::Study;
use crate::{Choosing, Output, load, progress, settings, values};

/// Login nodes have hundreds of cores, and many other users.
const MOST_THREADS_BY_DEFAULT: usize = 8;

/// How many threads to work on, given how many were asked for.
pub fn threads(jobs: Option<NonZeroUsize>) -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS_BY_DEFAULT));
    jobs.map_or_else(cores, NonZeroUsize::get)
}

/// What a command works on.
#[derive(Clone, Debug)]
pub enum Source {
    /// Files, directories, tar archives or datasets. `-` is standard input.
    Paths(Vec<PathBuf>),
    /// Runs that have been read already.
    Runs(Arc<[Run]>),
}

impl Source {
    /// One path.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::Paths(vec![path.into()])
    }

    pub(crate) fn paths(&self) -> &[PathBuf] {
        if let Self::Paths(paths) = self { paths } else { &[] }
    }
}

/// How files are read.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Input")]
pub struct Reading {
    /// How the steps of timestamp logs become phases: a TOML file, eventselection or infer
    #[arg(long, value_name = "RECIPE")]
    pub recipe: Option<PathBuf>,
    /// The simulated length, for runs that do not state it
    #[arg(long, value_name = "DAYS", value_parser = values::positive)]
    pub days: Option<f64>,
    /// What a column of your own table means, as in time=t_wall; may be repeated
    #[arg(long, value_name = "ROLE=NAME")]
    pub column: Vec<ColumnChoice>,
    /// Read a log of your own, as this TOML file describes it (see `laggard try`); may be repeated
    #[arg(long, value_name = "FILE")]
    pub definition: Vec<PathBuf>,
    /// What a program's timers mean: a TOML file that comes before the built-in knowledge; may be repeated
    #[arg(long, value_name = "FILE")]
    pub knowledge: Vec<PathBuf>,
}

impl Reading {
    /// The flags that ask for this.
    pub(crate) fn flags(&self) -> impl Iterator<Item = (&'static str, String)> {
        let recipe = self.recipe.iter().map(|path| ("recipe", path.to_string_lossy().into_owned()));
        let files = [("definition", &self.definition), ("knowledge", &self.knowledge)].into_iter();
        let files =
            files.flat_map(|(flag, paths)| paths.iter().map(move |it| (flag, it.to_string_lossy().into_owned())));
        let columns = self.column.iter().map(|column| ("column", column.to_string()));
        recipe.chain(self.days.map(|days| ("days", days.to_string()))).chain(columns).chain(files)
    }
}

/// A failure that the diagnostics explain already.
#[derive(Debug, thiserror::Error)]
#[error("an input could not be read")]
pub(crate) struct AlreadyReported;

/// One piece of work: a method for each command, and what it had to say on the way. Work is done on the
/// current rayon pool.
#[derive(Debug, Default)]
pub struct Session {
    /// How files are read.
    pub reading: Reading,
    /// Which runs are taken, and how they form experiments.
    pub choosing: Choosing,
    /// Where answers go besides being returned. By default, nowhere.
    pub output: Output,
    /// Notes and warnings, and an error for each named input that could not be read while others could.
    pub diagnostics: Vec<Diagnostic>,
    /// A check has found a slowdown.
    pub found_slowdown: bool,
    /// No output may replace one of these.
    pub(crate) inputs: Vec<PathBuf>,
    /// The knowledge files that the study names.
    pub(crate) study_knowledge: Vec<PathBuf>,
    /// And its definitions.
    pub(crate) study_definitions: Vec<PathBuf>,
    /// The process is the command: it prints answers, and ends after this work.
    pub(crate) is_command: bool,
    /// How many of the diagnostics the command had when it printed its answer.
    pub(crate) printed: usize,
    pub(crate) short_names: ShortNames,
}

/// Runs that were read. A process that is about to end is quicker if it does not free them.
#[derive(Default)]
pub(crate) struct Loaded {
    pub runs: Vec<Run>,
    is_forgotten: bool,
}

impl Deref for Loaded {
    type Target = [Run];

    fn deref(&self) -> &[Run] {
        &self.runs
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        if self.is_forgotten {
            std::mem::take(&mut self.runs).leak();
        }
    }
}

impl Session {
    /// A session that reads and writes so.
    pub fn new(reading: Reading, output: Output) -> Self {
        Self { reading, output, ..Self::default() }
    }

    /// Reads runs with all their tables, to be used as [`Source::Runs`].
    pub fn read(&mut self, source: &Source) -> Result<Vec<Run>> {
        Ok(std::mem::take(&mut self.load_tables(source, Wanted::All)?.runs))
    }

    /// Fails if any named input could not be read, with the reasons.
    pub fn require_everything_read(&self) -> Result<()> {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.level == Level::Error).join("\n");
        if errors.is_empty() { Ok(()) } else { Err(anyhow!(AlreadyReported).context(errors)) }
    }

    pub(crate) fn load(&mut self, source: &Source) -> Result<Loaded> {
        self.load_tables(source, Wanted::None)
    }

    pub(crate) fn load_tables(&mut self, source: &Source, tables: Wanted) -> Result<Loaded> {
        self.load_with(source, Options { tables, ..Options::default() }, &self.plan())
    }

    /// For a command that has no study and no needs of its own.
    pub(crate) fn plan(&self) -> Plan {
        self.choosing.with(&Study::default())
    }

    /// Those of the study and of the options.
    pub(crate) fn definitions(&mut self) -> Result<Vec<Definition>> {
        settings::definitions(&[self.study_definitions.clone(), self.reading.definition.clone()].concat(), self)
    }

    /// Adds the reading options to `options`.
    pub(crate) fn complete(&mut self, options: Options, definitions: &[Definition]) -> Result<Options> {
        let recipe = self.reading.recipe.clone().map(|recipe| settings::recipe(&recipe, self)).transpose()?;
        Ok(Options {
            formats: settings::registry(definitions),
            recipe: recipe.unwrap_or_default(),
            columns: self.reading.column.clone(),
            days: self.reading.days,
            ..options
        })
    }

    pub(crate) fn load_with(&mut self, source: &Source, options: Options, plan: &Plan) -> Result<Loaded> {
        let definitions = self.definitions()?;
        let options = self.complete(options, &definitions)?;
        let own_files = [self.reading.knowledge.clone(), self.study_knowledge.clone()].concat();
        let knowledge = settings::knowledge(&own_files, &options.formats, self)?;
        let mut input = match source {
            Source::Paths(paths) => load::unsorted(paths, options, &knowledge, &progress::Bar::new()),
            Source::Runs(runs) => {
                ensure!(!runs.is_empty(), "no paths or runs were given");
                ensure!(self.reading.recipe.is_none(), "recipe needs paths, and these runs have been read already");
                ensure!(self.reading.column.is_empty(), "column needs paths, and these runs have been read already");
                let mut runs = runs.iter().map(|run| options.apply(run.clone())).collect_vec();
                // Runs keep the knowledge that they were read with, unless other is given.
                let stale = runs.iter_mut().filter(|run| run.known.0.is_none() || !own_files.is_empty());
                stale.for_each(|run| knowledge.apply(run));
                Input { runs, ..Input::default() }
            }
        };
        let states_another = |run: &&Run| self.reading.days.is_some() && run.simulated_days != self.reading.days;
        let ignored =
            |run: &Run| Diagnostic::note("--days is not used, as the run states its length").in_file(run.source());
        self.diagnostics.extend(input.runs.iter().filter(states_another).map(ignored));
        let has_errors = input.diagnostics.iter().any(|diagnostic| diagnostic.level == Level::Error);
        self.diagnostics.extend(input.diagnostics);
        let sources = input.runs.iter().flat_map(|run| &run.sources).map(PathBuf::from);
        self.inputs.extend(sources.chain(source.paths().iter().cloned()));
        if input.runs.is_empty() && has_errors {
            self.require_everything_read()?;
        } else if input.runs.is_empty() {
            let places = source.paths().iter().map(|path| path.display()).join(", ");
            let names = Registry::default().all().iter().filter_map(|format| format.usual_names.first()).join(", ");
            bail!(
                "no timing output in {places}; if a run was to write it, that probably did not finish.\n\
                 Looked for {names} and, by content, every format that `laggard formats` lists"
            );
        }
        let are_sorted = matches!(source, Source::Runs(runs) if runs.iter().all(|run| run.experiment.is_some()));
        plan.apply(&mut input.runs, are_sorted)?;
        self.short_names.add(&input.runs);
        Ok(Loaded { runs: input.runs, is_forgotten: self.is_command })
    }

    pub(crate) fn style(&self, top: Option<usize>) -> Style {
        Style { unit: self.output.unit.unwrap_or_default(), top, is_report: false }
    }

    /// Runs an analysis, and puts what it left out, and any failure, into words.
    pub(crate) fn analyse<'a, T>(
        &mut self,
        ask: impl FnOnce(&mut Vec<Notice<'a>>) -> laggard_analysis::Result<'a, T>,
    ) -> Result<T> {
        let mut notices = Vec::new();
        let result = ask(&mut notices);
        self.diagnostics.extend(notices.iter().map(laggard_present::diagnostic).unique());
        result.map_err(|error| anyhow!(laggard_present::explain(&error)))
    }
}
