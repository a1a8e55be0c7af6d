//! How much longer one run is than another.

use std::str::FromStr;

use itertools::Itertools;
use laggard_model::{Run, Stat, Timer, units};

use crate::align::Aligned;
use crate::{Error, Result};

/// Of the timers that are called repeatedly, this share must agree on a run's length.
const AGREEING: f64 = 0.6;

/// What makes runs of unequal length comparable.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Per {
    /// Simulated days if all runs state them, else steps, else call counts.
    #[default]
    Best,
    Day,
    Step,
    /// Nothing: times are compared as they are.
    Run,
    /// This timer's calls are the steps.
    Timer(String),
}

impl FromStr for Per {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        Ok(match &*text.to_lowercase() {
            "auto" => Per::Best,
            "day" => Per::Day,
            "step" => Per::Step,
            "run" | "none" => Per::Run,
            _ => Per::Timer(text.to_owned()),
        })
    }
}

pub struct Lengths {
    /// Each run's length over the first's.
    pub ratios: Vec<f64>,
    /// `day`, `step`, `calls` or `run`.
    pub basis: &'static str,
    /// The first run's length, where that is stated.
    first: Option<f64>,
}

impl Lengths {
    pub fn of(runs: &[&Run], aligned: &Aligned<'_>, per: &Per) -> Result<Self> {
        let stated = |basis, lengths: &mut dyn Iterator<Item = Option<f64>>| {
            let lengths: Vec<f64> =
                lengths.map(|length| length.filter(|&length| length > 0.0)).collect::<Option<_>>()?;
            Some(Self { ratios: lengths.iter().map(|own| own / lengths[0]).collect(), basis, first: Some(lengths[0]) })
        };
        let days = || stated("day", &mut runs.iter().map(|run| run.simulated_days));
        let steps = || {
            stated("step", &mut runs.iter().map(|run| run.steps)).unwrap_or_else(|| {
                let ratios = (0..runs.len()).map(|run| by_calls(aligned, run)).collect();
                Self { ratios, basis: "calls", first: None }
            })
        };
        match per {
            Per::Best => Ok(days().unwrap_or_else(steps)),
            Per::Day => {
                days().ok_or_else(|| Error("--per day needs every run's simulated days; try --per step".into()))
            }
            Per::Step => Ok(steps()),
            Per::Run => Ok(Self { ratios: vec![1.0; runs.len()], basis: "run", first: None }),
            Per::Timer(name) => (aligned.rows.iter().find(|row| row.name == name || row.path == name))
                .and_then(|row| stated("step", &mut row.timers.iter().map(|timer| (*timer)?.calls)))
                .ok_or_else(|| {
                    Error(format!("--per takes day, step, run or a timer that every run counts, not {name}"))
                }),
        }
    }

    /// Says how the runs were made comparable, if they had to be.
    pub fn describe(&self) -> Option<String> {
        let others = self.ratios.iter().filter(|&&ratio| ratio != 1.0);
        let (low, high) = others.copied().minmax_by(f64::total_cmp).into_option()?;
        let range = |first: f64| {
            [low, high].iter().map(|ratio| units::count((ratio * first * 1e6).round() / 1e6)).dedup().join(" to ")
        };
        let how = match self.first {
            Some(first) => {
                let unit = if self.basis == "day" { "simulated day" } else { "step" };
                format!("{} against {} {unit}s, so times are compared per {unit}", range(first), units::count(first))
            }
            None => format!("the call counts show {} times the steps, so times are compared per step", range(1.0)),
        };
        Some(format!(
            "The runs differ in length: {how}, at the first run's length. Timers that run once are not scaled. --per overrides."
        ))
    }
}

/// A longer run calls nearly every repeated timer more often by the same factor. A solver that
/// needs more iterations does so too, but then the time step around it keeps its count.
fn by_calls(aligned: &Aligned<'_>, run: usize) -> f64 {
    let repeated = aligned.rows.iter().filter_map(|row| {
        let (first, own): (&Timer, &Timer) = row.timers[0].zip(row.timers[run])?;
        let (old, new) = first.calls.zip(own.calls).filter(|&(old, new)| old.max(new) > 1.0 && old.min(new) > 0.0)?;
        Some((new / old, old, first.time(Stat::Mean).unwrap_or(0.0)))
    });
    let (same, mut changed): (Vec<_>, Vec<_>) = repeated.partition(|&(ratio, ..)| ratio == 1.0);
    changed.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Start-up adds a call or two to many timers, so ratios agree only roughly.
    let agreeing = |&(ratio, ..): &(f64, f64, f64)| {
        &changed[changed.partition_point(|other| other.0 < ratio / 1.03)
            ..changed.partition_point(|other| other.0 <= ratio * 1.03)]
    };
    let Some(most) = changed.iter().map(agreeing).max_by_key(|agreeing| agreeing.len()) else { return 1.0 };
    let longest = |timers: &mut dyn Iterator<Item = &(f64, f64, f64)>| timers.map(|timer| timer.2).fold(0.0, f64::max);
    let is_inside_a_loop = longest(&mut same.iter().filter(|timer| timer.1 > 2.0)) >= longest(&mut most.iter());
    let ratio = most[most.len() / 2].0;
    let is_convincing = most.len() >= 2 && most.len() as f64 >= AGREEING * (changed.len() + same.len()) as f64;
    if is_convincing && !is_inside_a_loop && (ratio - 1.0).abs() > 0.03 { ratio } else { 1.0 }
}
