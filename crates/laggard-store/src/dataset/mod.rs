//! A directory of Parquet files that grows by parts.
//!
//! A part is a batch of inputs: `TABLE/PART.K.parquet` for its tables, `_state/PART.runs` for what
//! tables do not hold, and `_state/PART.inputs`, which is written last and makes the part count.
//! Parts never change. Where two have the same input, the one with the later name is right, and the
//! other is rewritten without it. So a kill at any moment loses only what is not yet a part.

mod gather;
mod ingest;
mod manifest;
mod neighbours;
mod part;
mod source;
mod tidy;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use laggard_formats::{Input, Options, RecipeChoice};
use laggard_model::{Diagnostic, Level, Run};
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
        let marker: serde_json::Value = serde_json::from_slice(&fs::read(root.join(MARKER))?)
            .with_context(|| format!("its {MARKER} is damaged"))?;
        let version = &marker["format_version"];
        ensure!(
            version.as_u64().is_some_and(|version| version <= FORMAT_VERSION.into()),
            "the dataset has format version {version}, and this laggard reads up to {FORMAT_VERSION}"
        );
        // Without it, every Parquet file would pass for one that a killed writer left.
        ensure!(root.join(STATE).is_dir(), "the dataset lacks its directory {STATE}; copy that with the rest");
        Ok(Self { root: root.to_owned() })
    }

    /// Opens a dataset, or makes one of a directory that is absent or empty.
    pub fn create(root: &Path) -> Result<Self> {
        fs::create_dir_all(root)?;
        // Listed before the marker is looked for, since another writer may be starting too.
        let is_foreign = |name: OsString| name != STATE && !name.to_string_lossy().starts_with('.');
        let has_files = fs::read_dir(root)?.flatten().any(|entry| is_foreign(entry.file_name()));
        if !Self::is_at(root) {
            ensure!(!has_files, "it holds other files; give a new or empty directory");
            fs::create_dir_all(root.join(STATE))?;
            part::stage(&root.join(MARKER), format!("{{\"format_version\": {FORMAT_VERSION}}}\n").as_bytes())?
                .persist(root.join(MARKER))?;
        }
        Self::open(root)
    }

    fn state(&self, part: &str, ending: &str) -> PathBuf {
        self.root.join(STATE).join(format!("{part}.{ending}"))
    }

    /// True also if the file system cannot say.
    fn has_part(&self, part: &str) -> bool {
        self.state(part, manifest::ENDING).try_exists().unwrap_or(true)
    }

    /// Every run, with the tables that `options` wants, and what was said when its files were read.
    pub fn read(&self, options: &Options) -> Result<Input> {
        let manifests = manifest::read_all(self)?;
        let parts: Vec<_> = manifests.par_iter().map(|manifest| part::read(self, manifest, options)).collect();
        let mut all = Input::default();
        for (part, manifest) in parts.into_iter().zip(&manifests) {
            if part.is_err() && !self.has_part(&manifest.part) {
                // A writer has just replaced it.
                return self.read(options);
            }
            for (job, input) in part.with_context(|| format!("its part {} cannot be read", manifest.part))? {
                let mut labels = job.labels.into_iter();
                all.runs
                    .extend(input.runs.into_iter().map(|run| Run { label: labels.next().unwrap_or_default(), ..run }));
                all.diagnostics.extend(input.diagnostics);
            }
        }
        // Its files are not inputs now, so their faults are no reason to fail.
        all.diagnostics.iter_mut().for_each(|note| note.level = note.level.min(Level::Warning));
        all.diagnostics.sort_by(|a, b| a.file.cmp(&b.file));
        if !matches!(options.recipe, RecipeChoice::Automatic) || !options.columns.is_empty() {
            let text = "--recipe and --column do not change stored runs; give them to `export --dataset`";
            all.diagnostics.push(Diagnostic::new(Level::Error, text).in_file(&self.root.to_string_lossy()));
        }
        Ok(all)
    }
}
