//! Nsight Systems, rocprof and Kokkos Tools, and what the analyses make of groups that run side by side.

use std::io::Write;

use itertools::Itertools;
use laggard::formats::{Options, read_bytes};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::support::*;

const EXPORT: &str = "fixtures/nsys/pond.sqlite";
const HEADER: &str = "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\"\n";

/// A file of rocprof's, of rows with a name, calls and seconds.
fn stats(rows: &[(&str, u32, f64)]) -> String {
    let all: f64 = rows.iter().map(|row| row.2).sum();
    let line = |(name, calls, time): &(&str, u32, f64)| {
        format!("\"{name}\",{calls},{},1,{}\n", 1e9 * time, 100.0 * time / all)
    };
    HEADER.to_owned() + &rows.iter().map(line).join("")
}

/// The directory of a profile with these seconds in its kernel, in a copy and in waiting for both.
fn profile(scratch: &Scratch, name: &str, [kernel, copy]: [f64; 2]) -> String {
    scratch.write(&format!("{name}/r.stats.csv"), stats(&[("flux", 10, kernel), ("reduce", 10, 1.0)]));
    scratch.write(&format!("{name}/r.copy_stats.csv"), stats(&[("CopyHostToDevice", 10, copy)]));
    scratch.write(&format!("{name}/r.hip_stats.csv"), stats(&[("hipDeviceSynchronize", 10, kernel + copy)]));
    scratch.path(name)
}

fn findings(arguments: &[&str]) -> Vec<Value> {
    json(arguments)["findings"].as_array().unwrap().clone()
}

fn kinds(path: &str) -> Vec<String> {
    findings(&["show", path]).iter().map(|found| found["kind"].as_str().unwrap().to_owned()).collect()
}

