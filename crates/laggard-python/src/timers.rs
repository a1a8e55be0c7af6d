//! The timer library, for `laggard.timers`.

use std::io;
use std::path::PathBuf;

use laggard_timers::{Alone, Communicator, Options, Selection};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyBytes;

/// Times a `with` block, or each call of a function that it decorates.
#[pyclass(frozen, module = "laggard.timers")]
pub struct Timer(PyBackedStr);

#[pymethods]
impl Timer {
    #[new]
    #[pyo3(signature = (name, /))]
    fn new(name: PyBackedStr) -> Self {
        Self(name)
    }

    fn __enter__(&self) {
        laggard_timers::start(&self.0);
    }

    #[pyo3(signature = (_kind, _error, _traceback, /))]
    fn __exit__(&self, _kind: &Bound<'_, PyAny>, _error: &Bound<'_, PyAny>, _traceback: &Bound<'_, PyAny>) {
        laggard_timers::stop(&self.0);
    }

    fn __call__<'py>(this: &Bound<'py, Self>, function: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("laggard.timers")?.call_method1("_decorate", (this, function))
    }
}

/// A communicator of mpi4py's.
struct Ranks<'py> {
    comm: Bound<'py, PyAny>,
    rank: u32,
    size: u32,
}

impl Communicator for Ranks<'_> {
    fn rank(&self) -> u32 {
        self.rank
    }

    fn size(&self) -> u32 {
        self.size
    }

    fn send(&self, to: u32, message: &[u8]) -> io::Result<()> {
        Ok(self.comm.call_method1("send", (PyBytes::new(self.comm.py(), message), to)).map(drop)?)
    }

    fn receive(&self, from: u32) -> io::Result<Vec<u8>> {
        Ok(self.comm.call_method1("recv", (self.comm.py().None(), from))?.extract()?)
    }
}

/// Never dropped: timing lasts until the process ends, whenever Python takes its modules apart.
#[pyclass(frozen)]
pub struct Timers(&'static laggard_timers::Timers);

#[pymethods]
impl Timers {
    #[new]
    fn new() -> io::Result<Self> {
        Ok(Self(Box::leak(Box::new(laggard_timers::Timers::start(Options::default())?))))
    }

    fn write_own(&self, file: PathBuf) -> io::Result<()> {
        self.0.write(file)
    }

    fn write_all(&self, base: PathBuf, comm: Option<Bound<'_, PyAny>>, tree: bool) -> PyResult<()> {
        let selection = Selection { statistics: true, tree, single_file: false };
        let Some(comm) = comm else { return Ok(self.0.write_all(base, &Alone, selection)?) };
        let (rank, size) = (comm.getattr("rank")?.extract()?, comm.getattr("size")?.extract()?);
        Ok(self.0.write_all(base, &Ranks { comm, rank, size }, selection)?)
    }

    fn place(&self) -> Option<(u32, Option<u32>)> {
        laggard_timers::place().map(|place| (place.rank, place.ranks))
    }
}

/// Records that `step` is reached now, for `laggard phases`.
#[pyfunction]
#[pyo3(signature = (step, value = 0))]
pub fn mark(step: &str, value: u64) {
    laggard_timers::mark(step, value);
}

#[pyfunction]
pub fn set_factor(name: &str, value: &str) {
    laggard_timers::set_factor(name, value);
}

#[pyfunction]
pub fn set_rank(rank: u32, ranks: u32) {
    laggard_timers::set_rank(rank, ranks);
}
