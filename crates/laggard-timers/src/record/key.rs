//! Hashing and comparing names by content, since programs reuse a buffer for other names.

/// A name's length and its first and last 16 bytes, which for most names is all of them.
#[derive(Clone, Copy, Default)]
pub struct Key {
    length: usize,
    words: [u64; 4],
}

const WHOLE: usize = 32;

#[inline(always)]
fn halves(bytes: &[u8; 16]) -> [u64; 2] {
    let both = u128::from_le_bytes(*bytes);
    [both as u64, (both >> 64) as u64]
}

#[inline(always)]
fn ends<const N: usize>(name: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
    Some((name.first_chunk()?, name.last_chunk()?))
}

/// The constants keep ordinary input from making a factor zero.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd6e8_feb8_6659_fd93);
    product as u64 ^ (product >> 64) as u64
}

/// The blocks of 16 bytes that, with the first and last 16, cover a name.
#[inline(always)]
fn middle(name: &[u8]) -> &[[u8; 16]] {
    name.get(16..name.len().wrapping_sub(1)).unwrap_or_default().as_chunks().0
}

impl Key {
    #[inline(always)]
    pub fn of(name: &[u8]) -> Self {
        let words = if let Some((first, last)) = ends(name) {
            let ([a, b], [c, d]) = (halves(first), halves(last));
            [a, b, c, d]
        } else if let Some((first, last)) = ends(name) {
            [u64::from_le_bytes(*first), 0, u64::from_le_bytes(*last), 0]
        } else if let Some((first, last)) = ends(name) {
            [u32::from_le_bytes(*first).into(), 0, u32::from_le_bytes(*last).into(), 0]
        } else {
            [name.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0, 0, 0]
        };
        Self { length: name.len(), words }
    }

    /// Of every byte of `name`, whose key this is.
    #[inline(always)]
    pub fn hash(&self, name: &[u8]) -> u64 {
        let [a, b, c, d] = self.words;
        let mut hash = mix(a, b ^ self.length as u64).wrapping_add(mix(d, c));
        if self.length > WHOLE {
            for [a, b] in middle(name).iter().map(halves) {
                hash = mix(a ^ hash, b);
            }
        }
        hash
    }

    /// Whether this key's name equals `other`'s. The names themselves are read only if they are long.
    #[inline(always)]
    pub fn matches(&self, name: &[u8], other: &Self, other_name: &[u8]) -> bool {
        let differences = (0..4).fold(0, |sum, i| sum | (self.words[i] ^ other.words[i]));
        self.length == other.length && differences == 0 && (self.length <= WHOLE || name == other_name)
    }
}

/// A Fortran string without its padding.
#[inline(always)]
pub fn trim_blanks(mut name: &[u8]) -> &[u8] {
    if name.last() == Some(&b' ') {
        while let Some((rest, b"        ")) = name.split_last_chunk() {
            name = rest;
        }
        while let [rest @ .., b' '] = name {
            name = rest;
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_and_the_length_tell_names_apart() {
        for length in 0..100 {
            let name = vec![b'x'; length];
            let key = Key::of(&name);
            assert!(key.matches(&name, &key, &name));
            let changed = (0..length).map(|at| [&name[..at], b"y", &name[at + 1..]].concat());
            for other in changed.chain([vec![b'x'; length + 1]]) {
                assert!(!key.matches(&name, &Key::of(&other), &other), "{other:?}");
                assert_ne!(key.hash(&name), Key::of(&other).hash(&other), "{other:?}");
            }
        }
    }

    #[test]
    fn only_trailing_blanks_are_padding() {
        for blanks in 0..20 {
            assert_eq!(trim_blanks(format!(" a  b{:blanks$}", "").as_bytes()), b" a  b");
            assert_eq!(trim_blanks(&vec![b' '; blanks]), b"");
        }
    }
}
