use itertools::Itertools;
use laggard_model::Bounds;

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let sorted = values.into_iter().sorted_by(f64::total_cmp).collect_vec();
    Some(sorted.get(sorted.len() / 2)?.midpoint(sorted[(sorted.len() - 1) / 2]))
}

pub fn range(values: impl IntoIterator<Item = f64>) -> Option<Bounds> {
    values.into_iter().minmax_by(f64::total_cmp).into_option().map(|(low, high)| Bounds { low, high })
}

/// Orders larger values first, and unknown ones last.
pub fn descending(a: Option<f64>, b: Option<f64>) -> std::cmp::Ordering {
    b.unwrap_or(f64::NEG_INFINITY).total_cmp(&a.unwrap_or(f64::NEG_INFINITY))
}
