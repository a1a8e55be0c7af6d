//! The layouts of the scripts that Laggard replaces, for whatever reads their output.

use std::io::{self, Write};

use itertools::Itertools;
use laggard_model::{Cell, Table, Unit};
use laggard_page::TimeUnit;
use laggard_schema::formula;

use crate::cells::visible;

/// One run's POP metrics. The last five are efficiencies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PopLine {
    pub ranks: Option<u32>,
    pub elapsed: Option<f64>,
    pub useful_mean: Option<f64>,
    pub useful_max: Option<f64>,
    pub global: Option<f64>,
    pub parallel: Option<f64>,
    pub load_balance: Option<f64>,
    pub communication: Option<f64>,
    pub computation: Option<f64>,
}

/// `mpip2POP.py`'s CSV.
pub fn write_mpip2pop(out: &mut dyn Write, lines: &[PopLine]) -> io::Result<()> {
    writeln!(out, "# ranks,elapsed,avg useful,max useful,GE,PE,LB,CE,CScal")?;
    for line in lines {
        let values = [
            line.ranks.map(f64::from),
            line.elapsed,
            line.useful_mean,
            line.useful_max,
            line.global,
            line.parallel,
            line.load_balance,
            line.communication,
            line.computation,
        ];
        writeln!(out, "{}", values.map(|value| value.map_or(String::new(), |value| value.to_string())).join(","))?;
    }
    Ok(())
}

/// `parallel-observer-stats-profiling.py`'s CSV: a title line, padded names and a column per size.
pub fn write_padded_csv(out: &mut dyn Write, title: &str, table: &Table, time_unit: TimeUnit) -> io::Result<()> {
    let field = |text: &str, width: usize| {
        let text = formula::guarded(&visible(text)).into_owned();
        // Padding goes inside the quotes, since nothing may follow them.
        if text.contains([',', '"']) {
            format!("\"{:1$}\"", text.replace('"', "\"\""), width.saturating_sub(2))
        } else {
            format!("{text:width$}")
        }
    };
    let Some((names, sizes)) = table.columns.split_first() else { return Ok(()) };
    writeln!(out, "{}", field(title, 0))?;
    writeln!(out, "{:40}{}", "Function Name", sizes.iter().map(|column| format!(", {:>8}", column.name)).join(""))?;
    for row in 0..table.len() {
        let Cell::Text(name) = names.cell(row) else { continue };
        let values = sizes.iter().map(|column| match column.cell(row) {
            Cell::Real(share) if column.unit == Unit::Share => format!(", {:8.2}", 100.0 * share),
            Cell::Real(seconds) => format!(", {:8.5}", time_unit.convert(seconds)),
            _ => format!(", {:8}", ""),
        });
        writeln!(out, "{}{}", field(name, 40), values.format(""))?;
    }
    Ok(())
}
