//! Cuts a stream into blocks of whole lines, in a buffer of fixed size.

use std::io::{self, Read};

use memchr::{memchr, memrchr};

use super::clean::NotText;
use crate::limits::{LONGEST_LINE, MOST_PASSED_OVER};

/// Most files in a run directory are small, and a full buffer would cost more than reading them.
const FIRST_BUFFER: usize = 16 << 10;

pub enum Block<'a> {
    /// They end at a line ending, but for the last block's.
    Lines(&'a [u8]),
    /// One line that is too long to be read.
    LongLine,
}

pub fn for_each_block(stream: &mut dyn Read, mut take: impl FnMut(Block<'_>)) -> io::Result<()> {
    let mut buffer = vec![0; FIRST_BUFFER];
    let (mut filled, mut passed_over) = (0, 0);
    let result = loop {
        let fresh = filled;
        match stream.read(&mut buffer[filled..]) {
            Ok(0) => break Ok(()),
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => break Err(error),
        }
        if filled == buffer.len() {
            buffer.resize(LONGEST_LINE, 0);
        }
        if let Some(last) = memrchr(b'\n', &buffer[fresh..filled]).map(|at| fresh + at) {
            let start = if passed_over > 0 { memchr(b'\n', &buffer).unwrap_or(last) + 1 } else { 0 };
            take(Block::Lines(&buffer[start..last + 1]));
            buffer.copy_within(last + 1..filled, 0);
            (filled, passed_over) = (filled - last - 1, 0);
        } else if filled == LONGEST_LINE {
            if passed_over == 0 {
                take(Block::LongLine);
            }
            (filled, passed_over) = (0, passed_over + LONGEST_LINE as u64);
            if passed_over > MOST_PASSED_OVER {
                break Err(io::Error::other(NotText(MOST_PASSED_OVER)));
            }
        }
    };
    if passed_over == 0 {
        take(Block::Lines(&buffer[..filled]));
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlong_line_is_announced_once_in_its_place() {
        let text = format!("first\n{}\nlast", "x".repeat(3 * LONGEST_LINE));
        let mut seen = Vec::new();
        let see = |block: Block<'_>| seen.extend_from_slice(if let Block::Lines(lines) = block { lines } else { b"!" });
        for_each_block(&mut text.as_bytes(), see).unwrap();
        assert_eq!(seen, b"first\n!last");
    }
}
