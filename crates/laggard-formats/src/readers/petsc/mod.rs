//! PETSc's `-log_view`: stages, and the events in each.

mod events;

use std::sync::LazyLock;

use laggard_model::{Structure, Timer, TimerId, Unit};
use regex::Regex;

use self::events::Event;
use crate::fields::{after, base_name, between, is_rule, real};
use crate::format::{Format, Line, LineReader, LineRequest, Reading, new_reader};
use crate::report::{self, PrintedTable, spread};
use crate::sink::Sink;

pub const FORMAT_NAME: &str = "petsc";

pub fn format() -> Format {
    Format {
        name: FORMAT_NAME.into(),
        title: "PETSc's performance summary".into(),
        how: "Run with -log_view.".into(),
        usual_names: Vec::new(),
        reading: Reading::lines(&[TITLE], new_reader::<Reader>),
    }
}

const TITLE: &str = "PETSc Performance Summary:";

static STAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ *[0-9]+: +(.*?): +([0-9]\.[0-9]{4}e[-+][0-9]{2}) "));
/// Older versions leave no blank before a ratio that fills its field.
static EVENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(.+?) +([0-9]+)(?: +[0-9]+|[0-9]{2})\.[0-9] +([0-9]\.[0-9]{4}e[-+][0-9]{2}|n/a|-?nan)",
        r" *([0-9]+\.[0-9]|n/a|-?nan) +([0-9.]{4}e[-+][0-9]{2}) *[0-9]+\.[0-9]",
        r" +([0-9.]{3}e[-+][0-9]{2}) +([0-9.]{3}e[-+][0-9]{2}) +([0-9.]{3}e[-+][0-9]{2})(.*)",
    ))
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the row patterns are valid")
}

struct Summary {
    report: PrintedTable,
    /// The stage whose events are being listed.
    stage: Option<TimerId>,
    /// Memory and GPU columns.
    columns_after_rate: usize,
    events: Vec<Event>,
}

#[derive(Default)]
struct Reader(Option<Summary>);

impl LineReader for Reader {
    fn line(&mut self, line: Line<'_>, sink: &mut Sink) -> LineRequest {
        if line.text.contains(TITLE) {
            self.hand_over(false, sink);
            let report = PrintedTable::new(FORMAT_NAME, Structure::Grouped, sink.origin(line.number));
            self.0 = Some(Summary { report, stage: None, columns_after_rate: 0, events: Vec::new() });
        } else if let Some(summary) = &mut self.0 {
            let text = line.text.trim_ascii();
            if let Some((_, name)) = text.strip_prefix("--- Event Stage ").and_then(|rest| rest.split_once(':')) {
                summary.enter_stage(name.trim(), line.number);
            } else if summary.stage.is_none() {
                summary.heading(line);
            } else if is_rule(text, '-') || text.starts_with("Object Type") {
                self.hand_over(true, sink);
            } else if text.starts_with("Warning -- total time of event") {
                // It precedes an event that spans stages, which its times show too.
            } else if !text.is_empty() && (line.unfinished || summary.event(line).is_none()) {
                summary.report.bad_row(line, sink);
            }
        }
        LineRequest::next_line_if(self.0.is_some())
    }

    fn finish(mut self: Box<Self>, sink: &mut Sink) {
        self.hand_over(false, sink);
    }
}

impl Reader {
    fn hand_over(&mut self, ended: bool, sink: &mut Sink) {
        let Some(Summary { mut report, events, .. }) = self.0.take() else { return };
        events::mark_holders(&events, &mut report.part);
        report::deliver(report.into_run(ended), sink);
    }
}

impl Summary {
    fn heading(&mut self, line: Line<'_>) {
        let (text, report) = (line.text.trim_ascii(), &mut self.report);
        let numbers = |label| Some(text.strip_prefix(label)?.split_whitespace().map(real).collect::<Vec<_>>());
        if let Some((program, rest)) = text.split_once(" on a ").filter(|(_, rest)| rest.contains("named ")) {
            report.run.case = Some(base_name(program).to_owned());
            report.run.ranks = after(rest, " with ");
        } else if let Some(&[max, ratio, mean]) = numbers("Time (sec):").as_deref() {
            let id = report.push("Time (sec)", line.number, spread(least(max, ratio), mean, max));
            report.part.whole = Some(id);
        } else if let Some(&[_, _, _, total]) = numbers("Flops/sec:").or_else(|| numbers("Flop/sec:")).as_deref() {
            report::quote(&mut report.run, "rate", total.map(|rate| rate / 1e9), "Gflop/s");
        } else if let Some(count) = between(text, "Using ", " OpenMP threads") {
            report.run.threads = count.parse().ok();
        } else if text.contains("compiled with a debugging option") {
            report.factor("build", "debugging", line.number);
            report.run.remark("speed", "a debugging build is slower than an optimised one");
        } else if let Some((_, more)) = text.split_once("%R Mflop/s") {
            self.columns_after_rate = more.split_whitespace().count();
        } else if let Some((_, [name, mean])) = STAGE.captures(line.text).map(|found| found.extract()) {
            report.push(name, line.number, spread(None, real(mean), None));
        }
    }

    fn enter_stage(&mut self, name: &str, line: u64) {
        let known = self.report.part.timers.iter().position(|timer| timer.parent().is_none() && timer.name == name);
        // A stage that no rank entered is called `Unknown`, and has no events.
        let unused = self.stage.filter(|_| name == "Unknown");
        self.stage = known.or(unused).or_else(|| Some(self.report.push(name, line, Timer::default())));
    }

    fn event(&mut self, line: Line<'_>) -> Option<()> {
        let (_, [name, calls, max, ratio, flop, messages, bytes, reductions, rest]) =
            EVENT.captures(line.text)?.extract();
        let (calls, max, ratio) = (real(calls), real(max), real(ratio));
        let timer = Timer { parent: self.stage.into(), calls: calls.into(), ..spread(least(max, ratio), None, max) };
        let id = self.report.push(name, line.number, timer);
        // Percentages are three wide, and touch their neighbours in older versions.
        let percent = if rest.starts_with(" 100") { Some(100.0) } else { real(rest.get(..3)?.trim()) };
        let rate = rest.split_whitespace().nth_back(self.columns_after_rate).and_then(real);
        for (column, unit, value) in [
            ("max_over_min", Unit::Ratio, ratio.filter(|&ratio| ratio > 0.0)),
            ("mean_share", Unit::Share, percent.map(|percent| percent / 100.0)),
            ("max_flop", Unit::Count, real(flop)),
            ("messages", Unit::Count, real(messages)),
            ("mean_message", Unit::Bytes, real(bytes)),
            ("reductions", Unit::Count, real(reductions)),
            ("mflops", Unit::Plain, rate),
        ] {
            self.report.extra(id, column, unit, value);
        }
        self.events.push(Event { id, flop: real(flop)? });
        Some(())
    }
}

/// A ratio of 0 says that some rank took no time.
fn least(max: Option<f64>, ratio: Option<f64>) -> Option<f64> {
    max.zip(ratio).map(|(max, ratio)| if ratio > 0.0 { max / ratio } else { 0.0 })
}
