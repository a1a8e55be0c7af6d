//! Runs a recipe over a run's logs, and puts the result in the model.

use std::borrow::Cow;

use itertools::Itertools;
use laggard_model::{Diagnostic, Gap, Name, Part, RecipeText, Run, Stat, Table, TimelineCell, Timer};
use rayon::prelude::*;

use super::log::Logs;
use super::recipe::{Recipe, RecipeChoice};
use super::records::{Plan, Records};
use super::tree::{self, Crossing, Manner, Nested, ROOT, Tree};
use super::{infer, summary, tables, timeline};
use crate::Options;

pub fn fill(run: &mut Run, logs: &Logs, options: &Options, diagnostics: &mut Vec<Diagnostic>) {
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
    add_wanted_tables(run, &plan, options, &part, &records, &ranks);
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
    plan: &Plan<'_>,
    options: &Options,
    part: &Part,
    records: &[Records],
    ranks: &[Nested],
) {
    let (logs, recipe) = (plan.logs, plan.recipe);
    let common: [(&str, &dyn Fn() -> Table); 5] = [
        ("rank", &|| tables::once_per_rank(logs)),
        ("raw", &|| tables::raw(logs)),
        ("intervals", &|| tables::intervals(logs, part, ranks)),
        (TimelineCell::TABLE, &|| timeline::table(logs, part, ranks)),
        (RecipeText::TABLE, &|| RecipeText(&recipe.to_string()).table()),
    ];
    let names = recipe.tables.iter().map(|table| &*table.name);
    run.tables_on_request = names.clone().chain(common.map(|(name, _)| name)).map(Name::from).collect();
    run.remark("tables", run.tables_on_request.join(", "));
    // Empty tables are kept: they are the answer where a step never occurs.
    run.tables
        .extend(names.positions(|name| options.wants(name)).map(|table| tables::of_records(plan, table, records)));
    run.tables.extend(common.iter().filter(|(name, _)| options.wants(name)).map(|(_, make)| make()));
}
