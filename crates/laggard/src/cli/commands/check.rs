use std::path::PathBuf;

use crate::analysis::Fraction;
use crate::analysis::check::{self, Verdict};
use crate::page::Answer;
use crate::render::junit;
use anyhow::Result;

use super::flags::CompareFlags;
use crate::cli::output::{Output, write_file};
use crate::cli::session::{Inputs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    gate: Gate,
    /// Also write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
struct Gate {
    /// Earlier runs to compare with. Several give each timer's noise
    #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
    baseline: Vec<PathBuf>,
    /// The least slowdown that fails, as a share of the run [default: 10% with one baseline run, else 1%]
    #[arg(long, value_name = "SHARE")]
    tolerance: Option<Fraction>,
    #[command(flatten)]
    new: Inputs,
    #[command(flatten)]
    compare: CompareFlags,
}

impl Gate {
    fn judge(self, output: &mut Output, session: &mut Session) -> Result<Answer> {
        // Before anything can fail, so that the report of a failure replaces no input.
        session.inputs.extend(self.new.paths.iter().chain(&self.baseline).cloned());
        let (compare, study) = self.compare.resolve(&self.new.reading, output, session)?;
        let new = &session.read(&self.new)?;
        session.require_everything_read()?;
        let baseline = &session.read_paths(&self.baseline, &self.new.reading, Default::default())?;
        let (tolerance, thresholds) = (self.tolerance.or(study.tolerance), study.thresholds);
        let (answer, verdict) =
            check::check(new, baseline, &check::Options { compare, tolerance, thresholds, unit: output.unit() })?;
        session.found_slowdown = verdict == Verdict::Slower;
        Ok(answer)
    }
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { gate, junit, mut output } = arguments;
    let answer = gate.judge(&mut output, session);
    if let Some(path) = junit {
        write_file(&path, session, |out| match &answer {
            Ok(answer) => junit::write_verdicts(out, &answer.tables[0]),
            Err(error) => junit::write_error(out, &format!("{error:#}")),
        })?;
    }
    output.print(answer?, session)
}
