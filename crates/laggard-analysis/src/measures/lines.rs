//! Timers, and families of timers, at each size of a series.

use itertools::Itertools;
use laggard_model::{Name, Stat};

use super::series::Series;
use crate::basis::Confidence;
use crate::selection::is_in_family;
use crate::{Error, Globs, Result};

/// A named time at each size.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub name: Name,
    pub times: Vec<Option<f64>>,
    /// It is the sum of a family's means, and has the family's name.
    pub is_sum: bool,
    /// That of its timer, if it is one timer's.
    pub row: Option<usize>,
}

/// A family of timers whose names start alike.
pub struct Group {
    /// The sum of the members' means, leaving out those known to be nested in another member.
    pub sum: Line,
    pub members: Vec<Line>,
}

pub fn of_row(series: &Series<'_>, row: usize) -> Line {
    let times = series.points.iter().map(|point| series.time(row, point, series.basis.measure.stat)).collect();
    Line { name: series.basis.rows()[row].name.clone(), times, is_sum: false, row: Some(row) }
}

pub fn total(series: &Series<'_>) -> Line {
    let times = series.points.iter().map(|point| Some(point.time)).collect();
    Line { name: series.basis.total_name().into(), times, is_sum: false, row: series.basis.total_row }
}

/// The timers that match, in the order of the patterns; `unmatched` hears of those that find none.
pub fn matching<'a>(series: &Series<'_>, patterns: &Globs, mut unmatched: impl FnMut(Error<'a>)) -> Vec<Line> {
    let rows = patterns.each().flat_map(|(text, glob)| {
        let found = series.basis.rows().iter().positions(|row| glob.allow_timer(&row.name, &row.path)).collect_vec();
        if found.is_empty() {
            unmatched(Error::NoTimerMatches(Some(text)));
        }
        found
    });
    rows.unique().map(|row| of_row(series, row)).collect()
}

pub fn group<'a>(series: &Series<'_>, family: &str) -> Result<'a, Group> {
    let aligned = &series.basis.aligned;
    let members = aligned.rows.iter().positions(|row| is_in_family(&row.name, family)).collect_vec();
    if members.is_empty() {
        return Err(Error::EmptyGroup(family.to_owned()));
    }
    let around = series.basis.nesting().nearest(Confidence::Known, |row| members.binary_search(&row).is_ok());
    let outermost = members.iter().filter(|&&row| around[row].is_none());
    let sum_at = |point| outermost.clone().filter_map(|&row| series.time(row, point, Stat::Mean)).reduce(|a, b| a + b);
    let sum = Line { name: family.into(), times: series.points.iter().map(sum_at).collect(), is_sum: true, row: None };
    Ok(Group { sum, members: members.iter().map(|&row| of_row(series, row)).collect() })
}
