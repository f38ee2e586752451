//! libsodium, with the sizes of keys and nonces in the types.
//!
//! Every `unsafe` block passes arrays of just the sizes that libsodium documents, or a length with its bytes, and an
//! output with room for the input and the construction's overhead. `None` is libsodium's failure.

#![allow(unsafe_code)]

pub mod aead;
pub mod curve;
pub mod hash;
pub mod password;
pub mod public_key;
pub mod secret_key;
pub mod text;

use std::ffi::c_int;
use std::sync::Once;

use libsodium_sys as ffi;

/// Chooses the code for this processor.
fn start() {
    static STARTED: Once = Once::new();
    // SAFETY: it has no precondition.
    STARTED.call_once(|| _ = unsafe { ffi::sodium_init() });
}

/// What a function writes into so many bytes, if it succeeds.
fn produce(length: usize, fill: impl FnOnce(*mut u8) -> c_int) -> Option<Vec<u8>> {
    start();
    let mut output = vec![0; length];
    (fill(output.as_mut_ptr()) == 0).then_some(output)
}

fn size(bytes: &[u8]) -> u64 {
    bytes.len() as u64
}

pub fn fill_randomly(bytes: &mut [u8]) {
    start();
    // SAFETY: see the crate's header.
    unsafe { ffi::randombytes_buf(bytes.as_mut_ptr().cast(), bytes.len()) }
}

/// In a way that the optimiser cannot leave out.
pub fn wipe(bytes: &mut [u8]) {
    // SAFETY: see the crate's header.
    unsafe { ffi::sodium_memzero(bytes.as_mut_ptr().cast(), bytes.len()) }
}
