//! The `laggard` command: its arguments, what it prints on standard error, and its exit status.

mod commands;
mod definitions;
mod help;
mod install;
mod knowledge;

use std::ffi::OsString;
use std::io;

use clap::Parser;
use laggard_model::{Diagnostic, Level};

use self::commands::{Command, NoOptions, OnPaths};
use crate::Session;
use crate::session::AlreadyReported;

const EXAMPLES: &str = "\
Examples:
  laggard results/                  start here: it picks the analysis that suits the files
  laggard report results/           write report.html, with charts
  laggard diff old.log new.log      what got slower
  laggard scale --help              a command's own examples and flags";

/// Reads the timing output of HPC runs, and says where the time goes, why it does not scale and what
/// got slower.
#[derive(Parser)]
#[command(name = "laggard", version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, after_help = EXAMPLES, max_term_width = 110)]
#[command(help_template = help::TEMPLATE, mut_subcommands = help::arrange)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    bare: OnPaths<NoOptions>,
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
    let mut session = Session { is_command: true, ..Session::default() };
    let outcome = match cli.command {
        Some(command) => command.run(&mut session),
        None => cli.bare.run(&mut session, |session, source, _| session.obvious(source)),
    };
    if let Err(error) = outcome {
        let is_closed_pipe = error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe);
        if !is_closed_pipe && !error.is::<AlreadyReported>() {
            session.diagnostics.push(Diagnostic::new(Level::Error, format!("{error:#}")));
        }
    }
    let is_error = |said: &&Diagnostic| said.level == Level::Error;
    let unprinted = session.diagnostics[session.printed..].iter().filter(|said| !is_error(said));
    crate::messages::print(unprinted.chain(session.diagnostics.iter().filter(is_error)));
    if session.require_everything_read().is_ok() { u8::from(session.found_slowdown) } else { 2 }
}
