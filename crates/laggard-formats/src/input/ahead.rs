//! Opens a file and reads its start, which is all the waiting that most files take.

use std::fs::File;
use std::io::{self, Read};

use super::{GLANCE, walk};

/// A file of up to this size is read whole. Of a larger one, a glance may be all that is wanted.
const SMALL: u64 = 128 << 10;

pub struct Ahead {
    pub start: Vec<u8>,
    /// None if `start` is all of it.
    pub rest: Option<File>,
}

impl Ahead {
    /// None for what is not to be read, or must wait its turn as a pipe must.
    pub fn of(file: &walk::File) -> Option<io::Result<Self>> {
        (file.size > 0 && !file.is_source()).then(|| {
            let mut opened = File::open(&file.path)?;
            // One byte more shows whether it has grown.
            let mut start = vec![0; if file.size <= SMALL { file.size + 1 } else { GLANCE } as usize];
            let count = opened.read(&mut start)?;
            start.truncate(count);
            Ok(Self { start, rest: (count as u64 != file.size).then_some(opened) })
        })
    }
}
