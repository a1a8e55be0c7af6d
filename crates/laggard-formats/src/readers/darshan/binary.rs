//! Reads a binary log from front to back, passing over the regions that nobody asked for.

use std::io::{self, BufRead, Read};

use itertools::Itertools;

use super::header::{Extent, Header, LONGEST_JOB, Slot};
use super::job::Job;
use super::layout::Record;
use super::log::{Collector, DarshanLog};
use super::modules::Module;
use super::records::Records;
use super::region::{Compression, Decoder, Fault, Splitter, Step};
use crate::limits;
use crate::sink::Sink;

/// Far beyond any path, so that damage cannot make the rest of the region one name.
const LONGEST_NAME: usize = 1 << 20;

/// A stream that can only go forward. An error ends it, and is kept for when the rest has been used.
struct Source<R> {
    stream: R,
    position: u64,
    error: Option<io::Error>,
}

impl<R: Read> Read for Source<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.error.is_none().then(|| self.stream.read(buffer)) {
            Some(Err(error)) if error.kind() != io::ErrorKind::Interrupted => {
                self.error = Some(error);
                0
            }
            result => result.unwrap_or(Ok(0))?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl<R: Read> Source<R> {
    /// False if the stream ends first, or is past it.
    fn go_to(&mut self, offset: u64) -> io::Result<bool> {
        let gap = offset.saturating_sub(self.position);
        io::copy(&mut self.take(gap), &mut io::sink())?;
        Ok(self.position == offset)
    }

    /// As much of the extent as is there.
    fn load(&mut self, extent: Extent) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(extent.length.min(1 << 16) as usize);
        if self.go_to(extent.offset)? {
            self.take(extent.length).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }
}

pub fn read(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let (header, ahead) = Header::read(stream)?;
    let mut source = Source { stream: ahead.as_slice().chain(stream), position: header.bytes() as u64, error: None };
    let mut decoder = Decoder::new(header.compression);
    let job = read_job(&source.load(header.job())?, &header, &mut decoder)?;
    let has_mpi = header.slots.iter().any(|slot| slot.module.is_some_and(|module| module.name == "APMPI"));
    let mut log = DarshanLog::new(job, sink.options.clone(), has_mpi);
    if header.is_blank {
        log.lose("the job died while writing its log, whose header is blank; only the job's own facts can be read");
    }
    let (mut names, mut end) = (Vec::new(), 0);
    let regions = header.slots.iter().map(|slot| (slot.extent, Some(slot))).chain([(header.names, None)]);
    for (extent, slot) in regions.sorted_by_key(|(extent, _)| extent.offset) {
        end = end.max(if extent.length > 0 { extent.offset.saturating_add(extent.length) } else { 0 });
        match slot {
            Some(slot) => read_module(slot, &header, &mut source, &mut decoder, &mut log)?,
            None if log.needs_names() && extent.length > 0 => names = source.load(extent)?,
            None => {}
        }
    }
    if source.position < end && !source.go_to(end)? {
        log.lose(format!("the log is cut short: it has {} of its {end} bytes", source.position));
    }
    // A name matters only once it is known what became of its records.
    let mut splitter = Splitter::default();
    let decoded = decoder.region(&names, &mut |bytes| splitter.feed(bytes, |rest| name(rest, &header, &mut log)));
    if decoded == Err(Fault::Spoilt) {
        log.warn("the table of file names is corrupt, so names may be missing or wrong");
    } else if decoded.is_err() || !splitter.is_done() {
        log.warn("the table of file names is damaged, so some files have no name");
    }
    log.finish(sink);
    source.error.map_or(Ok(()), Err)
}

fn read_job(region: &[u8], header: &Header, decoder: &mut Decoder) -> io::Result<Job> {
    let mut bytes = Vec::new();
    let is_raw = header.compression == Compression::None;
    // One stream. With a blank header, there is no telling where the region ends.
    let end = if is_raw { region.len() } else { 1 };
    let decoded = decoder
        .streams(region, &mut 0, end, &mut |portion| bytes.extend(portion.iter().take(LONGEST_JOB - bytes.len())));
    let job =
        decoded.ok().and_then(|()| Job::decode(Record { bytes: &bytes, big_endian: header.big_endian }, header.format));
    match job {
        // Without the magic number, only the rank count shows that the byte order is the other one.
        Some(job) if header.is_blank && job.ranks.is_none() => {
            Job::decode(Record { bytes: &bytes, big_endian: true }, header.format)
        }
        None if !header.is_blank && !header.slots.is_empty() => Some(Job::default()),
        job => job,
    }
    .ok_or_else(|| io::Error::other("the Darshan log's job record is cut short or corrupt"))
}

fn read_module(
    slot: &Slot,
    header: &Header,
    source: &mut Source<impl Read>,
    decoder: &mut Decoder,
    log: &mut DarshanLog,
) -> io::Result<()> {
    let Some(module) = slot.module else {
        log.warn(format!("left out the module in slot {}, which is newer than this laggard", slot.number));
        return Ok(());
    };
    // A module that had no room for any record may have no version either.
    let version = if slot.extent.length == 0 { module.newest } else { slot.version };
    if !(1..=module.newest).contains(&version) {
        let Module { name, newest, .. } = module;
        log.warn(format!("left out {name}: it is of version {version}, and laggard knows versions 1 to {newest}"));
        return Ok(());
    }
    let Some(mut collector) = log.collector(module, version) else { return Ok(()) };
    collector.is_partial = slot.partial;
    let region = source.load(slot.extent)?;
    let (mut records, mut splitter) = (Records::new(&mut collector, header.big_endian), Splitter::default());
    let decoded = decoder.region(&region, &mut |bytes| splitter.feed(bytes, |rest| records.step(rest)));
    let cause = match decoded {
        Err(Fault::Spoilt) => {
            log.lose(format!("left out {}, which does not decompress", module.name));
            return Ok(());
        }
        Err(Fault::Swollen) => return Err(limits::too_swollen()),
        _ if (region.len() as u64) < slot.extent.length => Some("is cut short"),
        Err(_) => Some("does not decompress"),
        Ok(()) => (!splitter.is_done()).then_some("holds something that is not a record"),
    };
    log.add(Collector { damage: cause, ..collector });
    Ok(())
}

fn name(bytes: &[u8], header: &Header, log: &mut DarshanLog) -> Step {
    let record = Record { bytes, big_endian: header.big_endian };
    let (start, length, terminator) = match bytes.len() {
        12.. if header.format == 300 => (12, Some(record.half_word(8) as usize), 0),
        9.. if header.format != 300 => (8, memchr::memchr(0, &bytes[8..]), 1),
        _ => return Step::NeedsMore,
    };
    match length.and_then(|length| bytes.get(start..start + length)) {
        Some(name) => {
            log.name(record.id(), name);
            Step::Took(start + name.len() + terminator)
        }
        None if bytes.len() > LONGEST_NAME => Step::Nonsense,
        None => Step::NeedsMore,
    }
}
