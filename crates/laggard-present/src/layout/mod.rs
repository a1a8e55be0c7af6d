//! How many ranks each component of a coupled model should get.

mod chart;
mod paste;
mod tables;

use itertools::Itertools;
use laggard_analysis::layout::{Advice, Fit, Kind, Layout};
use laggard_analysis::policy;
use laggard_model::{Component, Name, Table, Unit, units};
use laggard_page::{Answer, Block};

pub(crate) use self::chart::blocks;
pub use self::chart::charts;
pub use self::paste::Paste;
use crate::predict::range;
use crate::{Style, findings, words};

const MOST_RUNS_SHOWN: usize = 12;

pub fn answer(advice: &Advice<'_>, paste: Option<Paste>, style: Style) -> Answer {
    let mut answer = page(advice, paste, style);
    answer.tables = vec![tables::layouts(advice), tables::placements(advice), tables::fit(&advice.fits)];
    answer
}

fn size(layout: &Layout) -> String {
    words::counted(layout.nodes, "node").unwrap_or_else(|| units::plural(layout.ranks as usize, "rank"))
}

fn speed(layout: &Layout, style: Style) -> String {
    let (value, unit) = match layout.throughput {
        Some(years) => (years, "simulated years a day"),
        None => (layout.time, style.unit.symbol()),
    };
    let number =
        |value| units::significant(if layout.throughput.is_some() { value } else { style.unit.convert(value) });
    match layout.kind {
        Kind::Measured => format!("{} {unit}", number(value.time)),
        _ if !layout.is_told() => "a speed that these runs cannot tell".to_owned(),
        _ => format!("about {} {unit} ({} to {})", number(value.time), number(value.low), number(value.high)),
    }
}

/// What is paid for it, in any unit.
fn price(layout: &Layout) -> f64 {
    f64::from(layout.nodes.unwrap_or(layout.ranks)) * layout.time.time
}

fn change(share: f64, [more, less]: [&str; 2]) -> String {
    format!("{} {}", units::percent(share.abs()), if share >= 0.0 { more } else { less })
}

fn against_rival(advice: &Advice<'_>, layout: &Layout, style: Style) -> String {
    let (rival, gain) = (&advice.rival().layout, advice.gain(layout));
    if !layout.is_told() {
        let most = advice.fits.iter().map(|fit| fit.layout.nodes.unwrap_or(fit.layout.ranks));
        let (unit, own) = layout.nodes.map_or(("rank", layout.ranks), |nodes| ("node", nodes));
        let most = most.max().unwrap_or(own);
        let next = if own > most {
            format!(" Run about {} first.", units::plural(4 * most as usize, unit))
        } else {
            String::new()
        };
        return format!("It is too far from what was measured.{next}");
    }
    let measured = format!("the best layout measured on {} ({})", size(rival), speed(rival, style));
    let is_as_large = layout.nodes.map_or(layout.ranks == rival.ranks, |nodes| Some(nodes) == rival.nodes);
    let cost = match price(layout) / price(rival) {
        ratio @ 2.0.. => format!("{} times as much", units::significant(ratio)),
        ratio => change(ratio - 1.0, ["more", "less"]),
    };
    let gains = match gain {
        1.0.. => format!("{} times the throughput of", units::significant(1.0 + gain)),
        _ => format!("{} throughput than", change(gain, ["more", "less"])),
    };
    match () {
        () if layout.has_run => format!("Keep {measured}: no other is predicted to gain clearly."),
        () if is_as_large && gain.abs() < policy::LEAST_LAYOUT_GAIN => format!("That is about as fast as {measured}."),
        () if is_as_large && layout.time.high > rival.time.time && gain > 0.0 => {
            format!("That is {gains} {measured}, though the range allows none.")
        }
        () if is_as_large => format!("That is {gains} {measured}."),
        () => format!("That is {gains} {measured}, and the same run costs {cost}."),
    }
}

