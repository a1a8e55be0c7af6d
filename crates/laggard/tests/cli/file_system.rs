//! What real directories, pipes and disks do.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};

use crate::support::*;

const LOG: &str = "oops/no_prefix.log";
const NOBODY: u32 = 65534;

fn with_log() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("run/job.out", fixture(LOG));
    scratch
}

fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
fn assert_one_run_in_silence(path: &str) {
    let outcome = laggard(&["export", path, "--table", "runs"]);
    assert_eq!((outcome.status, &*outcome.stderr, outcome.stdout.lines().count()), (0, "", 2));
}

#[test]
fn links_that_loop_dangle_or_multiply_are_passed_over() {
    let scratch = with_log();
    for (link, target) in [("run/up", ".."), ("self", "self"), ("ping", "pong"), ("pong", "ping"), ("gone", "none")] {
        symlink(target, scratch.path(link)).unwrap();
    }
    // A billion paths lead to the last directory.
    for level in 0..30 {
        fs::create_dir(scratch.path(&level.to_string())).unwrap();
        for link in ["a", "b"] {
            symlink(format!("../{}", level + 1), scratch.path(&format!("{level}/{link}"))).unwrap();
        }
    }
    assert_one_run_in_silence(&scratch.path(""));
}

#[test]
fn a_file_goes_by_its_own_path_and_not_by_a_link_to_it() {
    let scratch = Scratch::new();
    let own = scratch.write("np8/t.csv", "ranks,time\n8,1\n");
    symlink("np8", scratch.path("latest")).unwrap();
    symlink("np8/t.csv", scratch.path("last.csv")).unwrap();
    let sources = crate::support::table("sources", &["export", &scratch.path("")]);
    assert_eq!(sources.len(), 1);
    assert!(sources[0].to_string().contains(&own), "{sources:?}");
}

#[test]
fn what_may_not_be_read_is_reported_and_the_rest_is_read() {
    let scratch = with_log();
    let locked = [scratch.write("private.out", "secret"), scratch.path("private")];
    fs::create_dir(&locked[1]).unwrap();
    let set_mode = |path: &str, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    locked.iter().for_each(|path| set_mode(path, 0));
    set_mode(&scratch.path(""), 0o755);
    let mut command = Command::new(env!("CARGO_BIN_EXE_laggard"));
    // Permissions do not hold root back.
    if fs::metadata(scratch.path("")).unwrap().uid() == 0 {
        fs::copy(env!("CARGO_BIN_EXE_laggard"), scratch.path(".laggard")).unwrap();
        command = Command::new("sh");
        command.args(["-c", "exec \"$0\" \"$@\"", &scratch.path(".laggard")]).uid(NOBODY);
    }
    let output = command.args(["show", &scratch.path("")]).output().unwrap();
    locked.iter().for_each(|path| set_mode(path, 0o700));
    locked.iter().for_each(|path| assert_has(&messages(&output), &format!("warning: {path}: cannot be read")));
    assert!(output.status.success() && !output.stdout.is_empty());
}

#[test]
fn a_named_pipe_is_read_only_if_it_is_named() {
    let scratch = with_log();
    let pipe = scratch.path("run/pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_one_run_in_silence(&scratch.path(""));
    std::thread::scope(|scope| {
        // In small portions, as a running program writes.
        scope.spawn(|| {
            let mut writer = File::options().write(true).open(&pipe).unwrap();
            fixture(LOG).chunks(7).for_each(|portion| writer.write_all(portion).unwrap());
        });
        assert_one_run_in_silence(&pipe);
    });
}

#[test]
fn a_file_that_is_still_open_is_read_as_far_as_it_goes() {
    let (scratch, log) = (Scratch::new(), fixture(LOG));
    let mut file = File::create(scratch.path("job.out")).unwrap();
    for (half, is_complete) in log.chunks(log.len().div_ceil(2)).zip([false, true]) {
        file.write_all(half).unwrap();
        assert_eq!(table("runs", &["export", &scratch.path("")])[0]["complete"], is_complete);
    }
}

fn printing(format: &str, stdout: impl Into<Stdio>) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_laggard"));
    command.current_dir(root()).args(["scale", "examples/jedi", "--format", format]).stdout(stdout).output().unwrap()
}

const FORMATS: [&str; 6] = ["table", "csv", "md", "json", "parquet", "sqlite"];

#[test]
fn a_closed_pipe_ends_the_command_in_silence() {
    for format in FORMATS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = printing(format, writer);
        assert_eq!((output.status.code(), &*messages(&output)), (Some(0), ""), "{format}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for format in FORMATS {
        let output = printing(format, File::options().write(true).open("/dev/full").unwrap());
        assert_eq!(output.status.code(), Some(2), "{format}");
        assert_has(&messages(&output), "No space left");
        let outcome = laggard(&["scale", "examples/jedi", "--format", format, "-o", "/dev/full"]);
        assert_eq!(outcome.status, 2, "{format}");
        assert_has(&outcome.stderr, "cannot write /dev/full");
    }
}

fn in_shell(script: &str, scratch: &Scratch) -> Output {
    let mut shell = Command::new("sh");
    shell.current_dir(scratch.path("")).args(["-c", script, env!("CARGO_BIN_EXE_laggard")]).output().unwrap()
}

#[test]
fn a_redirected_file_is_neither_replaced_nor_cut() {
    let scratch = with_log();
    let refused = in_shell("$0 export - -o run/job.out < run/job.out", &scratch);
    assert_has(&messages(&refused), "is one of the inputs");
    assert_eq!(fs::read(scratch.path("run/job.out")).unwrap(), fixture(LOG));
    for output in ["/dev/stdout", "/dev/fd/1", "-"] {
        let all = scratch.write("all", "earlier\n");
        assert!(in_shell(&format!("$0 export run -o {output} >> all"), &scratch).status.success());
        assert!(fs::read_to_string(all).unwrap().starts_with("earlier\nrun,part,"), "{output}");
    }
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let scratch = Scratch::new();
    let rows: String = (0..100_000).map(|at| format!("timer {at},1.5\n")).collect();
    let input = scratch.write("in/times.csv", format!("timer,time\n{rows}"));
    let entries = || fs::read_dir(scratch.path("")).unwrap().count();
    let mut command = Command::new(env!("CARGO_BIN_EXE_laggard"));
    let mut writer = command.args(["export", &input, "-o", &scratch.path("all.json")]).spawn().unwrap();
    while entries() == 1 && writer.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    in_shell(&format!("kill {}", writer.id()), &scratch);
    assert_eq!((writer.wait().unwrap().code(), entries()), (None, 1));
}

#[test]
fn a_phase_may_have_the_name_of_a_table() {
    for phase in ["Timers", "timers", "sqlite_master"] {
        let scratch = Scratch::new();
        let log = scratch.write("log.csv", format!("1.5,0,start\n2.5,7,pre_{phase}\n4.5,8,post_{phase}\n"));
        let outcome = laggard(&["export", &log, "-o", &scratch.path("all.sqlite")]);
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{phase}");
        let query = format!("SELECT max FROM timers WHERE timer = '{phase}'");
        assert_eq!(table("result", &["sql", &query, &log])[0]["max"], 2.0);
    }
}
