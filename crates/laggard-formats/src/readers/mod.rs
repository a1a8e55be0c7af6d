//! One module per format.

mod gptl;
mod mpip;
mod oops;
mod talp;

use crate::Format;

pub static FORMATS: &[&Format] = &[&oops::FORMAT, &mpip::FORMAT, &talp::JSON, &talp::CSV, &gptl::STATS];
