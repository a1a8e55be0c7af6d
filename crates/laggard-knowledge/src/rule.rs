//! One rule: the timers that it fits, and what it says of them.

use laggard_model::{Kind, Name, Phase, Role};

use crate::pattern::{Glob, Spelling, Word};

pub struct Rule {
    /// Empty for all.
    pub formats: Vec<Name>,
    pub own: NameTest,
    pub parent: NameTest,
    /// The kind that a timer must have, from its file or from any rule.
    pub of_kind: Option<Kind>,
    pub kind: Option<Kind>,
    /// `Some(None)` says that the timer has none, whatever later rules say. Likewise for `phase`.
    pub role: Option<Option<Role>>,
    pub phase: Option<Option<Phase>>,
}

impl Rule {
    pub fn holds_for(&self, format: &Name) -> bool {
        self.formats.is_empty() || self.formats.contains(format)
    }
}

/// Passes a name that fits any of its patterns, or every name if it has none.
#[derive(Default)]
pub struct NameTest {
    pub globs: Vec<Glob>,
    pub words: Vec<Word>,
    /// Whole names, as [`Spelling::letters_and_digits`] gives them.
    pub exactly: Vec<String>,
    /// Unless this is empty, the name must have one of these as well.
    pub with_words: Vec<Word>,
}

impl NameTest {
    pub fn is_empty(&self) -> bool {
        self.globs.is_empty() && self.words.is_empty() && self.exactly.is_empty()
    }

    pub fn passes(&self, name: &Spelling) -> bool {
        let has_any = |words: &[Word]| words.iter().any(|word| word.is_in(name));
        let fits = self.is_empty()
            || self.globs.iter().any(|glob| glob.matches(name))
            || has_any(&self.words)
            || self.exactly.iter().any(|whole| whole == name.letters_and_digits());
        fits && (self.with_words.is_empty() || has_any(&self.with_words))
    }
}
