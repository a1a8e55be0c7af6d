//! Recipes: how steps become records, columns and phases.

mod read;
mod write;

use std::sync::LazyLock;

use laggard_model::{Kind, Name};
use serde::Deserialize;

pub use read::RecipeError;

/// Tables that every run has, or that a command makes.
pub(super) const TAKEN_NAMES: [&str; 11] =
    ["summary", "phases", "raw", "rank", "intervals", "timeline", "recipe", "timers", "runs", "rank_timers", "ranks"];

const KINDS: [(&str, Kind); 5] = [
    ("computation", Kind::Computation),
    ("mpi", Kind::Mpi),
    ("wait", Kind::Wait),
    ("io", Kind::Io),
    ("overhead", Kind::Overhead),
];

static BUILT_IN: LazyLock<[Recipe; 1]> = LazyLock::new(|| {
    [include_str!("eventselection.toml")].map(|text| Recipe::parse(text).expect("the built-in recipes are valid"))
});

/// How the steps of a timestamp log become records and phases. It prints as TOML.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    pub(super) name: Option<Name>,
    /// A rank without it did not reach its end.
    pub(super) final_step: Option<Name>,
    pub(super) tables: Vec<Sequence>,
}

/// Which recipe reads timestamp logs.
#[derive(Clone, Debug, Default)]
pub enum RecipeChoice {
    /// A built-in one if its steps are seen, else an inferred one.
    #[default]
    Automatic,
    Infer,
    Given(Recipe),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Occurs {
    Once,
    #[default]
    Repeatedly,
    /// A record may start inside another.
    Recursively,
}

/// Steps that make one record, and the table of such records.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sequence {
    pub name: Name,
    pub occurs: Occurs,
    pub steps: Vec<Name>,
    /// A step whose value is the number of records since its last occurrence.
    pub counted_by: Option<Name>,
    pub columns: Vec<(Name, Source)>,
}

/// What a column holds. Steps are given by their position in the sequence.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    Time(usize),
    Data(usize),
    Text(usize),
    Duration { from: usize, to: usize, phase: Option<Name>, kind: Kind },
}

impl Recipe {
    pub fn built_in(name: &str) -> Option<Self> {
        BUILT_IN.iter().find(|recipe| recipe.name.as_deref() == Some(name)).cloned()
    }

    /// The built-in recipe for a run with these steps, in order of first appearance: they include
    /// those of its first table, or the run stopped early in a sequence that occurs once.
    pub(super) fn recognise(steps: &[Name]) -> Option<&'static Self> {
        BUILT_IN.iter().find(|recipe| {
            let is_start_of = |table: &Sequence| table.occurs == Occurs::Once && table.steps.starts_with(steps);
            recipe.tables[0].steps.iter().all(|step| steps.contains(step))
                || (steps.len() > 1 && recipe.tables.iter().any(is_start_of))
        })
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = &Name> {
        self.tables.iter().flat_map(|table| table.steps.iter().chain(&table.counted_by)).chain(&self.final_step)
    }
}

impl Sequence {
    pub fn has_phases(&self) -> bool {
        self.columns.iter().any(|(_, source)| matches!(source, Source::Duration { phase: Some(_), .. }))
    }
}

impl RecipeChoice {
    pub(super) fn may_count_by(&self, step: &str) -> bool {
        let recipes = if let Self::Given(recipe) = self { std::slice::from_ref(recipe) } else { &*BUILT_IN };
        recipes.iter().flat_map(|recipe| &recipe.tables).any(|table| table.counted_by.as_deref() == Some(step))
    }

    /// Whether the user's recipe names a step.
    pub(super) fn knows(&self, step: &str) -> bool {
        matches!(self, Self::Given(recipe) if recipe.steps().any(|known| known == step))
    }
}
