use crate::{Block, Chart, Name};

/// A node of a call tree. Parents come before their children.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub name: Name,
    pub parent: Option<usize>,
    pub seconds: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub title: String,
    pub page: Vec<Block>,
    pub charts: Vec<Chart>,
    pub tree: Vec<Node>,
}

/// Several answers as one page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub title: String,
    pub sections: Vec<Section>,
}
