//! The view of a series, or of the repeats of one run.

use itertools::Itertools;
use laggard_analysis::findings::Cause;
use laggard_analysis::io::IoReport;
use laggard_analysis::layout::Advice;
use laggard_analysis::measures::losses::Loss;
use laggard_analysis::report::OfExperiment;
use laggard_analysis::scale::Scaled;
use laggard_analysis::survey::Entry;
use laggard_analysis::trend::History;
use laggard_page::{Bar, Bars, Block, Chart, Element, Link, Listing, Meaning, Subject, View};

use super::draft::{self, Draft, page_of, why_not};
use super::{Report, Room, folder, titles};
use crate::scale::{self, PLOTTED_TIMERS, lines};
use crate::{Style, diagnostic, findings, pop, predict, trend, words};

const MOST_BARS: usize = 10;

pub fn history(history: &History<'_>, note: Option<String>, draft: &mut Draft) {
    let style = Style { top: Some(draft.room.lesser_rows().min(20)), ..draft.style };
    let size = words::counted(history.basis.runs[0].ranks, "rank").map(|ranks| format!("on {ranks}"));
    let title = words::paragraph([Some("Each run's time".to_owned()), size]);
    let charts = trend::charts(history, style).into_iter().enumerate();
    let charts = charts.map(|(at, chart)| if at == 0 { chart.titled(&title) } else { chart });
    let mut page = page_of(|answer| trend::describe(history, style, answer));
    page.splice(1..1, note.map(Block::Note));
    draft.page(page, charts);
}

pub fn layout(advice: &Advice<'_>, draft: &mut Draft) {
    let style = draft.style;
    draft
        .open(titles::LAYOUT)
        .page(crate::layout::page(advice, None, style).page, crate::layout::charts(advice, style));
}

pub fn io(jobs: &IoReport<'_>, style: Style, draft: &mut Draft) {
    draft.open(titles::IO).page(crate::io::page(jobs, findings::mention, style).page, []);
}

/// The sections that an experiment has whether it is of one run or of many.
pub fn pop_and_layout(found: &OfExperiment<'_>, draft: &mut Draft) {
    let style = draft.style;
    match &found.hierarchy {
        Ok(hierarchy) => _ = draft.open(titles::POP).page(pop::answer(std::slice::from_ref(hierarchy), style).page, []),
        Err(error) => draft.lacks(titles::POP, why_not(error)),
    }
    match &found.layout {
        Ok(advice) => layout(advice, draft),
        Err(error) => draft.lacks(titles::LAYOUT, why_not(error)),
    }
}

fn scaling(scaled @ Scaled { series, .. }: &Scaled<'_>, draft: &mut Draft) {
    let (style, losses) = (draft.style, Link::to(draft.view.subject.clone()).at(titles::LOSSES));
    let cards = scaled.findings.iter().map(|found| draft.card(&findings::worded(found, style), Some(losses.clone())));
    let cards = Some(cards.collect_vec()).filter(|cards| !cards.is_empty());
    let timers = match scaled.notable_losses().count() {
        0 => String::new(),
        1 => ", with the timer that loses time".to_owned(),
        2..=PLOTTED_TIMERS => ", with the timers that lose time".to_owned(),
        _ => format!(", with the {PLOTTED_TIMERS} timers that lose most"),
    };
    let chart = scale::chart(scaled, false, style).titled(format!("Time against {}{timers}", series.axis.name));
    let links = series.points.iter().map(|point| Some(Link::to_run(&series.run(point).label))).collect();
    draft.page(page_of(|answer| scale::introduce(scaled, style, answer)), []).push(cards.map(Element::Findings));
    draft.push([Element::Chart(chart), Element::Listing(Listing { links, ..draft::listing(scale::sizes(series)) })]);
    draft.note([Some(words::measure(&series.basis)), words::when(series.has_repeats(), words::fold(series.fold))]);
}

