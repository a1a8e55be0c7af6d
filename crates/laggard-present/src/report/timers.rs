//! A run's timers as a table that a reader sorts and searches, as bars, and as a tree.

use itertools::Itertools;
use laggard_analysis::measures::call_tree;
use laggard_analysis::show::Profile;
use laggard_model::statistics::descending;
use laggard_model::tables::TimerRow;
use laggard_model::{CallNode, Gap, Kind, Part, Run, Stat, Table, Timer, Unit, units};
use laggard_page::{Bar, Bars, Block, Branch, Chart, Element, Meaning};

use super::draft::{self, Draft};
use super::titles;
use crate::{ShortNames, Style, findings, show, words};

/// The heading of the column that has the names which another has shortened.
pub const WHOLE_NAME: &str = "whole name";
const MOST_BARS: usize = 10;
/// Of a run's parts besides the first.
const MOST_PARTS: usize = 8;

fn weight(row: &TimerRow<'_>) -> f64 {
    row.part.weight(row.timer, row.run.ranks)
}

/// Such as `on 8 ranks`, for a timer that not all ranks run.
fn on_ranks(row: &TimerRow<'_>) -> Option<String> {
    words::counted(row.timer.ranks().filter(|_| weight(row) < 1.0), "rank").map(|ranks| format!("on {ranks}"))
}

