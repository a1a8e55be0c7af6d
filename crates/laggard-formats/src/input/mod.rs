//! From a file to the readers: unpacking, decoding and recognition.

mod ahead;
mod blocks;
mod clean;
mod content;
mod fence;
pub mod label;
mod markers;
mod provenance;
mod scan;
mod stored;
pub mod waiting;
pub mod walk;

use std::cell::Cell;
use std::io::{self, Read};
use std::sync::Arc;

use laggard_model::{Diagnostic, Level};
use liblzma::stream::{CONCATENATED, Stream};

pub use self::ahead::Ahead;
pub use self::blocks::{Block, for_each_block};
use self::clean::NotText;
pub use self::markers::Markers;
pub use self::provenance::Provenance;
pub use self::stored::{OnDisk, Opened, Stored};
use crate::limits::{self, MOST_DECODER_MEMORY, MOST_LAYERS};
use crate::readers::closed::Closed;
use crate::readers::timestamps;
use crate::sink::Sink;
use crate::{Options, Progress};

/// How much of a file decides what it is.
pub const GLANCE: u64 = 4096;

/// `ahead` is what [`Ahead::of`] gave.
pub fn read_file(
    file: &walk::File,
    ahead: Option<io::Result<Ahead>>,
    options: &Arc<Options>,
    progress: &dyn Progress,
) -> Vec<Sink> {
    let mut bytes = 0;
    let mut read = |inner: &mut dyn Read, sink| {
        let count = |count| {
            bytes += count;
            progress.advance(count);
            Ok(())
        };
        read_stream(&mut Counted { inner, count }, sink, file.named)
    };
    if file.is_source() {
        return Vec::new();
    } else if file.is_standard_input() {
        return read(&mut io::stdin().lock(), Sink::new("stdin", options));
    }
    let mut sink = Sink::new(&file.path.to_string_lossy(), options);
    sink.checksum.take_if(|_| file.is_alone);
    let in_turn = || Ok(Ahead { start: Vec::new(), rest: Some(std::fs::File::open(&file.path)?) });
    // Opening ahead may have failed just because too many other files were open.
    let sinks = match ahead.filter(Result::is_ok).unwrap_or_else(in_turn) {
        Ok(Ahead { start, rest }) => {
            let rest = rest.map(Arc::new);
            // A pipe or a device has no size.
            sink.on_disk =
                (file.size > 0).then(|| OnDisk { path: file.path.clone(), size: file.size, open: rest.clone() });
            match rest {
                Some(rest) => read(&mut start.chain(rest), sink),
                None => read(&mut &start[..], sink),
            }
        }
        Err(error) => vec![conclude(found(sink, file.named), Err(error))],
    };
    progress.advance(file.size.saturating_sub(bytes));
    sinks
}

/// One sink for the file, and one for each member if it is an archive.
pub fn read_stream(inner: &mut dyn Read, sink: Sink, named: bool) -> Vec<Sink> {
    let (packed, unpacked) = Default::default();
    let mut unpacker = Unpacker { packed: &packed, unpacked: &unpacked, sinks: Vec::new() };
    let count = |count| {
        packed.update(|sum| sum + count);
        Ok(())
    };
    unpacker.file(&mut Counted { inner, count }, sink, named, 0);
    unpacker.sinks
}

enum Content {
    Empty,
    Binary,
    /// Text, or a binary format that is read.
    Known,
    Archive {
        has_runs: bool,
    },
}

/// Peels the layers off one file.
struct Unpacker<'a> {
    /// The bytes read from the file, and from all decompressors inside it.
    packed: &'a Cell<u64>,
    unpacked: &'a Cell<u64>,
    sinks: Vec<Sink>,
}

