//! The POP efficiencies of one run, as defined at <https://pop-coe.eu/node/69>.

use laggard_model::{Bounds, CpuTimes, Run, UsageSummary};
use rustc_hash::FxHashMap;

use crate::NoEfficiency;

#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    pub times: UsageSummary,
    pub cpu: Option<CpuTimes>,
    /// The rank with the most useful time.
    pub busiest_rank: Option<u32>,
}

/// The OpenMP factors of TALP's default model, and its share of time outside a GPU's runtime.
#[derive(Clone, Copy)]
pub struct Hybrid {
    pub parallel: f64,
    pub openmp: f64,
    pub serialisation: f64,
    pub load_balance: f64,
    pub scheduling: f64,
    pub offload: Option<f64>,
}

impl Metrics {
    /// The metrics, or why the run has none.
    pub fn of(run: &Run) -> Result<Self, NoEfficiency<'_>> {
        if let Some(fault) = &run.usage.fault {
            return Err(NoEfficiency::Fault(fault));
        }
        let (times, busiest_rank) =
            from_ranks(run).or(run.usage.summary.map(|summary| (summary, None))).ok_or(NoEfficiency::NoMpiTime)?;
        if times.elapsed <= 0.0 || times.useful_mean <= 0.0 {
            return Err(NoEfficiency::TooShort);
        }
        Ok(Self { times, cpu: run.usage.cpu, busiest_rank })
    }

    pub fn mpi_parallel(&self) -> f64 {
        self.times.useful_mean / self.times.elapsed
    }

    pub fn parallel(&self) -> f64 {
        self.hybrid().map_or_else(|| self.mpi_parallel(), |hybrid| hybrid.parallel)
    }

    pub fn load_balance(&self) -> Bounds {
        let UsageSummary { useful_mean, useful_max, .. } = self.times;
        Bounds { low: useful_mean / useful_max.high, high: useful_mean / useful_max.low }
    }

    pub fn communication(&self) -> Bounds {
        let UsageSummary { elapsed, useful_max, .. } = self.times;
        Bounds { low: useful_max.low / elapsed, high: useful_max.high / elapsed }
    }

    /// How much longer the busiest rank computes than the mean one.
    pub fn imbalance_seconds(&self) -> Bounds {
        let UsageSummary { useful_mean, useful_max, .. } = self.times;
        Bounds { low: useful_max.low - useful_mean, high: useful_max.high - useful_mean }
    }

    /// The time in MPI that even the busiest rank has.
    pub fn communication_seconds(&self) -> Bounds {
        let UsageSummary { elapsed, useful_max, .. } = self.times;
        Bounds { low: elapsed - useful_max.high, high: elapsed - useful_max.low }
    }

    pub fn between_nodes(&self) -> Option<f64> {
        Some(self.times.useful_mean / self.times.busiest_node?)
    }

    pub fn within_nodes(&self) -> Option<f64> {
        Some(self.times.busiest_node? / self.times.useful_max.exact()?)
    }

    pub fn hybrid(&self) -> Option<Hybrid> {
        let cpu = self.cpu.filter(CpuTimes::is_hybrid)?;
        let working = cpu.useful + cpu.mpi + cpu.gpu_runtime;
        let (with_serial, all) = (working + cpu.omp_serial, working + cpu.omp_lost());
        let with_imbalance = with_serial + cpu.omp_imbalance;
        Some(Hybrid {
            parallel: cpu.useful / all,
            openmp: working / all,
            serialisation: working / with_serial,
            load_balance: with_serial / with_imbalance,
            scheduling: with_imbalance / all,
            offload: (cpu.gpu_runtime > 0.0).then(|| cpu.useful / (cpu.useful + cpu.gpu_runtime)),
        })
    }

    /// Useful time on one worker: a CPU where threads are seen, else a rank.
    pub fn useful_each(&self) -> f64 {
        self.cpu.map_or(self.times.useful_mean, |cpu| cpu.useful / f64::from(cpu.cpus))
    }
}

fn from_ranks(run: &Run) -> Option<(UsageSummary, Option<u32>)> {
    let ranks = &run.usage.ranks;
    if ranks.is_empty() || run.ranks != u32::try_from(ranks.len()).ok() {
        return None;
    }
    let (mut elapsed, mut sum, mut busiest) = (0.0_f64, 0.0, (f64::NEG_INFINITY, 0));
    let mut nodes: FxHashMap<Option<&str>, (f64, f64)> = FxHashMap::default();
    for rank in ranks {
        let useful = rank.useful?;
        elapsed = elapsed.max(rank.elapsed.or(run.elapsed)?);
        sum += useful;
        if useful > busiest.0 {
            busiest = (useful, rank.rank);
        }
        let (node_sum, node_ranks) = nodes.entry(rank.host.as_deref()).or_default();
        (*node_sum, *node_ranks) = (*node_sum + useful, *node_ranks + 1.0);
    }
    let busiest_node =
        nodes.values().map(|(sum, ranks)| sum / ranks).reduce(f64::max).filter(|_| !nodes.contains_key(&None));
    let useful_mean = sum / ranks.len() as f64;
    Some((UsageSummary { elapsed, useful_mean, useful_max: Bounds::exactly(busiest.0), busiest_node }, Some(busiest.1)))
}
