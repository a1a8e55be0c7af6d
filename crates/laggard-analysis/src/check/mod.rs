//! A gate for continuous integration: slower, the same, or cannot tell.

mod noise;
mod page;
#[cfg(test)]
mod simulation;

use std::collections::BTreeMap;

use itertools::Itertools;
use laggard_model::{Diagnostic, Kind, Run};
use laggard_page::{Answer, TimeUnit};

use self::noise::Noise;
use crate::compare::{self, Sides, identity};
use crate::diff::changes::{self, Change};
use crate::diff::remarks;
use crate::{Error, Fraction, Globs, Result};

/// The chance of a false alarm is shared evenly between the total and all the timers.
const FALSE_ALARMS: f64 = 0.01;
/// As shares of the run: the least slowdown that counts where noise is known, and where it is not.
const LEAST_WITH_NOISE: f64 = 0.01;
const TOLERANCE: f64 = 0.1;
/// Fewer baseline runs than this give so wide a limit that the tolerance applies as well.
const ENOUGH_RUNS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Slower,
    CannotTell,
    Same,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Slower => "slower",
            Verdict::CannotTell => "cannot tell",
            Verdict::Same => "same",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub compare: compare::Options,
    /// The least slowdown that counts, as a share of the run.
    pub tolerance: Option<Fraction>,
    /// By glob, the same as a share of the timer's own time. The longest glob that matches applies.
    pub thresholds: BTreeMap<String, Fraction>,
    pub unit: TimeUnit,
}

struct Judged {
    timer: String,
    path: String,
    old: f64,
    new: f64,
    /// The largest increase that passes.
    limit: f64,
    noise: Option<f64>,
    verdict: Verdict,
    why: Option<&'static str>,
    /// The change is its own, not that of timers inside it.
    is_cause: bool,
    has_threshold: bool,
}

struct Judge<'s, 'a> {
    sides: &'s Sides<'a>,
    options: &'s Options,
    thresholds: Vec<(Globs, f64)>,
}

impl Judge<'_, '_> {
    fn threshold(&self, name: &str, path: &str) -> Option<f64> {
        self.thresholds.iter().find(|(glob, _)| glob.allow_timer(name, path)).map(|(_, share)| *share)
    }

    /// `baseline` holds the old runs' times, of which `old` is the median.
    fn judge(
        &self,
        (timer, path): (&str, &str),
        baseline: &[f64],
        (old, new): (f64, f64),
        noise: Option<Noise>,
        chance: f64,
    ) -> Judged {
        let run = self.sides.totals().0;
        let given =
            self.threshold(timer, path).map(|share| share * old).or(self.options.tolerance.map(|share| share.0 * run));
        let tolerance = given.unwrap_or(TOLERANCE * run);
        let (least, beyond_noise) = match noise {
            None => (tolerance, 0.0),
            Some(noise) => {
                let mut limit = old * noise.limit(self.sides.new.len(), chance);
                if baseline.len() < ENOUGH_RUNS {
                    limit = limit.min(baseline.iter().copied().fold(old, f64::max) - old + tolerance);
                }
                (given.unwrap_or(LEAST_WITH_NOISE * run), limit)
            }
        };
        let (change, limit) = (new - old, least.max(beyond_noise));
        let verdict = if change > limit {
            Verdict::Slower
        } else if change > least
            && noise.is_some_and(|noise| change + old * noise.limit(self.sides.new.len(), 0.05) > tolerance)
        {
            Verdict::CannotTell
        } else {
            Verdict::Same
        };
        let noise = noise.map(Noise::deviation);
        Judged {
            timer: timer.to_owned(),
            path: path.to_owned(),
            old,
            new,
            limit,
            noise,
            verdict,
            why: None,
            is_cause: true,
            has_threshold: self.threshold(timer, path).is_some(),
        }
    }

