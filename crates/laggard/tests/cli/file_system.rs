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