fn table(rows: &[&TimerRow<'_>], names: &ShortNames) -> Table {
    let some_use_fewer = rows.iter().any(|row| weight(row) < 1.0 && !row.part.is_gpu_profile());
    let has_clocks = !rows.iter().map(|row| row.timer.gauge.clock()).all_equal();
    let is_all_partial = rows.iter().all(|row| row.timer.gap == Some(Gap::SomeRanks));
    Table::of("timers", rows)
        .text("timer", |row| names.of(&row.timer.name))
        .real(if some_use_fewer { "of its ranks' time" } else { "share" }, Unit::Share, |row| row.share())
        .real(words::OF_ALL_RANKS, Unit::Share, |row| Some(row.share().filter(|_| some_use_fewer)? * weight(row)))
        .real("calls", Unit::Count, |row| row.timer.calls())
        .seconds("min", |row| row.timer.min())
        .seconds("mean", |row| row.timer.mean())
        .seconds("max", |row| row.timer.max())
        .seconds("self", |row| row.timer.exclusive())
        .real("max/mean", Unit::Ratio, |row| row.timer.imbalance())
        .integer("ranks", |row| row.timer.ranks().filter(|_| some_use_fewer))
        .maybe_text("inside", |row| Some(names.of(&row.part.timers[row.timer.parent()?].name)))
        .maybe_text("covers only", |row| row.timer.gap.filter(|_| !is_all_partial).map(Gap::name))
        .maybe_text("clock", |row| has_clocks.then(|| row.timer.gauge.clock().name()))
        .maybe_text(WHOLE_NAME, |row| Some(&*row.timer.name).filter(|&name| name != names.of(name)))
        .build()
}

/// The first `most` of `rows`, and any that `is_named`.
fn list(rows: &[TimerRow<'_>], most: usize, is_named: impl Fn(&Timer) -> bool, names: &ShortNames, draft: &mut Draft) {
    let shown = rows.iter().enumerate().filter(|(at, row)| *at < most || is_named(row.timer)).map(|(_, row)| row);
    let (shown, style) = (shown.collect_vec(), draft.style);
    let timers = shown.iter().map(|row| row.timer).collect_vec();
    let legend = [
        (shown.iter().any(|row| weight(row) < 1.0), "A timer's times are of the ranks that run it."),
        (
            timers.iter().any(|it| it.shared),
            "A timer with several callers is inside one of them, with the time of all.",
        ),
    ];
    let legend = legend.into_iter().filter_map(|(applies, text)| applies.then_some(text));
    let more = (rows.len() > shown.len()).then(|| {
        format!(
            "These are the largest {} of {} timers. The others are left out, to keep this file small.",
            shown.len(),
            rows.len()
        )
    });
    draft.note([more]).push([Element::Listing(draft::listing(table(&shown, names)))]);
    draft.note(show::timers::small_print(rows[0].part, &timers, legend, style));
}

/// The sections of the timers and of their tree.
pub fn describe(Profile { run, timers, findings, .. }: &Profile<'_>, names: &ShortNames, draft: &mut Draft) {
    let room = draft.room;
    if timers.is_empty() {
        return draft.lacks("Timers and call tree", "It has no timers.");
    }
    let named = findings.iter().flat_map(|found| found.timer.into_iter().chain(found.evidence.first().copied()));
    let is_named = |timer: &Timer| named.clone().any(|other| std::ptr::eq(timer, other));
    list(timers, room.rows, is_named, names, draft.open(titles::TIMERS));
    let others = run.parts[1..].iter().filter(|part| !part.timers.is_empty()).collect_vec();
    let (shown, left_out) = others.split_at(others.len().min(if room.is_ample { MOST_PARTS } else { 0 }));
    for part in shown {
        let rows = TimerRow::all_of(run, part)
            .sorted_by(|a, b| descending(a.timer.time(Stat::Mean), b.timer.time(Stat::Mean)));
        draft.block(Block::Heading(format!("In its part “{}”", part.name)));
        list(&rows.collect_vec(), room.lesser_rows(), |_| false, names, draft);
    }
    let left_out = words::list(left_out.iter().map(|part| &part.name));
    draft.note([(!left_out.is_empty()).then(|| format!("Left out, to keep this file small: its parts {left_out}."))]);
    match run.parts.iter().take(2).find(|part| part.structure.siblings_add_up() && !part.timers.is_empty()) {
        Some(part) => tree(run, part, draft),
        None => draft.lacks(titles::TREE, "Its report does not say how its timers divide the time among them."),
    }
}

fn tree(run: &Run, part: &Part, draft: &mut Draft) {
    let (nodes, most) =
        (call_tree::of(run, part).nodes, if draft.room.is_ample { draft.room.rows } else { draft.room.rows / 2 });
    let branches = branches(run, part, &nodes, most, draft.style);
    let is_main = run.main().is_some_and(|main| std::ptr::eq(main, part));
    let more = (nodes.iter().filter(|node| node.seconds > 0.0).count() > most)
        .then(|| format!("It has the largest {} of {} timers, to keep this file small.", branches.len(), nodes.len()));
    let basis = "A bar's width is its share of all ranks' time, so a timer that few ranks run is narrow.";
    let of_part = (!is_main).then(|| format!("These are the timers of its part “{}”.", part.name));
    draft.open(titles::TREE).block(Block::Text(words::paragraph([of_part, Some(basis.to_owned()), more])));
    draft.push([Element::Tree(branches)]);
}

/// Leaves out the smallest nodes, with all inside them. Larger siblings are further left.
fn branches(run: &Run, part: &Part, nodes: &[CallNode], most: usize, style: Style) -> Vec<Branch> {
    let least = nodes.iter().map(|node| node.seconds).k_largest_by(most, f64::total_cmp).last().unwrap_or(0.0);
    let mut children = (0..nodes.len()).into_group_map_by(|&at| nodes[at].parent);
    // A node, its position among the branches, and its extent.
    let mut pending = std::collections::VecDeque::from([(None::<usize>, None, 0.0, 1.0)]);
    let mut branches = Vec::new();
    while let Some((node, parent, mut start, width)) = pending.pop_front() {
        let inner = children.remove(&node).unwrap_or_default();
        // Children on different ranks, or with other callers, can add up to more than their parent.
        let sum: f64 = inner.iter().map(|&at| nodes[at].seconds).sum();
        let scale = width / node.map_or(sum, |at| sum.max(nodes[at].seconds));
        let kept = inner.into_iter().filter(|&at| nodes[at].seconds >= least && nodes[at].seconds > 0.0);
        for at in kept.sorted_by(|&a, &b| nodes[b].seconds.total_cmp(&nodes[a].seconds)).take(most - branches.len()) {
            let (id, width) = (nodes[at].timer, nodes[at].seconds * scale);
            let row = TimerRow { run, part, id, timer: &part.timers[id], path: "".into() };
            pending.push_back((Some(at), Some(branches.len()), start, width));
            branches.push(Branch {
                name: nodes[at].name.to_string(),
                parent,
                start,
                width,
                meaning: meaning(&row, style),
            });
            start += width;
        }
    }
    branches
}

/// The same numbers as its row of the table has.
fn meaning(row: &TimerRow<'_>, style: Style) -> String {
    let time = row.timer.time(Stat::Mean).or(row.timer.exclusive()).map_or(String::new(), |time| style.time(time));
    let share = row.share().filter(|_| row.part.group_of(row.id).is_none());
    let share = share.map(|share| format!(", {} {}", units::percent(share * weight(row)), words::OF_ALL_RANKS));
    words::paragraph([Some(format!("mean {time}")), on_ranks(row)]) + &share.unwrap_or_default()
}

/// Where the time goes: by each timer's own time where all have one, else by their means.
pub fn largest(Profile { run, part, timers, .. }: &Profile<'_>, style: Style) -> Option<Chart> {
    let (part, measured) = ((*part)?, part.and_then(Part::measured).unwrap_or(0));
    let is_own = timers.iter().all(|row| row.timer.exclusive().is_some());
    let is_listed = |row: &&TimerRow<'_>| {
        let is_around = [part.whole, part.run_phase].contains(&Some(row.id)) || row.timer.kind == Kind::Umbrella;
        part.group_of(row.id).is_none_or(|group| group == measured && group != row.id) && (is_own || !is_around)
    };
    let time = |timer: &Timer| if is_own { timer.exclusive() } else { timer.time(Stat::Mean) }.filter(|&it| it > 0.0);
    let timed = timers.iter().filter(is_listed).filter_map(|row| Some((row, time(row.timer)?)));
    let bars = timed.k_smallest_by(MOST_BARS, |a, b| b.1.total_cmp(&a.1)).map(|(row, time)| {
        let (timer, text) = (row.timer, words::paragraph([Some(style.time(time)), on_ranks(row)]));
        let meaning = Meaning { text, link: Some(findings::place_of_timer(run, Some(timer))) };
        Bar { name: timer.name.to_string(), length: time, meaning }
    });
    let title = match () {
        () if is_own => "The largest timers, by their mean time less the timers inside them",
        () if part.is_gpu_profile() => "The largest kernels, by their time on the GPU",
        () => "The largest timers, by their mean time; one can be inside another",
    };
    let bars = Some(bars.collect_vec()).filter(|bars| !bars.is_empty())?;
    Some(Chart::Bars(Bars { title: title.to_owned(), bars, ..Bars::default() }))
}
