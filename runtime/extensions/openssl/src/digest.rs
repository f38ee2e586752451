//! Digests, key derivation and random bytes.

use openssl::hash::{MessageDigest, hash};
use openssl::nid::Nid;
use sengi_core::error::argument_error;
use sengi_core::{Array, IntOrString, OrFalse, Reference, Str, Throws, builtin};
use sengi_files::decline;
use sengi_libcrypto::names;

use crate::constants::*;
use crate::errors::Recorded;

pub const UNKNOWN: &str = "Unknown digest algorithm";

pub fn named(name: &[u8]) -> Option<MessageDigest> {
    MessageDigest::from_name(str::from_utf8(name).ok()?)
}

pub fn chosen(algorithm: IntOrString) -> Option<MessageDigest> {
    MessageDigest::from_nid(match algorithm {
        IntOrString::String(name) => return named(name),
        IntOrString::Int(OPENSSL_ALGO_SHA1) => Nid::SHA1,
        IntOrString::Int(OPENSSL_ALGO_MD5) => Nid::MD5,
        IntOrString::Int(OPENSSL_ALGO_MD4) => Nid::MD4,
        IntOrString::Int(OPENSSL_ALGO_SHA224) => Nid::SHA224,
        IntOrString::Int(OPENSSL_ALGO_SHA256) => Nid::SHA256,
        IntOrString::Int(OPENSSL_ALGO_SHA384) => Nid::SHA384,
        IntOrString::Int(OPENSSL_ALGO_SHA512) => Nid::SHA512,
        IntOrString::Int(OPENSSL_ALGO_RMD160) => Nid::RIPEMD160,
        IntOrString::Int(_) => return None,
    })
}

pub fn spelled(bytes: &[u8], is_binary: bool) -> Vec<u8> {
    let digits = |&byte: &u8| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
    if is_binary { bytes.to_vec() } else { bytes.iter().flat_map(digits).collect() }
}

#[builtin]
fn openssl_digest(data: &[u8], digest_algo: &[u8], #[default(false)] binary: bool) -> Throws<OrFalse<Vec<u8>>> {
    let Some(digest) = named(digest_algo) else { return decline(UNKNOWN) };
    Ok(hash(digest, data).recorded().map(|bytes| spelled(&bytes, binary)).into())
}

#[builtin]
fn openssl_get_md_methods(#[default(false)] aliases: bool) -> Array {
    Array::list(names::digests(aliases))
}

/// OpenSSL counts in `int`s.
pub fn check_size(size: usize, argument: usize) -> Throws<()> {
    if i32::try_from(size).is_ok() { Ok(()) } else { Err(argument_error(argument, "is too long")) }
}

#[builtin]
fn openssl_pbkdf2(
    password: &[u8],
    salt: &[u8],
    key_length: i64,
    iterations: i64,
    #[default("sha1")] digest_algo: &[u8],
) -> Throws<OrFalse<Vec<u8>>> {
    for (size, argument) in
        [password.len(), salt.len(), key_length.max(0) as usize, iterations.max(0) as usize].into_iter().zip(1..)
    {
        check_size(size, argument)?;
    }
    if key_length <= 0 {
        return Err(argument_error(3, "must be greater than 0"));
    }
    let Some(digest) = named(if digest_algo.is_empty() { b"sha1" } else { digest_algo }) else {
        return decline(UNKNOWN);
    };
    let mut key = vec![0; key_length as usize];
    Ok(openssl::pkcs5::pbkdf2_hmac(password, salt, iterations.max(0) as usize, digest, &mut key)
        .recorded()
        .map(|()| key)
        .into())
}

#[builtin]
fn openssl_random_pseudo_bytes(length: i64, #[optional] strong_result: Option<&Reference>) -> Throws<Str> {
    match length {
        ..=0 => return Err(argument_error(1, "must be greater than 0")),
        0x8000_0000.. => return Err(argument_error(1, format_args!("must be less than or equal to {}", i32::MAX))),
        _ => {}
    }
    let mut outcome = None;
    let bytes = Str::build(length as usize, |bytes| outcome = openssl::rand::rand_bytes(bytes).recorded());
    strong_result.map(|strong| strong.set(outcome.is_some())).transpose()?;
    outcome.map(|()| bytes).ok_or_else(|| sengi_core::error::throw_new("Exception", "Error reading from source device"))
}
