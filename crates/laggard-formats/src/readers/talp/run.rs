//! Makes a run of TALP's records. Its printed efficiencies have two decimals and are sometimes
//! wrong, so everything comes from the times.

use itertools::Itertools;
use laggard_model::{Bounds, CpuTimes, Kind, Part, RankTime, Run, Sample, Structure, Timer, UsageSummary};

use super::{JSON_NAME, Metrics, Record, Region};

const WHOLE_RUN: [&str; 3] = ["Global", "Application", "MPI Execution"];
const ELAPSED: &[&str] = &["elapsedTime"];
const USEFUL: &[&str] = &["usefulTime", "useful"];
const MPI: &[&str] = &["mpiTime", "notUsefulMPI"];
const OMP_SERIAL: &[&str] = &["ompSerializationTime", "notUsefulOMPSerialization"];
const OMP_IMBALANCE: &[&str] = &["ompLoadImbalanceTime", "notUsefulOMPLoadBalance"];
const OMP_SCHEDULING: &[&str] = &["ompSchedulingTime", "notUsefulOMPScheduling"];

pub fn build(metrics: &Metrics) -> Option<Run> {
    let mut run = Run::new(JSON_NAME, &metrics.origin.file);
    run.date = metrics.date.clone();
    metrics.version.iter().for_each(|version| run.remark("DLB", version.to_string()));
    let whole = WHOLE_RUN.iter().find_map(|name| metrics.regions.iter().position(|region| region.name == *name));
    let region = metrics.regions.get(whole.unwrap_or(0))?;
    let overall = region.overall.as_ref();
    let count = |key| overall.and_then(|record| record.count(key));
    let rank_records = Some(region.ranks.len() as u32).filter(|&count| count > 0);
    // A program without MPI reports 0 ranks, and is one process.
    let no_mpi = overall.is_some_and(|record| record.number(&["numMpiRanks"]) == Some(0.0));
    run.ranks = count("numMpiRanks").or(rank_records).or(no_mpi.then_some(1));
    // The CSV file of ranks has no end mark, so only this shows that it was cut between rows.
    run.complete &= whole.is_none() || rank_records.is_none() || rank_records >= run.ranks;
    run.nodes = count("numNodes");
    let cpus =
        count("numCpus").or_else(|| region.ranks.iter().map(|rank| rank.count("numCpus")).try_fold(0, add_counts));
    let cpus = cpus.filter(|&cpus| cpus > 0).or(run.ranks);
    run.threads = cpus.zip(run.ranks).filter(|(cpus, ranks)| cpus % ranks == 0).map(|(cpus, ranks)| cpus / ranks);

    let mut part = Part { whole, ..Part::new("run", Structure::Flat) };
    part.timers.extend(metrics.regions.iter().map(|region| region_timer(region, metrics)));
    if let Some(whole) = whole {
        run.elapsed = part.timers[whole].max();
        run.usage.cpu = cpus.and_then(|cpus| cpu_times(region, cpus));
        let is_hybrid = run.usage.cpu.is_some_and(|cpu| cpu.is_hybrid());
        run.usage.ranks = region.ranks.iter().filter_map(|rank| rank_time(rank, run.threads, is_hybrid)).collect();
        run.usage.ranks.sort_by_key(|rank| rank.rank);
        run.usage.summary = overall.and_then(|record| summary(record, is_hybrid));
        if metrics.regions.len() == 1 {
            add_activities(&mut part, &run);
        }
    }
    run.parts.push(part);
    Some(run)
}

fn add_counts(sum: u32, count: Option<u32>) -> Option<u32> {
    sum.checked_add(count?)
}

fn rank_number(record: &Record) -> Option<u32> {
    record.number(&["rank", "Rank"]).map(|rank| rank as u32)
}

fn region_timer(region: &Region, metrics: &Metrics) -> Timer {
    let sample = |record: &Record| {
        let calls = record.count("numMeasurements").unwrap_or(0);
        Some(Sample::new(rank_number(record)?, calls.into(), record.seconds(ELAPSED)?))
    };
    let samples = region.ranks.iter().filter_map(sample).sorted_by_key(|sample| sample.rank).collect();
    let mut timer = Timer { samples, ..Timer::new(&region.name, metrics.origin.clone()) };
    timer.summarise_samples();
    if let Some(overall) = region.overall.as_ref().filter(|_| timer.samples.is_empty()) {
        (timer.max, timer.ranks) = (overall.seconds(ELAPSED).into(), overall.count("numMpiRanks").into());
        timer.calls =
            overall.number(&["numMeasurements"]).map(|calls| calls / f64::from(timer.ranks().unwrap_or(1))).into();
    }
    timer
}

