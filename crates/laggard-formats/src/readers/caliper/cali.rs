//! The `.cali` stream: a tree of nodes, and records that point into it.

use std::io::{self, BufRead};

use bstr::ByteSlice;
use laggard_model::Name;
use rustc_hash::FxHashMap;

use super::records::{CaliperProfile, Metric, Record};
use crate::fields::{integer, real};
use crate::format::{Format, Reading};
use crate::input::{Block, for_each_block};
use crate::limits::{self, MOST_DEPTH};
use crate::sink::Sink;

pub const FORMAT_NAME: &str = "caliper";

pub fn format() -> Format {
    Format {
        name: FORMAT_NAME.into(),
        title: "Caliper's .cali files".into(),
        how: "Run with CALI_CONFIG=spot.".into(),
        usual_names: ["*.cali"].map(String::from).into(),
        reading: Reading::file(|head| head.starts_with(b"__rec="), read),
    }
}

/// Built-in attributes.
const NAME: u64 = 8;
const PROPERTIES: u64 = 10;
/// The property of attributes whose values make up the region path.
const NESTED: u64 = 256;

struct ContextNode {
    attribute: u64,
    data: Name,
    /// An earlier node's position, so there is no cycle.
    parent: Option<usize>,
    /// How many regions its chain holds.
    depth: usize,
}

struct Attribute {
    name: Name,
    is_nested: bool,
    metric: Option<Metric>,
}

#[derive(Default)]
struct Stream {
    nodes: Vec<ContextNode>,
    positions: FxHashMap<u64, usize>,
    attributes: FxHashMap<u64, Attribute>,
    is_too_deep: bool,
}

/// Each field's key and values.
fn split(line: &str) -> Vec<Vec<String>> {
    let (mut fields, mut field, mut value) = (Vec::new(), Vec::new(), String::new());
    let mut characters = line.chars().chain([',']);
    while let Some(character) = characters.next() {
        match character {
            '\\' => value.extend(characters.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped })),
            '=' | ',' => field.push(std::mem::take(&mut value)),
            _ => value.push(character),
        }
        if character == ',' {
            fields.push(std::mem::take(&mut field));
        }
    }
    fields
}

fn read(input: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let mut profile = CaliperProfile { records: Vec::new(), metadata: FxHashMap::default(), is_whole: false };
    let (mut stream, mut number, mut lost_lines) = (Stream::default(), 0, false);
    let result = for_each_block(input, |block| {
        let Block::Lines(lines) = block else {
            (number, lost_lines) = (number + 1, true);
            return sink.long_line(number);
        };
        for line in lines.lines_with_terminator() {
            number += 1;
            let text = line.to_str_lossy();
            // The metadata comes last; any other line without an ending is cut.
            let is_cut = !text.ends_with('\n') && !text.starts_with("__rec=globals");
            let text = text.trim_ascii();
            if stream.is_too_deep || text.is_empty() {
            } else if is_cut || stream.record(&split(text), number, &mut profile).is_none() {
                sink.bad_row(number, "Caliper stream");
                lost_lines = true;
            }
        }
    });
    if stream.is_too_deep {
        return Err(limits::too_deep());
    }
    profile.is_whole &= !lost_lines && result.is_ok();
    profile.deliver(sink);
    result
}

impl Stream {
    /// A node and those above it, innermost first.
    fn chain(&self, position: Option<usize>) -> impl Iterator<Item = &ContextNode> {
        std::iter::successors(position.map(|at| &self.nodes[at]), |node| node.parent.map(|at| &self.nodes[at]))
    }

    fn record(&mut self, fields: &[Vec<String>], line: u64, profile: &mut CaliperProfile) -> Option<()> {
        let values = |key| fields.iter().find(|field| field[0] == key).map_or(&[][..], |field| &field[1..]);
        let id = |key| integer::<u64>(values(key).first()?);
        let kind = values("__rec").first()?;
        if kind == "node" {
            let parent = id("parent").and_then(|parent| self.positions.get(&parent)).copied();
            let data = values("data").first().map(Name::from).unwrap_or_default();
            let attribute = id("attr")?;
            let is_region = self.attributes.get(&attribute).is_some_and(|attribute| attribute.is_nested);
            let depth = parent.map_or(0, |parent| self.nodes[parent].depth) + usize::from(is_region);
            self.is_too_deep |= depth > MOST_DEPTH;
            self.add_node(id("id")?, ContextNode { attribute, data, parent, depth });
            return Some(());
        }
        let mut entries: Vec<(u64, &str)> = Vec::new();
        for reference in values("ref") {
            let (start, position) = (entries.len(), *self.positions.get(&integer(reference)?)?);
            entries.extend(self.chain(Some(position)).map(|node| (node.attribute, &*node.data)));
            entries[start..].reverse();
        }
        for (attribute, data) in values("attr").iter().zip(values("data")) {
            entries.push((integer(attribute)?, data));
        }
        let entries = entries.into_iter().filter_map(|(id, data)| Some((self.attributes.get(&id)?, data)));
        if kind == "globals" {
            profile.metadata.extend(entries.map(|(attribute, data)| (attribute.name.to_string(), data.to_owned())));
            profile.is_whole = true;
        } else if !entries.clone().any(|(attribute, data)| attribute.name == "spot.channel" && data != "regionprofile")
        {
            let path = entries.clone().filter(|(attribute, _)| attribute.is_nested).map(|(_, name)| name.into());
            let values = entries.filter_map(|(attribute, data)| attribute.metric.zip(real(data)));
            profile.records.push(Record { path: path.collect(), values: values.collect(), line });
        }
        Some(())
    }

    fn add_node(&mut self, id: u64, node: ContextNode) {
        if node.attribute == NAME {
            let above = || self.chain(node.parent);
            let properties = above().find(|above| above.attribute == PROPERTIES).and_then(|p| integer::<u64>(&p.data));
            let is_unit =
                |node: &&ContextNode| self.attributes.get(&node.attribute).is_some_and(|a| a.name == "attribute.unit");
            let metric = Metric::of(&node.data, above().find(is_unit).map(|unit| &*unit.data));
            let is_nested = properties.is_some_and(|properties| properties & NESTED != 0);
            self.attributes.insert(id, Attribute { name: node.data.clone(), is_nested, metric });
        }
        self.positions.insert(id, self.nodes.len());
        self.nodes.push(node);
    }
}
