//! One module per format.

mod cime;
mod darshan;
mod esmf;
mod gptl;
mod job;
mod mpas;
mod mpip;
mod oops;
mod talp;
pub(crate) mod timestamps;

use crate::Format;

pub static FORMATS: &[&Format] = &[
    &oops::FORMAT,
    &mpip::FORMAT,
    &talp::JSON,
    &talp::CSV,
    &gptl::STATS,
    &gptl::TREE,
    &cime::FORMAT,
    &esmf::FORMAT,
    &mpas::FORMAT,
    &timestamps::FORMAT,
    &darshan::BINARY,
    &darshan::TEXT,
];
