//! Logs in which each rank writes rows of time, value and step name.
//!
//! `layout` and `parse` read a file into `log`s, and `join` gathers the logs of one run. A `recipe`,
//! given, built in or from `infer`, says which steps belong together. `records` finds them in each
//! log, and `tree` nests their durations. `run`, `tables` and `timeline` put it all in the model.

mod infer;
mod join;
mod layout;
mod lengths;
mod log;
mod names;
mod numbers;
mod parse;
mod recipe;
mod records;
mod run;
mod summary;
mod tables;
mod timeline;
mod tree;
mod words;

pub use recipe::{Recipe, RecipeChoice, RecipeError};

use crate::format::{Format, Reading};
use crate::sink::Sink;

pub const FORMAT_NAME: &str = "timestamps";

pub fn format() -> Format {
    Format {
    name: FORMAT_NAME.into(),
    title: "Per-rank timestamp logs".into(),
    how: "Have each rank write rows of MPI_Wtime,value,step to timing_RANK_NRANKS_0.dat; name the steps pre_X and post_X.".into(),
    usual_names: ["*timing_*_*_*.dat"].map(String::from).into(),
    reading: Reading::file( |head| layout::Layout::of(head).is_some(), parse::read ),
}
}

/// Writers create their file at the start and fill it at the end, so an empty one is a rank that died.
pub fn note_empty_file(sink: &mut Sink) {
    parse::File::new(sink).hand_in(sink);
}
