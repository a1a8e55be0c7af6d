//! The data that Laggard's stages share: a [`Run`] with its [`Timer`]s and [`Factor`]s, and typed
//! [`Table`]s. Nothing here does I/O, or holds a page or a chart.
//!
//! Times are seconds, sizes are bytes, and an unknown value is `None`, never 0.

mod account;
mod call_tree;
mod calls;
mod coupling;
mod critical_path;
pub mod dates;
mod devices;
mod diagnostic;
mod expertise;
mod factor;
mod figures;
pub mod file_name;
mod gauge;
mod io;
mod job;
mod long_table;
mod maybe;
mod part;
mod phases;
mod run;
mod samples;
mod span;
pub mod statistics;
mod table;
pub mod tables;
mod text;
mod timer;
mod timing;
pub mod units;
mod usage;

pub use account::{Account, Allocation};
pub use call_tree::{CallNode, CallTree};
pub use calls::{Call, Calls, Messages, RankCalls};
pub use coupling::{Component, Coupling};
pub use critical_path::{CriticalPath, Member};
pub use devices::DeviceTimes;
pub use diagnostic::{Diagnostic, Level};
pub use expertise::{Datum, Expertise, Group, Known, LayoutSettings, Phrase, Piece, Sequence, Sign, TaskLimit, Topic};
pub use factor::{Factor, FactorOrigin};
pub use figures::PrintedFigure;
pub use gauge::{Clock, Gauge};
pub use io::{IoFile, IoFlow, IoGroup, IoLayer, IoPlace, IoRank, IoSums, IoTimes};
pub use job::{Dating, Digest, Echo, JobEvidence, Join, JoinReason, Witness, WitnessKind};
pub use long_table::LongTable;
pub use maybe::{Maybe, Packable};
pub use part::{Part, Structure};
pub use phases::{PhaseTimes, RecipeText, TimelineCell};
pub use run::{MOST_RANKS, Rate, Run};
pub use samples::{Sample, Samples};
pub use span::{Span, Transfer};
pub use table::{Cell, Column, Table, TableBuilder, Unit, Values};
pub use text::{Name, SharedText, shared_name};
pub use timer::{ByRule, Gap, Kind, Origin, Phase, Role, Stat, Timer, TimerId};
pub use timing::{Extremes, Timing, column};
pub use usage::{Bounds, CpuTimes, RankTime, Usage, UsageSummary};
