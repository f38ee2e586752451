//! Argon2 and scrypt.

use std::ffi::{CStr, CString};

use libsodium_sys as ffi;

use crate::{produce, size};

const ROOM_FOR_TEXT: usize = 128;
/// Without the NUL. libsodium reads this much, whatever it is given.
pub const SCRYPT_TEXT_LENGTH: usize = 101;

#[derive(Clone, Copy)]
pub struct Effort {
    pub operations: u64,
    pub memory: usize,
}

#[derive(Clone, Copy)]
pub enum Scheme {
    Argon2,
    Scrypt,
}

pub fn argon2(length: usize, password: &[u8], salt: &[u8; 16], effort: Effort, variant: i32) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(length, |out| unsafe {
        ffi::crypto_pwhash(
            out,
            length as u64,
            password.as_ptr().cast(),
            size(password),
            salt.as_ptr(),
            effort.operations,
            effort.memory,
            variant,
        )
    })
}

pub fn scrypt(length: usize, password: &[u8], salt: &[u8; 32], effort: Effort) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(length, |out| unsafe {
        ffi::crypto_pwhash_scryptsalsa208sha256(
            out,
            length as u64,
            password.as_ptr().cast(),
            size(password),
            salt.as_ptr(),
            effort.operations,
            effort.memory,
        )
    })
}

impl Scheme {
    /// A hash to store, with its salt and its effort.
    pub fn hash(self, password: &[u8], effort: Effort) -> Option<Vec<u8>> {
        let hash = match self {
            Scheme::Argon2 => ffi::crypto_pwhash_str,
            Scheme::Scrypt => ffi::crypto_pwhash_scryptsalsa208sha256_str,
        };
        // SAFETY: see the crate's header.
        let text = produce(ROOM_FOR_TEXT, |out| unsafe {
            hash(out.cast(), password.as_ptr().cast(), size(password), effort.operations, effort.memory)
        })?;
        Some(CStr::from_bytes_until_nul(&text).ok()?.to_bytes().to_vec())
    }

    pub fn verify(self, hash: &[u8], password: &[u8]) -> bool {
        let verify = match self {
            Scheme::Argon2 => ffi::crypto_pwhash_str_verify,
            Scheme::Scrypt => ffi::crypto_pwhash_scryptsalsa208sha256_str_verify,
        };
        let padded = [hash, &[0; ROOM_FOR_TEXT]].concat();
        // SAFETY: the text ends in NUL, and is no shorter than either scheme reads.
        produce(0, |_| unsafe { verify(padded.as_ptr().cast(), password.as_ptr().cast(), size(password)) }).is_some()
    }
}

pub fn needs_rehash(hash: &[u8], effort: Effort) -> bool {
    // SAFETY: the text ends in NUL.
    CString::new(hash).ok().is_none_or(|hash| unsafe {
        ffi::crypto_pwhash_str_needs_rehash(hash.as_ptr(), effort.operations, effort.memory) != 0
    })
}
