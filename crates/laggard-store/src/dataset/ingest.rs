//! Adds inputs to a dataset, a batch at a time.
//!
//! A file that holds whole runs is stored as soon as it is read. Of the others, the first reading
//! only notes which belong together, and each job's files are then read again. So no more than a
//! batch is in memory, whatever the order of the files.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use itertools::Itertools;
use laggard_formats::{File, Options, Progress, Scanned, Unwatched, Wanted};
use laggard_model::{Diagnostic, Level, Run};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::manifest::{self, Job, Manifest, Source};
use super::tidy::{self, PartName};
use super::{Dataset, Shard, part};

/// A batch ends at either.
const BATCH_FILES: usize = 400;
const BATCH_BYTES: u64 = 16 << 20;

pub struct Ingest<'a> {
    pub paths: &'a [PathBuf],
    pub shard: Shard,
    pub options: Options,
    /// Describes whatever in `options` changes the runs. Inputs are read again if it changes.
    pub settings: &'a str,
    pub progress: &'a dyn Progress,
}

#[derive(Default)]
pub struct Ingested {
    pub files: usize,
    pub unchanged: usize,
    pub runs: usize,
    pub diagnostics: Vec<Diagnostic>,
}

/// FNV-1a. What is stored needs a hash that no release of a library can change.
fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// A job's files are in one directory, or in its `checkpoints`. Darshan logs stand alone.
fn is_in_shard(file: &File, shard: Shard) -> bool {
    let directory = file
        .identity
        .parent()
        .map(|parent| if parent.ends_with("checkpoints") { parent.parent().unwrap_or(parent) } else { parent });
    let key = directory
        .filter(|_| file.identity.extension().is_none_or(|ending| ending != "darshan"))
        .unwrap_or(&file.identity);
    (hash(key.as_os_str().as_encoded_bytes()) >> 16) % u64::from(shard.count) == u64::from(shard.index)
}

fn batches<T>(items: impl IntoIterator<Item = T>, weight: impl Fn(&T) -> (usize, u64)) -> impl Iterator<Item = Vec<T>> {
    items.into_iter().batching(move |items| {
        let (mut batch, mut files, mut bytes) = (Vec::new(), 0, 0);
        while files < BATCH_FILES && bytes < BATCH_BYTES {
            let Some(item) = items.next() else { break };
            (files, bytes) = (files + weight(&item).0, bytes + weight(&item).1);
            batch.push(item);
        }
        Some(batch).filter(|batch| !batch.is_empty())
    })
}

struct Writer<'a> {
    dataset: &'a Dataset,
    settings: &'a str,
    options: Arc<Options>,
    name: PartName,
    /// The stored job of each file.
    stored: FxHashMap<&'a OsStr, (&'a Job, &'a Source)>,
    outcome: Ingested,
}

