//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::process;
use crate::record::key::mix;

/// Differs between calls, processes and hosts.
pub fn unique_id() -> String {
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    let here = mix(std::process::id().into(), process::thread_id() as _);
    format!("{:016x}", mix(time, here))
}

/// Such as `/dev/stdout`, which is written directly and never replaced.
pub fn is_stream(path: &Path) -> bool {
    let special = fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
    special || ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|stream| path.starts_with(stream))
}

/// A hidden file beside its target. It is removed if dropped.
pub struct Draft {
    target: PathBuf,
    hidden: Option<PathBuf>,
    writer: BufWriter<File>,
}

fn explain(target: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", target.display()))
}

/// Not by `fs::canonicalize`, which calls `malloc`.
fn behind_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

impl Draft {
    pub fn create(target: &Path) -> io::Result<Self> {
        Self::open(target, &unique_id(), true)
    }

    /// Begins the draft called `id`, or carries on with what another process has handed over.
    pub fn open(target: &Path, id: &str, begin: bool) -> io::Result<Self> {
        let stream = is_stream(target);
        // A link stays a link.
        let target = if stream { target.to_owned() } else { behind_links(target) };
        let hidden = (!stream).then(|| target.with_file_name(format!(".laggard-{id}.part")));
        let file = File::options().append(true).create_new(begin && !stream).open(hidden.as_ref().unwrap_or(&target));
        Ok(Self { writer: BufWriter::new(file.map_err(|error| explain(&target, error))?), target, hidden })
    }

    /// Copies in what the target holds now.
    pub fn keep_contents(&mut self) -> io::Result<()> {
        if self.hidden.is_none() || !self.target.exists() {
            return Ok(());
        }
        let copied = File::open(&self.target).and_then(|mut old| io::copy(&mut old, &mut self.writer));
        copied.map(drop).map_err(|error| explain(&self.target, error))
    }

    /// A network file system may report a full disk only when asked to store the data.
    fn store(&mut self) -> io::Result<()> {
        self.flush()?;
        match self.writer.get_ref().sync_data() {
            Err(error) if !matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => {
                Err(explain(&self.target, error))
            }
            _ => Ok(()),
        }
    }

    /// Leaves the draft for another process.
    pub fn hand_over(mut self) -> io::Result<()> {
        self.store().map(|()| self.hidden = None)
    }

    pub fn publish(mut self) -> io::Result<()> {
        self.store()?;
        let renamed = self.hidden.iter().try_for_each(|hidden| fs::rename(hidden, &self.target));
        renamed.map(|()| self.hidden = None).map_err(|error| explain(&self.target, error))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| explain(&self.target, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| explain(&self.target, error))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(hidden) = &self.hidden {
            let _ = fs::remove_file(hidden);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_draft_leaves_the_old_file_and_nothing_else() {
        let directory = tempfile::tempdir().unwrap();
        let target = directory.path().join("timing");
        fs::write(&target, "old").unwrap();
        let mut draft = Draft::create(&target).unwrap();
        draft.write_all(&[b'x'; 100_000]).unwrap();
        assert_eq!(fs::read(&target).unwrap(), b"old");
        drop(draft);
        assert_eq!(fs::read(&target).unwrap(), b"old");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }
}
