//! Pure functions from runs to an [`Answer`](laggard_page::Answer). They do no I/O and never ask
//! which format a run came from: the model says what each number means.

mod align;
mod blame;
pub mod call_tree;
pub mod check;
pub mod compare;
pub mod diff;
pub mod export;
pub mod findings;
mod fraction;
pub mod io;
mod layout;
mod measure;
mod nesting;
pub mod overview;
pub mod phases;
pub mod pop;
pub mod predict;
pub mod ranks;
pub mod report;
pub mod scale;
mod selection;
pub mod series;
pub mod show;
use laggard_model::statistics;
pub mod study;
pub mod trend;

pub use fraction::Fraction;
pub use measure::Measure;
pub use selection::{Globs, Selection};

/// Why a question cannot be answered, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

pub type Result<T> = std::result::Result<T, Error>;
