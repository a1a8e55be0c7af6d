//! HPCToolkit's database: `meta.db` has the calling contexts, and `profile.db` each thread's sampled times in them.

mod bytes;
mod meta;
mod profiles;
mod run;
mod stacks;

use std::io::{self, BufRead};
use std::path::PathBuf;

use laggard_model::{Diagnostic, Level, Origin, Run};

use crate::format::{Format, Reading};
use crate::input::{Opened, Provenance, Stored};
use crate::limits::damaged;
use crate::sink::{Piece, Sink};

const FORMAT_NAME: &str = "hpctoolkit";
const MAGIC: &[u8] = b"HPCTOOLKIT";
const VERSION: u8 = 4;

pub fn format() -> Format {
    Format {
        name: FORMAT_NAME.into(),
        title: "HPCToolkit's database".into(),
        how: "Run under `hpcrun -e REALTIME`; hpcstruct and hpcprof then make hpctoolkit-*-database.".into(),
        // Other programs have a meta.db too.
        usual_names: Vec::new(),
        reading: Reading::binary(recognise, read),
    }
}

/// One of the files that are needed.
#[derive(Clone, Copy, PartialEq)]
struct Needed {
    name: &'static str,
    mark: &'static [u8],
    footer: &'static [u8],
}

const META: Needed = Needed { name: "meta.db", mark: b"meta", footer: b"_meta.db" };
const PROFILE: Needed = Needed { name: "profile.db", mark: b"prof", footer: b"_prof.db" };

fn recognise(head: &[u8]) -> bool {
    let marks = [META.mark, PROFILE.mark, b"ctxt", b"trce"];
    head.strip_prefix(MAGIC).is_some_and(|rest| marks.iter().any(|mark| rest.starts_with(mark)))
}

struct DatabaseFile {
    origin: Origin,
    /// None for `cct.db` and `trace.db`, which only show that a database is here.
    content: Option<(Needed, Stored)>,
    is_named: bool,
    on_disk: Option<PathBuf>,
    wants_samples: bool,
}

fn read(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let mark = stream.fill_buf()?.get(MAGIC.len()..).unwrap_or_default();
    let needed = [META, PROFILE].into_iter().find(|needed| mark.starts_with(needed.mark));
    let content = needed.map(|needed| Stored::of(stream, sink).map(|stored| (needed, stored))).transpose()?;
    let (is_named, wants_samples) = (sink.provenance == Provenance::Named, sink.options.data.samples);
    let file = DatabaseFile {
        origin: sink.origin(0),
        content,
        is_named,
        on_disk: sink.on_disk.as_ref().map(|it| it.path.clone()),
        wants_samples,
    };
    sink.piece(sink.directory_and_name().0.to_owned(), file);
    Ok(())
}

impl Needed {
    /// Its name and content: from among the `files`, or else from beside one that the user named.
    fn find(self, files: &mut [DatabaseFile]) -> Option<(String, Stored)> {
        let is_it = |file: &&mut DatabaseFile| file.content.as_ref().is_some_and(|(needed, _)| *needed == self);
        // A backup has a longer name.
        if let Some(file) = files.iter_mut().filter(is_it).min_by_key(|file| file.origin.file.len()) {
            return Some((file.origin.file.to_string(), file.content.take()?.1));
        }
        let beside = files.iter().filter(|file| file.is_named).find_map(|file| file.on_disk.as_ref())?;
        let path = beside.with_file_name(self.name);
        let size = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
        Some((path.to_string_lossy().into_owned(), Stored::Disk(path, size)))
    }

    fn open(self, stored: Stored) -> io::Result<Opened> {
        let file = stored.open()?;
        let (header, footer) = (file.to_vec(0, 16)?, file.to_vec(file.size().saturating_sub(8), 8)?);
        match header.strip_prefix(MAGIC).and_then(|rest| rest.strip_prefix(self.mark)) {
            Some([VERSION, _]) if footer == self.footer => Ok(file),
            Some([version, _]) if *version != VERSION => {
                Err(io::Error::other(format!("it is of format version {version}, and only {VERSION} is known")))
            }
            _ => Err(damaged(&format!("it does not start and end as a {} does", self.name))),
        }
    }
}

/// An error comes with the file that it is of.
fn database(files: &mut [DatabaseFile]) -> Result<Run, (String, io::Error)> {
    let first = files[0].origin.file.to_string();
    let mut open = |needed: Needed| {
        let lacks = || (first.clone(), io::Error::other(format!("it needs the {} of its database", needed.name)));
        let (name, stored) = needed.find(files).ok_or_else(lacks)?;
        needed.open(stored).map(|file| (name.clone(), file)).map_err(|error| (name, error))
    };
    let ((meta_name, meta), (profile_name, profiles)) = (open(META)?, open(PROFILE)?);
    let meta = meta::Meta::read(&meta).map_err(|error| (meta_name.clone(), error))?;
    let origin = Origin { file: meta_name.as_str().into(), line: 0 };
    let mut run =
        run::build(&meta, &profiles, origin, files[0].wants_samples).map_err(|it| (profile_name.clone(), it))?;
    run.add_source(&profile_name);
    Ok(run)
}

impl Piece for DatabaseFile {
    fn join(mut files: Vec<Self>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
        let level = if files.iter().any(|file| file.is_named) { Level::Error } else { Level::Warning };
        if level != Level::Error && files.iter().all(|file| file.content.is_none()) {
            return Vec::new();
        }
        let report = |(file, error): (String, io::Error)| {
            diagnostics.push(Diagnostic::new(level, format!("cannot be read: {error}")).in_file(&file));
        };
        database(&mut files).map_err(report).into_iter().collect()
    }
}
