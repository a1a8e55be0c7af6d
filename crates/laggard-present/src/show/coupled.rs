//! A coupled run's throughput, cost and components, as CIME's getTiming gives them.

use itertools::Itertools;
use laggard_analysis::measures::layout::{self, RankGroup};
use laggard_analysis::policy;
use laggard_analysis::show::Components;
use laggard_model::{Bounds, Run, Table, Unit, units};
use laggard_page::{Answer, Axis, Chart, Curve, Fill, Point, TimeUnit};

use crate::{Style, words};

pub fn facts(run: &Run, Style { unit, .. }: Style) -> Vec<(&'static str, Option<String>)> {
    let coupling = &run.coupling;
    let phases = [("init", coupling.init_time), ("run", coupling.run_time), ("final", coupling.final_time)];
    let phases = phases.iter().filter_map(|(name, time)| Some(format!("{name} {}", unit.format((*time)?)))).join(", ");
    let unknown = || coupling.run_time.map(|_| "unknown: give the simulated length with --days".to_owned());
    let throughput = run.throughput().zip(run.simulated_days).map(|(years, days)| {
        let years = if years < 0.1 { units::significant(years) } else { format!("{years:.2}") };
        format!("{years} simulated years a day, over {} days", units::count(days))
    });
    let cost = run.cost().zip(run.charged_cores()).map(|(cost, cores)| {
        let basis = if coupling.charged_cores.is_some() { "" } else { " (ranks times threads)" };
        format!("{} PE-hours a simulated year, on {} PEs{basis}", units::significant(cost), units::count(cores))
    });
    vec![
        ("phases", Some(phases).filter(|phases| !phases.is_empty())),
        ("throughput", throughput.or_else(unknown)),
        ("cost", cost),
    ]
}

pub fn describe(run: &Run, components: &Components<'_>, Style { unit, .. }: Style, answer: &mut Answer) {
    let (working, time, longest) = (&components.working, components.run_time, components.working[0]);
    match layout::busiest(&components.groups) {
        Some(busiest) => answer.text(format!("{} {}", pace(busiest, time, unit), idle(components))),
        None => answer.text(format!(
            "{} takes longest: {} of the run's {}. The layout is unknown, so idle ranks cannot be told.",
            longest.name,
            unit.format(longest.seconds.unwrap_or_default()),
            unit.format(time)
        )),
    }
    answer.display(
        Table::of("components", working)
            .text("component", |component| component.name.clone())
            .maybe_text("model", |component| component.model.clone())
            .seconds("time", |component| component.seconds)
            .real("of run", Unit::Share, |component| Some(component.seconds? / time))
            .real("years/day", Unit::Plain, |component| run.years_a_day(component.seconds?))
            .integer("tasks", |component| component.tasks)
            .integer("threads", |component| {
                component.threads.filter(|_| working.iter().any(|other| other.threads > Some(1)))
            })
            .maybe_text("ranks", |component| {
                let (first, end) = layout::span(component)?;
                let about = if component.root_rank.is_some() { "" } else { "about " };
                Some(format!("{about}{}", words::rank_range(first, end - first)))
            })
            .build(),
    );
}

fn pace(busiest: &RankGroup<'_>, time: f64, unit: TimeUnit) -> String {
    let name = busiest.components.first().map_or("Nothing", |component| &component.name);
    let (ranks, names) = (words::rank_range(busiest.first, busiest.count), words::components(busiest));
    let (busy, time) = (unit.format(busiest.busy), unit.format(time));
    if busiest.components.len() > 1 && busiest.components.iter().any(|component| component.mean.is_none()) {
        // Slowest ranks' times include waiting, and are of different ranks.
        return format!(
            "{name} probably sets the pace: ranks {ranks} run {names} for up to {busy} of the run's {time}."
        );
    }
    format!("{name} sets the pace: ranks {ranks} run {names} for {busy} of the run's {time}.")
}

fn idle(components: &Components<'_>) -> String {
    let describe = |(group, share)| format!("Ranks {} idle for {}.", words::rank_group(group), units::percent(share));
    let text = components.idle().take(2).map(describe).join(" ");
    if text.is_empty() { format!("No rank idles for more than {}.", units::percent(policy::IDLE)) } else { text }
}

/// Ranks across and time up. Components that share ranks are stacked, the widest at the bottom.
pub fn chart(
    run: &Run,
    Components { groups, run_time, .. }: &Components<'_>,
    Style { unit, .. }: Style,
) -> Option<Chart> {
    let mut heights = vec![0.0; groups.len()];
    let components = groups.iter().flat_map(|group| &group.components).unique_by(|component| &component.name);
    let fills = components.sorted_by_key(|component| std::cmp::Reverse(component.tasks)).map(|&component| {
        let own = groups.iter().zip(&mut heights).filter(|(group, _)| group.components.contains(&component));
        let rectangles = own.map(|(group, height)| {
            let low = std::mem::replace(height, *height + unit.convert(layout::time_of(component)));
            (
                Bounds { low: group.first.into(), high: f64::from(group.first) + f64::from(group.count) },
                Bounds { low, high: *height },
            )
        });
        Fill { name: component.name.to_string(), rectangles: rectangles.collect() }
    });
    let fills = Some(fills.collect_vec()).filter(|fills| !fills.is_empty())?;
    let end = |x: f64| Point { x, y: unit.convert(*run_time), spread: None };
    Some(Chart {
        title: "What each rank runs; above that, it waits".to_owned(),
        x: Axis { label: "rank".to_owned(), ..Axis::default() },
        y: Axis { label: format!("time ({})", unit.symbol()), ..Axis::default() },
        curves: vec![Curve {
            name: "run time".to_owned(),
            points: vec![end(0.0), end(run.ranks?.into())],
            ..Default::default()
        }],
        fills,
        ..Chart::default()
    })
}
