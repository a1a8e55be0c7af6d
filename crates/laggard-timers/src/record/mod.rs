//! Starting and stopping. Each thread writes only its own records, and takes no lock for a call path that it knows.

pub mod current;
mod extra;
mod index;
pub mod key;
pub mod node;
pub mod quiet;
pub mod recorder;
pub mod switches;