impl Writer<'_> {
    /// Links hold paths as they were typed, so a file that has any must be typed alike too.
    fn stamp(&self, file: &File, is_linked: bool) -> u64 {
        let facts = file.identity.metadata().ok().map(|facts| (facts.size(), facts.mtime(), facts.mtime_nsec()));
        let (size, seconds, nanoseconds) = facts.unwrap_or_default();
        let path = if is_linked { file.path.to_string_lossy() } else { "".into() };
        hash(format!("{size} {seconds} {nanoseconds} {} {path}", self.settings).as_bytes())
    }

    fn is_unchanged(&self, file: &File) -> bool {
        let stored = self.stored.get(file.identity.as_os_str());
        stored.is_some_and(|(_, source)| source.stamp == self.stamp(file, !source.links.is_empty()))
    }

    /// The stamp is taken first, so that a file which grows meanwhile is read again next time.
    fn scan(&self, file: &File, progress: &dyn Progress) -> (Source, Scanned) {
        let stamps = [false, true].map(|is_linked| self.stamp(file, is_linked));
        let scanned = Scanned::read(file, &self.options, progress);
        let links = scanned.links().iter().map(|link| hash(link.as_bytes())).unique().collect_vec();
        (
            Source { identity: file.identity.clone().into(), stamp: stamps[usize::from(!links.is_empty())], links },
            scanned,
        )
    }

    fn join(&self, files: Vec<(Source, Scanned)>) -> (Option<(Job, Vec<Run>)>, Vec<Diagnostic>) {
        let (sources, scanned): (Vec<Source>, Vec<Scanned>) = files.into_iter().unzip();
        let has_failed = scanned.iter().any(Scanned::has_failed);
        let mut input = Scanned::join(scanned, &self.options);
        let had_runs =
            sources.iter().any(|source| self.stored.get(&*source.identity).is_some_and(|(job, _)| job.runs > 0));
        if had_runs && (input.runs.is_empty() || has_failed) {
            let text = "it has changed and cannot be read now, so the dataset keeps what it had";
            input.diagnostics.push(Diagnostic::warning(text).in_file(&sources[0].identity.to_string_lossy()));
            return (None, input.diagnostics);
        } else if input.runs.is_empty() && !input.diagnostics.is_empty() {
            return (None, input.diagnostics);
        }
        // Labels must be unique over all parts and shards.
        let mut uses = FxHashMap::default();
        for run in &mut input.runs {
            let source = Path::new(run.source());
            let path = source.canonicalize().or_else(|_| std::path::absolute(source)).unwrap_or_else(|_| source.into());
            let number = uses.entry(path.clone()).and_modify(|number| *number += 1).or_insert(1);
            run.label = if *number == 1 { path.display().to_string() } else { format!("{}#{number}", path.display()) };
        }
        (Some((Job { sources, runs: input.runs.len(), is_superseded: false }, input.runs)), input.diagnostics)
    }

    fn store(&mut self, jobs: Vec<Vec<(Source, Scanned)>>) -> Result<()> {
        let (jobs, diagnostics): (Vec<_>, Vec<_>) = jobs.into_par_iter().map(|files| self.join(files)).unzip();
        let jobs = jobs.into_iter().flatten().collect_vec();
        self.outcome.diagnostics.extend(diagnostics.into_iter().flatten());
        self.outcome.runs += jobs.iter().map(|(job, _)| job.runs).sum::<usize>();
        self.name.time += 1;
        if jobs.is_empty() { Ok(()) } else { part::write(self.dataset, &self.name.to_string(), jobs) }
    }

    /// Sorts files into jobs by their links, taking in the stored files that share any.
    fn gather(&mut self, mut linked: Vec<(File, Vec<u64>)>, unchanged: Vec<File>) -> Vec<Vec<File>> {
        if linked.is_empty() {
            return Vec::new();
        }
        let mut unchanged: FxHashMap<OsString, File> =
            unchanged.into_iter().map(|file| (file.identity.clone().into(), file)).collect();
        let stored_by_link = self
            .stored
            .values()
            .flat_map(|(job, source)| source.links.iter().map(move |link| (*link, *job)))
            .into_group_map();
        let mut taken: FxHashSet<OsString> = linked.iter().map(|(file, _)| file.identity.clone().into()).collect();
        let mut at = 0;
        while let Some((file, links)) = linked.get(at) {
            let own = self.stored.get(file.identity.as_os_str()).map(|(job, _)| *job);
            let jobs = links.iter().filter_map(|link| stored_by_link.get(link)).flatten().copied().chain(own);
            let mates = jobs.unique_by(|job| std::ptr::from_ref(*job)).flat_map(|job| &job.sources);
            for mate in mates.filter(|mate| taken.insert(mate.identity.clone())).collect_vec() {
                match unchanged.remove(&mate.identity).or_else(|| File::at(Path::new(&mate.identity))) {
                    Some(file) => linked.push((file, mate.links.clone())),
                    None => {
                        let text =
                            "it is gone, and another file of its job has changed, so the job is stored without it";
                        self.outcome
                            .diagnostics
                            .push(Diagnostic::warning(text).in_file(&mate.identity.to_string_lossy()));
                    }
                }
            }
            at += 1;
        }
        // Union-find, in which the first file with a link leads all that have it.
        let (mut leader, mut first_with) = ((0..linked.len()).collect_vec(), FxHashMap::default());
        let root = |leader: &[usize], file: usize| {
            std::iter::successors(Some(file), |&at| Some(leader[at]).filter(|&next| next != at)).last().unwrap_or(file)
        };
        for (at, link) in
            linked.iter().enumerate().flat_map(|(at, (_, links))| links.iter().map(move |link| (at, *link)))
        {
            let (a, b) = (root(&leader, at), root(&leader, *first_with.entry(link).or_insert(at)));
            leader[a.max(b)] = a.min(b);
        }
        let jobs = linked.into_iter().enumerate().map(|(at, (file, _))| (root(&leader, at), file)).into_group_map();
        jobs.into_iter().sorted_by_key(|(leader, _)| *leader).map(|(_, files)| files).collect()
    }
}

