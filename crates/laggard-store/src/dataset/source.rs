//! What a dataset notes of an input: whose share it is, whether it has changed, and what it is linked to.

use std::os::unix::fs::MetadataExt;
use std::path::{self, Path};

use itertools::Itertools;
use laggard_formats::{File, Scanned};

use super::Shard;

/// FNV-1a. What is stored needs a hash that no release of a library can change.
pub fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// Most jobs' files are in one directory, or in its `checkpoints`. Darshan logs stand alone.
pub fn is_in_shard(file: &File, shard: Shard) -> bool {
    let is_darshan = |name: &std::ffi::OsStr| name.to_string_lossy().contains(".darshan");
    let directory = file.identity.ancestors().skip(1).find(|directory| !directory.ends_with("checkpoints"));
    let key = directory.filter(|_| !file.identity.file_name().is_some_and(is_darshan)).unwrap_or(&file.identity);
    (hash(key.as_os_str().as_encoded_bytes()) >> 16) % u64::from(shard.count) == u64::from(shard.index)
}

/// Stands for a file's size and time of change. None if it is gone.
pub fn stamp(path: impl AsRef<Path>) -> Option<u64> {
    let facts = path.as_ref().metadata().ok()?;
    Some(hash([facts.size() as i64, facts.mtime(), facts.mtime_nsec()].map(i64::to_le_bytes).as_flattened()))
}

/// Most links start with the file's path as it was typed, and must not depend on where that was.
pub fn links(file: &File, scanned: &Scanned) -> Vec<u64> {
    let typed = file.path.to_string_lossy();
    let forms = |link: String| {
        let absolute = path::absolute(Path::new(".").join(&link)).unwrap_or_default();
        let (as_path, as_text) = (hash(absolute.as_os_str().as_encoded_bytes()), hash(link.as_bytes()));
        match typed.find('/') {
            Some(slash) if link.starts_with(&typed[..=slash]) => vec![as_path],
            Some(_) => vec![as_text],
            None => vec![as_path, as_text],
        }
    };
    scanned.links().into_iter().unique().flat_map(forms).collect()
}
