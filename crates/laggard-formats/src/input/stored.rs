//! Files that are read out of order. One that lies plain on disk is read in place, and so may be of any size.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::limits;
use crate::sink::Sink;

/// A file whose bytes lie just as they are read: not packed, and not in a pipe.
pub struct OnDisk {
    pub path: PathBuf,
    pub size: u64,
    /// None if it was small, and has been read whole and closed.
    pub open: Option<Arc<File>>,
}

/// It holds no file open, since there can be thousands.
pub enum Stored {
    Disk(PathBuf, u64),
    Memory(Vec<u8>),
}

pub enum Opened {
    Disk(Arc<File>, u64),
    Memory(Vec<u8>),
}

impl Stored {
    pub fn of(stream: &mut dyn Read, sink: &Sink) -> io::Result<Self> {
        let Some(OnDisk { path, size, open: Some(_) }) = &sink.on_disk else {
            return limits::read_whole(stream).map(Self::Memory);
        };
        if sink.checksum.is_some() {
            io::copy(stream, &mut io::sink())?;
        }
        Ok(Self::Disk(path.clone(), *size))
    }

    pub fn open(self) -> io::Result<Opened> {
        Ok(match self {
            Self::Disk(path, size) => Opened::Disk(File::open(path)?.into(), size),
            Self::Memory(bytes) => Opened::Memory(bytes),
        })
    }
}

impl Opened {
    /// The file that is being read, with no second `open`.
    pub fn of(stream: &mut dyn Read, sink: &Sink) -> io::Result<Self> {
        match (Stored::of(stream, sink)?, sink.on_disk.as_ref().and_then(|it| it.open.clone())) {
            (Stored::Disk(_, size), Some(file)) => Ok(Self::Disk(file, size)),
            (stored, _) => stored.open(),
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Disk(_, size) => *size,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// `buffer` only saves allocating.
    pub fn read<'a>(&'a self, start: u64, length: u64, buffer: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        if start.checked_add(length).is_none_or(|end| end > self.size()) {
            return Err(limits::damaged("a part of it lies past its end"));
        }
        match self {
            Self::Disk(file, _) => {
                buffer.resize(length as usize, 0);
                file.read_exact_at(buffer, start).map(|()| &buffer[..])
            }
            Self::Memory(bytes) => Ok(&bytes[start as usize..][..length as usize]),
        }
    }

    pub fn to_vec(&self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        limits::check_whole(length.min(self.size()))?;
        self.read(start, length, &mut Vec::new()).map(<[u8]>::to_vec)
    }
}
