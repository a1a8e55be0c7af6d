//! Which reports are one job, which runs are copies of others or one experiment, and why. Nothing here parses a format.

mod choice;
mod chronology;
mod contrasts;
pub mod copies;
mod experiments;
pub mod factors;
pub mod jobs;
mod pairing;
mod patterns;
mod problem;
mod programs;
mod sizes;
mod sorting;

pub use choice::{Choice, values};
pub use chronology::{Chronology, Order};
pub use contrasts::{Contrast, contrasts, telling_factors};
pub use experiments::{
    Experiment, UnlikeFactor, experiments, in_groups, place, pool_unpaired_sides, repeats, unlike_factors,
};
pub use pairing::{Counterpart, Pairing, pair};
pub use patterns::Pattern;
pub use problem::{Scaling, UNLIKE_REPEATS, is_clear_gain, may_solve_same};
pub use programs::{are_alike, by_program};
pub use sizes::{Axis, SizeMismatch, go_by_nodes, size_mismatches};
pub use sorting::{Sorting, sort};
