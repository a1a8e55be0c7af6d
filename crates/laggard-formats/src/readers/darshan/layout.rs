//! Where a record's fields are, worked out once from a module's list of them.

use std::ops::RangeInclusive;

use itertools::Itertools;
use laggard_model::Name;

/// Every record starts with its id and its rank.
const BASE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    /// -1 stands for an unknown one.
    Integer,
    Real,
    /// 64 bits that mean nothing as a number.
    Id,
    /// Another record's id, or 0 for none.
    Link,
    Uuid,
    Text(usize),
    Padding(usize),
}

impl Type {
    fn bytes(self) -> usize {
        match self {
            Type::Integer | Type::Real | Type::Id | Type::Link => 8,
            Type::Uuid => 16,
            Type::Text(bytes) | Type::Padding(bytes) => bytes,
        }
    }
}

/// Neighbouring fields of one type, under their newest names.
pub struct Fields {
    kind: Type,
    /// Separated by blanks, with braces as in a shell. A name in lower case takes no prefix.
    names: &'static str,
    versions: (u32, u32),
}

impl Fields {
    pub const fn of(kind: Type, names: &'static str) -> Self {
        Self { kind, names, versions: (1, u32::MAX) }
    }

    pub const fn since(self, version: u32) -> Self {
        Self { versions: (version, self.versions.1), ..self }
    }

    pub const fn until(self, version: u32) -> Self {
        Self { versions: (self.versions.0, version), ..self }
    }

    fn versions(&self) -> RangeInclusive<u32> {
        self.versions.0..=self.versions.1
    }
}

/// `A_{X,Y} B` gives `A_X`, `A_Y` and `B`. Braces do not nest.
pub fn expand(names: &str) -> Vec<String> {
    let expand_one = |name: &str| match name.split_once('{').and_then(|(a, rest)| Some((a, rest.split_once('}')?))) {
        Some((before, (choices, after))) => {
            choices.split(',').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
        }
        None => vec![name.to_owned()],
    };
    names.split_ascii_whitespace().flat_map(expand_one).collect()
}

#[derive(Debug)]
pub struct Counter {
    pub name: String,
    pub kind: Type,
    /// Empty if the version lacks it. Several if the version stores it in parts, which add up.
    pub offsets: Vec<usize>,
}

/// One version of a module's record, or of the fixed start of it.
#[derive(Debug)]
pub struct Layout {
    prefix: &'static str,
    /// Those of the newest version, in its order.
    pub counters: Vec<Counter>,
    pub bytes: usize,
}

impl Layout {
    pub fn new(prefix: &'static str, fields: &[Fields], version: u32) -> Self {
        let mut layout = Self { prefix, counters: Vec::new(), bytes: BASE };
        let mut position = rustc_hash::FxHashMap::default();
        for group in fields {
            for name in expand(group.names) {
                let offset = group.versions().contains(&version).then_some(layout.bytes);
                layout.bytes += offset.map_or(0, |_| group.kind.bytes());
                if !matches!(group.kind, Type::Padding(_)) {
                    let name = if name.starts_with(char::is_lowercase) { name } else { format!("{prefix}_{name}") };
                    let at = *position.entry(name.clone()).or_insert(layout.counters.len());
                    if at == layout.counters.len() {
                        layout.counters.push(Counter { name, kind: group.kind, offsets: Vec::new() });
                    }
                    layout.counters[at].offsets.extend(offset);
                }
            }
        }
        layout
    }

    /// Of the counter called `name` after the module's prefix.
    pub fn offset(&self, name: &str) -> Option<usize> {
        let is_it = |counter: &&Counter| counter.name.get(self.prefix.len() + 1..) == Some(name);
        self.counters.iter().find(is_it)?.offsets.first().copied()
    }

    /// Of those among `names` that the layout has.
    pub fn offsets(&self, names: &str) -> Vec<usize> {
        expand(names).iter().filter_map(|name| self.offset(name)).collect_vec()
    }
}

/// Bytes in the order of the machine that wrote the log. Callers check the length first.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl<'a> Record<'a> {
    #[inline]
    fn array<const N: usize>(self, at: usize) -> [u8; N] {
        *self.bytes[at..].first_chunk().expect("the record's length was checked")
    }

    pub fn half_word(self, at: usize) -> u32 {
        if self.big_endian { u32::from_be_bytes(self.array(at)) } else { u32::from_le_bytes(self.array(at)) }
    }

    #[inline]
    pub fn word(self, at: usize) -> u64 {
        if self.big_endian { u64::from_be_bytes(self.array(at)) } else { u64::from_le_bytes(self.array(at)) }
    }

    #[inline]
    pub fn integer(self, at: usize) -> i64 {
        self.word(at) as i64
    }

    /// An integer that cannot be below 0, unless it is unknown.
    #[inline]
    pub fn count(self, at: usize) -> Option<u64> {
        self.integer(at).try_into().ok()
    }

    #[inline]
    pub fn real(self, at: usize) -> f64 {
        f64::from_bits(self.word(at))
    }

    pub fn text(self, at: usize, bytes: usize) -> &'a [u8] {
        until_nul(&self.bytes[at..at + bytes])
    }

    pub fn skip(self, bytes: usize) -> Self {
        Self { bytes: &self.bytes[bytes..], ..self }
    }

    pub fn id(self) -> u64 {
        self.word(0)
    }

    /// None if the record stands for all ranks.
    #[inline]
    pub fn rank(self) -> Option<u32> {
        self.integer(8).try_into().ok()
    }
}

pub fn until_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}

/// None for an empty one.
pub fn name(bytes: &[u8]) -> Option<Name> {
    (!bytes.is_empty()).then(|| Name::new(String::from_utf8_lossy(bytes)))
}
