//! Darshan logs, and `io` on them.

use std::io::Write;

use laggard::analysis::{io, ranks};
use laggard::formats::{Options, Wanted, read_bytes};
use laggard::present;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::*;

const HALO: &str = "fixtures/darshan/strong/halo-np4.darshan";
const POSIX: usize = 1;
const OLD_LUSTRE: usize = 6;

/// A log of two ranks and 10 s, in the formats before 3.41 and in big-endian order, as a Blue Gene wrote them.
struct OldLog {
    format: &'static str,
    partial: u32,
    names: Vec<u8>,
    /// Slot, version and records.
    modules: Vec<(usize, u32, Vec<u8>)>,
}

fn words(values: &[i64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

/// Of version 3, with a megabyte written.
fn posix_record(id: i64, rank: i64, [write, metadata, slowest]: [f64; 3]) -> Vec<u8> {
    let (mut counters, mut times) = ([0; 64], [0.0; 17]);
    (counters[0], counters[2], counters[5], counters[10]) = (1, 4, -1, 1_000_000);
    (times[9], times[10], times[14], times[16]) = (write, metadata, slowest, 0.75);
    [words(&[id, rank]), words(&counters), words(&times.map(|time| time.to_bits() as i64))].concat()
}

impl OldLog {
    fn new() -> Self {
        let records = [(7, -1, [5.0, 1.0, 4.0]), (8, 0, [0.5, 0.0, 0.0]), (8, 1, [1.5, 0.5, 0.0])];
        let records = records.map(|(id, rank, times)| posix_record(id, rank, times)).concat();
        let names = [&words(&[7])[..], b"/fast/all\0", &words(&[8]), b"/home/some\0"].concat();
        Self { format: "3.10", partial: 0, names, modules: vec![(POSIX, 3, records)] }
    }

    fn with(mut self, slot: usize, version: u32, records: Vec<u8>) -> Self {
        self.modules.push((slot, version, records));
        self
    }

    /// `pack` is the compression, and gets each region.
    fn packed(&self, compression: u8, pack: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
        let mut log = [self.format.as_bytes(), &[0; 4], &words(&[6_567_223]), &[compression], &[0; 343]].concat();
        log[20..24].copy_from_slice(&self.partial.to_be_bytes());
        log.extend(pack(&[&words(&[1, 100, 109, 2, 55])[..], &[0; 1024], b"./old -x\ngpfs\t/fast\nnfs\t/"].concat()));
        let modules = self.modules.iter().map(|(slot, _, records)| (40 + 16 * slot, records));
        for (entry, content) in [(24, &self.names)].into_iter().chain(modules) {
            let (offset, region) = (log.len(), pack(content));
            log[entry..entry + 16].copy_from_slice(&words(&[offset as i64, region.len() as i64]));
            log.extend(region);
        }
        for (slot, version, _) in &self.modules {
            log[296 + 4 * slot..][..4].copy_from_slice(&version.to_be_bytes());
        }
        log
    }

    fn bytes(&self) -> Vec<u8> {
        self.packed(0, |bytes| {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
            encoder.write_all(bytes).unwrap();
            encoder.finish().unwrap()
        })
    }
}

/// The tables that a command makes of `log`, and what it says on standard error.
fn ask(command: &str, log: impl AsRef<[u8]>) -> (Value, String) {
    let outcome = laggard_fed(&[command, "-", "--format", "json"], log.as_ref());
    (serde_json::from_str::<Value>(&outcome.stdout).unwrap_or_default()["tables"].take(), outcome.stderr)
}

fn cells(rows: &Value, columns: &str) -> Value {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| columns.split(' ').map(|column| row[column].clone()).collect::<Value>()).collect()
}

#[test]
fn a_layer_s_time_is_the_slowest_rank_s_own_files_and_each_shared_file_s_slowest() {
    let (io, warnings) = ask("io", OldLog::new().bytes());
    let modules = cells(&io["modules"], "module records bytes time slowest_rank write_time metadata_time");
    assert_eq!((modules, &*warnings), (json!([["POSIX", 3, 3_000_000, 6.0, 1, 7.0, 1.5]]), ""));
    assert_eq!(cells(&io["jobs"], "case elapsed time share"), json!([["old", 10.0, 6.0, 0.6]]));
    assert_eq!(cells(&io["files"], "file ranks time"), json!([["/fast/all", 2, 4.0], ["/home/some", 2, 2.0]]));
    assert_eq!(cells(&io["file_systems"], "mount type files"), json!([["/fast", "gpfs", 1], ["/", "nfs", 1]]));
    assert_eq!(cells(&io["classes"], "files"), json!([[2], [0], [2], [0], [0], [2]]));
}

#[test]
fn an_old_version_gets_current_names_and_unknown_counters_are_null() {
    let names = [&words(&[7])[..], &2_u32.to_be_bytes(), b"/a"].concat();
    let opens = [words(&[7, 0, 2, 3]), words(&[0.5_f64, 1.5].map(|time| time.to_bits() as i64))].concat();
    let (tables, _) = ask("export", OldLog { format: "3.00", names, ..OldLog::new() }.with(4, 1, opens).bytes());
    let posix = cells(&tables["posix"], "file POSIX_WRITES POSIX_DUPS POSIX_MMAPS POSIX_F_VARIANCE_RANK_BYTES");
    assert_eq!(posix[0], json!(["/a", 4, null, null, 0.75]));
    let columns = "PNETCDF_FILE_OPENS PNETCDF_FILE_F_CLOSE_END_TIMESTAMP PNETCDF_FILE_F_META_TIME";
    assert_eq!(cells(&tables["pnetcdf_file"], columns), json!([[5, 1.5, null]]));
}

#[test]
fn lustre_components_share_out_the_targets_and_unused_ones_are_dropped() {
    let component = |size, count| [words(&[size, count, 0, 16, 0, -1, 0]), b"flash".to_vec(), vec![0; 11]].concat();
    let record = [words(&[7, -1, 3, 3]), component(64, 1), component(128, 2), component(-1, 0), words(&[4, 5, 6])];
    let (tables, _) = ask("export", OldLog::new().with(OLD_LUSTRE, 2, record.concat().repeat(2)).bytes());
    let rows = cells(&tables["lustre"], "LUSTRE_COMP_STRIPE_SIZE LUSTRE_COMP_FLAGS LUSTRE_COMP_POOL_NAME osts");
    let (first, second) = (json!([64, "init", "flash", "4"]), json!([128, "init", "flash", "5 6"]));
    assert_eq!(rows, json!([first, second, first, second]));
}

#[test]
fn traces_and_heatmaps_hold_the_bytes_of_the_counters() {
    let (tables, _) = ask("export", fixture("darshan/halo-np4-dxt-threads.darshan"));
    let sum = |name: &str, column: &str| {
        tables[name].as_array().unwrap().iter().map(|row| row[column].as_u64().unwrap()).sum::<u64>()
    };
    assert_eq!([sum("posix", "POSIX_BYTES_WRITTEN"), sum("dxt_posix", "length")], [5 << 20; 2]);
    assert_eq!([sum("dxt_mpiio", "length"), sum("heatmap", "written"), sum("heatmap", "read")], [4 << 20, 9 << 20, 0]);
    assert_eq!(tables["dxt_posix"][0]["thread"], "139846421012096");
}

#[test]
fn bzip2_gives_what_zlib_does() {
    assert_eq!(
        ask("export", fixture("darshan/halo-np4-bzip2.darshan")),
        ask("export", std::fs::read(root().join(HALO)).unwrap())
    );
}

#[test]
fn layers_are_not_added_and_many_logs_get_a_row_each() {
    let answer = json(&["io", "fixtures/darshan/strong"]);
    let (jobs, modules) = (&answer["tables"]["jobs"], &answer["tables"]["modules"]);
    assert_eq!(cells(jobs, "ranks bytes module"), json!([2, 4, 8].map(|n| json!([n, n * (1280 << 10), "MPI-IO"]))));
    assert_eq!((&jobs[0]["time"], &modules[1]["module"]), (&modules[1]["time"], &json!("MPI-IO")));
    assert_has(&laggard(&["io", HALO]).words(), "/scratch/proj/halo/field.dat MPI-IO");
    assert_has(&laggard(&["io", "fixtures/mpip/tail"]).stderr, "needs a Darshan log");
}

#[test]
fn scaling_and_approximate_efficiencies_come_from_logs() {
    assert_near(&table("scaling", &["scale", "fixtures/darshan/strong"])[1]["speedup"], 1.62, 0.01);
    let pop = &table("pop", &["pop", "fixtures/darshan/halo-np4-slow-rank2-sync.darshan"])[0];
    assert_near(&pop["lb"], 0.56, 0.01);
    assert_eq!(pop["approximate"], true);
}

#[test]
fn a_job_that_never_ended_has_no_run_time_and_no_times_for_other_ranks() {
    for (name, ranks) in [("halo-np2-mmap-rank0.darshan.xz", 1), ("halo-np2-merged.darshan", 2)] {
        let (tables, warnings) = ask("export", fixture(&format!("darshan/{name}")));
        assert_eq!(cells(&tables["runs"], "ranks elapsed complete"), json!([[2, null, false]]));
        assert_eq!(tables["ranks"].as_array().unwrap().len(), ranks);
        assert!(warnings.contains("did not reach its end") && !warnings.contains("partial"), "{warnings}");
    }
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_is_kept() {
    let whole = OldLog::new().bytes();
    let flipped = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    let names_at = u64::from_be_bytes(whole[24..32].try_into().unwrap()) as usize;
    let cases = [
        (OldLog { partial: 1 << POSIX, ..OldLog::new() }.bytes(), "POSIX is partial", json!([[6.0, true]])),
        (OldLog::new().with(2, 9, vec![0; 600]).bytes(), "MPI-IO: it is of version 9", json!([[6.0, false]])),
        (OldLog::new().with(2, 2, vec![0; 9]).bytes(), "MPI-IO holds something", json!([[6.0, false], [null, true]])),
        (flipped(names_at + 9), "file names is damaged", json!([[6.0, false]])),
        (flipped(370), "job record is damaged", json!([[6.0, false]])),
        (flipped(whole.len() - 1), "POSIX does not decompress", json!([[null, true]])),
        ([&whole[..64], &[0x7f; 8], &whole[72..]].concat(), "the log is cut short", json!([[6.0, true]])),
        ([&[0; 360], &whole[360..]].concat(), "died while writing its log", json!([])),
    ];
    for (log, warning, modules) in cases {
        let (tables, warnings) = ask("io", log);
        assert_has(&warnings, warning);
        assert_eq!(cells(&tables["modules"], "time partial"), modules, "{warning}");
    }
    for format in ["3.50", "2.06"] {
        assert_has(
            &ask("io", OldLog { format, ..OldLog::new() }.bytes()).1,
            &format!("Darshan log of format {format}"),
        );
    }
}

#[test]
fn a_summary_from_darshan_parser_stands_in_for_the_records() {
    let text = "# darshan log version: 3.21\n# nprocs: 8\n# run time: 20\n\
        # POSIX module: 9 bytes (compressed), ver=4\n# APMPI module: 9 bytes (compressed), ver=1\n\
        # POSIX module data\n# total_bytes: 4096\n# unique files: slowest_rank_io_time: 1.500000\n\
        # unique files: slowest_rank: 3\n# shared files: time_by_slowest: 0.500000\n";
    let (io, _) = ask("io", text);
    assert_eq!(cells(&io["modules"], "records bytes time slowest_rank reads"), json!([[null, 4096, 2.0, 3, null]]));
    assert_has(&ask("show", text).1, "the text lacks APMPI");
    assert_has(&ask("io", text.split("# total_bytes").next().unwrap()).1, "--show-incomplete");
}

#[test]
fn no_changed_word_in_any_module_causes_a_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let odd = [0, 1, 2, -1, i64::MAX, i64::MIN, 1 << 31, 1 << 61, f64::NAN.to_bits() as i64, f64::MAX.to_bits() as i64];
    let mut runs = 0;
    for round in 0..600 {
        let mut records = [1; 1400];
        (0..rng.random_range(1..300))
            .for_each(|_| records[rng.random_range(2..1400)] = odd[rng.random_range(0..odd.len())]);
        let log =
            OldLog { format: "3.21", ..OldLog::new() }.with(2 + round % 14, rng.random_range(1..3), words(&records));
        let mut bytes = log.packed(2, <[u8]>::to_vec);
        bytes[8 * rng.random_range(2..52)..][..8].copy_from_slice(&odd[rng.random_range(0..odd.len())].to_be_bytes());
        let input = read_bytes(&[("log", &bytes)], Options { tables: Wanted::All, ..Options::default() });
        let reports = ranks::ranks(&input.runs, &ranks::Options::default(), &mut Vec::new()).unwrap_or_default();
        _ = present::ranks::answer(&reports, true, Default::default());
        reports.iter().for_each(|report| _ = present::ranks::charts(report, Default::default()));
        let answer =
            io::io(&input.runs, &mut Vec::new()).map(|report| present::io::answer(&report, Default::default()));
        runs += usize::from(answer.is_ok());
    }
    assert!(runs > 500, "only {runs} logs were read at all");
}
