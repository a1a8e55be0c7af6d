//! The limit of the run and of each timer.

use itertools::Itertools;
use laggard_model::Kind;

use super::noise::Noise;
use super::{Judged, Options, Verdict};
use crate::measures::changes::Change;
use crate::measures::sides::Sides;
use crate::policy::{ENOUGH_BASELINE_RUNS, FALSE_ALARMS, LEAST_CHANGE, TOLERANCE};
use crate::{Globs, Notice};

pub struct Judge<'s, 'a> {
    sides: &'s Sides<'a>,
    options: &'s Options,
    /// The longest glob first.
    thresholds: Vec<(Globs, f64)>,
    /// The old and the new time of the run.
    totals: (f64, f64),
}

impl<'s, 'a> Judge<'s, 'a> {
    pub fn new(sides: &'s Sides<'a>, options: &'s Options, notices: &mut Vec<Notice<'a>>) -> Self {
        let is_unused = |glob: &&String| {
            let matcher = Globs::new([glob]);
            !sides.basis.rows().iter().any(|row| matcher.allow_timer(&row.name, &row.path))
        };
        notices.extend(options.thresholds.keys().filter(is_unused).cloned().map(Notice::UnusedThreshold));
        let longest_first = options.thresholds.iter().sorted_by_key(|(glob, _)| std::cmp::Reverse(glob.len()));
        let thresholds = longest_first.map(|(glob, share)| (Globs::new([glob]), *share)).collect();
        Self { sides, options, thresholds, totals: sides.totals() }
    }

    /// The run, and its timers.
    pub fn all(&self, changes: &[Change]) -> (Judged, Vec<Judged>) {
        let (name, baseline) = (self.sides.basis.total_name(), &self.sides.basis.totals[self.sides.old.clone()]);
        let mut total = self.judge((name, name), baseline, self.totals, Noise::of(baseline), FALSE_ALARMS / 2.0);
        let mut timers = self.timers(changes);
        excuse(&mut total, &mut timers);
        (total, timers)
    }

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
        let (run, new_runs, threshold) = (self.totals.0, self.sides.new.len(), self.threshold(timer, path));
        let given = threshold.map(|share| share * old).or(self.options.tolerance.map(|share| share * run));
        let tolerance = given.unwrap_or(TOLERANCE * run);
        let (least, beyond_noise) = match noise {
            None => (tolerance, 0.0),
            Some(noise) => {
                let mut limit = old * noise.limit(new_runs, chance);
                if baseline.len() < ENOUGH_BASELINE_RUNS {
                    limit = limit.min(baseline.iter().copied().fold(old, f64::max) - old + tolerance);
                }
                (given.unwrap_or(LEAST_CHANGE * run), limit)
            }
        };
        let (change, limit) = (new - old, least.max(beyond_noise));
        let verdict = if change > limit {
            Verdict::Slower
        } else if change > least && noise.is_some_and(|noise| change + old * noise.limit(new_runs, 0.05) > tolerance) {
            Verdict::CannotTell
        } else {
            Verdict::Same
        };
        let (timer, path, noise) = (timer.into(), path.into(), noise.map(Noise::deviation));
        Judged {
            timer,
            path,
            old,
            new,
            limit,
            noise,
            verdict,
            change: None,
            is_cause: true,
            has_threshold: threshold.is_some(),
        }
    }

    fn timers(&self, changes: &[Change]) -> Vec<Judged> {
        let (basis, rows) = (&self.sides.basis, self.sides.basis.rows());
        let is_judged = |(_, change): &(usize, &Change)| {
            let row = &rows[change.row];
            let is_symptom = change.blame.is_none_or(|blame| blame.waits) || row.first().kind == Kind::Umbrella;
            let is_named = self.threshold(&row.name, &row.path).is_some() || !self.options.selection.is_everything();
            basis.total_row != Some(change.row) && (is_named || change.is_measured && !is_symptom)
        };
        let changes = changes.iter().enumerate().filter(is_judged).collect_vec();
        let baseline = |(_, change): &(usize, &Change)| {
            let stat = change.blame.map_or(basis.measure.stat, |blame| blame.stat);
            basis.times(change.row, self.sides.old.clone(), stat).map(|(_, time)| time).collect_vec()
        };
        let baselines = changes.iter().map(baseline).collect_vec();
        // Tiny timers are noisier than the rest, or constant through rounding.
        let is_large = |times: &&Vec<f64>| times.first() > Some(&(0.001 * self.totals.0));
        let usual = Noise::usual_variance(baselines.iter().filter(is_large).filter_map(|times| Noise::of(times)));
        let all_time: f64 = changes.iter().filter_map(|(_, change)| change.old).sum();
        let judge = |(&(at, change), baseline): (&(usize, &Change), &Vec<f64>)| {
            let (row, blame, times) = (&rows[change.row], change.blame?, change.old.zip(change.new)?);
            // A weighted Bonferroni correction: half of the chance goes by size, where slowdowns cost most.
            let chance =
                FALSE_ALARMS / 2.0 * (times.0 / all_time.max(f64::MIN_POSITIVE)).midpoint(1.0 / changes.len() as f64);
            let noise = Noise::of(baseline).map(|noise| noise.moderated(usual));
            let judged = self.judge((&row.name, &row.path), baseline, times, noise, chance);
            Some(Judged { change: Some(at), is_cause: blame.is_cause(), ..judged })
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