fn current(manifests: &[Manifest]) -> FxHashMap<&OsStr, (&Job, &Source)> {
    let jobs = manifests.iter().flat_map(|manifest| &manifest.jobs).filter(|job| !job.is_superseded);
    jobs.flat_map(|job| job.sources.iter().map(move |source| (&*source.identity, (job, source)))).collect()
}

impl Dataset {
    pub fn ingest(&self, Ingest { paths, shard, options, settings, progress }: Ingest<'_>) -> Result<Ingested> {
        let writer_name = format!("{}of{}", shard.index, shard.count);
        let _lock = tidy::lock(self, &writer_name)?;
        let manifests = manifest::read_all(self)?;
        let (mut files, mut diagnostics) = laggard_formats::list(paths);
        let own_place = self.root.canonicalize()?;
        files.retain(|file| !file.identity.starts_with(&own_place) && is_in_shard(file, shard));
        if files.extract_if(.., |file| file.named && !file.identity.is_file()).count() > 0 {
            diagnostics.push(Diagnostic::new(
                Level::Error,
                "a dataset is made of files, and cannot take standard input or a pipe",
            ));
        }
        // Another node's clock may be ahead of this one's.
        let latest = manifests.first().and_then(|manifest| PartName::parse(&manifest.part)).map_or(0, |name| name.time);
        let time = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos().max(latest);
        let mut writer = Writer {
            dataset: self,
            settings,
            options: Arc::new(Options { tables: Wanted::All, ..options }),
            name: PartName { time, rewrites: 0, writer: writer_name.clone() },
            stored: current(&manifests),
            outcome: Ingested { files: files.len(), diagnostics, ..Ingested::default() },
        };
        let (unchanged, files): (Vec<File>, Vec<File>) =
            files.into_par_iter().partition(|file| writer.is_unchanged(file));
        writer.outcome.unchanged = unchanged.len();
        progress.start(files.iter().map(|file| file.size).sum());

        let mut linked = Vec::new();
        for batch in batches(files, |file| (1, file.size)) {
            let scanned: Vec<_> = batch.into_par_iter().map(|file| (writer.scan(&file, progress), file)).collect();
            let mut alone = Vec::new();
            for ((source, scanned), file) in scanned {
                let had_mates = writer.stored.get(&*source.identity).is_some_and(|(job, _)| job.sources.len() > 1);
                if source.links.is_empty() && !had_mates {
                    alone.push(vec![(source, scanned)])
                } else {
                    linked.push((file, source.links))
                }
            }
            writer.store(alone)?;
        }
        for batch in
            batches(writer.gather(linked, unchanged), |job| (job.len(), job.iter().map(|file| file.size).sum()))
        {
            let scan_job = |job: &Vec<File>| job.par_iter().map(|file| writer.scan(file, &Unwatched)).collect();
            writer.store(batch.par_iter().map(scan_job).collect())?;
        }
        let may_supersede =
            writer.outcome.unchanged < writer.outcome.files && (!manifests.is_empty() || shard.count > 1);
        let is_untidy =
            may_supersede || manifests.iter().flat_map(|manifest| &manifest.jobs).any(|job| job.is_superseded);
        let retired = if is_untidy { tidy::retire(self, &writer_name)? } else { Vec::new() };
        tidy::sweep(self, &writer_name, &retired)?;
        Ok(writer.outcome)
    }
}
