//! The views that set experiments, or runs and their baseline, side by side.

use itertools::Itertools;
use laggard_analysis::compare::Comparison;
use laggard_analysis::measures::point::Fold;
use laggard_analysis::report::Pair;
use laggard_analysis::survey::Entry;
use laggard_catalog::{UnlikeFactor, factors};
use laggard_model::{Run, units};
use laggard_page::{Block, Element, Link, Subject, View};

use super::draft::{Draft, page_of, why_not};
use super::{Report, Room, subject_of, titles};
use crate::{Style, compare, diff, words};

/// There can be a thousand of them.
const ROOM: Room = Room { rows: 100, is_ample: false };

fn side_by_side(comparison: &Comparison<'_>, fold: Fold, draft: &mut Draft) {
    let mut page = page_of(|answer| compare::describe(comparison, fold, draft.style, answer));
    page.retain(|block| !matches!(block, Block::Title(_)));
    let by = comparison.axis.as_ref().map_or(String::new(), |axis| format!(" against {}", axis.name));
    let chart = compare::chart(comparison, draft.style).titled(format!("Time{by}"));
    draft.page(page, [chart]);
}

fn to_experiments<'e>(entries: impl Iterator<Item = &'e Entry<'e>>) -> Element {
    Element::Links(entries.map(|it| (format!("Open {}", it.experiment.name), Link::to(subject_of(it)))).collect())
}

/// Such as `monday/log and 2 more runs on 4 ranks`.
fn side(runs: &[&Run]) -> String {
    let more = (runs.len() > 1).then(|| format!("and {}", units::plural(runs.len() - 1, "more run")));
    let size = words::counted(runs[0].ranks, "rank").map(|ranks| format!("on {ranks}"));
    words::paragraph([Some(runs[0].source().to_owned()), more, size])
}

impl<'r, 'a> Report<'r, 'a> {
    fn members(&self, comparison: &Comparison<'_>) -> impl Iterator<Item = &'r Entry<'a>> {
        let is_in = |entry: &&Entry<'_>| comparison.contenders.iter().any(|one| one.name == entry.experiment.name);
        self.overview.survey.entries.iter().filter(is_in)
    }

    pub(super) fn subject_of_group(&self, comparison: &Comparison<'_>) -> Subject {
        Subject::Comparison(self.members(comparison).map(|entry| entry.experiment.name.clone()).collect())
    }

    /// One of the survey's own comparisons.
    pub fn group(&self, comparison: &Comparison<'_>, fold: Fold) -> View {
        let mut draft = self.draft(self.subject_of_group(comparison), &compare::title(comparison), Room::AMPLE);
        draft.style.top = Some(20);
        side_by_side(comparison, fold, draft.open(titles::OVERVIEW).note([compare::doubt(comparison)]));
        draft.push([to_experiments(self.members(comparison))]);
        self.finish(draft)
    }

    pub fn pair(&self, Pair { entries, differences, comparison }: &Pair<'_>, fold: Fold) -> View {
        let entries = entries.map(|at| &self.overview.survey.entries[at]);
        let [a, b] = entries.map(|entry| &entry.experiment.name);
        let title = comparison.as_ref().map_or_else(|_| format!("{a} and {b}"), compare::title);
        let mut draft = self.draft(Subject::Comparison(vec![a.clone(), b.clone()]), &title, ROOM);
        draft.open(titles::OVERVIEW);
        let of_problem =
            differences.iter().map(|it| &it.factor).filter(|name| factors::PROBLEM.contains(&name.as_str()));
        let of_problem = of_problem.collect_vec();
        match comparison {
            Ok(comparison) => {
                let unlike =
                    format!("They differ in {}, so their times may be of unlike work.", words::list(&of_problem));
                draft.note([(!of_problem.is_empty()).then_some(unlike).or_else(|| compare::doubt(comparison))]);
                side_by_side(comparison, fold, &mut draft);
            }
            Err(error) => _ = draft.block(Block::Text(format!("They cannot be compared. {}", why_not(error)))),
        }
        let value = |it: &UnlikeFactor, side: usize| Some(it.values[side].clone()).filter(|value| !value.is_empty());
        let table = laggard_model::Table::of("differences", differences)
            .text("they differ in", |it| it.factor.clone())
            .maybe_text(a, |it| value(it, 0))
            .maybe_text(b, |it| value(it, 1));
        draft.page(page_of(|answer| answer.display(table.build())), []).push([to_experiments(entries.into_iter())]);
        self.finish(draft)
    }

    /// None without a baseline.
    pub fn against_baseline(&self) -> Option<View> {
        let (difference, style) = (self.overview.difference.as_ref()?, Style { top: Some(100), ..self.style });
        let sides = &difference.sides;
        let [old, new] = [&sides.old, &sides.new].map(|runs| &sides.basis.runs[runs.clone()]);
        let mut draft = self.draft(Subject::Baseline, "Against the baseline", Room::AMPLE);
        let names = Block::Facts(vec![("new".to_owned(), side(new)), ("old".to_owned(), side(old))]);
        let chart = diff::chart(difference, false, self.style).titled("The whole change, and the timers' own largest");
        draft.open(titles::OVERVIEW).block(names);
        self.warn_of(&sides.basis.runs, sides.doubts().into_iter().map(doubt), &mut draft);
        let links = [("Open the new run", Link::to(self.root())), ("Open the old run", Link::to_run(&old[0].label))];
        draft.page(diff::page(difference, false, style).page, [chart]);
        draft.push([Element::Links(links.map(|(text, link)| (text.to_owned(), link)).into())]);
        Some(self.finish(draft))
    }
}

fn doubt(doubt: laggard_analysis::Doubt) -> laggard_model::Diagnostic {
    crate::diagnostic(&laggard_analysis::Notice::Doubt(doubt))
}
