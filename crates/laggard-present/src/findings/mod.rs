//! Findings in words.

mod advice;
mod balance;
pub(crate) mod coupled;
mod evidence;
mod explanation;
mod history;
mod places;
mod time_sinks;

use itertools::Itertools;
use laggard_analysis::basis::RunTimes;
use laggard_analysis::findings::{Cause, Finding};
use laggard_model::{Phrase, Piece, Run, Unit, units};
use laggard_page::{Answer, Block, Conclusion};

pub use self::evidence::{culprit, evidence, reason};
pub use self::explanation::{evidence_facts, explain_all, timer_data};
pub use self::places::place_of_timer;
use crate::Style;

fn number(value: f64, unit: Unit, style: Style) -> String {
    match unit {
        Unit::Seconds => style.time(value),
        Unit::Share => units::percent(value),
        Unit::Bytes => units::bytes(value),
        Unit::Count if value >= 10.0 || (value - value.round()).abs() < 0.005 => units::count(value.round()),
        _ => units::count(value),
    }
}

pub(crate) fn phrase(pieces: &Phrase, style: Style) -> String {
    let written = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Number(value, unit) => number(*value, *unit, style),
    };
    pieces.iter().map(written).collect()
}

/// What is wrong and, where fixing it saves time, how much.
pub fn worded(finding: &Finding<'_>, style: Style) -> Conclusion {
    let is_fact = matches!(
        finding.cause,
        Cause::WorstFactor { .. }
            | Cause::Step { .. }
            | Cause::Drift { .. }
            | Cause::LatestRun { .. }
            | Cause::LargestPhase { .. }
    );
    let stake = finding.seconds.filter(|_| !is_fact).map(|seconds| {
        let RunTimes { measured, whole, .. } = RunTimes::of(finding.run);
        let of = match finding.out_of == Some(measured) {
            true if finding.run.is_gpu_profile() && finding.run.elapsed != Some(measured) => " of the kernels' time",
            true if measured < 0.9 * whole => " of the steps",
            _ => "",
        };
        let share = finding.share().map_or(String::new(), |share| format!(" ({}{of})", units::percent(share)));
        format!("{}{share}", style.time(seconds))
    });
    let limit = coupled::limit(finding).map_or(String::new(), |limit| format!(" {limit}"));
    Conclusion {
        kind: finding.cause.kind(),
        text: evidence(finding, style) + &limit,
        stake,
        advice: advice::advice(finding, style),
        seconds: finding.seconds,
        run: Some(finding.run.label.clone()),
        timer: finding.timer.map(|timer| timer.name.to_name()),
        origin: Some(finding.origin()),
        link: Some(places::of(finding)),
        explanation: explanation::of(finding, style),
    }
}

/// Puts findings on the page as a numbered list.
pub fn list(findings: &[Finding<'_>], style: Style, answer: &mut Answer) {
    answer.report(findings.iter().map(|finding| worded(finding, style)).collect());
}

/// The same for the findings of several runs, each led by its run's label.
pub fn list_by_run(findings: &[Finding<'_>], style: Style, answer: &mut Answer) {
    let labelled = |finding: &Finding<'_>| {
        let worded = worded(finding, style);
        Conclusion { text: format!("{}: {}", finding.run.label, worded.text), ..worded }
    };
    answer.report(findings.iter().map(labelled).collect());
}

/// Puts each finding on the page as a plain sentence. In a report it needs its links.
pub fn state(findings: &[Finding<'_>], style: Style, answer: &mut Answer) {
    if style.is_report {
        return list(findings, style, answer);
    }
    findings.iter().for_each(|finding| answer.conclude(worded(finding, style)));
}

/// Their evidence as one paragraph, for a page that says elsewhere what they cost.
pub fn mention(findings: &[Finding<'_>], style: Style, answer: &mut Answer) {
    let text = findings.iter().map(|finding| evidence(finding, style)).join(" ");
    answer.page.extend((!text.is_empty()).then_some(Block::Text(text)));
}

/// One of the functions above.
pub type Placing = fn(&[Finding<'_>], Style, &mut Answer);

/// What is said of runs that have no finding.
pub fn nothing<'a>(mut runs: impl Iterator<Item = &'a Run>) -> String {
    let caveat = if runs.all(|run| run.complete) { "" } else { " in what was timed, but a run is incomplete" };
    format!("Nothing stands out{caveat}.")
}
