//! The `laggard` command: arguments, files and exit status.

mod commands;
mod output;
mod progress;
mod session;
mod settings;
mod tools;

use std::ffi::OsString;
use std::io;

use crate::model::{Answer, Diagnostic, Level};
use anyhow::Result;
use clap::Parser;
use itertools::Itertools;

use crate::cli::session::Session;

const EXAMPLES: &str = "\
Examples:
  laggard runs/      shows one run, analyses a series, or lists the runs
  laggard show job.log --top 40
  laggard scale runs/ --plot scaling.png";

/// Reads the timing output of HPC runs, and says where the time goes, why it does not scale and what
/// got slower.
#[derive(Parser)]
#[command(
    name = "laggard",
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

impl Cli {
    fn run(self, session: &mut Session) -> Result<()> {
        match self.command {
            Some(command) => command.run(session),
            None => commands::bare::run(self.bare, session),
        }
    }
}

/// Runs the command, and returns its exit status. The first argument is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let mut session = Session::default();
    if let Err(error) = cli.run(&mut session) {
        let is_closed_pipe = error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe);
        if !is_closed_pipe && !error.is::<session::AlreadyReported>() {
            session.diagnostics.push(Diagnostic::new(Level::Error, format!("{error:#}")));
        }
    }
    session.finish()
}

/// Runs a command, such as `["scale", "runs/"]`, for a program that wants the answer and not its
/// print. With `--format json`, the answer has every table. An input that was named and cannot be
/// read is an error.
pub fn answer(arguments: impl IntoIterator<Item = OsString>) -> Result<Answer> {
    let cli = Cli::try_parse_from(std::iter::once("laggard".into()).chain(arguments))?;
    let mut session = Session { kept: Some(Answer::default()), ..Session::default() };
    let outcome = cli.run(&mut session);
    let errors = session.diagnostics.iter().filter(|diagnostic| diagnostic.level == Level::Error).join("\n");
    anyhow::ensure!(errors.is_empty(), errors);
    outcome?;
    Ok(Answer { diagnostics: session.diagnostics, ..session.kept.unwrap_or_default() })
}
