//! Sorts a profile's global attributes into the run's size, its set-up, and what differs between repeats.

use itertools::Itertools;
use laggard_model::{Origin, Run};
use rustc_hash::FxHashMap;

use crate::fields::{base_name, integer, real};
use crate::set_up::{self, MACHINE, Meaning};

/// Caliper's own, which say how the run was measured.
const OF_THE_TOOL: [&str; 4] = ["cali.", "spot.", "mpi.", "adiak"];
/// Those that are the run's size, its program or a host.
const NO_FACTORS: &str = "threads numhosts jobsize ranks nranks n_ranks num_ranks nprocs nodes n_nodes num_nodes \
                          executable executablepath cluster machine_build";

pub fn describe(attributes: &FxHashMap<String, String>, run: &mut Run, origin: &Origin) {
    let text = |key: &str| attributes.get(key).map(String::as_str);
    let count = |key| text(key).and_then(integer::<u32>);
    (run.threads, run.nodes) = (count("threads"), count("numhosts"));
    run.case = text("executablepath").or(text("executable")).map(|path| base_name(path).to_owned());
    run.ranks = count("mpi.world.size").or(count("jobsize"));
    run.date = text("launchdate").and_then(integer).and_then(set_up::date_of_unix_time);
    set_up::factor(run, MACHINE, text("cluster").unwrap_or_default(), origin.clone());
    set_up::host(run, text("hostname").unwrap_or_default(), origin.clone());
    // LULESH states the edge of one rank's cube.
    let edge = count("problem_size").filter(|_| text("region_balance").is_some());
    run.problem_size = edge.zip(run.ranks).map(|(edge, ranks)| f64::from(edge).powi(3) * f64::from(ranks));
    for (name, value) in attributes.iter().sorted().filter(|(name, value)| is_set_up(name, value)) {
        if name != "problem_size" || run.problem_size.is_none() {
            set_up::factor(run, name, without_zero_fraction(value), origin.clone());
        }
    }
}

fn is_set_up(name: &str, value: &str) -> bool {
    let is_taken = OF_THE_TOOL.iter().any(|start| name.starts_with(start)) || NO_FACTORS.split(' ').contains(name);
    let is_path_or_list = value.starts_with(['/', '[', '{']) || value.starts_with("./") || value.starts_with("../");
    let has_fraction = real(value).is_some_and(|number| number.fract() != 0.0);
    let meaning = Meaning::of(name);
    !is_taken && !is_path_or_list && (meaning == Meaning::SetUp || meaning == Meaning::Unknown && !has_fraction)
}

/// Adiak writes every real number with six decimals.
fn without_zero_fraction(value: &str) -> &str {
    value.strip_suffix(".000000").unwrap_or(value)
}
