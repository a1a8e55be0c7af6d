//! The data that Laggard's stages share. Readers fill a [`Run`], analyses turn runs into an
//! [`Answer`] made of [`Table`]s and [`Chart`]s, and renderers print those. Nothing here does I/O.
//!
//! Times are seconds, sizes are bytes, and an unknown value is `None`, never 0.

mod answer;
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
pub use calls::{Call, Calls, Messages, RankCalls};
pub use chart::{Axis, Chart, Curve, Fill, Point};
pub use coupling::{Component, Coupling};
pub use diagnostic::{Diagnostic, Level};
pub use document::{Document, Node, Section};
pub use io::{IoFile, IoFlow, IoGroup, IoLayer, IoPlace, IoSums, IoTimes};
pub use part::{Part, Structure};
pub use run::Run;
pub use table::{Cell, Column, Table, TableBuilder, Unit, Values};
pub use timer::{Gap, Kind, Origin, Phase, Sample, Stat, Timer, TimerId};
pub use units::TimeUnit;
pub use usage::{Bounds, CpuTimes, RankTime, Usage, UsageSummary};

/// Text that is cheap to copy: short names are stored inline and long ones are shared.
pub type Name = smol_str::SmolStr;
