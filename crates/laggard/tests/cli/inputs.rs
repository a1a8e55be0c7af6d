//! Finding, unpacking and refusing files.

use std::io::Write;

use crate::support::*;

const LOG: &str = "oops/ompi_tag.log";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn times(path: &str) -> Vec<String> {
    let rows = table("timers", &["export", path]);
    assert!(rows.len() > 5);
    rows.iter().map(|row| format!("{} {} {}", row["timer"], row["mean"], row["max"])).collect()
}

#[test]
fn packing_changes_nothing() {
    let (scratch, log) = (Scratch::new(), fixture(LOG));
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_path_with_name(root().join("fixtures").join(LOG), "run/out").unwrap();
    let packed = [
        gzip(&log),
        liblzma::encode_all(&log[..], 1).unwrap(),
        zstd::encode_all(&log[..], 1).unwrap(),
        gzip(&archive.into_inner().unwrap()),
    ];
    for bytes in packed {
        assert_eq!(times(&scratch.write("plain-name", bytes)), times(&format!("fixtures/{LOG}")));
    }
}

#[test]
fn standard_input_is_read() {
    assert_has(&laggard_fed(&["show", "-"], &fixture(LOG)).stdout, "oops::ObsSpace::save");
}

#[test]
fn a_bad_file_gets_one_line_and_the_rest_is_analysed() {
    let scratch = Scratch::new();
    let bad = [
        (scratch.write("empty", ""), "is empty"),
        (scratch.write("out.nc", b"CDF\x01\0\0\0\0"), "is a binary file"),
        (scratch.write("notes", "nothing to see\n"), "holds no timing output"),
        (scratch.write("cut.gz", &gzip(&fixture(LOG))[..20]), "cannot be read"),
        (scratch.path("absent"), "cannot be read"),
    ];
    for (path, cause) in bad {
        let outcome = laggard(&["scale", "examples/jedi", &path]);
        assert_eq!((outcome.status, outcome.stderr.lines().count()), (2, 1), "{}", outcome.stderr);
        assert_has(&outcome.stderr, &format!("{path}: {cause}"));
        assert_has(&outcome.stdout, "strong scaling");
    }
}

#[test]
fn a_search_passes_over_other_files_in_silence() {
    let scratch = Scratch::new();
    scratch.write("restart.nc", b"CDF\x01\0\0\0\0");
    scratch.write("deep/down/job.out", fixture(LOG));
    std::os::unix::fs::symlink(scratch.path(""), scratch.path("loop")).unwrap();
    let outcome = laggard(&["export", &scratch.path(""), "--table", "runs"]);
    assert_eq!((outcome.status, &*outcome.stderr, outcome.stdout.lines().count()), (0, "", 2));
}

#[test]
fn a_file_named_twice_is_one_run() {
    assert_eq!(table("runs", &["export", "examples/jedi", "examples/../examples/jedi"]).len(), 4);
}
