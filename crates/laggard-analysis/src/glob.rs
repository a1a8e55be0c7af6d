use wildmatch::WildMatch;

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
}