fn column(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn an_export_and_its_text_give_the_same_groups() {
    for path in [EXPORT, "fixtures/nsys/pond.txt"] {
        let timers = table("timers", &["export", path]);
        for (name, seconds, clock) in
            [("kernels", 1.900108, "device"), ("copies", 1.600068, "device"), ("host calls", 3.574294, "wall")]
        {
            assert_near(&row(&timers, "timer", name)["mean"], seconds, 1e-6);
            assert_eq!(
                (&row(&timers, "timer", name)["clock"], &row(&timers, "timer", name)["share"]),
                (&clock.into(), &Value::Null)
            );
        }
        assert_near(&row(&timers, "timer", "[CUDA memcpy Host-to-Device]")["share"], 0.625, 1e-4);
        assert_eq!(row(&timers, "timer", "cuMemAlloc_v2")["calls"], 1.0);
        assert_eq!(row(&timers, "timer", "write")["part"], "system calls");
        assert_eq!(timers.iter().filter(|timer| timer["part"] == "ranges").count(), 2);
        assert_eq!(kinds(path), ["copies"]);
    }
}

#[test]
fn an_export_says_how_busy_its_gpu_was() {
    let page = laggard(&["show", EXPORT]);
    assert_has(&page.words(), "busy for 38% of the elapsed time, and 45% of the 3.77 s");
    assert_has(&page.words(), "1.71 s in cudaDeviceSynchronize. That is mostly waiting for the kernels and copies");
    assert_has(&page.words(), "pond::reduce<Max…> 15.8% 10 0.300 pond::reduce<Sum…> 5.3%");
    assert_has(&page.words(), "The groups run side by side");
    assert!(page.stdout.lines().all(|line| line.chars().count() <= 80));
    let (device, run) = (&table("devices", &["export", EXPORT])[0], &table("runs", &["export", EXPORT])[0]);
    assert_eq!((&device["device"], &device["model"], &run["gpus"]), (&1.into(), &"Large GPU".into(), &1.into()));
    assert_near(&device["busy"], 1.7, 1e-4);
    assert_eq!(column(&table("streams", &["export", EXPORT]), "kernels"), Value::from([10, 20]));
}

#[test]
fn the_environment_reaches_no_output() {
    let (scratch, secret) = (Scratch::new(), "planted-secret");
    let has_secret = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(secret);
    assert!(has_secret(&fixture("nsys/pond.sqlite")));
    let runs = read_bytes(&[("pond.sqlite", &fixture("nsys/pond.sqlite"))], Options::default());
    assert!(runs.runs.len() == 1 && !format!("{runs:?}").contains(secret));
    for (command, file) in [("show", "a.json"), ("export", "b.json"), ("export", "c.sqlite")] {
        let outcome = laggard(&[command, EXPORT, "-o", &scratch.path(file)]);
        assert!(!has_secret(&std::fs::read(scratch.path(file)).unwrap()) && !outcome.stderr.contains(secret));
    }
    assert!(!crate::report::Report::of(&[EXPORT, "--unmask"]).text().contains(secret));
}

#[test]
fn a_large_export_is_opened_in_place_and_a_packed_one_in_memory() {
    let (scratch, mut packed) = (Scratch::new(), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    let large = scratch.write("50%?#.sqlite", fixture("nsys/pond.sqlite"));
    // A sparse file, over the limit for one that is read whole.
    std::fs::File::options().write(true).open(&large).unwrap().set_len(600 << 20).unwrap();
    packed.write_all(&fixture("nsys/pond.sqlite")).unwrap();
    for path in [large, scratch.write("pond.sqlite.gz", packed.finish().unwrap())] {
        assert_eq!(table("runs", &["export", &path])[0]["elapsed"], 4.5);
    }
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn a_search_says_nothing_of_other_databases_and_a_cut_export_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("pond.txt", fixture("nsys/pond.txt"));
    laggard(&["export", "fixtures/tau", "-o", &scratch.path("own.sqlite")]);
    scratch.write("cut.db", &std::fs::read(scratch.path("own.sqlite")).unwrap()[..5000]);
    assert_eq!(laggard(&["show", &scratch.path("")]).stderr, "");
    assert_has(&laggard(&["show", &scratch.path("own.sqlite")]).stderr, "no export of Nsight Systems");
    let cut = scratch.write("cut.sqlite", &fixture("nsys/pond.sqlite")[..9000]);
    assert_has(&laggard(&["show", &cut]).stderr, "the SQLite file is cut short");
}

#[test]
fn the_files_of_one_process_are_one_run() {
    let scratch = Scratch::new();
    scratch.write("logs/slurm-1.out", fixture("nsys/pond.txt"));
    scratch.write("profiles/pond.sqlite", fixture("nsys/pond.sqlite"));
    for (path, files) in [(&*scratch.path(""), 2), ("fixtures/nsys/csv", 2), ("fixtures/rocprof/v1", 3)] {
        assert_eq!((table("runs", &["export", path]).len(), table("sources", &["export", path]).len()), (1, files));
    }
    assert_eq!(row(&table("timers", &["export", &scratch.path("")]), "timer", "kernels")["calls"], 30.0);
    // Another run left these under the same name.
    scratch.write("profiles/pond_gpukernsum.csv", fixture("nsys/csv/ripple_cuda_gpu_kern_gb_sum.csv"));
    scratch.write("profiles/pond_cuda_api_sum.csv", fixture("nsys/csv/ripple_cuda_api_sum.csv"));
    assert_eq!(table("runs", &["export", &scratch.path("")]).len(), 2);
}

#[test]
fn each_profile_in_a_log_is_a_run() {
    let log = fixture_text("nsys/pond.txt").repeat(2);
    let runs = read_bytes(&[("job.out", log.as_bytes())], Options::default()).runs;
    assert_eq!(runs.iter().map(|run| run.parts.len()).collect_vec(), [3, 3]);
}

#[test]
fn files_are_ranks_only_if_their_names_say_so() {
    let ranks = |names: [&str; 2]| {
        let texts = [1.0, 2.0].map(|seconds| stats(&[("flux", 1, seconds)]));
        let names = names.map(|name| format!("{name}_kernel_stats.csv"));
        let files = [0, 1].map(|at| (&*names[at], texts[at].as_bytes()));
        read_bytes(&files, Options::default()).runs.iter().map(|run| run.ranks).collect_vec()
    };
    assert_eq!([ranks(["a_rank0", "a_rank1"]), ranks(["rank_0/a", "rank_1/a"])], [[Some(2)]; 2]);
    assert_eq!(ranks(["a_rank0", "a_rank5"]), [None]);
    for names in
        [["a_0", "a_1"], ["4711", "4712"], ["a_rank2", "a_rank4"], ["a_rank0", "b_rank1"], ["crank0", "crank1"]]
    {
        assert_eq!(ranks(names), [None, None], "{names:?}");
    }
    assert_has(&laggard(&["show", "fixtures/rocprof/v3"]).words(), "Load imbalance in flux(…): rank 1 takes 2.10 s");
}

#[test]
fn rocprofs_barriers_and_fills_are_no_kernels() {
    let timers = table("timers", &["export", "fixtures/rocprof/v1"]);
    for (name, seconds) in [("kernels", 1.9), ("copies", 0.19), ("queue waits", 3.1)] {
        assert_near(&row(&timers, "timer", name)["mean"], seconds, 1e-5);
    }
    assert_eq!(row(&timers, "timer", "reduce_max.kd")["kind"], "computation");
    assert!(kinds("fixtures/rocprof/v1").is_empty());
    let changes = table("changes", &["diff", "fixtures/rocprof/v1", "fixtures/rocprof/v3/rank1_kernel_stats.csv"]);
    assert_near(&row(&changes, "timer", "reduce_max.kd")["new"], 0.4, 1e-5);
}

#[test]
fn rows_show_their_group_where_the_files_name_is_lost() {
    for (name, group) in [("hipMalloc", "host calls"), ("CopyHostToDevice", "copies"), ("hipster(int)", "kernels")] {
        let runs = read_bytes(&[("mail.txt", stats(&[(name, 1, 1.0)]).as_bytes())], Options::default()).runs;
        assert_eq!(runs[0].parts[0].timers[0].name, group);
    }
}

#[test]
fn a_diff_blames_kernels_and_reports_copies_and_never_the_host_that_waits() {
    let scratch = Scratch::new();
    let [old, kernel, copy] =
        [("a", [4.0, 1.0]), ("b", [6.0, 1.0]), ("c", [4.0, 9.0])].map(|(name, it)| profile(&scratch, name, it));
    assert_eq!(column(&findings(&["diff", &old, &kernel]), "timer"), Value::from(["flux"]));
    let page = laggard(&["diff", &old, &kernel]).words();
    assert_has(&page, "40% slower in kernels: 7.00 s against 5.00 s");
    assert_has(&page, "none of the change unexplained");
    let page = laggard(&["diff", &old, &copy]).words();
    assert_has(&page, "the same time in kernels");
    assert_has(&page, "Up to 8.00 s. Other work of the GPU (CopyHostToDevice) went from 1.00 s to 9.00 s");
    assert!(!page.contains("Synchronize"));
    let status = |more: &[&str]| laggard(&[&["check", &copy, "--baseline", &old], more].concat()).status;
    assert_eq!((status(&[]), status(&["--total", "copies"])), (0, 1));
    // Copies may save more than the kernels take.
    assert_eq!(findings(&["show", &copy])[0]["seconds"], 9.0);
}

#[test]
fn tiny_kernels_claim_their_launches_and_waiting_claims_nothing() {
    let found = findings(&["show", "fixtures/nsys/csv"]);
    assert_eq!(column(&found, "kind"), Value::from(["tiny kernels", "waiting"]));
    assert_near(&found[0]["seconds"], 0.2, 1e-5);
    assert!(found[1]["seconds"].is_null());
    assert_eq!(kinds("fixtures/nsys/csv/ripple_cuda_gpu_kern_gb_sum.csv"), ["tiny kernels"]);
}

#[test]
fn a_summary_whose_graphs_hide_their_kernels_is_not_compared() {
    let scratch = Scratch::new();
    let path = scratch.write("graphs.txt", fixture_text("nsys/pond.txt").replace("cuMemAlloc_v2", "cudaGraphLaunch"));
    assert_has(&laggard(&["show", &path]).words(), "hide their kernels");
    assert!(kinds(&path).is_empty());
    assert_has(&laggard(&["diff", &path, EXPORT]).stderr, "it lists only some of its kernels");
}

#[test]
fn a_flame_graph_has_only_the_kernels() {
    let stacks = laggard(&["export", EXPORT, "--format", "folded"]).stdout;
    assert!(stacks.lines().count() == 4 && stacks.lines().all(|line| line.starts_with("kernels")), "{stacks}");
}

#[test]
fn the_space_time_stack_gives_its_top_down_tree() {
    let timers = table("timers", &["export", "fixtures/kokkos/stack.txt"]);
    let flux = row(&timers, "path", "time loop > flux [2 layers]");
    assert_near(&flux["max"], 9.18, 1e-9);
    assert_eq!((timers.len(), &flux["resolution"]), (6, &0.01.into()));
    assert_eq!(row(&timers, "timer", "reduce")["kind"], "computation");
    assert_eq!(kinds("fixtures/kokkos/stack.txt"), ["deep copies"]);
    assert_eq!(kinds("fixtures/kokkos/kp_reader.txt"), ["outside kernels"]);
}

#[test]
fn kernel_timer_files_are_ranks_without_numbers() {
    let flux = row(&table("timers", &["export", "fixtures/kokkos/np2"]), "timer", "flux").clone();
    assert_eq!(
        [&flux["min"], &flux["mean"], &flux["max"], &flux["max_rank"]],
        [&4.0.into(), &5.5.into(), &7.0.into(), &Value::Null]
    );
    assert_eq!(kinds("fixtures/kokkos/np2"), ["imbalance"]);
    let rank = fixture("kokkos/np2/elm12-3101.dat");
    let longer = [&40.0_f64.to_le_bytes(), &rank[8..]].concat();
    let json = br#"{ "kokkos-kernel-data" : { "total-app-time" : 90.0, "kernel-perf-info" : [
        { "kernel-name" : "flux", "call-count" : 2, "total-time" : 80.0, "kernel-type" : "PARALLEL-FOR" } ] } }"#;
    let files = [("n-101.dat", &rank[..]), ("n-205.dat", &longer), ("n-309.json", json)];
    let runs = read_bytes(&files, Options::default()).runs;
    assert_eq!(
        runs.iter().map(|run| (run.ranks, run.elapsed.unwrap())).collect_vec(),
        [(None, 10.25), (None, 40.0), (None, 90.0)]
    );
}

#[test]
fn damaged_bytes_give_a_run_or_a_message() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for path in ["nsys/pond.sqlite", "kokkos/np2/elm12-3101.dat"] {
        let sound = fixture(path);
        for _ in 0..400 {
            let mut bytes = sound.clone();
            for _ in 0..rng.random_range(1..6) {
                bytes[rng.random_range(0..sound.len())] = [0, 0xff, rng.random()][rng.random_range(0..3)];
            }
            let input = read_bytes(&[(path, &bytes)], Options::default());
            assert!(!input.runs.is_empty() || !input.diagnostics.is_empty());
        }
    }
}
