//! Arithmetic on Curve25519 and in the Ristretto group.

use libsodium_sys as ffi;

use crate::produce;

/// Defines functions from arrays to a point or a scalar. `[]` marks one that cannot fail, and so returns nothing.
macro_rules! operations {
    ($($name:ident($($argument:ident: $size:literal),*) = $function:ident $([$($infallible:tt)?])?;)*) => {$(
        pub fn $name($($argument: &[u8; $size]),*) -> Option<Vec<u8>> {
            // SAFETY: see the crate's header.
            produce(32, |out| unsafe { ffi::$function(out, $($argument.as_ptr()),*) $(; $($infallible)? 0)? })
        }
    )*};
}

operations! {
    multiply(scalar: 32, point: 32) = crypto_scalarmult;
    multiply_base(scalar: 32) = crypto_scalarmult_base;
    ristretto_multiply(scalar: 32, point: 32) = crypto_scalarmult_ristretto255;
    ristretto_multiply_base(scalar: 32) = crypto_scalarmult_ristretto255_base;
    add(left: 32, right: 32) = crypto_core_ristretto255_add;
    subtract(left: 32, right: 32) = crypto_core_ristretto255_sub;
    from_hash(hash: 64) = crypto_core_ristretto255_from_hash;
    random() = crypto_core_ristretto255_random [];
    scalar_random() = crypto_core_ristretto255_scalar_random [];
    scalar_add(left: 32, right: 32) = crypto_core_ristretto255_scalar_add [];
    scalar_subtract(left: 32, right: 32) = crypto_core_ristretto255_scalar_sub [];
    scalar_multiply(left: 32, right: 32) = crypto_core_ristretto255_scalar_mul [];
    scalar_complement(scalar: 32) = crypto_core_ristretto255_scalar_complement [];
    scalar_negate(scalar: 32) = crypto_core_ristretto255_scalar_negate [];
    scalar_invert(scalar: 32) = crypto_core_ristretto255_scalar_invert;
    scalar_reduce(wide: 64) = crypto_core_ristretto255_scalar_reduce [];
}

pub fn is_valid_point(point: &[u8; 32]) -> bool {
    // SAFETY: see the crate's header.
    unsafe { ffi::crypto_core_ristretto255_is_valid_point(point.as_ptr()) != 0 }
}
