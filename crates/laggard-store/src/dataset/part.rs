//! Writes and reads one part.

use std::collections::hash_map::Entry;
use std::fs;
use std::io::Write;
use std::iter::repeat;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use laggard_formats::{Input, Options};
use laggard_model::{Diagnostic, Name, Run, Table, tables};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::Dataset;
use super::manifest::{self, Job, Manifest};
use crate::parquet;

pub const RUNS_ENDING: &str = "runs";

/// Where one of a run's own tables is.
#[derive(Serialize, Deserialize)]
enum Place {
    Rows {
        table: Name,
        file: usize,
        start: usize,
        count: usize,
    },
    /// For a name of the user's that cannot be a directory's.
    Here(#[serde(with = "laggard_schema::stored")] Table),
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// Without its tables.
    #[serde(with = "laggard_schema::stored")]
    run: Run,
    tables: Vec<Place>,
    /// A job's first run has those of the whole job.
    #[serde(with = "laggard_schema::stored")]
    diagnostics: Vec<Diagnostic>,
}

/// MessagePack with field names, so that fields can be added, under zstd.
fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(1)?;
    // Else a damaged file can unpack to other numbers.
    compressor.include_checksum(true)?;
    Ok(compressor.compress(&rmp_serde::to_vec_named(value)?)?)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(rmp_serde::from_slice(&zstd::decode_all(bytes)?)?)
}

/// A hidden file beside `path`, to be renamed to it.
pub fn stage(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let (directory, name) = path.parent().zip(path.file_name()).context("the path has no name")?;
    fs::create_dir_all(directory)?;
    let prefix = format!(".{}.", name.to_string_lossy());
    let mut file = tempfile::Builder::new()
        .prefix(&prefix)
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(directory)?;
    file.write_all(bytes)?;
    // Else a node that crashes can leave the name without the content.
    file.as_file().sync_data()?;
    Ok(file)
}

fn table_path(dataset: &Dataset, table: &str, part: &str, file: usize) -> PathBuf {
    dataset.root.join(table).join(format!("{part}.{file}.parquet"))
}

fn can_be_a_directory(name: &str) -> bool {
    let is_plain =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    is_plain && name.len() < 100 && !tables::COMMON.contains(&name)
}

/// Moves a run's own tables into `files`. Tables share a file only if they have the same columns,
/// so that each comes back exactly.
fn take_tables(mut run: Run, diagnostics: Vec<Diagnostic>, files: &mut Vec<Table>) -> Stored {
    let label = Name::from(&run.label);
    let place = |table: Table| {
        if !can_be_a_directory(&table.name) || table.column("run").is_some() {
            return Place::Here(table);
        }
        let (name, count, table) = (table.name.clone(), table.len(), table.led_by("run", &label));
        let Some(file) = files.iter().position(|known| known.name == name && known.has_columns_of(&table)) else {
            files.push(table);
            return Place::Rows { table: name, file: files.len() - 1, start: 0, count };
        };
        let start = files[file].len();
        files[file].append(table);
        Place::Rows { table: name, file, start, count }
    };
    let tables = std::mem::take(&mut run.tables).into_iter().map(place).collect();
    Stored { run, tables, diagnostics }
}

pub fn write(dataset: &Dataset, part: &str, jobs: Vec<(Job, Input)>) -> Result<()> {
    let (jobs, inputs): (Vec<Job>, Vec<Input>) = jobs.into_iter().unzip();
    let of_input =
        |Input { runs, diagnostics }| runs.into_iter().zip([diagnostics].into_iter().chain(repeat(Vec::new())));
    let (runs, diagnostics): (Vec<Run>, Vec<_>) = inputs.into_iter().flat_map(of_input).unzip();
    // Empty tables too, so that a query over all parts always finds its columns.
    let mut files = tables::COMMON.iter().filter_map(|name| tables::named(&runs, name, |_| true)).collect_vec();
    let stored =
        runs.into_iter().zip(diagnostics).map(|(run, notes)| take_tables(run, notes, &mut files)).collect_vec();
    let staged = |path: PathBuf, bytes: Vec<u8>| Ok((stage(&path, &bytes)?, path));
    let of_table = |(file, table): (usize, Table)| {
        let mut bytes = Vec::new();
        parquet::write_table(&mut bytes, &table)?;
        staged(table_path(dataset, &table.name, part, file), bytes)
    };
    let (state, tables) = rayon::join(
        || staged(dataset.state(part, RUNS_ENDING), encode(&stored)?),
        || files.into_par_iter().enumerate().map(of_table).collect::<Result<Vec<_>>>(),
    );
    let last = staged(dataset.state(part, manifest::ENDING), encode(&jobs)?);
    for (file, path) in tables?.into_iter().chain([state?, last?]) {
        file.persist(path)?;
    }
    Ok(())
}

/// The jobs that are not superseded, with their runs.
pub fn read(dataset: &Dataset, manifest: &Manifest, options: &Options) -> Result<Vec<(Job, Input)>> {
    let mut stored = decode::<Vec<Stored>>(&fs::read(dataset.state(&manifest.part, RUNS_ENDING))?)?.into_iter();
    let mut files: FxHashMap<usize, Table> = FxHashMap::default();
    let mut restore = |Stored { mut run, tables, .. }| {
        laggard_schema::first_release::mark_labels_by_rule(&mut run);
        for place in tables {
            let (Place::Rows { table: name, .. } | Place::Here(Table { name, .. })) = &place;
            if run.tables_on_request.contains(name) && !options.wants(name) {
                continue;
            }
            run.tables.push(match place {
                Place::Here(table) => table,
                Place::Rows { table, file, start, count } => {
                    let all = match files.entry(file) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => {
                            new.insert(parquet::read_table(&table_path(dataset, &table, &manifest.part, file), &table)?)
                        }
                    };
                    ensure!(start.saturating_add(count) <= all.len(), "its table {table} lacks rows");
                    let mut own = all.slice(start..start + count);
                    own.columns.retain(|column| column.name != "run");
                    own
                }
            });
        }
        Ok(run)
    };
    let mut jobs = Vec::new();
    for job in &manifest.jobs {
        let mut runs = stored.by_ref().take(job.runs).collect_vec();
        ensure!(runs.len() == job.runs, "it lacks runs");
        if !job.is_superseded {
            let diagnostics = runs.iter_mut().flat_map(|run| std::mem::take(&mut run.diagnostics)).collect();
            let runs = runs.into_iter().map(&mut restore).collect::<Result<_>>()?;
            jobs.push((job.clone(), Input { runs, diagnostics }));
        }
    }
    Ok(jobs)
}
