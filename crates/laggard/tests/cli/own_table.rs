//! Tables that people write themselves.

use serde_json::Value;

use crate::support::*;

const PER_RANK: &str = "rank,timer,seconds\n0,total,10.5\n0,MPI,4.5\n1,total,10.5\n1,MPI,2.5\n";

fn export(name: &str, text: &str, more: &[&str]) -> Vec<Value> {
    let scratch = Scratch::new();
    table(name, &[&["export", &scratch.write("times.csv", text)], more].concat())
}

fn statistics(text: &str) -> Vec<String> {
    let row = |row: &Value| format!("{} {} {} {}", row["timer"], row["min"], row["mean"], row["max"]);
    export("timers", text, &[]).iter().map(row).collect()
}

fn refusal(text: &str, more: &[&str]) -> String {
    let scratch = Scratch::new();
    let outcome = laggard(&[&["show", &scratch.write("times.csv", text)], more].concat());
    assert_eq!(outcome.status, 2, "{}", outcome.stdout);
    outcome.stderr
}

#[test]
fn rows_for_each_rank_give_statistics_and_efficiencies() {
    assert_eq!(statistics(PER_RANK), [r#""total" 10.5 10.5 10.5"#, r#""MPI" 2.5 3.5 4.5"#]);
    let scratch = Scratch::new();
    assert_near(&table("pop", &["pop", &scratch.write("t", PER_RANK)])[0]["lb"], 0.875, 1e-9);
}

#[test]
fn a_table_as_people_save_it_reads_like_a_clean_one() {
    for text in [
        "\u{feff}Timings of May;;\r\n;;\r\nRank;Timer;Time (s)\r\n0;total;10,5\r\n0;MPI;4,5\r\n\r\n1;total;10,5\r\n1;MPI;2,5\r\n",
        "MPI rank\tRegion\ttime_ms\n0\ttotal\t10500\n0\tMPI\t4500\n1\ttotal\t10500\n1\tMPI\t2500",
        "| rank | timer | time |\n|---|:--|--:|\n| 0 | total | 10.5 s |\n| 0 | MPI | 4.5 s |\n| 1 | total | 10.5 s |\n| 1 | MPI | 2.5 s |\n",
        "# rank, timer, seconds\n0, \"total\", 10.5\n0, MPI, 4.5\n# rank, timer, seconds\n1, total, 10.5\n1, MPI, 2.5\n",
    ] {
        assert_eq!(statistics(text), statistics(PER_RANK), "{text}");
    }
}

#[test]
fn min_is_a_minimum_beside_a_maximum_and_minutes_otherwise() {
    assert_eq!(statistics("timer,time_min,time_avg,time_max\nsolve,1,2,3\n"), [r#""solve" 1.0 2.0 3.0"#]);
    assert_eq!(statistics("timer,time (min)\nsolve,2\n"), [r#""solve" null 120.0 null"#]);
    assert_eq!(statistics("timer,min (ms),max (ms)\nsolve,500,2000\n"), [r#""solve" 0.5 null 2.0"#]);
}

#[test]
fn a_row_for_each_run_is_a_series() {
    let scratch = Scratch::new();
    let path =
        scratch.write("t", "Nodes,Run time,solver_time,speedup\n1,0:01:40,80,1\n2,50,30,2\n2,52,32,2\n4,40,15,2.5\n");
    let points = table("scaling", &["scale", &path]);
    assert_eq!((points.len(), &points[1]["runs"], &points[1]["time"]), (3, &2.into(), &51.0.into()));
    assert_near(&points[2]["efficiency"], 0.625, 1e-9);
    assert_eq!(table("losses", &["scale", &path])[0]["timer"], "solver_time");
}

#[test]
fn a_column_of_sizes_parts_the_timers_into_runs() {
    let runs = export("runs", "nprocs,timer,mean,max\n2,total,8,9\n4,total,4,5\n2,io,1,1\n4,io,1,2\n", &[]);
    assert_eq!(
        runs.iter().map(|run| format!("{} {}", run["ranks"], run["elapsed"])).collect::<Vec<_>>(),
        ["2 9.0", "4 5.0"]
    );
}

#[test]
fn other_titles_are_mapped_with_column() {
    let text = "Teil,Dauer (ms),Bau\nLöser,1500,a\nLöser,2500,b\n";
    assert_has(&refusal(text, &[]), "which of `Teil`, `Dauer (ms)`, `Bau` they are");
    let columns = ["--column", "timer=teil", "--column", "time=Dauer (ms)", "--column", "run=Bau"];
    assert_has(&refusal(&text.replace(",b", ",a"), &columns[..4]), "lines 2 and 3 both give Löser");
    assert_eq!(export("timers", text, &columns)[1]["mean"], 2.5);
    assert_has(&refusal(PER_RANK, &["--column", "time=wall"]), "--column names wall, but the columns are");
    assert_has(&refusal(PER_RANK, &["--column", "colour=rank"]), "`colour` is not one of run, case");
}

#[test]
fn numbers_with_two_readings_are_refused() {
    assert_has(&refusal("ranks\ttime\n\n1\t1,234\n", &[]), "`1,234` on line 3 may mark decimals or thousands");
    assert_has(&refusal("ranks,time\n1,12:30\n", &[]), "line 2: `12:30` is no clear number for time");
}

#[test]
fn a_damaged_row_is_reported_and_a_note_is_harmless() {
    assert_eq!(export("runs", &PER_RANK.replace("2.5", "2.x"), &[])[0]["complete"], false);
    assert_eq!(export("runs", &format!("{PER_RANK}measured on Monday\n"), &[])[0]["complete"], true);
}

#[test]
fn a_search_takes_only_what_is_surely_timing() {
    let scratch = Scratch::new();
    scratch.write("times.csv", "ranks,time,PE\n1,8,0.9\n2,4,0.8\n");
    scratch.write("race.csv", "rank,name,time\n1,Ada,61.5\n");
    scratch.write("weather.csv", "region,min,mean,max\nnorth,1,2,3\n");
    scratch.write("energy.csv", "time,energy\n0.1,5\n");
    scratch.write("mesh.csv", "nodes,min,max\n900,1,2\n");
    scratch.write("pop.csv", laggard(&["pop", "examples/mpip-strong", "--format", "mpip2pop"]).stdout);
    scratch.write("README.md", "| ranks | time |\n|---|---|\n| 1 | 9 |\n");
    scratch.write("scaling.csv", laggard(&["scale", &scratch.path("times.csv"), "--format", "csv"]).stdout);
    let outcome = laggard(&["export", "--table", "runs", &scratch.path("")]);
    assert_eq!((outcome.stdout.lines().count(), &*outcome.stderr), (3, ""), "{}", outcome.stdout);
}
