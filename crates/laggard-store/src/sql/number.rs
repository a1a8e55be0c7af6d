//! The arguments of SQL functions, as numbers.

use rusqlite::types::ValueRef;

#[derive(Clone, Copy)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

impl Number {
    /// Text counts if it is a number and nothing else, as with SQLite's numeric affinity.
    pub fn of(value: ValueRef<'_>) -> Option<Self> {
        match value {
            ValueRef::Integer(value) => Some(Self::Integer(value)),
            ValueRef::Real(value) => Some(Self::Real(value)),
            ValueRef::Text(text) => {
                let text = str::from_utf8(text).ok()?.trim_matches(|c| matches!(c, ' ' | '\t'..='\r'));
                // Rust would also read `inf` and `nan`.
                let real = || text.parse().ok().filter(|_| text.contains(|c: char| c.is_ascii_digit()));
                text.parse().ok().map(Self::Integer).or_else(|| real().map(Self::Real))
            }
            ValueRef::Null | ValueRef::Blob(_) => None,
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Real(value) => value,
        }
    }
}
