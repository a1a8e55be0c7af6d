//! The JSON and CSV that TALP, part of the DLB library, writes. Times are nanoseconds.

mod run;

use std::io::{self, BufRead};

use bstr::ByteSlice;
use laggard_model::{Diagnostic, Origin, Run};
use serde_json::{Map, Value};

use crate::format::{Format, Reading};
use crate::sink::{Piece, Sink};

pub const JSON: Format = Format {
    name: "talp",
    title: "TALP metrics (DLB), JSON",
    how: "Preload libdlb_mpi.so and set DLB_ARGS=\"--talp --talp-summary=pop-metrics:process --talp-output-file=talp.json\".",
    usual_names: &["talp*.json"],
    reading: Reading::File {
        recognise: |head| {
            head.trim_ascii_start().starts_with(b"{")
                && ["\"dlbVersion\"", "\"popMetrics\"", "\"mpiParallelEfficiency\""]
                    .iter()
                    .any(|key| head.contains_str(key))
        },
        read: read_json,
    },
};

pub const CSV: Format = Format {
    name: "talp-csv",
    title: "TALP metrics (DLB), CSV",
    how: "As for JSON, with an output file that ends in .csv.",
    usual_names: &["talp*.csv"],
    reading: Reading::File {
        recognise: |head| {
            let header = ByteSlice::lines(head).next().unwrap_or_default();
            ["elapsedTime", "usefulTime", "mpiTime"].iter().all(|column| header.contains_str(column))
                && !header.contains(&b'{')
        },
        read: read_csv,
    },
};

/// One region's numbers, over all ranks or for one.
#[derive(Default)]
struct Record(Map<String, Value>);

impl Record {
    /// The value under the first of `keys` that is there, since versions spell them differently.
    fn number(&self, keys: &[&str]) -> Option<f64> {
        keys.iter().find_map(|key| self.0.get(*key)?.as_f64())
    }

    fn seconds(&self, keys: &[&str]) -> Option<f64> {
        self.number(keys).map(|nanoseconds| nanoseconds / 1e9)
    }

    /// A count, where 0 means that it does not apply.
    fn count(&self, key: &str) -> Option<u32> {
        self.number(&[key]).filter(|&count| count >= 1.0).map(|count| count as u32)
    }

    fn text(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.0.get(*key)?.as_str())
    }
}

impl From<Value> for Record {
    fn from(value: Value) -> Self {
        if let Value::Object(fields) = value { Record(fields) } else { Record::default() }
    }
}

#[derive(Default)]
struct Region {
    name: String,
    overall: Option<Record>,
    ranks: Vec<Record>,
}

#[derive(Default)]
struct Metrics {
    origin: Origin,
    date: Option<String>,
    version: Option<String>,
    regions: Vec<Region>,
    lost_rows: bool,
}

impl Metrics {
    fn region(&mut self, name: &str) -> &mut Region {
        let at = self.regions.iter().position(|region| region.name == name).unwrap_or_else(|| {
            self.regions.push(Region { name: name.to_owned(), ..Region::default() });
            self.regions.len() - 1
        });
        &mut self.regions[at]
    }
}

fn read_json(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let mut file: Map<String, Value> = serde_json::from_reader(stream)?;
    let mut take = |key: &str| file.remove(key).unwrap_or_default();
    let records =
        |value: Value| if let Value::Array(items) = value { items } else { Vec::new() }.into_iter().map(Record::from);
    let mut metrics = Metrics { origin: sink.origin(1), ..Metrics::default() };
    metrics.date = take("timestamp").as_str().map(str::to_owned);
    metrics.version = take("dlbVersion").as_str().map(str::to_owned);
    for (name, record) in Record::from(take("Application")).0 {
        metrics.region(&name).overall = Some(record.into());
    }
    for (name, ranks) in Record::from(take("Process")).0 {
        metrics.region(&name).ranks.extend(records(ranks));
    }
    // Up to 3.5a, regions are lists of records that carry their own name.
    for mut record in records(take("popMetrics")).chain(records(take("popRaw"))).chain(records(take("region"))) {
        let region = metrics.region(record.text(&["name"]).unwrap_or_default());
        match record.0.remove("process") {
            Some(ranks) => region.ranks.extend(records(ranks)),
            None => region.overall.get_or_insert_default().0.extend(record.0),
        }
    }
    if let Some(run) = run::build(&metrics) {
        sink.run(run);
    }
    Ok(())
}

/// The runs in one of the two CSV files that TALP appends to.
struct CsvFile(Vec<Metrics>);

fn read_csv(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(stream);
    let header = reader.headers()?.clone();
    let mut runs: Vec<Metrics> = Vec::new();
    for row in reader.records() {
        let row = row?;
        let line = row.position().map_or(0, csv::Position::line);
        if row.len() != header.len() {
            sink.bad_row(line, "TALP table");
            runs.last_mut().into_iter().for_each(|run| run.lost_rows = true);
            continue;
        }
        let value = |text: &str| crate::fields::real(text).map_or_else(|| text.into(), Value::from);
        let record = Record(header.iter().zip(&row).map(|(key, text)| (key.to_owned(), value(text))).collect());
        let (name, rank) = (&row[0], record.number(&["Rank"]));
        // A run ends where a region, or a region's rank, comes round again.
        let repeats =
            |region: &Region| rank.is_none() || region.ranks.last().is_some_and(|r| r.number(&["Rank"]) >= rank);
        if runs.last_mut().is_none_or(|run| run.regions.iter().any(|region| region.name == name && repeats(region))) {
            runs.push(Metrics { origin: sink.origin(line), ..Metrics::default() });
        }
        if let Some(region) = runs.last_mut().map(|run| run.region(name)) {
            if rank.is_some() { region.ranks.push(record) } else { region.overall = Some(record) }
        }
    }
    let job = sink.plain_file().trim_end_matches("-pop.csv").trim_end_matches("-process.csv").to_owned();
    sink.piece(job, CsvFile(runs));
    Ok(())
}

impl Piece for CsvFile {
    fn join(mut files: Vec<Self>, _: &mut Vec<Diagnostic>) -> Vec<Run> {
        let mut per_rank_source = None;
        if let [overall, per_rank] = &mut files[..]
            && overall.0.len() == per_rank.0.len()
        {
            for (run, more) in overall.0.iter_mut().zip(per_rank.0.drain(..)) {
                more.regions.into_iter().for_each(|region| run.region(&region.name).ranks = region.ranks);
                run.lost_rows |= more.lost_rows;
                per_rank_source = Some(more.origin.file);
            }
        }
        let mut runs: Vec<Run> = files.iter().flat_map(|file| &file.0).filter_map(run::build).collect();
        if let Some(source) = per_rank_source {
            runs.iter_mut().for_each(|run| run.add_source(&source));
        }
        runs
    }
}
