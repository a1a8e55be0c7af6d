//! Time by rank. Many ranks are drawn as the range and median of each group of neighbours, so that
//! a single odd one still shows.

use itertools::Itertools;
use laggard_analysis::measures::spread::{RankValue, Spread};
use laggard_analysis::measures::stragglers::Stragglers;
use laggard_analysis::ranks::RankReport;
use laggard_model::statistics::{median, range};
use laggard_model::{Bounds, units};
use laggard_page::{Area, Axis, Chart, Curve, Fill, Marks, Plane, Point, Stroke};

use crate::Style;

const MOST_BARS: usize = 256;
const MOST_MARKED: usize = 200;
const MOST_TICKS: usize = 16;
const HISTOGRAM_BINS: usize = 50;
const LEAST_FOR_HISTOGRAM: usize = 32;

/// Time by rank and, if there are many ranks, its distribution. A summary has neither.
pub fn charts(report: &RankReport<'_>, style: Style) -> Vec<Chart> {
    let Some(spread) = &report.spread else { return Vec::new() };
    let axis = Axis { label: format!("{} ({})", super::name(spread), style.unit.symbol()), ..Axis::default() };
    let histogram =
        (spread.values.len() >= LEAST_FOR_HISTOGRAM).then(|| histogram(spread, style, axis.clone())).flatten();
    [by_rank(spread, &report.stragglers, style, axis)].into_iter().chain(histogram).map(Chart::Plane).collect()
}

fn between(seconds: Bounds, style: Style) -> String {
    format!("{} to {}", units::significant(style.unit.convert(seconds.low)), style.time(seconds.high))
}

/// The ranks that have a time stand side by side, however far apart their numbers are.
fn rank_axis(spread: &Spread<'_>) -> Axis {
    let values = &spread.values;
    let ticks = values.iter().enumerate().step_by(values.len().div_ceil(MOST_TICKS).next_power_of_two());
    let label = match spread.run.ranks.filter(|&ranks| ranks as usize > values.len()) {
        Some(ranks) => format!("Rank: the {} of {ranks} that have this time", values.len()),
        None => "Rank".to_owned(),
    };
    Axis { label, ticks: ticks.map(|(at, value)| (at as f64, value.rank.to_string())).collect(), ..Axis::default() }
}

fn by_rank(spread: &Spread<'_>, stragglers: &Stragglers, style: Style, y: Axis) -> Plane {
    let (values, unit) = (&spread.values, style.unit);
    let of_one = |value: &RankValue| {
        let host = spread.run.usage.host(value.rank).map_or(String::new(), |host| format!(" on {host}"));
        format!("Rank {}{host}: {}", value.rank, style.time(value.time)).into()
    };
    let mut plane = Plane { title: spread.run.label.clone(), x: rank_axis(spread), y, ..Plane::default() };
    let size = values.len().div_ceil(MOST_BARS);
    if size == 1 {
        let margin = if values.len() > 64 { 0.5 } else { 0.4 };
        let bars = values.iter().enumerate().map(|(at, value)| Area {
            x: Bounds { low: at as f64 - margin, high: at as f64 + margin },
            y: Bounds { low: 0.0, high: unit.convert(value.time) },
            meaning: of_one(value),
        });
        plane.fills.push(Fill { name: String::new(), marks: Marks::Blocks(bars.collect()) });
    } else {
        let of_group = |(number, group): (usize, &[RankValue])| {
            let times = || group.iter().map(|value| value.time);
            let (extent, middle, first) = (range(times())?, median(times())?, (number * size) as f64);
            let x = Bounds { low: first - 0.5, high: first + group.len() as f64 - 0.5 };
            let ranks = format!("Ranks {} to {}", group[0].rank, group[group.len() - 1].rank);
            let meaning = format!("{ranks}: {}", between(extent, style)).into();
            let area = Area { x, y: unit.convert_bounds(extent), meaning };
            let meaning = format!("{ranks}: {}", style.time(middle)).into();
            Some((area, Point { x: x.middle(), y: unit.convert(middle), spread: None, meaning }))
        };
        let (ranges, points) = values.chunks(size).enumerate().filter_map(of_group).unzip();
        plane.fills.push(Fill { name: format!("range of each {size} ranks"), marks: Marks::Blocks(ranges) });
        plane.curves.push(Curve { name: "median".to_owned(), points, ..Curve::default() });
    }
    let slow =
        stragglers.outliers.iter().filter(|outlier| outlier.excess > 0.0).map(|outlier| outlier.value).collect_vec();
    if let Some(slowest) = slow.first() {
        let others = match slow.len() {
            1 => String::new(),
            all @ ..=MOST_MARKED => format!(" and {} more", all - 1),
            all => format!(" and {} more, of {all}", MOST_MARKED - 1),
        };
        let points = slow.iter().take(MOST_MARKED).sorted_by_key(|value| value.rank).map(|value| Point {
            x: values.partition_point(|other| other.rank < value.rank) as f64,
            y: unit.convert(value.time),
            spread: None,
            meaning: of_one(value),
        });
        let name = format!("waited for: rank {}{others}", slowest.rank);
        plane.curves.push(Curve { name, points: points.collect(), stroke: Stroke::Scattered, ..Curve::default() });
    }
    plane
}

fn histogram(spread: &Spread<'_>, style: Style, x: Axis) -> Option<Plane> {
    let times = || spread.values.iter().map(|value| value.time);
    let Bounds { low, high } = range(times()).filter(|range| range.exact().is_none())?;
    let width = (high - low) / HISTOGRAM_BINS as f64;
    let mut counts = [0_u32; HISTOGRAM_BINS];
    times().for_each(|time| counts[(((time - low) / width) as usize).min(HISTOGRAM_BINS - 1)] += 1);
    let bars = counts.into_iter().enumerate().filter(|(_, count)| *count > 0).map(|(bin, count)| {
        let seconds = Bounds { low: low + width * bin as f64, high: low + width * (bin + 1) as f64 };
        let meaning = format!("{}: {}", units::plural(count as usize, "rank"), between(seconds, style)).into();
        // On a logarithmic axis, a bar for one rank has to start below 1.
        Area { x: style.unit.convert_bounds(seconds), y: Bounds { low: 0.5, high: count.into() }, meaning }
    });
    let ticks = (0..=counts.into_iter().max()?.ilog10()).map(|power| 10_u32.pow(power));
    let ticks = ticks.map(|count| (count.into(), count.to_string())).collect();
    Some(Plane {
        title: "Distribution over the ranks".to_owned(),
        x: Axis { is_cropped: true, ..x },
        y: Axis { label: "Ranks".to_owned(), logarithmic: true, ticks, ..Axis::default() },
        fills: vec![Fill { name: String::new(), marks: Marks::Blocks(bars.collect()) }],
        ..Plane::default()
    })
}
