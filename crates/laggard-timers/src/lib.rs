//! Timers for MPI and threaded programs, with the interfaces of GPTL and perf_mod.
//!
//! ```
//! let timers = laggard_timers::Timers::start(Default::default())?;
//! for _ in 0..3 {
//!     let _step = laggard_timers::time("step");
//!     let _ocean = laggard_timers::prefix("o:");
//!     let _tracers = laggard_timers::time("tracers");
//! }
//! let paths = &timers.profile().threads[0].paths;
//! assert_eq!((&*paths[1].name, paths[1].parent, paths[1].totals.calls), ("o:tracers", Some(0), 3));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Rust, C and Fortran callers in one process share one set of timers.

mod api;
mod clock;
mod counters;
mod factors;
mod ffi;
mod marks;
mod message;
mod names;
mod openmp;
mod options;
mod process;
mod record;
mod report;
mod rescue;
mod session;
mod sync;

pub use api::{Scope, Timer, Timers, add, detail, pause, prefix, start, stop, time};
pub use factors::{Facts, set_factor};
pub use marks::{mark, write_marks};
pub use options::{Layout, Options, TreeMethod};
pub use process::{Place, place, set_rank};
pub use report::collective::{Alone, Communicator, Selection};
pub use report::profile::{Path, Profile, ThreadProfile, Totals};
