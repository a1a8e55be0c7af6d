//! Fits a table to the width of a terminal.

use laggard_model::{Column, Table, Unit, Values};
use laggard_page::TimeUnit;
use unicode_width::UnicodeWidthStr;

use crate::cells;

pub const GAP: usize = 2;
/// Names are cut to this before optional columns go, and to the second before the table is split.
const NAME_WIDTHS: [usize; 2] = [44, 24];

pub struct Laid<'a> {
    pub column: &'a Column,
    pub heading: String,
    pub cells: Vec<String>,
    pub width: usize,
}

impl<'a> Laid<'a> {
    fn new(column: &'a Column, rows: usize, time_unit: TimeUnit) -> Self {
        let mut cells: Vec<String> = (0..rows).map(|row| cells::text(column, row, time_unit)).collect();
        let is_number = |cell: &String| !cell.contains(['–', ' ']);
        if !matches!(column.values, Values::Text(_)) && column.unit != Unit::Bytes && cells.iter().all(is_number) {
            align_points(&mut cells);
        }
        let heading = cells::heading(column, time_unit);
        let width = cells.iter().chain([&heading]).map(|text| text.width()).max().unwrap_or(0);
        Self { column, heading, cells, width }
    }

    pub fn is_text(&self) -> bool {
        matches!(self.column.values, Values::Text(_))
    }
}

fn align_points(cells: &mut [String]) {
    let tail = |cell: &str| cell.find('.').map_or(0, |point| cell.len() - point);
    let longest = cells.iter().map(|cell| tail(cell)).max().unwrap_or(0);
    for cell in cells.iter_mut().filter(|cell| !cell.is_empty()) {
        *cell += &" ".repeat(longest - tail(cell));
    }
}

fn total_width(columns: &[Laid<'_>]) -> usize {
    columns.iter().map(|laid| laid.width + GAP).sum::<usize>().saturating_sub(GAP)
}

/// Narrows the widest text columns, though none to less than `least`.
fn narrow(columns: &mut [Laid<'_>], width: usize, least: usize) {
    for _ in width..total_width(columns) {
        match columns.iter_mut().filter(|laid| laid.is_text() && laid.width > least).max_by_key(|laid| laid.width) {
            Some(widest) => widest.width -= 1,
            None => return,
        }
    }
}

/// The columns that are kept, and which of them go in each band. Each band repeats the first.
pub fn fit(table: &Table, width: usize, time_unit: TimeUnit) -> (Vec<Laid<'_>>, Vec<Vec<usize>>) {
    let mut columns: Vec<Laid<'_>> =
        table.columns.iter().map(|column| Laid::new(column, table.len(), time_unit)).collect();
    let narrowest = |laid: &Laid<'_>| GAP + if laid.is_text() { laid.width.min(NAME_WIDTHS[0]) } else { laid.width };
    while columns.iter().map(narrowest).sum::<usize>() > width + GAP
        && let Some(last) = columns.iter().rposition(|laid| laid.column.optional)
    {
        columns.remove(last);
    }
    NAME_WIDTHS.into_iter().for_each(|least| narrow(&mut columns, width, least));
    let (mut bands, mut used) = (vec![Vec::new()], 0);
    for (at, laid) in columns.iter().enumerate() {
        if at > 1 && used + laid.width > width {
            bands.push(vec![0]);
            used = columns[0].width + GAP;
        }
        bands.last_mut().into_iter().for_each(|band| band.push(at));
        used += laid.width + GAP;
    }
    (columns, bands)
}
