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
mod parse;
mod pattern;
mod rule;
#[cfg(test)]
mod tests;

use std::sync::Mutex;

use laggard_model::{Name, Run};
use rustc_hash::FxHashMap;

use self::apply::KnownNames;
pub use self::parse::RuleError;
use self::rule::Rule;

/// In order of precedence.
const BUILT_IN: [&str; 2] = [include_str!("../rules/programs.toml"), include_str!("../rules/general.toml")];

/// Rules in order. A timer's kind, role and phase each come from the first rule that fits it and gives one.
#[derive(Default)]
pub struct Knowledge {
    rules: Vec<Rule>,
    /// By format. Runs repeat their names, so each is set against the rules once.
    known: Mutex<FxHashMap<Name, KnownNames>>,
}

impl Knowledge {
    pub fn built_in() -> Self {
        let files = BUILT_IN.iter().map(|text| Self::parse(text).expect("the built-in rules are valid"));
        files.fold(Self::default(), Self::then)
    }

    pub fn parse(text: &str) -> Result<Self, RuleError> {
        Ok(Self { rules: parse::rules(text)?, ..Self::default() })
    }

    /// These rules, followed by those of `fallback`.
    pub fn then(mut self, fallback: Self) -> Self {
        self.rules.extend(fallback.rules);
        Self { rules: self.rules, ..Self::default() }
    }

    /// Replaces whatever rules gave the run before, such as those of the release that stored it.
    /// What its files state stays.
    pub fn apply(&self, run: &mut Run) {
        let mut known = self.known.lock().expect("matching does not panic");
        let names = known.entry(run.format.clone()).or_insert_with(|| KnownNames::new(&self.rules, &run.format));
        run.parts.iter_mut().for_each(|part| apply::to_part(&self.rules, names, part));
        drop(known);
        apply::to_phase_table(run);
    }
}
