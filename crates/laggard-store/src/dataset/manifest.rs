//! Which inputs each part holds.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::neighbours::Sighting;
use super::{Dataset, STATE, part};

pub const ENDING: &str = "inputs";

#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    /// Its real path, which is how it is known.
    pub identity: OsString,
    /// Stands for its size and time of change.
    pub stamp: u64,
    /// What ties it to other files of its job.
    pub links: Vec<u64>,
}

/// Files that were read together.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub sources: Vec<Source>,
    /// Stands for the release and the options that it was read with.
    pub settings: u64,
    pub runs: usize,
    /// The labels that its runs had in an export, if that is where they are from.
    pub labels: Vec<String>,
    #[serde(default)]
    pub sightings: Vec<Sighting>,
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
    let entries = fs::read_dir(dataset.root.join(STATE))?.collect::<Result<Vec<_>, _>>()?;
    let name =
        |entry: &fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(ENDING)?.strip_suffix('.')?.to_owned());
    let mut parts: Vec<String> = entries.iter().filter_map(name).filter(|name| !name.starts_with('.')).collect();
    parts.sort_by(|a, b| b.cmp(a));
    let mut manifests = Vec::new();
    for part in parts {
        let path = dataset.state(&part, ENDING);
        let jobs: Vec<Job> = match fs::read(&path) {
            // Another writer has just rewritten it.
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return read_all(dataset),
            bytes => part::decode(&bytes?).with_context(|| format!("its part {part} is damaged"))?,
        };
        manifests.push(Manifest { part, jobs });
    }
    let mut seen: FxHashSet<&OsString> = FxHashSet::default();
    for Job { sources, is_superseded, .. } in manifests.iter_mut().flat_map(|manifest| &mut manifest.jobs) {
        *is_superseded = sources.iter().any(|source| seen.contains(&source.identity));
        if !*is_superseded {
            seen.extend(sources.iter().map(|source| &source.identity));
        }
    }
    Ok(manifests)
}
