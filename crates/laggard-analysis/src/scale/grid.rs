//! Each timer's time at each size of a series.

use std::ops::Range;

use itertools::Itertools;
use laggard_model::{Stat, Timer};

use crate::align::{Aligned, Row};
use crate::series::Series;
use crate::statistics::median;
use crate::{Error, Globs, Result};

/// A named time at each size.
#[derive(Clone)]
pub struct Line {
    pub name: String,
    pub times: Vec<Option<f64>>,
}

/// A family of timers whose names start alike.
pub struct Group {
    /// The sum of the members' means, leaving out those known to be nested in another member.
    pub sum: Line,
    pub members: Vec<Line>,
}

pub struct Grid<'s, 'a> {
    pub series: &'s Series<'a>,
    pub aligned: Aligned<'a>,
    /// Each point's runs among the aligned ones.
    runs_of_point: Vec<Range<usize>>,
}

impl<'s, 'a> Grid<'s, 'a> {
    pub fn new(series: &'s Series<'a>) -> Self {
        let aligned = Aligned::new(&series.members().map(|member| member.run).collect_vec());
        let ends = series.points.iter().scan(0, |end, point| {
            *end += point.members.len();
            Some(*end - point.members.len()..*end)
        });
        Self { series, aligned, runs_of_point: ends.collect() }
    }

    pub fn is_measured(&self, row: &Row<'_>) -> bool {
        self.series.measure.contains(row.part, row.id)
    }

    /// The median over the repeats that have the timer.
    pub fn time(&self, row: &Row<'_>, point: usize, stat: Stat) -> Option<f64> {
        let stretches = self.is_measured(row) || self.series.measure.timer(row.part) == Some(row.id);
        let timers = row.timers[self.runs_of_point[point].clone()].iter().zip(&self.series.points[point].members);
        let time =
            |timer: &Option<&Timer>, stretch| Some((*timer)?.time(stat)? * if stretches { stretch } else { 1.0 });
        median(timers.filter_map(|(timer, member)| time(timer, member.stretch)))
    }

    pub fn line(&self, row: &Row<'_>) -> Line {
        let times = (0..self.series.sizes()).map(|point| self.time(row, point, self.series.measure.stat)).collect();
        Line { name: row.name.to_string(), times }
    }

    pub fn total(&self) -> Line {
        let part = self.series.first().typical().run.main();
        let name = part.and_then(|part| Some(part.timers[self.series.measure.timer(part)?].name.to_string()));
        let times = self.series.points.iter().map(|point| Some(point.time)).collect();
        Line { name: name.unwrap_or_else(|| "elapsed".to_owned()), times }
    }

    /// The timers that match, in the order of the patterns; `unmatched` hears of those that find none.
    pub fn lines(&self, patterns: &[String], mut unmatched: impl FnMut(&str)) -> Vec<Line> {
        let rows = patterns.iter().flat_map(|pattern| {
            let glob = Globs::new([pattern]);
            let found = self.aligned.rows.iter().positions(|row| glob.allow_timer(&row.name, &row.path)).collect_vec();
            if found.is_empty() {
                unmatched(pattern);
            }
            found
        });
        rows.unique().map(|row| self.line(&self.aligned.rows[row])).collect()
    }

    pub fn group(&self, family: &str) -> Result<Group> {
        let rows = &self.aligned.rows;
        let members = rows.iter().positions(|row| is_in_family(&row.name, family)).collect_vec();
        if members.is_empty() {
            return Err(Error(format!("no timer belongs to the group {family}")));
        }
        let outermost =
            members.iter().filter(|&&row| !self.aligned.ancestors(row).any(|outer| members.contains(&outer)));
        let sum_at =
            |point| outermost.clone().filter_map(|&row| self.time(&rows[row], point, Stat::Mean)).reduce(|a, b| a + b);
        let sum = Line { name: family.to_owned(), times: (0..self.series.sizes()).map(sum_at).collect() };
        Ok(Group { sum, members: members.iter().map(|&row| self.line(&rows[row])).collect() })
    }
}

/// `oops::ObsSpace` has `oops::ObsSpace::save` in it, and not `oops::ObsSpaces::ObsSpaces`.
fn is_in_family(name: &str, family: &str) -> bool {
    let separates = |c: char| !c.is_alphanumeric();
    name.strip_prefix(family).is_some_and(|rest| {
        // Where `::` parts a name, an underscore is inside a part.
        let at_boundary = if family.contains("::") { rest.starts_with("::") } else { rest.starts_with(separates) };
        rest.is_empty() || at_boundary || family.ends_with(separates)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_match_whole_name_parts() {
        assert!(is_in_family("oops::ObsSpace::save", "oops::ObsSpace"));
        assert!(is_in_family("a:radiation", "a") && is_in_family("a:radiation", "a:"));
        assert!(!is_in_family("oops::ObsSpaces::ObsSpaces", "oops::ObsSpace"));
        assert!(!is_in_family("oops::ObsError_old::update", "oops::ObsError"));
    }
}
