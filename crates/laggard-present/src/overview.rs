//! A list of the runs that were found, for when no one question is the obvious one.

use laggard_analysis::findings::Finding;
use laggard_analysis::overview::Contents;
use laggard_model::{Run, Table, tables, units};
use laggard_page::{Answer, Block};

use crate::{Style, findings, words};

const MOST_LISTED: usize = 30;

pub fn answer(runs: &[Run], contents: &Contents, found: &[Finding<'_>], style: Style) -> Answer {
    let mut answer = Answer::default();
    answer.title(units::plural(runs.len(), "run"));
    findings::list_by_run(found, style, &mut answer);
    answer.display(
        Table::of("runs", &runs[..runs.len().min(MOST_LISTED)])
            .text("run", |run| &run.label)
            .text("format", |run| run.format.clone())
            .integer("ranks", |run| run.ranks)
            .seconds("elapsed", |run| run.elapsed)
            .maybe_text("state", |run| (!run.complete).then_some("incomplete"))
            .maybe_text("case", |run| {
                Some(format!("{} {}", run.case.as_ref()?, run.arguments.as_deref().unwrap_or("")))
            })
            .optional()
            .build(),
    );
    answer.note(words::paragraph([words::more(runs.len(), MOST_LISTED, "--table runs")]));
    answer.heading("Worth trying");
    answer.page.push(Block::Facts(suggestions(contents)));
    answer.add_table(tables::run_table(runs));
    answer
}

fn suggestions(contents: &Contents) -> Vec<(String, String)> {
    let commands = [
        (true, "show FILE", "where one run's time goes"),
        (contents.series > 0, "scale PATH", "how each case scales"),
        (contents.has_mpi_time, "pop PATH", "load balance and communication"),
        (true, "diff OLD NEW", "what changed between two runs"),
        (contents.has_history, "trend PATH", "steps and drift over time"),
        (contents.has_mpi_time, "ranks FILE", "which ranks hold the others up"),
        (contents.has_io, "io PATH", "the time that each job lost to I/O"),
        (true, "report PATH", "all that applies, as one HTML page"),
        (true, "export PATH", "every timer, as CSV"),
    ];
    let worthwhile = commands.into_iter().filter(|(applies, ..)| *applies);
    worthwhile.map(|(_, command, answer)| (format!("laggard {command}"), answer.to_owned())).collect()
}