fn losses(scaled @ Scaled { series, .. }: &Scaled<'_>, draft: &mut Draft) {
    let (style, last, all) = (draft.style, series.last(), scaled.notable_losses().collect_vec());
    let (size, ideal) = (words::on_axis(&series.axis.name, last.size), style.time(series.ideal_time(last.size)));
    let verdict = match (series.loss() > 0.0, all.is_empty()) {
        (true, false) => format!("At {size} it takes {} more than the ideal {ideal}.", style.time(series.loss())),
        (true, true) => format!(
            "At {size} it takes {} more than the ideal {ideal}, and no timer accounts for it.",
            style.time(series.loss())
        ),
        (false, false) => {
            format!("At {size} it takes no more than the ideal {ideal}, though some timers do worse than theirs.")
        }
        (false, true) => format!("At {size} it takes no more than the ideal {ideal}."),
    };
    let bar = |loss: &&Loss| {
        let link = findings::place_of_timer(series.run(last), series.basis.aligned.timer(loss.row, last.typical));
        Bar {
            name: series.basis.aligned.unique_name(loss.row).to_string(),
            length: style.unit.convert(loss.blame.own),
            meaning: Meaning { text: style.time(loss.blame.own), link: Some(link) },
        }
    };
    let which = if all.len() > MOST_BARS { format!(": the largest {MOST_BARS}") } else { String::new() };
    let bars = all.iter().take(MOST_BARS).map(bar).collect_vec();
    let title = format!("Each timer's own loss at {size}{which}");
    let chart = (!bars.is_empty()).then(|| Chart::Bars(Bars { title, bars, ..Bars::default() }));
    let shown = &all[..all.len().min(draft.room.lesser_rows())];
    draft.open(titles::LOSSES).block(Block::Text(verdict)).push(chart.map(Element::Chart));
    draft.page(page_of(|answer| scale::conclude(scaled, shown, style, answer)), []);
    draft.note([style.more(all.len(), shown.len(), "")]);
    let shown = &scaled.lines[..scaled.lines.len().min(draft.room.rows)];
    draft.block(Block::Heading(format!("Each timer's time, by {}", series.axis.name)));
    draft.push([Element::Listing(draft::listing(lines::table(series, shown, scale::View::Seconds)))]);
    draft.note([style.more(scaled.lines.len(), shown.len(), "")]);
}

/// What its typical run shows, unless its finding is one of the history's.
fn of_typical_run(entry: &Entry<'_>, draft: &mut Draft) {
    let is_change =
        |cause: &Cause<'_>| matches!(cause, Cause::Step { .. } | Cause::Drift { .. } | Cause::LatestRun { .. });
    if let Some(found) = entry.finding.as_ref().filter(|found| !is_change(&found.cause)) {
        let card = draft.card(&findings::worded(found, draft.style), None);
        draft.block(Block::Heading(format!("The first finding of a typical run, {}", found.run.label)));
        draft.push([Element::Findings(vec![card])]);
    }
}

impl Report<'_, '_> {
    pub fn experiment(&self, entry: &Entry<'_>, found: &OfExperiment<'_>, room: Room) -> View {
        let (name, runs) = (&entry.experiment.name, &entry.experiment.runs);
        let mut draft = self.draft(Subject::Experiment(name.clone()), name, room);
        let (histories, failures): (Vec<_>, Vec<_>) = found.histories.iter().map(Result::as_ref).partition_result();
        let (style, is_series) = (draft.style, matches!(found.scaled, Some(Ok(_))));
        draft.open(match () {
            () if is_series => titles::SCALING,
            () if histories.is_empty() => titles::OVERVIEW,
            () => titles::HISTORY,
        });
        self.warn_of(runs, found.notices.iter().map(diagnostic), &mut draft);
        match &found.scaled {
            Some(Ok(scaled)) => {
                scaling(scaled, &mut draft);
                losses(scaled, &mut draft);
            }
            Some(Err(error)) => _ = draft.block(Block::Text(why_not(error))),
            None => draft.lacks("Scaling and prediction", "They take runs at two sizes or more."),
        }
        match &found.forecast {
            Some(Ok(forecast)) => {
                let chart = predict::chart(forecast, style).titled("Measured and predicted time");
                draft
                    .open(titles::PREDICTION)
                    .page(page_of(|answer| predict::describe(forecast, style, answer)), [chart]);
            }
            Some(Err(error)) => draft.lacks(titles::PREDICTION, why_not(error)),
            None => {}
        }
        if histories.is_empty() {
            let usual = "No size has runs enough that are complete, alike and from several days.";
            draft.lacks(titles::HISTORY, failures.first().map_or(usual.to_owned(), |error| why_not(error)));
        } else if is_series {
            draft.open(titles::HISTORY);
        }
        histories.iter().for_each(|each| history(each, None, &mut draft));
        if found.scaled.is_none() {
            let text = format!("{} of one size", laggard_model::units::plural(runs.len(), "run"));
            draft.page(histories.is_empty().then_some(Block::Title(text)).into_iter().collect(), []);
            of_typical_run(entry, &mut draft);
        }
        pop_and_layout(found, &mut draft);
        found.io.iter().for_each(|jobs| io(jobs, Style { top: Some(room.rows), ..style }, &mut draft));
        folder::list_runs(runs, super::room::MOST_ROWS, &mut draft);
        self.finish(draft)
    }
}
