//! The `laggard` command: arguments, files and exit status.

mod commands;
mod output;
mod progress;
mod session;
mod settings;
mod tools;

use std::ffi::OsString;
use std::io;

use crate::formats::{Input, Options, Wanted};
use crate::model::{Diagnostic, Level};
use crate::page::Answer;
use anyhow::Result;
use clap::Parser;
use itertools::Itertools;

use crate::cli::session::Session;
pub use crate::cli::session::{Held, threads};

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
/// print, and says whether it found a slowdown. With `--format json`, the answer has every table.
pub fn answer(arguments: impl IntoIterator<Item = OsString>, held: Held) -> Result<(Answer, bool)> {
    let cli: Cli = parse(arguments)?;
    let mut session = Session { kept: Some(Answer::default()), held, ..Session::default() };
    let outcome = cli.run(&mut session);
    session.raise_errors()?;
    outcome?;
    Ok((Answer { diagnostics: session.diagnostics, ..session.kept.unwrap_or_default() }, session.found_slowdown))
}

/// Reads runs with all their tables. It takes paths and the flags that every command has for its input.
pub fn read(arguments: impl IntoIterator<Item = OsString>) -> Result<Input> {
    #[derive(Parser)]
    struct Paths {
        #[command(flatten)]
        inputs: session::Inputs,
    }
    let mut session = Session::default();
    let runs =
        session.read_with(&parse::<Paths>(arguments)?.inputs, Options { tables: Wanted::All, ..Options::default() });
    session.raise_errors()?;
    Ok(Input { runs: std::mem::take(&mut runs?.all), diagnostics: session.diagnostics })
}

/// A program has no use for the lines on usage that follow an error.
fn parse<T: Parser>(arguments: impl IntoIterator<Item = OsString>) -> Result<T> {
    T::try_parse_from(std::iter::once("laggard".into()).chain(arguments)).map_err(|usage| {
        let text = usage.to_string();
        anyhow::anyhow!("{}", text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty()).join("\n"))
    })
}
