//! The time that a run lost to I/O, and the habits that may explain it.

use itertools::{EitherOrBoth, Itertools};
use laggard_model::{Finding, IoFlow, IoLayer, IoPlace, IoSums, IoTimes, Run, TimeUnit, units};

use super::layers;

/// Habits matter only in a layer that takes this much of the run.
const LEAST_SHARE: f64 = 0.05;
/// Fewer accesses than this cost little, whatever they are like.
const MANY_ACCESSES: f64 = 1000.0;
/// At most this is small for a parallel file system, whose stripes are 1 MiB or more.
const SMALL_BYTES: u64 = 100 << 10;
const MUCH_METADATA: f64 = 0.3;

/// The slowest rank's time in I/O.
#[derive(Clone, Copy)]
pub struct Cost<'a> {
    pub seconds: f64,
    /// Of the run. None if that is unknown, or the estimate exceeds it.
    pub share: Option<f64>,
    /// The layer with most of that time.
    pub layer: &'a IoLayer,
    /// Known if most of the time is in files that not all ranks used.
    pub rank: Option<u32>,
}

pub fn time(layer: &IoLayer) -> Option<f64> {
    // Negative times can cancel all the others.
    layer.times.as_ref()?.by_slowest().filter(|&time| time > 0.0 || has_sound_timers(layer))
}

fn has_sound_timers(layer: &IoLayer) -> bool {
    layer.sums.is_none_or(|sums| sums.seconds().is_some())
}

/// In bytes a second.
pub fn rate(layer: &IoLayer) -> Option<f64> {
    Some(layer.bytes? as f64 / time(layer).filter(|&time| time > 0.0)?)
}

/// The bytes that reached storage, each counted once.
pub fn stored_bytes(run: &Run) -> Option<u64> {
    let stored = layers(run).iter().filter(|layer| layer.place != IoPlace::Library);
    let libraries = || layers(run).iter().filter_map(|layer| layer.bytes).max();
    stored.filter_map(|layer| layer.bytes).reduce(u64::saturating_add).max(libraries().filter(|_| !has_system(run)))
}

fn has_system(run: &Run) -> bool {
    layers(run).iter().any(|layer| layer.place == IoPlace::System)
}

/// Rank by rank, so that the maxima of different ranks are not added.
fn together(a: &IoTimes, b: &IoTimes) -> IoTimes {
    let own = a.own.iter().merge_join_by(&b.own, |a, b| a.0.cmp(&b.0)).map(|pair| match pair {
        EitherOrBoth::Both(a, b) => (a.0, a.1 + b.1),
        EitherOrBoth::Left(&one) | EitherOrBoth::Right(&one) => one,
    });
    IoTimes { own: own.collect(), shared: a.shared + b.shared }
}

impl<'a> Cost<'a> {
    /// The costliest of the layers that nest, with those that stand apart from them.
    pub fn of(run: &'a Run) -> Option<Self> {
        let is_trusted = |layer: &&IoLayer| time(layer).is_some() && has_sound_timers(layer);
        let timed = || layers(run).iter().filter(is_trusted);
        let costliest = |a: &'a IoLayer, b: &'a IoLayer| if time(b) > time(a) { b } else { a };
        let nested = timed().filter(|layer| layer.place != IoPlace::Apart).reduce(costliest);
        let counted = || nested.into_iter().chain(timed().filter(|layer| layer.place == IoPlace::Apart));
        let times = counted()
            .filter_map(|layer| layer.times.as_ref())
            .fold(IoTimes::default(), |sum, more| together(&sum, more));
        let (seconds, layer) = (times.by_slowest()?, counted().reduce(costliest)?);
        let share = run.elapsed.map(|elapsed| seconds / elapsed).filter(|&share| share <= 1.0);
        let rank =
            times.slowest_own().filter(|own| own.1 > 10.0 * times.shared && run.ranks != Some(1)).map(|own| own.0);
        Some(Self { seconds, share, layer, rank })
    }
}

