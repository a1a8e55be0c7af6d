//! Adds inputs to a dataset, a batch at a time.
//!
//! A file that holds whole runs is stored as soon as it is read. Of the others, the first reading
//! only notes which belong together, and each job's files are then read again. So no more than two
//! batches are in memory, whatever the order of the files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use itertools::Itertools;
use laggard_formats::{File, Input, Options, Progress, Scanned, Unwatched, Wanted};
use laggard_model::{Diagnostic, Level, Run};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::gather::{Linked, Stored};
use super::manifest::{self, Job, Manifest, Source};
use super::tidy::{self, PartName};
use super::{Dataset, Shard, neighbours, part, source};

/// A batch ends at either.
const BATCH_FILES: usize = 250;
const BATCH_BYTES: u64 = 16 << 20;

pub struct Ingest<'a> {
    pub paths: &'a [PathBuf],
    pub shard: Shard,
    pub options: Options,
    /// Describes whatever in `options` changes the runs. Inputs are read again if it changes.
    pub settings: &'a str,
    /// Makes the runs to store of the reports of files that belong together.
    pub settle: &'a (dyn Fn(Input) -> Input + Sync),
    pub progress: &'a dyn Progress,
}

#[derive(Default)]
pub struct Ingested {
    pub files: usize,
    pub unchanged: usize,
    pub runs: usize,
    pub diagnostics: Vec<Diagnostic>,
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

/// Gives labels that are unique over all parts and shards. Returns those of runs that came from an export.
fn label(runs: &mut [Run]) -> Vec<String> {
    let (mut uses, mut own) = (FxHashMap::default(), Vec::new());
    for run in runs {
        let source = Path::new(run.source());
        let path = source.canonicalize().or_else(|_| std::path::absolute(source)).unwrap_or_else(|_| source.into());
        let number = uses.entry(path.clone()).and_modify(|number| *number += 1).or_insert(1);
        let label = if *number == 1 { path.display().to_string() } else { format!("{}#{number}", path.display()) };
        own.push(std::mem::replace(&mut run.label, label));
    }
    if own.iter().all(String::is_empty) { Vec::new() } else { own }
}

fn stored_runs(manifests: &[Manifest]) -> usize {
    manifests.iter().flat_map(|manifest| &manifest.jobs).filter(|job| !job.is_superseded).map(|job| job.runs).sum()
}

/// What stays the same over one ingestion.
struct Task<'a> {
    dataset: &'a Dataset,
    writer: String,
    settings: u64,
    options: Arc<Options>,
    settle: &'a (dyn Fn(Input) -> Input + Sync),
    /// The files of all shards.
    listed: Vec<File>,
}

/// Writes parts that supersede those which it has seen.
struct Writer<'a> {
    task: &'a Task<'a>,
    name: PartName,
    stored: Stored<'a>,
    outcome: &'a mut Ingested,
}

impl<'a> Writer<'a> {
    fn new(task: &'a Task<'a>, manifests: &'a [Manifest], outcome: &'a mut Ingested) -> Result<Self> {
        Ok(Self { task, name: PartName::after(manifests, &task.writer)?, stored: Stored::of(manifests), outcome })
    }

    fn is_unchanged(&self, file: &File) -> bool {
        self.stored.get(&file.identity).is_some_and(|(job, stored)| {
            // A search passes over some tables that are read if they are named.
            job.settings == self.task.settings
                && (job.runs > 0 || !file.named)
                && source::stamp(&file.identity) == Some(stored.stamp)
        })
    }

    /// The stamp is taken first, so that a file which grows meanwhile is read again next time.
    fn scan(&self, file: &File, progress: &dyn Progress) -> (Source, Scanned) {
        let stamp = source::stamp(&file.identity).unwrap_or_default();
        let scanned = Scanned::read(file, &self.task.options, progress);
        (Source { identity: file.identity.clone().into(), stamp, links: source::links(file, &scanned) }, scanned)
    }

    /// No job if there is nothing to store.
    fn join(&self, files: Vec<(Source, Scanned)>) -> (Option<Job>, Input) {
        let (sources, scanned): (Vec<Source>, Vec<Scanned>) = files.into_iter().unzip();
        let had_runs = |source: &Source| self.stored.get(&source.identity).is_some_and(|(job, _)| job.runs > 0);
        let is_spoilt = |(source, scanned): &(&Source, &Scanned)| {
            (scanned.has_failed() || scanned.is_empty())
                && self.stored.get(&source.identity).is_some_and(|(_, stored)| stored.stamp != source.stamp)
        };
        let spoilt = sources.iter().zip(&scanned).filter(is_spoilt).map(|(source, _)| source).find(|it| had_runs(it));
        let mut input = (self.task.settle)(Scanned::join(scanned));
        if let Some(source) = spoilt.or_else(|| sources.iter().find(|it| input.runs.is_empty() && had_runs(it))) {
            let text = "it has changed and cannot be read now, so the dataset keeps what it had";
            input.diagnostics.push(Diagnostic::warning(text).in_file(&source.identity.to_string_lossy()));
            return (None, input);
        } else if input.runs.is_empty() && !input.diagnostics.is_empty() {
            return (None, input);
        }
        let (settings, runs, labels) = (self.task.settings, input.runs.len(), label(&mut input.runs));
        let sightings = neighbours::sightings(&input.runs);
        (Some(Job { sources, settings, runs, labels, sightings, is_superseded: false }), input)
    }

