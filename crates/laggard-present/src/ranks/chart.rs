//! Time by rank. Many ranks are drawn as the range and median of each group of neighbours, so that
//! a single odd one still shows.

use itertools::Itertools;
use laggard_analysis::measures::spread::{RankValue, Spread};
use laggard_analysis::measures::stragglers::Stragglers;
use laggard_analysis::ranks::RankReport;
use laggard_model::Bounds;
use laggard_model::statistics::{median, range};
use laggard_page::{Axis, Chart, Curve, Fill, Point, TimeUnit};

use crate::Style;

const MOST_BARS: usize = 256;
const MOST_MARKED: usize = 200;
const HISTOGRAM_BINS: usize = 50;
const LEAST_FOR_HISTOGRAM: usize = 32;

/// Time by rank and, if there are many ranks, its distribution. A summary has neither.
pub fn charts(report: &RankReport<'_>, Style { unit, .. }: Style) -> Vec<Chart> {
    let Some(spread) = &report.spread else { return Vec::new() };
    let axis = Axis { label: format!("{} ({})", super::name(spread), unit.symbol()), ..Axis::default() };
    let histogram =
        (spread.values.len() >= LEAST_FOR_HISTOGRAM).then(|| histogram(spread, unit, axis.clone())).flatten();
    [by_rank(spread, &report.stragglers, unit, axis)].into_iter().chain(histogram).collect()
}

fn by_rank(spread: &Spread<'_>, stragglers: &Stragglers, unit: TimeUnit, y: Axis) -> Chart {
    let (values, time) = (&spread.values, |value: &RankValue| unit.convert(value.time));
    let across = |group: &[RankValue], margin: f64| Bounds {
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
    let slow =
        stragglers.outliers.iter().filter(|outlier| outlier.excess > 0.0).map(|outlier| outlier.value).collect_vec();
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
fn rank_ticks(values: &[RankValue]) -> Vec<(f64, String)> {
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
