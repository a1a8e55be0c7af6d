//! Where one run's time goes.

pub(crate) mod coupled;
mod totals;

use itertools::Itertools;
use laggard_model::{Gap, Part, Run, Stat, Table, TimerId, Unit, units};
use laggard_page::{Answer, Block, TimeUnit};

use crate::export::{self, TimerRow};
use crate::statistics::descending;
use crate::{Error, Result, Selection, findings, pop};

pub struct Options {
    /// How many timers to put on the page.
    pub top: usize,
    pub timers: Selection,
    /// Levels of a tree, the roots being the first.
    pub depth: Option<usize>,
    /// The part to show instead of the main one.
    pub part: Option<String>,
    pub unit: TimeUnit,
}

impl Default for Options {
    fn default() -> Self {
        Self { top: 20, timers: Selection::default(), depth: None, part: None, unit: TimeUnit::default() }
    }
}

pub fn show(runs: &[Run], options: &Options) -> Result<Answer> {
    options.timers.check(runs)?;
    let mut answer = Answer::default();
    for run in runs {
        answer.title(&run.label);
        answer.report(findings::of_run(run, options.unit));
        answer.page.push(Block::Facts(facts(run, options.unit)));
        let part = match &options.part {
            Some(name) => Some(run.parts.iter().find(|part| part.name == name).ok_or_else(|| {
                let known = run.parts.iter().map(|part| &part.name).join(", ");
                Error(format!("{} has no part {name}; it has: {known}", run.label))
            })?),
            None => run.main(),
        };
        let rows = part.map(|part| chosen_rows(run, part, options)).unwrap_or_default();
        if options.timers.is_everything() && options.part.is_none() {
            coupled::display(run, options.unit, &mut answer);
        }
        match part {
            Some(part) => display_timers(part, &rows, options, &mut answer),
            // What a killed run left is all that there is to see.
            None => run.tables.iter().for_each(|table| answer.display(table.clone())),
        }
        answer.add_table(export::timer_table(&rows));
    }
    answer.add_table(export::run_table(runs));
    answer.add_table(export::component_table(runs));
    runs.iter().filter_map(|run| Some(totals::table(run, run.main()?))).for_each(|table| answer.add_table(table));
    let own_names = runs.iter().flat_map(|run| &run.tables).map(|table| &table.name).unique();
    answer.tables.extend(own_names.filter_map(|name| export::own_table(runs, name)));
    Ok(answer)
}

pub(crate) fn facts(run: &Run, unit: TimeUnit) -> Vec<(String, String)> {
    let counted = |count: Option<u32>, noun| count.map(|count| units::plural(count as usize, noun));
    let threads =
        counted(run.threads.filter(|&threads| threads > 1), "thread").map(|threads| format!("{threads} a rank"));
    let size = [counted(run.ranks, "rank"), threads, counted(run.nodes, "node")].into_iter().flatten().join(", ");
    let others = run.sources.len() - 1;
    let more_files = if others > 0 { format!(" and {}", units::plural(others, "more file")) } else { String::new() };
    let common = [
        ("source", Some(format!("{}{more_files} ({})", run.source(), run.format))),
        ("case", run.case.as_ref().map(|case| format!("{case} {}", run.arguments.as_deref().unwrap_or("")))),
        ("date", run.date.as_ref().map(|date| date.replace('T', " "))),
        ("size", Some(size).filter(|size| !size.is_empty())),
        ("elapsed", run.elapsed.map(|seconds| unit.format(seconds))),
        ("steps", run.steps.map(units::count)),
        ("state", (!run.complete).then(|| "incomplete".to_owned())),
        ("efficiency", pop::one_line(run)),
        ("parts", (run.parts.len() > 1).then(|| parts(run))),
    ];
    let common =
        common.into_iter().chain(coupled::facts(run, unit)).filter_map(|(label, text)| Some((label.to_owned(), text?)));
    let common = common.chain(run.factors.iter().map(|factor| (factor.name.to_string(), factor.value.to_string())));
    common.chain(run.remarks.iter().map(|(label, text)| (label.to_string(), text.clone()))).collect()
}

fn parts(run: &Run) -> String {
    let names = match &run.parts[..] {
        [first, second, _, _, .., last] => format!("{}, {} … {}", first.name, second.name, last.name),
        all => all.iter().map(|part| &part.name).join(", "),
    };
    names + " (see --part)"
}

/// The timers that the options ask for, largest first.
fn chosen_rows<'a>(run: &'a Run, part: &'a Part, options: &Options) -> Vec<TimerRow<'a>> {
    let is_shallow =
        |id| !part.structure.is_tree() || options.depth.is_none_or(|depth| part.ancestors(id).count() < depth);
    let rows =
        TimerRow::all_of(run, part).filter(|row| options.timers.allows(row.timer, &row.path) && is_shallow(row.id));
    rows.sorted_by(|a, b| descending(a.timer.time(Stat::Mean), b.timer.time(Stat::Mean))).collect()
}

