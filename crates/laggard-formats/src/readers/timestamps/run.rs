//! Runs a recipe over a run's logs, and puts the result in the model.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use laggard_model::{Diagnostic, Gap, Name, Part, RecipeText, Run, Stat, TimelineCell, Timer};
use rayon::prelude::*;

use super::log::Logs;
use super::recipe::{Recipe, RecipeChoice};
use super::records::{Plan, Records};
use super::tables::RecordTable;
use super::tree::{self, Crossing, Manner, Nested, ROOT, Tree};
use super::{infer, summary, tables, timeline};
use crate::Options;

pub fn fill(run: &mut Run, logs: &Arc<Logs>, options: &Options, diagnostics: &mut Vec<Diagnostic>) {
    let recipe = choose(run, logs, &options.recipe, diagnostics);
    let plan = Plan::new(logs, &recipe);
    let mut manner =
        Manner { flat: false, keep_spans: options.wants("intervals") || options.wants(TimelineCell::TABLE) };
    let (mut records, mut ranks) = loop {
        match apply(&plan, options, manner) {
            Ok(found) => break found,
            Err(Crossing(phases)) => {
                let [first, second] = phases.map(|phase| &plan.phases[phase].name);
                let text =
                    format!("{second} starts inside {first} and ends after it, so phases are listed without nesting");
                diagnostics.push(Diagnostic::note(text));
                manner.flat = true;
            }
        }
    };
    for records in &mut records {
        run.complete &= records.faults.is_empty();
        diagnostics.append(&mut records.faults);
    }
    let tree = Tree::merge(&mut ranks, &records);
    let mut part = summary::part(&plan, &tree, &ranks, &records, manner.flat);
    let has_all_ranks = run.ranks == u32::try_from(logs.ranks.len()).ok();
    part.timers.iter_mut().for_each(if has_all_ranks { Timer::summarise_samples } else { Timer::summarise_some_ranks });
    if !manner.flat {
        part.derive_exclusive_times();
        // A lost occurrence is in the time of the phases inside it and around it, and not in its own.
        for id in part.timers.iter().positions(|timer| timer.gap == Some(Gap::SomeCalls)).collect_vec() {
            for id in [id].into_iter().chain(part.timers[id].parent()) {
                part.timers[id].exclusive = None.into();
            }
        }
    }
    run.elapsed = part.timers[ROOT].time(Stat::Max);
    run.tables.push(summary::table(&part, &tree, &ranks));
    add_wanted_tables(run, logs, &recipe, options, &part, records, &ranks);
    if run.elapsed.is_some() {
        run.parts.push(part);
    } else {
        run.complete = false;
        diagnostics.push(Diagnostic::warning("no rank has a later row than its first, so no time is known"));
    }
}

fn choose<'a>(
    run: &mut Run,
    logs: &Logs,
    choice: &'a RecipeChoice,
    diagnostics: &mut Vec<Diagnostic>,
) -> Cow<'a, Recipe> {
    let (recipe, how) = match (choice, Recipe::recognise(&logs.names)) {
        (RecipeChoice::Given(recipe), _) => {
            let unseen = recipe.steps().unique().filter(|step| !logs.names.contains(step)).join(", ");
            if !unseen.is_empty() {
                diagnostics.push(Diagnostic::warning(format!("no rank has these steps of the recipe: {unseen}")));
            }
            (Cow::Borrowed(recipe), "given")
        }
        (RecipeChoice::Automatic, Some(recipe)) => (Cow::Borrowed(recipe), "picked by its steps (see --recipe)"),
        _ => {
            let recipe = infer::infer(logs);
            if let Some(sign) = infer::sign_of_a_cut(logs, &recipe) {
                run.complete = false;
                diagnostics.push(sign);
            }
            (Cow::Owned(recipe), "inferred from the steps (see laggard phases --print-recipe)")
        }
    };
    run.case = recipe.name.as_ref().map(Name::to_string);
    run.remark("recipe", recipe.name.as_deref().into_iter().chain([how]).join(", "));
    recipe
}

/// Every rank's records and phases. Only the records of wanted tables are kept.
fn apply(plan: &Plan<'_>, options: &Options, manner: Manner) -> Result<(Vec<Records>, Vec<Nested>), Crossing> {
    let of_rank = |log| {
        let mut records = plan.records(log);
        let nested = tree::nest(plan, log, &records, manner)?;
        for (rows, table) in records.rows.iter_mut().zip(&plan.recipe.tables) {
            if !options.wants(&table.name) {
                *rows = Vec::new();
            }
        }
        Ok((records, nested))
    };
    // Collected in two steps, so that the crossing that is reported does not depend on the threads.
    plan.logs.ranks.par_iter().map(of_rank).collect::<Vec<_>>().into_iter().collect()
}

fn add_wanted_tables(
    run: &mut Run,
    logs: &Arc<Logs>,
    recipe: &Recipe,
    options: &Options,
    part: &Part,
    mut records: Vec<Records>,
    ranks: &[Nested],
) {
    let of_recipe = recipe.tables.iter().map(|table| &*table.name);
    let common = ["rank", "raw", "intervals", TimelineCell::TABLE, RecipeText::TABLE];
    let names = of_recipe.chain(common).map(Name::from).collect_vec();
    run.remark("tables", names.join(", "));
    // Empty tables are kept: they are the answer where a step never occurs.
    for (at, name) in names.iter().enumerate().filter(|(_, name)| options.wants(name)) {
        let mut add_long = |table: RecordTable| match options.in_pieces {
            true => run.long_tables.push(table.in_pieces()),
            false => run.tables.push(table.whole()),
        };
        match (recipe.tables.get(at), name.as_str()) {
            (Some(sequence), _) => {
                let rows = records.iter_mut().map(|records| std::mem::take(&mut records.rows[at])).collect();
                add_long(RecordTable::of_records(logs, sequence, rows));
            }
            (_, "raw") => add_long(RecordTable::raw(logs)),
            (_, "rank") => run.tables.push(RecordTable::once_per_rank(logs).whole()),
            (_, "intervals") => run.tables.push(tables::intervals(logs, part, ranks)),
            (_, TimelineCell::TABLE) => run.tables.push(timeline::table(logs, part, ranks)),
            _ => run.tables.push(RecipeText(&recipe.to_string()).table()),
        }
    }
    run.tables_on_request = names;
}
