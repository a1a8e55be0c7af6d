//! A table, as Python values or as an Arrow stream.

use arrow_array::RecordBatchIterator;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use laggard::model::{self, Cell};
use laggard::store::arrow;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

#[pyclass(frozen, module = "laggard._native")]
pub struct Table(pub model::Table);

#[pymethods]
impl Table {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn units(&self) -> Vec<(&str, Option<&str>)> {
        self.0.columns.iter().map(|column| (&*column.name, arrow::unit_name(column.unit))).collect()
    }

    fn column(&self, py: Python<'_>, name: &str) -> PyResult<Vec<Py<PyAny>>> {
        let column = self.0.column(name).ok_or_else(|| pyo3::exceptions::PyKeyError::new_err(name.to_owned()))?;
        let value = |row| match column.cell(row) {
            Cell::Null => Ok(py.None()),
            Cell::Text(text) => text.into_py_any(py),
            Cell::Integer(value) => value.into_py_any(py),
            Cell::Real(value) => value.into_py_any(py),
            Cell::Flag(value) => value.into_py_any(py),
            Cell::Range(range) => (range.low, range.high).into_py_any(py),
        };
        (0..self.0.len()).map(value).collect()
    }

    fn text(&self, rows: usize) -> PyResult<String> {
        let head = self.0.slice(0..rows.min(self.0.len()));
        crate::answer::plain(&[laggard::page::Block::Table(head)], laggard::page::TimeUnit::default())
    }

    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let batch = py.detach(|| arrow::record_batch(&self.0)).map_err(crate::raised)?;
        let schema = batch.schema();
        let stream = FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
