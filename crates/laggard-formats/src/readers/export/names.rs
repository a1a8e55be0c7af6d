//! One copy of each name that the rows repeat.

use std::sync::Arc;

use laggard_model::Name;
use rustc_hash::FxHashSet;

/// A [`Name`] up to this long takes no room of its own.
const LONGEST_INLINE: usize = size_of::<Name>() - 1;

#[derive(Default)]
pub struct Names(FxHashSet<Arc<str>>);

impl Names {
    pub fn shared(&mut self, text: &str) -> Arc<str> {
        self.0.get(text).cloned().unwrap_or_else(|| {
            let shared = Arc::<str>::from(text);
            self.0.insert(shared.clone());
            shared
        })
    }

    pub fn name(&mut self, text: &str) -> Name {
        if text.len() <= LONGEST_INLINE { text.into() } else { self.shared(text).into() }
    }
}
