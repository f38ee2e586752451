//! The generator behind `mt_rand`, `rand`, `shuffle` and their kin.

use std::cell::RefCell;

use sengi_core::error::{E_DEPRECATED, argument_count_error, argument_error, report};
use sengi_core::{Global, Throws, builtin, computed_constant, constants};

use crate::engine::{Engine, surely};
use crate::twister::{Twister, Variant};

constants! {
    pub const MT_RAND_MT19937: i64 = 0;
}

pub const MT_RAND_PHP: i64 = 1;
computed_constant!(
    "MT_RAND_PHP",
    || MT_RAND_PHP.into(),
    deprecated = "since 8.3, as it uses a biased non-standard variant of Mt19937"
);

const LARGEST: i64 = i32::MAX as i64;

static SHARED: Global<RefCell<Option<Twister>>> = Global::new(RefCell::new(None));

/// The standard library seeds its hashers from the system.
pub fn unpredictable() -> u64 {
    sengi_core::process::system::noise() as u64
}

#[inline]
fn with_shared<R>(draw: impl FnOnce(&mut Twister) -> R) -> R {
    let unseeded = || Twister::new(unpredictable() as u32, Variant::Standard);
    draw(SHARED.borrow_mut().get_or_insert_with(unseeded))
}

/// A uniform number between two bounds, both included.
pub fn range(least: i64, most: i64) -> i64 {
    with_shared(|twister| surely(twister.range(least, most)))
}

pub fn shuffle<T>(items: &mut [T]) {
    with_shared(|twister| surely(twister.shuffle(items)));
}

/// The old, biased way to reach a range, which seeded programs rely on.
pub fn scaled(twister: &mut Twister, least: i64, most: i64) -> i64 {
    let fraction = f64::from(twister.next_word() >> 1) / (LARGEST + 1) as f64;
    least.wrapping_add(((most as f64 - least as f64 + 1.0) * fraction) as u64 as i64)
}

pub fn variant(mode: i64) -> Throws<Variant> {
    match mode {
        MT_RAND_PHP => {
            report(E_DEPRECATED, "The MT_RAND_PHP variant of Mt19937 is deprecated").map(|()| Variant::Legacy)
        }
        _ => Ok(Variant::Standard),
    }
}

#[builtin(alias = "srand")]
fn mt_srand(#[default(null)] seed: Option<i64>, #[default(MT_RAND_MT19937)] mode: i64) -> Throws<()> {
    let twister = Twister::new(seed.map_or_else(unpredictable, |seed| seed as u64) as u32, variant(mode)?);
    SHARED.replace(Some(twister));
    Ok(())
}

#[builtin]
fn mt_rand(#[optional] min: Option<i64>, #[optional] max: Option<i64>) -> Throws<i64> {
    match (min, max) {
        (None, None) => Ok(with_shared(|twister| (twister.next_word() >> 1).into())),
        (Some(min), Some(max)) if min <= max => Ok(with_shared(|twister| match twister.variant {
            Variant::Standard => surely(twister.range(min, max)),
            Variant::Legacy => scaled(twister, min, max),
        })),
        (Some(_), Some(_)) => Err(argument_error(2, "must be greater than or equal to argument #1 ($min)")),
        _ => Err(argument_count_error(1, 2, 2)),
    }
}

#[builtin]
fn rand(#[optional] min: Option<i64>, #[optional] max: Option<i64>) -> Throws<i64> {
    let (Some(one), Some(other)) = (min, max) else { return mt_rand(min, max) };
    mt_rand(Some(one.min(other)), Some(one.max(other)))
}

#[builtin(pure, alias = "getrandmax")]
fn mt_getrandmax() -> i64 {
    LARGEST
}

#[builtin(extension = "standard")]
fn str_shuffle(string: &[u8]) -> Vec<u8> {
    let mut bytes = string.to_vec();
    shuffle(&mut bytes);
    bytes
}
