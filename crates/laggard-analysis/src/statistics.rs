use itertools::Itertools;
use laggard_model::Bounds;

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    median_of(&mut values.into_iter().collect_vec())
}

/// Reorders `values`.
pub fn median_of(values: &mut [f64]) -> Option<f64> {
    let (count, upper) = (values.len(), values.len().checked_sub(1)?.div_ceil(2));
    let (lower, &mut middle, _) = values.select_nth_unstable_by(upper, f64::total_cmp);
    Some(if count % 2 == 1 { middle } else { middle.midpoint(lower.iter().copied().fold(f64::NEG_INFINITY, f64::max)) })
}

pub fn range(values: impl IntoIterator<Item = f64>) -> Option<Bounds> {
    values.into_iter().minmax_by(f64::total_cmp).into_option().map(|(low, high)| Bounds { low, high })
}

/// Orders larger values first, and unknown ones last.
pub fn descending(a: Option<f64>, b: Option<f64>) -> std::cmp::Ordering {
    b.unwrap_or(f64::NEG_INFINITY).total_cmp(&a.unwrap_or(f64::NEG_INFINITY))
}
