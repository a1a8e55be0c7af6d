//! A table that would not fit in memory, made a piece at a time while it is written.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use crate::{Column, Name, Table, Unit, Values};

#[derive(Clone)]
pub struct LongTable {
    pub name: Name,
    /// The names of its columns, which every piece has in this order.
    pub columns: Vec<Name>,
    pub pieces: usize,
    make: Arc<dyn Fn(usize) -> Table + Send + Sync>,
}

impl LongTable {
    /// Few enough to stay in a core's cache, and enough to be worth handing to a thread.
    pub const ROWS_OF_A_PIECE: usize = 4096;

    pub fn new(
        name: Name,
        columns: Vec<Name>,
        pieces: usize,
        make: impl Fn(usize) -> Table + Send + Sync + 'static,
    ) -> Self {
        Self { name, columns, pieces, make: Arc::new(make) }
    }

    pub fn piece(&self, at: usize) -> Table {
        (self.make)(at)
    }

    /// As [`Table::led_by`].
    pub fn led_by(self, name: &'static str, text: String) -> Self {
        let columns = [name.into()].into_iter().chain(self.columns.iter().cloned()).collect();
        Self::new(self.name.clone(), columns, self.pieces, move |at| self.piece(at).led_by(name, &text))
    }

    /// The rows of all, with columns matched by name. What one lacks is null.
    pub fn joined(tables: Vec<Self>) -> Option<Self> {
        let name = tables.first()?.name.clone();
        let columns = tables.iter().flat_map(|table| &table.columns).unique().cloned().collect_vec();
        let places =
            (0..tables.len()).flat_map(|table| (0..tables[table].pieces).map(move |at| (table, at))).collect_vec();
        Some(Self::new(name, columns.clone(), places.len(), move |at| {
            let (table, at) = places[at];
            let mut piece = tables[table].piece(at);
            let rows = piece.len();
            let take = |name: &Name| match piece.columns.iter().position(|column| column.name == *name) {
                Some(at) => piece.columns.remove(at),
                None => {
                    let values = Values::Flag(vec![None; rows]);
                    Column { name: name.clone(), unit: Unit::Plain, values, optional: false }
                }
            };
            Table { columns: columns.iter().map(take).collect(), name: piece.name }
        }))
    }
}

impl From<Table> for LongTable {
    fn from(table: Table) -> Self {
        let (columns, rows) = (table.columns.iter().map(|column| column.name.clone()).collect(), Self::ROWS_OF_A_PIECE);
        Self::new(table.name.clone(), columns, table.len().div_ceil(rows), move |at| {
            table.slice(at * rows..table.len().min((at + 1) * rows))
        })
    }
}

impl fmt::Debug for LongTable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} in {} pieces", self.name, self.pieces)
    }
}

impl PartialEq for LongTable {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.make, &other.make)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cell;

    #[test]
    fn joined_tables_keep_each_value_under_its_own_name() {
        let first = Table::of("t", &[1.0]).seconds("a", |x| *x).seconds("b", |x| x + 1.0).build();
        let second = Table::of("t", &[3.0]).seconds("c", |x| *x).seconds("a", |x| x + 1.0).build();
        let joined = LongTable::joined(vec![first.into(), second.into()]).unwrap();
        assert_eq!(joined.columns, ["a", "b", "c"].map(Name::from));
        let second = joined.piece(1);
        let cells = second.columns.iter().map(|column| column.cell(0)).collect_vec();
        assert_eq!(cells, [Cell::Real(4.0), Cell::Null, Cell::Real(3.0)]);
    }
}
