//! Boxes, key exchange and signatures. A key pair is the secret key followed by the public one.

use std::ptr::null_mut;

use libsodium_sys as ffi;

use crate::{produce, size};

const MAC: usize = 16;
const SEAL: usize = 48;
const SIGNATURE: usize = 64;

pub fn box_pair(seed: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(64, |out| unsafe { ffi::crypto_box_seed_keypair(out.add(32), out, seed.as_ptr()) })
}

pub fn encrypt(message: &[u8], nonce: &[u8; 24], pair: &[u8; 64]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(message.len() + MAC, |out| unsafe {
        ffi::crypto_box_easy(out, message.as_ptr(), size(message), nonce.as_ptr(), pair[32..].as_ptr(), pair.as_ptr())
    })
}

pub fn decrypt(sealed: &[u8], nonce: &[u8; 24], pair: &[u8; 64]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(sealed.len().checked_sub(MAC)?, |out| unsafe {
        ffi::crypto_box_open_easy(
            out,
            sealed.as_ptr(),
            size(sealed),
            nonce.as_ptr(),
            pair[32..].as_ptr(),
            pair.as_ptr(),
        )
    })
}

pub fn seal(message: &[u8], public: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(message.len() + SEAL, |out| unsafe {
        ffi::crypto_box_seal(out, message.as_ptr(), size(message), public.as_ptr())
    })
}

pub fn unseal(sealed: &[u8], pair: &[u8; 64]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(sealed.len().checked_sub(SEAL)?, |out| unsafe {
        ffi::crypto_box_seal_open(out, sealed.as_ptr(), size(sealed), pair[32..].as_ptr(), pair.as_ptr())
    })
}

pub fn exchange_pair(seed: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(64, |out| unsafe { ffi::crypto_kx_seed_keypair(out.add(32), out, seed.as_ptr()) })
}

#[derive(Clone, Copy)]
pub enum Side {
    Client,
    Server,
}

/// The key to receive with, followed by the one to send with.
pub fn session_keys(side: Side, pair: &[u8; 64], other: &[u8; 32]) -> Option<Vec<u8>> {
    let derive = match side {
        Side::Client => ffi::crypto_kx_client_session_keys,
        Side::Server => ffi::crypto_kx_server_session_keys,
    };
    // SAFETY: see the crate's header.
    produce(64, |out| unsafe { derive(out, out.add(32), pair[32..].as_ptr(), pair.as_ptr(), other.as_ptr()) })
}

pub fn signing_pair(seed: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(96, |out| unsafe { ffi::crypto_sign_seed_keypair(out.add(64), out, seed.as_ptr()) })
}

pub fn sign(message: &[u8], secret: &[u8; 64]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(SIGNATURE, |out| unsafe {
        ffi::crypto_sign_detached(out, null_mut(), message.as_ptr(), size(message), secret.as_ptr())
    })
}

pub fn verify(signature: &[u8; SIGNATURE], message: &[u8], public: &[u8; 32]) -> bool {
    // SAFETY: see the crate's header.
    produce(0, |_| unsafe {
        ffi::crypto_sign_verify_detached(signature.as_ptr(), message.as_ptr(), size(message), public.as_ptr())
    })
    .is_some()
}

pub fn public_for_boxes(public: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(32, |out| unsafe { ffi::crypto_sign_ed25519_pk_to_curve25519(out, public.as_ptr()) })
}

pub fn secret_for_boxes(secret: &[u8; 64]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(32, |out| unsafe { ffi::crypto_sign_ed25519_sk_to_curve25519(out, secret.as_ptr()) })
}
