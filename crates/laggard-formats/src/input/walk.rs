//! Turns the paths that the user gave into a list of files.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use laggard_model::{Diagnostic, Level};
use rustc_hash::{FxHashMap, FxHashSet};

use super::provenance::is_source_name;
use super::waiting;

#[derive(Clone)]
pub struct File {
    pub path: PathBuf,
    /// 0 for a pipe or a device, and for source code that a search found, which is not read.
    pub size: u64,
    /// The user named it, so it is an error if it holds nothing.
    pub named: bool,
    /// The same for every path to one file.
    pub identity: PathBuf,
    /// No file that is read with it can be its copy or its original, so it needs no checksum.
    pub(crate) is_alone: bool,
}

impl File {
    /// As if a search had found it.
    pub fn at(path: &Path) -> Option<Self> {
        Some(Self {
            path: path.to_owned(),
            size: path.metadata().ok()?.len(),
            named: false,
            identity: path.canonicalize().ok()?,
            is_alone: false,
        })
    }

    pub fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    pub(super) fn is_source(&self) -> bool {
        !self.named && is_source_name(&self.path.to_string_lossy())
    }
}

/// Each file costs one `stat` and each directory one listing, however many ways lead to it.
pub fn list(paths: &[PathBuf]) -> (Vec<File>, Vec<Diagnostic>) {
    let (mut files, mut diagnostics, mut directories) = (Vec::new(), Vec::new(), Vec::new());
    let look = |path: &PathBuf| (path.canonicalize().unwrap_or_else(|_| path.clone()), path.metadata());
    for (path, (identity, metadata)) in paths.iter().zip(waiting::map(paths, look, |_, seen| seen)) {
        let file = File { path: path.clone(), size: 0, named: true, identity, is_alone: false };
        match metadata {
            _ if file.is_standard_input() => files.push(file),
            Ok(metadata) if metadata.is_dir() => directories.push(file),
            Ok(metadata) => files.push(File { size: metadata.len(), ..file }),
            Err(error) => diagnostics.push(unreadable(Level::Error, path, &error)),
        }
    }
    let listings = listings(directories.iter().map(|root| root.identity.clone()));
    let mut found = [files, Vec::new()];
    directories.iter().for_each(|root| search(root, &listings, &mut found, &mut diagnostics));
    let order = |a: &File, b: &File| b.named.cmp(&a.named).then_with(|| a.path.cmp(&b.path));
    found.iter_mut().for_each(|files| files.sort_by(order));
    // A file that is reached twice would pass for a repeat of its own run. Its own path says more than `latest` does.
    let mut seen = FxHashSet::default();
    let is_new = |file: &File| seen.insert(file.identity.clone().into_os_string());
    let mut files: Vec<File> = found.into_iter().flatten().filter(is_new).collect();
    files.sort_by(order);
    let size = |file: &File| match file.size {
        0 if !file.named && !file.is_source() => file.path.metadata().map_or(0, |metadata| metadata.len()),
        known => known,
    };
    let sizes = waiting::map(&files, size, |_, size| size);
    files.iter_mut().zip(sizes).for_each(|(file, size)| file.size = size);
    (files, diagnostics)
}

struct Entry {
    name: OsString,
    /// Where it leads, if it is a link.
    target: Option<PathBuf>,
    /// That of a link is its target's.
    kind: io::Result<Kind>,
}

enum Kind {
    Directory,
    /// With its size, if following a link gave that.
    File(u64),
    Other,
}

impl Entry {
    /// None if it is hidden. Dangling links and link loops are common in run directories, and hide nothing.
    fn of(entry: &std::fs::DirEntry) -> Option<Self> {
        let name = Some(entry.file_name()).filter(|name| !name.as_encoded_bytes().starts_with(b"."))?;
        let kind_of = |kind: std::fs::FileType, size| match () {
            () if kind.is_dir() => Kind::Directory,
            () if kind.is_file() => Kind::File(size),
            () => Kind::Other,
        };
        let kind = entry.file_type();
        if !kind.as_ref().is_ok_and(|kind| kind.is_symlink()) {
            return Some(Self { name, target: None, kind: kind.map(|kind| kind_of(kind, 0)) });
        }
        match entry.path().metadata() {
            Err(error) if error.kind() != io::ErrorKind::PermissionDenied => None,
            seen => {
                let kind = seen.map(|metadata| kind_of(metadata.file_type(), metadata.len()));
                Some(Self { name, target: entry.path().canonicalize().ok(), kind })
            }
        }
    }

    fn identity(&self, directory: &Path) -> PathBuf {
        self.target.clone().unwrap_or_else(|| directory.join(&self.name))
    }
}

/// By each directory's real path, its entries in the order of their names.
type Listings = FxHashMap<PathBuf, io::Result<Vec<Entry>>>;

/// Of all the directories under the `roots`, a level at a time.
fn listings(roots: impl Iterator<Item = PathBuf>) -> Listings {
    let list = |directory: &PathBuf| {
        let mut entries = Vec::new();
        for entry in std::fs::read_dir(directory)? {
            entries.extend(Entry::of(&entry?));
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    };
    let (mut all, mut known) = (Listings::default(), FxHashSet::default());
    let mut level = Vec::from_iter(roots);
    while !level.is_empty() {
        level.retain(|directory| known.insert(directory.clone()));
        let listed = waiting::map(&level, list, |_, entries: io::Result<Vec<Entry>>| entries);
        for (directory, entries) in std::mem::take(&mut level).into_iter().zip(listed) {
            let inner = entries.iter().flatten().filter(|entry| matches!(entry.kind, Ok(Kind::Directory)));
            level.extend(inner.map(|entry| entry.identity(&directory)));
            all.insert(directory, entries);
        }
    }
    all
}

/// `found` takes the files on their own paths, and those behind a link.
fn search(root: &File, listings: &Listings, found: &mut [Vec<File>; 2], diagnostics: &mut Vec<Diagnostic>) {
    // Links can lead to one directory along more paths than could ever be walked, so only one is taken: its own
    // if it has one here, and else the first that is met.
    let mut visited = FxHashSet::default();
    let mut pending = [vec![(root.path.clone(), root.identity.clone())], Vec::new()];
    while let Some((is_linked, (directory, real))) = (0..2).find_map(|at| Some((at == 1, pending[at].pop()?))) {
        let entries = match &listings[&real] {
            _ if !visited.insert(real.clone()) => continue,
            Ok(entries) => entries,
            // It has gone since its parent was listed.
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            Err(error) => {
                let level = if directory == root.path { Level::Error } else { Level::Warning };
                diagnostics.push(unreadable(level, &directory, error));
                continue;
            }
        };
        for entry in entries.iter().rev() {
            let (path, identity) = (directory.join(&entry.name), entry.identity(&real));
            let side = usize::from(is_linked || entry.target.is_some());
            match entry.kind {
                Ok(Kind::Directory) => pending[side].push((path, identity)),
                Ok(Kind::File(size)) => found[side].push(File { path, size, named: false, identity, is_alone: false }),
                Ok(Kind::Other) => {}
                Err(ref error) => diagnostics.push(unreadable(Level::Warning, &path, error)),
            }
        }
    }
}

fn unreadable(level: Level, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(level, format!("cannot be read: {error}")).in_file(&path.to_string_lossy())
}
