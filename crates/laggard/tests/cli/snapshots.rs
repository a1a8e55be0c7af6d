//! The page and the JSON of every command. `cargo insta review` accepts a change that is meant.

use serde_json::Value;

use crate::support::*;

const NP2: &str = "fixtures/gptl/perfmod-np2";
const SLOWER: &str = "fixtures/gptl/perfmod-np2-radiation-1.5x";
const LONGER: &str = "fixtures/gptl/perfmod-np2-20steps";
const STRAGGLER: &str = "fixtures/darshan/halo-np4-slow-rank2.darshan";
/// Of each table, to keep the snapshots small enough to review.
const ROWS_KEPT: usize = 5;

const COMMANDS: [(&str, &[&str]); 33] = [
    ("bare_mixed", &["examples"]),
    ("survey", &["survey", "examples/two-compilers.csv"]),
    ("compare", &["compare", "examples/two-compilers.csv"]),
    ("show_oops", &["show", "examples/jedi/run_80.40t8n_16p"]),
    ("show_mpip", &["show", "examples/mpip-strong/planted.16.23736.2.mpiP"]),
    ("show_gptl", &["show", "fixtures/gptl/perfmod-np4"]),
    ("show_esmf", &["show", "fixtures/esmf/np4"]),
    ("show_gromacs", &["show", "fixtures/gromacs/np16.log"]),
    ("show_darshan", &["show", STRAGGLER]),
    ("scale_oops", &["scale", "examples/jedi"]),
    ("scale_study", &["scale", "examples/jedi", "--study", "jedi"]),
    ("scale_mpip", &["scale", "examples/mpip-strong"]),
    ("scale_gromacs", &["scale", "fixtures/gromacs"]),
    ("pop_mpip", &["pop", "examples/mpip-strong"]),
    ("pop_talp", &["pop", "fixtures/talp/strong"]),
    ("diff_slower", &["diff", NP2, SLOWER]),
    ("diff_longer", &["diff", NP2, LONGER]),
    ("diff_petsc", &["diff", "fixtures/petsc/old.log", "fixtures/petsc/new.log"]),
    ("check_slower", &["check", SLOWER, "--baseline", NP2, "--tolerance", "1%"]),
    ("check_same", &["check", LONGER, "--baseline", NP2]),
    ("trend_short", &["trend", NP2, SLOWER, LONGER]),
    ("trend_joined", &["trend", "examples/jedi", "--one-series"]),
    ("predict_oops", &["predict", "examples/jedi", "--deadline", "10min"]),
    ("predict_mpip", &["predict", "examples/mpip-strong"]),
    ("ranks_darshan", &["ranks", STRAGGLER]),
    ("ranks_mpip", &["ranks", "examples/mpip-strong/planted.16.23736.2.mpiP"]),
    ("ranks_summary", &["ranks", "fixtures/esmf/np4/ESMF_Profile.summary"]),
    ("io_one", &["io", STRAGGLER]),
    ("io_many", &["io", "fixtures/darshan/strong"]),
    ("phases", &["phases", "fixtures/timestamps/solver"]),
    ("export", &["export", NP2, "--table", "timers"]),
    ("sql", &["sql", "SELECT ranks, median(max) AS time FROM timers GROUP BY ranks", "examples/jedi"]),
    ("formats", &["formats"]),
];

/// To nine digits, since the last ones depend on the order of sums.
fn rounded(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            format!("{:.8e}", number.as_f64().unwrap()).parse::<f64>().unwrap().into()
        }
        Value::Object(cells) => cells.iter().map(|(name, cell)| (name.clone(), rounded(cell))).collect(),
        other => other.clone(),
    }
}

fn outline(answer: &Value) -> String {
    let tables = answer["tables"].as_object().unwrap().iter().map(|(name, rows)| (name.as_str(), rows));
    let lists = tables.chain(["findings", "diagnostics"].map(|name| (name, &answer[name])));
    let list = |(name, rows): (&str, &Value)| {
        let rows = rows.as_array().unwrap();
        let first: String = rows.iter().take(ROWS_KEPT).map(|row| format!("  {}\n", rounded(row))).collect();
        format!("{name}: {}\n{first}", rows.len())
    };
    lists.map(list).collect()
}

#[test]
fn pages_and_json() {
    for (name, arguments) in COMMANDS {
        let page = laggard(&[arguments, &["--format", "table"]].concat());
        insta::assert_snapshot!(format!("{name}_page"), format!("{}{}exit {}", page.stdout, page.stderr, page.status));
        insta::assert_snapshot!(format!("{name}_json"), outline(&json(arguments)));
    }
}

#[test]
fn the_words_of_a_report() {
    for (name, arguments) in [("series", &["examples/mpip-strong"][..]), ("baseline", &[SLOWER, "--baseline", NP2])] {
        let report = crate::report::Report::of(arguments);
        insta::assert_snapshot!(format!("report_{name}"), report.prose(0).join("\n"));
    }
}
