//! Decompresses a region: a run of whole streams, one from each rank, whose starts are not stored.
//!
//! To use several cores, a large region is cut into pieces, and each is decoded from the first
//! thing in it that looks like the start of a stream. A piece's output is used only if the streams
//! before it end exactly there, so a wrong guess costs time and never changes the result.

use std::ops::Range;

use flate2::{FlushDecompress, Status};
use memchr::memmem;
use rayon::prelude::*;

use crate::limits;

/// Of compressed input. What a piece decodes to should stay in a core's cache.
const PIECE: usize = 24 << 10;
const PIECES_PER_THREAD: usize = 4;
const MOST_PIECES: usize = 32;
const MOST_GUESSES: usize = 4;
/// The most output that is held back, by a piece or until a stream's checksum is seen.
const MOST_HELD: usize = 4 << 20;
const LEAST_ROOM: usize = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compression {
    Zlib,
    Bzip2,
    None,
}

/// Why a region was not read to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Cut,
    Corrupt,
    /// Corrupt, in a stream so long that some of its output was handed over before that showed.
    Spoilt,
    /// It decodes to more than the limit.
    Swollen,
}

/// Output, in a buffer that is cleared without being zeroed again.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    filled: usize,
}

impl Buffer {
    fn room(&mut self) -> &mut [u8] {
        if self.bytes.len() < self.filled + LEAST_ROOM {
            self.bytes.resize(self.filled + self.filled / 4 + LEAST_ROOM, 0);
        }
        &mut self.bytes[self.filled..]
    }

    fn hand_over(&mut self, take: &mut dyn FnMut(&[u8])) {
        take(&self.bytes[..std::mem::take(&mut self.filled)]);
    }
}

enum Codec {
    Zlib(flate2::Decompress),
    Bzip2(bzip2::Decompress),
}

impl Codec {
    fn restart(&mut self) {
        match self {
            Codec::Zlib(zlib) => zlib.reset(true),
            Codec::Bzip2(bzip2) => *bzip2 = bzip2::Decompress::new(false),
        }
    }

    /// The bytes taken and given since the stream's start.
    fn totals(&self) -> (usize, usize) {
        match self {
            Codec::Zlib(zlib) => (zlib.total_in() as usize, zlib.total_out() as usize),
            Codec::Bzip2(bzip2) => (bzip2.total_in() as usize, bzip2.total_out() as usize),
        }
    }

    /// Goes on with the stream at the start of `input`. Gives its length if it ends before `out` is full.
    fn fill(&mut self, input: &[u8], out: &mut Buffer) -> Result<Option<usize>, Fault> {
        while out.filled < MOST_HELD {
            let before = self.totals();
            let (rest, room) = (&input[before.0..], out.room());
            let ended = match self {
                Codec::Zlib(zlib) => {
                    zlib.decompress(rest, room, FlushDecompress::None).ok().map(|s| s == Status::StreamEnd)
                }
                Codec::Bzip2(bzip2) => bzip2.decompress(rest, room).ok().map(|s| s == bzip2::Status::StreamEnd),
            };
            let after = self.totals();
            out.filled += after.1 - before.1;
            if ended.ok_or(Fault::Corrupt)? {
                return Ok(Some(after.0));
            } else if after == before {
                return Err(Fault::Cut);
            }
        }
        Ok(None)
    }
}

/// Decodes one stream after another, reusing its memory.
pub struct Decoder {
    codec: Option<Codec>,
    out: Buffer,
    /// The bytes that it has decoded.
    given: u64,
}

impl Decoder {
    pub fn new(compression: Compression) -> Self {
        let codec = match compression {
            Compression::Zlib => Some(Codec::Zlib(flate2::Decompress::new(true))),
            Compression::Bzip2 => Some(Codec::Bzip2(bzip2::Decompress::new(false))),
            Compression::None => None,
        };
        Self { codec, out: Buffer::default(), given: 0 }
    }

    /// Gives `take` the decoded bytes in order, a portion at a time.
    pub fn region(&mut self, region: &[u8], take: &mut (dyn FnMut(&[u8]) + Send)) -> Result<(), Fault> {
        let (threads, mut at) = (rayon::current_num_threads(), 0);
        self.given = 0;
        if matches!(self.codec, Some(Codec::Zlib(_))) && threads > 1 && region.len() > 4 * PIECE {
            let pieces = || (0..MOST_PIECES.min(threads * PIECES_PER_THREAD)).map(|_| Piece::new()).collect::<Vec<_>>();
            let (mut ready, mut next) = (pieces(), pieces());
            let round = ready.len() * PIECE;
            for start in (0..region.len() + round).step_by(round) {
                let guess = |(number, piece): (usize, &mut Piece)| piece.guess(region, start + number * PIECE);
                let (verified, ()) = rayon::join(
                    || ready.iter_mut().try_for_each(|piece| self.verify(piece, region, &mut at, take)),
                    || next.par_iter_mut().with_max_len(1).enumerate().for_each(guess),
                );
                verified?;
                std::mem::swap(&mut ready, &mut next);
            }
        }
        self.streams(region, &mut at, region.len(), take)
    }

