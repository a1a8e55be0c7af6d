//! The tables that other codes print. The samples follow each layout, with invented names and numbers.

use serde_json::{Value, json};

use crate::support::*;

fn export(name: &str, path: &str) -> Vec<Value> {
    let path = if path.starts_with('/') { path.to_owned() } else { format!("fixtures/{path}") };
    table(name, &["export", &path])
}

#[track_caller]
pub fn only_run(path: &str) -> Value {
    let mut runs = export("runs", path);
    assert_eq!(runs.len(), 1, "{runs:?}");
    runs.remove(0)
}

/// Checks the columns that `expected` names.
#[track_caller]
pub fn assert_row(row: &Value, expected: Value) {
    for (column, value) in expected.as_object().unwrap() {
        match value.as_f64() {
            Some(number) => assert_near(&row[column], number, 1e-9),
            None => assert_eq!(&row[column], value, "{column} of {row}"),
        }
    }
}

/// Checks the first timer at each path.
#[track_caller]
pub fn assert_timers(path: &str, expected: Value) {
    let timers = export("timers", path);
    for (timer, columns) in expected.as_object().unwrap() {
        assert_row(row(&timers, "path", timer), columns.clone());
    }
}

#[track_caller]
fn assert_figure(path: &str, figure: &str, value: f64) {
    assert_near(&row(&export("figures", path), "figure", figure)["value"], value, 1e-3);
}

#[test]
fn wrf_nests_its_domains_and_keeps_io_apart() {
    let run = json!({"ranks": 6, "threads": 2, "steps": 3, "elapsed": 16, "simulated_days": 180.0 / 86400.0});
    assert_row(&only_run("wrf"), run);
    assert_timers(
        "wrf",
        json!({
            "main d01": {"mean": 9, "calls": 3, "max": null},
            "main d01 > main d02": {"mean": 4, "calls": 6},
            "main d01 > processing wrfinput file d02": {"mean": 1, "kind": "io"},
            "main d01 > dynamics and physics d01": {"mean": 3.25},
            "processing wrfinput file d01": {"phase": "initialisation"},
            "Writing restart d01": {"mean": 4, "phase": "finalisation"},
        }),
    );
    assert_figure("wrf", "median step", 2.0);
    assert_figure("wrf", "speed", 30.0);
    assert_eq!(export("wrf_intervals", "wrf").len(), 14);
}

#[test]
fn the_rsl_files_of_a_job_are_one_run() {
    let (scratch, log) = (Scratch::new(), fixture_text("wrf/rsl.error.0000"));
    let files = [
        scratch.write("rsl.error.0000", &log),
        scratch.write("rsl.out.0000", &log[..log.len() / 2]),
        scratch.write("rsl.error.0001", &log[..log.find("Timing").unwrap()]),
    ];
    let outcome = laggard(&["export", "--table", "runs", &files[0], &files[1], &files[2]]);
    assert_eq!((outcome.status, outcome.stdout.lines().count(), &*outcome.stderr), (0, 2, ""));
}

#[test]
fn a_wrf_time_that_overflowed_is_unknown() {
    let scratch = Scratch::new();
    let log = scratch.write("rsl", fixture_text("wrf/rsl.error.0000").replace("   4.00000", "**********"));
    assert_timers(&log, json!({"Writing restart d01": {"mean": null, "calls": 1}, "main d01": {"mean": 9}}));
    assert_row(&only_run(&log), json!({"elapsed": null, "complete": true}));
}

#[test]
fn fms_components_are_parts_of_one_run() {
    assert_row(&only_run("fms"), json!({"ranks": null, "elapsed": 52}));
    assert_timers(
        "fms",
        json!({
            "Air step 2": {"part": "component 1", "ranks": 131072, "calls": 48, "min": 28, "mean": 30, "max": 36},
            "(Sea tides *)": {"part": "component 2", "ranks": 4, "calls": null, "mean": 4},
        }),
    );
    let scratch = Scratch::new();
    assert_eq!(export("runs", &scratch.write("twice", fixture_text("fms/coupled.out").repeat(2))).len(), 2);
}