/// With no regions of the user's, computation and MPI are all that the run can be split into.
fn add_activities(part: &mut Part, run: &Run) {
    let times: [(_, _, fn(&RankTime) -> _); 2] =
        [("Computation", Kind::Computation, |r| r.useful), ("MPI", Kind::Mpi, |r| r.mpi)];
    for (name, kind, time) in times.into_iter().filter(|_| !run.usage.ranks.is_empty()) {
        let samples = run.usage.ranks.iter().filter_map(|rank| Some(Sample::new(rank.rank, 0, time(rank)?))).collect();
        let mut timer = Timer { parent: 0.into(), kind, samples, ..Timer::new(name, part.timers[0].origin.clone()) };
        timer.summarise_samples();
        part.push(timer);
        part.structure = Structure::Tree;
    }
}

/// MPI time per CPU. Threads that idle while their rank is in MPI count too, where TALP says.
fn mpi_per_cpu(record: &Record, cpus: Option<u32>) -> Option<f64> {
    let idle = record.seconds(&["mpiWorkerIdleTime"]).unwrap_or(0.0);
    Some((record.seconds(MPI)? + idle) / f64::from(record.count("numCpus").or(cpus)?))
}

fn rank_time(record: &Record, threads: Option<u32>, is_hybrid: bool) -> Option<RankTime> {
    let (elapsed, mpi) = (record.seconds(ELAPSED), mpi_per_cpu(record, threads));
    let useful = if is_hybrid {
        elapsed.zip(mpi).map(|(elapsed, mpi)| elapsed - mpi)
    } else {
        record.seconds(USEFUL).zip(record.count("numCpus").or(threads)).map(|(useful, cpus)| useful / f64::from(cpus))
    };
    let host = record.text(&["hostname", "Hostname"]).map(Into::into);
    Some(RankTime { rank: rank_number(record)?, host, elapsed, mpi, useful })
}

fn cpu_times(region: &Region, cpus: u32) -> Option<CpuTimes> {
    // 3.5a repeats the scheduling time as the serialisation time; its per-rank records are right.
    let sum = |keys: &[&str]| match &region.ranks[..] {
        [] => region.overall.as_ref()?.seconds(keys),
        ranks => ranks.iter().map(|rank| rank.seconds(keys)).sum(),
    };
    let counter = |key| region.overall.as_ref()?.number(&[key]).filter(|&count| count > 0.0);
    let mut times = CpuTimes {
        cpus,
        useful: sum(USEFUL)?,
        mpi: sum(MPI)?,
        gpu_runtime: sum(&["gpuRuntimeTime"]).unwrap_or(0.0),
        omp_serial: sum(OMP_SERIAL).unwrap_or(0.0),
        omp_imbalance: sum(OMP_IMBALANCE).unwrap_or(0.0),
        omp_scheduling: sum(OMP_SCHEDULING).unwrap_or(0.0),
        instructions: counter("instructions"),
        cycles: counter("cycles"),
    };
    if times.omp_serial > 0.0 && times.omp_serial == times.omp_scheduling {
        let available = region.overall.as_ref()?.seconds(ELAPSED)? * f64::from(cpus);
        let accounted = times.useful + times.mpi + times.gpu_runtime + times.omp_imbalance + times.omp_scheduling;
        times.omp_serial = (available - accounted).max(0.0);
    }
    Some(times)
}

fn summary(record: &Record, is_hybrid: bool) -> Option<UsageSummary> {
    let elapsed = record.seconds(ELAPSED)?;
    let outside = |key| record.seconds(&[key]).map(|mpi| elapsed - mpi);
    let (useful_mean, useful_max, busiest_node) = if let Some(busiest_rank) = outside("minMpiNormdProc") {
        (elapsed - mpi_per_cpu(record, None)?, busiest_rank, outside("minMpiNormdNode"))
    } else if let Some(mean) = record.seconds(&["usefulNormdApp", "usefulNomrdApp"]) {
        // 3.5 gives useful time per CPU, which leaves out OpenMP's losses; keep its proportions.
        let max = record.seconds(&["maxUsefulNormdProc"])?;
        let stretch = if is_hybrid { elapsed / (max + record.seconds(&["mpiNormdOfMaxUseful"])?) } else { 1.0 };
        (mean * stretch, max * stretch, record.seconds(&["maxUsefulNormdNode"]).map(|node| node * stretch))
    } else {
        // 3.4 has efficiencies and no times.
        let share = |key| record.number(&[key]).map(|efficiency| efficiency * elapsed);
        (share("parallelEfficiency")?, share("communicationEfficiency")?, None)
    };
    // With more ranks than cores, TALP's figure per node is nonsense.
    let busiest_node = busiest_node.filter(|node| (useful_mean * 0.999..=useful_max * 1.001).contains(node));
    Some(UsageSummary { elapsed, useful_mean, useful_max: Bounds::exactly(useful_max), busiest_node })
}
