//! Reads rules from TOML.

use std::ops::Range;

use laggard_model::{Kind, Name, Phase, Role};
use serde::Deserialize;
use toml::Spanned;

use crate::pattern::{self, Glob, Spelling, Word};
use crate::rule::{NameTest, Rule};

/// Says that a timer has no kind, role or phase, whatever later rules say.
const NONE: &str = "none";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {text}")]
pub struct RuleError {
    pub line: usize,
    pub text: String,
}

/// Where in the text, and what is wrong.
type Mistake = (Range<usize>, String);
type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenFile {
    #[serde(default)]
    rule: Vec<Spanned<WrittenRule>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenRule {
    formats: Vec<Name>,
    names: Vec<Text>,
    words: Vec<Text>,
    exactly: Vec<Text>,
    with_words: Vec<Text>,
    parent_names: Vec<Text>,
    parent_words: Vec<Text>,
    of_kind: Option<Text>,
    kind: Option<Text>,
    role: Option<Text>,
    phase: Option<Text>,
}

pub fn rules(text: &str) -> Result<Vec<Rule>, RuleError> {
    let file = toml::from_str::<WrittenFile>(text);
    let file = file.map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()));
    file.and_then(|file| file.rule.iter().map(rule).collect()).map_err(|(span, mistake)| RuleError {
        line: 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count(),
        text: mistake,
    })
}

fn rule(written: &Spanned<WrittenRule>) -> Result<Rule, Mistake> {
    let (span, written) = (written.span(), written.get_ref());
    let globs = |texts| patterns(texts, |text| Ok(Glob::new(text)));
    let words = |texts| patterns(texts, Word::new);
    let kind = |text| Ok(choice(text, &Kind::ALL, Kind::name)?.map(Option::unwrap_or_default));
    let rule = Rule {
        formats: written.formats.clone(),
        own: NameTest {
            globs: globs(&written.names)?,
            words: words(&written.words)?,
            exactly: patterns(&written.exactly, |text| Ok(Spelling::of(text).letters_and_digits().to_owned()))?,
            with_words: words(&written.with_words)?,
        },
        parent: NameTest {
            globs: globs(&written.parent_names)?,
            words: words(&written.parent_words)?,
            ..NameTest::default()
        },
        of_kind: kind(&written.of_kind)?,
        kind: kind(&written.kind)?,
        role: choice(&written.role, &Role::ALL, |role| Some(role.name()))?,
        phase: choice(&written.phase, &Phase::ALL, |phase| Some(phase.name()))?,
    };
    let mistake = if rule.kind.is_none() && rule.role.is_none() && rule.phase.is_none() {
        "the rule says nothing: give it `kind`, `role` or `phase`"
    } else if rule.own.is_empty() && rule.parent.is_empty() {
        "the rule fits every timer: give it `names`, `words`, `exactly`, `parent_names` or `parent_words`"
    } else if rule.of_kind.is_some() && rule.kind.is_some() {
        "a rule with `of_kind` cannot give a `kind`"
    } else {
        return Ok(rule);
    };
    Err((span, mistake.to_owned()))
}

fn patterns<T>(texts: &[Text], make: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, Mistake> {
    let mut all = Vec::new();
    for text in texts {
        let here = |mistake| (text.span(), mistake);
        for alternative in pattern::alternatives(text.get_ref()).map_err(here)? {
            all.push(make(&alternative).map_err(here)?);
        }
    }
    Ok(all)
}

/// None if nothing is written, and `Some(None)` for [`NONE`].
fn choice<T: Copy>(
    text: &Option<Text>,
    all: &[T],
    name: impl Fn(T) -> Option<&'static str>,
) -> Result<Option<Option<T>>, Mistake> {
    let Some(text) = text else { return Ok(None) };
    let found = all.iter().copied().find(|&each| name(each) == Some(text.get_ref()));
    if found.is_none() && text.get_ref() != NONE {
        let names: Vec<&str> = all.iter().filter_map(|&each| name(each)).chain([NONE]).collect();
        return Err((text.span(), format!("`{}` is not one of {}", text.get_ref(), names.join(", "))));
    }
    Ok(Some(found))
}
