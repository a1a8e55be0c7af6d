use crate::{Name, Origin};

/// A named fact that tells runs apart, such as the machine, the input or the build.
#[derive(Clone, Debug, PartialEq)]
pub struct Factor {
    pub name: Name,
    pub value: Name,
    pub origin: FactorOrigin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FactorOrigin {
    /// A file states it. The line is 0 if it is unknown.
    File(Origin),
    /// It is a part of the run's path.
    Path,
    /// It is a column of the user's own table.
    Column,
    /// A pattern of the user's found it in the run's path.
    Pattern,
}

impl Factor {
    pub fn new(name: impl Into<Name>, value: impl Into<Name>, origin: FactorOrigin) -> Self {
        Self { name: name.into(), value: value.into(), origin }
    }
}