#[test]
fn petsc_columns_that_touch_are_told_apart() {
    assert_timers(
        "petsc/old.log",
        json!({
            "Main Stage > MatMult": {"max": 0.25, "mean": null},
            "flow: solving": {"mean": 9},
            "flow: solving > VecScatterEnd": {"calls": 1234, "max": 0.5, "min": 0.025, "kind": "mpi"},
            "flow: solving > Pond level 2": {"calls": 5, "min": 0},
        }),
    );
    let own = export("petsc_timers", "petsc/old.log");
    assert_row(row(&own, "timer", "VecScatterEnd"), json!({"mean_share": 0.01, "mflops": 750}));
    assert_row(row(&own, "timer", "pond.flow.Solver.advance"), json!({"mean_share": 1}));
}

#[test]
fn a_petsc_slowdown_is_blamed_on_the_kernel_and_not_its_solvers() {
    let changes = table("changes", &["diff", "fixtures/petsc/old.log", "fixtures/petsc/new.log"]);
    assert_row(&changes[0], json!({"path": "flow: solving > MatSOR", "change": 4}));
}

#[test]
fn gromacs_s_pme_ranks_are_beside_the_total() {
    assert_row(&only_run("gromacs/np8.log"), json!({"ranks": 8, "threads": 2, "steps": 501, "elapsed": 24}));
    assert_timers(
        "gromacs/np8.log",
        json!({
            "Total > Force": {"ranks": 6, "mean": 20},
            "Total > Rest": {"ranks": 6, "calls": null},
            "PME mesh > PME 3D-FFT": {"ranks": 2, "mean": 10},
            "PME wait for PP": {"ranks": 2, "kind": "waiting"},
        }),
    );
    assert_figure("gromacs/np8.log", "performance", 37.5);
}

#[test]
fn the_launches_of_gromacs_s_two_kinds_of_rank_do_not_add_up() {
    let log = fixture_text("gromacs/np16.log").replace("Domain decomp.    ", "Launch PP GPU ops.");
    let log = log.replace("PME 3D-FFT         ", "Launch PME GPU ops.");
    let page = laggard(&["show", &Scratch::new().write("md.log", log)]).words();
    assert_has(&page, "Launching the GPU's kernels takes 12.0 s");
}

/// It has 70 s of start-up.
fn cp2k_dynamics(steps: u32, each: u32) -> String {
    let sample = fixture_text("cp2k/np4.out");
    let (start, end) = (sample.find(" CP2K      ").unwrap(), sample.rfind(" -----").unwrap());
    let rows = [
        ("CP2K", 1, 1, 70 + each * steps),
        ("qs_mol_dyn_low", 1, 1, 20 + each * steps),
        ("qmmm_env_create", 1, 50, 50),
        ("qs_forces", 1 + steps, 15 + 15 * steps, 15 + 15 * steps),
        ("velocity_verlet", steps, (each - 15) * steps, each * steps),
    ];
    let rows =
        rows.map(|(name, calls, own, all)| format!(" {name} {calls} 1.0 {own}.000 {own}.000 {all}.000 {all}.000\n"));
    [&sample[..start], &rows.concat(), &sample[end..]].concat()
}

#[test]
fn more_steps_of_cp2k_s_dynamics_are_no_slowdown() {
    let scratch = Scratch::new();
    let [old, new] = [1, 6].map(|steps| scratch.write(&format!("{steps}.out"), cp2k_dynamics(steps, 20)));
    assert_has(&laggard(&["diff", &old, &new]).words(), "90.0 s against 90.0 s");
}

