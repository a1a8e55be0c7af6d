//! `laggard._native`. It calls the same library as the command, so Python and the shell cannot disagree.
#![cfg(feature = "python")]

mod answer;
mod commands;
mod keywords;
mod runs;
mod table;
mod timers;

use std::ffi::OsString;
use std::num::NonZeroUsize;

use pyo3::prelude::*;

pyo3::create_exception!(laggard, Error, pyo3::exceptions::PyException, "What the command reports with exit status 2.");

fn raised(error: impl Into<anyhow::Error>) -> PyErr {
    Error::new_err(format!("{:#}", error.into()))
}

/// Without the GIL, and on threads of its own: those of a lasting pool would be missing after a fork.
fn work<T: Send>(
    py: Python<'_>,
    jobs: Option<NonZeroUsize>,
    task: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| rayon::ThreadPoolBuilder::new().num_threads(laggard::threads(jobs)).build()?.install(task))
        .map_err(raised)
}

#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| laggard::cli::main(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Error,
        answer::Answer,
        commands::{
            check, compare, diff, export, io, layout, phases, pop, predict, ranks, read, report, scale, show, sql,
            survey, trend,
        },
        main,
        runs::Runs,
        table::Table,
        timers::{Timer, Timers, mark, set_factor, set_rank},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
