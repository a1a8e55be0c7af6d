//! The view of everything that was read.

use itertools::Itertools;
use laggard_analysis::report::Overview;
use laggard_analysis::survey::{Entry, MOST_COMPARED, Survey};
use laggard_model::{Name, Run, Table, Unit};
use laggard_page::{Block, Card, Element, Link, Listing, Subject, View};

use super::draft::{self, Draft};
use super::room::MOST_ROWS;
use super::{Report, Room, experiment, subject_of, titles};
use crate::{Style, compare, findings, survey, words};

const MOST_GAPS: usize = 2;
const MOST_CAUSES: usize = 3;
/// Of the lists of experiments and of runs.
const MOST_LISTED: usize = 4 * MOST_ROWS;

/// The formats if there are several, and then what tells the experiments apart.
fn factors(survey: &Survey<'_>, entries: &[&Entry<'_>]) -> Vec<(Name, Vec<Option<Name>>)> {
    let settings = entries.iter().map(|entry| entry.experiment.settings()).collect_vec();
    let values = |name: &Name| {
        settings.iter().map(|own| Some(own.iter().find(|(known, _)| known == name)?.1.clone())).collect_vec()
    };
    let formats = entries.iter().map(|entry| Some(entry.experiment.runs[0].format.clone())).collect_vec();
    let all = survey.factors.iter().map(|(name, _)| (name.clone(), values(name)));
    std::iter::once(("format".into(), formats)).chain(all).filter(|(_, values)| !values.iter().all_equal()).collect()
}

fn experiments(survey: &Survey<'_>, entries: &[&Entry<'_>]) -> Listing {
    let mut table = survey::listed(entries);
    let leading =
        Table::of("", entries).maybe_text("first finding", |entry| Some(entry.finding.as_ref()?.cause.kind()));
    table.columns.extend(leading.build().columns);
    let order = |name: &str, value: fn(&Entry<'_>) -> Option<f64>| {
        (Name::from(name), entries.iter().map(|entry| value(entry)).collect())
    };
    Listing {
        table: table.without_null_columns(),
        links: entries.iter().map(|entry| Some(Link::to(subject_of(entry)))).collect(),
        orders: vec![
            order("sizes", |entry| entry.sizes.last().copied()),
            order("rate", |entry| Some(entry.best.as_ref()?.figure.as_ref()?.value)),
            order("latest", |entry| entry.latest_ratio),
        ],
        factors: Some(factors(survey, entries)),
    }
}

/// The last of `runs` that there is room for.
pub fn list_runs(runs: &[&Run], most: usize, draft: &mut Draft) {
    let shown = &runs[runs.len().saturating_sub(most)..];
    let are_mixed = !runs.iter().map(|run| &run.experiment).all_equal();
    let has_threads = runs.iter().any(|run| run.threads > Some(1));
    let table = Table::of("runs", shown)
        .text("run", |run| &run.label)
        .integer("ranks", |run| run.ranks)
        .seconds("elapsed", |run| run.elapsed)
        .integer("nodes", |run| run.nodes)
        .integer("threads", |run| run.threads.filter(|_| has_threads))
        .integer("GPUs", |run| run.gpus)
        .real("steps", Unit::Count, |run| run.steps)
        .real("simulated days", Unit::Count, |run| run.simulated_days)
        .maybe_text("date", |run| run.date.as_ref().map(|date| date.replace('T', " ")))
        .maybe_text("state", |run| (!run.complete).then_some("incomplete"))
        .maybe_text("experiment", |run| run.experiment.clone().filter(|_| are_mixed));
    let basis = "Elapsed is the whole of each run at its own length, start-up included.";
    let more = draft.style.more(runs.len(), shown.len(), "");
    draft.open(titles::RUNS).push([Element::Listing(draft::listing(table.build()))]);
    draft.note([more, words::when(shown.iter().any(|run| run.elapsed.is_some()), basis)]);
}

