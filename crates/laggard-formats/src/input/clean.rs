//! Undoes what crashes, mail and old editors do to text: NULs, non-breaking spaces and CR line endings.

use std::io::{self, Read};

use bstr::ByteSlice;
use memchr::{memchr2, memchr3};

use super::GLANCE;
use crate::limits::MEBIBYTE;

/// Stands where a hole was: the only NUL that readers see.
pub const HOLE: u8 = 0;
/// So many NULs in a row are not padding. Text may have been lost there.
const LEAST_HOLE: usize = 256;
/// A non-breaking space in Latin-1. In UTF-8, `LEAD` comes before it.
const NO_BREAK: u8 = 0xa0;
const LEAD: u8 = 0xc2;

/// Whether the start of `bytes` is neither text with stray NULs, nor NULs alone.
pub fn is_binary(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(GLANCE as usize)];
    if !head.contains(&0) || is_all_nuls(head) {
        return false;
    }
    let lines = count(head, |_, byte| (byte == b'\n') | (byte == b'\r'));
    if lines == 0 || count(head, |before, byte| (before != 0) & (byte == 0)) > lines + 2 {
        return true;
    }
    let most_odd = count(head, |_, byte| byte != 0) / 20;
    let controls = count(head, |_, byte| (byte.wrapping_sub(1) < 6) | (byte.wrapping_sub(14) < 18) & (byte != 0x1b));
    controls > most_odd || head.utf8_chunks().nth(most_odd + 1 - controls).is_some()
}

/// Counts bytes, each given after the one before it. Without branches the sum is vectorised, and a
/// search asks this of every file.
fn count(head: &[u8], is_one: impl Fn(u8, u8) -> bool) -> usize {
    let pairs = head.iter().zip(&head[1..]);
    pairs.fold(0_u16, |sum, (&before, &byte)| sum.wrapping_add(is_one(before, byte).into())).into()
}

fn is_all_nuls(bytes: &[u8]) -> bool {
    bytes.chunks(GLANCE as usize).all(|chunk| *chunk == [0; GLANCE as usize][..chunk.len()])
}

/// Why a stream was given up.
#[derive(Debug)]
pub struct NotText(pub u64);

impl std::fmt::Display for NotText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "over {} MiB in a row are not lines of text, which is the limit", self.0 as f64 / MEBIBYTE as f64)
    }
}

impl std::error::Error for NotText {}

pub struct Cleaned<R> {
    inner: R,
    /// Elsewhere a lone CR redraws a progress bar, or is part of a quoted name.
    cr_ends_lines: bool,
    /// How many bytes in a row may be binary, and how many have been.
    patience: u64,
    binary: u64,
    /// The last byte that was passed on, as it was read.
    last: Option<u8>,
    /// What is held back until the next byte says what it is.
    nuls: usize,
    has_lead: bool,
    out: io::Cursor<Vec<u8>>,
    pub has_hole: bool,
}

impl<R: Read> Cleaned<R> {
    /// `inner` starts with `head`.
    pub fn new(inner: R, head: &[u8], patience: u64) -> Self {
        let cr_ends_lines = !head.contains(&b'\n') && head.contains(&b'\r');
        let (binary, last, nuls, has_lead, out, has_hole) = Default::default();
        Self { inner, cr_ends_lines, patience, binary, last, nuls, has_lead, out, has_hole }
    }

    /// How many bytes at the start stay as they are.
    fn plain_length(&self, bytes: &[u8]) -> usize {
        if self.nuls > 0 || self.has_lead || self.cr_ends_lines && self.last == Some(b'\r') {
            return 0;
        }
        let found = if self.cr_ends_lines { memchr3(0, NO_BREAK, b'\r', bytes) } else { memchr2(0, NO_BREAK, bytes) };
        let length = found.unwrap_or(bytes.len());
        length - usize::from(bytes[..length].ends_with(&[LEAD]))
    }

    fn clean(&mut self, mut bytes: &[u8], out: &mut Vec<u8>) {
        loop {
            let (plain, rest) = bytes.split_at(self.plain_length(bytes));
            out.extend_from_slice(plain);
            self.last = plain.last_byte().or(self.last);
            let Some((&byte, rest)) = rest.split_first() else { return };
            self.byte(byte, out);
            bytes = rest;
        }
    }

