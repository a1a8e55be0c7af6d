//! From a file to the readers: unpacking, decoding and recognition.

mod label;
mod markers;
mod scan;
pub mod walk;

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use laggard_model::{Diagnostic, Level};
use wildmatch::WildMatch;

pub use self::scan::for_each_block;
use crate::format::Reading;
use crate::readers::timestamps;
use crate::sink::Sink;
use crate::{FORMATS, Options, Progress};

/// How much of a file decides what it is.
pub const GLANCE: u64 = 4096;
/// Layers of compression and archiving around one file.
const MOST_LAYERS: usize = 8;

pub fn read_file(file: &walk::File, options: &Arc<Options>, progress: &dyn Progress) -> Vec<Sink> {
    if file.is_standard_input() {
        return read_stream(
            &mut Counted { inner: io::stdin().lock(), progress, bytes: 0 },
            Sink::new("stdin", options),
            true,
        );
    }
    let sink = Sink::new(&file.path.to_string_lossy(), options);
    match std::fs::File::open(&file.path) {
        Ok(inner) => {
            let mut counted = Counted { inner, progress, bytes: 0 };
            let sinks = read_stream(&mut counted, sink, file.named);
            progress.advance(file.size.saturating_sub(counted.bytes));
            sinks
        }
        Err(error) => vec![conclude(sink, Err(error), file.named)],
    }
}

/// One sink for the file, and one for each member if it is an archive.
pub fn read_stream(stream: &mut dyn Read, sink: Sink, named: bool) -> Vec<Sink> {
    let mut sinks = Vec::new();
    read_layer(stream, sink, named, 0, &mut sinks);
    sinks
}

fn read_layer(stream: &mut dyn Read, mut sink: Sink, named: bool, layers: usize, sinks: &mut Vec<Sink>) {
    let content = unpack(stream, named, layers, &mut sink, sinks);
    let is_empty = matches!(content, Ok(Content::Empty));
    let mut sink = conclude(sink, content, named);
    if is_empty {
        timestamps::note_empty_file(&mut sink);
    }
    if !sink.pieces.is_empty() || !sink.diagnostics.is_empty() {
        sinks.push(sink);
    }
}

enum Content {
    Empty,
    Binary,
    Text,
    Archive { has_runs: bool },
}

fn unpack(
    stream: &mut dyn Read,
    named: bool,
    layers: usize,
    sink: &mut Sink,
    members: &mut Vec<Sink>,
) -> io::Result<Content> {
    if layers > MOST_LAYERS {
        return Err(io::Error::other(format!("more than {MOST_LAYERS} layers of archives and compression")));
    }
    let head = glance(stream)?;
    let mut whole = head.as_slice().chain(stream);
    let mut inner: Box<dyn Read> = match head.as_slice() {
        [] => return Ok(Content::Empty),
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(liblzma::read::XzDecoder::new_multi_decoder(whole)),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(bzip2::read::MultiBzDecoder::new(whole)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Box::new(zstd::Decoder::new(whole)?),
        _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) => {
            return search_archive(&mut whole, sink, layers, members);
        }
        _ => return read_content(&mut whole, named, sink),
    };
    unpack(&mut inner, named, layers + 1, sink, members)
}

fn search_archive(stream: &mut dyn Read, archive: &Sink, layers: usize, sinks: &mut Vec<Sink>) -> io::Result<Content> {
    let before = sinks.len();
    for entry in tar::Archive::new(stream).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.to_string_lossy().into_owned();
        let is_hidden = path.split('/').any(|part| part.starts_with('.') && part != "." && part != "..");
        if entry.header().entry_type().is_file() && !is_hidden {
            let name = format!("{}/{}", archive.file(), path.trim_start_matches("./"));
            read_layer(&mut entry, Sink::new(&name, &archive.options), false, layers + 1, sinks);
        }
    }
    Ok(Content::Archive { has_runs: sinks[before..].iter().any(|sink| !sink.pieces.is_empty()) })
}

fn read_content(stream: &mut dyn Read, named: bool, sink: &mut Sink) -> io::Result<Content> {
    // Only a byte-order mark changes anything here; other bytes pass through as they are.
    let mut decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
    let head = glance(&mut decoded)?;
    let mut whole = head.as_slice().chain(decoded);
    for format in FORMATS {
        if let Reading::File { recognise, read } = format.reading
            && recognise(&head)
        {
            return read(&mut BufReader::new(whole), sink).map(|()| Content::Text);
        }
    }
    if head.contains(&0) {
        return Ok(Content::Binary);
    }
    for format in FORMATS {
        if let Reading::Unmarked { recognise, read } = format.reading
            && !scan::has_marker(&head)
            && recognise(&head, sink, named)
        {
            return read(&mut BufReader::new(whole), sink).map(|()| Content::Text);
        }
    }
    scan::scan(&mut whole, sink).map(|()| Content::Text)
}

fn glance(stream: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(GLANCE as usize);
    stream.take(GLANCE).read_to_end(&mut head)?;
    Ok(head)
}

/// Says why a file gave nothing, if the user would expect something of it.
fn conclude(mut sink: Sink, content: io::Result<Content>, named: bool) -> Sink {
    sink.close();
    let level = if named { Level::Error } else { Level::Warning };
    let cause = match content {
        Err(error) => {
            let what = if sink.pieces.is_empty() { "cannot be read" } else { "cannot be read to its end" };
            sink.has_failed = true;
            sink.report(Diagnostic::new(level, format!("{what}: {error}")));
            return sink;
        }
        Ok(Content::Archive { has_runs: true }) => return sink,
        Ok(_) if !sink.pieces.is_empty() || !(named || has_usual_name(&sink)) => return sink,
        Ok(Content::Empty) => "is empty",
        Ok(Content::Binary) => "is a binary file of no format that laggard reads",
        Ok(_) => "holds no timing output that laggard recognises (see `laggard formats`)",
    };
    sink.report(Diagnostic::new(level, cause));
    sink
}

fn has_usual_name(sink: &Sink) -> bool {
    let (_, name) = sink.directory_and_name();
    FORMATS.iter().flat_map(|format| format.usual_names).any(|glob| WildMatch::new(glob).matches(name))
}

struct Counted<'a, R> {
    inner: R,
    progress: &'a dyn Progress,
    bytes: u64,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.bytes += count as u64;
        self.progress.advance(count as u64);
        Ok(count)
    }
}
