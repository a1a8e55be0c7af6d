//! SQLite's percentile functions, which the bundled library is built without. Each is also a window function.

use laggard_model::statistics::Place;
use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Result};

use super::number::Number;

/// How far the fraction may differ from row to row.
const FRACTION_TOLERANCE: f64 = 0.001;

struct Percentile {
    name: &'static str,
    /// The second argument that asks for the largest value. The median has none.
    scale: Option<f64>,
    /// It gives the lower of two values, and does not interpolate.
    is_discrete: bool,
}

const FUNCTIONS: [Percentile; 4] = [
    Percentile { name: "median", scale: None, is_discrete: false },
    Percentile { name: "percentile", scale: Some(100.0), is_discrete: false },
    Percentile { name: "percentile_cont", scale: Some(1.0), is_discrete: false },
    Percentile { name: "percentile_disc", scale: Some(1.0), is_discrete: true },
];

pub fn register(database: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    FUNCTIONS.into_iter().try_for_each(|function| {
        database.create_window_function(function.name, if function.scale.is_some() { 2 } else { 1 }, flags, function)
    })
}

/// The values of a group or a window.
struct Group {
    fraction: f64,
    values: Vec<f64>,
    /// A window is asked at every row, so from the first time on its values are kept in order.
    is_kept_sorted: bool,
}

impl Group {
    fn sorted(&mut self) -> &mut Vec<f64> {
        if !std::mem::replace(&mut self.is_kept_sorted, true) {
            self.values.sort_unstable_by(f64::total_cmp);
        }
        &mut self.values
    }
}

fn refusal(text: String) -> Error {
    Error::UserFunctionError(text.into())
}

impl Percentile {
    fn fraction(&self, call: &Context<'_>) -> Result<f64> {
        let Some(scale) = self.scale else { return Ok(0.5) };
        let fraction = Number::of(call.get_raw(1)).map(|number| number.real() / scale);
        fraction.filter(|fraction| (0.0..=1.0).contains(fraction)).ok_or_else(|| {
            refusal(format!("the fraction argument to {}() is not between 0.0 and {scale:.1}", self.name))
        })
    }

    fn input(&self, call: &Context<'_>) -> Result<Option<f64>> {
        match call.get_raw(0) {
            ValueRef::Null => Ok(None),
            ValueRef::Integer(value) => Ok(Some(value as f64)),
            ValueRef::Real(value) if value.is_finite() => Ok(Some(value)),
            ValueRef::Real(_) => Err(refusal(format!("Inf input to {}()", self.name))),
            ValueRef::Text(_) | ValueRef::Blob(_) => Err(refusal(format!("input to {}() is not numeric", self.name))),
        }
    }

    fn of(&self, group: &mut Group) -> Option<f64> {
        let place = Place::of(group.fraction, group.values.len())?;
        let around = place.positions.map(|at| group.sorted()[at]);
        Some(if self.is_discrete { around[0] } else { place.between(around) })
    }
}

impl Aggregate<Group, Option<f64>> for Percentile {
    fn init(&self, call: &mut Context<'_>) -> Result<Group> {
        Ok(Group { fraction: self.fraction(call)?, values: Vec::new(), is_kept_sorted: false })
    }

    fn step(&self, call: &mut Context<'_>, group: &mut Group) -> Result<()> {
        if (self.fraction(call)? - group.fraction).abs() > FRACTION_TOLERANCE {
            return Err(refusal(format!(
                "the fraction argument to {}() is not the same for all input rows",
                self.name
            )));
        }
        if let Some(value) = self.input(call)? {
            let values = &mut group.values;
            let at = if group.is_kept_sorted {
                values.partition_point(|known| known.total_cmp(&value).is_le())
            } else {
                values.len()
            };
            values.insert(at, value);
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, mut group: Option<Group>) -> Result<Option<f64>> {
        self.value(group.as_mut())
    }
}

impl WindowAggregate<Group, Option<f64>> for Percentile {
    fn value(&self, group: Option<&mut Group>) -> Result<Option<f64>> {
        Ok(group.and_then(|group| self.of(group)))
    }

    fn inverse(&self, call: &mut Context<'_>, group: &mut Group) -> Result<()> {
        if let Some(value) = self.input(call)?
            && let Ok(at) = group.sorted().binary_search_by(|known| known.total_cmp(&value))
        {
            group.values.remove(at);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use laggard_model::Table;

    use crate::sql::query;

    fn select(expression: &str) -> anyhow::Result<Vec<Option<f64>>> {
        let table = Table::of("t", &[Some(9.0), None, Some(1.0), Some(4.0), Some(2.0)]).seconds("x", |x| *x).build();
        let result = query(&format!("SELECT {expression} FROM t"), &[table])?;
        Ok((0..result.len()).map(|row| result.columns[0].cell(row).real()).collect())
    }

    #[test]
    fn nulls_are_passed_over() {
        let cases = [
            ("median(x)", Some(3.0)),
            ("percentile(x, '25')", Some(1.75)),
            ("percentile_cont(x, 1)", Some(9.0)),
            ("percentile_disc(x, 0.5)", Some(2.0)),
            ("median(NULL)", None),
            ("median(x) FILTER (WHERE x > 9)", None),
        ];
        for (expression, expected) in cases {
            assert_eq!(select(expression).unwrap(), [expected], "{expression}");
        }
    }

    #[test]
    fn a_window_forgets_the_rows_that_leave_it() {
        assert_eq!(
            select("median(x) OVER (ORDER BY rowid ROWS 2 PRECEDING)").unwrap(),
            [9.0, 9.0, 5.0, 2.5, 2.0].map(Some)
        );
    }

    #[test]
    fn bad_arguments_are_refused() {
        let cases = [
            ("median('3')", "not numeric"),
            ("median(1e999)", "Inf input"),
            ("percentile(x, 101)", "between 0.0 and 100.0"),
            ("percentile_cont(x, NULL)", "between 0.0 and 1.0"),
            ("percentile(x, rowid)", "not the same"),
        ];
        for (expression, cause) in cases {
            let error = select(expression).unwrap_err().to_string();
            assert!(error.contains(cause), "{expression}: {error}");
        }
    }
}
