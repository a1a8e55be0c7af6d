//! A study: the timers, groups, axis and unit that someone looks at again and again.

use std::collections::BTreeMap;
use std::str::FromStr;

use itertools::Itertools;
use laggard_model::{Diagnostic, Run, Stat, Table};
use laggard_page::{Chart, TimeUnit};
use serde::{Deserialize, Deserializer};

use crate::compare::{Per, Renames};
use crate::scale::grid::{Grid, Line};
use crate::scale::{self, View, views};
use crate::series::{Parameter, Scaling};
use crate::{Error, Fraction, Result};

const BUILT_IN: [(&str, &str); 1] = [("jedi", include_str!("../studies/jedi.toml"))];

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Study {
    pub by: Option<String>,
    #[serde(deserialize_with = "parsed")]
    pub unit: Option<TimeUnit>,
    #[serde(deserialize_with = "parsed")]
    pub scaling: Option<Scaling>,
    #[serde(deserialize_with = "parsed")]
    pub stat: Option<Stat>,
    pub total: Option<String>,
    pub groups: Vec<String>,
    #[serde(rename = "params", deserialize_with = "parameters")]
    pub parameters: Vec<Parameter>,
    /// Lists of globs, by the name of their report.
    pub timers: BTreeMap<String, Vec<String>>,
    #[serde(deserialize_with = "parsed")]
    pub per: Option<Per>,
    pub rename: Renames,
    pub tolerance: Option<Fraction>,
    pub thresholds: BTreeMap<String, Fraction>,
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(input: D) -> std::result::Result<Option<T>, D::Error> {
    String::deserialize(input)?.parse().map(Some).map_err(serde::de::Error::custom)
}

fn parameters<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Vec<Parameter>, D::Error> {
    let patterns = BTreeMap::<String, String>::deserialize(input)?;
    patterns.iter().map(|(name, pattern)| Parameter::new(name, pattern).map_err(serde::de::Error::custom)).collect()
}

impl Study {
    pub fn built_in(name: &str) -> Option<&'static str> {
        BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
    }

    pub fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error| Error(error.to_string()))
    }
}

/// One list of timers, or one group, against size.
pub struct Report {
    pub name: String,
    /// `Max`, `Mean` or `Min`.
    pub statistic: &'static str,
    /// What the reader must know before adding rows.
    pub caveat: &'static str,
    pub seconds: Table,
    pub shares: Table,
    pub chart: Chart,
}

/// A report for each list of timers and each group, and one of all the groups' sums.
pub fn reports(
    runs: &[Run],
    lists: &BTreeMap<String, Vec<String>>,
    options: &scale::Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Report>> {
    let all = scale::find_series(runs, &options.series, &mut Vec::new())?;
    let [series] = &all[..] else {
        return Err(Error(format!(
            "a study takes one series, and the runs are of {} cases; give one, or use --one-series",
            all.len()
        )));
    };
    let grid = Grid::new(series);
    let report = |name: &str, stat: Stat, caveat, lines: Vec<Line>| Report {
        name: name.to_owned(),
        statistic: [(Stat::Max, "Max"), (Stat::Min, "Min")]
            .iter()
            .find(|(known, _)| *known == stat)
            .map_or("Mean", |(_, word)| word),
        caveat,
        seconds: views::table(series, &lines, View::Seconds),
        shares: views::table(series, &lines, View::Percent),
        chart: views::chart(series, format!("{}: {name}", series.name), &lines, options.unit, options.linear),
    };
    let (mut reports, mut sums, stat) = (Vec::new(), Vec::new(), series.measure.stat);
    let given = BTreeMap::from_iter((!options.timers.is_empty()).then(|| ("main".to_owned(), options.timers.clone())));
    let (lists, groups) =
        if options.follows_study() { (lists, &options.usual_groups) } else { (&given, &options.groups) };
    for (name, patterns) in lists {
        let lines =
            grid.lines(patterns, |pattern| diagnostics.push(Diagnostic::note(format!("no timer matches {pattern}"))));
        let lines = std::iter::once(grid.total()).chain(lines).unique_by(|line| line.name.clone()).collect();
        reports.push(report(name, stat, "rows nest and do not add up", lines));
    }
    let short_name =
        |family: &str| family.rsplit([':', ' ']).find(|part| !part.is_empty()).unwrap_or(family).to_owned();
    for family in groups {
        let Ok(group) = grid.group(family).map_err(|error| diagnostics.push(Diagnostic::note(error.0))) else {
            continue;
        };
        let is_ambiguous = groups.iter().filter(|other| short_name(other) == short_name(family)).count() > 1;
        let lines = [vec![Line { name: "sum".to_owned(), ..group.sum.clone() }], group.members].concat();
        let name = if is_ambiguous { family.clone() } else { short_name(family) };
        reports.push(report(&name, stat, "sum adds the means of the rows", lines));
        sums.push(group.sum);
    }
    if !sums.is_empty() {
        reports.push(report("sum", Stat::Mean, "each row adds the means of its timers", sums));
    }
    Ok(reports)
}
