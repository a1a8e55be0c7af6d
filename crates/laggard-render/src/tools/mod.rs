//! The input formats of other tools.

pub mod flame;
pub mod hatchet;
pub mod series;
pub mod trace;

use std::io::{self, Write};

use laggard_model::CallTree;

fn write_json(out: &mut dyn Write, value: &serde_json::Value) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Each node's names from its root, made safe by `name` and joined by `separator`.
fn paths(tree: &CallTree<'_>, separator: &str, name: impl Fn(&str) -> String) -> Vec<String> {
    let mut paths: Vec<String> = Vec::with_capacity(tree.nodes.len());
    for node in &tree.nodes {
        let own = name(&node.name);
        let path = node.parent.map_or_else(|| own.clone(), |parent| format!("{}{separator}{own}", paths[parent]));
        paths.push(path);
    }
    paths
}
