//! SQLite's mathematical functions, which the bundled library is built without.
//!
//! An argument that is not a number gives NULL. So does one outside the domain, as SQLite turns NaN into NULL.

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::Value;
use rusqlite::{Connection, Result};

use super::number::Number;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// These leave an integer as it is.
const ROUNDING: [(&str, Unary); 4] =
    [("ceil", f64::ceil), ("ceiling", f64::ceil), ("floor", f64::floor), ("trunc", f64::trunc)];

const UNARY: [(&str, Unary); 20] = [
    ("acos", f64::acos),
    ("acosh", f64::acosh),
    ("asin", f64::asin),
    ("asinh", f64::asinh),
    ("atan", f64::atan),
    ("atanh", f64::atanh),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("degrees", f64::to_degrees),
    ("exp", f64::exp),
    ("ln", |x| positive(x).ln()),
    ("log", |x| positive(x).log10()),
    ("log10", |x| positive(x).log10()),
    ("log2", |x| positive(x).log2()),
    ("radians", f64::to_radians),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];

const BINARY: [(&str, Binary); 5] = [
    ("atan2", f64::atan2),
    ("log", |base, x| if base == 1.0 { f64::NAN } else { positive(x).ln() / positive(base).ln() }),
    ("mod", |x, y| x % y),
    ("pow", f64::powf),
    ("power", f64::powf),
];

/// To SQLite, the logarithm of 0 is outside the domain, and not infinite.
fn positive(x: f64) -> f64 {
    if x > 0.0 { x } else { f64::NAN }
}

fn real(call: &Context<'_>, argument: usize) -> Option<f64> {
    Number::of(call.get_raw(argument)).map(Number::real)
}

pub fn register(database: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    for (name, round) in ROUNDING {
        database.create_scalar_function(name, 1, flags, move |call| {
            Ok(Number::of(call.get_raw(0)).map(|number| match number {
                Number::Integer(value) => Value::Integer(value),
                Number::Real(value) => Value::Real(round(value)),
            }))
        })?;
    }
    for (name, function) in UNARY {
        database.create_scalar_function(name, 1, flags, move |call| Ok(real(call, 0).map(function)))?;
    }
    for (name, function) in BINARY {
        database.create_scalar_function(name, 2, flags, move |call| {
            Ok(real(call, 0).zip(real(call, 1)).map(|(x, y)| function(x, y)))
        })?;
    }
    database.create_scalar_function("pi", 0, flags, |_| Ok(std::f64::consts::PI))
}

#[cfg(test)]
mod tests {
    use laggard_model::Cell;

    use crate::sql::query;

    #[track_caller]
    fn assert_gives(expression: &str, expected: Cell<'_>) {
        assert_eq!(query(&format!("SELECT {expression}"), &[]).unwrap().columns[0].cell(0), expected, "{expression}");
    }

    #[test]
    fn numbers_may_be_text_and_integers_round_to_themselves() {
        let reals = [
            ("sqrt(' 1.6e1 ')", 4.0),
            ("log(100)", 2.0),
            ("log(0.5, 4)", -2.0),
            ("mod(-7, 4)", -3.0),
            ("ceil(1.2)", 2.0),
        ];
        reals.into_iter().for_each(|(expression, value)| assert_gives(expression, Cell::Real(value)));
        assert_gives("degrees(pi())", Cell::Real(180.0));
        assert_gives("floor('9007199254740993')", Cell::Integer(9_007_199_254_740_993));
    }

    #[test]
    fn what_is_outside_the_domain_or_no_number_gives_null() {
        for expression in [
            "sqrt(-1)",
            "ln(0)",
            "log(1, 5)",
            "acos(2)",
            "mod(1, 0)",
            "pow(NULL, 0)",
            "exp('1x')",
            "atan('inf')",
            "ceil(x'31')",
        ] {
            assert_gives(&format!("typeof({expression})"), Cell::Text("null"));
        }
    }
}