#[test]
fn a_gap_s_timers_say_so_if_they_are_at_another_length() {
    let scratch = Scratch::new();
    for (build, steps, each) in [("gnu", 1, 80), ("intel", 6, 20)] {
        scratch.write(&format!("{build}/out"), cp2k_dynamics(steps, each));
    }
    assert_has(
        &laggard(&["compare", &scratch.path("")]).words(),
        "150 s against 90.0 s. At the length of intel, the largest part is in velocity_verlet (480 s against 120 s)",
    );
}

#[test]
fn a_stall_is_blamed_on_the_timer_that_grows() {
    let page = laggard(&["scale", "fixtures/gromacs"]).words();
    assert_has(&page, "times the cost, where Domain decomp. grows from 1.00 s to 12.0 s");
}

#[test]
fn the_loops_of_a_lammps_job_add_up_but_for_their_extremes() {
    assert_row(&only_run("lammps"), json!({"ranks": 4, "threads": 2, "steps": 500, "elapsed": 10, "complete": true}));
    assert_timers("lammps", json!({"Loop time > Pair": {"part": "run", "mean": 6.25, "max": null}}));
    let pairs = table("timers", &["export", "fixtures/lammps", "--timer", "Pair"]);
    assert_row(row(&pairs, "part", "loop 2"), json!({"min": 4, "mean": 5, "max": 6}));
}

fn old_lammps_log(ranks: u32, atoms: u32, seconds: f64) -> String {
    let loop_line = format!("Loop time of {seconds} on {ranks} procs for 10 steps with {atoms} atoms");
    format!("{loop_line}\n\nPair  time (%) = {} (90)\nOther time (%) = {} (10)\n", 0.9 * seconds, 0.1 * seconds)
}

#[test]
fn problem_sizes_tell_strong_from_weak_and_one_case_from_another() {
    let scaling = |runs: &[(u32, u32, f64)]| {
        let scratch = Scratch::new();
        for (at, &(ranks, atoms, seconds)) in runs.iter().enumerate() {
            scratch.write(&format!("{at}.log"), old_lammps_log(ranks, atoms, seconds));
        }
        table("scaling", &["scale", &scratch.path("")])
    };
    assert_eq!(scaling(&[(1, 500, 8.0), (4, 500, 9.0)])[0]["scaling"], "strong");
    assert_eq!(scaling(&[(1, 500, 8.0), (4, 2000, 3.0)])[0]["scaling"], "weak");
    let two = scaling(&[(1, 500, 8.0), (2, 500, 4.0), (4, 9000, 70.0), (8, 9000, 40.0)]);
    assert_eq!([&two[0]["series"], &two[2]["series"]], ["problem_size=500", "problem_size=9000"]);
}

#[test]
fn icon_s_tables_are_parts_of_one_run() {
    assert_row(&only_run("icon"), json!({"ranks": 5, "elapsed": 100, "complete": true}));
    assert_timers(
        "icon",
        json!({
            "total > winds": {"part": "run", "ranks": 4, "calls": 10, "mean": 60, "min_rank": 1, "max_rank": 3},
            "total > winds > winds.gusts": {"ranks": 2, "calls": 10},
            "total > drizzle": {"mean": null, "covers": "some calls"},
            "model_init": {"part": "initialisation", "max": 21},
            "wrt_output": {"ranks": 1, "mean": 6},
        }),
    );
    assert_row(row(&export("icon_timers", "icon"), "timer", "winds"), json!({"call_min": 0.005, "call_max": 65}));
}

#[test]
fn nemo_4_gives_exclusive_times_and_waits() {
    assert_row(&only_run("nemo/v4"), json!({"ranks": 2, "elapsed": 101, "steps": 3}));
    assert_timers(
        "nemo/v4",
        json!({
            "Elapsed Time > eddies": {"self": 60, "min": 50, "max": 70},
            "Elapsed Time > calendar": {"self": -0.002, "max": null},
            "Waiting lbc_lnk time": {"part": "waits", "mean": 15, "max_rank": 0},
        }),
    );
    assert_row(&table("pop", &["pop", "fixtures/nemo/v4"])[0], json!({"lb": 0.875, "ce": 80.0 / 90.0}));
    assert_figure("nemo/v4", "throughput", 2.5);
}

