//! The view of one run.

use itertools::Itertools;
use laggard_analysis::measures::io;
use laggard_analysis::report::{OfExperiment, OfRun};
use laggard_model::Run;
use laggard_page::{Bar, Bars, Block, Chart, Element, Link, Subject, View};

use super::draft::{Draft, page_of, why_not};
use super::{Report, Room, experiment, subject_of, timers, titles};
use crate::{Style, findings, phases, ranks, show};

fn layers(run: &Run, style: Style) -> Option<Chart> {
    let times = io::layers(run).iter().filter_map(|layer| Some((layer, io::time(layer)?)));
    let bars =
        times.map(|(layer, time)| Bar { name: layer.name.to_string(), length: time, meaning: style.time(time).into() });
    let title = "The slowest rank's time in each I/O layer; layers overlap".to_owned();
    Some(Chart::Bars(Bars { title, bars: Some(bars.collect_vec()).filter(|it| !it.is_empty())?, ..Bars::default() }))
}

fn overview(OfRun { profile, io, .. }: &OfRun<'_>, draft: &mut Draft) {
    let (run, style) = (profile.run, draft.style);
    let components = profile.components.as_ref().and_then(|it| show::coupled::chart(run, it, style));
    let is_of_io = run.io.is_some() && run.usage.ranks.is_empty();
    let chart =
        components.or_else(|| layers(run, style).filter(|_| is_of_io)).or_else(|| timers::largest(profile, style));
    let words = page_of(|answer| {
        findings::list(&profile.findings, style, answer);
        profile.start_up.iter().for_each(|start_up| answer.text(findings::evidence(start_up, style)));
        if answer.page.is_empty() {
            answer.text(match (run.failure(), run.complete) {
                (Some(why), _) => format!("The run is incomplete: {why}."),
                (None, false) => "The run is incomplete. Nothing stands out in what it left.".to_owned(),
                (None, true) => findings::nothing([run].into_iter()),
            });
        }
        show::gpu::paragraph(profile, style).into_iter().for_each(|text| answer.text(text));
        let cost = io.iter().filter(|_| is_of_io && profile.findings.is_empty()).map(|report| report.jobs[0].1);
        cost.for_each(|cost| answer.text(crate::io::headline(run, cost, style)));
    });
    draft.page(words, chart).block(Block::Heading("The run".to_owned())).block(show::facts(run, style));
    // What a killed run left is all that there is to see.
    for table in run.tables.iter().filter(|_| profile.part.is_none() && run.io.is_none()) {
        let shown = table.slice(0..table.len().min(draft.room.rows));
        let more = style.more(table.len(), shown.len(), "");
        draft.page(page_of(|answer| answer.display(shown)), []).note([more]);
    }
}

impl Report<'_, '_> {
    /// `alone` is its experiment's answers, if it is the only run of that.
    pub fn run(&self, found: &OfRun<'_>, alone: Option<&OfExperiment<'_>>, room: Room) -> View {
        let (profile, run) = (&found.profile, found.profile.run);
        let mut draft = self.draft(Subject::Run(run.label.clone()), &run.label, room);
        let (style, entry) = (draft.style, self.entry_of(run).filter(|_| alone.is_none()));
        draft.view.trail.extend(entry.map(|entry| (entry.experiment.name.clone(), Link::to(subject_of(entry)))));
        self.warn_of(&[run], [], draft.open(titles::OVERVIEW));
        overview(found, &mut draft);
        timers::describe(profile, self.short_names, &mut draft);
        match &found.ranks {
            _ if run.ranks == Some(1) => draft.lacks(titles::RANKS, "It has one rank."),
            Ok(report) => {
                let charts = ranks::charts(report, style).into_iter().filter(|_| !report.is_summary).enumerate();
                let charts = charts.map(|(at, chart)| if at == 0 { chart.titled("Each rank's time") } else { chart });
                draft
                    .open(titles::RANKS)
                    .page(page_of(|it| ranks::describe(report, findings::mention, style, it)), charts);
            }
            Err(error) => draft.lacks(titles::RANKS, why_not(error)),
        }
        match &profile.components {
            Some(components) => {
                let page = page_of(|answer| show::coupled::describe(run, components, style, answer));
                draft.open(titles::COMPONENTS).page(page, show::coupled::chart(run, components, style));
                draft.note([Some(
                    "A component's time is its slowest rank's. The chart has its typical rank's.".to_owned(),
                )]);
                let of_all = entry.map(|entry| Link::to(subject_of(entry)).at(titles::LAYOUT));
                draft.push(of_all.map(|link| {
                    Element::Links(vec![("The layout that all its experiment's runs suggest".into(), link)])
                }));
            }
            None => draft.lacks(titles::COMPONENTS, "It has no times of a coupled model's components."),
        }
        match &found.phases {
            Some(found) => {
                let page = page_of(|answer| {
                    findings::mention(&found.findings, style, answer);
                    phases::describe(&found.phases, style, answer);
                });
                let chart =
                    phases::timeline(run, room.bins(), style).map(|it| it.titled("What the ranks do over time"));
                draft.open(titles::PHASES).page(page, chart);
            }
            None => draft.lacks(titles::PHASES, "They take timestamp logs, and it has only totals."),
        }
        match &found.io {
            Some(report) => {
                _ = draft
                    .open(titles::IO)
                    .page(crate::io::page(report, findings::mention, style).page, layers(run, style))
            }
            None => draft.lacks(titles::IO, "It has no Darshan log."),
        }
        alone.into_iter().for_each(|found| experiment::pop_and_layout(found, &mut draft));
        self.finish(draft)
    }
}
