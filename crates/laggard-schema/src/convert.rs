//! Between the model and its stored forms. Every conversion names every field, so a new one does not compile until it
//! is stored, or said not to be.

use std::num::NonZeroU64;

use laggard_model::{Maybe, Name, Packable};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Stored data that breaks a rule of the model.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the stored data is damaged: {0}")]
pub struct Damage(pub(crate) &'static str);

impl Damage {
    pub(crate) fn unless(is_sound: bool, what: &'static str) -> Result<(), Self> {
        if is_sound { Ok(()) } else { Err(Self(what)) }
    }
}

/// A type of the model that files hold.
pub trait Storable: Sized {
    type Stored: Serialize + DeserializeOwned;

    fn store(&self) -> Self::Stored;
    fn load(stored: Self::Stored) -> Result<Self, Damage>;
}

/// For `#[serde(with = "laggard_schema::stored")]` on a field that is [`Storable`]. Its stored form lasts only while
/// that field is written or read.
pub mod stored {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Storable;

    pub fn serialize<T: Storable, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        value.store().serialize(serializer)
    }

    pub fn deserialize<'de, T: Storable, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        T::load(T::Stored::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

macro_rules! stored_as_it_is {
    ($($plain:ty),*) => {$(
        impl Storable for $plain {
            type Stored = Self;

            #[inline]
            fn store(&self) -> Self {
                self.clone()
            }

            #[inline]
            fn load(stored: Self) -> Result<Self, Damage> {
                Ok(stored)
            }
        }
    )*};
}

stored_as_it_is!(bool, u8, u32, u64, usize, f64, NonZeroU64, String, Name);
stored_as_it_is!((u32, f64), (Name, String), [f64; 3], [u64; 10]);

impl<T: Storable> Storable for Option<T> {
    type Stored = Option<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.as_ref().map(T::store)
    }

    fn load(stored: Self::Stored) -> Result<Self, Damage> {
        stored.map(T::load).transpose()
    }
}

impl<T: Storable + Packable> Storable for Maybe<T> {
    type Stored = Option<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.get().store()
    }

    fn load(stored: Self::Stored) -> Result<Self, Damage> {
        Option::<T>::load(stored).map(Self::from)
    }
}

impl<T: Storable> Storable for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.iter().map(T::store).collect()
    }

    fn load(stored: Self::Stored) -> Result<Self, Damage> {
        let mut all: Self = stored.into_iter().map(T::load).collect::<Result<_, _>>()?;
        // It has the room of the stored forms, which can be larger.
        all.shrink_to_fit();
        Ok(all)
    }
}

/// Defines the stored form of the model's struct of the same name. The fields are named as in the files; where the
/// model's name differs, write `stored_name = model_name: Type`. `without` lists the fields that are not stored, and
/// `checked by` names a test of what was loaded.
macro_rules! stored_struct {
    (
        $(#[$attribute:meta])*
        $name:ident { $($field:ident $(= $in_model:ident)?: $stored:ty),* $(,)? }
        $(without [$($unstored:ident),*])? $(checked by $check:path)?
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub struct $name {
            $(pub(crate) $field: $stored),*
        }

        impl $crate::Storable for laggard_model::$name {
            type Stored = $name;

            #[inline]
            fn store(&self) -> $name {
                let Self { $($($in_model:)? $field,)* $($($unstored: _),*)? } = self;
                $name { $($field: $crate::Storable::store($field)),* }
            }

            #[inline]
            fn load(stored: $name) -> Result<Self, $crate::Damage> {
                $(let $field = $crate::Storable::load(stored.$field)?;)*
                let loaded = Self { $($($in_model:)? $field,)* $($($unstored: Default::default()),*)? };
                $($check(&loaded)?;)?
                Ok(loaded)
            }
        }
    };
}

/// The same for an enum without data, as `StoredName => ModelName`.
macro_rules! stored_enum {
    ($(#[$attribute:meta])* $name:ident { $($(#[$default:meta])? $variant:ident => $in_model:ident),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        #[allow(clippy::enum_variant_names, reason = "the names are stored")]
        pub enum $name {
            $($(#[$default])? $variant),*
        }

        impl $crate::Storable for laggard_model::$name {
            type Stored = $name;

            #[inline]
            fn store(&self) -> $name {
                match self {
                    $(Self::$in_model => $name::$variant),*
                }
            }

            #[inline]
            fn load(stored: $name) -> Result<Self, $crate::Damage> {
                Ok(match stored {
                    $($name::$variant => Self::$in_model),*
                })
            }
        }
    };
}
