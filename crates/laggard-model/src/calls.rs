use crate::{Name, Table, Unit};

/// What one rank spent on one MPI function.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Call {
    /// Its position in [`Calls::functions`].
    pub function: usize,
    /// 0 if it is unknown.
    pub count: u64,
    pub time: f64,
    /// The shortest and the longest single call.
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// The wait in a barrier that the profiler put before the call. It is not part of `time`.
    pub sync: Option<f64>,
    pub messages: Option<Messages>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Messages {
    pub bytes: u64,
    /// Calls, by the bins of [`Messages::SIZES`].
    pub by_size: [u64; 6],
}

impl Messages {
    /// Each bin's column, and its heading for people. Upper limits are inclusive, and K is 1024.
    pub const SIZES: [(&str, &str); 6] = [
        ("size_0_256", "≤256"),
        ("size_256_1k", "≤1K"),
        ("size_1k_8k", "≤8K"),
        ("size_8k_256k", "≤256K"),
        ("size_256k_1m", "≤1M"),
        ("size_1m_plus", ">1M"),
    ];
}

/// One rank's calls. A large job has millions, so they are packed to a third of their size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RankCalls {
    pub rank: u32,
    packed: Box<[u8]>,
}

impl RankCalls {
    const HAS_MESSAGES: u64 = 1 << 3;

    pub fn new(rank: u32, calls: &[Call]) -> Self {
        let mut packed = Vec::with_capacity(64 * calls.len());
        for call in calls {
            let times = [call.min, call.max, call.sync];
            let known = times.iter().rev().fold(0, |known, time| known << 1 | u64::from(time.is_some()));
            let known = known | call.messages.map_or(0, |_| Self::HAS_MESSAGES);
            [call.function as u64, known, call.count].into_iter().for_each(|number| put(number, &mut packed));
            packed.extend(call.time.to_le_bytes());
            times.into_iter().flatten().for_each(|time| packed.extend(time.to_le_bytes()));
            if let Some(Messages { bytes, by_size }) = call.messages {
                [bytes].into_iter().chain(by_size).for_each(|number| put(number, &mut packed));
            }
        }
        Self { rank, packed: packed.as_slice().into() }
    }

    /// None unless `packed` is a whole number of calls, each to one of the first `functions` functions.
    pub fn from_packed(rank: u32, packed: Box<[u8]>, functions: usize) -> Option<Self> {
        let mut rest = &packed[..];
        while !rest.is_empty() {
            Self::take_call(&mut rest).filter(|call| call.function < functions)?;
        }
        Some(Self { rank, packed })
    }

    /// Stored data holds these bytes, so another packing needs a new format version.
    pub fn packed(&self) -> &[u8] {
        &self.packed
    }

    pub fn iter(&self) -> impl Iterator<Item = Call> {
        let mut rest = &self.packed[..];
        std::iter::from_fn(move || Self::take_call(&mut rest))
    }

    #[inline]
    fn take_call(rest: &mut &[u8]) -> Option<Call> {
        let (function, known, count) = (take(rest)? as usize, take(rest)?, take(rest)?);
        let time = take_real(rest)?;
        let mut time_if = |bit: u64| if known & bit == 0 { Some(None) } else { take_real(rest).map(Some) };
        let (min, max, sync) = (time_if(1)?, time_if(2)?, time_if(4)?);
        let mut messages = None;
        if known & Self::HAS_MESSAGES != 0 {
            let messages = messages.insert(Messages { bytes: take(rest)?, ..Messages::default() });
            for calls in &mut messages.by_size {
                *calls = take(rest)?;
            }
        }
        Some(Call { function, count, time, min, max, sync, messages })
    }

    /// The calls, longest first.
    pub fn by_time(&self) -> Vec<Call> {
        let mut calls: Vec<Call> = self.iter().collect();
        calls.sort_by(|a, b| b.time.total_cmp(&a.time));
        calls
    }
}

/// Seven bits to a byte, low ones first; the high bit says that more follow.
fn put(mut number: u64, packed: &mut Vec<u8>) {
    while number >= 0x80 {
        packed.push(number as u8 | 0x80);
        number >>= 7;
    }
    packed.push(number as u8);
}

fn take(packed: &mut &[u8]) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *packed.split_off_first()?;
        number |= u64::from(byte & 0x7f).checked_shl(shift)?;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
}

fn take_real(packed: &mut &[u8]) -> Option<f64> {
    Some(f64::from_le_bytes(packed.split_off(..8)?.try_into().ok()?))
}

/// Every rank's MPI calls, from a tool that records more of them than a timer holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calls {
    pub functions: Vec<Name>,
    /// Sorted by rank. A rank that made no call has no entry.
    pub ranks: Vec<RankCalls>,
    /// The profiler put a barrier before each blocking collective, and timed it.
    pub has_sync: bool,
}

impl Calls {
    pub fn of_rank(&self, rank: u32) -> Option<&RankCalls> {
        Some(&self.ranks[self.ranks.binary_search_by_key(&rank, |calls| calls.rank).ok()?])
    }

    /// One row per rank and function.
    pub fn table(&self, name: &str, host: impl Fn(u32) -> Option<Name>) -> Table {
        let rows = self.ranks.iter().flat_map(|calls| calls.by_time().into_iter().map(|call| (calls.rank, call)));
        let rows: Vec<(u32, Call)> = rows.collect();
        let mut table = Table::of(name, &rows)
            .integer("rank", |(rank, _)| Some(*rank))
            .maybe_text("host", |(rank, _)| host(*rank))
            .text("call", |(_, call)| self.functions[call.function].clone())
            .seconds("time", |(_, call)| call.time)
            .integer("count", |(_, call)| Some(call.count).filter(|&count| count > 0))
            .integer("bytes", |(_, call)| Some(call.messages?.bytes))
            .unit(Unit::Bytes);
        for (bin, (column, _)) in Messages::SIZES.into_iter().enumerate() {
            table = table.integer(column, |(_, call)| Some(call.messages?.by_size[bin]));
        }
        table
            .seconds("min", |(_, call)| call.min)
            .seconds("max", |(_, call)| call.max)
            .seconds("sync", |(_, call)| call.sync)
            .build()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_loses_nothing() {
        let messages = Some(Messages { bytes: u64::MAX, by_size: [0, 127, 128, 1 << 35, 1, 0] });
        let calls = [
            Call { function: 300, count: 16384, time: 0.1, min: None, max: Some(0.0), sync: Some(2.5), messages },
            Call { min: Some(1e-9), ..Call::default() },
        ];
        assert_eq!(RankCalls::new(7, &calls).iter().collect::<Vec<_>>(), calls);
    }
}
