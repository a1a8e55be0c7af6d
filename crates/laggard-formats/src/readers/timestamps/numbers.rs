//! Times and values from text.

use super::log::{Nanos, Value};
use crate::fields;

/// Later than any epoch time, and early enough that no difference overflows.
const MOST_SECONDS: i64 = 4_600_000_000;
const POWERS: [i64; 10] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000];

/// The number that `bytes` starts with, and how many digits it has. It wraps beyond 18 of them.
#[inline(always)]
pub fn digits(bytes: &[u8]) -> (i64, usize) {
    let (mut number, mut count) = (0, 0);
    // Eight bytes at once, with no branch on the length, which varies from row to row.
    if let Some(&eight) = bytes.first_chunk() {
        let word = u64::from_le_bytes(eight) ^ 0x3030_3030_3030_3030;
        count =
            ((word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080).trailing_zeros() as usize / 8;
        let ones = word.unbounded_shl(64 - 8 * count as u32);
        let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        number = ((fours * 10_000 + (fours >> 32)) & 0xffff_ffff) as i64;
        if count < 8 {
            return (number, count);
        }
    }
    while let Some(digit @ 0..=9) = bytes.get(count).map(|byte| byte.wrapping_sub(b'0')) {
        number = number.wrapping_mul(10).wrapping_add(digit.into());
        count += 1;
    }
    (number, count)
}

/// Reads times that are plain decimals. Most have the same whole seconds as the one before.
#[derive(Default)]
pub struct Clock {
    /// The text of the latest whole seconds, with their point, and the bits that it takes.
    text: u128,
    mask: u128,
    length: usize,
    whole: Nanos,
}

impl Clock {
    /// The time that `bytes` starts with, to the nanosecond, and its length.
    #[inline(always)]
    pub fn read(&mut self, bytes: &[u8]) -> Option<(Nanos, usize)> {
        let start = bytes.first_chunk().map_or(0, |&chunk| u128::from_le_bytes(chunk));
        if self.text == 0 || start & self.mask != self.text {
            let (whole, length) = digits(bytes);
            if !(1..=10).contains(&length) || whole >= MOST_SECONDS {
                return None;
            } else if bytes.get(length) != Some(&b'.') {
                return Some((whole * POWERS[9], length));
            }
            let mask = (1 << (8 * (length + 1))) - 1;
            *self = Self { text: start & mask, mask, length: length + 1, whole: whole * POWERS[9] };
        }
        let decimals = &bytes[self.length..];
        let (mut fraction, places) = digits(decimals);
        if places > 9 {
            fraction = (digits(&decimals[..10]).0 + 5) / 10;
        }
        Some((self.whole + fraction * POWERS[9 - places.min(9)], self.length + places))
    }
}

pub fn time(text: &str) -> Option<Nanos> {
    let plain = |text: &str| Some(Clock::default().read(text.as_bytes()).filter(|read| read.1 == text.len())?.0);
    plain(text).or_else(|| {
        // Fortran marks the exponent of a double with D.
        let seconds = fields::real(&text.replace(['D', 'd'], "e"))?;
        // Multiplying an epoch time by 10⁹ would add rounding noise, and printing it does not.
        Some(plain(&seconds.abs().to_string())? * seconds.signum() as Nanos)
    })
}

pub fn value(text: &str) -> Option<Value> {
    (fields::integer(text).map(Value::Integer))
        .or_else(|| fields::integer(text).map(Value::Huge))
        .or_else(|| fields::real(text).map(Value::Real))
        .or_else(|| {
            ["", "na", "nan", "-nan", "inf", "-inf"].contains(&&*text.to_ascii_lowercase()).then_some(Value::Absent)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_exact_to_the_nanosecond() {
        assert_eq!(time("1.70000000653125E+09"), Some(1_700_000_006_531_250_000));
        assert_eq!(time("1700000024.97161"), Some(1_700_000_024_971_610_000));
        assert_eq!(
            ["9.5e-05", "0.0000000019999", "7", "-1.5", "0.1D+01"].map(time),
            [95_000, 2, 7_000_000_000, -1_500_000_000, 1_000_000_000].map(Some)
        );
        assert_eq!(["", "nan", "1593121024971", "1.2.3"].map(time), [None; 4]);
    }

    #[test]
    fn digits_end_at_any_other_byte() {
        for length in 0..=18 {
            let number = &"998765432109999999"[..length];
            for end in (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit()) {
                let bytes = [number.as_bytes(), &[end], b"77777777"].concat();
                assert_eq!(digits(&bytes), (number.parse().unwrap_or(0), length));
            }
        }
    }
}
