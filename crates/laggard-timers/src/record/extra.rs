//! What the hot path never touches in a node: added time, counters and mistakes.

use super::node::Tally;
use crate::Totals;

struct Count {
    event: &'static str,
    total: Tally,
    readings: Tally,
}

#[derive(Default)]
pub struct Extra {
    /// Of added time. Seconds are the bits of an `f64`.
    calls: Tally,
    seconds: Tally,
    shortest: Tally,
    longest: Tally,
    /// Not 0 while a call that has left the stack is running.
    pub astray: Tally,
    pub overlaps: Tally,
    /// Stops while the timer was not running.
    pub unmatched_stops: Tally,
    counts: Box<[Count]>,
}

impl Extra {
    pub fn new(events: impl Iterator<Item = &'static str>) -> Self {
        let count = |event| Count { event, total: Tally::default(), readings: Tally::default() };
        Self { counts: events.map(count).collect(), ..Self::default() }
    }

    fn added(&self) -> Totals {
        let (calls, seconds) = (self.calls.get(), |tally: &Tally| f64::from_bits(tally.get()));
        let [shortest_call, longest_call] = [&self.shortest, &self.longest].map(|it| (calls > 0).then(|| seconds(it)));
        Totals { calls, seconds: seconds(&self.seconds), shortest_call, longest_call, ..Totals::default() }
    }

    pub fn add_time(&self, seconds: f64, calls: u64) {
        let (mut sum, each) = (self.added(), (calls > 0).then(|| seconds / calls as f64));
        sum.add(&Totals { calls, seconds, shortest_call: each, longest_call: each, ..Totals::default() });
        self.shortest.set(sum.shortest_call.unwrap_or_default().to_bits());
        self.longest.set(sum.longest_call.unwrap_or_default().to_bits());
        self.seconds.set(sum.seconds.to_bits());
        self.calls.set(sum.calls);
    }

    pub fn add_count(&self, event: &str, more: i64) {
        if let Some(count) = self.counts.iter().find(|count| count.event == event) {
            count.total.set(count.total.get().cast_signed().saturating_add(more).cast_unsigned());
            count.readings.add(1);
        }
    }

    pub fn totals(&self) -> Totals {
        let read = self.counts.iter().filter(|count| count.readings.get() > 0);
        let counters = read.map(|count| (count.event.to_owned(), count.total.get().cast_signed())).collect();
        Totals { running: self.astray.get() != 0, overlaps: self.overlaps.get() != 0, counters, ..self.added() }
    }

    pub fn reset(&self) {
        let counts = self.counts.iter().flat_map(|count| [&count.total, &count.readings]);
        counts.chain([&self.calls, &self.seconds, &self.overlaps]).for_each(|tally| tally.set(0));
    }
}
