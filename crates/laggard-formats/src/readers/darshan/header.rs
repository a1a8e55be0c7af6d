//! The uncompressed start of a binary log, which says where everything else is.

use std::io::{self, Read};

use super::layout::{Record, until_nul};
use super::modules::Module;
use super::region::Compression;

const MAGIC: u64 = 6_567_223;
const SHORT_BYTES: usize = 360;
const LONG_BYTES: usize = 1328;
/// Twice what the job region may decode to, and so more than it can take up.
pub const LONGEST_JOB: usize = 8 << 10;
const ZLIB_START: [u8; 2] = [0x78, 0x9c];

#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub offset: u64,
    pub length: u64,
}

pub struct Slot {
    pub number: usize,
    pub module: Option<&'static Module>,
    pub version: u32,
    pub partial: bool,
    pub extent: Extent,
}

pub struct Header {
    /// 341 for 3.41.
    pub format: u32,
    pub big_endian: bool,
    pub compression: Compression,
    pub names: Extent,
    /// Those that have records or lost some.
    pub slots: Vec<Slot>,
    /// The job died while writing its log. The header comes last, and is still all zeros.
    pub is_blank: bool,
}

pub fn recognise(head: &[u8]) -> bool {
    let is_blank =
        |bytes: usize| head.get(bytes..bytes + 2) == Some(&ZLIB_START) && head[..bytes].iter().all(|&b| b == 0);
    let has_magic = [MAGIC.to_le_bytes(), MAGIC.to_be_bytes()].iter().any(|magic| head.get(8..16) == Some(magic));
    (has_magic && head[0].is_ascii_digit() && head[1] == b'.') || is_blank(SHORT_BYTES) || is_blank(LONG_BYTES)
}

impl Header {
    pub fn bytes(&self) -> usize {
        if self.format < 341 { SHORT_BYTES } else { LONG_BYTES }
    }

    /// Also gives the bytes that it read past the header.
    pub fn read(stream: &mut dyn Read) -> io::Result<(Self, Vec<u8>)> {
        let mut bytes = Vec::with_capacity(LONG_BYTES);
        stream.take(LONG_BYTES as u64).read_to_end(&mut bytes)?;
        let version = String::from_utf8_lossy(until_nul(&bytes[..8]));
        let format = match &*version {
            "3.00" => 300,
            "3.10" => 310,
            "3.20" => 320,
            "3.21" => 321,
            "" if bytes.get(SHORT_BYTES) != Some(&0) => 321,
            "3.41" | "" => 341,
            _ => {
                let known = "laggard reads formats 3.00 to 3.41";
                return Err(io::Error::other(format!("it is a Darshan log of format {version}, and {known}")));
            }
        };
        let mut header = Self {
            format,
            big_endian: bytes[8..16] == MAGIC.to_be_bytes(),
            compression: Compression::Zlib,
            names: Extent::default(),
            slots: Vec::new(),
            is_blank: version.is_empty(),
        };
        if bytes.len() < header.bytes() {
            return Err(io::Error::other("the Darshan log ends inside its header"));
        }
        header.compression = match bytes[16] {
            0 => Compression::Zlib,
            1 => Compression::Bzip2,
            2 => Compression::None,
            other => return Err(io::Error::other(format!("the Darshan log has an unknown compression, {other}"))),
        };
        header.read_slots(Record { bytes: &bytes, big_endian: header.big_endian });
        let rest = bytes.split_off(header.bytes());
        Ok((header, rest))
    }

    fn read_slots(&mut self, record: Record<'_>) {
        let (partial, names, slots) =
            if self.format < 341 { (record.half_word(20).into(), 24, 16) } else { (record.word(24), 32, 64) };
        let extent = |at| Extent { offset: record.word(at), length: record.word(at + 8) };
        self.names = extent(names);
        let mut modules = Module::in_slots(self.format);
        // Slot 0 is no module. darshan-merge marks it as partial all the same.
        let all = (1..slots).map(|number| Slot {
            number,
            module: modules.next(),
            version: record.half_word(names + 16 * (1 + slots) + 4 * number),
            partial: partial >> number & 1 == 1,
            extent: extent(names + 16 * (1 + number)),
        });
        self.slots = all.filter(|slot| slot.partial || slot.extent.length > 0).collect();
    }

    /// From the header to the first other region.
    pub fn job(&self) -> Extent {
        let offset = self.bytes() as u64;
        let others = self.slots.iter().map(|slot| slot.extent).chain([self.names]);
        let lengths = others.filter_map(|extent| extent.offset.checked_sub(offset)).filter(|&length| length > 0);
        Extent { offset, length: lengths.fold(LONGEST_JOB as u64, u64::min) }
    }
}
