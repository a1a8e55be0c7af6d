//! Where an answer goes, and in which format.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::formats::Wanted;
use crate::model::Table;
use crate::page::{Answer, Block, Chart, TimeUnit};
use crate::render::{delimited, figure, json, markdown, scripts, terminal};
use crate::store::dataset::Dataset;
use crate::store::{parquet, sql};
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use itertools::Itertools;

use crate::cli::session::Session;

/// Where there is no terminal to ask, and `COLUMNS` is not set.
const DEFAULT_WIDTH: usize = 120;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Tsv,
    Md,
    Json,
    Mpip2pop,
    Parquet,
    #[value(aliases = ["sqlite3", "db"])]
    Sqlite,
    Hatchet,
    Thicket,
    #[value(alias = "extra-p")]
    Extrap,
    Folded,
    Speedscope,
    #[value(alias = "chrome-trace")]
    Chrome,
    GithubActionBenchmark,
}

impl Format {
    pub fn holds_every_table(self) -> bool {
        matches!(self, Format::Json | Format::Sqlite)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// mpip2pop is for POP metrics, and those from hatchet on are for export [default: by the ending of --output, else
    /// table]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// Print this table alone, with every row
    #[arg(long, value_name = "NAME")]
    pub table: Option<String>,
    /// Write to a file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The unit of times for people: s, ms, min or h. CSV, TSV and JSON are always in seconds
    #[arg(long)]
    pub unit: Option<TimeUnit>,
}

impl Output {
    pub fn unit(&self) -> TimeUnit {
        self.unit.unwrap_or_default()
    }

    pub fn chosen_format(&self) -> Option<Format> {
        let name = || Some(self.output.as_ref()?.file_name()?.to_str()?.replace(".speedscope.json", ".speedscope"));
        self.format.or_else(|| Format::from_str(name()?.rsplit_once('.')?.1, true).ok())
    }

    /// The tables that will be printed, besides the default one.
    pub fn wanted(&self) -> Wanted {
        match &self.table {
            Some(name) => Wanted::Named(vec![name.clone()]),
            None if self.chosen_format().is_some_and(Format::holds_every_table) => Wanted::All,
            None => Wanted::None,
        }
    }

    /// Whether the table `name`, which is neither the default nor on the page, will be printed.
    pub fn prints(&self, name: &str) -> bool {
        self.wanted().includes(name)
    }

    pub fn print(&self, mut answer: Answer, session: &mut Session) -> Result<()> {
        session.diagnostics.append(&mut answer.diagnostics);
        answer.diagnostics.clone_from(&session.diagnostics);
        let find = |name: &str| {
            let known = || answer.tables.iter().map(|table| &table.name).join(", ");
            answer.table(name).ok_or_else(|| anyhow!("there is no table {name} here; there are: {}", known()))
        };
        let format = self.chosen_format().unwrap_or(Format::Table);
        let name = if format == Format::Mpip2pop { Some("pop") } else { self.table.as_deref() };
        let tables: Vec<&Table> = match name {
            Some(name) => vec![find(name)?],
            None => answer.tables.iter().collect(),
        };
        if session.kept.is_some() && self.output.is_none() {
            let name = name.map(str::to_owned);
            answer.tables.retain(|table| name.as_ref().is_none_or(|name| table.name == name));
            session.kept = Some(answer);
            return Ok(());
        }
        ensure!(!super::tools::is_tool(format), "that format is for `laggard export`");
        let is_binary = matches!(format, Format::Parquet | Format::Sqlite);
        ensure!(
            !is_binary || self.output.is_some() || !io::stdout().is_terminal(),
            "that format is binary; give a file with -o"
        );
        let page = || match name {
            None if !answer.page.is_empty() => answer.page.clone(),
            _ if tables[0].is_empty() => vec![Block::Table(tables[0].clone())],
            _ => vec![Block::Table(tables[0].clone().without_null_columns())],
        };
        let write = |out: &mut dyn Write| match format {
            Format::Md => markdown::write_page(out, &page(), self.unit()),
            Format::Csv => delimited::write_table(out, tables[0], b','),
            Format::Tsv => delimited::write_table(out, tables[0], b'\t'),
            Format::Json => json::write_answer(out, &answer, &tables),
            Format::Mpip2pop => scripts::write_mpip2pop(out, &pop_lines(tables[0])),
            Format::Parquet => parquet::write_table(out, tables[0]).map_err(io::Error::other),
            Format::Sqlite => sql::write_database(out, &tables).map_err(io::Error::other),
            _ => terminal::write_page(out, &page(), self.width(), self.unit()),
        };
        match &self.output {
            Some(path) if format == Format::Table => write_file(path, session, |out| {
                let mut plain = anstream::StripStream::new(Vec::new());
                write(&mut plain)?;
                out.write_all(&plain.into_inner())
            }),
            // Only the terminal format has styles, and stripping would damage names in the others.
            None if format == Format::Table => Ok(buffered(anstream::stdout().lock(), write)?),
            _ => self.write(session, write),
        }
    }

