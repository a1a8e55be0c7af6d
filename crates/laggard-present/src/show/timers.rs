//! A run's timers on a page.

use itertools::Itertools;
use laggard_model::statistics::descending;
use laggard_model::tables::TimerRow;
use laggard_model::{Clock, Gap, Part, Stat, Structure, Table, Timer, TimerId, Unit};
use laggard_page::Answer;

use crate::{Style, short_names, words};

const TIMERS_SHOWN: usize = 20;
const KERNELS_TO_A_CALL: usize = 3;
/// In a deep tree the largest timers are only the way to where the time is spent. So many of those places are added.
const MOST_HOT_SPOTS: usize = 3;
/// Of the largest timer.
const HOT: f64 = 0.05;
/// Levels. A deeper tree has one blank a level, and past the second number its levels are numbered instead.
const DEEP: (usize, usize) = (10, 20);

/// `rows` are the largest first.
pub fn describe(part: &Part, rows: &[TimerRow<'_>], style: Style, answer: &mut Answer) {
    if rows.is_empty() {
        return answer.text("No timer matches. In --timer, * stands for any text, as in '*solve*'.");
    }
    let top = style.top.unwrap_or(TIMERS_SHOWN);
    let largest = if part.is_gpu_profile() {
        of_each_group(part, rows, top)
    } else {
        rows.iter().take(top).map(|row| row.id).collect()
    };
    let hot = (style.top.is_none() && !part.is_gpu_profile()).then(|| hot_spots(rows));
    let shown: Vec<(usize, TimerId)> = if part.structure.is_tree() {
        as_tree(part, largest.into_iter().chain(hot.into_iter().flatten()))
    } else {
        largest.into_iter().map(|id| (0, id)).collect()
    };
    let run = rows[0].run;
    let shown = shown
        .into_iter()
        .map(|(depth, id)| (depth, TimerRow { run, part, id, timer: &part.timers[id], path: "".into() }));
    let shown = shown.collect_vec();
    let is_deep = shown.iter().any(|(depth, _)| *depth > DEEP.0);
    let indent = |depth: usize| match depth {
        _ if !is_deep => "  ".repeat(depth),
        _ if depth <= DEEP.1 => " ".repeat(depth),
        _ => format!("{depth:>width$} ", width = DEEP.1),
    };
    let some_use_fewer_ranks = shown.iter().any(|(_, row)| row.timer.gap.is_none() && row.timer.ranks() != run.ranks);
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
            .text("timer", |(depth, row)| format!("{}{}{}", indent(*depth), row.timer.name, marks(row)))
            .real("share", Unit::Share, |(_, row)| row.share())
            .real("calls", Unit::Count, |(_, row)| row.timer.calls())
            .seconds("min", |(_, row)| row.timer.min())
            .optional()
            .seconds("mean", |(_, row)| row.timer.mean())
            .seconds("max", |(_, row)| row.timer.max())
            .real("max/mean", Unit::Ratio, |(_, row)| row.timer.imbalance())
            .integer("ranks", |(_, row)| row.timer.ranks().filter(|_| some_use_fewer_ranks))
            .optional()
            .seconds("self", |(_, row)| row.timer.exclusive())
            .optional()
            .integer("max rank", |(_, row)| row.timer.max_rank())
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
    let timers = shown.iter().map(|(_, row)| row.timer).collect_vec();
    let more = style.more(rows.len(), shown.len(), "--top");
    answer.note(words::paragraph(small_print(part, &timers, used, style).chain([more])));
}

/// How to read the `timers` of a part. `legend` explains the marks on their names.
pub(crate) fn small_print<'t>(
    part: &Part,
    timers: &[&Timer],
    legend: impl Iterator<Item = &'t str>,
    style: Style,
) -> impl Iterator<Item = Option<String>> {
    let overlap = (!part.structure.siblings_add_up()).then_some("Timers nest, so rows do not add up.");
    let gaps = || timers.iter().map(|timer| timer.gap);
    let partial = (gaps().all(|gap| gap.is_some()) && gaps().contains(&Some(Gap::SomeRanks)))
        .then_some("Times are from the ranks that reported them, not from all.");
    let groups = (part.structure == Structure::SideBySide).then(|| groups(part, timers, style));
    let clocks = groups.into_iter().chain((!part.is_gpu_profile()).then(|| clocks(timers, style))).flatten();
    overlap.into_iter().chain(partial).chain(legend).map(|text| Some(text.to_owned())).chain(clocks)
}

