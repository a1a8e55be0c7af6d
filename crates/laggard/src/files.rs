//! Writes files safely.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use laggard_page::Chart;
use laggard_render::{figure, terminal};
use laggard_store::dataset::Dataset;

use crate::{Session, interrupt};

pub fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    out.flush()
}

/// Names from a log may hold control characters, which a terminal would obey.
pub fn to_stream(
    mut out: impl Write + IsTerminal,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if !out.is_terminal() {
        return buffered(out, write);
    }
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    let text = String::from_utf8(bytes).map_err(|_| io::Error::other("that format is binary; give a file with -o"))?;
    out.write_all(terminal::harmless(&text).as_bytes()).and_then(|()| out.flush())
}

/// Whether a path names a file that the shell has opened already, perhaps to append to it.
fn is_descriptor(path: &Path) -> bool {
    let is_of_process = path.starts_with("/proc") && path.parent().is_some_and(|parent| parent.ends_with("fd"));
    is_of_process || ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|known| path.starts_with(known))
}

fn is_same_file(input: &Path, output: &Path) -> bool {
    let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
    // By their metadata, since opening a pipe would wait for its other end.
    let identity =
        |path: &Path| path.metadata().ok().filter(fs::Metadata::is_file).map(|facts| (facts.dev(), facts.ino()));
    identity(output).is_some_and(|output| identity(input) == Some(output))
}

/// Whether a figure's file is SVG and not PNG, by its ending.
pub fn is_svg(path: &Path) -> Result<bool, String> {
    let has_ending = |ending| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(ending));
    (has_ending("svg") || has_ending("png"))
        .then(|| has_ending("svg"))
        .ok_or("the name must end in .png or .svg".into())
}

impl Session {
    /// Replaces a file only once the new one is complete, and never replaces an input.
    pub(crate) fn write_file(&self, path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if path == Path::new("-") {
            return Ok(to_stream(io::stdout().lock(), write)?);
        }
        let existing = path.metadata().ok();
        let is_in = |input: &PathBuf| {
            Dataset::is_at(input)
                && path
                    .canonicalize()
                    .ok()
                    .zip(input.canonicalize().ok())
                    .is_some_and(|(file, dataset)| file.starts_with(dataset))
        };
        if existing.is_some() && self.inputs.iter().any(|input| is_same_file(input, path) || is_in(input)) {
            bail!("{} is one of the inputs, and was left as it is", path.display());
        }
        let replace = || {
            if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) || is_descriptor(path) {
                return to_stream(fs::OpenOptions::new().append(true).open(path)?, write);
            }
            let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let permissions = existing.as_ref().map_or(fs::Permissions::from_mode(0o666), fs::Metadata::permissions);
            let directory = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let make = || tempfile::Builder::new().permissions(permissions).tempfile_in(directory);
            let file = if self.is_command { interrupt::guard(make) } else { make() }?;
            buffered(file.reopen()?, write)?;
            file.persist(&target).map(drop).map_err(|error| error.error)
        };
        replace().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Draws the charts, one below the other, if a file for them is given.
    pub(crate) fn plot(&self, file: &Option<PathBuf>, charts: impl IntoIterator<Item = Chart>) -> Result<()> {
        let Some(path) = file else { return Ok(()) };
        let mut charts = Vec::from_iter(charts);
        charts.iter_mut().for_each(|chart| self.short_names.apply_to(chart));
        let bytes = if is_svg(path).map_err(anyhow::Error::msg)? {
            figure::svg(&charts).into_bytes()
        } else {
            figure::png(&charts)?
        };
        self.write_file(path, |out| out.write_all(&bytes))
    }
}
