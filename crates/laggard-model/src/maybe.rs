//! Optional numbers that take no more room than plain ones. Timers are most of a run, and most of a timer is these.

use std::fmt;

/// A number with one value to spare, which stands for an unknown one.
pub trait Packable: Copy {
    type Bits: Copy + PartialEq;
    const UNKNOWN: Self::Bits;

    fn pack(self) -> Self::Bits;
    fn unpack(bits: Self::Bits) -> Self;
}

macro_rules! packable {
    ($number:ty, $bits:ty, $pack:expr, $unpack:expr) => {
        impl Packable for $number {
            type Bits = $bits;
            const UNKNOWN: $bits = <$bits>::MAX;

            #[inline]
            fn pack(self) -> $bits {
                $pack(self)
            }

            #[inline]
            fn unpack(bits: $bits) -> Self {
                $unpack(bits)
            }
        }
    };
}

// All ones is a NaN that no arithmetic gives.
packable!(f64, u64, f64::to_bits, f64::from_bits);
packable!(u32, u32, u32::from, u32::from);
packable!(u8, u8, u8::from, u8::from);
// One that is too large stays too large, so a damaged position cannot become a valid one.
packable!(usize, u32, |position: usize| position.min(u32::MAX as usize - 1) as u32, |bits| bits as usize);

/// An `Option<T>` in the room of a `T`. Make one with `into()`, from a number or an `Option`.
///
/// The largest `u8` or `u32` counts as unknown. A `usize` is a position in a list, and is kept in 32 bits.
#[derive(Clone, Copy)]
pub struct Maybe<T: Packable>(T::Bits);

impl<T: Packable> Maybe<T> {
    pub fn get(self) -> Option<T> {
        (self.0 != T::UNKNOWN).then(|| T::unpack(self.0))
    }

    pub fn take(&mut self) -> Option<T> {
        std::mem::take(self).get()
    }
}

impl<T: Packable> Default for Maybe<T> {
    fn default() -> Self {
        Self(T::UNKNOWN)
    }
}

impl<T: Packable> From<T> for Maybe<T> {
    fn from(number: T) -> Self {
        Self(number.pack())
    }
}

impl<T: Packable> From<Option<T>> for Maybe<T> {
    fn from(number: Option<T>) -> Self {
        Self(number.map_or(T::UNKNOWN, T::pack))
    }
}

impl<T: Packable + PartialEq> PartialEq for Maybe<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Packable + fmt::Debug> fmt::Debug for Maybe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_number_keeps_every_bit() {
        for number in [0.1, -0.0, f64::MIN_POSITIVE / 2.0, f64::MAX, f64::INFINITY, f64::NAN, -f64::NAN] {
            assert_eq!(Maybe::from(number).get().map(f64::to_bits), Some(number.to_bits()));
        }
        assert_eq!(Maybe::<f64>::from(None).get(), None);
    }

    #[test]
    fn a_position_that_is_too_large_stays_so() {
        assert_eq!(Maybe::from(usize::MAX).get(), Some(u32::MAX as usize - 1));
    }
}
