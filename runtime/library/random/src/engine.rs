//! Turns an engine's bits into numbers in a range, in the way that makes a seed give PHP's results.

use std::convert::Infallible;

pub trait Engine {
    type Error;

    /// Some bits, and how many bytes of them are random.
    fn generate(&mut self) -> Result<(u64, usize), Self::Error>;

    /// Called when a draw is thrown away, with how many have been, so that a broken engine can be given up on.
    fn reject(&mut self, _count: usize) -> Result<(), Self::Error> {
        Ok(())
    }

    /// `size` random bytes, the first lowest.
    #[inline]
    fn bits(&mut self, size: usize) -> Result<u64, Self::Error> {
        let (mut bits, mut filled) = (0, 0);
        while filled < size {
            let (more, count) = self.generate()?;
            bits |= more << (8 * filled);
            filled += count;
        }
        Ok(bits & u64::MAX >> (64 - 8 * size))
    }

    /// A uniform number from 0 to `most`, out of draws of `size` bytes.
    #[inline]
    fn at_most(&mut self, most: u64, size: usize) -> Result<u64, Self::Error> {
        let (largest, mut draw) = (u64::MAX >> (64 - 8 * size), self.bits(size)?);
        if most & most.wrapping_add(1) == 0 {
            return Ok(draw & most);
        }
        let mut rejected = 0;
        while draw >= largest - largest % (most + 1) {
            rejected += 1;
            self.reject(rejected)?;
            draw = self.bits(size)?;
        }
        Ok(draw % (most + 1))
    }

    #[inline]
    fn range(&mut self, least: i64, most: i64) -> Result<i64, Self::Error> {
        let span = most.wrapping_sub(least) as u64;
        let offset = if span > u32::MAX.into() { self.at_most(span, 8)? } else { self.at_most(span, 4)? };
        Ok(least.wrapping_add(offset as i64))
    }

    /// Which of `total` things are among `count` random ones. If that is most of them, the others are drawn.
    fn pick(&mut self, count: usize, total: usize) -> Result<Vec<bool>, Self::Error> {
        let is_inverted = count > total / 2 && count > 1;
        let (mut picked, mut rejected) = (vec![is_inverted; total], 0);
        let mut missing = if is_inverted { total - count } else { count };
        while missing > 0 {
            let index = self.range(0, total as i64 - 1)? as usize;
            if std::mem::replace(&mut picked[index], !is_inverted) == is_inverted {
                (missing, rejected) = (missing - 1, 0);
            } else {
                rejected += 1;
                self.reject(rejected)?;
            }
        }
        Ok(picked)
    }

    fn shuffle<T>(&mut self, items: &mut [T]) -> Result<(), Self::Error> {
        for last in (1..items.len()).rev() {
            items.swap(last, self.range(0, last as i64)? as usize);
        }
        Ok(())
    }
}

pub fn surely<T>(result: Result<T, Infallible>) -> T {
    let Ok(value) = result;
    value
}