#[test]
fn nemo_5_s_tables_are_joined_by_name() {
    assert_timers(
        "nemo/v5",
        json!({
            "Elapsed Time": {"min": 99, "mean": 100, "max": 101},
            "march": {"self": 8, "min": 54, "mean": 72, "max": 90, "calls": 3},
        }),
    );
}

#[test]
fn amrex_s_two_tables_are_joined_by_name() {
    assert_row(&only_run("amrex"), json!({"ranks": 8, "threads": 2, "elapsed": 10.25, "complete": true}));
    assert_timers(
        "amrex",
        json!({"Pond::ripple(int)": {"self": 6, "mean": 6.5}, "Other": {"self": 0.5, "mean": null}}),
    );
    assert_row(row(&export("timers", "amrex"), "part", "Waves"), json!({"mean": 4.5}));
}

#[test]
fn self_times_tell_the_cause_from_its_callers() {
    assert_timers("cp2k/np4.out", json!({"mp_waitall_1": {"calls": null, "min": null, "mean": 12, "kind": "mpi"}}));
    assert_eq!(table("losses", &["scale", "fixtures/cp2k"])[0]["timer"], "mp_waitall_1");
}

#[test]
fn a_drhook_rank_counts_as_its_slowest_thread() {
    assert_row(&only_run("drhook"), json!({"ranks": 2, "threads": 2, "elapsed": 10, "date": "2030-05-01T10:00:00"}));
    assert_timers("drhook", json!({"WAVES:SWELL": {"min": 6, "max": 7, "max_rank": 1, "self": 5.5, "total": 21}}));
    assert_timers("drhook/drhook.prof.2", json!({"WAVES:SWELL": {"mean": 7, "max": null, "covers": "some ranks"}}));
}

#[test]
fn a_teuchos_tree_and_its_solvers_tables_are_one_run() {
    assert_row(&only_run("teuchos"), json!({"ranks": 4, "case": "Pond shallow.yaml", "elapsed": 21}));
    assert_timers(
        "teuchos",
        json!({
            "Pond > Pond: Fill: [<Residual>] a, b": {"calls": 30, "self": 10, "min": 10, "min_rank": 3, "max_rank": 1},
            "Pond > Pond: Fill: [<Residual>] a, b > Gather": {"ranks": 2, "mean": 2},
            "Pond > Gather": {"ranks": 1, "mean": 5, "max": null},
            "Coarse setup (1)": {"part": "report 1", "ranks": 2, "calls": 2, "max": 0.75},
        }),
    );
}

#[test]
fn caliper_s_files_give_inclusive_seconds() {
    let mix = json!({"ranks": 2, "min": 3, "mean": 4, "max": 5});
    assert_timers("caliper/np4.cali", json!({"main": {"self": 8}, "main > mix(a, n=2)": mix}));
    assert_timers("caliper/split.json", json!({"main": {"mean": 10, "self": 1}, "main > mix": {"mean": 9, "self": 7}}));
    assert_row(&export("ranks", "caliper/split.json")[0], json!({"mpi": 3, "useful": 7}));
}

#[test]
fn caliper_s_column_order_and_shares_say_whether_times_are_inclusive() {
    let scratch = Scratch::new();
    let report = |titles: &str, main: &str| {
        let mix = "  mix       3.000000      3.000000      3.000000 30.000000 ";
        scratch.write(
            "report",
            format!("Path   {titles} Time %    \nmain        {main} \n{mix}\nBye for now, from the pond.\n"),
        )
    };
    let (old, new) = ("Min time/rank Max time/rank Avg time/rank", "Min time/rank Avg time/rank Max time/rank");
    let exclusive = report(old, "6.000000      8.000000      7.000000 70.000000");
    assert_timers(&exclusive, json!({"main": {"mean": 10, "self": 7, "max": null}, "main > mix": {"max": 3}}));
    assert_timers(&report(old, "9.000000      9.900000      9.500000 95.000000"), json!({"main": {"mean": 9.5}}));
    assert_timers(
        &report(new, "6.000000      7.000000      8.000000 70.000000"),
        json!({"main": {"mean": 7, "max": 8}}),
    );
}

