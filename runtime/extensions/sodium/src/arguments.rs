//! Checking arguments, and failing as the extension does.

use std::fmt::Display;

use sengi_core::error::{argument_exception, throw_new};
use sengi_core::{Reference, Str, Thrown, Throws};

pub type Bytes = Throws<Vec<u8>>;

pub fn failure(message: &str) -> Thrown {
    throw_new("SodiumException", message)
}

pub fn bad_argument(number: usize, problem: impl Display) -> Thrown {
    argument_exception("SodiumException", number, problem)
}

/// What libsodium has no reason to refuse.
pub fn certain<T>(outcome: Option<T>) -> Throws<T> {
    outcome.ok_or_else(|| failure("internal error"))
}

/// An argument of the size that the constant `SODIUM_CRYPTO_{name}` has, which is the size that libsodium takes.
pub fn sized<const N: usize>(bytes: &[u8], number: usize, name: impl Display) -> Throws<&[u8; N]> {
    bytes.try_into().map_err(|_| bad_argument(number, format_args!("must be SODIUM_CRYPTO_{name} bytes long")))
}

pub fn positive(value: i64, number: usize) -> Throws<usize> {
    if value > 0 { Ok(value as usize) } else { Err(bad_argument(number, "must be greater than 0")) }
}

pub fn state_of(state: &Reference) -> Throws<Str> {
    state.get().into_str().ok_or_else(|| bad_argument(1, "must be a reference to a state"))
}

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    sengi_libsodium::fill_randomly(&mut bytes);
    bytes
}

pub fn new_key<const N: usize>() -> Str {
    Str::new(&random::<N>())
}
