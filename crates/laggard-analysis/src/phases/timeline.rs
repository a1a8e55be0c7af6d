//! Ranks against time. Each band of ranks is divided, bin by bin, among what its ranks were doing,
//! so that phases shorter than a bin show in proportion.

use itertools::Itertools;
use laggard_model::{Bounds, Run, units};
use laggard_page::{Axis, Chart, Fill, TimeUnit};
use rustc_hash::FxHashMap;

use super::Row;

/// With one more for the rest, as many as there are colours.
const MOST_NAMED: usize = 9;
/// Of all the time; a smaller phase cannot be seen.
const LEAST_NAMED: f64 = 0.002;
const MOST_LABELS: usize = 16;
/// Of the room that a band has.
const BAND_HEIGHT: f64 = 0.86;

struct Cell<'a> {
    ranks: [i64; 2],
    time: Bounds,
    phase: &'a str,
    share: f64,
}

impl<'a> Cell<'a> {
    fn read(row: Row<'a>, unit: TimeUnit) -> Option<Self> {
        Some(Self {
            ranks: [row.integer("first_rank")?, row.integer("last_rank")?],
            time: Bounds { low: unit.convert(row.real("start")?), high: unit.convert(row.real("end")?) },
            phase: row.text("phase")?,
            share: row.real("share")?,
        })
    }
}

/// The chart of a run that has the table `timeline`.
pub fn timeline(run: &Run, unit: TimeUnit) -> Option<Chart> {
    let cells = Row::all_of(run.table("timeline")?).filter_map(|row| Cell::read(row, unit)).collect_vec();
    let named = largest_phases(&cells);
    let mut fills = named.iter().map(|&name| Fill { name: name.to_owned(), ..Fill::default() }).collect_vec();
    // The rest always gets the last colour, which is grey.
    fills.resize(MOST_NAMED + 1, Fill::default());
    let bands = cells.chunk_by(|a, b| a.ranks == b.ranks).collect_vec();
    for (number, band) in bands.iter().enumerate() {
        for bin in band.chunk_by(|a, b| a.time == b.time) {
            let mut shares = [0.0; MOST_NAMED + 1];
            for cell in bin {
                shares[named.iter().position(|&name| name == cell.phase).unwrap_or(MOST_NAMED)] += cell.share;
            }
            let mut low = number as f64 - BAND_HEIGHT / 2.0;
            for (fill, share) in fills.iter_mut().zip(shares).filter(|(_, share)| *share > 0.0) {
                fill.rectangles.push((bin[0].time, Bounds { low, high: low + BAND_HEIGHT * share }));
                low += BAND_HEIGHT * share;
            }
        }
    }
    if !fills[MOST_NAMED].rectangles.is_empty() {
        fills[MOST_NAMED].name = "other phases".to_owned();
    }
    let labels = bands.iter().enumerate().step_by(bands.len().div_ceil(MOST_LABELS).max(1));
    let ticks = labels.map(|(number, band)| (number as f64, band[0].ranks.iter().dedup().join("–"))).collect();
    let size = run.ranks.map(|ranks| format!(", {}", units::plural(ranks as usize, "rank"))).unwrap_or_default();
    Some(Chart {
        title: format!("{}{size}", run.label),
        x: Axis { label: format!("Time ({})", unit.symbol()), ..Axis::default() },
        y: Axis { label: "Rank".to_owned(), ticks, ..Axis::default() },
        fills,
        ..Chart::default()
    })
}

fn largest_phases<'a>(cells: &[Cell<'a>]) -> Vec<&'a str> {
    let mut areas = FxHashMap::<&str, f64>::default();
    for cell in cells {
        *areas.entry(cell.phase).or_default() += cell.share * (cell.time.high - cell.time.low);
    }
    let least = LEAST_NAMED * areas.values().sum::<f64>();
    let visible = areas.into_iter().filter(|(_, area)| *area >= least);
    visible.sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0))).take(MOST_NAMED).map(|(name, _)| name).collect()
}