fn unused_nodes(advice: &Advice<'_>, style: Style) -> Option<String> {
    let unused = advice.offered_nodes?.checked_sub(advice.advised.nodes?).filter(|&unused| unused > 0);
    let bounds = advice
        .bounds
        .iter()
        .filter(|(name, _)| unused.is_some() || advice.advised.components[0].name == *name)
        .map(|(name, why)| format!("{name} can use no more: {}.", findings::phrase(why, style)));
    let stubs = (advice.ranks_of_stubs > 0).then(|| {
        format!(
            "In {}, the last {} hold only stubs.",
            advice.base.label,
            units::plural(advice.ranks_of_stubs as usize, "rank")
        )
    });
    let saturated = advice
        .is_saturated
        .then(|| format!("Twice the nodes would gain less than {}.", units::percent(policy::LEAST_GAIN_OF_DOUBLING)));
    let given_back = unused.map(|nodes| format!("This gives back {}.", units::plural(nodes as usize, "node")));
    Some(words::paragraph([stubs].into_iter().chain(bounds.map(Some)).chain([saturated, given_back])))
        .filter(|it| !it.is_empty())
}

fn placements(advice: &Advice<'_>) -> Table {
    let before = |it: &Component| advice.rival().layout.components.iter().find(|old| old.name == it.name);
    let all = &advice.advised.components;
    Table::of("placements", &all.iter().filter(|it| it.seconds.is_some()).collect_vec())
        .text("component", |it| it.name.clone())
        .integer("tasks", |it| it.tasks)
        .integer("threads", |it| it.threads.filter(|_| all.iter().any(|other| other.threads > Some(1))))
        .integer("root rank", |it| it.root_rank)
        .seconds("time", |it| it.seconds.filter(|_| advice.advised.is_told()))
        .integer("tasks before", |it| before(it)?.tasks)
        .seconds("time before", |it| before(it)?.seconds)
        .optional()
        .build()
}

fn sizes(advice: &Advice<'_>) -> Table {
    let rows = advice.others.iter().chain([&advice.advised]).sorted_by_key(|it| it.ranks).collect_vec();
    let told = |it: &&Layout| it.is_told();
    let without_years = |it: &&Layout| it.is_told() && it.throughput.is_none();
    Table::of("layouts", &rows)
        .integer("nodes", |it| it.nodes)
        .real("years/day", Unit::Plain, |it| Some(Some(*it).filter(told)?.throughput?.time))
        .range("90% range", Unit::Plain, |it| Some(*it).filter(told)?.throughput.map(range))
        .seconds("time", |it| Some(Some(*it).filter(told)?.time.time))
        .range("range", Unit::Seconds, |it| Some(range(Some(*it).filter(without_years)?.time)))
        .real("core-hours/year", Unit::Plain, |it| Some(*it).filter(told)?.cost)
        .real("node-hours", Unit::Plain, |it| Some(*it).filter(without_years).map(|it| price(it) / 3600.0))
        .build()
}

fn fit(advice: &Advice<'_>, style: Style, answer: &mut Answer) {
    answer.heading("How well the model fits");
    let worst_first =
        advice.fits.iter().sorted_by(|a, b| tables::path_error(b).abs().total_cmp(&tables::path_error(a).abs()));
    let shown =
        worst_first.take(style.top.unwrap_or(MOST_RUNS_SHOWN)).sorted_by_key(|fit| fit.layout.ranks).collect_vec();
    answer.display(
        Table::of("fit", &shown)
            .text("run", |fit| &fit.run.label)
            .integer("ranks", |fit| Some(fit.layout.ranks))
            .seconds("time", |fit| fit.layout.time.time)
            .real("critical path is off by", Unit::Share, |fit| tables::path_error(fit))
            .real("from the other layouts", Unit::Share, |fit| tables::left_out_error(fit))
            .build(),
    );
    let is_one_layout = advice.fits.iter().all(|fit| fit.left_out.is_none());
    answer.note(words::paragraph([
        style.more(advice.fits.len(), shown.len(), "--table fit"),
        words::when(
            is_one_layout,
            "With one layout, each component is taken to scale as is usual. A second size would show how they do.",
        ),
        words::when(!is_one_layout, "The ranges widen with the errors of the last column."),
        Some(format!(
            "Times are of the run loop, at the length of {} ({}).",
            advice.first.label,
            length(advice, style)
        )),
    ]));
}

