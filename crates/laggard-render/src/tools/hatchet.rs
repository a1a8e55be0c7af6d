//! The JSON that Hatchet's `GraphFrame.from_json` and Thicket's `Thicket.from_json` read.

use std::collections::HashMap;
use std::io::{self, Write};

use itertools::Itertools;
use laggard_model::{CallNode, CallTree};
use serde_json::{Map, Value, json};

fn frame(name: &str) -> Value {
    json!({"name": name, "type": "region"})
}

fn metrics(node: &CallNode) -> Value {
    json!({"time": node.exclusive, "time (inc)": node.seconds, "max time (inc)": node.slowest, "calls": node.calls})
}

/// One run, for `GraphFrame.from_literal`.
pub fn write_literal(out: &mut dyn Write, tree: &CallTree<'_>) -> io::Result<()> {
    let (mut children, mut roots) = (vec![Vec::new(); tree.nodes.len()], Vec::new());
    for (at, node) in tree.nodes.iter().enumerate().rev() {
        let mut literal = json!({"frame": frame(&node.name), "metrics": metrics(node)});
        if !children[at].is_empty() {
            literal["children"] = children[at].drain(..).rev().collect();
        }
        node.parent.map_or(&mut roots, |parent| &mut children[parent]).push(literal);
    }
    super::write_json(out, &roots.into_iter().rev().collect())
}

/// The union of the runs' trees, with a row for each node of each run.
pub fn write_thicket(out: &mut dyn Write, trees: &[CallTree<'_>]) -> io::Result<()> {
    let (mut graph, mut rows): (Vec<(&str, Vec<usize>)>, Vec<Value>) = (Vec::new(), Vec::new());
    let mut known = HashMap::new();
    for (profile, tree) in (1..).zip(trees) {
        let (mut ids, mut uses) = (Vec::<usize>::new(), HashMap::new());
        for node in &tree.nodes {
            let place = (node.parent.map(|parent| ids[parent]), &*node.name);
            // Names that were cut short can be alike.
            let nth: &mut usize = uses.entry(place).or_default();
            *nth += 1;
            let id = *known.entry((place, *nth)).or_insert(graph.len());
            if id == graph.len() {
                graph.push((&node.name, Vec::new()));
                place.0.into_iter().for_each(|parent| graph[parent].1.push(id));
            }
            let mut row = metrics(node);
            (row["node"], row["profile"], row["name"]) = (id.into(), profile.into(), (*node.name).into());
            rows.push(row);
            ids.push(id);
        }
    }
    let node = |(id, (name, children)): (usize, &(&str, Vec<usize>))| {
        (id.to_string(), json!({"data": frame(name), "children": children}))
    };
    let metadata = |(profile, CallTree { run, .. }): (u32, &CallTree<'_>)| {
        json!({
            "profile": profile, "run": run.label, "source": run.source(), "format": &*run.format, "case": run.case,
            "date": run.date, "ranks": run.ranks, "threads": run.threads, "nodes": run.nodes, "elapsed": run.elapsed,
        })
    };
    let file = json!({
        "graph": [Map::from_iter(graph.iter().enumerate().map(node))],
        "dataframe_indices": ["node", "profile"],
        "dataframe": rows,
        "exclusive_metrics": ["time"],
        "inclusive_metrics": ["time (inc)", "max time (inc)"],
        "profile_idx_name": "profile",
        "profile": (1..=trees.len()).collect_vec(),
        "profile_mapping": Map::from_iter((1..).zip(trees).map(|(id, tree): (u32, _)| (id.to_string(), json!(tree.run.label)))),
        "metadata": (1..).zip(trees).map(metadata).collect_vec(),
    });
    super::write_json(out, &file)
}
