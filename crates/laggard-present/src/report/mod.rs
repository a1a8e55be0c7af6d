//! Every answer that applies to some runs, as the linked views of one report.

mod comparison;
mod draft;
mod experiment;
mod folder;
mod privacy;
mod room;
mod run;
mod timers;
pub(crate) mod titles;

use std::collections::HashMap;

use itertools::Itertools;
use laggard_analysis::report::Overview;
use laggard_analysis::survey::Entry;
use laggard_model::{Diagnostic, Run};
use laggard_page::{Absences, Document, Element, Link, Subject, Texts, TimeUnit, View};

use self::draft::Draft;
pub use self::privacy::Privacy;
pub use self::room::{Budget, Room};
use crate::{ShortNames, Style};

/// A reader may be shown so many of each layer's files.
pub const MOST_FILES: usize = 100;

pub struct Report<'r, 'a> {
    overview: &'r Overview<'a>,
    /// Whoever is sent the report does not see standard error.
    diagnostics: &'r [Diagnostic],
    short_names: &'r ShortNames,
    privacy: Privacy,
    style: Style,
    title: String,
    /// The position of each run's experiment, by its label.
    entry_of: HashMap<&'a str, usize>,
    /// By the file that they are about.
    diagnostics_of: HashMap<&'r str, Vec<&'r Diagnostic>>,
}

/// An experiment of one run has only the run's view.
fn subject_of(entry: &Entry<'_>) -> Subject {
    match entry.experiment.runs[..] {
        [only] => Subject::Run(only.label.clone()),
        _ => Subject::Experiment(entry.experiment.name.clone()),
    }
}

impl<'r, 'a> Report<'r, 'a> {
    pub fn new(
        overview: &'r Overview<'a>,
        diagnostics: &'r [Diagnostic],
        short_names: &'r ShortNames,
        privacy: Privacy,
        unit: TimeUnit,
    ) -> Self {
        let entries = overview.survey.entries.iter().enumerate();
        let runs = entries.flat_map(|(at, entry)| entry.experiment.runs.iter().map(move |run| (&*run.label, at)));
        Self {
            title: match overview.survey.runs {
                [run] => run.label.clone(),
                runs => privacy.folder().map_or_else(|| laggard_catalog::place(runs), str::to_owned),
            },
            entry_of: runs.collect(),
            diagnostics_of: diagnostics.iter().filter_map(|said| Some((said.file.as_deref()?, said))).into_group_map(),
            style: Style { unit, top: None, is_report: true },
            overview,
            diagnostics,
            short_names,
            privacy,
        }
    }

    /// The view that holds all the others.
    fn root(&self) -> Subject {
        match &self.overview.survey.entries[..] {
            [only] => subject_of(only),
            _ => Subject::Folder,
        }
    }

    /// None for a run of the baseline.
    pub fn entry_of(&self, run: &Run) -> Option<&'r Entry<'a>> {
        self.entry_of.get(&*run.label).map(|&at| &self.overview.survey.entries[at])
    }

    pub fn document(&self) -> Document {
        let Overview { survey, difference, is_one_history, programs, .. } = self.overview;
        let start = match difference {
            Some(_) => Link::to(Subject::Baseline),
            None => Link { section: is_one_history.then_some(titles::HISTORY), ..Link::to(self.root()) },
        };
        let experiments = survey.entries.iter().map(|entry| entry.experiment.name.clone()).zip(programs.clone());
        let absences = Absences {
            unknown: "This report has nothing of that name.".to_owned(),
            left_out: "Its details are not in this report, which has too many runs to hold them all and stay small \
                       enough to send. A report of fewer runs has them."
                .to_owned(),
            comparison: "These two are not compared here. There are too many pairs for one file, so it has those that \
                         are most alike. A report of fewer experiments has every pair."
                .to_owned(),
            of_unlike_programs:
                "These two have too few timers in common to be of one program, so they are not compared.".to_owned(),
        };
        let mut document = Document { title: self.title.clone(), start, experiments: experiments.collect(), absences };
        document.rewrite(&|text| self.privacy.masked(text));
        document
    }

    fn draft(&self, subject: Subject, title: &str, room: Room) -> Draft {
        let mut draft = Draft::new(subject, title, room, self.style);
        let against_baseline = ("Against the baseline".to_owned(), Link::to(Subject::Baseline));
        let is_inside = |subject: &Subject| *subject != draft.view.subject;
        let baseline = self.overview.difference.as_ref().filter(|_| is_inside(&Subject::Baseline));
        let folder = (self.root() == Subject::Folder && is_inside(&Subject::Folder))
            .then(|| (self.title.clone(), Link::to(Subject::Folder)));
        draft.view.trail = baseline.map(|_| against_baseline).into_iter().chain(folder).collect();
        draft
    }

    fn finish(&self, mut draft: Draft) -> View {
        if draft.view.subject == self.root() && !self.diagnostics.is_empty() {
            let worst_first = self.diagnostics.iter().sorted_by_key(|said| std::cmp::Reverse(said.level));
            let shown = worst_first.take(room::MOST_ROWS).unique().map(draft::warning);
            let more = self.style.more(self.diagnostics.len(), room::MOST_ROWS, "");
            draft.open(titles::WARNINGS).page(shown.collect(), []).note([more]);
        }
        for element in draft.view.sections.iter_mut().flat_map(|section| &mut section.elements) {
            match element {
                Element::Block(block) => self.short_names.apply(std::slice::from_mut(block)),
                Element::Listing(listing) if listing.table.column(timers::WHOLE_NAME).is_some() => {}
                element => self.short_names.apply_to(element),
            }
        }
        draft.view.rewrite(&|text| self.privacy.masked(text));
        draft.view
    }

    /// Those about the files of `runs`, to be read before what rests on them.
    fn warn_of(&self, runs: &[&Run], others: impl IntoIterator<Item = Diagnostic>, draft: &mut Draft) {
        const MOST: usize = 3;
        let files = runs.iter().flat_map(|run| &run.sources).unique();
        let of_files = files.filter_map(|file| self.diagnostics_of.get(&**file)).flatten().map(|&said| said.clone());
        let all = others.into_iter().chain(of_files).filter(|said| said.level > laggard_model::Level::Note);
        let all = all.unique().collect_vec();
        let more =
            (all.len() > MOST).then(|| format!("The other {} are with all the report's warnings.", all.len() - MOST));
        draft.page(all.iter().take(MOST).map(draft::warning).collect(), []);
        let link = Link::to(self.root()).at(titles::WARNINGS);
        draft.push(more.map(|text| Element::Links(vec![(text, link)])));
    }
}
