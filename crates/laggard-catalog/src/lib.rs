//! Which reports are one job, which runs are copies of others or one experiment, and why. Nothing here parses a format.

pub mod copies;
mod experiments;
pub mod jobs;
mod patterns;
mod programs;
mod sizes;

pub use experiments::{Difference, Experiment, Scaling, Sorting, differences, experiments, most_alike, place, repeats};
pub use patterns::Pattern;
pub use sizes::{Axis, Contradiction, contradictions};
