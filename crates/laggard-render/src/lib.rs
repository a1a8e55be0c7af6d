//! Prints answers, tables and charts. Nothing here knows which analysis made them.

mod cells;
pub mod delimited;
pub mod figure;
pub mod html;
pub mod json;
pub mod junit;
mod layout;
pub mod markdown;
pub mod scripts;
pub mod terminal;
pub mod tools;

pub use cells::visible;
