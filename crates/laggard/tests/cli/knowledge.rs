//! Users' own knowledge, and that what rules say of timers is never frozen into stored data.

use laggard::knowledge::Knowledge;
use laggard::model::{Kind, Phase, Run};

use crate::findings::{findings, kinds};
use crate::support::*;

fn labels(runs: &[Run]) -> Vec<(&str, Kind, Option<Phase>)> {
    let timers = runs.iter().flat_map(|run| &run.parts).flat_map(|part| &part.timers);
    timers.map(|timer| (&*timer.name, timer.kind, timer.phase)).collect()
}

fn under_other_rules(mut runs: Vec<Run>) -> Vec<Run> {
    let mut rules = Knowledge::default();
    rules.add("other.toml", "[[rule]]\nnames = ['*a*']\nkind = 'overhead'", &|_| true).unwrap();
    runs.iter_mut().for_each(|run| rules.apply(run));
    runs
}

#[test]
fn stored_runs_follow_other_rules_as_their_originals_do() {
    for input in ["fixtures/icon", "fixtures/timestamps/eventselection"] {
        let originals = laggard::read(&[root().join(input)]).runs;
        let expected = under_other_rules(originals.clone());
        assert_ne!(labels(&originals), labels(&expected));
        let scratch = Scratch::new();
        for (flag, name) in [("-o", "runs.csv"), ("-o", "runs.json"), ("--dataset", "dataset")] {
            assert_eq!(laggard(&["export", input, flag, &scratch.path(name)]).status, 0);
            let stored = laggard::read(&[scratch.path(name).into()]).runs;
            assert_eq!(labels(&stored), labels(&originals), "{name}");
            assert_eq!(labels(&under_other_rules(stored)), labels(&expected), "{name}");
        }
    }
}

#[test]
fn what_the_first_release_stored_follows_other_rules_too() {
    for name in ["dataset", "export.json", "export.csv"] {
        let runs = laggard::read(&[root().join("crates/laggard/tests/stored/version-1").join(name)]).runs;
        let has = |runs: &[Run], wanted| labels(runs).iter().any(|&(_, kind, _)| kind == wanted);
        assert!(has(&runs, Kind::Wait), "{name}");
        let runs = under_other_rules(runs);
        assert!(!has(&runs, Kind::Wait) && has(&runs, Kind::Mpi), "{name}");
    }
}

#[test]
fn the_manual_s_file_adds_a_program() {
    let scratch = Scratch::new();
    let run = scratch.write("run.csv", "ranks,timer,time\n8,total,100\n8,solve,70\n8,halo,28\n");
    let found = findings(&["show", &run, "--knowledge", "examples/knowledge.toml"]);
    assert_eq!((found.len(), found[0]["advice"].as_str()), (1, Some("Set halo_width = 1.")));
    assert_near(&found[0]["seconds"], 28.0 - 7.0, 1e-9);
}

#[test]
fn a_study_names_knowledge_beside_itself() {
    let scratch = Scratch::new();
    scratch.write("study/mine.toml", "[[advice]]\nfor = ['scaling']\ntext = 'Ask for {ranks / 2} ranks.'");
    let study = scratch.write("study/study.toml", "knowledge = ['mine.toml']");
    let series = ["scale", "examples/two-compilers.csv", "--experiment", "intel/coarse", "--study", &study];
    assert_eq!(findings(&series)[0]["advice"], "Ask for 64 ranks.");
}

#[test]
fn a_printed_built_in_file_can_be_edited_and_put_in_its_place() {
    let (scratch, log) = (Scratch::new(), "fixtures/causes/lammps-neighbour-lists");
    let printed = format!("replace = true\n{}", laggard(&["knowledge", "lammps"]).stdout);
    let with = |text: &str| kinds(&["show", log, "--knowledge", &scratch.write("mine.toml", text)]);
    assert_eq!(with(&printed), ["neighbour lists"]);
    assert_eq!(with(&printed.replace("> forces / 2", "> forces * 3")), [""; 0]);
}

#[test]
fn a_mistake_in_a_file_stops_the_command_with_its_line() {
    let scratch = Scratch::new();
    let file = scratch.write("mine.toml", "[[sign]]\nname = 'x'\nwhen = \"avg('a') > 1\"\ntext = 'x'");
    let outcome = laggard(&["show", "fixtures/lammps", "--knowledge", &file]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""));
    assert_has(&outcome.stderr, "mine.toml:3: `avg`");
}
