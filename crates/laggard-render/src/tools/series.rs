//! Times over several runs: for Extra-P, and for github-action-benchmark.

use std::io::{self, Write};

use itertools::Itertools;
use laggard_model::{CallTree, Part, statistics};
use serde_json::json;

/// Extra-P's JSON Lines. It refuses a file in which any timer lacks a size, so those are left out
/// and counted. Every run must state its ranks.
pub fn write_extrap(out: &mut dyn Write, trees: &[CallTree<'_>]) -> io::Result<usize> {
    let measurements = trees.iter().flat_map(|tree| {
        let paths = super::paths(tree, "->", |name| name.replace("->", "→"));
        let named = paths.into_iter().zip(&tree.nodes).unique_by(|(path, _)| path.clone());
        named.filter_map(|(path, node)| Some((path, (tree.run.ranks?, node.slowest?))))
    });
    let sizes = trees.iter().map(|tree| tree.run.ranks).unique().count();
    let mut left_out = 0;
    for (path, measured) in measurements.into_group_map().into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let points = measured.into_iter().into_group_map().into_iter().sorted_by_key(|(ranks, _)| *ranks).collect_vec();
        if points.len() < sizes {
            left_out += 1;
            continue;
        }
        for (ranks, times) in points {
            // Extra-P's default terms all grow, so strong scaling has to be modelled as cost.
            let costs = times.iter().map(|time| time * f64::from(ranks)).collect_vec();
            for (metric, value) in [("time", times), ("time x ranks", costs)] {
                super::write_json(
                    out,
                    &json!({"params": {"p": ranks}, "callpath": path, "metric": metric, "value": value}),
                )?;
            }
        }
    }
    Ok(left_out)
}

/// For `customSmallerIsBetter`, which matches names between commits. So a name holds the run's
/// size and not its label, and repeats give their median.
pub fn write_github_benchmark(out: &mut dyn Write, trees: &[CallTree<'_>]) -> io::Result<()> {
    let times = trees.iter().flat_map(|tree| {
        let run = [tree.run.case.clone(), tree.run.ranks.map(|ranks| format!("{ranks} ranks"))].into_iter().flatten();
        let start: String = run.map(|part| part + "/").collect();
        let named = super::paths(tree, Part::PATH_SEPARATOR, str::to_owned).into_iter().zip(&tree.nodes);
        named
            .unique_by(|(path, _)| path.clone())
            .filter_map(move |(path, node)| Some((format!("{start}{path}"), node.slowest?)))
    });
    let entry = |(name, times): (String, Vec<f64>)| {
        let mut entry = json!({"name": name, "unit": "s", "value": statistics::median(times.iter().copied())});
        if let Some(range) = statistics::range(times.iter().copied()).filter(|_| times.len() > 1) {
            entry["range"] = format!("± {}", (range.high - range.low) / 2.0).into();
            entry["extra"] = format!("median of {} runs", times.len()).into();
        }
        entry
    };
    super::write_json(out, &times.into_group_map().into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(entry).collect())
}
