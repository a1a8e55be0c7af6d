//! Order statistics.

use std::cmp::Ordering;

use crate::Bounds;

/// The two values between which the quantile at `fraction` lies, and how far it is from the lower.
fn around(values: &mut [f64], fraction: f64) -> Option<(Bounds, f64)> {
    let place = fraction * values.len().checked_sub(1)? as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let high = if place.fract() == 0.0 { low } else { above.iter().copied().fold(f64::INFINITY, f64::min) };
    Some((Bounds { low, high }, place.fract()))
}

/// Interpolated between the nearest two values. Reorders `values`.
pub fn quantile(values: &mut [f64], fraction: f64) -> Option<f64> {
    around(values, fraction)
        .map(|(bounds, part)| bounds.exact().unwrap_or(bounds.low + part * (bounds.high - bounds.low)))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(&mut Vec::from_iter(values), 0.5)
}

/// The lower of two middle values: one that occurs, and of two ranks or runs the faster one's.
pub fn lower_median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    around(&mut Vec::from_iter(values), 0.5).map(|(bounds, _)| bounds.low)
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
