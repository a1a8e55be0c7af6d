//! One run's rows of a table of its format's own. They can come before `run_details` says what its columns are, so
//! each column takes the type of its cells.

use std::io;

use laggard_model::{Cell, Name, Table, Values, shared_name};

use super::row::ExportedRow;

#[derive(Default)]
pub struct TableRows {
    count: usize,
    /// By place in the row. A column ends at its last cell that is not null.
    columns: Vec<Option<(Name, Values)>>,
}

fn put<T: Clone>(cells: &mut Vec<Option<T>>, row: usize, value: T) {
    cells.resize(row, None);
    cells.push(Some(value));
}

/// A tool that rewrites JSON may print a whole real as an integer.
fn as_reals(cells: &[Option<i64>]) -> Vec<Option<f64>> {
    cells.iter().map(|cell| cell.map(|value| value as f64)).collect()
}

impl TableRows {
    pub fn add(&mut self, row: &ExportedRow) -> io::Result<()> {
        self.columns.resize(self.columns.len().max(row.titles().len()), None);
        for (place, (title, column)) in row.titles().iter().zip(&mut self.columns).enumerate() {
            let cell = row.at(place);
            let empty = match cell {
                // The label in front is no column of the run's table.
                _ if place == 0 && title == "run" => continue,
                Cell::Null => continue,
                Cell::Text(_) => Values::Text(Vec::new()),
                Cell::Integer(_) => Values::Integer(Vec::new()),
                Cell::Real(_) => Values::Real(Vec::new()),
                Cell::Flag(_) => Values::Flag(Vec::new()),
                Cell::Range(_) => Values::Range(Vec::new()),
            };
            let (_, values) = column.get_or_insert_with(|| (title.clone(), empty));
            if let (Values::Integer(cells), Cell::Real(_)) = (&*values, cell) {
                *values = Values::Real(as_reals(cells));
            }
            match (values, cell) {
                (Values::Text(cells), Cell::Text(text)) => put(cells, self.count, shared_name(text)),
                (Values::Integer(cells), Cell::Integer(value)) => put(cells, self.count, value),
                (Values::Real(cells), Cell::Integer(value)) => put(cells, self.count, value as f64),
                (Values::Real(cells), Cell::Real(value)) => put(cells, self.count, value),
                (Values::Flag(cells), Cell::Flag(value)) => put(cells, self.count, value),
                (Values::Range(cells), Cell::Range(bounds)) => put(cells, self.count, bounds),
                _ => return Err(io::Error::other(format!("its column {title} holds values of several types"))),
            }
        }
        self.count += 1;
        Ok(())
    }

    /// Gives an empty table its rows.
    pub fn fill(mut self, table: &mut Table) {
        for column in &mut table.columns {
            let read = self.columns.iter_mut().find_map(|read| read.take_if(|(title, _)| *title == column.name));
            match (&column.values, read) {
                (Values::Real(_), Some((_, Values::Integer(cells)))) => column.values = Values::Real(as_reals(&cells)),
                (_, Some((_, values))) => column.values = values,
                (_, None) => {}
            }
            column.values.resize(self.count);
        }
    }
}
