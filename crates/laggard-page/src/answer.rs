use laggard_model::{Datum, Diagnostic, Name, Origin, Table};

use crate::Link;

/// A finding in plain words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conclusion {
    pub kind: Name,
    /// What is wrong, and the evidence.
    pub text: String,
    /// `seconds` and their share, as people read them, if fixing it saves them.
    pub stake: Option<String>,
    /// What to try.
    pub advice: String,
    /// The most time that fixing it could save.
    pub seconds: Option<f64>,
    pub run: Option<String>,
    pub timer: Option<Name>,
    /// Where the evidence is.
    pub origin: Option<Origin>,
    /// Where a report shows it.
    pub link: Option<Link>,
    pub explanation: Explanation,
}

/// How a finding came about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Explanation {
    pub rule: String,
    pub numbers: Vec<Datum>,
    /// How its seconds were formed.
    pub bound: String,
}

impl Conclusion {
    /// What leads it in a list.
    pub fn lead(&self) -> Option<String> {
        self.stake.as_ref().map(|stake| format!("Up to {stake}."))
    }

    /// Its text and its stake, for where it stands alone.
    pub fn sentences(&self) -> String {
        self.stake
            .as_ref()
            .map_or_else(|| self.text.clone(), |stake| format!("{} That costs up to {stake}.", self.text))
    }
}

/// One piece of what a person reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Title(String),
    Heading(String),
    Text(String),
    /// Small print: how a figure was formed, or what was left out.
    Note(String),
    Facts(Vec<(String, String)>),
    /// What each is for, and the command. It is never wrapped, so that it can be pasted.
    Commands(Vec<(String, String)>),
    /// Lines to paste as they are.
    Code(Vec<String>),
    Findings(Vec<Conclusion>),
    Table(Table),
}

/// What an analysis has to say: a short page for people, and whole tables for programs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub page: Vec<Block>,
    /// The first is the default.
    pub tables: Vec<Table>,
    pub findings: Vec<Conclusion>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Answer {
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// Adds a table, or its rows if one of that name is there.
    pub fn add_table(&mut self, table: Table) {
        match self.tables.iter_mut().find(|known| known.name == table.name) {
            Some(known) => known.append(table),
            None => self.tables.push(table),
        }
    }

    /// Records a finding and puts its text on the page.
    pub fn conclude(&mut self, finding: Conclusion) {
        self.page.push(Block::Text(finding.sentences()));
        self.findings.push(finding);
    }

    /// Puts findings on the page here.
    pub fn report(&mut self, findings: Vec<Conclusion>) {
        if !findings.is_empty() {
            self.findings.extend_from_slice(&findings);
            self.page.push(Block::Findings(findings));
        }
    }

    pub fn title(&mut self, text: impl Into<String>) {
        self.page.push(Block::Title(text.into()));
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.page.push(Block::Heading(text.into()));
    }

    pub fn text(&mut self, text: impl Into<String>) {
        self.page.push(Block::Text(text.into()));
    }

    /// Puts small print on the page, if there is any.
    pub fn note(&mut self, text: impl Into<String>) {
        self.page.extend(Some(text.into()).filter(|text| !text.is_empty()).map(Block::Note));
    }

    /// Puts a table on the page, without the columns that say nothing, if it has rows.
    pub fn display(&mut self, table: Table) {
        self.page.extend((!table.is_empty()).then(|| Block::Table(table.without_null_columns())));
    }
}