/// The time in I/O, then what is wrong with it. Empty if that time is unknown.
pub fn findings(run: &Run, unit: TimeUnit) -> Vec<Finding> {
    let Some(cost) = Cost::of(run) else { return Vec::new() };
    let who = cost.rank.map_or("The slowest rank".to_owned(), |rank| format!("The slowest rank, {rank},"));
    let bound = if layers(run).iter().any(|layer| layer.partial) { "at least" } else { "about" };
    let of_run = match (cost.share, run.elapsed) {
        (Some(share), Some(elapsed)) => format!(": {} of the {} run", units::percent(share), unit.format(elapsed)),
        (None, Some(elapsed)) => {
            format!(
                ". That is more than the {} run, so threads or files were busy at the same time",
                unit.format(elapsed)
            )
        }
        _ => String::new(),
    };
    let text =
        format!("{who} spent {bound} {} in I/O, mostly in {}{of_run}.", unit.format(cost.seconds), cost.layer.name);
    let mut findings = vec![Finding { kind: "io", text, seconds: Some(cost.seconds), ..Finding::default() }];
    for layer in layers(run).iter().filter(|layer| layer.place != IoPlace::Library) {
        let matters = |seconds: &f64| *seconds > LEAST_SHARE * run.elapsed.unwrap_or(0.0);
        if let Some((seconds, sums)) = time(layer).filter(matters).zip(layer.sums) {
            findings.extend(habits(&layer.name, seconds, &sums).into_iter().flatten());
        }
    }
    // Threads can spend more time in I/O than the run took, but no more than that can be gained.
    let most = run.elapsed.unwrap_or(f64::INFINITY);
    findings.iter_mut().for_each(|finding| finding.seconds = finding.seconds.map(|seconds| seconds.min(most)));
    findings
}

/// Each has the part of the layer's time that it can affect, which is more than it costs.
fn habits(layer: &str, seconds: f64, sums: &IoSums) -> [Option<Finding>; 3] {
    let Some(parts) = sums.seconds() else { return Default::default() };
    let metadata = parts[2] / parts.iter().sum::<f64>();
    let accesses = sums.read.calls as f64 + sums.write.calls as f64;
    let small = |flow: IoFlow| {
        let bins = flow.by_size?.into_iter().zip(IoFlow::SIZES);
        Some(
            bins.filter(|(_, (_, most))| most.is_some_and(|most| most <= SMALL_BYTES))
                .map(|bin| bin.0 as f64)
                .sum::<f64>(),
        )
    };
    let of_accesses = |count: Option<f64>, kind, fault: &str| {
        let share =
            count.filter(|&count| count >= MANY_ACCESSES && count > accesses / 2.0 && metadata < 0.9)? / accesses;
        let text = format!("{} of {accesses} {layer} reads and writes {fault}", units::percent(share.min(1.0)));
        Some(Finding { kind, text, seconds: Some(seconds * (1.0 - metadata)), ..Finding::default() })
    };
    let small = small(sums.read).zip(small(sums.write)).map(|(read, write)| read + write);
    [
        of_accesses(
            small,
            "small accesses",
            "are of 100 KiB or less. Buffering or collective I/O would make them larger.",
        ),
        of_accesses(
            sums.misaligned.map(|count| count as f64),
            "misaligned accesses",
            "do not start on a block boundary, which makes ranks contend for blocks that they share.",
        ),
        (metadata > MUCH_METADATA).then(|| {
            let text = format!(
                "{} of the time in {layer} is metadata: opening ({} times), closing, seeking and the like.",
                units::percent(metadata),
                sums.opens
            );
            Finding { kind: "metadata", text, seconds: Some(seconds * metadata), ..Finding::default() }
        }),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(layers: &[(IoPlace, &[(u32, f64)])]) -> Run {
        let layer = |&(place, own): &(IoPlace, &[(u32, f64)])| IoLayer {
            place,
            times: Some(IoTimes { own: own.to_vec(), shared: 0.0 }),
            ..IoLayer::default()
        };
        Run { io: Some(layers.iter().map(layer).collect()), elapsed: Some(20.0), ..Run::new("test", "test") }
    }

    #[test]
    fn nested_layers_are_not_added_and_others_only_rank_by_rank() {
        let (library, system) = ((IoPlace::Library, &[(0, 5.0), (1, 4.0)][..]), (IoPlace::System, &[(0, 4.5)][..]));
        let run = run(&[library, system, (IoPlace::Apart, &[(1, 2.0), (2, 3.0)])]);
        let cost = Cost::of(&run).unwrap();
        assert_eq!((cost.seconds, cost.share, cost.rank), (6.0, Some(0.3), Some(1)));
    }

    #[test]
    fn habits_are_named_only_where_io_matters() {
        let write =
            IoFlow { bytes: 1 << 20, calls: 5000, time: 6.0, by_size: Some([0, 4000, 0, 0, 1000, 0, 0, 0, 0, 0]) };
        let read = IoFlow { by_size: Some([0; 10]), ..IoFlow::default() };
        let kinds = |seconds| {
            let mut run = run(&[(IoPlace::System, &[(0, seconds)])]);
            run.io.as_mut().unwrap()[0].sums =
                Some(IoSums { read, write, metadata: 4.0, opens: 9, misaligned: Some(2000) });
            findings(&run, TimeUnit::Seconds)
                .iter()
                .map(|finding| (finding.kind, finding.seconds.unwrap()))
                .collect_vec()
        };
        assert_eq!(kinds(10.0), [("io", 10.0), ("small accesses", 6.0), ("metadata", 4.0)]);
        assert_eq!(kinds(0.5), [("io", 0.5)]);
    }
}
