//! Runs that have been read, and stay in memory.

use std::sync::Arc;

use anyhow::Context;
use laggard::model::{Run, tables};
use pyo3::prelude::*;

use crate::table::Table;

#[pyclass(frozen, module = "laggard._native")]
pub struct Runs(pub Arc<[Run]>);

#[pymethods]
impl Runs {
    fn pick(&self, positions: Vec<usize>) -> Self {
        Self(positions.into_iter().filter_map(|at| self.0.get(at).cloned()).collect())
    }

    fn table_names(&self) -> Vec<&str> {
        [tables::names(&self.0), tables::OF_CATALOG.to_vec()].concat()
    }

    fn table(&self, py: Python<'_>, name: &str) -> PyResult<Table> {
        crate::work(py, None, || tables::named(&self.0, name, |_| true).map(Table).context("there is no such table"))
    }
}
