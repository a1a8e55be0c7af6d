//! One module per command: its arguments, and the analysis that it calls.

pub mod bare;
mod export;
mod formats;
mod pop;
mod scale;
mod series;
mod show;
mod study;

use anyhow::Result;

use crate::session::Session;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Where one run's time goes
    #[command(
        after_help = "Tables: timers, runs, and the format's own.\n\nExample:\n  laggard show job.log --timer 'oops::Obs*' --unit min"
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
    /// The data itself, as CSV unless --format says otherwise
    #[command(
        after_help = "Tables: timers, runs, rank_timers, ranks, and each format's own.\n\nExample:\n  laggard export runs/ --table ranks -o ranks.csv"
    )]
    Export(export::Arguments),
    /// What can be read, and how to make a program write it
    #[command(after_help = "Example:\n  laggard formats --format md")]
    Formats(formats::Arguments),
}

impl Command {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Command::Show(arguments) => show::run(arguments, session),
            Command::Scale(arguments) => scale::run(arguments, session),
            Command::Pop(arguments) => pop::run(arguments, session),
            Command::Export(arguments) => export::run(arguments, session),
            Command::Formats(arguments) => formats::run(&arguments, session),
        }
    }
}
