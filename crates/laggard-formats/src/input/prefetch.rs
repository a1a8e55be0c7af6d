//! Reads a large file on a thread of its own, so that the file system works while the text is parsed.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

/// A smaller file is over before a thread has paid for itself.
pub const LARGE: u64 = 16 << 20;
/// Most large files are data, which is given up after a glance.
const READ_FIRST: usize = 1 << 20;
const CHUNK: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;

pub struct Prefetched {
    file: Arc<File>,
    read_so_far: usize,
    chunk: Cursor<Vec<u8>>,
    helper: Option<Helper>,
}

/// The thread fills each buffer that it is sent. It ends with the file, or when this is dropped.
struct Helper {
    empty: Sender<Vec<u8>>,
    filled: Receiver<io::Result<Vec<u8>>>,
}

impl Helper {
    fn start(file: Arc<File>) -> Option<Self> {
        let ((empty, to_fill), (done, filled)) = (channel::<Vec<u8>>(), channel());
        let work = move || {
            for mut buffer in to_fill {
                buffer.clear();
                buffer.reserve(CHUNK);
                let result = file.as_ref().take(CHUNK as u64).read_to_end(&mut buffer);
                let is_last = !matches!(result, Ok(CHUNK));
                // What was read before an error comes first.
                let chunks = (!buffer.is_empty()).then_some(Ok(buffer)).into_iter().chain(result.err().map(Err));
                if chunks.map(|chunk| done.send(chunk)).any(|sent| sent.is_err()) || is_last {
                    break;
                }
            }
        };
        thread::Builder::new().spawn(work).ok()?;
        (0..CHUNKS_AHEAD).for_each(|_| _ = empty.send(Vec::new()));
        Some(Self { empty, filled })
    }
}

impl Prefetched {
    pub fn new(file: Arc<File>) -> Self {
        Self { file, read_so_far: 0, chunk: Cursor::default(), helper: None }
    }
}

impl Read for Prefetched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(helper) = &self.helper else {
            let count = self.file.read(buffer)?;
            if (self.read_so_far..self.read_so_far + count).contains(&READ_FIRST) {
                self.helper = Helper::start(self.file.clone());
            }
            self.read_so_far += count;
            return Ok(count);
        };
        if self.chunk.position() == self.chunk.get_ref().len() as u64
            && let Ok(next) = helper.filled.recv()
        {
            _ = helper.empty.send(std::mem::replace(&mut self.chunk, Cursor::new(next?)).into_inner());
        }
        self.chunk.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, Write};

    use super::*;

    #[test]
    fn every_byte_comes_once_and_in_order() {
        for length in [0, READ_FIRST, READ_FIRST + 8 * CHUNK, 3 * READ_FIRST + 17] {
            let bytes: Vec<u8> = (0..length).map(|at| (at % 251) as u8).collect();
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(&bytes).and_then(|()| file.rewind()).unwrap();
            let mut read = Vec::new();
            Prefetched::new(file.into()).read_to_end(&mut read).unwrap();
            assert!(read == bytes, "{length}");
        }
    }
}
