//! Ranks against time. Each band of ranks is divided, bin by bin, among what its ranks were doing,
//! so that phases shorter than a bin show in proportion.

use std::collections::HashMap;

use itertools::Itertools;
use laggard_model::{Bounds, Run, TimelineCell};
use laggard_page::{Axis, Chart, Fill};

use crate::{Style, words};

/// With one more for the rest, as many as there are colours.
const MOST_NAMED: usize = 9;
/// Of all the time; a smaller phase cannot be seen.
const LEAST_NAMED: f64 = 0.002;
const MOST_LABELS: usize = 16;
/// Of the room that a band has.
const BAND_HEIGHT: f64 = 0.86;

/// The chart of a run that has the table `timeline`.
pub fn timeline(run: &Run, Style { unit, .. }: Style) -> Option<Chart> {
    let cells = TimelineCell::of(run)?;
    let named = largest_phases(&cells);
    let mut fills = named.iter().map(|&name| Fill { name: name.to_owned(), ..Fill::default() }).collect_vec();
    // The rest always gets the last colour, which is grey.
    fills.resize(MOST_NAMED + 1, Fill::default());
    let bands = cells.chunk_by(|a, b| a.first_rank == b.first_rank).collect_vec();
    for (number, band) in bands.iter().enumerate() {
        for bin in band.chunk_by(|a, b| a.start == b.start) {
            let mut shares = [0.0; MOST_NAMED + 1];
            for cell in bin {
                shares[named.iter().position(|&name| cell.phase == name).unwrap_or(MOST_NAMED)] += cell.share;
            }
            let mut low = number as f64 - BAND_HEIGHT / 2.0;
            for (fill, share) in fills.iter_mut().zip(shares).filter(|(_, share)| *share > 0.0) {
                fill.rectangles.push((
                    unit.convert_bounds(Bounds { low: bin[0].start, high: bin[0].end }),
                    Bounds { low, high: low + BAND_HEIGHT * share },
                ));
                low += BAND_HEIGHT * share;
            }
        }
    }
    if !fills[MOST_NAMED].rectangles.is_empty() {
        fills[MOST_NAMED].name = "other phases".to_owned();
    }
    let labels = bands.iter().enumerate().step_by(bands.len().div_ceil(MOST_LABELS).max(1));
    let ticks = labels
        .map(|(number, band)| (number as f64, [band[0].first_rank, band[0].last_rank].iter().dedup().join("–")))
        .collect();
    let size = words::counted(run.ranks, "rank").map(|ranks| format!(", {ranks}")).unwrap_or_default();
    Some(Chart {
        title: format!("{}{size}", run.label),
        x: Axis { label: format!("Time ({})", unit.symbol()), ..Axis::default() },
        y: Axis { label: "Rank".to_owned(), ticks, ..Axis::default() },
        fills,
        ..Chart::default()
    })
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
