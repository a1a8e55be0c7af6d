use laggard_model::CallNode;

use crate::{Block, Chart};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub title: String,
    pub page: Vec<Block>,
    pub charts: Vec<Chart>,
    pub tree: Vec<CallNode>,
}

/// Several answers as one page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub title: String,
    pub sections: Vec<Section>,
}
