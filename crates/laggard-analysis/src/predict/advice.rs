//! Which size to ask for.

use itertools::Itertools;
use laggard_catalog::Scaling;

use super::Forecast;
use super::model::Estimate;
use crate::policy::REACH;

const SIZES_PER_DOUBLING: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    Fastest,
    /// The largest size that is so efficient.
    Efficient(f64),
    /// The cheapest size that meets the deadline; under weak scaling, the largest.
    Deadline,
    /// The cheapest size whose whole range meets it.
    DeadlineSafely,
}

pub struct Advice {
    pub question: Question,
    /// `None` if no size will do.
    pub answer: Option<(f64, Estimate)>,
    /// The answer is the largest size that was looked at.
    pub is_at_reach: bool,
}

fn greatest_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_divisor(b, a % b) }
}

/// Multiples of what all measured sizes are multiples of, which is usually whole nodes.
fn sizes(forecast: &Forecast<'_>) -> Vec<f64> {
    let measured = forecast.series.points.iter().map(|point| point.size);
    let (first, last) = (forecast.series.first().size, forecast.series.last().size);
    let unit = measured.clone().map(|size| size as u64).fold(0, greatest_divisor).max(1) as f64;
    let steps = 0..=((REACH * last / first).log2() * SIZES_PER_DOUBLING) as i32;
    let between =
        steps.map(|step| (first * (f64::from(step) / SIZES_PER_DOUBLING).exp2() / unit).round().max(1.0) * unit);
    between.chain(measured).sorted_by(f64::total_cmp).dedup().collect()
}

pub(super) fn advise(forecast: &Forecast<'_>, efficiency: f64, deadline: Option<f64>) -> Vec<Advice> {
    let all = sizes(forecast).into_iter().map(|size| (size, forecast.model.estimate(size))).collect_vec();
    let advice = |question, answer: Option<&(f64, Estimate)>| Advice {
        question,
        answer: answer.copied(),
        is_at_reach: answer.is_some_and(|(size, _)| *size == all[all.len() - 1].0),
    };
    let cheapest = |meets: &dyn Fn(&Estimate) -> bool| {
        all.iter().filter(|(_, estimate)| meets(estimate)).min_by(|a, b| (a.0 * a.1.time).total_cmp(&(b.0 * b.1.time)))
    };
    let mut found = vec![advice(
        Question::Efficient(efficiency),
        all.iter().rfind(|(size, estimate)| forecast.series.efficiency_at(*size, estimate.time) >= efficiency),
    )];
    if forecast.series.scaling == Scaling::Strong {
        found.insert(0, advice(Question::Fastest, all.iter().min_by(|a, b| a.1.time.total_cmp(&b.1.time))));
        if let Some(deadline) = deadline {
            found.push(advice(Question::Deadline, cheapest(&|estimate| estimate.time <= deadline)));
            found.push(advice(Question::DeadlineSafely, cheapest(&|estimate| estimate.high <= deadline)));
        }
    } else if let Some(deadline) = deadline {
        // More ranks do more work here, so the question is how much fits.
        found.push(advice(Question::Deadline, all.iter().rfind(|(_, estimate)| estimate.time <= deadline)));
    }
    found
}
