//! The time that a run lost to I/O.

use itertools::{EitherOrBoth, Itertools};
use laggard_model::{IoLayer, IoPlace, IoTimes, Run};

pub fn layers(run: &Run) -> &[IoLayer] {
    run.io.as_deref().unwrap_or_default()
}

/// Whether some records were lost, so that every figure is a lower bound.
pub fn is_partial(run: &Run) -> bool {
    layers(run).iter().any(|layer| layer.partial)
}

/// The slowest rank's time in I/O.
#[derive(Clone, Copy, Debug)]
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

/// The part of [`time`] on files that not all ranks used.
pub fn unique_time(layer: &IoLayer) -> Option<f64> {
    time(layer).and(layer.times.as_ref()).map(IoTimes::most_own)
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
}
