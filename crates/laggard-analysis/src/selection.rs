use itertools::Itertools;
use laggard_model::{Run, Timer};
use wildmatch::WildMatch;

use crate::basis::{AlignedTimer, Basis};
use crate::{Error, Result};

/// Patterns for names. Only `*` and `?` are special, since timer names hold brackets.
#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<WildMatch>);

impl Globs {
    pub fn new<T: AsRef<str>>(patterns: impl IntoIterator<Item = T>) -> Self {
        Self(patterns.into_iter().map(|pattern| WildMatch::new(pattern.as_ref())).collect())
    }

    /// Each pattern's text, with the pattern alone.
    pub fn each(&self) -> impl Iterator<Item = (String, Self)> {
        self.0.iter().map(|pattern| (pattern.to_string(), Self(vec![pattern.clone()])))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// With no patterns, everything is allowed.
    pub fn allow(&self, name: &str) -> bool {
        self.is_empty() || self.0.iter().any(|pattern| pattern.matches(name))
    }

    pub fn allow_timer(&self, name: &str, path: &str) -> bool {
        self.allow(name) || self.allow(path)
    }
}

/// `oops::ObsSpace` has `oops::ObsSpace::save` in it, and not `oops::ObsSpaces::ObsSpaces`.
pub(crate) fn is_in_family(name: &str, family: &str) -> bool {
    let separates = |c: char| !c.is_alphanumeric();
    name.strip_prefix(family).is_some_and(|rest| {
        // Where `::` parts a name, an underscore is inside a part.
        let at_boundary = if family.contains("::") { rest.starts_with("::") } else { rest.starts_with(separates) };
        rest.is_empty() || at_boundary || family.ends_with(separates)
    })
}

/// The timers that the user asks for.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// For names or paths.
    pub globs: Globs,
    /// Such as `atm`, in any letter case.
    pub component: Option<String>,
    /// The deepest detail level. A timer that states none is at level 0.
    pub detail: Option<u8>,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.globs.is_empty() && self.component.is_none() && self.detail.is_none()
    }

    pub fn allows(&self, timer: &Timer, path: &str) -> bool {
        let is_of = |wanted: &String| timer.component.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
        self.globs.allow_timer(&timer.name, path)
            && self.component.as_ref().is_none_or(is_of)
            && self.detail.is_none_or(|deepest| timer.detail().unwrap_or(0) <= deepest)
    }

    /// Refuses a component or detail level that the runs know nothing of.
    pub fn check<'a>(&self, runs: impl IntoIterator<Item = &'a Run, IntoIter: Clone>) -> Result<'a, ()> {
        let runs = runs.into_iter();
        let timers = || runs.clone().flat_map(|run| &run.parts).flat_map(|part| &part.timers);
        let components = || timers().filter_map(|timer| timer.component.as_ref());
        if let Some(wanted) = &self.component
            && !components().any(|known| known.eq_ignore_ascii_case(wanted))
        {
            return Err(Error::UnknownComponent {
                wanted: wanted.clone(),
                known: components().unique().cloned().map_into().collect(),
            });
        }
        if self.detail.is_some() && timers().all(|timer| timer.detail().is_none()) {
            return Err(Error::NoDetailLevels);
        }
        Ok(())
    }

    pub(crate) fn allows_row(&self, row: &AlignedTimer<'_>) -> bool {
        self.allows(row.first(), &row.path)
    }

    /// Refuses, too, a selection that leaves none of the timers.
    pub(crate) fn check_against<'a>(&self, basis: &Basis<'a>) -> Result<'a, ()> {
        self.check(basis.runs.iter().copied())?;
        let is_any_left = basis.rows().is_empty() || basis.rows().iter().any(|row| self.allows_row(row));
        if is_any_left { Ok(()) } else { Err(Error::NoTimerMatches(None)) }
    }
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
