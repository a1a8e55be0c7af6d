//! Folds the records of an I/O module into a summary as they stream past.

use laggard_model::{IoFlow, IoLayer, IoPlace, IoSums, IoTimes};

use super::files::Files;
use super::layout::{Layout, Record};
use super::modules::Layer;

struct FlowPlan {
    bytes: usize,
    calls: Vec<usize>,
    time: usize,
    first_bin: Option<usize>,
}

/// The offsets of the counters that a summary needs, in one version of a module.
pub struct Plan {
    place: IoPlace,
    flows: [FlowPlan; 2],
    opens: Vec<usize>,
    metadata: usize,
    slowest: usize,
    misaligned: Option<usize>,
}

impl Plan {
    pub fn new(layer: &Layer, layout: &Layout) -> Option<Self> {
        let flow = |verb, participle, calls| {
            Some(FlowPlan {
                bytes: layout.offset(&format!("BYTES_{participle}"))?,
                calls: layout.offsets(calls),
                time: layout.offset(&format!("F_{verb}_TIME"))?,
                first_bin: layout.offsets(&format!("SIZE_{verb}_{{,AGG_}}0_100")).pop(),
            })
        };
        Some(Self {
            place: layer.place,
            flows: [flow("READ", "READ", layer.reads)?, flow("WRITE", "WRITTEN", layer.writes)?],
            opens: layout.offsets(layer.opens),
            metadata: layout.offset("F_META_TIME")?,
            slowest: layout.offset("F_SLOWEST_RANK_TIME")?,
            misaligned: layout.offset("FILE_NOT_ALIGNED"),
        })
    }

    pub fn add(&self, record: Record<'_>, sums: &mut IoSums) {
        let add = |sum: &mut u64, at: usize| *sum = sum.saturating_add(record.count(at).unwrap_or(0));
        for (plan, flow) in self.flows.iter().zip([&mut sums.read, &mut sums.write]) {
            let IoFlow { bytes, calls, time, by_size } = flow;
            add(bytes, plan.bytes);
            plan.calls.iter().for_each(|&at| add(calls, at));
            *time += seconds(record, plan.time);
            if let Some(first) = plan.first_bin {
                by_size.get_or_insert_default().iter_mut().enumerate().for_each(|(bin, sum)| add(sum, first + 8 * bin));
            }
        }
        sums.metadata += seconds(record, self.metadata);
        self.opens.iter().for_each(|&at| add(&mut sums.opens, at));
        if let Some(at) = self.misaligned.filter(|&at| record.count(at).is_some()) {
            add(sums.misaligned.get_or_insert(0), at);
        }
    }
}

fn seconds(record: Record<'_>, at: usize) -> f64 {
    Some(record.real(at)).filter(|seconds| seconds.is_finite()).unwrap_or(0.0)
}

pub struct Fold {
    plan: &'static Plan,
    sums: IoSums,
    times: IoTimes,
    pub files: Option<Files>,
}

impl Fold {
    pub fn new(plan: &'static Plan, files: Option<Files>) -> Self {
        Self { plan, sums: IoSums::default(), times: IoTimes::default(), files }
    }

    pub fn add(&mut self, record: Record<'_>) {
        let Plan { flows: [read, write], metadata, slowest, .. } = self.plan;
        self.plan.add(record, &mut self.sums);
        let parts = [read.time, write.time, *metadata].map(|at| seconds(record, at));
        // A record of all ranks holds sums over them, and the slowest one's time besides.
        let time = if record.rank().is_some() { parts.iter().sum() } else { seconds(record, *slowest) };
        match (record.rank(), self.times.own.last_mut()) {
            (None, _) => self.times.shared += time,
            (Some(rank), Some(last)) if last.0 == rank => last.1 += time,
            (Some(rank), _) => self.times.own.push((rank, time)),
        }
        if let Some(files) = &mut self.files {
            let bytes = [read.bytes, write.bytes].map(|at| record.count(at).unwrap_or(0));
            files.add(record.id(), record.rank().is_none(), bytes, parts, time);
        }
    }

    /// All but what [`Files`] adds.
    pub fn summary(&mut self) -> IoLayer {
        let mut times = std::mem::take(&mut self.times);
        times.own.sort_by_key(|own| own.0);
        times.own.dedup_by(|next, sum| {
            sum.1 += if next.0 == sum.0 { next.1 } else { 0.0 };
            next.0 == sum.0
        });
        IoLayer {
            place: self.plan.place,
            bytes: Some(self.sums.read.bytes.saturating_add(self.sums.write.bytes)),
            sums: Some(self.sums),
            times: Some(times),
            ..IoLayer::default()
        }
    }
}
