//! The tables that a run with real timestamps keeps, as typed rows. Each table's columns are named here alone.

use crate::{Cell, Kind, Name, Run, Table, Unit};

/// One phase over all ranks: a row of the table `phases`. Rows come after the phase that they are in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PhaseTimes {
    pub phase: Name,
    pub path: Name,
    pub depth: usize,
    /// It is the time between two steps that no phase covers.
    pub is_gap: bool,
    /// Some of its occurrences were lost.
    pub is_partial: bool,
    pub kind: Kind,
    pub count: u64,
    pub total: f64,
    /// Of all ranks' time.
    pub share: Option<f64>,
    /// `mean` to `max` are of one occurrence.
    pub mean: Option<f64>,
    pub median: Option<f64>,
    pub p99: Option<f64>,
    pub max: Option<f64>,
    pub ranks: Option<u32>,
    /// `rank_min` to `rank_max` are of one rank's time in all its occurrences.
    pub rank_min: Option<f64>,
    pub rank_mean: Option<f64>,
    pub rank_max: Option<f64>,
    pub imbalance: Option<f64>,
    pub slowest_rank: Option<u32>,
}

/// The share of a stretch of time that a band of ranks spent in a phase: a row of the table `timeline`.
#[derive(Clone, Debug, PartialEq)]
pub struct TimelineCell {
    pub first_rank: u32,
    pub last_rank: u32,
    pub start: f64,
    pub end: f64,
    pub phase: Name,
    pub share: f64,
}

impl PhaseTimes {
    pub const TABLE: &str = "phases";

    pub fn table(rows: &[Self]) -> Table {
        Table::of(Self::TABLE, rows)
            .text("phase", |row| row.phase.clone())
            .text("path", |row| row.path.clone())
            .integer("depth", |row| Some(row.depth))
            .flag("gap", |row| row.is_gap)
            .flag("partial", |row| row.is_partial)
            .maybe_text("kind", |row| row.kind.name())
            .integer("count", |row| Some(row.count))
            .seconds("total", |row| row.total)
            .real("share", Unit::Share, |row| row.share)
            .seconds("mean", |row| row.mean)
            .seconds("median", |row| row.median)
            .seconds("p99", |row| row.p99)
            .seconds("max", |row| row.max)
            .integer("ranks", |row| row.ranks)
            .seconds("rank_min", |row| row.rank_min)
            .seconds("rank_mean", |row| row.rank_mean)
            .seconds("rank_max", |row| row.rank_max)
            .real("imbalance", Unit::Ratio, |row| row.imbalance)
            .integer("slowest_rank", |row| row.slowest_rank)
            .build()
    }

    /// None if the run has no timestamps.
    pub fn of(run: &Run) -> Option<Vec<Self>> {
        let table = run.table(Self::TABLE)?;
        let read = |row| {
            let cell = |column| table.cell(column, row);
            Some(Self {
                phase: cell("phase").text()?.into(),
                path: cell("path").text()?.into(),
                depth: cell("depth").integer()?,
                is_gap: cell("gap") == Cell::Flag(true),
                is_partial: cell("partial") == Cell::Flag(true),
                kind: Kind::ALL.into_iter().find(|kind| kind.name() == cell("kind").text()).unwrap_or_default(),
                count: cell("count").integer()?,
                total: cell("total").real()?,
                share: cell("share").real(),
                mean: cell("mean").real(),
                median: cell("median").real(),
                p99: cell("p99").real(),
                max: cell("max").real(),
                ranks: cell("ranks").integer(),
                rank_min: cell("rank_min").real(),
                rank_mean: cell("rank_mean").real(),
                rank_max: cell("rank_max").real(),
                imbalance: cell("imbalance").real(),
                slowest_rank: cell("slowest_rank").integer(),
            })
        };
        Some((0..table.len()).filter_map(read).collect())
    }
}

impl TimelineCell {
    pub const TABLE: &str = "timeline";

    pub fn table(cells: &[Self]) -> Table {
        Table::of(Self::TABLE, cells)
            .integer("first_rank", |cell| Some(cell.first_rank))
            .integer("last_rank", |cell| Some(cell.last_rank))
            .seconds("start", |cell| cell.start)
            .seconds("end", |cell| cell.end)
            .text("phase", |cell| cell.phase.clone())
            .real("share", Unit::Share, |cell| cell.share)
            .build()
    }

    /// None unless the table was asked for when the run was read.
    pub fn of(run: &Run) -> Option<Vec<Self>> {
        let table = run.table(Self::TABLE)?;
        let read = |row| {
            let cell = |column| table.cell(column, row);
            Some(Self {
                first_rank: cell("first_rank").integer()?,
                last_rank: cell("last_rank").integer()?,
                start: cell("start").real()?,
                end: cell("end").real()?,
                phase: cell("phase").text()?.into(),
                share: cell("share").real()?,
            })
        };
        Some((0..table.len()).filter_map(read).collect())
    }
}

/// The recipe that made a run's phases, as TOML: the one row of the table `recipe`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecipeText<'a>(pub &'a str);

impl<'a> RecipeText<'a> {
    pub const TABLE: &'static str = "recipe";

    pub fn table(self) -> Table {
        Table::of(Self::TABLE, &[self]).text("toml", |recipe| recipe.0).build()
    }

    /// None unless the table was asked for when the run was read.
    pub fn of(run: &'a Run) -> Option<Self> {
        run.table(Self::TABLE).filter(|table| !table.is_empty())?.cell("toml", 0).text().map(Self)
    }
}
