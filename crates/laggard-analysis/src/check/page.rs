//! Verdicts for people and for programs.

use itertools::Itertools;
use laggard_model::{Table, Unit, units};
use laggard_page::{Answer, TimeUnit};

use super::{Judged, LEAST_WITH_NOISE, Verdict};
use crate::compare::Sides;
use crate::diff::describe_ratio;

const MOST_SHOWN: usize = 10;

/// `culprit` is the timer that decides the verdict, if the total does not.
pub(super) fn describe(
    sides: &Sides<'_>,
    total: &Judged,
    culprit: Option<&str>,
    timers: &[Judged],
    unit: TimeUnit,
    answer: &mut Answer,
) {
    let (old, new) = (unit.format(total.old), unit.format(total.new));
    let (verdict, ratio) = (total.verdict.name(), describe_ratio(total.new / total.old));
    answer.title(match culprit {
        Some(timer) => format!("{verdict} in {timer}; the whole run takes {new} against {old} ({ratio})"),
        None => format!("{verdict}: {new} against {old} ({ratio})"),
    });
    let limit = units::percent(total.limit / total.old);
    answer.text(match total.noise {
        Some(noise) => format!(
            "The {} baseline runs vary by {}, so up to {limit} more passes. Each timer has its own limit.",
            sides.old.len(),
            units::percent(noise)
        ),
        None => format!("With one baseline run the noise is unknown, so up to {limit} more passes."),
    });
    // Where the run is slower and no one timer is, the causes are still what the reader needs.
    let is_shown = |judged: &&Judged| {
        let is_large = total.verdict != Verdict::Same && judged.new - judged.old >= LEAST_WITH_NOISE * total.old;
        judged.is_cause && is_large || judged.verdict != Verdict::Same && timers[0].is_cause == judged.is_cause
    };
    let shown = timers.iter().filter(is_shown).take(MOST_SHOWN).collect_vec();
    if !shown.is_empty() {
        answer.display(
            Table::of("verdicts", &shown)
                .text("timer", |judged| &judged.timer)
                .seconds("old", |judged| judged.old)
                .optional()
                .seconds("change", |judged| judged.new - judged.old)
                .seconds("limit", |judged| judged.limit)
                .real("ratio", Unit::Ratio, |judged| judged.new / judged.old)
                .text(
                    "verdict",
                    |judged| if judged.verdict == Verdict::Same { "within limit" } else { judged.verdict.name() },
                )
                .maybe_text("why", |judged| judged.why)
                .optional()
                .build(),
        );
    }
}

/// The first row is the whole run, and has the verdict of the check.
pub(super) fn table(all: &[Judged]) -> Table {
    Table::of("verdicts", all)
        .text("timer", |judged| &judged.timer)
        .text("path", |judged| &judged.path)
        .text("verdict", |judged| judged.verdict.name())
        .seconds("old", |judged| judged.old)
        .seconds("new", |judged| judged.new)
        .seconds("change", |judged| judged.new - judged.old)
        .real("ratio", Unit::Ratio, |judged| judged.new / judged.old)
        .seconds("limit", |judged| judged.limit)
        .real("noise", Unit::Share, |judged| judged.noise)
        .maybe_text("why", |judged| judged.why)
        .build()
}
