use std::fs;

use crate::support::*;

#[test]
fn pages_fit_the_terminal() {
    for path in ["examples/jedi", "examples/mpip-strong", "fixtures/mpip/tail", "fixtures/oops/newest_layout.log"] {
        let page = laggard(&[path]).stdout;
        assert!((8..45).contains(&page.lines().count()), "{page}");
        assert!(page.lines().all(|line| line.chars().count() <= 80), "{page}");
    }
}

#[test]
fn names_stay_text_in_every_output() {
    let scratch = Scratch::new();
    for ranks in [2, 4] {
        let text = fixture_text(&format!("gptl/perfmod-np{ranks}/model_timing_stats"));
        scratch.write(&format!("runs/{ranks}"), text.replace("a:radiation", "=1+<b>\x1b[2J"));
    }
    let runs = scratch.path("runs");
    assert_has(&laggard(&["export", &runs]).stdout, ",'=1+<b>");
    assert_has(&laggard(&["show", &runs]).words(), r"=1+<b>\u{1b}[2J");
    row(&table("timers", &["export", &runs]), "timer", "=1+<b>\x1b[2J");
    laggard(&["scale", &runs, "--timer", "=*", "--plot", &scratch.path("plot.svg")]);
    assert_has(&fs::read_to_string(scratch.path("plot.svg")).unwrap(), "=1+&lt;b&gt;");
}

#[test]
fn an_input_is_never_overwritten() {
    let (scratch, log) = (Scratch::new(), fixture("oops/ompi_tag.log"));
    let path = scratch.write("job.csv", &log);
    assert_eq!(laggard(&["export", &scratch.path(""), "-o", &path]).status, 2);
    assert_eq!(fs::read(path).unwrap(), log);
}

#[test]
fn the_thread_count_never_changes_the_output() {
    let output = |jobs| laggard(&["export", "fixtures", "--format", "json", "--jobs", jobs]).stdout;
    assert!(output("1").len() > 10_000 && output("1") == output("7"));
}

#[test]
fn every_command_s_help_has_an_example() {
    let help = laggard(&["--help"]).stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().lines();
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !matches!(*name, "" | "help"))
        .collect();
    assert!(commands.len() > 14);
    for command in commands {
        assert_has(
            laggard(&[command, "--help"]).stdout.split("Example").nth(1).unwrap(),
            &format!("laggard {command}"),
        );
    }
}

#[test]
fn help_starts_with_an_example_and_the_main_flags() {
    let help = laggard(&["scale", "--help"]).stdout;
    let order = ["laggard scale runs/", "--plot <", "--scaling <", "--experiment <", "--help", "--group <", "--jobs <"];
    assert!(order.map(|text| help.find(text).unwrap()).is_sorted(), "{help}");
}