impl Unpacker<'_> {
    fn file(&mut self, stream: &mut dyn Read, sink: Sink, named: bool, layers: usize) {
        let mut sink = found(sink, named);
        if sink.provenance == Provenance::Source {
            return;
        }
        let content = self.unpack(stream, layers, &mut sink);
        let is_empty = matches!(content, Ok(Content::Empty));
        if sink.pieces.is_empty() && !is_empty {
            sink.closed = sink.closed.or_else(|| Closed::by_name(sink.directory_and_name().1));
        }
        let mut sink = conclude(sink, content);
        if is_empty {
            timestamps::note_empty_file(&mut sink);
        }
        if !sink.pieces.is_empty() || !sink.diagnostics.is_empty() || sink.has_excerpts || sink.closed.is_some() {
            self.sinks.push(sink);
        }
    }

    fn unpack(&mut self, stream: &mut dyn Read, layers: usize, sink: &mut Sink) -> io::Result<Content> {
        if layers > MOST_LAYERS {
            return Err(io::Error::other(format!("more than {MOST_LAYERS} layers of archives and compression")));
        }
        let head = glance(stream)?;
        let mut whole = head.as_slice().chain(stream);
        let inner: Box<dyn Read> = match head.as_slice() {
            [] => return Ok(Content::Empty),
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
                let decoder = Stream::new_stream_decoder(MOST_DECODER_MEMORY, CONCATENATED)?;
                Box::new(liblzma::read::XzDecoder::new_stream(whole, decoder))
            }
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(bzip2::read::MultiBzDecoder::new(whole)),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Box::new(zstd::Decoder::new(whole)?),
            _ if is_tar(&head) && content::binary_reader_of(&head, sink).is_none() => {
                return self.search(&mut whole, sink, layers);
            }
            _ if sink.checksum.is_none() => return content::read(&head, whole.get_mut().1, sink),
            _ => {
                let mut rest = flate2::CrcReader::new(whole.get_mut().1);
                let content = content::read(&head, &mut rest, sink);
                let mut checksum = flate2::Crc::new();
                checksum.update(&head);
                sink.checksum = Some(checksum.sum() ^ rest.crc().sum().rotate_left(1));
                return content;
            }
        };
        sink.on_disk = None;
        let Self { packed, unpacked, .. } = *self;
        let count = |count| {
            unpacked.update(|sum| sum + count);
            limits::check_unpacked(packed.get(), unpacked.get())
        };
        self.unpack(&mut Counted { inner, count }, layers + 1, sink)
    }

    fn search(&mut self, stream: &mut dyn Read, archive: &Sink, layers: usize) -> io::Result<Content> {
        let before = self.sinks.len();
        for entry in tar::Archive::new(stream).entries()? {
            let mut entry = entry?;
            let path = entry.path()?.to_string_lossy().into_owned();
            let is_hidden = path.split('/').any(|part| part.starts_with('.') && part != "." && part != "..");
            if entry.header().entry_type().is_file() && !is_hidden {
                let name = format!("{}/{}", archive.file(), path.trim_start_matches("./"));
                self.file(&mut entry, Sink::new(&name, &archive.options), false, layers + 1);
                limits::check_unpacked(self.packed.get(), self.unpacked.get())?;
            }
        }
        Ok(Content::Archive { has_runs: self.sinks[before..].iter().any(|sink| !sink.pieces.is_empty()) })
    }
}

pub fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..263), Some(b"ustar\0" | b"ustar "))
}

fn glance(stream: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(GLANCE as usize);
    stream.take(GLANCE).read_to_end(&mut head)?;
    Ok(head)
}

/// Says why a file gave nothing, if the user would expect something of it.
fn conclude(mut sink: Sink, content: io::Result<Content>) -> Sink {
    let is_expected = sink.provenance.is_expected();
    sink.close();
    let level = if sink.provenance == Provenance::Named { Level::Error } else { Level::Warning };
    let cause = match content {
        // A search gives one note for all of a kind.
        _ if sink.closed.is_some() && sink.provenance != Provenance::Named => return sink,
        _ if let Some(closed) = sink.closed => {
            sink.report(Diagnostic::new(level, closed.explain(sink.plain_file())));
            return sink;
        }
        Err(error) if !is_expected && sink.pieces.is_empty() && error.get_ref().is_some_and(|e| e.is::<NotText>()) => {
            return sink;
        }
        Err(error) => {
            let what = if sink.pieces.is_empty() { "cannot be read" } else { "cannot be read to its end" };
            sink.has_failed = true;
            sink.report(Diagnostic::new(level, format!("{what}: {error}")));
            return sink;
        }
        Ok(Content::Archive { has_runs: true }) => return sink,
        Ok(_) if !sink.pieces.is_empty() || !is_expected => return sink,
        Ok(_) if sink.why_no_times.is_some() && sink.provenance != Provenance::Named => return sink,
        Ok(_) if let Some(cause) = sink.why_no_times => cause,
        Ok(Content::Empty) => "is empty",
        Ok(Content::Binary) => "is a binary file of no format that laggard reads",
        Ok(_) => "holds no timing output that laggard recognises (see `laggard formats`)",
    };
    sink.report(Diagnostic::new(level, cause));
    sink
}

fn found(mut sink: Sink, named: bool) -> Sink {
    if !named {
        sink.provenance = Provenance::by_name(sink.file(), &sink.options.formats);
    }
    sink
}

/// Tells `count` of each read, which may refuse it.
struct Counted<R, F> {
    inner: R,
    count: F,
}

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        (self.count)(count as u64).map(|()| count)
    }
}