#[test]
fn tau_leaves_out_call_paths_and_the_files_of_earlier_runs() {
    assert_row(&only_run("tau"), json!({"ranks": 2, "elapsed": 10, "case": "pond"}));
    assert_has(&laggard(&["fixtures/tau"]).stderr, "profile.2.0.0: left out 1 profile from earlier runs");
    assert_timers("tau", json!({"MPI_Barrier()": {"mean": 3, "kind": "mpi"}}));
    assert_row(&table("pop", &["pop", "fixtures/tau"])[0], json!({"lb": 0.875, "ce": 0.8}));
}

#[test]
fn ipm_s_banner_and_log_agree() {
    for path in ["ipm/banner.txt", "ipm/pond.ipm.xml"] {
        assert_row(&only_run(path), json!({"format": "ipm", "ranks": 2, "case": "pond", "complete": true}));
        assert_timers(path, json!({"wallclock > MPI": {"min": 2, "mean": 3, "max": 4}, "tide > ebb": {"mean": 5}}));
        assert_row(&table("pop", &["pop", &format!("fixtures/{path}")])[0], json!({"lb": 0.875, "ce": 0.8}));
    }
    assert_timers("ipm/banner.txt", json!({"wallclock > MPI > MPI_Allreduce": {"mean": 3, "calls": 10}}));
    assert_timers("ipm/pond.ipm.xml", json!({"wallclock > MPI > MPI_Send": {"mean": 3, "calls": 10}}));
}

const LOGS: [&str; 12] = [
    "wrf/rsl.error.0000",
    "fms/coupled.out",
    "petsc/old.log",
    "gromacs/np4.log",
    "lammps/log.lammps",
    "icon/run.log",
    "amrex/run.log",
    "cp2k/np4.out",
    "drhook/drhook.prof.1",
    "teuchos/LastTest.log",
    "ipm/banner.txt",
    "nemo/v4/timing.output",
];

/// Every timer's values, without the columns that say where it stood. Reports that agree in size and time are
/// joined, which renames their parts.
fn values(log: &str) -> Vec<String> {
    let outcome = laggard_fed(&["export", "-", "--format", "json", "--table", "timers"], log.as_bytes());
    assert_eq!(outcome.stderr, "");
    let answer: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let rows = answer["tables"]["timers"].as_array().unwrap().iter();
    let columns = ["path", "ranks", "calls", "min", "mean", "max", "self"];
    let mut values: Vec<_> = rows.map(|row| format!("{:?}", columns.map(|column| &row[column]))).collect();
    values.sort();
    values
}

#[test]
fn labels_line_endings_and_other_reports_change_no_value() {
    let logs = LOGS.map(fixture_text);
    let mut alone: Vec<String> = logs.iter().flat_map(|log| values(log)).collect();
    alone.sort();
    assert_eq!(values(&logs.concat()), alone);
    let labelled: String = logs.concat().lines().map(|line| format!("  0: {line}\r\n  1: chatter 1.5\r\n")).collect();
    assert_eq!(values(&labelled), alone);
}

#[test]
fn a_damaged_row_is_reported_and_makes_the_run_incomplete() {
    let scratch = Scratch::new();
    let log = scratch.write("out", fixture_text("cp2k/np4.out").replace("50  3.0", "50  ?.0"));
    assert_has(&laggard(&[&log]).stderr, "out:12: left out a line of the cp2k table");
    assert_eq!(only_run(&log)["complete"], false);
}
