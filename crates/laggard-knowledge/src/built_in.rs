//! The rules that come with Laggard.

use crate::parse;
use crate::rule::Rule;

/// In order of precedence.
const FILES: [&str; 2] = [include_str!("../rules/programs.toml"), include_str!("../rules/general.toml")];
const RULE_HEADER: &str = "\n[[rule]]\n";

/// Those that hold for `format`, and maybe a few more. Parsing them all would be a tenth of the work on a small file.
pub fn rules_for(format: &str) -> Vec<Rule> {
    let may_hold = |rule: &&str| !rule.starts_with("formats") || rule.contains(format);
    let texts = FILES.iter().map(|file| file.split(RULE_HEADER).filter(may_hold).collect::<Vec<_>>().join(RULE_HEADER));
    texts.flat_map(|text| parse::rules(&text).expect("the built-in rules are valid")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_rule_that_holds_for_a_format_is_passed_over() {
        let all: Vec<Rule> = FILES.iter().flat_map(|file| parse::rules(file).unwrap()).collect();
        for format in all.iter().flat_map(|rule| &rule.formats) {
            let count = |rules: &[Rule]| rules.iter().filter(|rule| rule.holds_for(format)).count();
            let chosen = rules_for(format);
            assert!(count(&chosen) == count(&all) && chosen.len() < all.len(), "{format}");
        }
    }
}