fn length(advice: &Advice<'_>, style: Style) -> String {
    match advice.first.simulated_days {
        Some(days) => format!("{} simulated days", units::count(days)),
        None => style.time(advice.fits[0].layout.time.time) + style.hint("; --days would give years a day"),
    }
}

fn doubts(advice: &Advice<'_>) -> [Option<String>; 2] {
    let unfit = advice.fits.iter().filter(|fit| !fit.fits).collect_vec();
    let misfit = unfit.iter().min_by(|a, b| tables::path_error(a).total_cmp(&tables::path_error(b))).map(|worst: &&Fit<'_>| {
        format!(
            "The model does not fit {}: its critical path accounts for only {} of the run, so take this layout as a guess.",
            worst.run.label,
            units::percent(1.0 + tables::path_error(worst))
        )
    });
    let waiting = advice.fits.iter().flat_map(|fit| &fit.waiting).unique().collect_vec();
    let waits = (!waiting.is_empty()).then(|| {
        format!(
            "The time of {} is mostly waiting, so a lesser one stands for its work, and its count is less sure.",
            words::list(waiting)
        )
    });
    [misfit, waits]
}

/// What each component's count needs, to follow "It".
fn checks(advice: &Advice<'_>, style: Style) -> Vec<(Name, String)> {
    let known = advice.checks.iter().map(|(name, phrase)| (name.clone(), findings::phrase(phrase, style)));
    let memory = |(name, fewest): &(Name, u32)| {
        (name.clone(), format!("has not run on fewer than {fewest} tasks, and may not fit in memory"))
    };
    known.chain(advice.cramped.iter().map(memory)).collect()
}

pub(crate) fn page(advice: &Advice<'_>, paste: Option<Paste>, style: Style) -> Answer {
    let (advised, mut answer) = (&advice.advised, Answer::default());
    answer.title(format!("On {}: {}", size(advised), speed(advised, style)));
    doubts(advice).into_iter().flatten().for_each(|doubt| answer.text(doubt));
    let cost = advised.cost.filter(|_| advised.is_told());
    answer.text(words::paragraph([
        Some(against_rival(advice, advised, style)),
        cost.map(|cost| format!("A simulated year takes about {} core-hours.", units::significant(cost))),
        advice
            .safe
            .as_ref()
            .map(|safe| format!("For the whole range to reach the throughput, ask for {}.", size(safe))),
        unused_nodes(advice, style),
        words::when(advised.is_told() && !advised.has_run, "This is a prediction until it has been run."),
    ]));
    answer.display(placements(advice));
    let check = |(name, need): (Name, String)| {
        (format!("check {name}"), format!("It {}.", if style.is_report { words::without_remedy(&need) } else { &need }))
    };
    let checks = Some(checks(advice, style).into_iter().map(check).collect_vec());
    answer.page.extend(checks.filter(|checks| !checks.is_empty()).map(Block::Facts));
    if let Some(own) = &advice.own {
        answer.heading("Your layout");
        answer.text(format!("On {} it gives {}. {}", size(own), speed(own, style), against_rival(advice, own, style)));
    }
    if !advice.others.is_empty() {
        answer.heading("The best layout at other sizes");
        answer.display(sizes(advice));
    }
    fit(advice, style, &mut answer);
    if let Some(paste) = paste.or(advice.settings.map(Paste::usual)) {
        answer.heading(paste.heading());
        answer.page.push(Block::Code(paste.lines(&advised.components, advice.base)));
    }
    answer
}
