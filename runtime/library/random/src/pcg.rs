//! O'Neill's permuted congruential generator, with 128 bits of state and one sequence.

const MULTIPLIER: u128 = 0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645;
const INCREMENT: u128 = 0x5851_F42D_4C95_7F2D_1405_7B7E_F767_814F;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pcg(pub u128);

impl Pcg {
    pub fn new(seed: u128) -> Pcg {
        Pcg(seed.wrapping_add(INCREMENT).wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT))
    }

    pub fn next_word(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT);
        ((self.0 >> 64) as u64 ^ self.0 as u64).rotate_right((self.0 >> 122) as u32)
    }

    /// Two steps are one with other constants, so a jump takes one for each bit of its length.
    pub fn jump(&mut self, steps: u64) {
        let (mut multiplier, mut increment) = (MULTIPLIER, INCREMENT);
        for bit in 0..u64::BITS {
            if steps >> bit & 1 == 1 {
                self.0 = self.0.wrapping_mul(multiplier).wrapping_add(increment);
            }
            (multiplier, increment) =
                (multiplier.wrapping_mul(multiplier), increment.wrapping_mul(multiplier.wrapping_add(1)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Pcg;

    #[test]
    fn a_jump_is_so_many_steps() {
        let (mut walker, mut jumper) = (Pcg::new(7), Pcg::new(7));
        for _ in 0..1000 {
            _ = walker.next_word();
        }
        jumper.jump(1000);
        assert_eq!(walker, jumper);
    }
}
