//! A coupled run's throughput, cost and components, as CIME's getTiming gives them.

use itertools::Itertools;
use laggard_analysis::show::Components;
use laggard_model::{Component, CriticalPath, Run, Table, Unit, units};
use laggard_page::{Answer, Chart, TimeUnit};

use crate::{Style, findings, layout, words};

pub fn facts(run: &Run, style @ Style { unit, .. }: Style) -> Vec<(&'static str, Option<String>)> {
    let coupling = &run.coupling;
    let phases = [("init", coupling.init_time), ("run", coupling.run_time), ("final", coupling.final_time)];
    let phases = phases.iter().filter_map(|(name, time)| Some(format!("{name} {}", unit.format((*time)?)))).join(", ");
    let why = if style.is_report {
        "the run does not state its simulated length"
    } else {
        "give the simulated length with --days"
    };
    let unknown = || coupling.run_time.map(|_| format!("unknown: {why}"));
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
    let (working, time) = (&components.working, components.run_time);
    answer.text(words::paragraph([Some(pace(&components.path, unit)), idle(components)]));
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
                let (first, end) = component.span()?;
                let about = if component.root_rank.is_some() { "" } else { "about " };
                Some(format!("{about}{}", units::rank_range(first, end - first)))
            })
            .maybe_text("", |component| {
                (components.path.sets_pace(&component.name) == Some(true)).then_some("sets the pace")
            })
            .build(),
    );
    let waits = components.path.members.iter().filter(|it| it.component.seconds > Some(1.1 * it.seconds + 0.02 * time));
    let waits = waits.map(|it| {
        format!("{}'s slowest rank waits in it; its work takes about {}.", it.component.name, unit.format(it.seconds))
    });
    answer.note(waits.collect_vec().join(" "));
}

fn pace(path: &CriticalPath<'_>, unit: TimeUnit) -> String {
    let (length, time, setters) = (unit.format(path.length()), unit.format(path.run_time), path.pace_setters());
    let names = words::list(setters.iter().map(|member| &member.component.name));
    match setters.len() {
        0 if path.is_credible() => format!("The components account for only {length} of the run's {time}."),
        0 => format!(
            "The components' times come to {length} along the critical path, in a run of {time}. They hold waiting, so \
             they do not show which sets the pace."
        ),
        _ if path.is_balanced() => {
            format!("The layout is balanced: {names} set the pace between them, and a faster one alone gains little.")
        }
        count => {
            let sets = if count == 1 { "sets" } else { "set" };
            let rest = if path.fits() { "" } else { ", which leaves much to coupling and waiting" };
            format!("{names} {sets} the pace. The critical path takes {length} of the run's {time}{rest}.")
        }
    }
}

fn idle(components: &Components<'_>) -> Option<String> {
    let idle = components.idle().iter().map(|idle| findings::coupled::idle(idle, components.run_time)).join(" ");
    match &components.groups[..] {
        [] => Some("The layout is unknown, so idle ranks cannot be told.".to_owned()),
        _ => Some(idle).filter(|idle| !idle.is_empty()),
    }
}

pub fn chart(run: &Run, Components { groups, run_time, .. }: &Components<'_>, style: Style) -> Option<Chart> {
    let members = groups.iter().flat_map(|group| &group.members).unique_by(|member| &member.component.name);
    let components = members.map(|it| Component { seconds: Some(it.typical), ..it.component.clone() }).collect_vec();
    let title = "What a typical rank works on; above that, it waits".to_owned();
    layout::blocks(title, &components, run.ranks?, &[("run time", *run_time)], style)
}