    fn total(&self) -> Judged {
        let (name, baseline) =
            (self.sides.comparison.total_name(), &self.sides.comparison.totals[self.sides.old.clone()]);
        self.judge((name, name), baseline, self.sides.totals(), Noise::of(baseline), FALSE_ALARMS / 2.0)
    }

    fn timers(&self, changes: &[Change<'_, '_>]) -> Vec<Judged> {
        let (comparison, selection) = (&self.sides.comparison, &self.options.compare.selection);
        let is_judged = |change: &&Change<'_, '_>| {
            let is_symptom = change.blame.is_none_or(|blame| blame.waits) || change.row.first().kind == Kind::Umbrella;
            let is_named = self.threshold(&change.row.name, &change.row.path).is_some() || !selection.is_everything();
            comparison.total_row != Some(change.at) && (is_named || change.is_measured && !is_symptom)
        };
        let changes = changes.iter().filter(is_judged).collect_vec();
        let baseline = |change: &&Change<'_, '_>| {
            let stat = change.blame.map_or(comparison.measure.stat, |blame| blame.stat);
            self.sides.old.clone().filter_map(|run| comparison.time(change.at, run, stat)).collect_vec()
        };
        let baselines = changes.iter().map(baseline).collect_vec();
        // Tiny timers are noisier than the rest, or constant through rounding.
        let is_large = |times: &&Vec<f64>| times.first() > Some(&(0.001 * self.sides.totals().0));
        let usual = Noise::usual_variance(baselines.iter().filter(is_large).filter_map(|times| Noise::of(times)));
        let all_time: f64 = changes.iter().filter_map(|change| change.old).sum();
        let judge = |(change, baseline): (&&Change<'_, '_>, &Vec<f64>)| {
            let (blame, times) = (change.blame?, change.old.zip(change.new)?);
            // A weighted Bonferroni correction: half of the chance goes by size, where slowdowns cost most.
            let chance =
                FALSE_ALARMS / 2.0 * (times.0 / all_time.max(f64::MIN_POSITIVE)).midpoint(1.0 / changes.len() as f64);
            let noise = Noise::of(baseline).map(|noise| noise.moderated(usual));
            let judged = self.judge((&change.row.name, &change.row.path), baseline, times, noise, chance);
            Some(Judged { why: change.why(), is_cause: blame.is_cause(), ..judged })
        };
        changes.iter().zip(&baselines).filter_map(judge).collect()
    }
}

/// What a timer's own threshold allows is not held against the timers around it, or the run.
fn excuse(total: &mut Judged, timers: &mut [Judged]) {
    let allowed =
        timers.iter().filter(|judged| judged.has_threshold && judged.is_cause && judged.verdict == Verdict::Same);
    let excused: f64 = allowed.map(|judged| (judged.new - judged.old).max(0.0)).sum();
    let outer = timers.iter_mut().filter(|judged| !judged.is_cause).chain([total]);
    for judged in outer.filter(|judged| !judged.has_threshold && excused > 0.0) {
        judged.limit += excused;
        if judged.new - judged.old <= judged.limit {
            judged.verdict = Verdict::Same;
        }
    }
}

/// Reasons not to call the runs the same.
fn doubts(sides: &Sides<'_>, total: &Judged, changes: &[Change<'_, '_>], unit: TimeUnit) -> Vec<String> {
    let slow_ones = sides.new.clone().filter(|&run| {
        sides.comparison.totals[run] - total.old > 2.0 * total.limit && total.verdict != Verdict::Slower
    });
    let slow_ones = slow_ones.map(|run| {
        format!(
            "the new run {} took {}, though the median passes",
            sides.comparison.runs[run].label,
            unit.format(sides.comparison.totals[run])
        )
    });
    let count = |status: &str| changes.iter().filter(|change| change.status() == status).count();
    let lost = count("vanished").saturating_sub(count("appeared"));
    let lost = (lost >= 10 && 4 * lost > changes.len())
        .then(|| format!("the new run lacks {lost} of the baseline's timers, so it may be cut short"));
    sides.differences().into_iter().chain(slow_ones).chain(lost).collect()
}

