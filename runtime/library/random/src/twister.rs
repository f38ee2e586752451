//! The Mersenne Twister MT19937 of Matsumoto and Nishimura.

use std::convert::Infallible;

use crate::engine::Engine;

pub const WORDS: usize = 624;
const MIDDLE: usize = 397;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Standard,
    /// With the mistake that PHP made until 7.1.
    Legacy,
}

#[derive(Clone)]
pub struct Twister {
    pub words: [u32; WORDS],
    pub used: usize,
    pub variant: Variant,
}

impl Twister {
    pub fn new(seed: u32, variant: Variant) -> Twister {
        let mut words = [seed; WORDS];
        for index in 1..WORDS {
            let previous = words[index - 1];
            words[index] = (previous ^ previous >> 30).wrapping_mul(1_812_433_253).wrapping_add(index as u32);
        }
        let mut twister = Twister { words, used: 0, variant };
        twister.twist();
        twister
    }

    #[inline(never)]
    fn twist(&mut self) {
        for index in 0..WORDS {
            let (upper, lower) = (self.words[index], self.words[(index + 1) % WORDS]);
            let parity = if self.variant == Variant::Legacy { upper } else { lower } & 1;
            let joined = upper & 1 << 31 | lower & u32::MAX >> 1;
            self.words[index] = self.words[(index + MIDDLE) % WORDS] ^ joined >> 1 ^ (parity * 0x9908_B0DF);
        }
        self.used = 0;
    }

    #[inline]
    pub fn next_word(&mut self) -> u32 {
        if self.used >= WORDS {
            self.twist();
        }
        let mut word = self.words[self.used];
        self.used += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9D2C_5680;
        word ^= word << 15 & 0xEFC6_0000;
        word ^ word >> 18
    }
}

impl Engine for Twister {
    type Error = Infallible;

    #[inline]
    fn generate(&mut self) -> Result<(u64, usize), Infallible> {
        Ok((self.next_word().into(), 4))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ten_thousandth_word_is_the_published_one() {
        let mut twister = Twister::new(5489, Variant::Standard);
        assert_eq!((0..10_000).map(|_| twister.next_word()).last(), Some(4_123_659_995));
    }
}
