//! Caliper's region profiles, in three forms that hold the same records.

mod cali;
mod json;
mod records;
mod text;

pub use self::cali::FORMAT as CALI;
pub use self::json::FORMAT as JSON;
pub use self::text::FORMAT as REPORT;
