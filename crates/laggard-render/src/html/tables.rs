//! Tables as the script takes them: by column, with every cell in words already.

use itertools::Itertools;
use laggard_model::{Cell, Column, Name, Unit, Values};
use laggard_page::{Listing, TimeUnit};
use serde_json::{Value, json};

use super::views::{link, object};
use crate::cells::{self, Grade, visible};
use crate::delimited;

pub fn listing(Listing { table, links, orders, factors }: &Listing, has_data: bool, unit: TimeUnit) -> Value {
    let columns = table.columns.iter().map(|each| {
        let order = orders.iter().find(|(name, _)| *name == each.name).map(|(_, order)| &order[..]);
        column(each, order, unit)
    });
    let csv = has_data.then(|| {
        let mut csv = Vec::new();
        delimited::write_table(&mut csv, table, b',').expect("memory takes every byte");
        String::from_utf8_lossy(&csv).into_owned()
    });
    let factor = |(name, values): &(Name, Vec<Option<Name>>)| {
        json!([visible(name), Value::from_iter(values.iter().map(|value| value.as_deref().map(visible)))])
    };
    let links = (!links.is_empty()).then(|| Value::from_iter(links.iter().map(|to| to.as_ref().map(link))));
    object([
        ("is", "table".into()),
        ("name", visible(&table.name).into()),
        ("columns", columns.collect()),
        ("links", links.into()),
        ("factors", factors.as_ref().map(|all| Value::from_iter(all.iter().map(factor))).into()),
        ("csv", csv.into()),
    ])
}

/// Each row's place among the values. It is shorter than they are, and sorts alike.
fn places(values: &[Option<f64>]) -> Value {
    let sorted = values.iter().flatten().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
    values.iter().map(|value| value.map(|value| sorted.partition_point(|&other| other < value))).collect()
}

fn column(column: &Column, order: Option<&[Option<f64>]>, unit: TimeUnit) -> Value {
    let rows = 0..column.values.len();
    let number = |row| match column.cell(row) {
        Cell::Real(value) => Some(value),
        Cell::Range(bounds) => Some(bounds.middle()),
        Cell::Integer(value) => Some(value as f64),
        _ => None,
    };
    // Other numbers sort by their text, which starts with the number.
    let has_order = column.unit == Unit::Bytes || matches!(column.values, Values::Range(_));
    let order = order.map(places).or_else(|| has_order.then(|| places(&rows.clone().map(number).collect_vec())));
    let grade = |row| {
        cells::grade(column, row).map(|grade| match grade {
            Grade::Good => "good",
            Grade::Fair => "fair",
            Grade::Poor => "poor",
        })
    };
    object([
        ("heading", cells::heading(column, unit).into()),
        ("isText", matches!(column.values, Values::Text(_) | Values::Flag(_)).then_some(true).into()),
        ("cells", rows.clone().map(|row| cells::text(column, row, unit)).collect()),
        ("order", order.into()),
        ("grades", (column.unit == Unit::Efficiency).then(|| Value::from_iter(rows.map(grade))).into()),
    ])
}
