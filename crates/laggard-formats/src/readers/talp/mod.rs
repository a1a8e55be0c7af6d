//! The JSON and CSV that TALP, part of the DLB library, writes. Times are nanoseconds.

mod csv;
mod run;

use std::io::{self, BufRead};

use bstr::ByteSlice;
use laggard_model::Origin;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use crate::format::{Format, Reading};
use crate::sink::Sink;
use crate::{fields, limits};

pub const JSON_NAME: &str = "talp";

pub fn json() -> Format {
    Format {
    name: JSON_NAME.into(),
    title: "TALP metrics (DLB), JSON".into(),
    how: "Preload libdlb_mpi.so and set DLB_ARGS=\"--talp --talp-summary=pop-metrics:process --talp-output-file=talp.json\".".into(),
    usual_names: ["talp*.json"].map(String::from).into(),
    reading: Reading::file(
        |head| {
            head.trim_ascii_start().starts_with(b"{")
                && ["\"dlbVersion\"", "\"popMetrics\"", "\"mpiParallelEfficiency\""]
                    .iter()
                    .any(|key| head.contains_str(key))
        },
        read_json,
    ),
}
}

pub fn csv() -> Format {
    Format {
        name: "talp-csv".into(),
        title: "TALP metrics (DLB), CSV".into(),
        how: "As for JSON, with an output file that ends in .csv.".into(),
        usual_names: ["talp*.csv"].map(String::from).into(),
        reading: Reading::file(csv::recognise, csv::read),
    }
}

/// One region's numbers, over all ranks or for one.
#[derive(Default)]
struct Record(Map<String, Value>);

impl Record {
    /// A CSV file's keys have only their letters.
    fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).or_else(|| self.0.get(&fields::letters(key)))
    }

    /// The value under the first of `keys` that is there, since versions spell them differently.
    fn number(&self, keys: &[&str]) -> Option<f64> {
        let number = |value: &Value| value.as_f64().or_else(|| fields::real(value.as_str()?.trim()));
        keys.iter().find_map(|key| number(self.get(key)?))
    }

    fn seconds(&self, keys: &[&str]) -> Option<f64> {
        self.number(keys).map(|nanoseconds| nanoseconds / 1e9)
    }

    fn has_elapsed(&self) -> bool {
        self.number(&["elapsedTime"]).is_some()
    }

    /// A count, where 0 means that it does not apply.
    fn count(&self, key: &str) -> Option<u32> {
        self.number(&[key]).filter(|&count| count >= 1.0).map(|count| count as u32)
    }

    fn text(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.get(key)?.as_str())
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
    positions: FxHashMap<String, usize>,
}

impl Metrics {
    fn region(&mut self, name: &str) -> &mut Region {
        let at = *self.positions.entry(name.to_owned()).or_insert_with(|| {
            self.regions.push(Region { name: name.to_owned(), ..Region::default() });
            self.regions.len() - 1
        });
        &mut self.regions[at]
    }
}

fn read_json(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let mut file: Map<String, Value> = serde_json::from_str(&limits::read_whole(stream)?.to_str_lossy())?;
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
    if let Some(region) = metrics.regions.iter().find(|region| region.ranks.iter().any(|rank| !rank.has_elapsed())) {
        return Err(io::Error::other(format!("a rank of the region `{}` has no number for elapsedTime", region.name)));
    }
    if let Some(run) = run::build(&metrics) {
        if run.timers().iter().all(|timer| timer.max().is_none()) {
            return Err(io::Error::other("no region has a number for elapsedTime"));
        }
        sink.run(run);
    }
    Ok(())
}
