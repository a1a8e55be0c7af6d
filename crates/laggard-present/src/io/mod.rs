//! What I/O costs a run: by layer, file and file system, or for many runs, a row each.

mod details;
mod tables;

use itertools::Itertools;
use laggard_analysis::io::IoReport;
use laggard_analysis::measures::io::{self, Cost};
use laggard_model::statistics::descending;
use laggard_model::{IoLayer, Run, Table, Unit, units};
use laggard_page::Answer;

use crate::findings::{self, Placing};
use crate::{Style, words};

const FILES_SHOWN: usize = 10;
const JOBS_SHOWN: usize = 30;

/// How many of each layer's files the page needs.
pub fn files_shown(style: Style) -> usize {
    style.top.unwrap_or(FILES_SHOWN)
}

pub fn answer(report: &IoReport<'_>, style: Style) -> Answer {
    Answer { tables: tables::all(report), ..page(report, findings::list, style) }
}

pub(crate) fn page(report: &IoReport<'_>, place: Placing, style: Style) -> Answer {
    let mut answer = Answer::default();
    if let [(run, cost)] = report.jobs[..] {
        answer.title(&run.label);
        answer.text(headline(run, cost, style));
        place(&report.findings, style, &mut answer);
        one_job(run, style, &mut answer);
    } else {
        answer.title(format!(
            "{}, by the time that the slowest rank spent in I/O",
            units::plural(report.jobs.len(), "job")
        ));
        findings::list_by_run(&report.findings, style, &mut answer);
        many_jobs(report, style, &mut answer);
    }
    answer
}

pub(crate) fn headline(run: &Run, cost: Option<Cost<'_>>, style: Style) -> String {
    let cost = match (cost, io::layers(run)) {
        (_, []) => return if run.complete { "No I/O was recorded." } else { "No I/O could be read." }.to_owned(),
        (None, _) => return "The time in I/O is unknown.".to_owned(),
        (Some(cost), _) => cost,
    };
    let who = cost.rank.map_or("The slowest rank".to_owned(), |rank| format!("The slowest rank, {rank},"));
    let bound = if io::is_partial(run) { "at least" } else { "about" };
    let of_run = match (cost.share, run.elapsed.map(|elapsed| style.time(elapsed))) {
        (Some(share), Some(elapsed)) => format!(": {} of the {elapsed} run", units::percent(share)),
        (None, Some(elapsed)) => {
            format!(". That is more than the {elapsed} run, so threads or files were busy at the same time")
        }
        _ => String::new(),
    };
    format!("{who} spent {bound} {} in I/O, mostly in {}{of_run}.", style.time(cost.seconds), cost.layer.name)
}

fn many_jobs(report: &IoReport<'_>, style: Style, answer: &mut Answer) {
    let seconds = |cost: Option<Cost<'_>>| cost.map(|cost| cost.seconds);
    let longest = report.jobs.iter().sorted_by(|a, b| descending(seconds(a.1), seconds(b.1)));
    let shown = &longest.take(style.top.unwrap_or(JOBS_SHOWN)).collect_vec();
    answer.display(
        Table::of("jobs", shown)
            .text("run", |(run, _)| &run.label)
            .integer("ranks", |(run, _)| run.ranks)
            .seconds("elapsed", |(run, _)| run.elapsed)
            .seconds("I/O", |(_, cost)| cost.map(|cost| cost.seconds))
            .real("share", Unit::Share, |(_, cost)| cost.and_then(|cost| cost.share))
            .real("bytes", Unit::Bytes, |(run, _)| io::stored_bytes(run).map(|bytes| bytes as f64))
            .maybe_text("layer", |(_, cost)| cost.map(|cost| cost.layer.name.clone()))
            .optional()
            .maybe_text("state", |(run, _)| {
                let partial = io::is_partial(run).then_some("partial");
                if run.complete { partial } else { Some("incomplete") }
            })
            .maybe_text("case", |(run, _)| run.case.as_ref())
            .optional()
            .build(),
    );
    answer.note(words::paragraph([style.more(report.jobs.len(), shown.len(), "--top or --table jobs")]));
}

fn one_job(run: &Run, style: Style, answer: &mut Answer) {
    let layers = io::layers(run);
    if layers.is_empty() {
        return;
    }
    let share =
        |layer: &IoLayer, part: usize| layer.sums?.seconds().map(|parts| parts[part] / parts.iter().sum::<f64>());
    answer.display(
        Table::of("modules", layers)
            .text("layer", |layer| format!("{}{}", layer.name, if layer.partial { " +" } else { "" }))
            .real("bytes", Unit::Bytes, |layer| layer.bytes.map(|bytes| bytes as f64))
            .seconds("time", io::time)
            .real("MiB/s", Unit::Plain, |layer| Some(io::rate(layer)? / f64::from(1 << 20)))
            .real("read", Unit::Share, |layer| share(layer, 0))
            .real("write", Unit::Share, |layer| share(layer, 1))
            .real("metadata", Unit::Share, |layer| share(layer, 2))
            .real("bytes read", Unit::Bytes, |layer| layer.sums.map(|sums| sums.read.bytes as f64))
            .optional()
            .real("written", Unit::Bytes, |layer| layer.sums.map(|sums| sums.write.bytes as f64))
            .optional()
            .integer("files", |layer| Some(layer.classes.first()?.files))
            .optional()
            .build(),
    );
    let partial = if io::is_partial(run) { " + lacks some records." } else { "" };
    answer.note(format!(
        "Time is the slowest rank's; read, write and metadata divide the time of all ranks. Layers overlap one \
         another and MPI time: do not add them.{partial}"
    ));
    details::describe(layers, style, answer);
}
