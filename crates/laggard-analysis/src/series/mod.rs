//! Runs of one case at several sizes.

mod axis;
mod cases;

use std::str::FromStr;

use itertools::Itertools;
use laggard_model::{Diagnostic, Run, units};

pub use self::axis::{Axis, Parameter};
pub use self::cases::place;
use crate::statistics::median;
use crate::{Error, Measure, Result, pop};

/// Repeats on a busy machine differ by less than this factor.
const UNLIKE: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// The same problem at every size.
    Strong,
    /// The same work per rank at every size.
    Weak,
}

impl Scaling {
    pub fn name(self) -> &'static str {
        match self {
            Scaling::Strong => "strong",
            Scaling::Weak => "weak",
        }
    }

    fn other(self) -> Self {
        if self == Scaling::Strong { Scaling::Weak } else { Scaling::Strong }
    }
}

impl FromStr for Scaling {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let found = [Scaling::Strong, Scaling::Weak].into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("`{text}` is neither strong nor weak"))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub by: Option<String>,
    pub parameters: Vec<Parameter>,
    pub scaling: Option<Scaling>,
    pub measure: Measure,
    /// Takes all runs for one case, whatever they say.
    pub one_series: bool,
}

pub(crate) struct Member<'a> {
    pub run: &'a Run,
    /// Brings the run's times to the length of the series' first run.
    pub stretch: f64,
    /// Stretched.
    pub time: f64,
}

/// The repeats at one size.
pub(crate) struct Point<'a> {
    pub size: f64,
    pub members: Vec<Member<'a>>,
    /// The median.
    pub time: f64,
}

impl<'a> Point<'a> {
    /// The repeat with the median time; of two, the faster.
    pub fn typical(&self) -> &Member<'a> {
        let sorted = self.members.iter().sorted_by(|a, b| a.time.total_cmp(&b.time)).collect_vec();
        sorted[(sorted.len() - 1) / 2]
    }
}

pub struct Series<'a> {
    pub name: String,
    pub(crate) axis: Axis,
    /// Never empty; the smallest size first.
    pub(crate) points: Vec<Point<'a>>,
    pub(crate) scaling: Scaling,
    pub(crate) scaling_is_guessed: bool,
    pub(crate) measure: Measure,
}

impl<'a> Series<'a> {
    pub fn sizes(&self) -> usize {
        self.points.len()
    }

    pub(crate) fn first(&self) -> &Point<'a> {
        &self.points[0]
    }

    pub(crate) fn last(&self) -> &Point<'a> {
        &self.points[self.points.len() - 1]
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Member<'a>> {
        self.points.iter().flat_map(|point| &point.members)
    }

    /// The ideal time at `size`, as a fraction of the time at `from`.
    pub(crate) fn ideal_fraction(&self, from: f64, size: f64) -> f64 {
        if self.scaling == Scaling::Strong { from / size } else { 1.0 }
    }

    pub(crate) fn ideal_time(&self, point: &Point<'_>) -> f64 {
        self.first().time * self.ideal_fraction(self.first().size, point.size)
    }

    pub(crate) fn efficiency(&self, point: &Point<'_>) -> f64 {
        self.ideal_time(point) / point.time
    }

    /// Such as `80 ranks`.
    pub(crate) fn describe_size(&self, size: f64) -> String {
        let noun = if size == 1.0 { self.axis.name.trim_end_matches('s') } else { &self.axis.name };
        format!("{} {noun}", units::count(size))
    }

    /// Such as `strong scaling from 1 to 80 ranks`.
    pub(crate) fn describe(&self) -> String {
        format!(
            "{} scaling from {} to {}",
            self.scaling.name(),
            units::count(self.first().size),
            self.describe_size(self.last().size)
        )
    }

    /// Says that strong or weak is a guess, if it is.
    pub(crate) fn guess_note(&self) -> Option<String> {
        let evidence = if self.scaling == Scaling::Strong { "falls" } else { "does not fall" };
        let (kind, other) = (self.scaling.name(), self.scaling.other().name());
        self.scaling_is_guessed
            .then(|| format!("Taken for {kind} scaling as the time {evidence}; -s {other} overrides."))
    }
}

