//! The layout of what Laggard stores, in datasets and in exports.
//!
//! Each type of the model has a stored form here, whose names are the ones in the files. So the model can change
//! without changing a file. A form may gain a field that has a default; any other change needs a new
//! [`FORMAT_VERSION`] and a migration.

#[macro_use]
mod convert;
pub mod details;
pub mod first_release;
pub mod formula;
mod io;
mod run;
mod table;
mod text;
mod timer;
mod usage;

pub use convert::{Damage, Storable, stored};
pub use details::run_details;

/// Of exports and datasets.
pub const FORMAT_VERSION: u32 = 1;
