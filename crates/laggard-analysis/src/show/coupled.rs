//! A coupled run's throughput, cost and components, as CIME's getTiming gives them.

use itertools::Itertools;
use laggard_model::{Run, Table, Unit, units};
use laggard_page::{Answer, TimeUnit};

use crate::layout::{self, RankGroup};

/// Ranks that have nothing to do for less of the run than this are not worth a remark.
const IDLE: f64 = 0.25;

pub fn facts(run: &Run, unit: TimeUnit) -> Vec<(&'static str, Option<String>)> {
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

pub fn display(run: &Run, unit: TimeUnit, answer: &mut Answer) {
    let working = run.coupling.components.iter().filter(|component| component.seconds > Some(0.0));
    let working = working.sorted_by(|a, b| crate::statistics::descending(a.seconds, b.seconds)).collect_vec();
    let (Some(time), [longest, _, ..]) = (run.run_time(), &working[..]) else { return };
    answer.heading("Components");
    let groups = layout::groups(run);
    match groups.iter().max_by(|a, b| a.busy.total_cmp(&b.busy)) {
        Some(busiest) => answer.text(pace(busiest, time, unit) + &idle(&groups, time)),
        None => answer.text(format!(
            "{} takes longest: {} of the run's {}. The layout is unknown, so idle ranks cannot be told.",
            longest.name,
            unit.format(longest.seconds.unwrap_or_default()),
            unit.format(time)
        )),
    }
    answer.display(
        Table::of("components", &working)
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
                Some(format!("{about}{}", layout::describe_ranks(first, end - first)))
            })
            .build(),
    );
}

fn pace(busiest: &RankGroup<'_>, time: f64, unit: TimeUnit) -> String {
    let name = busiest.components.first().map_or("Nothing", |component| &component.name);
    let (ranks, names) = (busiest.ranks(), busiest.names());
    let (busy, time) = (unit.format(busiest.busy), unit.format(time));
    if busiest.components.len() > 1 && busiest.components.iter().any(|component| component.mean.is_none()) {
        // Slowest ranks' times include waiting, and are of different ranks.
        return format!(
            "{name} probably sets the pace: ranks {ranks} run {names} for up to {busy} of the run's {time}."
        );
    }
    format!("{name} sets the pace: ranks {ranks} run {names} for {busy} of the run's {time}.")
}

/// The groups that waste most rank-seconds.
fn idle(groups: &[RankGroup<'_>], time: f64) -> String {
    let wasted = |group: &RankGroup<'_>| f64::from(group.count) * (time - group.busy);
    let idle = groups.iter().filter(|group| group.busy < (1.0 - IDLE) * time);
    let describe = |group: &RankGroup<'_>| {
        format!(" Ranks {} ({}) idle for {}.", group.ranks(), group.names(), units::percent(1.0 - group.busy / time))
    };
    let text = idle.sorted_by(|a, b| wasted(b).total_cmp(&wasted(a))).take(2).map(describe).join("");
    if text.is_empty() { format!(" No rank idles for more than {}.", units::percent(IDLE)) } else { text }
}
