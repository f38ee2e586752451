//! Authenticated encryption with associated data.

use sengi_core::{OrFalse, Str, Throws, builtin};
use sengi_libsodium::aead::{self, Aead};

use crate::arguments::{Bytes, certain, new_key, sized};

/// With the name that its constants have.
struct Construction<const N: usize, const K: usize>(Aead<N, K>, &'static str);

impl<const N: usize, const K: usize> Construction<N, K> {
    fn checked<'a>(&self, nonce: &'a [u8], key: &'a [u8]) -> Throws<(&'a [u8; N], &'a [u8; K])> {
        Ok((
            sized(nonce, 3, format_args!("AEAD_{}_NPUBBYTES", self.1))?,
            sized(key, 4, format_args!("AEAD_{}_KEYBYTES", self.1))?,
        ))
    }

    fn encrypt(&self, message: &[u8], data: &[u8], nonce: &[u8], key: &[u8]) -> Bytes {
        let (nonce, key) = self.checked(nonce, key)?;
        certain(self.0.encrypt(message, data, nonce, key))
    }

    fn decrypt(&self, sealed: &[u8], data: &[u8], nonce: &[u8], key: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
        let (nonce, key) = self.checked(nonce, key)?;
        Ok(self.0.decrypt(sealed, data, nonce, key).into())
    }

    fn new_key(&self) -> Str {
        new_key::<K>()
    }
}

const AES256_GCM: Construction<12, 32> = Construction(aead::AES256_GCM, "AES256GCM");
const AEGIS_128L: Construction<16, 16> = Construction(aead::AEGIS_128L, "AEGIS128L");
const AEGIS_256: Construction<32, 32> = Construction(aead::AEGIS_256, "AEGIS256");
const CHACHA20: Construction<8, 32> = Construction(aead::CHACHA20, "CHACHA20POLY1305");
const CHACHA20_IETF: Construction<12, 32> = Construction(aead::CHACHA20_IETF, "CHACHA20POLY1305_IETF");
const XCHACHA20: Construction<24, 32> = Construction(aead::XCHACHA20, "XCHACHA20POLY1305_IETF");

#[builtin]
fn sodium_crypto_aead_aes256gcm_is_available() -> bool {
    aead::has_aes()
}

#[builtin]
fn sodium_crypto_aead_aes256gcm_keygen() -> Str {
    AES256_GCM.new_key()
}

#[builtin]
fn sodium_crypto_aead_aes256gcm_encrypt(message: &[u8], additional_data: &[u8], nonce: &[u8], key: &[u8]) -> Bytes {
    AES256_GCM.encrypt(message, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_aes256gcm_decrypt(
    ciphertext: &[u8],
    additional_data: &[u8],
    nonce: &[u8],
    key: &[u8],
) -> Throws<OrFalse<Vec<u8>>> {
    AES256_GCM.decrypt(ciphertext, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_aegis128l_keygen() -> Str {
    AEGIS_128L.new_key()
}

#[builtin]
fn sodium_crypto_aead_aegis128l_encrypt(message: &[u8], additional_data: &[u8], nonce: &[u8], key: &[u8]) -> Bytes {
    AEGIS_128L.encrypt(message, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_aegis128l_decrypt(
    ciphertext: &[u8],
    additional_data: &[u8],
    nonce: &[u8],
    key: &[u8],
) -> Throws<OrFalse<Vec<u8>>> {
    AEGIS_128L.decrypt(ciphertext, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_aegis256_keygen() -> Str {
    AEGIS_256.new_key()
}

#[builtin]
fn sodium_crypto_aead_aegis256_encrypt(message: &[u8], additional_data: &[u8], nonce: &[u8], key: &[u8]) -> Bytes {
    AEGIS_256.encrypt(message, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_aegis256_decrypt(
    ciphertext: &[u8],
    additional_data: &[u8],
    nonce: &[u8],
    key: &[u8],
) -> Throws<OrFalse<Vec<u8>>> {
    AEGIS_256.decrypt(ciphertext, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_chacha20poly1305_keygen() -> Str {
    CHACHA20.new_key()
}

#[builtin]
fn sodium_crypto_aead_chacha20poly1305_encrypt(
    message: &[u8],
    additional_data: &[u8],
    nonce: &[u8],
    key: &[u8],
) -> Bytes {
    CHACHA20.encrypt(message, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_chacha20poly1305_decrypt(
    ciphertext: &[u8],
    additional_data: &[u8],
    nonce: &[u8],
    key: &[u8],
) -> Throws<OrFalse<Vec<u8>>> {
    CHACHA20.decrypt(ciphertext, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_chacha20poly1305_ietf_keygen() -> Str {
    CHACHA20_IETF.new_key()
}

#[builtin]
fn sodium_crypto_aead_chacha20poly1305_ietf_encrypt(
    message: &[u8],
    additional_data: &[u8],
    nonce: &[u8],
    key: &[u8],
) -> Bytes {
    CHACHA20_IETF.encrypt(message, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_chacha20poly1305_ietf_decrypt(
    ciphertext: &[u8],
    additional_data: &[u8],
    nonce: &[u8],
    key: &[u8],
) -> Throws<OrFalse<Vec<u8>>> {
    CHACHA20_IETF.decrypt(ciphertext, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_xchacha20poly1305_ietf_keygen() -> Str {
    XCHACHA20.new_key()
}

#[builtin]
fn sodium_crypto_aead_xchacha20poly1305_ietf_encrypt(
    message: &[u8],
    additional_data: &[u8],
    nonce: &[u8],
    key: &[u8],
) -> Bytes {
    XCHACHA20.encrypt(message, additional_data, nonce, key)
}

#[builtin]
fn sodium_crypto_aead_xchacha20poly1305_ietf_decrypt(
    ciphertext: &[u8],
    additional_data: &[u8],
    nonce: &[u8],
    key: &[u8],
) -> Throws<OrFalse<Vec<u8>>> {
    XCHACHA20.decrypt(ciphertext, additional_data, nonce, key)
}
