//! Names of timers, prefixes and steps, each stored once for the life of the process.

use std::fmt::Write;
use std::sync::OnceLock;

use crate::record::key::Key;
use crate::sync::Gate;

/// Equal names are the same object, so an address identifies one.
pub struct Name {
    pub bytes: Box<[u8]>,
    /// Bytes that are not UTF-8 are spelt `\xNN`.
    pub text: Box<str>,
    /// Counts from 1.
    pub number: u32,
    /// Names form a tree, in which the bits of a hash lead the way. Finding one takes no lock.
    below: [Link; 4],
}

type Link = OnceLock<&'static Name>;

static ROOTS: [Link; 256] = [const { Link::new() }; 256];
static IN_ORDER: boxcar::Vec<&'static Name> = boxcar::Vec::new();

impl Name {
    /// The name, or else the empty link where it belongs.
    fn find(bytes: &[u8]) -> Result<&'static Self, &'static Link> {
        let mut hash = Key::of(bytes).hash(bytes);
        let mut link = &ROOTS[(hash >> 56) as usize];
        while let Some(&name) = link.get() {
            if *name.bytes == *bytes {
                return Ok(name);
            }
            (link, hash) = (&name.below[hash as usize % 4], hash.rotate_right(2));
        }
        Err(link)
    }

    pub fn of(bytes: &[u8]) -> &'static Self {
        Self::find(bytes).unwrap_or_else(|_| {
            let _gate = Gate::pass();
            Self::find(bytes).unwrap_or_else(|link| {
                let (number, below) = (IN_ORDER.count() as u32 + 1, Default::default());
                let name = Box::leak(Box::new(Self { bytes: bytes.into(), text: text(bytes).into(), number, below }));
                IN_ORDER.push(name);
                link.get_or_init(|| name)
            })
        })
    }

    /// The bytes of the name with this number. Those of 0, or of a number that no name has, are empty.
    pub fn bytes_of(number: u32) -> &'static [u8] {
        number.checked_sub(1).and_then(|index| IN_ORDER.get(index as usize)).map_or(&[], |name| &name.bytes)
    }

    /// What a caller's handle holds: valid on all threads, and unlike what an unset variable is likely to hold.
    pub fn handle(&self) -> usize {
        self.number as usize ^ 0x4c61_6767_4000_0000_u64 as usize
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

pub fn text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}
