//! Which inputs each part holds.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Dataset, STATE, part};

pub const ENDING: &str = "inputs";

#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    /// Its real path, which is how it is known.
    pub identity: OsString,
    /// Stands for its size and time of change, and the settings that it was read with.
    pub stamp: u64,
    /// What ties it to other files of its job.
    pub links: Vec<u64>,
}

/// Files that were read together.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub sources: Vec<Source>,
    pub runs: usize,
    /// A later part has one of its files.
    #[serde(skip)]
    pub is_superseded: bool,
}

pub struct Manifest {
    pub part: String,
    pub jobs: Vec<Job>,
}

/// Latest first.
pub fn read_all(dataset: &Dataset) -> Result<Vec<Manifest>> {
    let entries = fs::read_dir(dataset.root.join(STATE)).into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
    let name =
        |entry: &fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(ENDING)?.strip_suffix('.')?.to_owned());
    let mut parts: Vec<String> = entries.iter().filter_map(name).collect();
    parts.sort_by(|a, b| b.cmp(a));
    let (mut manifests, mut seen) = (Vec::new(), FxHashSet::default());
    for part in parts {
        let mut jobs: Vec<Job> = match fs::read(dataset.state(&part, ENDING)) {
            // Another writer has just rewritten it.
            Err(error) if error.kind() == ErrorKind::NotFound => return read_all(dataset),
            bytes => part::decode(&bytes?).with_context(|| format!("its part {part} is damaged"))?,
        };
        for job in &mut jobs {
            job.is_superseded = job.sources.iter().any(|source| seen.contains(&source.identity));
            if !job.is_superseded {
                seen.extend(job.sources.iter().map(|source| source.identity.clone()));
            }
        }
        manifests.push(Manifest { part, jobs });
    }
    Ok(manifests)
}
