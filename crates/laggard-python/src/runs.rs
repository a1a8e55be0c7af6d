//! Runs that have been read, and stay in memory.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Arc;

use laggard::analysis::{Selection, export};
use laggard::model::Run;
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::table::Table;

#[pyclass(frozen, module = "laggard._native")]
pub struct Runs(pub Arc<[Run]>);

#[pymethods]
impl Runs {
    fn pick(&self, positions: Vec<usize>) -> Self {
        Self(positions.into_iter().filter_map(|at| self.0.get(at).cloned()).collect())
    }

    fn table_names(&self) -> Vec<&str> {
        export::table_names(&self.0)
    }

    fn table(&self, py: Python<'_>, name: &str) -> PyResult<Table> {
        crate::work(py, None, || Ok(Table(export::export(&self.0, &[name], &Selection::default())?.tables.remove(0))))
    }
}

/// The answer holds only the diagnostics.
#[pyfunction]
pub fn read(py: Python<'_>, arguments: Vec<OsString>, jobs: Option<NonZeroUsize>) -> PyResult<(Runs, Answer)> {
    let input = crate::work(py, jobs, || laggard::cli::read(arguments))?;
    let answer = laggard::page::Answer { diagnostics: input.diagnostics, ..laggard::page::Answer::default() };
    Ok((Runs(input.runs.into()), Answer::new(py, answer, false)?))
}