    /// To the file if one was given, else to standard output.
    pub fn write(&self, session: &Session, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match &self.output {
            Some(path) => write_file(path, session, write),
            None => Ok(buffered(io::stdout().lock(), write)?),
        }
    }

    fn width(&self) -> usize {
        let of_terminal = || terminal_size::terminal_size_of(io::stdout()).filter(|_| self.output.is_none());
        let set = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        set.or_else(|| of_terminal().map(|(width, _)| width.0.into())).unwrap_or(DEFAULT_WIDTH)
    }
}

/// `mpip2POP.py`'s layout has no place for bounds, so close ones give their middle.
fn pop_lines(pop: &Table) -> Vec<scripts::PopLine> {
    /// Bounds on the load balance that are further apart than this give no figure.
    const WIDEST_BOUNDS: f64 = 0.05;
    let line = |row| {
        let get = |name| pop.cell(name, row).real();
        let is_close = get("lb_high").zip(get("lb_low")).is_some_and(|(high, low)| high - low <= WIDEST_BOUNDS);
        let middle = || Some(get("ce_low")?.midpoint(get("ce_high")?) * get("elapsed")?).filter(|_| is_close);
        let useful_max = get("useful_max").or_else(middle);
        let over = |a: Option<f64>, b: Option<f64>| Some(a? / b?);
        scripts::PopLine {
            ranks: pop.cell("ranks", row).integer(),
            elapsed: get("elapsed"),
            useful_mean: get("useful_mean"),
            useful_max,
            // A lone run is its own reference.
            global: get("ge").or(get("pe")),
            parallel: get("pe"),
            load_balance: over(get("useful_mean"), useful_max),
            communication: over(useful_max, get("elapsed")),
            computation: get("cscal").or(Some(1.0)),
        }
    };
    (0..pop.len()).map(line).collect()
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    out.flush()
}

/// Replaces a file only once the new one is complete, and never replaces an input.
pub fn write_file(path: &Path, session: &Session, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let existing = path.metadata().ok();
    let is_in = |input: &PathBuf| {
        Dataset::is_at(input)
            && path
                .canonicalize()
                .ok()
                .zip(input.canonicalize().ok())
                .is_some_and(|(file, dataset)| file.starts_with(dataset))
    };
    if existing.is_some()
        && session.inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false) || is_in(input))
    {
        bail!("{} is one of the inputs, and was left as it is", path.display());
    }
    let replace = || {
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return buffered(fs::OpenOptions::new().write(true).open(path)?, write);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let permissions = existing.as_ref().map_or(fs::Permissions::from_mode(0o666), fs::Metadata::permissions);
        let directory = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = tempfile::Builder::new().permissions(permissions).tempfile_in(directory)?;
        buffered(file.reopen()?, write)?;
        file.persist(&target).map(drop).map_err(|error| error.error)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// For `--plot`: refuses an ending that names no figure format before any work is done.
pub fn figure_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    if has_ending(&path, "png") || has_ending(&path, "svg") {
        Ok(path)
    } else {
        Err("the name must end in .png or .svg".to_owned())
    }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(ending))
}

pub fn write_figure(path: &Path, charts: &[Chart], session: &Session) -> Result<()> {
    let bytes = if has_ending(path, "svg") { figure::svg(charts).into_bytes() } else { figure::png(charts)? };
    write_file(path, session, |out| out.write_all(&bytes))
}
