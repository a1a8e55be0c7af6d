//! The `json-split` form, which Hatchet reads.

use std::io::{self, BufRead};

use bstr::ByteSlice;
use itertools::Itertools;
use laggard_model::Name;
use serde_json::Value;

use super::records::{CaliperProfile, Metric, Record};
use crate::format::{Format, Reading};
use crate::limits::{self, MOST_DEPTH};
use crate::sink::Sink;

pub fn format() -> Format {
    Format {
        name: "caliper-json".into(),
        title: "Caliper's json-split profiles".into(),
        how: "Run with CALI_CONFIG=hatchet-region-profile,output.format=json-split.".into(),
        usual_names: Vec::new(),
        reading: Reading::file(recognise, read),
    }
}

/// Regions, or else sampled call stacks.
const PATH_COLUMNS: [&str; 2] = ["path", "source.function#callpath.address"];

fn recognise(head: &[u8]) -> bool {
    let start = head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(10).collect_vec();
    start == br#"{"data":[["# || start.starts_with(b"{") && head.contains_str("\"column_metadata\"")
}

fn read(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let json: Value = serde_json::from_str(&limits::read_whole(stream)?.to_str_lossy())?;
    let list = |key| json[key].as_array().map_or(&[][..], Vec::as_slice);
    let (columns, nodes) = (list("columns"), list("nodes"));
    let Some(path) = PATH_COLUMNS.iter().find_map(|name| columns.iter().position(|column| column == name)) else {
        return Ok(());
    };
    let described = columns.iter().zip(list("column_metadata"));
    let metrics = described.map(|(name, about)| Metric::of(name.as_str()?, about["attribute.unit"].as_str()));
    let metrics = metrics.collect_vec();
    let node = |index: &Value| nodes.get(usize::try_from(index.as_u64()?).ok()?);
    let record = |row: &Value| {
        // The limit ends a cycle of parents.
        let chain = std::iter::successors(node(&row[path]), |inner| node(&inner["parent"])).take(MOST_DEPTH + 1);
        let mut path = chain.map(|node| Name::from(node["label"].as_str().unwrap_or_default())).collect_vec();
        if path.len() > MOST_DEPTH {
            return Err(limits::too_deep());
        }
        path.reverse();
        let cells = metrics.iter().zip(row.as_array().into_iter().flatten()).zip(list("column_metadata"));
        let values = cells.filter_map(|((metric, cell), about)| {
            let labelled = || node(cell)?["label"].as_f64().or_else(|| node(cell)?["label"].as_str()?.parse().ok());
            metric.zip(if about["is_value"] == false { labelled() } else { cell.as_f64() })
        });
        Ok(Record { path, values: values.collect(), line: 1 })
    };
    let metadata = json.as_object().into_iter().flatten().filter(|(_, value)| !value.is_array());
    let metadata = metadata.map(|(key, value)| (key.clone(), value.as_str().map_or(value.to_string(), str::to_owned)));
    let records = list("data").iter().map(record).try_collect()?;
    CaliperProfile { records, metadata: metadata.collect(), is_whole: true }.deliver(sink);
    Ok(())
}
