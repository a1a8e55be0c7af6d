//! The POP efficiencies along a series, where they are set against the first size.

use laggard_model::{CpuTimes, Run};

use super::efficiency::Metrics;
use super::series::Series;
use crate::NoEfficiency;

/// The metrics of one size. Of repeats, they are those of the one with the median time.
#[derive(Clone, Copy, Debug)]
pub struct PopPoint<'a> {
    pub run: &'a Run,
    pub size: f64,
    pub metrics: Metrics,
    /// Brings its times to the first point's length.
    pub stretch: f64,
    /// The first point's, and the fraction of its work that one worker ideally has here. None if there is no other point.
    reference: Option<(Metrics, f64)>,
}

impl PopPoint<'_> {
    pub fn computation(&self) -> Option<f64> {
        let (reference, ideal) = self.reference?;
        Some(ideal * reference.useful_each() / (self.metrics.useful_each() * self.stretch))
    }

    /// How much longer the busiest rank computes than it ideally would, at the first point's length.
    /// This is what the timer of all computation loses. It includes any imbalance that is new at this size.
    pub fn computation_lost(&self) -> Option<f64> {
        let busiest = |metrics: Metrics| match metrics.times.useful_max.exact() {
            Some(seconds) if metrics.hybrid().is_none() => seconds,
            _ => metrics.useful_each(),
        };
        let (reference, ideal) = self.reference?;
        Some(busiest(self.metrics) * self.stretch - ideal * busiest(reference))
    }

    pub fn global(&self) -> Option<f64> {
        Some(self.metrics.parallel() * self.computation()?)
    }

    /// This point's `quantity` over the first point's.
    fn relative(&self, quantity: fn(CpuTimes) -> Option<f64>) -> Option<f64> {
        Some(quantity(self.metrics.cpu?)? / quantity(self.reference?.0.cpu?)?)
    }

    pub fn instructions(&self) -> Option<f64> {
        Some(self.reference?.1 / self.stretch / self.relative(|cpu| Some(cpu.instructions? / f64::from(cpu.cpus)))?)
    }

    pub fn ipc(&self) -> Option<f64> {
        self.relative(|cpu| Some(cpu.instructions? / cpu.cycles?))
    }

    pub fn frequency(&self) -> Option<f64> {
        self.relative(|cpu| Some(cpu.cycles? / cpu.useful))
    }
}

/// The series' points that have metrics. `left_out` hears of the others.
pub fn points<'a>(series: &Series<'a>, mut left_out: impl FnMut(&'a Run, NoEfficiency<'a>)) -> Vec<PopPoint<'a>> {
    let mut found = Vec::new();
    for point in &series.points {
        let (run, stretch) = (series.run(point), series.basis.stretch(point.typical));
        match Metrics::of(run) {
            Ok(metrics) => found.push(PopPoint { run, size: point.size, metrics, stretch, reference: None }),
            Err(cause) => left_out(run, cause),
        }
    }
    if let [first, _, ..] = found[..] {
        for point in &mut found {
            point.stretch /= first.stretch;
            point.reference = Some((first.metrics, series.ideal_fraction(first.size, point.size)));
        }
    }
    found
}
