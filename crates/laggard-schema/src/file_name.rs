//! The stored form of a file's name. Every timer has one, mostly that of the timer before it, so they share a copy.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Damage, Storable};

thread_local! {
    /// A derived `Deserialize` can pass nothing from one timer to the next.
    static LAST_READ: RefCell<Arc<str>> = RefCell::default();
}

#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct FileName(Arc<str>);

struct Sharing;

impl Visitor<'_> for Sharing {
    type Value = FileName;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a file's name")
    }

    fn visit_str<E>(self, name: &str) -> Result<FileName, E> {
        LAST_READ.with_borrow_mut(|last| {
            if **last != *name {
                *last = name.into();
            }
            Ok(FileName(last.clone()))
        })
    }
}

impl<'de> Deserialize<'de> for FileName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Sharing)
    }
}

impl Storable for Arc<str> {
    type Stored = FileName;

    fn store(&self) -> FileName {
        FileName(self.clone())
    }

    fn load(stored: FileName) -> Result<Self, Damage> {
        Ok(stored.0)
    }
}
