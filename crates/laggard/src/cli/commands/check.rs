use std::path::PathBuf;

use crate::analysis::Fraction;
use crate::analysis::check::{self, Verdict};
use crate::model::{Table, units};
use crate::page::Answer;
use crate::render::junit::{self, Outcome, TestCase};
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

fn test_cases(verdicts: &Table) -> Vec<TestCase> {
    let case = |row| {
        let cell = |column| verdicts.cell(column, row);
        let [new, old, limit] =
            ["new", "old", "limit"].map(|column| cell(column).real().map(units::significant).unwrap_or_default());
        let verdict = cell("verdict").text().unwrap_or_default();
        let message = format!("{verdict}: {new} s against {old} s; up to {limit} s more passes");
        let outcome = match verdict {
            "slower" => Outcome::Failed(message),
            "cannot tell" => Outcome::Skipped(message),
            _ => Outcome::Passed,
        };
        let name = cell("path").text().unwrap_or_default().to_owned();
        TestCase { name, seconds: cell("new").real().unwrap_or(0.0), outcome }
    };
    (0..verdicts.len()).map(case).collect()
}

pub fn run(arguments: Arguments, session: &mut Session) -> Result<()> {
    let Arguments { gate, junit, mut output } = arguments;
    let answer = gate.judge(&mut output, session);
    if let Some(path) = junit {
        let cases = match &answer {
            Ok(answer) => test_cases(&answer.tables[0]),
            // Else an earlier file would stand for this check.
            Err(error) => {
                vec![TestCase { name: "check".to_owned(), seconds: 0.0, outcome: Outcome::Error(format!("{error:#}")) }]
            }
        };
        write_file(&path, session, |out| junit::write_suite(out, &cases))?;
    }
    output.print(answer?, session)
}