    /// Writes a part for each batch. Two are under way at once, so that threads have work while a part is synced.
    fn store<B>(
        &mut self,
        batches: impl Iterator<Item = B> + Send,
        scan: impl Fn(&Self, B) -> Vec<Vec<(Source, Scanned)>> + Sync,
    ) -> Result<()> {
        let batches = Mutex::new(batches.zip(self.name.time + 1..));
        let lane = || {
            let (mut done, mut last) = (Ingested::default(), self.name.time);
            for (batch, time) in std::iter::from_fn(|| batches.lock().ok()?.next()) {
                let joined: Vec<_> = scan(self, batch).into_par_iter().map(|files| self.join(files)).collect();
                done.diagnostics.extend(joined.iter().flat_map(|(_, input)| &input.diagnostics).cloned());
                let jobs = joined.into_iter().filter_map(|(job, input)| Some((job?, input))).collect_vec();
                done.runs += jobs.iter().map(|(job, _)| job.runs).sum::<usize>();
                if !jobs.is_empty() {
                    let name = PartName { time, rewrites: 0, writer: self.name.writer.clone() };
                    part::write(self.task.dataset, &name.to_string(), jobs)?;
                }
                last = time;
            }
            anyhow::Ok((done, last))
        };
        for lane in <[_; 2]>::from(rayon::join(lane, lane)) {
            let (done, last) = lane?;
            self.outcome.runs += done.runs;
            self.outcome.diagnostics.extend(done.diagnostics);
            self.name.time = self.name.time.max(last);
        }
        Ok(())
    }

    fn store_linked(&mut self, linked: Vec<Linked<'a>>) -> Result<()> {
        let jobs = self.stored.gather(linked, &self.task.listed, &mut self.outcome.diagnostics);
        self.store(batches(jobs, |job| (job.len(), job.iter().map(|file| file.size).sum())), |writer, batch| {
            batch.par_iter().map(|job| job.par_iter().map(|file| writer.scan(file, &Unwatched)).collect()).collect()
        })
    }

    fn store_changed(&mut self, shard: Shard, progress: &dyn Progress) -> Result<()> {
        let own = self.task.listed.iter().filter(|file| source::is_in_shard(file, shard)).collect_vec();
        let changed: Vec<&File> = own.par_iter().copied().filter(|file| !self.is_unchanged(file)).collect();
        (self.outcome.files, self.outcome.unchanged) = (own.len(), own.len() - changed.len());
        progress.start(changed.iter().map(|file| file.size).sum());
        let linked = Mutex::new(Vec::new());
        self.store(batches(changed, |file| (1, file.size)), |writer, batch| {
            let scanned: Vec<_> = batch.into_par_iter().map(|file| (writer.scan(file, progress), file)).collect();
            let mut alone = Vec::new();
            for ((source, scanned), file) in scanned {
                let had_mates = writer.stored.get(&source.identity).is_some_and(|(job, _)| job.sources.len() > 1);
                if source.links.is_empty() && !had_mates {
                    alone.push(vec![(source, scanned)]);
                } else {
                    linked.lock().expect("a push does not panic").push((file.identity.as_os_str(), source.links));
                }
            }
            alone
        })?;
        let mut linked = linked.into_inner().expect("a push does not panic");
        linked.sort();
        self.outcome.unchanged += self.stored.drop_purged(&mut linked);
        self.store_linked(linked)
    }
}

impl Dataset {
    pub fn ingest(&self, Ingest { paths, shard, options, settings, settle, progress }: Ingest<'_>) -> Result<Ingested> {
        let writer = format!("{}of{}", shard.index, shard.count);
        let _own_lock = tidy::lock(self, &writer)?;
        let (mut listed, mut diagnostics) = laggard_formats::list(paths);
        let own_place = self.root.canonicalize()?;
        listed.retain(|file| !file.identity.starts_with(&own_place));
        if listed.extract_if(.., |file| file.named && !file.identity.is_file()).count() > 0 {
            let text = "a dataset is made of files, and cannot take standard input or a pipe";
            diagnostics.push(Diagnostic::new(Level::Error, text));
        }
        // Another release may read more, or differently.
        let settings = source::hash(format!("{} {settings}", env!("CARGO_PKG_VERSION")).as_bytes());
        let options = Arc::new(Options { tables: Wanted::All, ..options });
        let task = Task { dataset: self, writer, settings, options, settle, listed };
        let mut outcome = Ingested { diagnostics, ..Ingested::default() };
        Writer::new(&task, &manifest::read_all(self)?, &mut outcome)?.store_changed(shard, progress)?;

        // One job's files can be in several shards. Whichever writer comes here last sees all the pieces.
        let _lock = tidy::lock(self, "tidy")?;
        let mut manifests = manifest::read_all(self)?;
        let mut again = Ingested::default();
        let mut writer = Writer::new(&task, &manifests, &mut again)?;
        let split = writer.stored.split(&manifests);
        if !split.is_empty() {
            writer.store_linked(split)?;
            manifests = manifest::read_all(self)?;
        }
        let neighbours = Stored::neighbours(&manifests);
        if !neighbours.is_empty() {
            let before = stored_runs(&manifests);
            Writer::new(&task, &manifests, &mut again)?.store_linked(neighbours)?;
            manifests = manifest::read_all(self)?;
            outcome.runs = (outcome.runs + stored_runs(&manifests)).saturating_sub(before);
        }
        tidy::retire(self, &manifests, &task.writer)?;
        tidy::sweep(self, &task.writer)?;
        outcome.diagnostics.sort_by(|a, b| a.file.cmp(&b.file));
        Ok(outcome)
    }
}