    fn verify(
        &mut self,
        piece: &mut Piece,
        region: &[u8],
        at: &mut usize,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Fault> {
        self.streams(region, at, piece.streams.start, take)?;
        if *at == piece.streams.start {
            piece.out.hand_over(take);
            *at = piece.streams.end;
        }
        Ok(())
    }

    /// Decodes the streams that start from `at` and before `end`.
    pub fn streams(
        &mut self,
        region: &[u8],
        at: &mut usize,
        end: usize,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Fault> {
        let Some(codec) = &mut self.codec else {
            take(&region[std::mem::replace(at, end)..end]);
            return Ok(());
        };
        while *at < end {
            codec.restart();
            self.out.filled = 0;
            let mut is_unchecked = false;
            loop {
                let spoil = |fault| if is_unchecked && fault == Fault::Corrupt { Fault::Spoilt } else { fault };
                let length = codec.fill(&region[*at..], &mut self.out).map_err(spoil)?;
                self.given += self.out.filled as u64;
                limits::check_unpacked(region.len() as u64, self.given).map_err(|_| Fault::Swollen)?;
                self.out.hand_over(take);
                match length {
                    Some(length) => break *at += length,
                    None => is_unchecked = true,
                }
            }
        }
        Ok(())
    }
}

struct Piece {
    codec: Codec,
    /// The input that `out` came from.
    streams: Range<usize>,
    out: Buffer,
}

impl Piece {
    fn new() -> Self {
        Self { codec: Codec::Zlib(flate2::Decompress::new(true)), streams: 0..0, out: Buffer::default() }
    }

    /// Decodes the streams that seem to start in the piece at `from`.
    fn guess(&mut self, region: &[u8], from: usize) {
        (self.streams, self.out.filled) = (0..0, 0);
        let end = region.len().min(from + PIECE);
        // All ranks compress alike, so their streams have the same two-byte header.
        let headers = memmem::find_iter(region.get(from..end).unwrap_or_default(), &region[..2]);
        for start in headers.take(MOST_GUESSES).map(|found| from + found) {
            let mut at = start;
            while at < end {
                let whole = self.out.filled;
                self.codec.restart();
                let Ok(Some(length)) = self.codec.fill(&region[at..], &mut self.out) else {
                    self.out.filled = whole;
                    break;
                };
                at += length;
            }
            if at > start {
                return self.streams = start..at;
            }
        }
    }
}

/// Cuts decoded bytes into records, which may straddle the portions that they come in.
#[derive(Default)]
pub struct Splitter {
    pending: Vec<u8>,
    stopped: bool,
}

/// What became of the bytes at the front.
pub enum Step {
    Took(usize),
    NeedsMore,
    Nonsense,
}

impl Splitter {
    pub fn feed(&mut self, portion: &[u8], mut step: impl FnMut(&[u8]) -> Step) {
        let mut run = |bytes: &[u8], stopped: &mut bool| {
            let mut used = 0;
            while used < bytes.len() && !*stopped {
                match step(&bytes[used..]) {
                    Step::Took(length) => used += length,
                    Step::NeedsMore => return used,
                    Step::Nonsense => *stopped = true,
                }
            }
            bytes.len()
        };
        if self.pending.is_empty() {
            self.pending.extend_from_slice(&portion[run(portion, &mut self.stopped)..]);
        } else {
            self.pending.extend_from_slice(portion);
            let used = run(&self.pending, &mut self.stopped);
            self.pending.drain(..used);
        }
    }

    /// Whether every byte went into a record.
    pub fn is_done(&self) -> bool {
        self.pending.is_empty() && !self.stopped
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn compress(bytes: &[u8], level: u32) -> Vec<u8> {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(level));
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn decode(region: &[u8], threads: usize) -> (Vec<u8>, Result<(), Fault>) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut out = Vec::new();
        let result = pool.install(|| Decoder::new(Compression::Zlib).region(region, &mut |bytes| out.extend(bytes)));
        (out, result)
    }

    #[test]
    fn streams_stored_inside_streams_do_not_mislead_the_guesses() {
        // Level 0 keeps the decoys as they are, so most guesses decode without error and are wrong.
        let payloads: Vec<Vec<u8>> = (0..300).map(|n| compress(&[n as u8; 9], 0).repeat(n)).collect();
        let region: Vec<u8> = payloads.iter().flat_map(|payload| compress(payload, 0)).collect();
        for threads in [1, 2, 5] {
            assert!(decode(&region, threads) == (payloads.concat(), Ok(())), "{threads} threads");
        }
    }

    #[test]
    fn nothing_is_taken_from_a_corrupt_stream_or_after_it() {
        let stream = compress(&[7; 1000], 0);
        let mut region = stream.repeat(400);
        region[250 * stream.len() + 500] ^= 1;
        for threads in [1, 3] {
            assert!(decode(&region, threads) == (vec![7; 250_000], Err(Fault::Corrupt)), "{threads} threads");
        }
    }

    #[test]
    fn a_long_stream_that_fails_its_checksum_is_spoilt() {
        let mut region = compress(&vec![7; 2 * MOST_HELD], 0);
        assert_eq!(decode(&region, 2).0.len(), 2 * MOST_HELD);
        region[100] ^= 1;
        assert_eq!(decode(&region, 2).1, Err(Fault::Spoilt));
    }
}
