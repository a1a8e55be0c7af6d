//! What a caller can tell the readers.

use crate::RecipeChoice;

/// Which of the tables that are costly to make a caller will use. Small ones are always made.
#[derive(Clone, Debug, Default)]
pub enum Wanted {
    #[default]
    None,
    Named(Vec<String>),
    All,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub tables: Wanted,
    pub recipe: RecipeChoice,
}

impl Options {
    pub fn wants_any(&self) -> bool {
        match &self.tables {
            Wanted::None => false,
            Wanted::Named(names) => !names.is_empty(),
            Wanted::All => true,
        }
    }

    pub fn wants(&self, table: &str) -> bool {
        match &self.tables {
            Wanted::None => false,
            Wanted::Named(names) => names.iter().any(|name| name == table),
            Wanted::All => true,
        }
    }
}
