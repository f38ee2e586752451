//! Random integers. A seed gives the same ones as in GMP: a Mersenne Twister whose state is a power of the seed.

use std::cell::RefCell;

use dashu_int::ops::{BitTest, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};
use sengi_core::error::argument_error;
use sengi_core::{Global, Object, Throws, Value, builtin};

use crate::class::wrap;
use crate::number_theory::modular_power;
use crate::{argument, pair};

const WORDS: usize = 624;
const MIDDLE_WORD: usize = 397;
const STATE_BITS: usize = 19937;
const SEED_EXPONENT: u32 = 0x4011_8124;
/// So many words are skipped after seeding.
const WARM_UP: usize = 2000;
/// After so many draws that are too large, the last is made to fit.
const MOST_DRAWS: usize = 80;

static GENERATOR: Global<RefCell<Option<Box<Twister>>>> = Global::new(RefCell::new(None));

struct Twister {
    state: [u32; WORDS],
    next: usize,
}

impl Twister {
    fn of_seed(seed: &IBig) -> Twister {
        let below_limit = |distance: u16| (UBig::ONE << STATE_BITS) - distance;
        let base = seed.rem_euclid(below_limit(20027).as_ibig()) + 2_u8;
        Twister::of_bits(&modular_power(base, &SEED_EXPONENT.into(), &below_limit(20023)))
    }

    /// Of the first word, only the top bit is state.
    fn of_bits(bits: &UBig) -> Twister {
        let mut twister = Twister { state: [0; WORDS], next: WORDS };
        twister.state[0] = u32::from(bits.bit(STATE_BITS - 1)) << 31;
        let halves = bits.as_words().iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
        for (word, half) in twister.state[1..].iter_mut().zip(halves) {
            *word = half;
        }
        // The state counts as the first round's output.
        for _ in WORDS..WARM_UP {
            twister.word();
        }
        twister
    }

    fn word(&mut self) -> u32 {
        let index = self.next % WORDS;
        self.next = index + 1;
        let joined = self.state[index] & 1 << 31 | self.state[(index + 1) % WORDS] & !(1 << 31);
        let mut word =
            self.state[(index + MIDDLE_WORD) % WORDS] ^ joined >> 1 ^ if joined & 1 == 1 { 0x9908_b0df } else { 0 };
        self.state[index] = word;
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    }
}

fn draw(bits: usize) -> Throws<UBig> {
    let mut twister = match GENERATOR.take() {
        Some(twister) => twister,
        None => {
            let mut bytes = vec![0; STATE_BITS.div_ceil(8)];
            sengi_random::fill_securely(&mut bytes)?;
            Box::new(Twister::of_bits(&UBig::from_le_bytes(&bytes)))
        }
    };
    let bytes: Vec<u8> = (0..bits.div_ceil(32)).flat_map(|_| twister.word().to_le_bytes()).collect();
    GENERATOR.replace(Some(twister));
    let mut number = UBig::from_le_bytes(&bytes);
    number.clear_high_bits(bits);
    Ok(number)
}

#[builtin]
fn gmp_random_seed(#[shown("GMP|string|int")] seed: &Value) -> Throws<()> {
    GENERATOR.replace(Some(Box::new(Twister::of_seed(&*argument(seed, 1)?))));
    Ok(())
}

#[builtin(returns = "GMP")]
fn gmp_random_bits(bits: i64) -> Throws<Object> {
    if !(1..=i32::MAX.into()).contains(&bits) {
        return Err(argument_error(1, format_args!("must be between 1 and {}", i32::MAX)));
    }
    draw(bits as usize).map(wrap)
}

#[builtin(returns = "GMP")]
fn gmp_random_range(#[shown("GMP|string|int")] min: &Value, #[shown("GMP|string|int")] max: &Value) -> Throws<Object> {
    let (least, most) = pair(min, max)?;
    if most <= least {
        return Err(argument_error(1, "must be less than argument #2 ($maximum)"));
    }
    let span = (&*most - &*least).unsigned_abs();
    let mut offset = draw(span.bit_len())?;
    for _ in 1..MOST_DRAWS {
        if offset <= span {
            break;
        }
        offset = draw(span.bit_len())?;
    }
    Ok(wrap(&*least + offset % (span + 1_u8)))
}
