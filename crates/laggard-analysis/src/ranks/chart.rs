//! Time by rank. Many ranks are drawn as the range and median of each group of neighbours, so that
//! a single odd one still shows.

use itertools::Itertools;
use laggard_model::Bounds;
use laggard_page::{Axis, Chart, Curve, Fill, Point, TimeUnit};

use super::spread::{Spread, Value};
use super::stragglers::Stragglers;
use crate::statistics::{median, range};

const MOST_BARS: usize = 256;
const MOST_MARKED: usize = 200;
const HISTOGRAM_BINS: usize = 50;
const LEAST_FOR_HISTOGRAM: usize = 32;

pub fn charts(spread: &Spread<'_>, unit: TimeUnit) -> Vec<Chart> {
    let axis = Axis { label: format!("{} ({})", spread.name, unit.symbol()), ..Axis::default() };
    let histogram =
        (spread.values.len() >= LEAST_FOR_HISTOGRAM).then(|| histogram(spread, unit, axis.clone())).flatten();
    [by_rank(spread, unit, axis)].into_iter().chain(histogram).collect()
}

fn by_rank(spread: &Spread<'_>, unit: TimeUnit, y: Axis) -> Chart {
    let (values, time) = (&spread.values, |value: &Value| unit.convert(value.time));
    let across = |group: &[Value], margin: f64| Bounds {
        low: f64::from(group[0].rank) - margin,
        high: f64::from(group[group.len() - 1].rank) + margin,
    };
    let x = Axis { label: "Rank".to_owned(), ticks: rank_ticks(values), ..Axis::default() };
    let mut chart = Chart { title: spread.run.label.clone(), x, y, ..Chart::default() };
    let size = values.len().div_ceil(MOST_BARS);
    if size == 1 {
        let margin = if values.len() > 64 { 0.5 } else { 0.4 };
        let bars = values.chunks(1).map(|one| (across(one, margin), Bounds { low: 0.0, high: time(&one[0]) }));
        chart.fills.push(Fill { name: String::new(), rectangles: bars.collect() });
    } else {
        let ranges = values.chunks(size).filter_map(|group| Some((across(group, 0.5), range(group.iter().map(time))?)));
        chart.fills.push(Fill { name: format!("range of each {size} ranks"), rectangles: ranges.collect() });
        let medians = values.chunks(size).filter_map(|group| {
            Some(Point { x: across(group, 0.0).middle(), y: median(group.iter().map(time))?, spread: None })
        });
        chart.curves.push(Curve { name: "median".to_owned(), points: medians.collect(), ..Curve::default() });
    }
    let outliers = Stragglers::of(spread).outliers;
    let slow = outliers.iter().filter(|outlier| outlier.excess > 0.0).map(|outlier| outlier.value).collect_vec();
    if let Some(slowest) = slow.first() {
        let others = if slow.len() > 1 { format!(" and {} more", slow.len() - 1) } else { String::new() };
        let points =
            slow.iter().take(MOST_MARKED).map(|value| Point { x: value.rank.into(), y: time(value), spread: None });
        let name = format!("waited for: rank {}{others}", slowest.rank);
        chart.curves.push(Curve { name, points: points.collect(), scattered: true, ..Curve::default() });
    }
    chart
}

/// For a few ranks, where round values would fall between them.
fn rank_ticks(values: &[Value]) -> Vec<(f64, String)> {
    values.iter().filter(|_| values.len() <= 16).map(|value| (value.rank.into(), value.rank.to_string())).collect()
}

fn histogram(spread: &Spread<'_>, unit: TimeUnit, x: Axis) -> Option<Chart> {
    let times = || spread.values.iter().map(|value| unit.convert(value.time));
    let Bounds { low, high } = range(times()).filter(|range| range.exact().is_none())?;
    let width = (high - low) / HISTOGRAM_BINS as f64;
    let mut counts = [0_u32; HISTOGRAM_BINS];
    times().for_each(|time| counts[(((time - low) / width) as usize).min(HISTOGRAM_BINS - 1)] += 1);
    let bars = counts.into_iter().enumerate().filter(|(_, count)| *count > 0).map(|(bin, count)| {
        let start = low + width * bin as f64;
        // On a logarithmic axis, a bar for one rank has to start below 1.
        (Bounds { low: start, high: start + width }, Bounds { low: 0.5, high: count.into() })
    });
    let ticks = (0..=counts.into_iter().max()?.ilog10()).map(|power| 10_u32.pow(power));
    let ticks = ticks.map(|count| (count.into(), count.to_string())).collect();
    Some(Chart {
        title: "Distribution over the ranks".to_owned(),
        x,
        y: Axis { label: "Ranks".to_owned(), logarithmic: true, ticks },
        fills: vec![Fill { name: String::new(), rectangles: bars.collect() }],
        ..Chart::default()
    })
}