/// The timers with the most time of their own.
fn hot_spots(rows: &[TimerRow<'_>]) -> Vec<TimerId> {
    let least = rows[0].timer.time(Stat::Mean).map(|most| HOT * most);
    let hot = rows.iter().filter(|row| row.timer.exclusive() > least);
    let hot = hot.k_smallest_by(MOST_HOT_SPOTS, |a, b| descending(a.timer.exclusive(), b.timer.exclusive()));
    hot.map(|row| row.id).collect()
}

/// The largest `top` rows and their groups. The kernels get most places, since a host's waits would crowd them out.
fn of_each_group(part: &Part, rows: &[TimerRow<'_>], top: usize) -> Vec<TimerId> {
    let (roots, members): (Vec<_>, Vec<_>) =
        rows.iter().map(|row| row.id).partition(|&id| part.group_of(id) == Some(id));
    let by_group = members.into_iter().into_group_map_by(|&id| part.group_of(id)).into_iter();
    let in_turn = by_group.flat_map(|(group, ids)| {
        let pace = if group == part.run_phase { 1 } else { KERNELS_TO_A_CALL };
        ids.into_iter().enumerate().map(move |(place, id)| (place * pace, group, id))
    });
    in_turn.k_smallest(top).map(|(.., id)| id).chain(roots).collect()
}

/// How to read the `timers` of a part whose groups run side by side.
fn groups(part: &Part, timers: &[&Timer], style: Style) -> Vec<Option<String>> {
    let roots = part.timers.iter().filter(|timer| timer.parent().is_none()).collect_vec();
    let on_gpu = roots.iter().filter(|root| root.gauge.clock() == Clock::Device).map(|root| &root.name).collect_vec();
    let sums = match roots.len() {
        1 => words::when(part.is_gpu_profile(), "Shares are of the sum, which is no elapsed time."),
        _ => Some("The groups run side by side, so they do not add up, and a share is of its own group.".to_owned()),
    };
    let clocks = (!on_gpu.is_empty()).then(|| format!("Times of {} are the GPU's.", words::list(on_gpu)));
    let has_calls = roots.iter().any(|root| root.gauge.clock() == Clock::Wall) && part.name == "run";
    let first_call = words::when(has_calls, "Any host call may wait for the GPU, and the first may start it.");
    let has_long_names = !style.is_report && timers.iter().any(|timer| short_names::is_long(&timer.name));
    vec![sums, clocks, first_call, words::when(has_long_names, "Long names are whole with --format csv.")]
}

/// A sentence for each clock but the wall's.
fn clocks(timers: &[&Timer], style: Style) -> Vec<Option<String>> {
    let meanings = [
        (Clock::Cpu, "CPU time, which leaves out time asleep"),
        (Clock::Device, "time on the GPU"),
        (Clock::Sampled, "estimated from samples"),
    ];
    let sentence = |(clock, meaning): (Clock, &str)| {
        let (own, others): (Vec<&Timer>, Vec<_>) = timers.iter().partition(|timer| timer.gauge.clock() == clock);
        let names = |timers: &[&Timer]| words::list(timers.iter().map(|timer| timer.name.to_string()));
        match (own.len(), others.len()) {
            (0, _) => None,
            (_, 0) => Some(format!("Times are {meaning}.")),
            (_, 1..=3) => Some(format!("Except for {}, times are {meaning}.", names(&others))),
            (1..=3, _) => Some(format!("{}: {meaning}.", names(&own))),
            _ if style.is_report => Some(format!("Some times are {meaning}; the column `clock` says which.")),
            _ => Some(format!("Some times are {meaning}; the column `clock` of the table `timers` says which.")),
        }
    };
    meanings.map(sentence).into()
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
    let roots = (0..part.timers.len()).filter(|&id| part.timers[id].parent().is_none()).collect();
    let (mut pending, mut shown) = (smallest_first(roots).map(|id| (0, id)).collect_vec(), Vec::new());
    if part.structure == Structure::SideBySide {
        // Groups are no ranking, and keep their order.
        pending.sort_by(|a, b| b.cmp(a));
    }
    while let Some((depth, id)) = pending.pop() {
        shown.push((depth, id));
        pending.extend(smallest_first(std::mem::take(&mut children[id])).map(|child| (depth + 1, child)));
    }
    shown
}
