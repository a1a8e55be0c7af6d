//! What one invocation has read and has to report, and so its exit status.

use std::collections::HashMap;
use std::fmt;
use std::io::Write;
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use crate::formats::{ColumnChoice, Input, Options};
use crate::model::{Diagnostic, Level, Run};
use crate::page::Answer;
use crate::render::visible;
use anstyle::{AnsiColor, Style};
use anyhow::{Result, bail};
use itertools::Itertools;

use crate::cli::{progress, settings};

/// Login nodes have hundreds of cores, and many other users.
const MOST_THREADS_BY_DEFAULT: usize = 8;
/// Of notes and warnings; JSON holds all.
const MOST_PRINTED: usize = 25;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct Reading {
    /// How many files to read at once [default: the number of cores, at most 8]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How the steps of timestamp logs become phases: a TOML file, eventselection or infer
    #[arg(long, value_name = "RECIPE")]
    recipe: Option<PathBuf>,
    /// The simulated length, for runs that do not state it
    #[arg(long, value_name = "DAYS", value_parser = positive)]
    pub days: Option<f64>,
    /// What a column of your own table means, as in time=t_wall; may be repeated
    #[arg(long, value_name = "ROLE=NAME")]
    column: Vec<ColumnChoice>,
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&value: &f64| value > 0.0 && value.is_finite()).ok_or("expected a number above 0")
}

#[derive(clap::Args)]
pub struct Inputs {
    /// Files, directories, tar archives or datasets; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

/// A failure that the diagnostics explain already.
#[derive(Debug)]
pub struct AlreadyReported;

impl fmt::Display for AlreadyReported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an input could not be read")
    }
}

impl std::error::Error for AlreadyReported {}

pub fn threads(jobs: Option<NonZeroUsize>) -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS_BY_DEFAULT));
    jobs.map_or_else(cores, NonZeroUsize::get)
}

/// Runs that a caller has read already, by the made-up path that stands for them in the arguments.
pub type Held = HashMap<PathBuf, Arc<[Run]>>;

#[derive(Default)]
pub struct Session {
    pub diagnostics: Vec<Diagnostic>,
    /// No output may replace one of these.
    pub inputs: Vec<PathBuf>,
    pub found_slowdown: bool,
    /// For a caller that takes the answer in place of standard output.
    pub kept: Option<Answer>,
    pub held: Held,
}

/// Runs that were read. A process that is about to end is quicker if it does not free them.
#[derive(Default)]
pub struct Runs {
    pub all: Vec<Run>,
    are_forgotten: bool,
}

impl Deref for Runs {
    type Target = [Run];

    fn deref(&self) -> &[Run] {
        &self.all
    }
}

impl Drop for Runs {
    fn drop(&mut self) {
        if self.are_forgotten {
            std::mem::take(&mut self.all).leak();
        }
    }
}

impl Session {
    pub fn read(&mut self, inputs: &Inputs) -> Result<Runs> {
        self.read_with(inputs, Options::default())
    }

    pub fn read_with(&mut self, inputs: &Inputs, options: Options) -> Result<Runs> {
        self.read_paths(&inputs.paths, &inputs.reading, options)
    }

    /// Starts the threads, and adds the flags to `options`.
    pub fn prepare(&mut self, reading: &Reading, options: Options) -> Result<Options> {
        // The pool is made once, and analyses use it too.
        _ = rayon::ThreadPoolBuilder::new().num_threads(threads(reading.jobs)).build_global();
        let recipe =
            reading.recipe.as_ref().map(|recipe| settings::recipe(recipe, self)).transpose()?.unwrap_or_default();
        Ok(Options { recipe, columns: reading.column.clone(), days: reading.days, ..options })
    }

    pub fn read_paths(&mut self, paths: &[PathBuf], reading: &Reading, options: Options) -> Result<Runs> {
        let options = self.prepare(reading, options)?;
        let input = match paths.first().and_then(|path| self.held.get(path)) {
            Some(runs) => {
                Input { runs: runs.iter().map(|run| options.apply(run.clone())).collect(), ..Input::default() }
            }
            None => crate::read_with(paths, options, &progress::Bar::new()),
        };
        let states_another = |run: &&Run| reading.days.is_some() && run.simulated_days != reading.days;
        let ignored = input
            .runs
            .iter()
            .filter(states_another)
            .map(|run| Diagnostic::note("--days is not used, as the run states its length").in_file(run.source()));
        self.diagnostics.extend(ignored);
        let has_errors = input.diagnostics.iter().any(|diagnostic| diagnostic.level == Level::Error);
        self.diagnostics.extend(input.diagnostics);
        self.inputs
            .extend(input.runs.iter().flat_map(|run| &run.sources).map(PathBuf::from).chain(paths.iter().cloned()));
        if input.runs.is_empty() && has_errors {
            bail!(AlreadyReported);
        } else if input.runs.is_empty() {
            let places = paths.iter().map(|path| path.display()).join(", ");
            let names = crate::formats::Registry::default()
                .all()
                .iter()
                .filter_map(|format| format.usual_names.first())
                .join(", ");
            bail!(
                "no timing output in {places}. Most programs write it last, so the run probably did not finish.\n\
                 Looked for {names} and, by content, every format that `laggard formats` lists"
            );
        }
        Ok(Runs { all: input.runs, are_forgotten: self.kept.is_none() })
    }

    /// For a gate, which must not pass on part of its input.
    pub fn require_everything_read(&self) -> Result<()> {
        match self.diagnostics.iter().find(|diagnostic| diagnostic.level == Level::Error) {
            Some(_) => bail!(AlreadyReported),
            None => Ok(()),
        }
    }

    /// For a program, to which an input that was named and cannot be read is an error.
    pub fn raise_errors(&self) -> Result<()> {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.level == Level::Error).join("\n");
        anyhow::ensure!(errors.is_empty(), errors);
        Ok(())
    }

    pub fn finish(self) -> u8 {
        let mut stderr = anstream::stderr().lock();
        let (errors, others): (Vec<_>, Vec<_>) =
            self.diagnostics.iter().partition(|diagnostic| diagnostic.level == Level::Error);
        let more = (others.len() > MOST_PRINTED)
            .then(|| Diagnostic::note(format!("{} more; --format json has all", others.len() - MOST_PRINTED)));
        for diagnostic in others.into_iter().take(MOST_PRINTED).chain(&more).chain(errors.iter().copied()) {
            let style = match diagnostic.level {
                Level::Note => Style::new().dimmed(),
                Level::Warning => AnsiColor::Yellow.on_default(),
                Level::Error => AnsiColor::Red.on_default().bold(),
            };
            // A message about a study file spans lines; a file's name must not.
            let text = diagnostic.to_string();
            let text = if diagnostic.file.is_some() {
                visible(&text).into_owned()
            } else {
                text.lines().map(visible).join("\n")
            };
            // There is nowhere left to report a failure to write here.
            _ = writeln!(stderr, "{style}{}{style:#}: {text}", diagnostic.level.name());
        }
        if errors.is_empty() { u8::from(self.found_slowdown) } else { 2 }
    }
}
