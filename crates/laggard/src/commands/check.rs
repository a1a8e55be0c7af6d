use std::path::PathBuf;

use anyhow::Result;
use laggard_analysis::check::{self, Judged, Verdict};
use laggard_page::Answer;
use laggard_present as present;
use laggard_render::junit::{self, Outcome, TestCase};

use crate::options::Comparing;
use crate::{Session, Source, values};

/// The options of [`Session::check`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Check {
    /// The least slowdown that fails, as a share of the run. By default 10% with one baseline run, else 1%
    #[arg(long, value_name = "SHARE", value_parser = values::share)]
    pub tolerance: Option<f64>,
    /// Also write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub junit: Option<PathBuf>,
    /// How the timers are set against one another.
    #[command(flatten)]
    pub comparing: Comparing,
}

impl Session {
    /// A gate for CI. It sets [`Session::found_slowdown`] if the new run is slower than the baseline.
    pub fn check(&mut self, new: &Source, baseline: &Source, given: &Check) -> Result<Answer> {
        // Before anything can fail, so that the report of a failure replaces no input.
        self.inputs.extend(new.paths().iter().chain(baseline.paths()).cloned());
        let judged = self.judge(new, baseline, given);
        if let Some(path) = &given.junit {
            // A check that could not be made is written too, so that an earlier file does not stand for it.
            let failed = |error| {
                [TestCase { name: "check".into(), seconds: 0.0, outcome: Outcome::Error(format!("{error:#}")) }]
            };
            self.write_file(path, |out| match &judged {
                Ok((_, cases)) => junit::write_suite(out, cases),
                Err(error) => junit::write_suite(out, &failed(error)),
            })?;
        }
        self.deliver(judged?.0)
    }

    fn judge(&mut self, new: &Source, baseline: &Source, given: &Check) -> Result<(Answer, Vec<TestCase>)> {
        let (basis, study) = given.comparing.resolve(self)?;
        let new = &self.load_versions(new, &study)?;
        self.require_everything_read()?;
        let baseline = &self.load_versions(baseline, &study)?;
        let options = check::Options {
            basis,
            selection: given.comparing.timers.selection(),
            tolerance: given.tolerance.or(study.tolerance.map(|share| share.0)),
            thresholds: study.thresholds.into_iter().map(|(glob, share)| (glob, share.0)).collect(),
        };
        let gate = self.analyse(|notices| check::check(new, baseline, &options, notices))?;
        self.found_slowdown = gate.total.verdict == Verdict::Slower;
        let cases = std::iter::once(&gate.total).chain(&gate.timers).filter(|_| given.junit.is_some()).map(test_case);
        Ok((present::check::answer(&gate, self.style(None)), cases.collect()))
    }
}

fn test_case(judged: &Judged) -> TestCase {
    let outcome = match judged.verdict {
        Verdict::Same => Outcome::Passed,
        Verdict::Slower => Outcome::Failed(present::check::one_line(judged)),
        Verdict::CannotTell => Outcome::Skipped(present::check::one_line(judged)),
    };
    TestCase { name: judged.path.to_string(), seconds: judged.new, outcome }
}
