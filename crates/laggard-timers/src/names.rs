//! Names of timers, prefixes and steps, each stored once for the life of the process.

use std::cell::RefCell;
use std::fmt::Write;
use std::sync::Mutex;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::lock;

/// Equal names are the same object, so an address identifies one.
#[derive(Debug)]
pub struct Name {
    pub bytes: Box<[u8]>,
    /// Bytes that are not UTF-8 are spelt `\xNN`.
    pub text: Box<str>,
    /// Counts from 1.
    pub number: u32,
}

type Table = FxHashMap<&'static [u8], &'static Name>;

struct Names {
    by_bytes: Table,
    in_order: Vec<&'static Name>,
}

static ALL: Mutex<Names> = Mutex::new(Names { by_bytes: Table::with_hasher(FxBuildHasher), in_order: Vec::new() });

thread_local! {
    /// Spares a thread the lock for names that it has met.
    static MET: RefCell<Table> = const { RefCell::new(Table::with_hasher(FxBuildHasher)) };
}

impl Name {
    pub fn of(bytes: &[u8]) -> &'static Self {
        let remembered = MET.try_with(|met| {
            let known = met.borrow().get(bytes).copied();
            known.unwrap_or_else(|| {
                let name = Self::shared(bytes);
                met.borrow_mut().insert(&name.bytes, name);
                name
            })
        });
        remembered.unwrap_or_else(|_| Self::shared(bytes))
    }

    fn shared(bytes: &[u8]) -> &'static Self {
        let mut all = lock(&ALL);
        if let Some(name) = all.by_bytes.get(bytes) {
            return name;
        }
        let number = all.in_order.len() as u32 + 1;
        let name = Box::leak(Box::new(Self { bytes: bytes.into(), text: text(bytes).into(), number }));
        all.by_bytes.insert(&name.bytes, name);
        all.in_order.push(name);
        name
    }

    /// The bytes of the name with this number. Those of 0 are empty.
    pub fn bytes_of(number: u32) -> &'static [u8] {
        number.checked_sub(1).map_or(&[], |index| &lock(&ALL).in_order[index as usize].bytes)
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
