//! Caliper's region profiles, in three forms that hold the same records.

mod attributes;
mod cali;
mod json;
mod records;
mod text;

pub use self::cali::format as cali;
pub use self::json::format as json;
pub use self::text::format as report;
