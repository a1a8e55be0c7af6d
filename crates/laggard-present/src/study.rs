//! The tables and figures that a study writes.

use itertools::Itertools;
use laggard_analysis::measures::lines::Line;
use laggard_analysis::study::Followed;
use laggard_model::{Stat, Table};
use laggard_page::Plane;

use crate::Style;
use crate::scale::{View, lines};

/// One list of timers, or one group, against size.
pub struct Sheet {
    pub name: String,
    /// The table of times, with the end of its title.
    pub seconds: (String, Table),
    /// The same for shares of the total.
    pub shares: (String, Table),
    pub chart: Plane,
}

fn short_name(family: &str) -> &str {
    family.rsplit([':', ' ']).find(|part| !part.is_empty()).unwrap_or(family)
}

/// A sheet for each list of timers and each group, and one of all the groups' sums.
pub fn sheets(Followed { series, lists, groups }: &Followed<'_, '_>, is_linear: bool, style: Style) -> Vec<Sheet> {
    let sheet = |name: &str, stat: Stat, caveat: &str, timers: &[Line]| {
        let statistic = match stat {
            Stat::Max => "Max",
            Stat::Min => "Min",
            _ => "Mean",
        };
        let titled =
            |quantity: &str, view| (format!("{statistic} {quantity}; {caveat}"), lines::table(series, timers, view));
        Sheet {
            name: name.to_owned(),
            seconds: titled(&format!("Time ({})", style.unit.word()), View::Seconds),
            shares: titled("Time Percentage (to total time)", View::Percent),
            chart: lines::chart(series, format!("{}: {name}", series.name), timers, is_linear, style),
        }
    };
    let stat = series.basis.measure.stat;
    let mut sheets =
        lists.iter().map(|(name, timers)| sheet(name, stat, "rows nest and do not add up", timers)).collect_vec();
    let sums = groups.iter().map(|group| Line { is_sum: false, ..group.sum.clone() }).collect_vec();
    for (group, sum) in groups.iter().zip(&sums) {
        let is_ambiguous = sums.iter().filter(|other| short_name(&other.name) == short_name(&sum.name)).count() > 1;
        let timers = [&[Line { name: "sum".into(), ..sum.clone() }], &group.members[..]].concat();
        let name = if is_ambiguous { &sum.name } else { short_name(&sum.name) };
        sheets.push(sheet(name, stat, "sum adds the means of the rows", &timers));
    }
    sheets.extend((!sums.is_empty()).then(|| sheet("sum", Stat::Mean, "each row adds the means of its timers", &sums)));
    sheets
}
