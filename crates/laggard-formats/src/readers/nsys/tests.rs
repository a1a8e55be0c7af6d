//! Exports that differ from the fixture by some SQL.

use laggard_model::{DeviceTimes, Run};
use rusqlite::{Connection, MAIN_DB};

use crate::{Input, Options, read_bytes};

const POND: &[u8] = include_bytes!("../../../../../fixtures/nsys/pond.sqlite");
const KERNELS: &str = "CUPTI_ACTIVITY_KIND_KERNEL";

fn changed(sql: &str) -> Vec<u8> {
    let mut connection = Connection::open_in_memory().unwrap();
    connection.deserialize_read_exact(MAIN_DB, POND, POND.len(), false).unwrap();
    connection.execute_batch(sql).unwrap();
    connection.serialize(MAIN_DB).unwrap().to_vec()
}

fn read(sql: &str) -> Input {
    read_bytes(&[("pond.sqlite", &changed(sql))], Options::default())
}

fn calls(run: &Run, name: &str) -> Option<f64> {
    run.timers().iter().find(|timer| timer.name == name)?.calls()
}

#[test]
fn views_and_generated_columns_are_never_run() {
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i AS start, i AS end FROM n";
    let view = read(&format!("DROP TABLE {KERNELS}; CREATE VIEW {KERNELS} AS {endless}"));
    assert_eq!((calls(&view.runs[0], "kernels"), calls(&view.runs[0], "copies")), (None, Some(20.0)));
    let generated =
        read("ALTER TABLE ANALYSIS_DETAILS RENAME duration TO d; ALTER TABLE ANALYSIS_DETAILS ADD duration AS (7)");
    assert_eq!(generated.runs[0].elapsed, None);
}

#[test]
fn work_out_of_proportion_to_the_file_is_refused() {
    let many = "WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)";
    let input = read(&format!(
        "DROP TABLE StringIds; CREATE TABLE StringIds AS {many} SELECT -i AS id, '' AS value FROM n;
         INSERT INTO OSRT_API {many} SELECT 0, 1, 0, i FROM n"
    ));
    assert!(input.runs.is_empty() && input.diagnostics[0].text.contains("damaged"), "{:?}", input.diagnostics);
}

#[test]
fn graphs_count_among_the_kernels() {
    let input = read(&format!("CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT * FROM {KERNELS} LIMIT 2"));
    assert_eq!(["kernels", "[CUDA graph]"].map(|name| calls(&input.runs[0], name)), [Some(32.0), Some(2.0)]);
}

#[test]
fn one_process_may_have_several_gpus() {
    let run = &read(&format!("UPDATE {KERNELS} SET deviceId = 2 WHERE streamId = 13")).runs[0];
    assert_eq!((run.gpus, DeviceTimes::count_a_rank(run)), (Some(2), 2.0));
}

#[test]
fn ranks_count_a_shared_gpu_once_and_leave_out_a_stale_file() {
    let other = |more: &str| changed(&format!("UPDATE {KERNELS} SET end = end + 5; {more}"));
    let sizes = |second: Vec<u8>| {
        let runs = read_bytes(&[("p.rank0.sqlite", POND), ("p.rank1.sqlite", &second)], Options::default()).runs;
        runs.iter().map(|run| (run.ranks, run.gpus)).collect::<Vec<_>>()
    };
    assert_eq!(sizes(other("")), [(Some(2), Some(1))]);
    assert_eq!(sizes(other("UPDATE TARGET_INFO_CUDA_DEVICE SET gpuId = 0")), [(Some(2), Some(2))]);
    assert_eq!(sizes(other("UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = 1")), [(None, None); 2]);
}
