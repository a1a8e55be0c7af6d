//! The data that Laggard's stages share. Readers fill a [`Run`], analyses turn runs into an
//! [`Answer`] made of [`Table`]s and [`Chart`]s, and renderers print those. Nothing here does I/O.
//!
//! Times are seconds, sizes are bytes, and an unknown value is `None`, never 0.

mod answer;
mod call_tree;
mod calls;
mod chart;
mod coupling;
mod diagnostic;
mod document;
mod io;
mod part;
mod run;
mod table;
mod timer;
pub mod units;
mod usage;

pub use answer::{Answer, Block, Finding};
pub use call_tree::{CallTree, Node};
pub use calls::{Call, Calls, Messages, RankCalls};
pub use chart::{Axis, Chart, Curve, Fill, Point};
pub use coupling::{Component, Coupling};
pub use diagnostic::{Diagnostic, Level};
pub use document::{Document, Section};
pub use io::{IoFile, IoFlow, IoGroup, IoLayer, IoPlace, IoSums, IoTimes};
pub use part::{Part, Structure};
pub use run::Run;
pub use table::{Cell, Column, Table, TableBuilder, Unit, Values};
pub use timer::{Gap, Kind, Origin, Phase, Sample, Stat, Timer, TimerId};
pub use units::TimeUnit;
pub use usage::{Bounds, CpuTimes, RankTime, Usage, UsageSummary};

/// Of exports and datasets. Datasets and JSON exports hold the model as serde names it, so renaming a
/// field or a variant needs a new version and a migration; adding a field that has a default does not.
pub const FORMAT_VERSION: u32 = 1;

/// Text that is cheap to copy: short names are stored inline and long ones are shared.
pub type Name = smol_str::SmolStr;
