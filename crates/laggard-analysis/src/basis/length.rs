//! How much longer one run is than another.
//!
//! More calls are more work, unless something says that they are more steps. In order of trust, that is
//! the simulated days, the steps that the files state, the calls of a timer known as the time step, and
//! the calls of the timers in one known as the time loop. Two runs whose calls are:
//!
//! | | `step` | `solve` | The second is |
//! |---|---|---|---|
//! | a longer run | 10, 20 | 100, 200 | twice as long, and its times are halved |
//! | slower convergence | 10, 10 | 100, 200 | as long, and slower |
//! | no timer for the step | | 100, 200 | as long, and slower |

use itertools::Itertools;
use laggard_model::statistics::lower_median;
use laggard_model::{Role, Run, Stat};

use super::{Aligned, Confidence, Nesting};
use crate::{Error, Result};

/// Of the timers that a loop calls repeatedly, this share must agree on a run's length.
const AGREEING: f64 = 0.6;
/// Start-up adds a call or two to many timers, so ratios of calls agree only to this factor.
const SLACK: f64 = 1.03;
/// A timer with this share of a loop that keeps its count shows that the steps did too.
const LARGE: f64 = 0.05;

/// What makes runs of unequal length comparable.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Per {
    /// Simulated days if they are stated, else steps.
    #[default]
    Best,
    Day,
    Step,
    /// Nothing: times are compared as they are.
    Run,
    /// This timer's calls are the steps.
    Timer(String),
}

/// What relates the runs' lengths, the least trusted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LengthUnit {
    /// Nothing does, so they are taken to be equal.
    Unknown,
    /// The calls of the time step, or of the timers in the time loop.
    Calls,
    Steps,
    Days,
    /// The user says that they are equal.
    Runs,
}

pub struct Lengths {
    /// Each run's length over the first's.
    pub ratios: Vec<f64>,
    /// The least trusted of those that relate a run to the first.
    pub unit: LengthUnit,
    /// The first run's length in that unit, where it is stated.
    pub first: Option<f64>,
}

fn ratio(first: Option<f64>, own: Option<f64>) -> Option<f64> {
    first.zip(own).filter(|&(first, own)| first > 0.0 && own > 0.0).map(|(first, own)| own / first)
}

/// The rows whose calls tell the steps.
struct Clocks {
    steps: Vec<usize>,
    /// Each time loop, with the rows directly in it.
    loops: Vec<(usize, Vec<usize>)>,
}

impl Clocks {
    fn of<'n>(aligned: &Aligned<'_>, nesting: impl Fn() -> &'n Nesting) -> Self {
        let time = |row: &usize| aligned.rows[*row].first().time(Stat::Mean).unwrap_or(0.0);
        let largest_first = |role| {
            let rows = aligned.rows.iter().positions(|row| row.first().role == Some(role));
            rows.sorted_by(|a, b| time(b).total_cmp(&time(a))).collect_vec()
        };
        let inside = |outer: usize| {
            (0..aligned.rows.len()).filter(|&row| nesting().parent(row, Confidence::Likely) == Some(outer)).collect()
        };
        let loops = largest_first(Role::TimeLoop).into_iter().take(1).map(|row| (row, inside(row))).collect();
        Self { steps: largest_first(Role::TimeStep), loops }
    }

    fn ratio(&self, aligned: &Aligned<'_>, run: usize) -> Option<f64> {
        let calls = |row: usize, run: usize| aligned.timer(row, run)?.calls();
        let repeated = |row: usize| {
            ratio(calls(row, 0), calls(row, run)).filter(|_| calls(row, 0) > Some(1.0) || calls(row, run) > Some(1.0))
        };
        let time = |row: usize| aligned.rows[row].first().time(Stat::Mean).unwrap_or(0.0);
        let of_loop = |(outer, inside): &(usize, Vec<usize>)| {
            let ratios = inside.iter().filter_map(|&row| Some((row, repeated(row)?))).collect_vec();
            let usual = lower_median(ratios.iter().map(|(_, ratio)| *ratio))?;
            let agrees = |ratio: f64, with: f64| (with / SLACK..=with * SLACK).contains(&ratio);
            let agreeing = ratios.iter().filter(|(_, ratio)| agrees(*ratio, usual)).count();
            let keeps_count = |&(row, ratio): &(usize, f64)| {
                ratio == 1.0 && calls(row, 0) > Some(2.0) && time(row) >= LARGE * time(*outer)
            };
            let is_longer = agreeing as f64 >= AGREEING * ratios.len() as f64 && !agrees(usual, 1.0);
            Some(if is_longer && !ratios.iter().any(keeps_count) { usual } else { 1.0 })
        };
        self.steps.iter().find_map(|&row| repeated(row)).or_else(|| self.loops.iter().find_map(of_loop))
    }
}

impl Lengths {
    pub(super) fn of<'a, 'n>(
        runs: &[&Run],
        aligned: &Aligned<'_>,
        nesting: impl Fn() -> &'n Nesting,
        per: &Per,
    ) -> Result<'a, Self> {
        let in_all = |unit, length: &dyn Fn(usize) -> Option<f64>| {
            let ratios: Option<_> = (0..runs.len()).map(|run| ratio(length(0), length(run))).collect();
            Some(Self { ratios: ratios?, unit, first: length(0) })
        };
        match per {
            Per::Run => return Ok(Self { ratios: vec![1.0; runs.len()], unit: LengthUnit::Runs, first: None }),
            Per::Day => return in_all(LengthUnit::Days, &|run| runs[run].simulated_days).ok_or(Error::NoDays),
            Per::Timer(name) => {
                let row = aligned.rows.iter().position(|row| row.name == name || row.path == name);
                let lengths = row.and_then(|row| in_all(LengthUnit::Steps, &|run| aligned.timer(row, run)?.calls()));
                return lengths.ok_or_else(|| Error::Uncounted(name.clone()));
            }
            Per::Best | Per::Step => {}
        }
        let clocks = std::cell::LazyCell::new(|| Clocks::of(aligned, nesting));
        let related = |(at, run): (usize, &&Run)| {
            let days = ratio(runs[0].simulated_days, run.simulated_days).filter(|_| *per == Per::Best);
            (days.map(|ratio| (ratio, LengthUnit::Days)))
                .or_else(|| Some((ratio(runs[0].steps, run.steps)?, LengthUnit::Steps)))
                .or_else(|| Some((clocks.ratio(aligned, at)?, LengthUnit::Calls)))
                .unwrap_or((1.0, LengthUnit::Unknown))
        };
        let (ratios, units): (Vec<f64>, Vec<LengthUnit>) = runs.iter().enumerate().map(related).unzip();
        let of_unequal = ratios.iter().zip(&units).filter(|(ratio, _)| **ratio != 1.0).map(|(_, unit)| unit).min();
        let unit = *of_unequal.or(units.iter().min()).unwrap_or(&LengthUnit::Unknown);
        let first = match unit {
            LengthUnit::Days => runs[0].simulated_days,
            LengthUnit::Steps => runs[0].steps,
            _ => None,
        };
        Ok(Self { ratios, unit, first })
    }

    pub fn differ(&self) -> bool {
        self.ratios.iter().any(|&ratio| ratio != 1.0)
    }
}
