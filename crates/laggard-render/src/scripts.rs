//! The layouts of the scripts that Laggard replaces, for whatever reads their output.

use std::io::{self, Write};

use itertools::Itertools;
use laggard_model::{Cell, Table, Unit};
use laggard_page::TimeUnit;

use crate::cells::visible;
use crate::delimited::inert;

/// Bounds on the load balance that are further apart than this give no figure.
const WIDEST_BOUNDS: f64 = 0.05;

/// `mpip2POP.py`'s CSV, from a `pop` table. It has no place for bounds, so close ones give their middle.
pub fn write_mpip2pop(out: &mut dyn Write, pop: &Table) -> io::Result<()> {
    writeln!(out, "# ranks,elapsed,avg useful,max useful,GE,PE,LB,CE,CScal")?;
    for row in 0..pop.len() {
        let get = |name| match pop.column(name)?.cell(row) {
            Cell::Real(value) => Some(value),
            Cell::Integer(value) => Some(value as f64),
            _ => None,
        };
        let is_close = get("lb_high").zip(get("lb_low")).is_some_and(|(high, low)| high - low <= WIDEST_BOUNDS);
        let middle = || Some(get("ce_low")?.midpoint(get("ce_high")?) * get("elapsed")?).filter(|_| is_close);
        let useful_max = get("useful_max").or_else(middle);
        let over = |a: Option<f64>, b: Option<f64>| Some(a? / b?);
        let values = [
            get("ranks"),
            get("elapsed"),
            get("useful_mean"),
            useful_max,
            // A lone run is its own reference.
            get("ge").or(get("pe")),
            get("pe"),
            over(get("useful_mean"), useful_max),
            over(useful_max, get("elapsed")),
            get("cscal").or(Some(1.0)),
        ];
        writeln!(
            out,
            "{}",
            values.iter().map(|value| value.map_or(String::new(), |value| value.to_string())).join(",")
        )?;
    }
    Ok(())
}

/// `parallel-observer-stats-profiling.py`'s CSV: a title line, padded names and a column per size.
pub fn write_padded_csv(out: &mut dyn Write, title: &str, table: &Table, time_unit: TimeUnit) -> io::Result<()> {
    let field = |text: &str, width: usize| {
        let text = inert(&visible(text)).into_owned();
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
