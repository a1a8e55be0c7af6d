//! The POP hierarchy: efficiency as a product of load balance, communication and computation.

use itertools::Itertools;
use laggard_model::{Bounds, Run};

use crate::findings::{Cause, Finding, PopFactor, scaling};
use crate::measures::scalability::{self, PopPoint};
use crate::measures::series::Series;
use crate::measures::sizes::{self, SizedRuns};
use crate::{Error, Notice, Result, policy};

/// Bounds that overlap by more than this do not say which factor is the worse.
const OVERLAP: f64 = 0.05;

pub struct Hierarchy<'a> {
    pub series: Series<'a>,
    /// Never empty.
    pub points: Vec<PopPoint<'a>>,
    /// At the last of the points.
    pub diagnosis: Diagnosis<'a>,
}

pub enum Diagnosis<'a> {
    /// Every factor is good.
    Good,
    /// A summary's bounds do not tell imbalance from communication.
    Undecided,
    /// Its cause is [`Cause::WorstFactor`].
    Poor(Box<Finding<'a>>),
}

impl<'a> Hierarchy<'a> {
    /// None without `points`.
    pub(crate) fn of(series: Series<'a>, points: Vec<PopPoint<'a>>) -> Option<Self> {
        Some(Self { diagnosis: diagnosis(points.last()?), series, points })
    }
}

pub fn pop<'a>(
    runs: &'a [Run],
    options: &sizes::Options,
    notices: &mut Vec<Notice<'a>>,
) -> Result<'a, Vec<Hierarchy<'a>>> {
    let (mut found, mut left_out) = (Vec::new(), Vec::new());
    for sized in SizedRuns::all(runs, options, notices)? {
        let series = Series::new(sized, options, notices)?;
        let points = scalability::points(&series, |run, cause| left_out.push((run, cause)));
        found.extend(Hierarchy::of(series, points));
    }
    match left_out.first() {
        Some(&(run, cause)) if found.is_empty() => return Err(Error::NoEfficiency(run, cause)),
        _ => notices.extend(left_out.into_iter().map(|(run, cause)| Notice::NoEfficiency(run, cause))),
    }
    Ok(found)
}

/// Names the factor that loses most.
fn diagnosis<'a>(point: &PopPoint<'a>) -> Diagnosis<'a> {
    let (metrics, hybrid) = (&point.metrics, point.metrics.hybrid());
    let factors = [
        (PopFactor::Computation, point.computation().map(Bounds::exactly)),
        (PopFactor::LoadBalance, Some(metrics.load_balance())),
        (PopFactor::Communication, Some(metrics.communication())),
        (PopFactor::OpenMp, hybrid.map(|hybrid| Bounds::exactly(hybrid.openmp))),
        (PopFactor::Offload, hybrid.and_then(|hybrid| hybrid.offload).map(Bounds::exactly)),
    ];
    let factors = factors.into_iter().filter_map(|(factor, value)| Some((factor, value?)));
    let factors = factors.sorted_by(|a, b| a.1.middle().total_cmp(&b.1.middle())).collect_vec();
    let ((factor, value), (_, next)) = (factors[0], factors[1]);
    if point.global().unwrap_or(metrics.parallel()).min(value.low) >= policy::GOOD_EFFICIENCY {
        return Diagnosis::Good;
    } else if value.high > next.low + OVERLAP {
        return Diagnosis::Undecided;
    }
    // The same figures as the findings of a series give.
    let (parallel, elapsed) = (scaling::parallel_losses(point), metrics.times.elapsed * point.stretch);
    let seconds = match factor {
        PopFactor::Computation => scaling::computation_seconds(point, &parallel).unwrap_or(0.0),
        PopFactor::LoadBalance => {
            scaling::waiting(&parallel).unwrap_or(metrics.imbalance_seconds().low * point.stretch)
        }
        PopFactor::Communication => metrics.communication_seconds().low * point.stretch,
        PopFactor::OpenMp | PopFactor::Offload => elapsed * (1.0 - value.high),
    };
    Diagnosis::Poor(Box::new(Finding::new(point.run, Cause::WorstFactor { factor, value }, seconds, elapsed)))
}
