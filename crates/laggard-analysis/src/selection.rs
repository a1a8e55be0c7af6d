use itertools::Itertools;
use laggard_model::{Run, Timer};
use wildmatch::WildMatch;

use crate::{Error, Result};

/// Patterns for names. Only `*` and `?` are special, since timer names hold brackets.
#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<WildMatch>);

impl Globs {
    pub fn new<T: AsRef<str>>(patterns: impl IntoIterator<Item = T>) -> Self {
        Self(patterns.into_iter().map(|pattern| WildMatch::new(pattern.as_ref())).collect())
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
            && self.detail.is_none_or(|deepest| timer.detail.unwrap_or(0) <= deepest)
    }

    /// Refuses a component or detail level that the runs know nothing of.
    pub(crate) fn check<'a>(&self, runs: impl IntoIterator<Item = &'a Run, IntoIter: Clone>) -> Result<()> {
        let runs = runs.into_iter();
        let timers = || runs.clone().flat_map(|run| &run.parts).flat_map(|part| &part.timers);
        let components = || timers().filter_map(|timer| timer.component.as_ref());
        if let Some(wanted) = &self.component
            && !components().any(|known| known.eq_ignore_ascii_case(wanted))
        {
            let known = components().unique().join(", ");
            let known = if known.is_empty() { "none is known".to_owned() } else { format!("there are {known}") };
            return Err(Error(format!("no timer is of the component {wanted}; {known}")));
        }
        if self.detail.is_some() && timers().all(|timer| timer.detail.is_none()) {
            return Err(Error(
                "no timer states its detail level, as perf_mod's profile_add_detail makes it".to_owned(),
            ));
        }
        Ok(())
    }
}
