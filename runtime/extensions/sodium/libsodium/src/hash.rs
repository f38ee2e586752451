//! Hashes, with keys or without.

use libsodium_sys as ffi;

use crate::{produce, size};

pub fn authenticate(message: &[u8], key: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(32, |out| unsafe { ffi::crypto_auth(out, message.as_ptr(), size(message), key.as_ptr()) })
}

pub fn short(message: &[u8], key: &[u8; 16]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(8, |out| unsafe { ffi::crypto_shorthash(out, message.as_ptr(), size(message), key.as_ptr()) })
}

pub fn derive(length: usize, id: u64, context: &[u8; 8], key: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(length, |out| unsafe {
        ffi::crypto_kdf_derive_from_key(out, length, id, context.as_ptr().cast(), key.as_ptr())
    })
}

/// A running BLAKE2b.
pub struct Generic(ffi::crypto_generichash_state);

impl Generic {
    pub fn new(key: &[u8], length: usize) -> Option<Generic> {
        let mut hash = Generic(ffi::crypto_generichash_state { opaque: [0; 384] });
        // SAFETY: see the crate's header. It checks both lengths.
        produce(0, |_| unsafe { ffi::crypto_generichash_init(&mut hash.0, key.as_ptr(), key.len(), length) })?;
        Some(hash)
    }

    /// libsodium trusts the count of buffered bytes in a state, so that is checked here.
    pub fn restore(bytes: &[u8]) -> Option<Generic> {
        const COUNT_OFFSET: usize = 352;
        const BUFFER_SIZE: u64 = 256;
        let opaque: [u8; 384] = bytes.try_into().ok()?;
        let count = u64::from_ne_bytes(*opaque[COUNT_OFFSET..].first_chunk()?);
        (count <= BUFFER_SIZE).then_some(Generic(ffi::crypto_generichash_state { opaque }))
    }

    pub fn saved(&self) -> &[u8] {
        &self.0.opaque
    }

    pub fn update(&mut self, message: &[u8]) -> Option<()> {
        // SAFETY: see the crate's header.
        produce(0, |_| unsafe { ffi::crypto_generichash_update(&mut self.0, message.as_ptr(), size(message)) })
            .map(drop)
    }

    pub fn finish(mut self, length: usize) -> Option<Vec<u8>> {
        (1..=64).contains(&length).then_some(())?;
        // SAFETY: see the crate's header.
        produce(length, |out| unsafe { ffi::crypto_generichash_final(&mut self.0, out, length) })
    }
}
