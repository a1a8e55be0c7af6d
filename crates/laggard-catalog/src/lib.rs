//! Which reports are one job, which runs are copies of others, and why. Nothing here parses a format.

pub mod copies;
pub mod jobs;
