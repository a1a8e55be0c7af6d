//! Streams a log once for all formats. Between reports it only searches for their markers.

use std::io::{self, Read};
use std::sync::LazyLock;

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memrchr};
use rustc_hash::FxHashMap;

use super::label::{self, Writer};
use super::markers::Markers;
use crate::FORMATS;
use crate::format::{Line, LineReader, Reading, Want};
use crate::sink::Sink;

/// Also the longest line that is read. No timing row comes near it; longer lines are passed over.
const BLOCK: usize = 256 * 1024;
/// Such as a CI server's, ctest's and the launcher's.
const MOST_LABELS: usize = 3;

static MARKERS: LazyLock<Markers> = LazyLock::new(|| {
    let markers = FORMATS.iter().flat_map(|format| match format.reading {
        Reading::Lines { markers, .. } => markers,
        Reading::File { .. } | Reading::Unmarked { .. } => &[],
    });
    Markers::new(markers.copied())
});

pub fn has_marker(text: &[u8]) -> bool {
    !MARKERS.find(text).is_empty()
}

/// What was read before an error is kept.
pub fn scan(stream: &mut dyn Read, sink: &mut Sink) -> io::Result<()> {
    let mut scanner =
        Scanner { sink, line_number: 0, streams: Vec::new(), by_writer: FxHashMap::default(), following: [0; _] };
    let result = for_each_block(stream, |block| scanner.block(block));
    for stream in scanner.streams {
        stream.reader.finish(scanner.sink);
    }
    result
}

/// Each block ends at a line ending, but for the last.
pub fn for_each_block(stream: &mut dyn Read, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let mut buffer = vec![0; BLOCK];
    let (mut filled, mut in_long_line) = (0, false);
    let result = loop {
        let fresh = filled;
        match stream.read(&mut buffer[filled..]) {
            Ok(0) => break Ok(()),
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => break Err(error),
        }
        if let Some(last) = memrchr(b'\n', &buffer[fresh..filled]).map(|at| fresh + at) {
            let start = if in_long_line { memchr(b'\n', &buffer[..filled]).unwrap_or(last) } else { 0 };
            take(&buffer[start..=last]);
            buffer.copy_within(last + 1..filled, 0);
            (filled, in_long_line) = (filled - last - 1, false);
        } else if filled == BLOCK {
            (filled, in_long_line) = (0, true);
        }
    };
    if !in_long_line {
        take(&buffer[..filled]);
    }
    result
}

/// One format's reader for one writer's lines.
struct Stream {
    format: usize,
    labels: usize,
    reader: Box<dyn LineReader>,
    want: Want,
    /// The last line that it was given.
    seen: u64,
}

struct Scanner<'a> {
    sink: &'a mut Sink,
    line_number: u64,
    streams: Vec<Stream>,
    by_writer: FxHashMap<Writer, Vec<usize>>,
    /// How many streams want the next line, by the number of labels on their lines.
    following: [usize; MOST_LABELS + 1],
}

impl Scanner<'_> {
    fn block(&mut self, block: &[u8]) {
        let mut markers = MARKERS.find(block).into_iter();
        let mut next_marker = |from| markers.find(|&found| found >= from).unwrap_or(block.len());
        let (mut at, mut marker) = (0, next_marker(0));
        while at < block.len() {
            if self.following == [0; _] {
                let skipped = &block[at..marker];
                self.line_number += memchr_iter(b'\n', skipped).count() as u64;
                if marker == block.len() {
                    return;
                }
                at += memrchr(b'\n', skipped).map_or(0, |newline| newline + 1);
            }
            let end = memchr(b'\n', &block[at..]).map_or(block.len(), |length| at + length);
            let text = block[at..end].to_str_lossy();
            self.line_number += 1;
            let line =
                Line { text: text.trim_end_matches('\r'), number: self.line_number, unfinished: end == block.len() };
            if marker < end {
                self.marked_line(line);
                marker = next_marker(end);
            }
            self.any_line(line);
            at = end + 1;
        }
    }

    fn marked_line(&mut self, line: Line<'_>) {
        let (writer, text) = label::strip(line.text, MOST_LABELS);
        for (format, known) in FORMATS.iter().enumerate() {
            if let Reading::Lines { markers, reader } = known.reading
                && markers.iter().any(|marker| text.contains(marker))
            {
                let of_writer = self.by_writer.entry(writer).or_default();
                let stream =
                    of_writer.iter().copied().find(|&at| self.streams[at].format == format).unwrap_or_else(|| {
                        of_writer.push(self.streams.len());
                        self.streams.push(Stream {
                            format,
                            labels: writer.labels,
                            reader: reader(),
                            want: Want::NextMarker,
                            seen: 0,
                        });
                        self.streams.len() - 1
                    });
                self.streams[stream].give(Line { text: &text, ..line }, self.sink, &mut self.following);
            }
        }
    }

    /// Gives a line to the streams of its writer that are inside a report.
    fn any_line(&mut self, line: Line<'_>) {
        for labels in 0..=MOST_LABELS {
            if self.following[labels] == 0 {
                continue;
            }
            let (writer, text) = label::strip(line.text, labels);
            for &at in self.by_writer.get(&writer).into_iter().flatten() {
                let stream = &mut self.streams[at];
                if stream.want == Want::NextLine && stream.seen != line.number {
                    stream.give(Line { text: &text, ..line }, self.sink, &mut self.following);
                }
            }
        }
    }
}

impl Stream {
    fn give(&mut self, line: Line<'_>, sink: &mut Sink, following: &mut [usize]) {
        following[self.labels] -= usize::from(self.want == Want::NextLine);
        (self.want, self.seen) = (self.reader.line(line, sink), line.number);
        following[self.labels] += usize::from(self.want == Want::NextLine);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlong_line_is_dropped_and_still_counted() {
        let text = format!("first\n{}\nlast", "x".repeat(3 * BLOCK));
        let mut seen = Vec::new();
        for_each_block(&mut text.as_bytes(), |block| seen.extend_from_slice(block)).unwrap();
        assert_eq!(seen, b"first\n\nlast");
    }
}
