//! IPM's banner and XML log.

mod banner;
mod tags;
mod xml;

pub use self::banner::format as banner;
pub use self::xml::format as xml;

const WALLCLOCK: &str = "wallclock";
const MPI: &str = "MPI";
/// IPM does not print the time outside MPI, but a change there must have a row to be blamed on.
const COMPUTATION: &str = "Computation";
/// The part that holds the program's own regions.
const REGIONS: &str = "regions";
