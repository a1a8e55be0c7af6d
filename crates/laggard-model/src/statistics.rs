//! Order statistics.

use std::cmp::Ordering;

use crate::Bounds;

/// Where a quantile lies among sorted values: between the nearest two, as in R and NumPy.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub positions: [usize; 2],
    /// How far it is from the lower to the higher.
    part: f64,
}

impl Place {
    /// None if `count` is 0.
    pub fn of(fraction: f64, count: usize) -> Option<Self> {
        let place = fraction * count.checked_sub(1)? as f64;
        Some(Self { positions: [place.floor() as usize, place.ceil() as usize], part: place.fract() })
    }

    /// The quantile, given the values at `positions`.
    pub fn between(self, [low, high]: [f64; 2]) -> f64 {
        if low == high { low } else { low + self.part * (high - low) }
    }

    /// The values at `positions`. Reorders `values`.
    fn select(self, values: &mut [f64]) -> [f64; 2] {
        let (_, &mut low, above) = values.select_nth_unstable_by(self.positions[0], f64::total_cmp);
        [low, if self.part == 0.0 { low } else { above.iter().copied().fold(f64::INFINITY, f64::min) }]
    }
}

/// Interpolated between the nearest two values. Reorders `values`.
pub fn quantile(values: &mut [f64], fraction: f64) -> Option<f64> {
    Place::of(fraction, values.len()).map(|place| place.between(place.select(values)))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    // Most medians are of a few repeats, whose number a filter hides.
    let mut all = Vec::with_capacity(16);
    all.extend(values);
    quantile(&mut all, 0.5)
}

/// The lower of two middle values: one that occurs, and of two ranks or runs the faster one's.
pub fn lower_median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    Place::of(0.5, values.len()).map(|place| place.select(&mut values)[0])
}

pub fn range(values: impl IntoIterator<Item = f64>) -> Option<Bounds> {
    let widen = |a: Bounds, b: Bounds| Bounds { low: a.low.min(b.low), high: a.high.max(b.high) };
    values.into_iter().map(Bounds::exactly).reduce(widen)
}

/// Orders larger values first, and unknown ones last.
pub fn descending(a: Option<f64>, b: Option<f64>) -> Ordering {
    b.unwrap_or(f64::NEG_INFINITY).total_cmp(&a.unwrap_or(f64::NEG_INFINITY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_of_an_even_number_of_values() {
        let values = [9.0, 1.0, 4.0, 2.0];
        assert_eq!((median(values), lower_median(values)), (Some(3.0), Some(2.0)));
        assert_eq!(
            [0.0, 0.25, 1.0].map(|fraction| quantile(&mut values.clone(), fraction)),
            [1.0, 1.75, 9.0].map(Some)
        );
        assert_eq!(median([]), None);
    }
}
