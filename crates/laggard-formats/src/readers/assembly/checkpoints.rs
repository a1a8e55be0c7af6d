//! Checkpoints are running totals of one run.

use laggard_model::{Diagnostic, Run};

/// The model's date as `YYYYMMDD`, and the second of that day.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp {
    pub date: u64,
    pub second: u32,
}

impl Stamp {
    /// In a calendar without leap years.
    fn day(self) -> Option<f64> {
        const BEFORE_MONTH: [u64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
        let before = BEFORE_MONTH.get(usize::try_from(self.date / 100 % 100).ok()?.checked_sub(1)?)?;
        Some((365 * (self.date / 10_000) + before + self.date % 100) as f64 + f64::from(self.second) / 86400.0)
    }

    fn name(self) -> String {
        format!("checkpoint {:08}_{:05}", self.date, self.second)
    }
}

/// Two checkpoints give the model's time step. A step that is not whole seconds, or does not divide
/// a day, means another calendar or checkpoints of different jobs.
fn steps_a_day(checkpoints: &[(Stamp, Run)]) -> Option<f64> {
    let [(from, first), .., (to, last)] = checkpoints else { return None };
    let rate = (last.steps? - first.steps?) / (to.day()? - from.day()?);
    let is_whole = |value: f64| value >= 1.0 && (value - value.round()).abs() < 1e-6;
    (is_whole(rate) && is_whole(86400.0 / rate)).then_some(rate.round())
}

/// Without its final report, a job is as far as its last checkpoint.
pub fn combine(last: Option<Run>, mut earlier: Vec<(Stamp, Run)>, diagnostics: &mut Vec<Diagnostic>) -> Option<Run> {
    let rate = steps_a_day(&earlier);
    let mut run = match last {
        Some(run) => run,
        None => {
            let (stamp, run) = earlier.pop()?;
            let text = format!("the run is incomplete: it has no final report, so its {} stands for it", stamp.name());
            diagnostics.push(Diagnostic::warning(text).in_file(run.source()));
            Run { complete: false, ..run }
        }
    };
    run.simulated_days = run.steps.zip(rate).map(|(steps, rate)| steps / rate);
    for (stamp, checkpoint) in earlier {
        checkpoint.sources.iter().for_each(|source| run.add_source(source));
        run.parts.extend(checkpoint.parts.into_iter().take(1).map(|mut part| {
            part.name = stamp.name().into();
            part
        }));
    }
    Some(run)
}
