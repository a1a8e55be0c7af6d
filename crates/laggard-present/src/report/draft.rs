//! A view, put together from the pages that the commands print.

use itertools::Itertools;
use laggard_analysis::{Error, NoEfficiency};
use laggard_model::{Cell, Diagnostic, Table};
use laggard_page::{Answer, Block, Card, Chart, Conclusion, Element, Link, Listing, Section, Subject, View};

use super::Room;
use crate::{Style, findings, messages, words};

pub struct Draft {
    pub view: View,
    pub room: Room,
    /// It has the room of a lesser table.
    pub style: Style,
}

/// The card around it says which run or experiment is meant.
fn link_text(link: &Link, here: &Subject) -> String {
    let whose = match &link.subject {
        Subject::Run(_) => "the run",
        Subject::Experiment(_) => "the experiment",
        _ => "the comparison",
    };
    match link.timer.as_deref().or(link.section) {
        Some(place) if link.subject == *here => format!("See {place}"),
        Some(place) => format!("See {place} in {whose}"),
        None => format!("Open {whose}"),
    }
}

/// Why a question has no answer, for a reader who knows what was asked of which runs.
fn reason(error: &Error<'_>) -> String {
    match error {
        Error::NoEfficiency(_, NoEfficiency::NoMpiTime) => {
            "they take each rank's MPI time, as mpiP, TALP and APMPI record it".to_owned()
        }
        Error::NoEfficiency(_, cause) => messages::no_efficiency(*cause).to_owned(),
        Error::NoRanks(_, cause) => messages::no_ranks(cause),
        Error::NoLayout(_, cause) => messages::no_layout(cause),
        Error::NothingToCompare(_) => "they do not solve one problem at any size that both have".to_owned(),
        error => words::without_remedy(&messages::explain(error)).to_owned(),
    }
}

pub fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

pub fn why_not(error: &Error<'_>) -> String {
    sentence(&reason(error))
}

pub fn warning(diagnostic: &Diagnostic) -> Block {
    let plain = Diagnostic { text: words::without_remedy(&diagnostic.text).to_owned(), ..diagnostic.clone() };
    Block::Note(format!("{}: {plain}", diagnostic.level.name()))
}

/// Rows that start with a run's label lead to it, and rows of sizes in words keep their order.
pub fn listing(table: Table) -> Listing {
    let first = table.columns.first().filter(|column| column.name == "run");
    let link = |cell: Cell<'_>| cell.text().map(Link::to_run);
    let links = first.into_iter().flat_map(|runs| (0..table.len()).map(|row| link(runs.cell(row)))).collect();
    let sizes = table.column("size").filter(|sizes| !table.is_empty() && sizes.cell(0).text().is_some());
    let orders = sizes.map(|sizes| (sizes.name.clone(), (0..table.len()).map(|row| Some(row as f64)).collect()));
    Listing { links, orders: orders.into_iter().collect(), ..table.without_null_columns().into() }
}

pub fn page_of(describe: impl FnOnce(&mut Answer)) -> Vec<Block> {
    let mut answer = Answer::default();
    describe(&mut answer);
    answer.page
}

impl Draft {
    pub fn new(subject: Subject, title: &str, room: Room, style: Style) -> Self {
        let view = View { subject, title: title.to_owned(), has_data: room.is_ample, ..View::default() };
        Self { view, room, style: Style { top: Some(room.lesser_rows()), ..style } }
    }

    /// `first` is a link to come before the finding's own.
    pub fn card(&self, finding: &Conclusion, first: Option<Link>) -> Card {
        let links = first.into_iter().chain(finding.link.clone());
        Card {
            evidence: findings::evidence_facts(&finding.explanation, self.style),
            links: links.map(|link| (link_text(&link, &self.view.subject), link)).collect(),
            ..finding.into()
        }
    }

    fn element(&self, block: Block) -> Option<Element> {
        Some(match block {
            // The view's own title says whose it is.
            Block::Title(text) if text == self.view.title => return None,
            Block::Title(text) => {
                let rest = text.strip_prefix(&self.view.title).and_then(|rest| rest.strip_prefix(": "));
                Element::Block(Block::Title(
                    rest.map_or(text.clone(), |rest| sentence(rest).trim_end_matches('.').into()),
                ))
            }
            Block::Findings(all) => Element::Findings(all.iter().map(|found| self.card(found, None)).collect()),
            Block::Table(table) => Element::Listing(listing(table)),
            block => Element::Block(block),
        })
    }

    pub fn open(&mut self, title: &'static str) -> &mut Self {
        self.view.sections.push(Section { title, elements: Vec::new() });
        self
    }

    /// To the section that was opened last.
    pub fn push(&mut self, elements: impl IntoIterator<Item = Element>) -> &mut Self {
        self.view.sections.last_mut().expect("a section is open").elements.extend(elements);
        self
    }

    /// The charts go right after the page's opening words.
    pub fn page(&mut self, mut page: Vec<Block>, charts: impl IntoIterator<Item = Chart>) -> &mut Self {
        let words = page.iter().position(|block| matches!(block, Block::Table(_) | Block::Heading(_)));
        let rest = page.split_off(words.unwrap_or(page.len()));
        let [words, rest] = [page, rest].map(|it| it.into_iter().filter_map(|block| self.element(block)).collect_vec());
        self.push(words).push(charts.into_iter().map(Element::Chart)).push(rest)
    }

    pub fn block(&mut self, block: Block) -> &mut Self {
        self.push([Element::Block(block)])
    }

    pub fn note(&mut self, sentences: impl IntoIterator<Item = Option<String>>) -> &mut Self {
        self.page(page_of(|answer| answer.note(words::paragraph(sentences))), [])
    }

    pub fn lacks(&mut self, title: &str, why: impl Into<String>) {
        self.view.lacking.push((title.to_owned(), why.into()));
    }
}
