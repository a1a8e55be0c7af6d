//! What a caller can tell the readers.

use laggard_model::Run;

use crate::{RecipeChoice, Registry};

/// Which of the tables that are costly to make a caller will use. Small ones are always made.
#[derive(Clone, Debug, Default)]
pub enum Wanted {
    #[default]
    None,
    Named(Vec<String>),
    All,
}

/// Which of a run's costly data a caller will use. Readers may leave out the rest, and the timers made of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WantedData {
    /// [`Run::usage`].
    pub usage: bool,
    /// [`Run::io`] of a run that has `usage` too. One that has not always gets it.
    pub io_beside_usage: bool,
    /// How many of each I/O layer's costliest files to list. All are listed if the table `files` is wanted.
    pub io_files: Option<usize>,
    /// Each timer's times by rank and thread. Its statistics are the same without them.
    pub samples: bool,
}

impl Default for WantedData {
    fn default() -> Self {
        Self { usage: true, io_beside_usage: true, io_files: None, samples: true }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub formats: Registry,
    pub tables: Wanted,
    /// Wanted tables that have a row for each record go to [`Run::long_tables`].
    pub in_pieces: bool,
    pub data: WantedData,
    pub recipe: RecipeChoice,
    /// The simulated length of runs that do not state it.
    pub days: Option<f64>,
    /// What the columns of the user's own tables mean, where their titles do not say.
    pub columns: Vec<crate::ColumnChoice>,
}

impl Options {
    /// Gives a run the default length, and drops the tables that it was stored with and that are not wanted.
    pub fn apply(&self, mut run: Run) -> Run {
        run.tables.retain(|table| !run.tables_on_request.contains(&table.name) || self.wants(&table.name));
        Run { simulated_days: run.simulated_days.or(self.days), ..run }
    }

    pub fn wants_any(&self) -> bool {
        match &self.tables {
            Wanted::None => false,
            Wanted::Named(names) => !names.is_empty(),
            Wanted::All => true,
        }
    }

    pub fn wants(&self, table: &str) -> bool {
        self.tables.includes(table)
    }
}

impl Wanted {
    pub fn includes(&self, table: &str) -> bool {
        match self {
            Wanted::None => false,
            Wanted::Named(names) => names.iter().any(|name| name == table),
            Wanted::All => true,
        }
    }
}
