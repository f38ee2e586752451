//! Sets of bytes, as the character lists of `trim` and its kin describe them.

use sengi_core::Throws;
use sengi_core::error::warning;

/// White space, as C has it: with the vertical tab.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[derive(Clone, Copy, Default)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    #[inline]
    pub const fn of(mut bytes: &[u8]) -> ByteSet {
        let mut set = ByteSet([0; 4]);
        while let [byte, rest @ ..] = bytes {
            set.insert(*byte);
            bytes = rest;
        }
        set
    }

    /// Reads `a..z` as a range, and warns of dots that are not one.
    pub fn with_ranges(list: &[u8]) -> Throws<ByteSet> {
        let (mut set, mut position) = (ByteSet::default(), 0);
        while position < list.len() {
            match list[position..] {
                [low, b'.', b'.', high, ..] if low <= high => {
                    for byte in low..=high {
                        set.insert(byte);
                    }
                    position += 3;
                }
                [b'.', b'.', ..] => {
                    let reason = match (list[..position].last(), list.get(position + 2)) {
                        (None, _) => ", no character to the left of '..'",
                        (_, None) => ", no character to the right of '..'",
                        (low, high) if low > high => ", '..'-range needs to be incrementing",
                        _ => "",
                    };
                    warning(format_args!("Invalid '..'-range{reason}"))?;
                }
                _ => set.insert(list[position]),
            }
            position += 1;
        }
        Ok(set)
    }

    #[inline]
    pub const fn insert(&mut self, byte: u8) {
        self.0[byte as usize / 64] |= 1 << (byte % 64);
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte) / 64] & 1 << (byte % 64) != 0
    }

    pub fn complement(self) -> ByteSet {
        ByteSet(self.0.map(|word| !word))
    }

    /// How many members `text` starts with.
    #[inline]
    pub fn prefix_length(&self, text: &[u8]) -> usize {
        text.iter().position(|&byte| !self.contains(byte)).unwrap_or(text.len())
    }

    /// How many members `text` ends with.
    #[inline]
    pub fn suffix_length(&self, text: &[u8]) -> usize {
        text.iter().rev().position(|&byte| !self.contains(byte)).unwrap_or(text.len())
    }
}
