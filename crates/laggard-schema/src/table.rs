//! The stored form of a table.

use laggard_model::{self as model, Name};
use serde::{Deserialize, Serialize};

use crate::{Damage, Storable};

stored_struct! {
    Table {
        name: Name,
        columns: Vec<Column>,
    } checked by has_even_columns
}

fn has_even_columns(table: &model::Table) -> Result<(), Damage> {
    let is_even = table.columns.iter().all(|column| column.values.len() == table.len());
    Damage::unless(is_even, "a table's columns differ in length")
}

stored_struct! {
    Column {
        name: Name,
        unit: Unit,
        values: Values,
        optional: bool,
    }
}

stored_enum! {
    Unit {
        Plain => Plain,
        Seconds => Seconds,
        Bytes => Bytes,
        Count => Count,
        Share => Share,
        Ratio => Ratio,
        Efficiency => Efficiency,
    }
}

stored_struct! {
    Bounds {
        low: f64,
        high: f64,
    }
}

#[derive(Serialize, Deserialize)]
pub enum Values {
    Text(Vec<Option<Name>>),
    Integer(Vec<Option<i64>>),
    Real(Vec<Option<f64>>),
    Flag(Vec<Option<bool>>),
    Range(Vec<Option<Bounds>>),
}

impl Storable for model::Values {
    type Stored = Values;

    fn store(&self) -> Values {
        match self {
            Self::Text(cells) => Values::Text(cells.clone()),
            Self::Integer(cells) => Values::Integer(cells.clone()),
            Self::Real(cells) => Values::Real(cells.clone()),
            Self::Flag(cells) => Values::Flag(cells.clone()),
            Self::Range(cells) => Values::Range(cells.store()),
        }
    }

    fn load(stored: Values) -> Result<Self, Damage> {
        Ok(match stored {
            Values::Text(cells) => Self::Text(cells),
            Values::Integer(cells) => Self::Integer(cells),
            Values::Real(cells) => Self::Real(cells),
            Values::Flag(cells) => Self::Flag(cells),
            Values::Range(cells) => Self::Range(Storable::load(cells)?),
        })
    }
}