/// Sorts runs into series. Runs that have no place in any are reported and left out.
pub fn find<'a>(runs: &'a [Run], options: &Options, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<Series<'a>>> {
    let leave_out =
        |run: &Run, cause| Diagnostic::warning(format!("left out of the series: {cause}")).in_file(run.source());
    diagnostics.extend(runs.iter().flat_map(|run| axis::contradictions(&options.parameters, run)));
    let timed = runs
        .iter()
        .filter(|run| options.measure.time(run).map_err(|cause| diagnostics.push(leave_out(run, cause))).is_ok());
    let timed = timed.collect_vec();
    let cases = match timed.first() {
        Some(_) if options.one_series => vec![cases::Case { name: place(timed.iter().copied()), runs: timed }],
        _ => cases::split(&timed),
    };
    let mut found = Vec::new();
    for case in cases {
        let axis = Axis::choose(options.by.as_deref(), &options.parameters, &case.runs)?;
        let sized = case.runs.iter().filter_map(|&run| {
            let size = axis.size(run).map_err(|cause| diagnostics.push(leave_out(run, cause))).ok()?;
            Some((size, run))
        });
        let points = points(&sized.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec(), &options.measure);
        diagnostics.extend(points.iter().filter_map(unlike_repeats));
        if !points.is_empty() {
            let known = options.scaling.or_else(|| cases::stated_scaling(&case.runs));
            let (scaling, measure) = (known.unwrap_or_else(|| guess_scaling(&points)), options.measure.clone());
            found.push(Series { name: case.name, axis, points, scaling, scaling_is_guessed: known.is_none(), measure });
        }
    }
    if found.is_empty() { Err(Error("no run has both a size and a time".to_owned())) } else { Ok(found) }
}

/// Few formats state the problem, so runs of different ones can pass for repeats.
fn unlike_repeats(point: &Point<'_>) -> Option<Diagnostic> {
    let (fast, slow) = point.members.iter().minmax_by(|a, b| a.time.total_cmp(&b.time)).into_option()?;
    let (size, ratio) = (units::count(point.size), slow.time / fast.time);
    let text = format!(
        "{} and {} are taken for repeats at size {size}, but one takes {ratio:.1} times as long; name the files of one case",
        fast.run.label, slow.run.label
    );
    (ratio > UNLIKE).then(|| Diagnostic::warning(text))
}

fn points<'a>(sized: &[(f64, &'a Run)], measure: &Measure) -> Vec<Point<'a>> {
    let member = |&(_, run): &(f64, &'a Run)| {
        // A timer of the user's choice may run once, whatever the length.
        let repeats = run.main().is_some_and(|part| measure.timer(part) == Measure::default().timer(part));
        let length =
            |of: fn(&Run) -> Option<f64>| of(sized[0].1).zip(of(run)).filter(|&(first, own)| first > 0.0 && own > 0.0);
        let lengths = length(|run| run.steps).or(length(|run| run.simulated_days)).filter(|_| repeats);
        let stretch = lengths.map_or(1.0, |(first, own)| first / own);
        Some(Member { run, stretch, time: measure.time(run).ok()? * stretch })
    };
    let point = |repeats: &[(f64, &'a Run)]| {
        let members = repeats.iter().filter_map(member).collect_vec();
        Some(Point { size: repeats[0].0, time: median(members.iter().map(|member| member.time))?, members })
    };
    sized.chunk_by(|a, b| a.0 == b.0).filter_map(point).collect()
}

/// For runs that state no problem size. Strong scaling makes some size clearly faster than the first, by
/// more than the noise of a weak series does. Time outside MPI shows it even when the run does not.
fn guess_scaling(points: &[Point<'_>]) -> Scaling {
    let useful =
        |point: &Point<'_>| pop::useful_mean(point.typical().run).map(|useful| useful * point.typical().stretch);
    let falls = |point: &Point<'_>| {
        let speedups = [Some(points[0].time / point.time), useful(&points[0]).zip(useful(point)).map(|(a, b)| a / b)];
        speedups.into_iter().flatten().any(|speedup| {
            let exponent = speedup.ln() / (point.size / points[0].size).ln();
            exponent > 0.5 || exponent > 0.15 && speedup > 1.35
        })
    };
    if points[1..].iter().any(falls) { Scaling::Strong } else { Scaling::Weak }
}
