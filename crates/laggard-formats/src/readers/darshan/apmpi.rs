//! AutoPerf's MPI module: one record per rank, with the counts and times of 74 functions.

use std::sync::LazyLock;

use laggard_model::{Call, Calls, Messages, Name, RankCalls, RankTime, Usage};

use super::layout::{Record, expand, name};
use super::modules::{APMPI, MPI_FUNCTIONS};

const HOST_BYTES: usize = 128;

/// Where one function's fields start. The size bins follow the bytes, and the extremes follow the time.
struct Function {
    name: Name,
    count: usize,
    bytes: Option<usize>,
    time: usize,
    sync: Option<usize>,
}

static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let function = |name: String| {
        let offset = |field| APMPI.layout(1).offset(&format!("{name}_{field}"));
        let (count, time) = (offset("CALL_COUNT")?, offset("TOTAL_TIME")?);
        let (bytes, sync) = (offset("TOTAL_BYTES"), offset("TOTAL_SYNC_TIME"));
        Some(Function { name: format!("MPI_{name}").into(), count, bytes, time, sync })
    };
    expand(MPI_FUNCTIONS).into_iter().filter_map(function).collect()
});

#[derive(Default)]
pub struct Apmpi {
    pub has_sync: bool,
    times: Vec<RankTime>,
    calls: Vec<RankCalls>,
    scratch: Vec<Call>,
}

impl Apmpi {
    pub fn add(&mut self, record: Record<'_>) {
        let Some(rank) = record.rank() else { return };
        self.scratch.clear();
        for (number, function) in FUNCTIONS.iter().enumerate() {
            let Some(count) = record.count(function.count).filter(|&count| count > 0) else { continue };
            let sync = function.sync.map(|at| record.real(at));
            // The header, which would say so, is missing if rank 0 made no call.
            self.has_sync |= sync > Some(0.0);
            self.scratch.push(Call {
                function: number,
                count,
                time: record.real(function.time),
                min: Some(record.real(function.time + 8)),
                max: Some(record.real(function.time + 16)),
                sync: sync.filter(|_| self.has_sync),
                messages: function.bytes.map(|at| Messages {
                    bytes: record.word(at),
                    by_size: std::array::from_fn(|bin| record.word(at + 8 + 8 * bin)),
                }),
            });
        }
        // The stored total is 0 unless the job ended with a reduction over all ranks. Added in this
        // order, the parts give the very same number.
        let parts = self.scratch.iter().map(|call| call.time).chain(self.scratch.iter().filter_map(|call| call.sync));
        let mpi = Some(parts.fold(0.0, |sum, part| sum + part)).filter(|mpi| mpi.is_finite());
        let host = record.text(APMPI.layout(1).bytes - HOST_BYTES, HOST_BYTES);
        let neighbour = self.times.last().and_then(|last| last.host.as_ref()).filter(|last| last.as_bytes() == host);
        self.times.push(RankTime { rank, host: neighbour.cloned().or_else(|| name(host)), mpi, ..RankTime::default() });
        self.calls.push(RankCalls::new(rank, &self.scratch));
    }

    pub fn highest_rank(&self) -> Option<u32> {
        self.times.iter().map(|time| time.rank).max()
    }

    /// `all_ranks` is the job's size, if every rank that made a call is known to have its record here.
    pub fn into_usage(self, all_ranks: Option<u32>, elapsed: Option<f64>) -> Usage {
        let Self { has_sync, mut times, mut calls, .. } = self;
        // The job's size is only a number in the file, so it alone may not claim much memory.
        let is_credible = |ranks: &u32| (times.len() + 1..=4096 + 16 * times.len()).contains(&(*ranks as usize));
        let silent = 0..all_ranks.filter(is_credible).unwrap_or(0);
        times.extend(silent.map(|rank| RankTime { rank, mpi: Some(0.0), ..RankTime::default() }));
        // The sorts are stable, so a rank's own record comes first and stays.
        times.sort_by_key(|time| time.rank);
        times.dedup_by_key(|time| time.rank);
        calls.sort_by_key(|calls| calls.rank);
        calls.dedup_by_key(|calls| calls.rank);
        let fault = match elapsed {
            None => Some("the log has no end time"),
            Some(_) if times.iter().any(|time| time.mpi > elapsed) => {
                Some("a rank's MPI time exceeds the run time, as when several threads call MPI")
            }
            Some(_) => None,
        };
        for time in times.iter_mut().filter(|_| fault.is_none()) {
            time.useful = elapsed.zip(time.mpi).map(|(elapsed, mpi)| elapsed - mpi);
        }
        let functions = FUNCTIONS.iter().map(|function| function.name.clone()).collect();
        Usage {
            ranks: times,
            fault: fault.map(str::to_owned),
            approximation: Some(
                "every rank is taken to have run as long as the job, and time in MPI calls that are not timed \
                 counts as useful"
                    .into(),
            ),
            calls: Some(Calls { functions, ranks: calls, has_sync }),
            ..Usage::default()
        }
    }
}
