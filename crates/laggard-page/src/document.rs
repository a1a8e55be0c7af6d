//! The report: views that link to one another.

use laggard_model::{Name, Table};

use crate::{Block, Chart, Conclusion, Link, Subject};

/// What holds the views together. They are made and written a few at a time, since there can be thousands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub title: String,
    pub start: Link,
    /// Each name, and a number that those of one program share. Only those can be compared.
    pub experiments: Vec<(String, usize)>,
    pub absences: Absences,
}

/// What stands in the place of a view that the report lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Absences {
    /// For an address that names nothing, where every run and experiment has its view,
    pub unknown: String,
    /// and where some were left out.
    pub left_out: String,
    pub comparison: String,
    pub of_unlike_programs: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub subject: Subject,
    pub title: String,
    /// The views that it is a part of, the outermost first.
    pub trail: Vec<(String, Link)>,
    pub sections: Vec<Section>,
    /// The title of each section that such a view can have and this one lacks, and why.
    pub lacking: Vec<(String, String)>,
    /// Its tables can be saved with all their digits, which takes several times the room.
    pub has_data: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub title: &'static str,
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    Block(Block),
    Findings(Vec<Card>),
    Chart(Chart),
    Listing(Listing),
    /// Each node comes after its parent.
    Tree(Vec<Branch>),
    Links(Vec<(String, Link)>),
}

/// A finding, with the way to its evidence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    pub lead: Option<String>,
    pub text: String,
    pub advice: String,
    pub evidence: Vec<(String, String)>,
    pub links: Vec<(String, Link)>,
}

impl From<&Conclusion> for Card {
    fn from(finding: &Conclusion) -> Self {
        Self { lead: finding.lead(), text: finding.text.clone(), advice: finding.advice.clone(), ..Self::default() }
    }
}

/// A table whose rows can lead somewhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub table: Table,
    /// By row, or empty.
    pub links: Vec<Option<Link>>,
    /// The columns of text that stand for numbers, with those.
    pub orders: Vec<(Name, Vec<Option<f64>>)>,
    /// Some if the rows are experiments, which a reader can pick: each factor to filter by, with its value in each row.
    pub factors: Option<Vec<(Name, Vec<Option<Name>>)>>,
}

impl From<Table> for Listing {
    fn from(table: Table) -> Self {
        Self { table, links: Vec::new(), orders: Vec::new(), factors: None }
    }
}

/// A node of a call tree, as a bar that lies within its parent's.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub name: String,
    pub parent: Option<usize>,
    /// As fractions of the whole width.
    pub start: f64,
    pub width: f64,
    /// Its numbers, to follow its name.
    pub meaning: String,
}
