//! How much each view may hold, so that a report stays small and quick however much was read.

/// No table has more rows, and no tree more nodes.
pub const MOST_ROWS: usize = 2500;
const FEWEST_ROWS: usize = 15;
/// What a view takes besides its timers, in rows.
const BESIDES: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Room {
    /// For its largest table.
    pub rows: usize,
    /// It also has its tables' data, its other parts and finer charts.
    pub is_ample: bool,
}

/// The rows of all the views of one kind.
#[derive(Clone, Copy)]
pub struct Budget {
    /// The first views have ample room as long as they come to this,
    ample: usize,
    /// and the others share this.
    shared: usize,
}

impl Room {
    pub const AMPLE: Self = Self { rows: MOST_ROWS, is_ample: true };

    /// For each of its other tables.
    pub fn lesser_rows(self) -> usize {
        if self.is_ample { 100 } else { (self.rows / 8).clamp(10, 50) }
    }

    /// Of a timeline, over all its bands.
    pub fn bins(self) -> usize {
        if self.is_ample { 2400 } else { 300 }
    }
}

impl Budget {
    pub const OF_RUNS: Self = Self { ample: 25_000, shared: 100_000 };
    pub const OF_EXPERIMENTS: Self = Self { ample: 12_000, shared: 25_000 };

    /// Each subject with its room, given how many rows it could fill.
    pub fn share<T>(self, subjects: Vec<T>, rows_of: impl Fn(&T) -> usize) -> Vec<(T, Room)> {
        let mut rows = 0;
        let has_room = |subject: &&T| {
            rows += rows_of(subject).min(MOST_ROWS) + BESIDES;
            rows <= self.ample
        };
        let ample = subjects.iter().take_while(has_room).count();
        let rows = (self.shared / (subjects.len() - ample).max(1)).clamp(FEWEST_ROWS, MOST_ROWS);
        let rooms = (0..).map(|at| if at < ample { Room::AMPLE } else { Room { rows, is_ample: false } });
        subjects.into_iter().zip(rooms).collect()
    }
}
