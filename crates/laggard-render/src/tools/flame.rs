//! Flame graphs: folded stacks and speedscope. Both weigh a node by its exclusive time.

use std::io::{self, Write};

use itertools::Itertools;
use laggard_model::CallTree;
use serde_json::json;

/// The format has no escapes, and its readers take a number at the end of a name for a weight.
fn folded_name(name: &str) -> String {
    let name = name.replace(';', ",").replace(char::is_control, " ");
    match name.trim_end().rsplit_once(' ') {
        Some((start, last)) if last.parse::<f64>().is_ok() => format!("{start}_{last}"),
        _ => name.trim_end().to_owned(),
    }
}

/// In microseconds. Several runs each get a root of their own.
pub fn write_folded(out: &mut dyn Write, trees: &[CallTree<'_>]) -> io::Result<()> {
    for tree in trees {
        let root = if trees.len() > 1 { folded_name(&tree.run.label) + ";" } else { String::new() };
        for (node, path) in tree.nodes.iter().zip(super::paths(tree, ";", folded_name)) {
            writeln!(out, "{root}{path} {:.0}", 1e6 * node.exclusive.unwrap_or(0.0))?;
        }
    }
    Ok(())
}

/// A profile for each run.
pub fn write_speedscope(out: &mut dyn Write, trees: &[CallTree<'_>]) -> io::Result<()> {
    let frames = trees.iter().flat_map(|tree| &tree.nodes).map(|node| &*node.name).sorted().dedup().collect_vec();
    let profile = |tree: &CallTree<'_>| {
        let mut stacks: Vec<Vec<usize>> = Vec::new();
        for node in &tree.nodes {
            let outer = node.parent.map_or(&[][..], |parent| &stacks[parent]);
            stacks.push([outer, &[frames.partition_point(|name| *name < &*node.name)]].concat());
        }
        let weights = tree.nodes.iter().map(|node| node.exclusive.unwrap_or(0.0)).collect_vec();
        json!({
            "type": "sampled", "name": tree.run.label, "unit": "seconds",
            "startValue": 0, "endValue": weights.iter().sum::<f64>(), "samples": stacks, "weights": weights,
        })
    };
    let file = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "name": trees.first().map(|tree| &tree.run.label),
        "shared": {"frames": frames.iter().map(|name| json!({"name": name})).collect_vec()},
        "profiles": trees.iter().map(profile).collect_vec(),
    });
    super::write_json(out, &file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_pass_for_separators_or_weights() {
        assert_eq!(["stage 2", "a;b\nc", "two words"].map(folded_name), ["stage_2", "a,b c", "two words"]);
    }
}
