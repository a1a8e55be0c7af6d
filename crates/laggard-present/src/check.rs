//! A gate's verdicts.

use itertools::Itertools;
use laggard_analysis::check::{Gate, Judged, Verdict};
use laggard_analysis::policy;
use laggard_model::{Table, Unit, units};
use laggard_page::Answer;

use crate::{Style, diff, words};

const MOST_SHOWN: usize = 10;

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Slower => "slower",
        Verdict::CannotTell => "cannot tell",
        Verdict::Same => "same",
    }
}

/// One verdict with its figures, for a CI server to show.
pub fn one_line(judged: &Judged) -> String {
    let [new, old, limit] = [judged.new, judged.old, judged.limit].map(|seconds| Style::default().time(seconds));
    format!("{}: {new} against {old}; up to {limit} more passes", word(judged.verdict))
}

pub fn answer(gate: &Gate<'_>, style: Style) -> Answer {
    let (Gate { sides, total, timers, .. }, mut answer) = (gate, Answer::default());
    let (old, new) = (style.time(total.old), style.time(total.new));
    let (verdict, ratio) = (word(total.verdict), words::ratio(total.ratio()));
    answer.title(match timers.first().filter(|_| gate.is_decided_by_timer) {
        Some(worst) => format!("{verdict} in {}; the whole run takes {new} against {old} ({ratio})", worst.timer),
        None => format!("{verdict}: {new} against {old} ({ratio})"),
    });
    let limit = units::percent(total.limit_share());
    answer.text(match total.noise.map(units::percent) {
        Some(noise) => format!(
            "The {} baseline runs vary by {noise}, so up to {limit} more passes. Each timer has its own limit.",
            sides.old.len()
        ),
        None => format!("With one baseline run the noise is unknown, so up to {limit} more passes."),
    });
    let why = |judged: &Judged| diff::why(&gate.changes[judged.change?]);
    // Where the run is slower and no one timer is, the causes are still what the reader needs.
    let is_shown = |judged: &&Judged| {
        let is_large = total.verdict != Verdict::Same && judged.seconds() >= policy::LEAST_CHANGE * total.old;
        judged.is_cause && is_large || judged.verdict != Verdict::Same && timers[0].is_cause == judged.is_cause
    };
    answer.display(
        Table::of("verdicts", &timers.iter().filter(is_shown).take(MOST_SHOWN).collect_vec())
            .text("timer", |judged| judged.timer.clone())
            .seconds("old", |judged| judged.old)
            .optional()
            .seconds("change", |judged| judged.seconds())
            .seconds("limit", |judged| judged.limit)
            .real("ratio", Unit::Ratio, |judged| judged.ratio())
            .text(
                "verdict",
                |judged| if judged.verdict == Verdict::Same { "within limit" } else { word(judged.verdict) },
            )
            .maybe_text("why", |judged| why(judged))
            .optional()
            .build(),
    );
    diff::remark(sides, &gate.changes, None, style, &mut answer);
    // The first row is the whole run, and has the verdict of the check.
    answer.add_table(
        Table::of("verdicts", &std::iter::once(total).chain(timers).collect_vec())
            .text("timer", |judged| judged.timer.clone())
            .text("path", |judged| judged.path.clone())
            .text("verdict", |judged| word(judged.verdict))
            .seconds("old", |judged| judged.old)
            .seconds("new", |judged| judged.new)
            .seconds("change", |judged| judged.seconds())
            .real("ratio", Unit::Ratio, |judged| judged.ratio())
            .seconds("limit", |judged| judged.limit)
            .real("noise", Unit::Share, |judged| judged.noise)
            .maybe_text("why", |judged| why(judged))
            .build(),
    );
    answer
}
