//! Input past each limit is refused, under a cap on memory and processor time.

use std::process::Command;

use itertools::Itertools;

use crate::support::*;

/// Runs a line of shell in which `$0` is laggard, and gives its status and messages.
fn capped(mebibytes: u32, line: &str) -> (Option<i32>, String) {
    let script = format!("ulimit -d {}; ulimit -t 20; {line}", mebibytes << 10);
    let output = Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_laggard")]).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, cause: &str) {
    let scratch = Scratch::new();
    let (status, messages) = capped(256, &format!("$0 show -j2 {}", scratch.write("input", content)));
    assert_has(&messages, cause);
    assert_eq!(status, Some(2));
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

#[test]
fn a_long_line_is_reported_and_spoils_only_a_report_that_holds_it() {
    let (scratch, line) = (Scratch::new(), "x".repeat(300 << 10));
    let report = fixture_text("mpip/weak/planted.4.22571.2.mpiP");
    let logs = [(format!("{line}\n{report}"), true), (report.replacen("\n\n", &format!("\n{line}\n"), 1), false)];
    for (log, is_complete) in logs {
        let path = scratch.write("log", log);
        assert_has(&laggard(&["show", &path]).stderr, "left out 1 line of over 256 KiB");
        assert_eq!(table("runs", &["export", &path])[0]["complete"], is_complete);
    }
}

#[test]
fn an_endless_stream_that_is_no_text_is_given_up() {
    let (status, messages) = capped(256, "$0 show -j2 /dev/zero");
    assert_has(&messages, "over 256 MiB in a row are not lines of text");
    assert_eq!(status, Some(2));
}

#[test]
fn a_file_that_is_read_whole_has_a_largest_size() {
    let (status, messages) = capped(1536, "{ echo '{\"dlbVersion\":'; yes ' '; } | $0 show -j2 -");
    assert_has(&messages, "it is over 512 MiB");
    assert_eq!(status, Some(2));
}

#[test]
fn a_small_file_may_not_unpack_to_terabytes() {
    let mut header = tar::Header::new_gnu();
    header.set_path("output.nc").unwrap();
    header.set_size(1 << 40);
    header.set_cksum();
    let start = zstd(&[&header.as_bytes()[..], b"CDF\x01\0"].concat());
    let gibibyte = zstd(&zstd(&[0; 1 << 20]).repeat(1 << 10));
    assert_refused([zstd(&start), gibibyte.repeat(1 << 10)].concat(), "unpacks to over 5000 times its size");
}

#[test]
fn layers_of_packing_are_counted() {
    assert_refused((0..9).fold(fixture("oops/no_prefix.log"), |inner, _| zstd(&inner)), "more than 8 layers");
}

#[test]
fn a_tree_may_not_be_too_deep_in_any_format() {
    let levels = || 1..20_000;
    let paths = levels().map(|n| format!(r#",{{"name":"t{n}","parent":{},"calls":1,"seconds":1}}"#, n - 1)).join("");
    let nodes = levels().map(|n| format!(r#",{{"label":"t{n}","parent":{}}}"#, n - 1)).join("");
    let cali =
        levels().map(|n| format!("__rec=node,id={},attr=21,data=t,parent={}\n__rec=ctx,ref={0}\n", n + 100, n + 99));
    let rows = (1..1100).map(|n| format!("{}t{n} 1 1.0 1.0 1.0 1.0 1.0\n", "  ".repeat(n))).join("");
    let trees = [
        format!(
            r#"{{"format":"laggard-timers","version":1,"processes":[{{"threads":[{{"thread":0,"paths":[
            {{"name":"t","calls":1,"seconds":1}}{paths}]}}]}}]}}"#
        ),
        format!(r#"{{"data":[[{}]],"columns":["path"],"nodes":[{{"label":"t"}}{nodes}]}}"#, levels().join("],[")),
        format!(
            "__rec=node,id=20,attr=10,data=256\n__rec=node,id=21,attr=8,data=region,parent=20\n{}",
            cali.format("")
        ),
        format!("<ipm_job_profile>{}", "<region label=\"t\" wtime=\"1\">\n".repeat(20_000)),
        format!("Region Count Total (s) Self (s) Mean (s) Min (s) Max (s)\n{rows}"),
    ];
    trees.into_iter().for_each(|tree| assert_refused(tree, "nest over 1000 deep"));
}

#[test]
fn a_stated_number_of_ranks_costs_no_memory() {
    let stating =
        |ranks: u32| fixture_text("ipm/pond.ipm.xml").replace("mpi_size=\"2\"", &format!("mpi_size=\"{ranks}\""));
    assert_refused(stating(4_000_000_000), "it has 4000000000 ranks, and the limit is 16777216");
    let scratch = Scratch::new();
    let path = scratch.write("input", stating(1 << 24));
    for command in ["show", "ranks", "pop", "export --format json"] {
        let (status, messages) = capped(64, &format!("$0 {command} -j2 {path}"));
        assert!(matches!(status, Some(0 | 2)) && !messages.contains("limit"), "{command}: {status:?} {messages}");
    }
}
