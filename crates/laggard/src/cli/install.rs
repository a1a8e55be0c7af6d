//! Shell completions and manual pages, made from the same definitions as `--help`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;

#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

#[derive(clap::Args)]
pub struct Manual {
    /// Where to write a page for each command
    directory: PathBuf,
}

pub fn completions(arguments: &Completions) -> Result<()> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "laggard", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

pub fn manual(Manual { directory }: &Manual) -> Result<()> {
    let written = std::fs::create_dir_all(directory).and_then(|()| clap_mangen::generate_to(Cli::command(), directory));
    written.with_context(|| format!("cannot write to {}", directory.display()))
}
