//! Authenticated encryption with associated data.

use std::ffi::c_int;
use std::ptr::{null, null_mut};

use libsodium_sys as ffi;

use crate::{produce, size, start};

type Bytes = *const u8;

/// A construction with a nonce of `N` bytes and a key of `K`.
pub struct Aead<const N: usize, const K: usize> {
    overhead: usize,
    encrypt: unsafe extern "C" fn(*mut u8, *mut u64, Bytes, u64, Bytes, u64, Bytes, Bytes, Bytes) -> c_int,
    decrypt: unsafe extern "C" fn(*mut u8, *mut u64, *mut u8, Bytes, u64, Bytes, u64, Bytes, Bytes) -> c_int,
    is_available: fn() -> bool,
}

pub const AES256_GCM: Aead<12, 32> = Aead {
    overhead: 16,
    encrypt: ffi::crypto_aead_aes256gcm_encrypt,
    decrypt: ffi::crypto_aead_aes256gcm_decrypt,
    is_available: has_aes,
};
pub const AEGIS_128L: Aead<16, 16> = Aead {
    overhead: 32,
    encrypt: ffi::crypto_aead_aegis128l_encrypt,
    decrypt: ffi::crypto_aead_aegis128l_decrypt,
    is_available: || true,
};
pub const AEGIS_256: Aead<32, 32> = Aead {
    overhead: 32,
    encrypt: ffi::crypto_aead_aegis256_encrypt,
    decrypt: ffi::crypto_aead_aegis256_decrypt,
    is_available: || true,
};
pub const CHACHA20: Aead<8, 32> = Aead {
    overhead: 16,
    encrypt: ffi::crypto_aead_chacha20poly1305_encrypt,
    decrypt: ffi::crypto_aead_chacha20poly1305_decrypt,
    is_available: || true,
};
pub const CHACHA20_IETF: Aead<12, 32> = Aead {
    overhead: 16,
    encrypt: ffi::crypto_aead_chacha20poly1305_ietf_encrypt,
    decrypt: ffi::crypto_aead_chacha20poly1305_ietf_decrypt,
    is_available: || true,
};
pub const XCHACHA20: Aead<24, 32> = Aead {
    overhead: 16,
    encrypt: ffi::crypto_aead_xchacha20poly1305_ietf_encrypt,
    decrypt: ffi::crypto_aead_xchacha20poly1305_ietf_decrypt,
    is_available: || true,
};

/// Whether the processor has the instructions that AES-GCM needs.
pub fn has_aes() -> bool {
    start();
    // SAFETY: it has no precondition.
    unsafe { ffi::crypto_aead_aes256gcm_is_available() > 0 }
}

impl<const N: usize, const K: usize> Aead<N, K> {
    pub fn encrypt(&self, message: &[u8], data: &[u8], nonce: &[u8; N], key: &[u8; K]) -> Option<Vec<u8>> {
        (self.is_available)().then_some(())?;
        // SAFETY: see the crate's header.
        produce(message.len() + self.overhead, |out| unsafe {
            (self.encrypt)(
                out,
                null_mut(),
                message.as_ptr(),
                size(message),
                data.as_ptr(),
                size(data),
                null(),
                nonce.as_ptr(),
                key.as_ptr(),
            )
        })
    }

    pub fn decrypt(&self, sealed: &[u8], data: &[u8], nonce: &[u8; N], key: &[u8; K]) -> Option<Vec<u8>> {
        (self.is_available)().then_some(())?;
        // SAFETY: see the crate's header.
        produce(sealed.len().checked_sub(self.overhead)?, |out| unsafe {
            (self.decrypt)(
                out,
                null_mut(),
                null_mut(),
                sealed.as_ptr(),
                size(sealed),
                data.as_ptr(),
                size(data),
                nonce.as_ptr(),
                key.as_ptr(),
            )
        })
    }
}
