//! Each command's arguments, and the method of the session that it calls.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use laggard_page::{Answer, TimeUnit};

use super::{definitions, install, knowledge};
use crate::{Choosing, Output, Reading, Session, Source, commands, options};

const TRY_HELP: &str = r#"A definition for lines such as `solve took 1.5 s`, in pond.toml:
  format = "pond"
  whole = "total"

  [[line]]
  pattern = "{name} took {time} s"

Example:
  laggard try pond.toml run.log
  laggard scale runs/ --definition pond.toml

Tables for --table: matches, near_misses, timers, runs."#;

#[derive(clap::Subcommand)]
pub enum Command {
    /// What experiments a folder holds, and what stands out
    #[command(after_help = "Examples:
  laggard survey results/
  laggard survey results/ --where machine=derecho

Tables for --table: experiments, runs, sources, factors.")]
    Survey(OnPaths<commands::Survey>),
    /// Which machine, build or setting is faster at each size, and why
    #[command(after_help = "Examples:
  laggard compare results/ --over compiler
  laggard compare before/ after/ --plot compare.png

Tables for --table: comparison, gaps.")]
    Compare(OnPaths<commands::Compare>),
    /// Where one run's time goes
    #[command(after_help = "Examples:
  laggard show job.log
  laggard show job.log --timer '*solve*' --explain

Tables for --table: timers, runs, components, totals, and the format's own.")]
    Show(OnPaths<commands::Show>),
    /// How well a program scales, and which timers lose the time
    #[command(after_help = "Examples:
  laggard scale runs/ --plot scaling.png
  laggard scale runs/ --scaling weak

Tables for --table: scaling, losses, pop, seconds, percent, components.")]
    Scale(OnPaths<commands::Scale>),
    /// How much is lost to imbalance, communication and computation (POP metrics)
    #[command(after_help = "Example:
  laggard pop runs/ --scaling strong

Tables for --table: pop.")]
    Pop(OnPaths<options::Series>),
    /// What changed between two runs, or two sets of repeats, and why
    #[command(after_help = "Examples:
  laggard diff old.log new.log
  laggard diff before/ after/ --rename a:rad=a:radiation

Tables for --table: changes, summary.")]
    Diff(DiffArguments),
    /// Whether new runs are slower than earlier ones, for CI (exit status 1 if so)
    #[command(after_help = "Examples:
  laggard check new.log --baseline history/
  laggard check new/ --baseline history/ --tolerance 5% --junit timing.xml

Tables for --table: verdicts, experiments.")]
    Check(CheckArguments),
    /// When a history of runs got slower or faster, and why
    #[command(after_help = "Example:
  laggard trend nightly/ --plot history.png

Tables for --table: history, shifts, drifts.")]
    Trend(OnPaths<commands::Trend>),
    /// Time and cost at sizes that have not been run, and which size to ask for
    #[command(after_help = "Examples:
  laggard predict runs/ --ranks 4096,8192
  laggard predict runs/ --deadline 30min

Tables for --table: predictions, models, advice.")]
    Predict(OnPaths<commands::Predict>),
    /// How many ranks each component of a coupled model should get
    #[command(after_help = "Examples:
  laggard layout timing/ --nodes 60
  laggard layout timing/ --throughput 10

Tables for --table: layouts, placements, fit.")]
    Layout(OnPaths<commands::Layout>),
    /// What each rank did and when, from timestamp logs
    #[command(after_help = "Example:
  laggard phases logs/ --plot timeline.png

Tables for --table: summary, the recipe's own, rank, raw, intervals, timeline, recipe.")]
    Phases(OnPaths<commands::Phases>),
    /// Which ranks hold the others up
    #[command(after_help = "Example:
  laggard ranks job.darshan --rank 17 --plot ranks.png

Tables for --table: picked, calls, distribution, outliers, nodes, slowest.")]
    Ranks(OnPaths<commands::Ranks>),
    /// The time lost to I/O, by layer, file and file system
    #[command(after_help = "Examples:
  laggard io job.darshan
  laggard io logs/ --table jobs -o jobs.csv

Tables for --table: modules, jobs, files, classes, file_systems, sizes.")]
    Io(OnPaths<commands::Io>),
    /// Every analysis that applies, as one HTML page that needs no network
    #[command(after_help = "Example:\n  laggard report runs/ -o report.html")]
    Report(ReportArguments),
    /// The data itself, as CSV unless --format says otherwise
    #[command(after_help = "Examples:
  laggard export runs/ -o timers.csv
  laggard export runs/ --table ranks -o ranks.parquet
  laggard export archive/ --dataset store/

Tables for --table: timers, runs, rank_timers, ranks, components, and each format's own.")]
    Export(OnPaths<commands::Export>),
    /// Any question over the tables of export, in SQL
    #[command(after_help = "Example:\n  laggard sql \"SELECT run, max FROM timers WHERE timer = 'solve'\" runs/")]
    Sql(SqlArguments),
    /// What can be read, and how to make a program write it
    #[command(after_help = "Example:\n  laggard formats --format md\n  laggard formats vasp > mine.toml")]
    Formats(definitions::Arguments),
    /// Try a definition of your own log's format on a sample
    #[command(after_help = TRY_HELP)]
    Try(TryArguments),
    /// List or print the built-in knowledge of programs
    #[command(after_help = "Example:\n  laggard knowledge gromacs > mine.toml")]
    Knowledge(knowledge::Arguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(laggard completions bash)")]
    Completions(install::Completions),
    /// Write the manual pages
    #[command(after_help = "Example:\n  laggard manual ~/.local/share/man/man1")]
    Manual(install::Manual),
}

#[derive(Args)]
#[group(skip)]
struct Input {
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    reading: Reading,
    /// How many files to read at once. By default the number of cores, at most 8
    #[arg(short, long, value_name = "N", help_heading = "Input")]
    jobs: Option<NonZeroUsize>,
}

impl Input {
    fn start(self, output: Output, session: &mut Session) -> &mut Session {
        _ = rayon::ThreadPoolBuilder::new().num_threads(crate::threads(self.jobs)).build_global();
        (session.reading, session.choosing, session.output) = (self.reading, self.choosing, output);
        session
    }
}

#[derive(Args)]
#[group(skip)]
pub struct NoOptions {}

#[derive(Args)]
#[group(skip)]
pub struct OnPaths<T: Args> {
    /// Files, directories, tar archives or datasets; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: T,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
}

impl<T: Args> OnPaths<T> {
    pub fn run(
        self,
        session: &mut Session,
        ask: impl FnOnce(&mut Session, &Source, &T) -> Result<Answer>,
    ) -> Result<()> {
        ask(self.input.start(self.output, session), &Source::Paths(self.paths), &self.options).map(drop)
    }
}

#[derive(Args)]
#[group(skip)]
pub struct DiffArguments {
    /// A run, or a directory or archive of repeats
    old: PathBuf,
    /// The same, after the change
    new: PathBuf,
    #[command(flatten)]
    options: commands::Diff,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
#[group(skip)]
pub struct TryArguments {
    /// The TOML file that describes the format
    definition: PathBuf,
    /// One log; - is standard input
    sample: PathBuf,
    #[command(flatten)]
    options: commands::Try,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
#[group(skip)]
pub struct CheckArguments {
    /// Earlier runs to compare with. Several give each timer's noise
    #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
    baseline: Vec<PathBuf>,
    #[command(flatten)]
    new: OnPaths<commands::Check>,
}

#[derive(Args)]
#[group(skip)]
pub struct ReportArguments {
    /// Files, directories, tar archives or datasets; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// An earlier run, or repeats of one, to compare with
    #[arg(long, value_name = "PATH", num_args = 1..)]
    baseline: Option<Vec<PathBuf>>,
    /// The unit of times: s, ms, min or h
    #[arg(long)]
    unit: Option<TimeUnit>,
    #[command(flatten)]
    options: commands::Report,
    #[command(flatten)]
    input: Input,
}

#[derive(Args)]
#[group(skip)]
pub struct SqlArguments {
    /// A SELECT statement in SQLite's dialect
    #[arg(required_unless_present = "schema")]
    query: Option<String>,
    /// Files, directories, tar archives or datasets; - is standard input
    #[arg(value_name = "PATH", required_unless_present = "schema")]
    paths: Vec<PathBuf>,
    /// Instead of a query, list the tables and columns: of the inputs, or those that every run has
    #[arg(long)]
    schema: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
}

impl SqlArguments {
    fn run(self, session: &mut Session) -> Result<Answer> {
        let (session, mut paths) = (self.input.start(self.output, session), self.paths);
        match self.query {
            Some(query) if !self.schema => session.sql(&query, &Source::Paths(paths)),
            first_path => {
                let is_query = |text: &String| text.contains(' ') && !PathBuf::from(text).exists();
                ensure!(!first_path.as_ref().is_some_and(is_query), "--schema takes no query");
                paths.splice(..0, first_path.map(PathBuf::from));
                session.schema((!paths.is_empty()).then_some(Source::Paths(paths)).as_ref())
            }
        }
    }
}

impl Command {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Command::Survey(arguments) => arguments.run(session, Session::survey),
            Command::Compare(arguments) => arguments.run(session, Session::compare),
            Command::Show(arguments) => arguments.run(session, Session::show),
            Command::Scale(arguments) => arguments.run(session, Session::scale),
            Command::Pop(arguments) => arguments.run(session, Session::pop),
            Command::Trend(arguments) => arguments.run(session, Session::trend),
            Command::Layout(arguments) => arguments.run(session, Session::layout),
            Command::Predict(arguments) => arguments.run(session, Session::predict),
            Command::Phases(arguments) => arguments.run(session, Session::phases),
            Command::Ranks(arguments) => arguments.run(session, Session::ranks),
            Command::Io(arguments) => arguments.run(session, Session::io),
            Command::Export(arguments) => arguments.run(session, Session::export),
            Command::Diff(DiffArguments { old, new, options, input, output }) => {
                input.start(output, session).diff(&Source::path(old), &Source::path(new), &options).map(drop)
            }
            Command::Check(CheckArguments { baseline, new }) => {
                new.run(session, |session, new, options| session.check(new, &Source::Paths(baseline), options))
            }
            Command::Report(ReportArguments { paths, output, baseline, unit, options, input }) => {
                let session = input.start(Output { file: Some(output), unit, ..Output::default() }, session);
                session.report(&Source::Paths(paths), baseline.map(Source::Paths).as_ref(), &options)
            }
            Command::Sql(arguments) => arguments.run(session).map(drop),
            Command::Formats(arguments) => definitions::print(arguments, session),
            Command::Try(TryArguments { definition, sample, options, output }) => {
                session.output = output;
                session.try_definition(&definition, &sample, &options).map(drop)
            }
            Command::Knowledge(arguments) => knowledge::print(&arguments),
            Command::Completions(arguments) => install::completions(&arguments),
            Command::Manual(arguments) => install::manual(&arguments),
        }
    }
}
