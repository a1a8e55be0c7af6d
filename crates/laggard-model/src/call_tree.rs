use crate::{Name, Run};

/// A timer whose time can be added to its siblings'. Parents come before their children.
#[derive(Clone, Debug, PartialEq)]
pub struct CallNode {
    pub timer: crate::TimerId,
    pub name: Name,
    pub parent: Option<usize>,
    /// Inclusive, as a mean over all the run's ranks.
    pub seconds: f64,
    pub exclusive: Option<f64>,
    pub slowest: Option<f64>,
    pub calls: Option<f64>,
}

pub struct CallTree<'a> {
    pub run: &'a Run,
    pub nodes: Vec<CallNode>,
    /// How many nodes have children that add up to more than they do. Their exclusive time is 0.
    pub overfull: usize,
    /// Some nodes have the time of all their callers, so others' exclusive times are too large.
    pub has_shared_timers: bool,
}