fn display_timers(part: &Part, rows: &[TimerRow<'_>], options: &Options, answer: &mut Answer) {
    if rows.is_empty() {
        return answer.text("No timer matches. In --timer, * stands for any text, as in '*solve*'.");
    }
    let largest = rows.iter().take(options.top).map(|row| row.id);
    let shown: Vec<(usize, TimerId)> =
        if part.structure.is_tree() { as_tree(part, largest) } else { largest.map(|id| (0, id)).collect() };
    let run = rows[0].run;
    let shown = shown
        .into_iter()
        .map(|(depth, id)| (depth, TimerRow { run, part, id, timer: &part.timers[id], path: "".into() }));
    let shown = shown.collect_vec();
    let some_use_fewer_ranks = shown.iter().any(|(_, row)| row.timer.gap.is_none() && row.timer.ranks != run.ranks);
    let is_all_partial = shown.iter().all(|(_, row)| row.timer.gap.is_some());
    let marks = |row: &TimerRow<'_>| {
        let (gap, shared) = (row.timer.gap, row.timer.shared);
        let marks = [
            (gap == Some(Gap::SomeCalls), " +"),
            (gap == Some(Gap::SomeRanks) && !is_all_partial, " ~"),
            (shared, " *"),
        ];
        marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark).collect::<String>()
    };
    answer.display(
        Table::of("timers", &shown)
            .text("timer", |(depth, row)| format!("{}{}{}", "  ".repeat(*depth), row.timer.name, marks(row)))
            .real("share", Unit::Share, |(_, row)| row.share())
            .real("calls", Unit::Count, |(_, row)| row.timer.calls)
            .seconds("min", |(_, row)| row.timer.min)
            .optional()
            .seconds("mean", |(_, row)| row.timer.mean)
            .seconds("max", |(_, row)| row.timer.max)
            .real("max/mean", Unit::Ratio, |(_, row)| row.timer.imbalance())
            .integer("ranks", |(_, row)| row.timer.ranks.filter(|_| some_use_fewer_ranks))
            .optional()
            .seconds("self", |(_, row)| row.timer.exclusive)
            .optional()
            .integer("max rank", |(_, row)| row.timer.max_rank)
            .optional()
            .build(),
    );
    let legend = [
        (" +", "+ lacks some of its calls."),
        (" ~", "~ is from the ranks that reported it, not from all."),
        (" *", "* has several callers, and the time of all."),
    ];
    let used =
        legend.iter().filter(|(mark, _)| shown.iter().any(|(_, row)| marks(row).contains(mark))).map(|(_, text)| *text);
    let overlap = (!part.structure.siblings_add_up()).then_some("Timers nest, so rows do not add up.");
    let partial = (is_all_partial && shown.iter().any(|(_, row)| row.timer.gap == Some(Gap::SomeRanks)))
        .then_some("Times are from the ranks that reported them, not from all.");
    let more = format!("{} more with --top.", rows.len().saturating_sub(options.top));
    let small_print =
        overlap.into_iter().chain(partial).chain(used).chain((rows.len() > options.top).then_some(&*more)).join(" ");
    if !small_print.is_empty() {
        answer.note(small_print);
    }
}

/// The largest `most` timers, for a page that can sort and search them.
pub(crate) fn full_table(run: &Run, part: &Part, most: usize) -> Table {
    let rows = chosen_rows(run, part, &Options::default());
    Table::of("timers", &rows[..rows.len().min(most)])
        .text("timer", |row| row.timer.name.clone())
        .real("share", Unit::Share, TimerRow::share)
        .real("calls", Unit::Count, |row| row.timer.calls)
        .seconds("min", |row| row.timer.min)
        .seconds("mean", |row| row.timer.mean)
        .seconds("max", |row| row.timer.max)
        .seconds("self", |row| row.timer.exclusive)
        .real("max/mean", Unit::Ratio, |row| row.timer.imbalance())
        .integer("ranks", |row| row.timer.ranks)
        .maybe_text("inside", |row| Some(part.timers[row.timer.parent?].name.clone()))
        .maybe_text("covers only", |row| row.timer.gap.map(Gap::name))
        .build()
}

/// The `wanted` timers and those around them, as depth and timer, larger siblings first.
fn as_tree(part: &Part, wanted: impl Iterator<Item = TimerId>) -> Vec<(usize, TimerId)> {
    let mut is_shown = vec![false; part.timers.len()];
    wanted.flat_map(|id| part.ancestors(id).chain([id])).for_each(|id| is_shown[id] = true);
    let time = |id: &TimerId| part.timers[*id].time(Stat::Mean);
    let smallest_first = |ids: Vec<TimerId>| {
        ids.into_iter().filter(|&id| is_shown[id]).sorted_by(|a, b| descending(time(a), time(b))).rev()
    };
    let mut children = part.children();
    let roots = (0..part.timers.len()).filter(|&id| part.timers[id].parent.is_none()).collect();
    let (mut pending, mut shown) = (smallest_first(roots).map(|id| (0, id)).collect_vec(), Vec::new());
    while let Some((depth, id)) = pending.pop() {
        shown.push((depth, id));
        pending.extend(smallest_first(std::mem::take(&mut children[id])).map(|child| (depth + 1, child)));
    }
    shown
}
