//! What a timer is: ordered rules, written as TOML, that give timers their kind, role and phase by name.
//!
//! ```
//! use laggard_knowledge::Knowledge;
//! use laggard_model::{Kind, Part, Run, Timer};
//!
//! let mut run = Run::new("table", "times.csv");
//! let timers = vec![Timer { name: "dump_fields".into(), ..Timer::default() }];
//! run.parts.push(Part { timers, ..Part::default() });
//! let own = Knowledge::parse("[[rule]]\nwords = ['dump']\nkind = 'io'").unwrap();
//! own.then(Knowledge::built_in()).apply(&mut run);
//! assert_eq!(run.parts[0].timers[0].kind, Kind::Io);
//! ```

mod apply;
mod built_in;
mod parse;
mod pattern;
mod rule;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};

use laggard_model::{Name, Run};
use rustc_hash::FxHashMap;

use self::apply::KnownNames;
pub use self::parse::RuleError;
use self::rule::Rule;

enum Source {
    BuiltIn,
    Parsed(Vec<Arc<Rule>>),
}

/// Rules in order. A timer's kind, role and phase each come from the first rule that fits it and gives one.
#[derive(Default)]
pub struct Knowledge {
    sources: Vec<Source>,
    /// By format. Runs repeat their names, so each is set against the rules once.
    known: Mutex<FxHashMap<Name, KnownNames>>,
}

impl Knowledge {
    pub fn built_in() -> Self {
        Self { sources: vec![Source::BuiltIn], ..Self::default() }
    }

    pub fn parse(text: &str) -> Result<Self, RuleError> {
        let rules = parse::rules(text)?.into_iter().map(Arc::new).collect();
        Ok(Self { sources: vec![Source::Parsed(rules)], ..Self::default() })
    }

    /// These rules, followed by those of `fallback`.
    pub fn then(mut self, fallback: Self) -> Self {
        self.sources.extend(fallback.sources);
        Self { sources: self.sources, ..Self::default() }
    }

    fn rules_for(&self, format: &Name) -> Vec<Arc<Rule>> {
        let rules = self.sources.iter().flat_map(|source| match source {
            Source::BuiltIn => built_in::rules_for(format).into_iter().map(Arc::new).collect(),
            Source::Parsed(rules) => rules.clone(),
        });
        rules.filter(|rule| rule.holds_for(format)).collect()
    }

    /// Replaces whatever rules gave the run before, such as those of the release that stored it.
    /// What its files state stays.
    pub fn apply(&self, run: &mut Run) {
        let mut known = self.known.lock().expect("matching does not panic");
        for part in &mut run.parts {
            let format = part.own_format().map_or_else(|| run.format.clone(), Name::from);
            apply::to_part(
                known.entry(format).or_insert_with_key(|format| KnownNames::new(self.rules_for(format))),
                part,
            );
        }
        drop(known);
        apply::to_phase_table(run);
    }
}
