//! Factors that the user's patterns take from a run's path.

use laggard_model::{Factor, FactorOrigin, Run};
use regex::Regex;

/// A factor's name, and a regular expression whose first group is its value.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub name: String,
    regex: Regex,
}

impl Pattern {
    pub fn new(name: &str, regex: &str) -> Result<Self, String> {
        let regex = Regex::new(regex).map_err(|error| error.to_string())?;
        if regex.captures_len() < 2 {
            return Err(format!(r"the pattern for {name} needs brackets round the value, as in n(\d+)"));
        }
        Ok(Self { name: name.to_owned(), regex })
    }

    pub fn regex(&self) -> &str {
        self.regex.as_str()
    }

    /// The whole match and the value in it. The last match counts, since it is the nearest to the file.
    pub(crate) fn find<'r>(&self, run: &'r Run) -> Option<(&'r str, &'r str)> {
        let found = self.regex.captures_iter(run.source()).last()?;
        Some((found.get(0)?.as_str(), found.get(1)?.as_str()))
    }

    pub(crate) fn number(&self, run: &Run) -> Option<f64> {
        self.find(run)?.1.parse().ok()
    }

    pub fn factor(&self, run: &Run) -> Option<Factor> {
        Some(Factor::new(&*self.name, self.find(run)?.1, FactorOrigin::Pattern))
    }
}
