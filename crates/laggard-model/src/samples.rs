//! A timer's times on single ranks and threads.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::{Deref, DerefMut};

/// One thread's inclusive time in a timer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub rank: u32,
    pub thread: u32,
    pub calls: Option<NonZeroU64>,
    pub time: f64,
}

impl Sample {
    /// A sample of a rank's first thread. A count of 0 stands for an unknown one.
    pub fn new(rank: u32, calls: u64, time: f64) -> Self {
        Self { rank, thread: 0, calls: NonZeroU64::new(calls), time }
    }

    /// The first of a rank's `threads` with the most time, which stands for the rank.
    pub fn slowest(threads: &[Self]) -> Option<&Self> {
        threads.iter().reduce(|a, b| if b.time > a.time { b } else { a })
    }
}

/// A `Vec<Sample>` in the room of a pointer, since most timers have none.
#[derive(Clone, Default)]
#[expect(clippy::box_collection)]
pub struct Samples(Option<Box<Vec<Sample>>>);

impl Deref for Samples {
    type Target = Vec<Sample>;

    #[inline]
    fn deref(&self) -> &Vec<Sample> {
        static NONE: Vec<Sample> = Vec::new();
        self.0.as_deref().unwrap_or(&NONE)
    }
}

impl DerefMut for Samples {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<Sample> {
        self.0.get_or_insert_default()
    }
}

impl From<Vec<Sample>> for Samples {
    fn from(samples: Vec<Sample>) -> Self {
        Self((!samples.is_empty()).then(|| Box::new(samples)))
    }
}

impl FromIterator<Sample> for Samples {
    fn from_iter<I: IntoIterator<Item = Sample>>(samples: I) -> Self {
        Vec::from_iter(samples).into()
    }
}

impl<'a> IntoIterator for &'a Samples {
    type Item = &'a Sample;
    type IntoIter = std::slice::Iter<'a, Sample>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Samples {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
