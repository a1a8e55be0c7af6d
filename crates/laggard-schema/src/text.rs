//! The stored form of text that many timers repeat. It is read without a copy of its own.

use std::fmt;

use laggard_model::SharedText;
use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Damage, Storable};

#[derive(Default)]
pub struct Text(SharedText);

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

struct Sharing;

impl Visitor<'_> for Sharing {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<Text, E> {
        Ok(Text(text.into()))
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Sharing)
    }
}

impl Storable for SharedText {
    type Stored = Text;

    fn store(&self) -> Text {
        Text(self.clone())
    }

    fn load(stored: Text) -> Result<Self, Damage> {
        Ok(stored.0)
    }
}
