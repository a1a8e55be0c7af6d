//! Removes what has been superseded, and what a killed writer left.

use std::fs::{self, File};

use anyhow::Result;
use laggard_formats::{Options, Wanted};
use rustc_hash::FxHashMap;

use super::{Dataset, manifest, part};

/// Sorts by `time`, then by how often the part was rewritten.
pub struct PartName {
    pub time: u128,
    pub rewrites: u32,
    pub writer: String,
}

impl PartName {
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

fn lock_file(dataset: &Dataset, name: &str) -> Result<File> {
    Ok(File::options().create(true).append(true).open(dataset.state(name, "lock"))?)
}

/// Waits for the lock, which lasts as long as the file is open. Some cluster file systems have
/// no locks; there the writers must keep to their own shards.
pub fn lock(dataset: &Dataset, name: &str) -> Result<File> {
    let file = lock_file(dataset, name)?;
    _ = file.lock();
    Ok(file)
}

/// Rewrites each part that has superseded jobs, and returns the old names.
pub fn retire(dataset: &Dataset, writer: &str) -> Result<Vec<String>> {
    let _lock = lock(dataset, "retire")?;
    let mut retired = Vec::new();
    for manifest in
        manifest::read_all(dataset)?.into_iter().filter(|manifest| manifest.jobs.iter().any(|job| job.is_superseded))
    {
        let Some(old) = PartName::parse(&manifest.part) else { continue };
        if manifest.jobs.iter().any(|job| !job.is_superseded) {
            let kept = part::read(dataset, &manifest, &Options { tables: Wanted::All, ..Options::default() })?;
            let name = PartName { rewrites: old.rewrites + 1, writer: writer.to_owned(), ..old };
            part::write(dataset, &name.to_string(), kept)?;
        }
        fs::remove_file(dataset.state(&manifest.part, manifest::ENDING))?;
        retired.push(manifest.part);
    }
    Ok(retired)
}

/// Deletes the files of `retired` parts, and of unfinished ones whose writer is this one or is gone.
pub fn sweep(dataset: &Dataset, writer: &str, retired: &[String]) -> Result<()> {
    let mut locks: FxHashMap<String, Option<File>> = FxHashMap::default();
    let is_finished = |part: &str| dataset.state(part, manifest::ENDING).exists();
    for directory in fs::read_dir(&dataset.root)?.flatten().filter(|entry| entry.path().is_dir()) {
        for file in fs::read_dir(directory.path())?.flatten() {
            let Some(name) = PartName::parse(&file.file_name().to_string_lossy()) else { continue };
            let part = name.to_string();
            if is_finished(&part) {
                continue;
            }
            let mut is_gone = || {
                let try_lock = |other: &String| {
                    let file = lock_file(dataset, other).ok()?;
                    file.try_lock().ok().map(|()| file)
                };
                // It may have finished the part just before it went.
                locks.entry(name.writer.clone()).or_insert_with_key(try_lock).is_some() && !is_finished(&part)
            };
            if name.writer == writer || retired.contains(&part) || is_gone() {
                // Another writer may have swept it already.
                _ = fs::remove_file(file.path());
            }
        }
    }
    Ok(())
}
