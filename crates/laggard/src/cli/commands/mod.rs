//! One module per command: its arguments, and the analysis that it calls.

pub mod bare;
mod check;
mod diff;
mod export;
mod flags;
mod formats;
mod install;
mod io;
mod phases;
mod pop;
mod predict;
mod ranks;
mod report;
mod scale;
mod series;
mod show;
mod sql;
mod study;
mod trend;

use anyhow::Result;

use crate::cli::session::Session;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Where one run's time goes
    #[command(
        after_help = "Tables: timers, runs, components, totals, and the format's own.\n\nExample:\n  laggard show job.log --timer 'oops::Obs*' --unit min"
    )]
    Show(show::Arguments),
    /// Speed-up and efficiency along a series of runs, and the timers that lose the time
    #[command(
        after_help = "Tables: scaling, losses, pop, seconds, percent.\n\nExample:\n  laggard scale runs/ --param 'nodes=t(\\d+)n_' --plot scaling.png"
    )]
    Scale(scale::Arguments),
    /// POP efficiency metrics: load balance, communication and computation
    #[command(after_help = "Tables: pop.\n\nExample:\n  laggard pop -s strong *.mpiP")]
    Pop(pop::Arguments),
    /// What changed between two runs, or two sets of repeats, and why
    #[command(
        after_help = "Tables: changes, summary.\n\nExample:\n  laggard diff before/ after/ --rename a:rad=a:radiation"
    )]
    Diff(diff::Arguments),
    /// A gate for CI: slower (exit status 1), same, or cannot tell
    #[command(
        after_help = "Tables: verdicts.\n\nExample:\n  laggard check new.log --baseline baseline/ --junit timing.xml"
    )]
    Check(check::Arguments),
    /// Steps and drift in a history of runs
    #[command(after_help = "Tables: history, shifts, drifts.\n\nExample:\n  laggard trend nightly/ --plot history.png")]
    Trend(trend::Arguments),
    /// Time and cost at sizes that have not been run, and which size to ask for
    #[command(
        after_help = "Tables: predictions, models, advice.\n\nExample:\n  laggard predict runs/ --ranks 4096,8192 --deadline 30min"
    )]
    Predict(predict::Arguments),
    /// Phase statistics, records and a timeline from per-rank timestamp logs
    #[command(
        after_help = "Tables: summary, the recipe's own, rank, raw, intervals, timeline, recipe.\n\nExample:\n  laggard phases logs/ --plot timeline.png"
    )]
    Phases(phases::Arguments),
    /// The ranks with most, least and typical MPI time, and which hold the others up
    #[command(
        after_help = "Tables: picked, calls, distribution, outliers, nodes, slowest.\n\nExample:\n  laggard ranks job.darshan --rank 17 --plot ranks.png"
    )]
    Ranks(ranks::Arguments),
    /// The time lost to I/O, by layer, file and file system
    #[command(
        after_help = "Tables: modules, jobs, files, classes, file_systems, sizes.\n\nExample:\n  laggard io logs/ --table jobs -o jobs.csv"
    )]
    Io(io::Arguments),
    /// All that applies, as one HTML page that needs no network
    #[command(after_help = "Example:\n  laggard report runs/ -o report.html")]
    Report(report::Arguments),
    /// The data itself, as CSV unless --format says otherwise
    #[command(
        after_help = "Tables: timers, runs, rank_timers, ranks, components, and each format's own.\n\nExample:\n  laggard export runs/ --table ranks -o ranks.parquet\n  laggard export archive/ --dataset store/"
    )]
    Export(export::Arguments),
    /// Any question over the tables of export, in SQL
    #[command(after_help = "Example:\n  laggard sql \"SELECT run, max FROM timers WHERE timer = 'solve'\" runs/")]
    Sql(sql::Arguments),
    /// What can be read, and how to make a program write it
    #[command(after_help = "Example:\n  laggard formats --format md")]
    Formats(formats::Arguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(laggard completions bash)")]
    Completions(install::Completions),
    /// Write the manual pages
    #[command(after_help = "Example:\n  laggard manual ~/.local/share/man/man1")]
    Manual(install::Manual),
}

impl Command {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Command::Show(arguments) => show::run(arguments, session),
            Command::Scale(arguments) => scale::run(arguments, session),
            Command::Pop(arguments) => pop::run(arguments, session),
            Command::Diff(arguments) => diff::run(arguments, session),
            Command::Check(arguments) => check::run(arguments, session),
            Command::Trend(arguments) => trend::run(arguments, session),
            Command::Predict(arguments) => predict::run(arguments, session),
            Command::Phases(arguments) => phases::run(arguments, session),
            Command::Ranks(arguments) => ranks::run(arguments, session),
            Command::Io(arguments) => io::run(arguments, session),
            Command::Report(arguments) => report::run(arguments, session),
            Command::Export(arguments) => export::run(arguments, session),
            Command::Sql(arguments) => sql::run(arguments, session),
            Command::Formats(arguments) => formats::run(&arguments, session),
            Command::Completions(arguments) => install::completions(&arguments),
            Command::Manual(arguments) => install::manual(&arguments),
        }
    }
}
