//! Randomness from the operating system, which no seed affects.

use std::time::{SystemTime, UNIX_EPOCH};

use sengi_core::error::{argument_error, throw_new};
use sengi_core::{Str, Thrown, Throws, builtin, prelude};

use crate::engine::Engine;
use crate::shared::unpredictable;

prelude!("errors.php");

pub struct System;

impl Engine for System {
    type Error = Thrown;

    fn generate(&mut self) -> Throws<(u64, usize)> {
        let mut bytes = [0; 8];
        fill_securely(&mut bytes).map(|()| (u64::from_le_bytes(bytes), bytes.len()))
    }
}

/// A built-in that calls this uses `Random\RandomException`.
pub fn fill_securely(bytes: &mut [u8]) -> Throws<()> {
    getrandom::fill(bytes).map_err(|_| throw_new("Random\\RandomException", "Could not gather sufficient random data"))
}

#[builtin]
fn random_bytes(length: i64) -> Throws<Str> {
    if length < 1 {
        return Err(argument_error(1, "must be greater than 0"));
    }
    let mut outcome = Ok(());
    let bytes = Str::build(length as usize, |bytes| outcome = fill_securely(bytes));
    outcome.map(|()| bytes)
}

#[builtin]
fn random_int(min: i64, max: i64) -> Throws<i64> {
    if min > max {
        return Err(argument_error(1, "must be less than or equal to argument #2 ($max)"));
    }
    System.range(min, max)
}

#[builtin(deprecated = "since 8.4, use \\Random\\Randomizer::getFloat() instead")]
fn lcg_value() -> f64 {
    (unpredictable() >> 11 | 1) as f64 / (1_u64 << 53) as f64
}

#[builtin(extension = "standard")]
fn uniqid(#[default("")] prefix: &[u8], #[default(false)] more_entropy: bool) -> Str {
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    // Waiting for the clock to tick keeps this id apart from the last.
    let (start, mut time) = (now(), now());
    while time == start {
        time = now();
    }
    let entropy = if more_entropy { format!("{:.8}", lcg_value() * 10.0) } else { String::new() };
    Str::concat(&[prefix, format!("{:08x}{:05x}{entropy}", time / 1_000_000, time % 1_000_000).as_bytes()])
}
