//! Globs and whole words, matched against a name with case ignored.

use wildmatch::WildMatch;

/// What one pattern's braces may expand to.
const MOST_ALTERNATIVES: usize = 1000;

/// A name in the forms that patterns are matched against.
pub struct Spelling {
    lower_case: String,
    /// Its words, with nothing between them.
    joined: String,
    /// Where each word starts in `joined`, and where the last ends.
    bounds: Vec<usize>,
}

impl Spelling {
    /// Words end at punctuation, at digits and inside camelCase: `MPIHaloUpdate2D` is `mpi halo update 2 d`.
    pub fn of(name: &str) -> Self {
        let (mut joined, mut bounds) = (String::with_capacity(name.len()), Vec::new());
        let (mut chars, mut before) = (name.chars().peekable(), ' ');
        while let Some(own) = chars.next() {
            let ends_capitals = before.is_uppercase() && chars.peek().is_some_and(|next| next.is_lowercase());
            if own.is_alphanumeric() {
                if !before.is_alphanumeric()
                    || before.is_numeric() != own.is_numeric()
                    || own.is_uppercase() && (before.is_lowercase() || ends_capitals)
                {
                    bounds.push(joined.len());
                }
                joined.extend(own.to_lowercase());
            }
            before = own;
        }
        bounds.push(joined.len());
        Self { lower_case: name.to_lowercase(), joined, bounds }
    }

    pub fn letters_and_digits(&self) -> &str {
        &self.joined
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.bounds.windows(2).map(|word| &self.joined[word[0]..word[1]])
    }
}

/// A whole name, in which `*` is any text and `?` any one character.
pub struct Glob {
    /// What the name must start with, which turns most names away cheaply.
    start: String,
    matcher: WildMatch,
}

impl Glob {
    pub fn new(pattern: &str) -> Self {
        let pattern = pattern.to_lowercase();
        Self { start: pattern.split(['*', '?']).take(1).collect(), matcher: WildMatch::new(&pattern) }
    }

    pub fn matches(&self, name: &Spelling) -> bool {
        name.lower_case.starts_with(&self.start) && self.matcher.matches(&name.lower_case)
    }
}

pub enum Word {
    /// One or more words in a row, however they are joined: `global sum` is in `GlobalSum` and `do_globalsum`.
    Whole(String),
    Start(String),
    End(String),
    Within(String),
}

impl Word {
    /// A `*` may stand at either end, for the rest of one word.
    pub fn new(pattern: &str) -> Result<Self, String> {
        let core = pattern.trim_matches('*');
        let text = Spelling::of(core).joined;
        if text.is_empty() || core.contains(['*', '?']) {
            return Err(format!("`{pattern}` is not a word, with or without a * at either end"));
        }
        Ok(match (pattern.starts_with('*'), pattern.ends_with('*')) {
            (false, false) => Self::Whole(text),
            (false, true) => Self::Start(text),
            (true, false) => Self::End(text),
            (true, true) => Self::Within(text),
        })
    }

    pub fn is_in(&self, name: &Spelling) -> bool {
        match self {
            Self::Whole(text) => name.bounds.iter().any(|&start| {
                let rest = &name.joined.as_bytes()[start..];
                rest.first() == text.as_bytes().first()
                    && rest.starts_with(text.as_bytes())
                    && name.bounds.binary_search(&(start + text.len())).is_ok()
            }),
            Self::Start(text) => name.words().any(|word| word.starts_with(text)),
            Self::End(text) => name.words().any(|word| word.ends_with(text)),
            Self::Within(text) => name.words().any(|word| word.len() >= text.len() && word.contains(text)),
        }
    }
}

/// The patterns that braces stand for: `a{b,c}` is `ab` and `ac`.
pub fn alternatives(pattern: &str) -> Result<Vec<String>, String> {
    let (mut all, mut rest) = (vec![String::new()], pattern);
    while let Some((before, after)) = rest.split_once('{') {
        let choices;
        (choices, rest) = (after.split_once('}').filter(|(choices, _)| !choices.contains('{')))
            .ok_or_else(|| format!("`{pattern}` has a {{ that is not closed before the next"))?;
        if all.len() * choices.split(',').count() > MOST_ALTERNATIVES {
            return Err(format!("`{pattern}` stands for over {MOST_ALTERNATIVES} patterns, which is the limit"));
        }
        let extended = |start| choices.split(',').map(move |choice| format!("{start}{before}{choice}"));
        all = all.iter().flat_map(extended).collect();
    }
    Ok(all.into_iter().map(|start| start + rest).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_punctuation_digits_and_capitals() {
        let name = Spelling::of("a:MPIHaloUpdate2D (é)");
        assert_eq!(name.words().collect::<Vec<_>>(), ["a", "mpi", "halo", "update", "2", "d", "é"]);
    }

    #[test]
    fn a_word_is_whole_unless_it_has_a_star() {
        let has = |name, word| Word::new(word).unwrap().is_in(&Spelling::of(name));
        assert!(has("doGlobalSum", "global sum") && has("do_globalsum", "global sum") && has("bexch_v", "*exch"));
        assert!(!has("scattering", "scatter") && !has("index_change", "*exchange") && has("haloupdate", "halo*"));
    }

    #[test]
    fn braces_multiply() {
        assert_eq!(alternatives("{,I}re{ad,cv}*").unwrap(), ["read*", "recv*", "Iread*", "Irecv*"]);
        assert!(alternatives("{a,{b}}").is_err() && alternatives(&"{a,b}".repeat(11)).is_err());
    }
}
