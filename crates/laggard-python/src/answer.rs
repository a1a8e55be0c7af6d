//! A command's answer.

use laggard::Session;
use laggard::page::{self, Block, TimeUnit};
use laggard::render::{json, markdown, terminal};
use pyo3::prelude::*;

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
    without_tables: page::Answer,
    unit: TimeUnit,
    #[pyo3(get)]
    tables: Vec<Py<Table>>,
    #[pyo3(get)]
    slower: bool,
}

impl Answer {
    pub fn new(py: Python<'_>, mut answer: page::Answer, session: Session) -> PyResult<Self> {
        let tables = answer.tables.drain(..).map(|table| Py::new(py, Table(table))).collect::<PyResult<_>>()?;
        let without_tables = page::Answer { diagnostics: session.diagnostics, ..answer };
        Ok(Self {
            without_tables,
            unit: session.output.unit.unwrap_or_default(),
            tables,
            slower: session.found_slowdown,
        })
    }
}

#[pymethods]
impl Answer {
    /// The findings and diagnostics, as the command prints them.
    fn json(&self) -> PyResult<String> {
        written(|out| json::write_answer(out, &self.without_tables, &[]))
    }

    fn page(&self, is_markdown: bool) -> PyResult<String> {
        let (page, unit) = (&self.without_tables.page, self.unit);
        if is_markdown { written(|out| markdown::write_page(out, page, unit)) } else { plain(page, unit) }
    }
}
