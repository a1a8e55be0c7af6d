//! Ranks against time. Each band of ranks is divided, bin by bin, among what its ranks were doing,
//! so that phases shorter than a bin show in proportion.

use std::collections::HashMap;

use itertools::Itertools;
use laggard_model::{Bounds, Run, TimelineCell, units};
use laggard_page::{Area, Axis, Chart, Fill, Marks, Plane};

use crate::{Style, words};

/// With one more for the rest, as many as there are colours.
const MOST_NAMED: usize = 9;
/// Of all the time; a smaller phase cannot be seen.
const LEAST_NAMED: f64 = 0.002;
const MOST_LABELS: usize = 16;
/// Of the room that a band has.
const BAND_HEIGHT: f64 = 0.86;

/// The chart of a run that has the table `timeline`. Neighbouring bins are joined until there are about `most_bins`,
/// over all bands.
pub fn timeline(run: &Run, most_bins: usize, style: Style) -> Option<Chart> {
    let (cells, unit) = (TimelineCell::of(run)?, style.unit);
    let named = largest_phases(&cells);
    let bands = cells.chunk_by(|a, b| a.first_rank == b.first_rank).collect_vec();
    let ranks = |band: &[TimelineCell]| [band[0].first_rank, band[0].last_rank].iter().dedup().join("–");
    let starts = cells.iter().map(|cell| cell.start).sorted_by(f64::total_cmp).dedup().collect_vec();
    let joined = (bands.len() * starts.len()).div_ceil(most_bins).max(1);
    let bin_of = |cell: &TimelineCell| starts.partition_point(|&start| start < cell.start) / joined;
    // The rest always gets the last colour, which is grey.
    let mut tiles = [const { Vec::new() }; MOST_NAMED + 1];
    for (number, band) in bands.iter().enumerate() {
        let who = format!("{} {}", if band[0].first_rank == band[0].last_rank { "rank" } else { "ranks" }, ranks(band));
        for bin in band.chunk_by(|a, b| bin_of(a) == bin_of(b)) {
            let (start, end, mut shares) = (bin[0].start, bin[bin.len() - 1].end, [0.0; MOST_NAMED + 1]);
            for cell in bin {
                let at = named.iter().position(|&name| cell.phase == name).unwrap_or(MOST_NAMED);
                shares[at] += cell.share * (cell.end - cell.start) / (end - start);
            }
            let when = format!("from {} to {}", units::significant(unit.convert(start)), style.time(end));
            let mut low = number as f64 - BAND_HEIGHT / 2.0;
            for (tiles, share) in tiles.iter_mut().zip(shares).filter(|(_, share)| *share > 0.0) {
                tiles.push(Area {
                    x: unit.convert_bounds(Bounds { low: start, high: end }),
                    y: Bounds { low, high: low + BAND_HEIGHT * share },
                    meaning: format!("{} of the time of {who} {when}", units::percent(share)).into(),
                });
                low += BAND_HEIGHT * share;
            }
        }
    }
    let fill = |(at, tiles): (usize, Vec<Area>)| Fill {
        name: named.get(at).copied().unwrap_or("other phases").to_owned(),
        marks: Marks::Tiles(tiles),
    };
    let labels = bands.iter().enumerate().step_by(bands.len().div_ceil(MOST_LABELS).max(1));
    let ticks = labels.map(|(number, band)| (number as f64, ranks(band))).collect();
    let size = words::counted(run.ranks, "rank").map(|ranks| format!(", {ranks}")).unwrap_or_default();
    Some(Chart::Plane(Plane {
        title: format!("{}{size}", run.label),
        x: Axis { label: format!("Time ({})", unit.symbol()), ..Axis::default() },
        y: Axis { label: "Rank".to_owned(), ticks, ..Axis::default() },
        fills: tiles.into_iter().enumerate().map(fill).collect(),
        ..Plane::default()
    }))
}

fn largest_phases(cells: &[TimelineCell]) -> Vec<&str> {
    let mut areas = HashMap::<&str, f64>::default();
    for cell in cells {
        *areas.entry(&cell.phase).or_default() += cell.share * (cell.end - cell.start);
    }
    let least = LEAST_NAMED * areas.values().sum::<f64>();
    let visible = areas.into_iter().filter(|(_, area)| *area >= least);
    visible.sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0))).take(MOST_NAMED).map(|(name, _)| name).collect()
}
