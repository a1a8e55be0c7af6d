//! The stored forms of the ranks' time in and out of MPI.

use laggard_model::{self as model, Name};
use serde::{Deserialize, Serialize};

use crate::table::Bounds;
use crate::{Damage, Storable};

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    Usage {
        ranks: Vec<RankTime>,
        summary: Option<UsageSummary>,
        cpu: Option<CpuTimes>,
        fault: Option<String>,
        approximation: Option<Name>,
        calls: Option<Calls>,
    }
}

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    RankTime {
        rank: u32,
        host: Option<Name>,
        elapsed: Option<f64>,
        mpi: Option<f64>,
        useful: Option<f64>,
    }
}

stored_struct! {
    UsageSummary {
        elapsed: f64,
        useful_mean: f64,
        useful_max: Bounds,
        busiest_node: Option<f64>,
    }
}

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    CpuTimes {
        cpus: u32,
        useful: f64,
        mpi: f64,
        gpu_runtime: f64,
        omp_serial: f64,
        omp_imbalance: f64,
        omp_scheduling: f64,
        instructions: Option<f64>,
        cycles: Option<f64>,
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Calls {
    functions: Vec<Name>,
    ranks: Vec<RankCalls>,
    has_sync: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct RankCalls {
    rank: u32,
    packed: Box<[u8]>,
}

impl Storable for model::Calls {
    type Stored = Calls;

    fn store(&self) -> Calls {
        let Self { functions, ranks, has_sync } = self;
        let ranks = ranks.iter().map(|calls| RankCalls { rank: calls.rank, packed: calls.packed().into() }).collect();
        Calls { functions: functions.clone(), ranks, has_sync: *has_sync }
    }

    fn load(Calls { functions, ranks, has_sync }: Calls) -> Result<Self, Damage> {
        let load = |RankCalls { rank, packed }| model::RankCalls::from_packed(rank, packed, functions.len());
        let ranks =
            ranks.into_iter().map(load).collect::<Option<_>>().ok_or(Damage("a rank's MPI calls cannot be read"))?;
        Ok(Self { functions, ranks, has_sync })
    }
}
