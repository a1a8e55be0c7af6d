//! Tables as Arrow, Parquet and SQLite, and the dataset that holds any number of runs.

pub mod arrow;
pub mod dataset;
pub mod parquet;
pub mod sql;

use laggard_schema::FORMAT_VERSION;
