//! The titles of sections, which links name too.

pub const OVERVIEW: &str = "Overview";
pub const COMPARISONS: &str = "Comparisons";
pub const RUNS: &str = "Runs";
pub const WARNINGS: &str = "Warnings";
pub const SCALING: &str = "Scaling";
pub const LOSSES: &str = "Losses";
pub const PREDICTION: &str = "Prediction";
pub const POP: &str = "POP metrics";
pub const HISTORY: &str = "History";
pub const LAYOUT: &str = "Layout";
pub const TIMERS: &str = "Timers";
pub const TREE: &str = "Call tree";
pub const RANKS: &str = "Ranks";
pub const COMPONENTS: &str = "Components";
pub const PHASES: &str = "Phases";
pub const IO: &str = "I/O";
