//! Why a series loses time.

use itertools::Itertools;
use laggard_catalog::Scaling;
use laggard_model::Kind;
use laggard_model::statistics::descending;

use super::{Cause, Claim, Culprit, Finding, Size, TimedRun, choose};
use crate::measures::losses::{self, Loss};
use crate::measures::point::Point;
use crate::measures::scalability::PopPoint;
use crate::measures::series::Series;
use crate::policy;

const MOST_TIMERS: usize = 3;
/// Sizes that are closer than this factor differ by little more than noise.
const APART: f64 = 1.4;

pub fn size(series: &Series<'_>, point: &Point) -> Size {
    Size { axis: series.axis.name.as_str().into(), value: point.size }
}

pub fn find<'a>(series: &Series<'a>, losses: &[Loss], pop: &[PopPoint<'a>]) -> Vec<Finding<'a>> {
    let last = series.last();
    let is_cause = |loss: &&Loss| {
        series.basis.is_measured(loss.row) && loss.is_cause() && loss.blame.own >= policy::LEAST_LOSS * last.time
    };
    let is_healthy = series.efficiency(last) >= policy::HEALTHY_EFFICIENCY;
    let causes = losses.iter().filter(is_cause).filter(|_| !is_healthy).take(MOST_TIMERS).collect_vec();
    // POP divides the same seconds another way, and says more unless a timer of the program's own is to blame.
    let kind = |loss: &Loss| series.basis.rows()[loss.row].first().kind;
    let names_work = causes.first().is_some_and(|loss| !matches!(kind(loss), Kind::Computation | Kind::Mpi));
    let (proposals, budget) = match pop.last().filter(|point| point.size == last.size && !names_work) {
        Some(point) => (by_pop(series, point), last.time),
        None => (causes.into_iter().filter_map(|loss| of_timer(series, loss)).collect(), series.loss()),
    };
    let too_far = past_the_point(series);
    // What a smaller size would save is not there to be saved again.
    let spent = too_far.as_ref().and_then(|finding| finding.seconds).unwrap_or(0.0);
    let others =
        choose(proposals, (budget - spent).max(0.0)).into_iter().take(policy::MOST_FINDINGS - too_far.iter().len());
    others.chain(too_far).sorted_by(|a, b| descending(a.seconds, b.seconds)).collect()
}

/// Imbalance and communication at one size, at the first run's length.
pub fn parallel_losses<'a>(point: &PopPoint<'a>) -> Vec<Finding<'a>> {
    let stretched = |found: Finding<'a>| {
        let [seconds, out_of] = [found.seconds, found.out_of].map(|time| time.map(|time| time * point.stretch));
        Finding { seconds, out_of, ..found }
    };
    TimedRun::of(point.run).map(TimedRun::parallel_losses).unwrap_or_default().into_iter().map(stretched).collect()
}

/// What the busiest rank lags by, if that is one of the `parallel` losses.
pub fn waiting(parallel: &[Finding<'_>]) -> Option<f64> {
    parallel
        .iter()
        .filter(|found| found.claims.contains(&Claim::Waiting))
        .filter_map(|found| found.seconds)
        .reduce(f64::max)
}

/// What computation loses: all that its timer does, less any imbalance that is a finding of its own.
pub fn computation_seconds(point: &PopPoint<'_>, parallel: &[Finding<'_>]) -> Option<f64> {
    match waiting(parallel) {
        Some(_) => Some(point.metrics.useful_each() * point.stretch * (1.0 - point.computation()?)),
        None => point.computation_lost(),
    }
}

fn by_pop<'a>(series: &Series<'a>, point: &PopPoint<'a>) -> Vec<Finding<'a>> {
    let parallel = parallel_losses(point);
    let computation = || {
        let scaling = point.computation().filter(|&scaling| scaling < policy::HEALTHY_EFFICIENCY)?;
        let cause = Cause::Computation { at: size(series, series.last()), ratio: 1.0 / scaling };
        Finding::new(point.run, cause, computation_seconds(point, &parallel)?, series.last().time)
            .if_at_least(policy::LEAST_SHARE)
    };
    let computation = computation();
    parallel.into_iter().chain(computation).collect()
}

fn of_timer<'a>(series: &Series<'a>, loss: &Loss) -> Option<Finding<'a>> {
    let (aligned, at, last) = (&series.basis.aligned, size(series, series.last()), loss.last?);
    let name = aligned.unique_name(loss.row);
    let cause = match loss.first.filter(|_| loss.grows()) {
        Some(first) => Cause::Grows { name, from: size(series, series.first()), first, to: at, last },
        None => Cause::DoesNotScale { name, at, last, ideal: last - loss.blame.seconds },
    };
    Some(
        Finding::new(series.run(series.last()), cause, loss.blame.own, series.last().time)
            .about(aligned.latest(loss.row)),
    )
}

fn culprit(series: &Series<'_>, gain: &Loss) -> Option<Culprit> {
    Some(Culprit { name: series.basis.aligned.unique_name(gain.row), before: gain.first?, after: gain.last? })
}

/// The first size in a strong series that is no faster than the one before, if later ones recover.
#[derive(Clone, Debug)]
pub struct Stall {
    pub from: f64,
    pub to: f64,
    pub culprit: Culprit,
}

pub fn stall(series: &Series<'_>) -> Option<Stall> {
    let (from, to) = series.points.iter().tuple_windows().find(|(from, to)| to.time >= from.time)?;
    let recovers = series.scaling == Scaling::Strong && series.last().time < from.time;
    let gain = recovers.then(|| losses::largest_gain(series, from, to))??;
    Some(Stall { from: from.size, to: to.size, culprit: culprit(series, &gain)? })
}

fn past_the_point<'a>(series: &Series<'a>) -> Option<Finding<'a>> {
    let last = series.last();
    let gain = |point: &Point| (point.time - last.time) / (point.time * (1.0 - point.size / last.size));
    let is_as_good = |point: &&Point| last.size >= APART * point.size && gain(point) < policy::HARDLY_GAINS;
    let earlier = series.points.iter().filter(is_as_good).filter(|_| series.scaling == Scaling::Strong);
    let best = earlier.min_by(|a, b| a.time.total_cmp(&b.time))?;
    let gain = losses::largest_gain(series, best, last);
    let cause = Cause::PastThePoint {
        best: size(series, best),
        best_time: best.time,
        last: size(series, last),
        last_time: last.time,
        cost: last.time * last.size / (best.time * best.size),
        culprit: gain.and_then(|gain| culprit(series, &gain)),
    };
    let found = Finding::new(series.run(last), cause, last.time - best.time, last.time);
    let seconds = found.seconds.filter(|&seconds| seconds > 0.0);
    Some(Finding { seconds, ..found.about(gain.map(|gain| series.basis.aligned.latest(gain.row))) })
}
