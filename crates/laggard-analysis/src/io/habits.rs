//! What is wrong with a run's I/O.

use laggard_model::{IoFlow, IoLayer, IoPlace, IoSums, Run, units};
use laggard_page::TimeUnit;

use super::cost::{self, Cost};
use super::layers;
use crate::findings::{Claim, LEAST_SHARE, Proposal};

/// I/O with no bad habit is a finding only if it takes this much of the run.
const MUCH_IO: f64 = 0.15;
/// Darshan's run time can be whole seconds, and no allocation is spent on less.
const LEAST_SECONDS: f64 = 0.1;
/// Fewer accesses than this cost little, whatever they are like.
const MANY_ACCESSES: f64 = 1000.0;
/// At most this is small for a parallel file system, whose stripes are 1 MiB or more.
const SMALL_BYTES: u64 = 100 << 10;
const MUCH_METADATA: f64 = 0.3;

pub(crate) fn proposals(run: &Run, unit: TimeUnit) -> Vec<Proposal> {
    let Some(cost) = Cost::of(run) else { return Vec::new() };
    let matters = |seconds: f64, share: f64| seconds >= (share * run.elapsed.unwrap_or(0.0)).max(LEAST_SECONDS);
    let of_layer = |layer: &IoLayer| Some(habits(&layer.name, cost::time(layer)?, &layer.sums?));
    let stored = layers(run).iter().filter(|layer| layer.place != IoPlace::Library);
    let mut found: Vec<Proposal> = stored.filter_map(of_layer).flatten().flatten().collect();
    found.retain(|proposal| matters(proposal.finding.seconds.unwrap_or(0.0), LEAST_SHARE));
    let largest = found.iter().filter_map(|proposal| proposal.finding.seconds).fold(0.0, f64::max);
    if largest < 0.3 * cost.seconds && matters(cost.seconds, MUCH_IO) {
        let text =
            format!("I/O takes {} on the slowest rank, mostly in {}.", unit.format(cost.seconds), cost.layer.name);
        let advice = "Try less or rarer I/O, more stripes, or overlapping it with computation.";
        found
            .push(Proposal::new("io", cost.seconds, text, advice).claiming(Claim::Transfers).claiming(Claim::Metadata));
    }
    // The others wait for a rank that does I/O of its own.
    let largest = found.iter_mut().min_by(|a, b| crate::statistics::descending(a.finding.seconds, b.finding.seconds));
    largest.filter(|_| cost.rank.is_some()).into_iter().for_each(|proposal| proposal.claims.push(Claim::Waiting));
    found
}

fn small_accesses(flow: IoFlow) -> Option<f64> {
    let bins = flow.by_size?.into_iter().zip(IoFlow::SIZES);
    Some(bins.filter(|(_, (_, most))| most.is_some_and(|most| most <= SMALL_BYTES)).map(|bin| bin.0 as f64).sum())
}

/// Each has the part of the layer's time that it can affect, which is more than it costs.
fn habits(layer: &str, seconds: f64, sums: &IoSums) -> [Option<Proposal>; 3] {
    let Some(parts) = sums.seconds() else { return Default::default() };
    let metadata = parts[2] / parts.iter().sum::<f64>();
    let accesses = sums.read.calls as f64 + sums.write.calls as f64;
    let of_accesses = |count: Option<f64>, kind, fault: &str, advice| {
        let share = count.filter(|&count| count >= MANY_ACCESSES && count > accesses / 2.0)? / accesses;
        let text = format!("{} of {accesses} {layer} reads and writes {fault}.", units::percent(share.min(1.0)));
        Some(Proposal::new(kind, seconds * (1.0 - metadata), text, advice).claiming(Claim::Transfers))
    };
    let small = small_accesses(sums.read).zip(small_accesses(sums.write)).map(|(read, write)| read + write);
    let misaligned = sums.misaligned.map(|count| count as f64);
    [
        of_accesses(small, "small accesses", "are small: 100 KiB or less", "Try buffering, or collective I/O."),
        of_accesses(
            misaligned,
            "misaligned accesses",
            "are misaligned with the file system's blocks",
            "Try an alignment hint, or collective I/O.",
        ),
        (metadata > MUCH_METADATA).then(|| {
            let text = format!(
                "{} of the time in {layer} is metadata: opening ({} times), closing, seeking and the like.",
                units::percent(metadata),
                sums.opens
            );
            Proposal::new("metadata", seconds * metadata, text, "Try fewer files, and keeping them open.")
                .claiming(Claim::Metadata)
        }),
    ]
}

#[cfg(test)]
mod tests {
    use laggard_model::IoTimes;

    use super::*;

    /// A run of 20 s whose 5000 writes take `seconds`.
    fn found(seconds: f64, small: u64, misaligned: u64, metadata: f64) -> Vec<(&'static str, f64)> {
        let by_size = Some([0, small, 0, 0, 5000 - small, 0, 0, 0, 0, 0]);
        let write = IoFlow { bytes: 1 << 20, calls: 5000, time: 1.0 - metadata, by_size };
        let read = IoFlow { by_size: Some([0; 10]), ..IoFlow::default() };
        let sums = Some(IoSums { read, write, metadata, opens: 9, misaligned: Some(misaligned) });
        let layer = IoLayer {
            place: IoPlace::System,
            sums,
            times: Some(IoTimes { own: Vec::new(), shared: seconds }),
            ..IoLayer::default()
        };
        let run = Run { io: Some(vec![layer]), elapsed: Some(20.0), ..Run::new("test", "test") };
        crate::findings::of_run(&run, TimeUnit::Seconds)
            .iter()
            .map(|found| (found.kind, found.seconds.unwrap()))
            .collect()
    }

    #[test]
    fn each_habit_claims_its_part_of_the_time() {
        assert_eq!(found(10.0, 4000, 4000, 0.5), [("small accesses", 5.0), ("metadata", 5.0)]);
        assert_eq!(found(10.0, 0, 4000, 0.0), [("misaligned accesses", 10.0)]);
        assert_eq!(found(10.0, 100, 100, 0.1), [("io", 10.0)]);
    }

    #[test]
    fn habits_do_not_matter_in_little_io() {
        assert_eq!(found(0.5, 4000, 4000, 0.5), []);
    }
}