    fn byte(&mut self, byte: u8, out: &mut Vec<u8>) {
        if std::mem::take(&mut self.has_lead) {
            let is_space = byte == NO_BREAK;
            let passed = if is_space { b' ' } else { LEAD };
            out.push(passed);
            self.last = Some(passed);
            if is_space {
                return;
            }
        }
        if byte == 0 {
            return self.nuls += 1;
        }
        let is_ending = |byte| matches!(byte, b'\n' | b'\r');
        match std::mem::take(&mut self.nuls) {
            LEAST_HOLE.. if self.last.is_some() => {
                out.push(HOLE);
                self.has_hole = true;
            }
            // Fortran pads names with them. One alone ends a C string, and takes up no column.
            padding @ 2.. if !self.last.is_none_or(is_ending) && !is_ending(byte) => {
                out.extend(std::iter::repeat_n(b' ', padding));
            }
            _ => {}
        }
        match byte {
            LEAD => self.has_lead = true,
            // After any other byte it continues a character of UTF-8.
            NO_BREAK if self.last.is_none_or(|last| last.is_ascii()) => return self.byte(b' ', out),
            b'\r' if self.cr_ends_lines => out.push(b'\n'),
            b'\n' if self.cr_ends_lines && self.last == Some(b'\r') => {}
            _ => out.push(byte),
        }
        self.last = Some(byte);
    }
}

impl<R: Read> Read for Cleaned<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.out.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            } else if self.binary > self.patience {
                return Err(io::Error::other(NotText(self.patience)));
            }
            let count = self.inner.read(buffer)?;
            let bytes = &buffer[..count];
            if count == 0 {
                buffer[0] = LEAD;
                return Ok(std::mem::take(&mut self.has_lead).into());
            } else if self.plain_length(bytes) == count {
                (self.last, self.binary) = (bytes.last_byte(), 0);
                return Ok(count);
            } else if !self.has_lead && is_all_nuls(bytes) {
                (self.nuls, self.binary) = (self.nuls + count, self.binary + count as u64);
            } else {
                self.binary = if is_binary(bytes) { self.binary + count as u64 } else { 0 };
                let mut out = Vec::with_capacity(count);
                self.clean(bytes, &mut out);
                self.out = io::Cursor::new(out);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_does_not_depend_on_where_reads_end() {
        let hole = [0; LEAST_HOLE];
        let cases: [(&[u8], &[u8]); 6] = [
            (b"a\xc2\xa0\xc2\xa0b\xa0\xa0c \xc3\xa0 \xc2\xb5s\n\xc2", b"a  b  c \xc3\xa0 \xc2\xb5s\n\xc2"),
            (b"a\rb\r\rc\r\nd\n", b"a\nb\n\nc\nd\n"),
            (b"a\nb\rc\r\n", b"a\nb\rc\r\n"),
            (b"\0\0a\0 b\0\0c\0\0\n\0\0d", b"a b  c\nd"),
            (&[&hole[..], b"a\n", &hole, b"b\n", &hole].concat(), b"a\n\0b\n"),
            (b"\xc2\0\0a", b"\xc2  a"),
        ];
        for (given, expected) in cases {
            for cut in 0..given.len() {
                let mut cleaned = Vec::new();
                let pieces = given[..cut].chain(&given[cut..]);
                Cleaned::new(pieces, &given[..2], MEBIBYTE).read_to_end(&mut cleaned).unwrap();
                assert_eq!(cleaned.as_bstr(), expected.as_bstr(), "cut at {cut}");
            }
        }
    }

    #[test]
    fn model_output_is_binary_even_if_its_header_is_mostly_words() {
        let netcdf =
            [&b"CDF\x01\0\0\0\0\0\0\0\n"[..], &b"\0\0\0\x20a_long_name_of_thirty_two_bytes_".repeat(20)].concat();
        let ones = 1_f64.to_le_bytes().repeat(100);
        assert!(is_binary(&netcdf) && is_binary(&ones));
        assert!(!is_binary(&b"step 1 on host\0\n".repeat(100)));
    }
}
