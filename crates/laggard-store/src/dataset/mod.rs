//! A directory of Parquet files that grows by parts.
//!
//! A part is a batch of inputs: `TABLE/PART.K.parquet` for its tables, `_state/PART.runs` for what
//! tables do not hold, and `_state/PART.inputs`, which is written last and makes the part count.
//! Parts never change. Where two have the same input, the one with the later name is right, and the
//! other is rewritten without it. So a kill at any moment loses at most the part being written.

mod ingest;
mod manifest;
mod part;
mod tidy;

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use laggard_formats::Options;
use laggard_model::Run;
use rayon::prelude::*;

pub use self::ingest::{Ingest, Ingested};
use crate::FORMAT_VERSION;

const MARKER: &str = "_laggard.json";
const STATE: &str = "_state";

/// One of several writers that share the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    /// Job arrays count from 0 or from 1, so `N/N` is `0/N`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.trim().parse::<u32>(), count.trim().parse())) {
            Some((Ok(index), Ok(count @ 1..))) if index <= count => Ok(Self { index: index % count, count }),
            _ => Err("expected I/N, with I from 0 to N-1 or from 1 to N"),
        }
    }
}

pub struct Dataset {
    root: PathBuf,
}

impl Dataset {
    pub fn is_at(path: &Path) -> bool {
        path.join(MARKER).is_file()
    }

    pub fn open(root: &Path) -> Result<Self> {
        let marker: serde_json::Value = serde_json::from_slice(&fs::read(root.join(MARKER))?)?;
        match marker["format_version"].as_u64() {
            Some(version) if version <= FORMAT_VERSION.into() => Ok(Self { root: root.to_owned() }),
            _ => bail!(
                "the dataset has format version {}, and this laggard reads up to {FORMAT_VERSION}",
                marker["format_version"]
            ),
        }
    }

    /// Opens a dataset, or makes one of a directory that is absent or empty.
    pub fn create(root: &Path) -> Result<Self> {
        fs::create_dir_all(root)?;
        // Listed before the marker is looked for, since another writer may be starting too.
        let has_files =
            fs::read_dir(root)?.flatten().any(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        if !Self::is_at(root) {
            ensure!(!has_files, "it holds other files; give a new or empty directory");
            part::stage(&root.join(MARKER), format!("{{\"format_version\": {FORMAT_VERSION}}}\n").as_bytes())?
                .persist(root.join(MARKER))?;
        }
        let dataset = Self::open(root)?;
        fs::create_dir_all(dataset.root.join(STATE))?;
        Ok(dataset)
    }

    fn state(&self, part: &str, ending: &str) -> PathBuf {
        self.root.join(STATE).join(format!("{part}.{ending}"))
    }

    /// Every run, with the tables that `options` wants.
    pub fn runs(&self, options: &Options) -> Result<Vec<Run>> {
        let of_part = |manifest: manifest::Manifest| {
            let jobs = part::read(self, &manifest, options)
                .with_context(|| format!("its part {} cannot be read", manifest.part))?;
            Ok(jobs
                .into_iter()
                .flat_map(|(_, runs)| runs)
                .map(|run| Run { label: String::new(), ..run })
                .collect::<Vec<_>>())
        };
        let parts: Vec<Vec<Run>> = manifest::read_all(self)?.into_par_iter().map(of_part).collect::<Result<_>>()?;
        Ok(parts.into_iter().flatten().collect())
    }
}
