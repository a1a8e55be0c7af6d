//! A list of the runs that were found, for when no one question is the obvious one.

use laggard_model::{Run, Table, units};
use laggard_page::{Answer, TimeUnit};
use rayon::prelude::*;

use crate::{export, findings};

const MOST_LISTED: usize = 30;

/// `suggestions` are commands with what each would tell.
pub fn list(runs: &[Run], suggestions: Vec<(String, String)>, unit: TimeUnit) -> Answer {
    let mut answer = Answer::default();
    answer.title(units::plural(runs.len(), "run"));
    let found: Vec<_> = runs.par_iter().flat_map_iter(|run| findings::of_run(run, unit).into_iter().take(1)).collect();
    answer.report(findings::largest(found.into_iter()));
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
    if runs.len() > MOST_LISTED {
        answer.note(format!("{} more; --table runs lists all.", runs.len() - MOST_LISTED));
    }
    answer.heading("Worth trying");
    answer.page.push(laggard_page::Block::Facts(suggestions));
    answer.add_table(export::run_table(runs));
    answer
}
