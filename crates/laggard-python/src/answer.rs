//! A command's answer.

use std::collections::HashMap;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use laggard::page::{Block, TimeUnit};
use laggard::render::{json, markdown, terminal};
use pyo3::prelude::*;

use crate::runs::Runs;
use crate::table::Table;

const WIDTH: usize = 120;

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> PyResult<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    String::from_utf8(bytes).map_err(crate::raised)
}

pub fn plain(page: &[Block], unit: TimeUnit) -> PyResult<String> {
    Ok(anstream::adapter::strip_str(&written(|out| terminal::write_page(out, page, WIDTH, unit))?).to_string())
}

#[pyclass(frozen, module = "laggard._native")]
pub struct Answer {
    without_tables: laggard::page::Answer,
    #[pyo3(get)]
    tables: Vec<Py<Table>>,
    #[pyo3(get)]
    slower: bool,
}

impl Answer {
    pub fn new(py: Python<'_>, mut answer: laggard::page::Answer, slower: bool) -> PyResult<Self> {
        let tables = answer.tables.drain(..).map(|table| Py::new(py, Table(table))).collect::<PyResult<_>>()?;
        Ok(Self { without_tables: answer, tables, slower })
    }
}

#[pymethods]
impl Answer {
    /// The findings and diagnostics, as the command prints them.
    fn json(&self) -> PyResult<String> {
        written(|out| json::write_answer(out, &self.without_tables, &[]))
    }

    fn page(&self, unit: &str, is_markdown: bool) -> PyResult<String> {
        let (page, unit) = (&self.without_tables.page, unit.parse().map_err(crate::Error::new_err)?);
        if is_markdown { written(|out| markdown::write_page(out, page, unit)) } else { plain(page, unit) }
    }
}

/// `held` gives the runs that some of the paths in `arguments` stand for.
#[pyfunction]
pub fn run(
    py: Python<'_>,
    arguments: Vec<OsString>,
    held: HashMap<PathBuf, Py<Runs>>,
    jobs: Option<NonZeroUsize>,
) -> PyResult<Answer> {
    let held = held.into_iter().map(|(path, runs)| (path, runs.get().0.clone())).collect();
    let (answer, slower) = crate::work(py, jobs, || laggard::cli::answer(arguments, held))?;
    Answer::new(py, answer, slower)
}
