//! The lengths of a phase's single occurrences, and their exact quantiles.

use laggard_model::statistics::Place;

use super::log::{Nanos, seconds};

/// Sixteen for each power of two.
const BUCKETS: usize = 4096;

/// One rank's, in no order. A phase that occurs often is short, and so takes 4 bytes each time.
#[derive(Default)]
pub struct Lengths {
    short: Vec<u32>,
    long: Vec<Nanos>,
    pub sum: Nanos,
}

impl Lengths {
    #[inline]
    pub fn push(&mut self, nanos: Nanos) {
        self.sum = self.sum.saturating_add(nanos);
        match u32::try_from(nanos) {
            Ok(short) => self.short.push(short),
            Err(_) => self.long.push(nanos),
        }
    }

    pub fn shrink(&mut self) {
        self.short.shrink_to_fit();
        self.long.shrink_to_fit();
    }

    pub fn len(&self) -> usize {
        self.short.len() + self.long.len()
    }

    fn iter(&self) -> impl Iterator<Item = Nanos> {
        self.short.iter().map(|&short| short.into()).chain(self.long.iter().copied())
    }
}

/// Of all ranks, in seconds.
pub struct Quantiles {
    pub count: usize,
    pub median: f64,
    pub p99: f64,
    pub max: f64,
}

impl Quantiles {
    /// Exact, with no copy of all the lengths: a histogram says which few need ordering.
    pub fn of(pieces: &[&Lengths]) -> Option<Self> {
        let bucket = |nanos: Nanos| ((nanos as f32).to_bits() >> 19) as usize % BUCKETS;
        let (mut sizes, mut count) = ([0; BUCKETS], 0_usize);
        for piece in pieces {
            piece.iter().for_each(|nanos| sizes[bucket(nanos)] += 1);
            count += piece.len();
        }
        let places = [Place::of(0.5, count)?, Place::of(0.99, count)?, Place::of(1.0, count)?];
        let mut wanted = places.map(|place| place.positions);
        let (mut is_kept, mut kept_so_far) = ([false; BUCKETS], 0);
        // Positions among all lengths become positions among the kept ones.
        for (size, is_kept) in sizes.into_iter().zip(&mut is_kept).filter(|(size, _)| *size > 0) {
            *is_kept = wanted.as_flattened().iter().any(|at| (kept_so_far..kept_so_far + size).contains(at));
            if *is_kept {
                kept_so_far += size;
            } else {
                wanted.as_flattened_mut().iter_mut().filter(|at| **at >= kept_so_far).for_each(|at| *at -= size);
            }
        }
        let mut kept = Vec::with_capacity(kept_so_far);
        pieces
            .iter()
            .flat_map(|piece| piece.iter())
            .filter(|&nanos| is_kept[bucket(nanos)])
            .for_each(|nanos| kept.push(nanos));
        let [median, p99, max] = std::array::from_fn(|quantile| {
            let [low, high] = wanted[quantile].map(|at| *kept.select_nth_unstable(at).1);
            seconds(low + places[quantile].between([0.0, (high - low) as f64]).round() as Nanos)
        });
        Some(Self { count, median, p99, max })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn quantiles(all: &[Nanos]) -> Quantiles {
        let mut ranks: [Lengths; 3] = Default::default();
        all.iter().enumerate().for_each(|(at, &nanos)| ranks[at % 3].push(nanos));
        Quantiles::of(&ranks.each_ref()).unwrap()
    }

    #[test]
    fn quantiles_interpolate() {
        let lengths = quantiles(&[4000, 1000, 3000, 2000]);
        assert_eq!((lengths.median, lengths.p99, lengths.max), (2.5e-6, 3.97e-6, 4e-6));
    }

    #[test]
    fn quantiles_are_those_of_the_sorted_lengths() {
        for modulus in [1, 7, 1009, 1 << 40] {
            let mut all = (0..1001_i64).map(|n| n.pow(5) % modulus).collect_vec();
            let lengths = quantiles(&all);
            all.sort();
            assert_eq!([lengths.median, lengths.p99, lengths.max], [500, 990, 1000].map(|at| seconds(all[at])));
        }
    }
}
