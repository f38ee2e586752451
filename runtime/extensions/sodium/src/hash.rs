//! Hashes, authentication and derived keys.

use sengi_core::{Reference, Str, Throws, True, Value, builtin};
use sengi_libsodium::hash::{self, Generic};
use sengi_libsodium::text::are_equal;

use crate::arguments::{Bytes, bad_argument, certain, failure, new_key, sized, state_of};
use crate::constants::*;

#[builtin(alias = "sodium_crypto_generichash_keygen", alias = "sodium_crypto_kdf_keygen")]
fn sodium_crypto_auth_keygen() -> Str {
    new_key::<32>()
}

#[builtin]
fn sodium_crypto_auth(message: &[u8], key: &[u8]) -> Bytes {
    certain(hash::authenticate(message, sized(key, 2, "AUTH_KEYBYTES")?))
}

#[builtin]
fn sodium_crypto_auth_verify(mac: &[u8], message: &[u8], key: &[u8]) -> Throws<bool> {
    let expected = certain(hash::authenticate(message, sized(key, 3, "AUTH_KEYBYTES")?))?;
    Ok(are_equal(sized::<32>(mac, 1, "AUTH_BYTES")?, &expected))
}

#[builtin]
fn sodium_crypto_shorthash_keygen() -> Str {
    new_key::<16>()
}

#[builtin]
fn sodium_crypto_shorthash(message: &[u8], key: &[u8]) -> Bytes {
    certain(hash::short(message, sized(key, 2, "SHORTHASH_KEYBYTES")?))
}

#[builtin]
fn sodium_crypto_kdf_derive_from_key(subkey_length: i64, subkey_id: i64, context: &[u8], key: &[u8]) -> Bytes {
    if subkey_length < SODIUM_CRYPTO_KDF_BYTES_MIN {
        return Err(bad_argument(1, "must be greater than or equal to SODIUM_CRYPTO_KDF_BYTES_MIN"));
    }
    if subkey_length > SODIUM_CRYPTO_KDF_BYTES_MAX {
        return Err(bad_argument(1, "must be less than or equal to SODIUM_CRYPTO_KDF_BYTES_MAX"));
    }
    let id = u64::try_from(subkey_id).map_err(|_| bad_argument(2, "must be greater than or equal to 0"))?;
    certain(hash::derive(
        subkey_length as usize,
        id,
        sized(context, 3, "KDF_CONTEXTBYTES")?,
        sized(key, 4, "KDF_KEYBYTES")?,
    ))
}

fn output_length(length: i64) -> Throws<usize> {
    let is_supported = (SODIUM_CRYPTO_GENERICHASH_BYTES_MIN..=SODIUM_CRYPTO_GENERICHASH_BYTES_MAX).contains(&length);
    if is_supported { Ok(length as usize) } else { Err(failure("unsupported output length")) }
}

fn started(key: &[u8], length: i64) -> Throws<Generic> {
    let length = output_length(length)?;
    if !key.is_empty()
        && !(SODIUM_CRYPTO_GENERICHASH_KEYBYTES_MIN..=SODIUM_CRYPTO_GENERICHASH_KEYBYTES_MAX)
            .contains(&(key.len() as i64))
    {
        return Err(failure("unsupported key length"));
    }
    certain(Generic::new(key, length))
}

fn restored(state: &Reference) -> Throws<Generic> {
    Generic::restore(&state_of(state)?).ok_or_else(|| failure("incorrect state length"))
}

#[builtin]
fn sodium_crypto_generichash(
    message: &[u8],
    #[default("")] key: &[u8],
    #[default(SODIUM_CRYPTO_GENERICHASH_BYTES)] length: i64,
) -> Bytes {
    let mut hash = started(key, length)?;
    certain(hash.update(message).and_then(|()| hash.finish(length as usize)))
}

#[builtin]
fn sodium_crypto_generichash_init(
    #[default("")] key: &[u8],
    #[default(SODIUM_CRYPTO_GENERICHASH_BYTES)] length: i64,
) -> Throws<Str> {
    Ok(started(key, length)?.saved().into())
}

#[builtin]
fn sodium_crypto_generichash_update(#[shown("string")] state: &Reference, message: &[u8]) -> Throws<True> {
    let mut hash = restored(state)?;
    certain(hash.update(message))?;
    state.set(hash.saved()).map(|()| True)
}

#[builtin]
fn sodium_crypto_generichash_final(
    #[shown("string")] state: &Reference,
    #[default(SODIUM_CRYPTO_GENERICHASH_BYTES)] length: i64,
) -> Bytes {
    let digest = certain(restored(state)?.finish(output_length(length)?))?;
    state.set(Value::NULL).map(|()| digest)
}
