//! The lists of timers, and the groups, that someone follows along a series again and again.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::measures::lines::{self, Group, Line};
use crate::measures::series::Series;
use crate::scale::{self, Scaled};
use crate::{Error, Globs, Notice, Result};

pub struct Followed<'s, 'a> {
    pub series: &'s Series<'a>,
    /// Each list's name, and the total followed by its timers.
    pub lists: Vec<(String, Vec<Line>)>,
    pub groups: Vec<Group>,
}

/// `lists` are the study's, which apply unless `options` names timers or groups of its own.
pub fn follow<'s, 'a>(
    scaled: &'s [Scaled<'a>],
    lists: &BTreeMap<String, Vec<String>>,
    options: &scale::Options,
    notices: &mut Vec<Notice<'a>>,
) -> Result<'a, Followed<'s, 'a>> {
    let [Scaled { series, .. }] = scaled else {
        return Err(Error::SeveralSeries(scaled.iter().map(|one| one.series.name.clone()).collect()));
    };
    let (lists, families) = if options.follows_study() {
        (lists.iter().map(|(name, patterns)| (name.clone(), Globs::new(patterns))).collect_vec(), &options.usual_groups)
    } else {
        let given = Some(options.selection.globs.clone()).filter(|globs| !globs.is_empty());
        (Vec::from_iter(given.map(|globs| ("main".to_owned(), globs))), &options.groups)
    };
    let list = |(name, globs): (String, Globs)| {
        let timers = lines::matching(series, &globs, |error| notices.push(Notice::Unmatched(error)));
        (name, std::iter::once(lines::total(series)).chain(timers).unique_by(|line| line.name.clone()).collect())
    };
    let lists = lists.into_iter().map(list).collect();
    let group =
        |family: &String| lines::group(series, family).map_err(|error| notices.push(Notice::Unmatched(error))).ok();
    Ok(Followed { series, lists, groups: families.iter().filter_map(group).collect() })
}
