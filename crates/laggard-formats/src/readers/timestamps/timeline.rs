//! What bands of ranks did in each bin of time: a table whose size does not grow with the logs.

use std::collections::BTreeMap;

use itertools::Itertools;
use laggard_model::{Part, Table, TimerId, Unit};
use rayon::prelude::*;

use super::log::{Log, Logs, Nanos, seconds};
use super::tree::{Nested, ROOT};

const MOST_BANDS: usize = 32;
const BINS: usize = 400;

struct Cell {
    ranks: [u32; 2],
    bins: [usize; 2],
    phase: TimerId,
    /// Of the time of the band's ranks.
    share: f64,
}

pub fn table(logs: &Logs, part: &Part, ranks: &[Nested]) -> Table {
    let end = logs.ranks.par_iter().filter_map(|log| log.times.iter().max()).max().map_or(0, |end| end - logs.origin);
    let width = end / BINS as Nanos + 1;
    let size = logs.ranks.len().div_ceil(MOST_BANDS);
    let bands = logs.ranks.par_chunks(size).zip(ranks.par_chunks(size));
    let cells: Vec<Cell> = bands.flat_map_iter(|(band, ranks)| cells(band, ranks, logs.origin, width)).collect();
    Table::of("timeline", &cells)
        .integer("first_rank", |cell| Some(cell.ranks[0]))
        .integer("last_rank", |cell| Some(cell.ranks[1]))
        .seconds("start", |cell| seconds(cell.bins[0] as Nanos * width))
        .seconds("end", |cell| seconds(cell.bins[1] as Nanos * width))
        .text("phase", |cell| part.timers[cell.phase].name.clone())
        .real("share", Unit::Share, |cell| cell.share)
        .build()
}

fn cells(band: &[Log], ranks: &[Nested], origin: Nanos, width: Nanos) -> Vec<Cell> {
    let mut bins = vec![BTreeMap::<TimerId, f64>::new(); BINS];
    for (log, rank) in band.iter().zip(ranks) {
        // The innermost phase from each row to the next.
        let mut phases = vec![ROOT; log.steps.len()];
        rank.spans
            .iter()
            .for_each(|span| phases[span.from as usize..span.to as usize].fill(rank.merged[span.node as usize]));
        for ((mut start, end), phase) in log.times.iter().map(|time| time - origin).tuple_windows().zip(phases) {
            while start < end {
                let bin = start / width;
                let stop = end.min((bin + 1) * width);
                *bins[bin as usize].entry(phase).or_default() += (stop - start) as f64;
                start = stop;
            }
        }
    }
    let (ranks, full) = ([band[0].rank, band[band.len() - 1].rank], width as f64 * band.len() as f64);
    let (mut cells, mut first) = (Vec::new(), 0);
    for alike in bins.chunk_by(PartialEq::eq) {
        let bins = [first, first + alike.len()];
        cells.extend(alike[0].iter().map(|(&phase, nanos)| Cell { ranks, bins, phase, share: nanos / full }));
        first = bins[1];
    }
    cells
}
