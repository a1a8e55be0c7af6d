//! The `laggard` command: arguments, files and exit status.

mod commands;
mod output;
mod progress;
mod session;
mod settings;

use std::process::ExitCode;

use clap::Parser;
use laggard::model::{Diagnostic, Level};

use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  laggard runs/                    one run is shown, a series is analysed, anything else is listed
  laggard show job.log --top 40
  laggard scale runs/ --plot scaling.png";

/// Reads the timing output of HPC runs, and says where the time goes and why it does not scale.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
#[command(after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<commands::Command>,
    #[command(flatten)]
    bare: commands::bare::Arguments,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut session = Session::default();
    let result = match cli.command {
        Some(command) => command.run(&mut session),
        None => commands::bare::run(cli.bare, &mut session),
    };
    if let Err(error) = result {
        let is_closed_pipe =
            error.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == std::io::ErrorKind::BrokenPipe);
        if !is_closed_pipe && !error.is::<session::AlreadyReported>() {
            session.diagnostics.push(Diagnostic::new(Level::Error, format!("{error:#}")));
        }
    }
    session.finish()
}
