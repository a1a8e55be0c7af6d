//! Cells and headings as people read them.

use std::borrow::Cow;

use itertools::Itertools;
use laggard_model::{Cell, Column, Unit, units};
use laggard_page::TimeUnit;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Spells out the characters with which a name from a log could steer a terminal.
pub fn visible(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Cuts from the middle, since long names differ at both ends.
pub fn shorten(text: &str, width: usize) -> String {
    fn fitting(chars: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
        chars.take_while(|c| room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some()).collect()
    }
    if text.width() <= width {
        return text.to_owned();
    }
    let room = width.saturating_sub(1);
    let (start, end) = (fitting(text.chars(), room - room / 2), fitting(text.chars().rev(), room / 2));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

pub fn heading(column: &Column, time_unit: TimeUnit) -> String {
    let name = visible(&column.name);
    if column.unit == Unit::Seconds { format!("{name} ({})", time_unit.symbol()) } else { name.into_owned() }
}

pub fn text(column: &Column, row: usize, time_unit: TimeUnit) -> String {
    let number = |value: f64| match column.unit {
        Unit::Plain => units::significant(value),
        Unit::Seconds => units::significant(time_unit.convert(value)),
        Unit::Bytes => units::bytes(value),
        Unit::Count => units::count(value),
        Unit::Share => format!("{:.1}%", 100.0 * value),
        Unit::Ratio | Unit::Efficiency => format!("{value:.2}"),
    };
    match column.cell(row) {
        Cell::Null => String::new(),
        Cell::Text(text) => visible(text).into_owned(),
        Cell::Integer(value) if column.unit == Unit::Bytes => number(value as f64),
        Cell::Integer(value) => value.to_string(),
        Cell::Real(value) => number(value),
        Cell::Flag(value) => if value { "yes" } else { "no" }.to_owned(),
        Cell::Range(bounds) => [bounds.low, bounds.high].map(number).iter().dedup().join("–"),
    }
}

#[derive(Clone, Copy)]
pub enum Grade {
    Good,
    Fair,
    Poor,
}

pub fn grade(column: &Column, row: usize) -> Option<Grade> {
    let value = match column.cell(row) {
        Cell::Real(value) if column.unit == Unit::Efficiency => value,
        Cell::Range(bounds) if column.unit == Unit::Efficiency => bounds.middle(),
        _ => return None,
    };
    // As it is printed, to two decimals.
    Some(match value + 0.005 {
        Unit::GOOD_EFFICIENCY.. => Grade::Good,
        Unit::POOR_EFFICIENCY.. => Grade::Fair,
        _ => Grade::Poor,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(visible("a\x1b[2J\tb"), r"a\u{1b}[2J\tb");
    }

    #[test]
    fn long_names_keep_both_ends() {
        assert_eq!(shorten("oops::ObsSpace::save", 12), "oops::…:save");
    }
}