/// Complete runs like the new one, and not the new one itself if there are others.
fn usable<'a>(baseline: &'a [Run], new: &[Run], diagnostics: &mut Vec<Diagnostic>) -> Vec<&'a Run> {
    let mut runs = baseline.iter().collect_vec();
    let mut narrow = |cause: &str, must: bool, keeps: &dyn Fn(&Run) -> bool| {
        if must || runs.iter().any(|run| keeps(run)) {
            let left_out = runs.extract_if(.., |run| !keeps(run));
            diagnostics.extend(
                left_out
                    .map(|run| Diagnostic::note(format!("left out of the baseline: {cause}")).in_file(run.source())),
            );
        }
    };
    narrow("it is incomplete", true, &|run| run.complete);
    narrow("its case or size is not the new run's", false, &|run| identity(run) == identity(&new[0]));
    let real = |run: &Run| {
        std::path::Path::new(run.source())
            .components()
            .skip_while(|part| part.as_os_str() == ".")
            .collect::<std::path::PathBuf>()
    };
    narrow("it is the new run", false, &|run| new.iter().all(|other| real(other) != real(run)));
    runs
}

pub fn check(new: &[Run], baseline: &[Run], options: &Options) -> Result<(Answer, Verdict)> {
    if let Some(run) = new.iter().find(|run| !run.complete) {
        return Err(Error(format!("{} is incomplete, so it cannot pass", run.source())));
    }
    let mut answer = Answer::default();
    let baseline = if new.is_empty() { Vec::new() } else { usable(baseline, new, &mut answer.diagnostics) };
    if baseline.is_empty() {
        return Err(Error("the baseline has no complete run".to_owned()));
    }
    let sides = Sides::new(baseline, new.iter().collect(), &options.compare)?;
    let longest_first = options.thresholds.iter().sorted_by_key(|(glob, _)| std::cmp::Reverse(glob.len()));
    let thresholds = longest_first.map(|(glob, share)| (Globs::new([glob]), share.0)).collect_vec();
    for glob in options.thresholds.keys() {
        let matcher = Globs::new([glob]);
        if !sides.comparison.aligned.rows.iter().any(|row| matcher.allow_timer(&row.name, &row.path)) {
            answer.diagnostics.push(Diagnostic::warning(format!("the threshold for {glob} matches no timer")));
        }
    }
    let judge = Judge { sides: &sides, options, thresholds };
    let changes = changes::rank(&sides, &options.compare.selection);
    let (mut total, mut timers) = (judge.total(), judge.timers(&changes));
    excuse(&mut total, &mut timers);
    timers.sort_by_key(|judged| (judged.verdict, !judged.is_cause));
    let culprit = timers.first().filter(|worst| worst.verdict < total.verdict).map(|worst| worst.timer.clone());
    total.verdict = timers.first().map_or(Verdict::Same, |worst| worst.verdict).min(total.verdict);
    let doubts = doubts(&sides, &total, &changes, options.unit);
    if sides.are_incomparable() || total.verdict == Verdict::Same && !doubts.is_empty() {
        total.verdict = Verdict::CannotTell;
    }
    answer.diagnostics.extend(doubts.into_iter().map(Diagnostic::warning));
    page::describe(&sides, &total, culprit.as_deref(), &timers, options.unit, &mut answer);
    let remarks = remarks::elsewhere(&sides, &changes, options.unit)
        .into_iter()
        .chain(remarks::unmatched(&changes, options.unit));
    remarks.for_each(|text| answer.text(text));
    answer.note([Some(sides.comparison.small_print()), sides.repeats_note()].into_iter().flatten().join(" "));
    let verdict = total.verdict;
    answer.add_table(page::table(&std::iter::once(total).chain(timers).collect_vec()));
    Ok((answer, verdict))
}