impl Report<'_, '_> {
    fn standing_out(&self, draft: &Draft) -> Vec<Card> {
        let (survey, style) = (&self.overview.survey, self.style);
        let gaps = survey.notable_comparisons().filter_map(|comparison| {
            Some(
                draft.card(&compare::widest_gap(comparison, style)?, Some(Link::to(self.subject_of_group(comparison)))),
            )
        });
        let causes = survey.causes.iter().filter_map(|entries| {
            let link = Some(subject_of(&survey.entries[entries[0]])).filter(|it| matches!(it, Subject::Experiment(_)));
            let card = draft.card(&survey::cause(survey, entries, style)?, link.map(Link::to));
            Some(Card { advice: String::new(), ..card })
        });
        gaps.take(MOST_GAPS).chain(causes.take(MOST_CAUSES)).collect()
    }

    fn list_comparisons(&self, draft: &mut Draft) {
        let Survey { comparisons, entries, .. } = &self.overview.survey;
        if comparisons.is_empty() {
            let why = match entries.len() > MOST_COMPARED {
                true => format!("With more than {MOST_COMPARED} experiments, none are set side by side unasked."),
                false => "No experiments differ in just one thing.".to_owned(),
            };
            return draft.lacks(titles::COMPARISONS, why + " Pick some in the table to compare them.");
        }
        let table =
            Table::of("comparisons", comparisons).text("comparison", compare::title).text("verdict", compare::verdict);
        let links = comparisons.iter().map(|one| Some(Link::to(self.subject_of_group(one)))).collect();
        draft.open(titles::COMPARISONS).push([Element::Listing(Listing { links, ..table.build().into() })]);
        draft.note([Some("To compare other experiments, pick them in the overview's table.".to_owned())]);
    }

    /// None if there is only one experiment.
    pub fn folder(&self) -> Option<View> {
        let Overview { survey, histories, io, layout, .. } = self.overview;
        let mut draft =
            self.draft(Some(self.root()).filter(|root| *root == Subject::Folder)?, &self.title, Room::AMPLE);
        draft.view.has_data = survey.runs.len() <= MOST_ROWS;
        let (cards, entries) = (self.standing_out(&draft), survey.entries.iter().take(MOST_LISTED).collect_vec());
        draft.open(titles::OVERVIEW).block(Block::Title(survey::headline(survey)));
        let more_causes = (survey.causes.len() > MOST_CAUSES).then(|| {
            let all = survey.causes.len();
            format!(
                "Those are the largest {MOST_CAUSES} of {all} causes. The table has each experiment's first finding."
            )
        });
        match cards.is_empty() {
            true => draft.block(Block::Text(findings::nothing(survey.runs.iter()))),
            false => draft.push([Element::Findings(cards)]).note([more_causes]),
        };
        let chart =
            survey.notable_comparisons().next().map(|one| compare::chart(one, self.style).titled(compare::title(one)));
        draft.push(chart.map(Element::Chart)).block(Block::Heading("Experiments".to_owned()));
        draft.push([Element::Listing(experiments(survey, &entries))]);
        draft.note([
            self.style.more(survey.entries.len(), entries.len(), ""),
            Some(survey::legend(&entries, self.style)),
        ]);
        self.list_comparisons(&mut draft);
        if !histories.is_empty() {
            draft.open(titles::HISTORY);
            for history in histories {
                let runs = words::list(history.basis.runs.iter().map(|run| &run.label));
                experiment::history(
                    history,
                    Some(format!("Its runs are {runs}, which only a name or a version tells apart.")),
                    &mut draft,
                );
            }
        }
        layout.iter().for_each(|advice| experiment::layout(advice, &mut draft));
        io.iter().for_each(|jobs| experiment::io(jobs, Style { top: Some(MOST_ROWS), ..self.style }, &mut draft));
        list_runs(&survey.runs.iter().collect_vec(), MOST_LISTED, &mut draft);
        Some(self.finish(draft))
    }
}
