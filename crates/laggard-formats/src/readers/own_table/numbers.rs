//! Numbers as people and their spreadsheets write them.

use itertools::Itertools;

use super::header::unit;
use crate::fields::real;

/// Which of `.` and `,` marks the decimals; the other groups thousands.
#[derive(Clone, Copy, PartialEq)]
pub struct Decimal(char);

/// The mark that a cell must be using for decimals, if it can be read only one way.
fn evidence(cell: &str) -> Option<char> {
    let marks = cell.match_indices(['.', ',']).collect_vec();
    let &(at, last) = marks.last().filter(|_| cell.starts_with(|c: char| c.is_ascii_digit() || ".,-+".contains(c)))?;
    let (mark, other) = if last == "." { ('.', ',') } else { (',', '.') };
    if marks.len() > 1 {
        return Some(if marks[0].1 == last { other } else { mark });
    }
    let (before, after) = (cell[..at].trim_start_matches(['-', '+']), &cell[at + 1..]);
    let may_group = (1..=3).contains(&before.len())
        && !before.starts_with('0')
        && after.bytes().take_while(u8::is_ascii_digit).count() == 3
        && !after[3..].starts_with(['e', 'E']);
    (!may_group).then_some(mark)
}

impl Decimal {
    /// From the cells that hold numbers, each with its line.
    pub fn detect<'a>(cells: impl Iterator<Item = (u64, &'a str)> + Clone, delimiter: u8) -> Result<Self, String> {
        let first_with = |mark| cells.clone().find(|(_, cell)| evidence(cell) == Some(mark));
        let doubtful = cells.clone().find(|(_, cell)| cell.contains(',') && Self(',').parse(cell).is_some());
        match (first_with('.'), first_with(','), doubtful) {
            (Some((line, point)), Some((other, comma)), _) => Err(format!(
                "`{point}` on line {line} has a decimal point and `{comma}` on line {other} a decimal comma; use one of them"
            )),
            (None, Some(_), _) => Ok(Self(',')),
            // Spreadsheets part fields with semicolons where the comma is taken.
            (None, None, Some(_)) if delimiter == b';' => Ok(Self(',')),
            (None, None, Some((line, cell))) => Err(format!(
                "the comma of `{cell}` on line {line} may mark decimals or thousands; write it as {} or {}",
                cell.replace(',', "."),
                cell.replace(',', "")
            )),
            _ => Ok(Self('.')),
        }
    }

    pub fn number(self, cell: &str) -> Option<f64> {
        let is_grouping = |c: char| c != self.0 && (c.is_whitespace() || ".,'’".contains(c));
        if self.0 == '.' && !cell.contains(is_grouping) {
            return real(cell);
        }
        let mut groups = cell.split(self.0).next()?.split(is_grouping).skip(1);
        let plain: String = cell.chars().filter(|&c| !is_grouping(c)).collect();
        real(&plain.replace(',', ".")).filter(|_| groups.all(|group| group.len() == 3))
    }

    /// A number with the unit that the cell itself gives, if any: `1.5`, `20 ms`, `1:02:03` or `2:03.5`.
    pub fn parse(self, cell: &str) -> Option<(f64, Option<f64>)> {
        if cell.contains(':') {
            // `12:30` may be hours or minutes.
            let fields = cell.split(':').collect_vec();
            let is_clear = fields.len() == 3 || fields.len() == 2 && cell.contains(self.0);
            let seconds = fields.iter().try_fold(0.0, |sum, field| Some(60.0 * sum + self.number(field)?));
            return seconds.filter(|_| is_clear).map(|seconds| (seconds, Some(1.0)));
        }
        let digits = cell.trim_end_matches(char::is_alphabetic);
        let unit = if digits.len() < cell.len() { Some(unit(&cell[digits.len()..].to_lowercase())?) } else { None };
        Some((self.number(digits.trim_end())?, unit))
    }
}

/// What people write where they have no value.
pub fn is_missing(cell: &str) -> bool {
    ["", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str], delimiter: u8) -> Result<Vec<Option<f64>>, String> {
        let decimal = Decimal::detect(cells.iter().map(|cell| (1, *cell)), delimiter)?;
        Ok(cells.iter().map(|cell| decimal.parse(cell).map(|(value, unit)| value * unit.unwrap_or(1.0))).collect())
    }

    #[test]
    fn one_clear_cell_settles_the_others() {
        assert_eq!(read(&["1,234", "0,5"], b'\t'), Ok(vec![Some(1.234), Some(0.5)]));
        assert_eq!(read(&["1,234", "2.5"], b'\t'), Ok(vec![Some(1234.0), Some(2.5)]));
        assert_eq!(read(&["1.234", "1 000,5"], b';'), Ok(vec![Some(1234.0), Some(1000.5)]));
    }

    #[test]
    fn what_has_two_readings_is_refused() {
        assert!(read(&["1,234"], b'\t').is_err() && read(&["1.5", "2,5"], b';').is_err());
        assert_eq!(read(&["12:30", "1 2"], b','), Ok(vec![None, None]));
    }

    #[test]
    fn a_cell_may_carry_its_unit() {
        assert_eq!(read(&["250 ms", "1:02:03", "2:03.5"], b','), Ok(vec![Some(0.25), Some(3723.0), Some(123.5)]));
    }
}
