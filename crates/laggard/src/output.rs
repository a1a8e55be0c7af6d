//! Where an answer goes, and in which format.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use itertools::Itertools;
use laggard_formats::Wanted;
use laggard_model::Table;
use laggard_page::{Answer, Block, TimeUnit};
use laggard_render::{delimited, json, markdown, terminal};
use laggard_store::{parquet, sql};

use crate::Session;
use crate::files::{buffered, to_stream};

/// Where there is no terminal to ask, and `COLUMNS` is not set.
const DEFAULT_WIDTH: usize = 120;

/// A format to write in. `Mpip2pop` is for POP metrics, and those from `Hatchet` on are for [`Session::export`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[expect(missing_docs, reason = "a variant's doc would turn the one-line list in --help into a long one")]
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
    /// The format that `--format` calls so.
    pub fn named(name: &str) -> Result<Self, String> {
        Self::from_str(name, true)
    }

    pub(crate) fn delimiter(self) -> Option<u8> {
        match self {
            Format::Csv => Some(b','),
            Format::Tsv => Some(b'\t'),
            _ => None,
        }
    }

    pub(crate) fn is_of_tool(self) -> bool {
        use Format::{Chrome, Extrap, Folded, GithubActionBenchmark, Hatchet, Speedscope, Thicket};
        matches!(self, Hatchet | Thicket | Extrap | Folded | Speedscope | Chrome | GithubActionBenchmark)
    }
}

/// Where an answer goes, and in which format.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// What to write. By default it goes by the ending of --output, else table. mpip2pop is for POP metrics, and those
    /// from hatchet on are for export
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// Print this table alone, with every row
    #[arg(long, value_name = "NAME")]
    pub table: Option<String>,
    /// Write to a file instead of standard output, which is -
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The unit of times for people: s, ms, min or h. CSV, TSV and JSON are always in seconds
    #[arg(long)]
    pub unit: Option<TimeUnit>,
    /// Show each finding's rule, its numbers with their files and lines, and how its bound was formed
    #[arg(long)]
    pub explain: bool,
}

impl Output {
    pub(crate) fn chosen_format(&self) -> Option<Format> {
        let name = || Some(self.file.as_ref()?.file_name()?.to_str()?.replace(".speedscope.json", ".speedscope"));
        self.format.or_else(|| Format::named(name()?.rsplit_once('.')?.1).ok())
    }

    fn width(&self) -> usize {
        let of_terminal = || terminal_size::terminal_size_of(io::stdout()).filter(|_| self.file.is_none());
        let set = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        set.or_else(|| of_terminal().map(|(width, _)| width.0.into())).unwrap_or(DEFAULT_WIDTH)
    }
}

impl Session {
    fn writes(&self) -> bool {
        self.is_command || self.output.file.is_some()
    }

    /// The tables that will be used, besides the default one.
    pub(crate) fn wanted(&self) -> Wanted {
        match (&self.output.table, self.output.chosen_format()) {
            (Some(name), _) => Wanted::Named(vec![name.clone()]),
            (None, Some(Format::Json | Format::Sqlite)) => Wanted::All,
            (None, _) if self.writes() => Wanted::None,
            (None, _) => Wanted::All,
        }
    }

    /// Leaves the table that was asked for, adds the diagnostics, and writes the answer if it is to go anywhere.
    pub(crate) fn deliver(&mut self, mut answer: Answer) -> Result<Answer> {
        answer.diagnostics.clone_from(&self.diagnostics);
        if self.output.explain {
            laggard_present::explain_all(&mut answer, self.style(None));
        }
        self.short_names.apply(&mut answer.page);
        if let Some(name) = &self.output.table {
            let known = answer.tables.iter().map(|table| &table.name).join(", ");
            answer.tables.retain(|table| table.name == name);
            ensure!(!answer.tables.is_empty(), "there is no table {name} here; there are: {known}");
        }
        self.print_caveats();
        if self.writes() {
            self.print(&answer)?;
        }
        Ok(answer)
    }

    /// A caveat comes before what rests on it. Errors come last, where they are seen.
    pub(crate) fn print_caveats(&mut self) {
        if self.is_command {
            crate::messages::print(
                self.diagnostics[self.printed..].iter().filter(|said| said.level != laggard_model::Level::Error),
            );
            self.printed = self.diagnostics.len();
        }
    }

    fn print(&self, answer: &Answer) -> Result<()> {
        let (format, unit) = (self.output.chosen_format().unwrap_or(Format::Table), self.style(None).unit);
        ensure!(!format.is_of_tool(), "that format is for `laggard export`");
        ensure!(format != Format::Mpip2pop, "that format is for `laggard pop`, and there are no POP metrics here");
        let tables: Vec<&Table> = answer.tables.iter().collect();
        let page = || match self.output.table {
            None if !answer.page.is_empty() => answer.page.clone(),
            _ if tables[0].is_empty() => vec![Block::Table(tables[0].clone())],
            _ => vec![Block::Table(tables[0].clone().without_null_columns())],
        };
        let write = |out: &mut dyn Write| match format {
            Format::Md => markdown::write_page(out, &page(), unit),
            _ if let Some(delimiter) = format.delimiter() => delimited::write_table(out, tables[0], delimiter),
            Format::Json => json::write_answer(out, answer, &tables),
            Format::Parquet => parquet::write_table(out, tables[0]).map_err(io::Error::other),
            Format::Sqlite => sql::write_database(out, &tables).map_err(io::Error::other),
            _ => terminal::write_page(out, &page(), self.output.width(), unit),
        };
        match &self.output.file {
            Some(path) if format == Format::Table => self.write_file(path, |out| {
                let mut plain = anstream::StripStream::new(Vec::new());
                write(&mut plain)?;
                out.write_all(&plain.into_inner())
            }),
            // Only the terminal format has styles, and stripping would damage names in the others.
            None if format == Format::Table => Ok(buffered(anstream::stdout().lock(), write)?),
            _ => self.write(write),
        }
    }

    /// To the output file, or for the command, to standard output if there is none.
    pub(crate) fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match &self.output.file {
            Some(path) => self.write_file(path, write),
            None if self.is_command => Ok(to_stream(io::stdout().lock(), write)?),
            None => bail!("that is written to a file; give output too"),
        }
    }
}
