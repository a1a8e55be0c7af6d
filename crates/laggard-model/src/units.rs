//! Numbers as people read them.

/// Three significant digits, and every digit before the point.
pub fn significant(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".to_owned()
    } else if !(1e-4..1e12).contains(&size) {
        format!("{value:.1e}")
    } else {
        // The nudge keeps 9.996 from printing as 10.00.
        let decimals = (2.0 - (size * 1.0005).log10().floor()).max(0.0) as usize;
        format!("{value:.decimals$}")
    }
}

/// A whole number in full, any other to three significant digits.
pub fn count(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e12 { format!("{value:.0}") } else { significant(value) }
}

/// Such as `12%` or `0.4%`.
pub fn percent(fraction: f64) -> String {
    let value = 100.0 * fraction;
    if value.abs() < 9.95 { format!("{value:.1}%") } else { format!("{value:.0}%") }
}

/// In decimal units, such as `1.50 GB`.
pub fn bytes(value: f64) -> String {
    let prefixes = [("PB", 1e15), ("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match prefixes.iter().find(|(_, size)| value.abs() >= *size) {
        Some((symbol, size)) => format!("{} {symbol}", significant(value / size)),
        None => format!("{} B", count(value)),
    }
}

/// The unit for energies of up to about `joules`, and its size in joules.
pub fn energy_unit(joules: f64) -> (&'static str, f64) {
    match joules {
        3.6e5.. => ("kWh", 3.6e6),
        1e3.. => ("kJ", 1e3),
        _ => ("J", 1.0),
    }
}

/// Such as `6.19 kWh`.
pub fn energy(joules: f64) -> String {
    let (symbol, size) = energy_unit(joules);
    format!("{} {symbol}", significant(joules / size))
}

/// Such as `1 run` or `3 runs`.
pub fn plural(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Such as `0–127`.
pub fn rank_range(first: u32, count: u32) -> String {
    if count > 1 { format!("{first}–{}", first + (count - 1)) } else { first.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_significant_digits() {
        let shown = [10094.7, 119.0, 9.996, 2.92, -0.012345, 3.07e-5, 0.0].map(significant);
        assert_eq!(shown, ["10095", "119", "10.0", "2.92", "-0.0123", "3.1e-5", "0"]);
    }
}
