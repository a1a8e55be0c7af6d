//! Gives a run's timers what the rules say of them.

use std::sync::Arc;

use laggard_model::{ByRule, Kind, Name, Part, PhaseTimes, Run};
use rustc_hash::FxHashMap;

use crate::pattern::Spelling;
use crate::rule::Rule;

/// The rules, by position, whose tests one name passes.
struct Passed {
    as_own: Vec<usize>,
    as_parent: Vec<usize>,
}

/// The names of one format that have been met.
pub struct KnownNames {
    /// Those that hold for the format.
    rules: Vec<Arc<Rule>>,
    positions: FxHashMap<Name, usize>,
    passed: Vec<Passed>,
}

impl KnownNames {
    pub fn new(rules: Vec<Arc<Rule>>) -> Self {
        Self { rules, positions: FxHashMap::default(), passed: Vec::new() }
    }

    fn position(&mut self, name: &str) -> usize {
        if let Some(&known) = self.positions.get(name) {
            return known;
        }
        let (spelling, rules, all) = (Spelling::of(name), &self.rules, 0..self.rules.len());
        self.passed.push(Passed {
            as_own: all.clone().filter(|&at| rules[at].own.passes(&spelling)).collect(),
            as_parent: all.filter(|&at| !rules[at].parent.is_empty() && rules[at].parent.passes(&spelling)).collect(),
        });
        self.positions.insert(name.into(), self.passed.len() - 1);
        self.passed.len() - 1
    }
}

pub fn to_part(known: &mut KnownNames, part: &mut Part) {
    let names: Vec<usize> = part.timers.iter().map(|timer| known.position(timer.plain_name())).collect();
    let rules = &known.rules;
    for id in part.outermost_first() {
        let timer = &part.timers[id];
        let as_parent = timer.parent().map_or(&[][..], |parent| &known.passed[names[parent]].as_parent);
        let own = known.passed[names[id]].as_own.iter();
        let fitting = own.filter(|&at| rules[*at].parent.is_empty() || as_parent.contains(at)).map(|&at| &rules[at]);

        let stated_kind = Some(timer.kind).filter(|&kind| kind != Kind::Unknown && !timer.by_rule.kind);
        let kind = stated_kind.or_else(|| fitting.clone().find_map(|rule| rule.kind)).unwrap_or_default();
        let mut fitting = fitting.filter(|rule| rule.of_kind.is_none_or(|wanted| wanted == kind));
        let role = fitting.clone().find_map(|rule| rule.role).flatten();

        // A timer with several callers is listed under only one of them.
        let outer = timer.parent().filter(|_| !timer.shared).map(|parent| &part.timers[parent]);
        let inherited = outer.filter(|outer| outer.by_rule.phase).and_then(|outer| outer.phase);
        let stated_phase = timer.phase.filter(|_| !timer.by_rule.phase);
        let phase = stated_phase.or_else(|| fitting.find_map(|rule| rule.phase).unwrap_or(inherited));

        let by_rule = ByRule { kind: kind != stated_kind.unwrap_or_default(), phase: phase != stated_phase };
        let timer = &mut part.timers[id];
        (timer.kind, timer.role, timer.phase, timer.by_rule) = (kind, role, phase, by_rule);
    }
}

/// The table `phases` repeats the kinds of the timers that the timestamps gave.
pub fn to_phase_table(run: &mut Run) {
    let of_marks = run.parts.iter().find(|part| part.own_format() == Some("timestamps"));
    let Some((mut rows, part)) = PhaseTimes::of(run).zip(of_marks.or(run.main())) else { return };
    let kinds: FxHashMap<Name, Kind> = (0..part.timers.len()).map(|id| (part.path(id), part.timers[id].kind)).collect();
    for row in &mut rows {
        row.kind = kinds.get(&row.path).copied().unwrap_or(row.kind);
    }
    if let Some(table) = run.tables.iter_mut().find(|table| table.name == PhaseTimes::TABLE) {
        *table = PhaseTimes::table(&rows);
    }
}
