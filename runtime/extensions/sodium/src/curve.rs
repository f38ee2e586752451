//! Points and scalars.

use sengi_core::{Throws, builtin};
use sengi_libsodium::curve;

use crate::arguments::{Bytes, bad_argument, certain, failure, sized};

fn point(bytes: &[u8], number: usize) -> Throws<&[u8; 32]> {
    sized(bytes, number, "CORE_RISTRETTO255_BYTES")
}

fn scalar(bytes: &[u8], number: usize) -> Throws<&[u8; 32]> {
    sized(bytes, number, "CORE_RISTRETTO255_SCALARBYTES")
}

#[builtin]
fn sodium_crypto_scalarmult(n: &[u8], p: &[u8]) -> Bytes {
    certain(curve::multiply(sized(n, 1, "SCALARMULT_SCALARBYTES")?, sized(p, 2, "SCALARMULT_BYTES")?))
}

#[builtin]
fn sodium_crypto_scalarmult_ristretto255(n: &[u8], p: &[u8]) -> Bytes {
    let (scalar, point) =
        (sized(n, 1, "SCALARMULT_RISTRETTO255_SCALARBYTES")?, sized(p, 2, "SCALARMULT_RISTRETTO255_BYTES")?);
    curve::ristretto_multiply(scalar, point).ok_or_else(|| failure("Result is identity element"))
}

#[builtin]
fn sodium_crypto_scalarmult_ristretto255_base(n: &[u8]) -> Bytes {
    curve::ristretto_multiply_base(sized(n, 1, "SCALARMULT_RISTRETTO255_SCALARBYTES")?)
        .ok_or_else(|| bad_argument(1, "must not be zero"))
}

#[builtin]
fn sodium_crypto_core_ristretto255_is_valid_point(s: &[u8]) -> Throws<bool> {
    Ok(curve::is_valid_point(point(s, 1)?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_add(p: &[u8], q: &[u8]) -> Bytes {
    certain(curve::add(point(p, 1)?, point(q, 2)?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_sub(p: &[u8], q: &[u8]) -> Bytes {
    certain(curve::subtract(point(p, 1)?, point(q, 2)?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_from_hash(s: &[u8]) -> Bytes {
    certain(curve::from_hash(sized(s, 1, "CORE_RISTRETTO255_HASHBYTES")?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_random() -> Bytes {
    certain(curve::random())
}

#[builtin]
fn sodium_crypto_core_ristretto255_scalar_random() -> Bytes {
    certain(curve::scalar_random())
}

#[builtin]
fn sodium_crypto_core_ristretto255_scalar_add(x: &[u8], y: &[u8]) -> Bytes {
    certain(curve::scalar_add(scalar(x, 1)?, scalar(y, 2)?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_scalar_sub(x: &[u8], y: &[u8]) -> Bytes {
    certain(curve::scalar_subtract(scalar(x, 1)?, scalar(y, 2)?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_scalar_mul(x: &[u8], y: &[u8]) -> Bytes {
    certain(curve::scalar_multiply(scalar(x, 1)?, scalar(y, 2)?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_scalar_complement(s: &[u8]) -> Bytes {
    certain(curve::scalar_complement(scalar(s, 1)?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_scalar_negate(s: &[u8]) -> Bytes {
    certain(curve::scalar_negate(scalar(s, 1)?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_scalar_invert(s: &[u8]) -> Bytes {
    certain(curve::scalar_invert(scalar(s, 1)?))
}

#[builtin]
fn sodium_crypto_core_ristretto255_scalar_reduce(s: &[u8]) -> Bytes {
    certain(curve::scalar_reduce(sized(s, 1, "CORE_RISTRETTO255_NONREDUCEDSCALARBYTES")?))
}
