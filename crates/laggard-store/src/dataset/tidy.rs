//! Removes what has been superseded, and what a killed writer left.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use itertools::Itertools;
use laggard_formats::{Options, Wanted};

use super::manifest::{self, Manifest};
use super::{Dataset, part};

/// The ending that a part's list of inputs gets when the part no longer counts.
const RETIRED: &str = "retired";
/// Far longer than a part takes to write, or than nodes' clocks differ.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// Sorts by `time`, then by how often the part was rewritten.
pub struct PartName {
    pub time: u128,
    pub rewrites: u32,
    pub writer: String,
}

impl PartName {
    /// No earlier than any of `manifests`, since another node's clock may be ahead of this one's.
    pub fn after(manifests: &[Manifest], writer: &str) -> Result<Self> {
        let latest = manifests.first().and_then(|manifest| Self::parse(&manifest.part)).map_or(0, |name| name.time);
        Ok(Self {
            time: SystemTime::UNIX_EPOCH.elapsed()?.as_nanos().max(latest),
            rewrites: 0,
            writer: writer.to_owned(),
        })
    }

    /// From the name of any of a part's files, finished or not.
    pub fn parse(file: &str) -> Option<Self> {
        let [time, rewrites, writer] =
            file.trim_start_matches('.').split('.').next()?.split('-').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(Self { time: time.parse().ok()?, rewrites: rewrites.parse().ok()?, writer: writer.to_owned() })
    }
}

impl std::fmt::Display for PartName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:020}-{:06}-{}", self.time, self.rewrites, self.writer)
    }
}

/// Waits for the lock, which lasts as long as the file is open. Some cluster file systems have
/// no locks, or have them only within a node, so nothing is ever deleted on the word of one.
pub fn lock(dataset: &Dataset, name: &str) -> Result<File> {
    let file = File::options().create(true).append(true).open(dataset.state(name, "lock"))?;
    _ = file.lock();
    Ok(file)
}

/// Rewrites each part that has superseded jobs, and marks the old one for [`sweep`].
pub fn retire(dataset: &Dataset, manifests: &[Manifest], writer: &str) -> Result<()> {
    for manifest in manifests.iter().filter(|manifest| manifest.jobs.iter().any(|job| job.is_superseded)) {
        let Some(old) = PartName::parse(&manifest.part) else { continue };
        let rewrite = || {
            if manifest.jobs.iter().any(|job| !job.is_superseded) {
                let kept = part::read(dataset, manifest, &Options { tables: Wanted::All, ..Options::default() })?;
                let name = PartName { rewrites: old.rewrites + 1, writer: writer.to_owned(), ..old };
                part::write(dataset, &name.to_string(), kept)?;
            }
            // What replaces the part must outlast a power cut before the part goes.
            directories(dataset)?.iter().for_each(|path| _ = File::open(path).and_then(|open| open.sync_all()));
            anyhow::Ok(fs::rename(
                dataset.state(&manifest.part, manifest::ENDING),
                dataset.state(&manifest.part, RETIRED),
            )?)
        };
        // Without locks, another writer may have been quicker.
        rewrite().or_else(|error| if dataset.has_part(&manifest.part) { Err(error) } else { Ok(()) })?;
    }
    Ok(())
}

fn directories(dataset: &Dataset) -> Result<Vec<PathBuf>> {
    Ok(fs::read_dir(&dataset.root)?.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect())
}

/// Deletes the files of retired parts, and of unfinished ones that are this writer's or are abandoned.
pub fn sweep(dataset: &Dataset, writer: &str) -> Result<()> {
    let mut files = Vec::new();
    for directory in directories(dataset)? {
        let named = |file: fs::DirEntry| Some((PartName::parse(file.file_name().to_str()?)?.to_string(), file.path()));
        files.extend(fs::read_dir(directory)?.flatten().filter_map(named));
    }
    for (part, files) in files.into_iter().into_group_map().into_iter().filter(|(part, _)| !dataset.has_part(part)) {
        let mark = dataset.state(&part, RETIRED);
        let age = |file: &PathBuf| file.metadata().and_then(|facts| facts.modified()).ok()?.elapsed().ok();
        let is_own = PartName::parse(&part).is_some_and(|name| name.writer == writer);
        if is_own || mark.exists() || files.iter().all(|file| age(file) > Some(ABANDONED_AFTER)) {
            // The mark goes last, in case of a kill. Another writer may have swept any of them already.
            files.iter().sorted_by_key(|file| **file == mark).for_each(|file| _ = fs::remove_file(file));
        }
    }
    Ok(())
}
