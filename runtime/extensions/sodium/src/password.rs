//! Keys and hashes from passwords.

use sengi_core::error::{E_WARNING, report};
use sengi_core::{Throws, builtin};
use sengi_libsodium::password::{self, Effort, SCRYPT_TEXT_LENGTH, Scheme};

use crate::arguments::{Bytes, bad_argument, certain, failure, positive, sized};
use crate::constants::*;

fn warn_if_empty(password: &[u8]) -> Throws<()> {
    if password.is_empty() { report(E_WARNING, "empty password") } else { Ok(()) }
}

fn key_length(length: i64) -> Throws<usize> {
    if length >= u32::MAX.into() { Err(bad_argument(1, "is too large")) } else { positive(length, 1) }
}

/// `first` is the number of the argument with the operations, which the memory follows.
fn effort(operations: i64, memory: i64, first: usize) -> Throws<Effort> {
    Ok(Effort { operations: positive(operations, first)? as u64, memory: positive(memory, first + 1)? })
}

fn sufficient(effort: Effort, scheme: Scheme, first: usize) -> Throws<Effort> {
    let (operations, memory) = match scheme {
        Scheme::Argon2 => (1, 8192),
        Scheme::Scrypt => (
            SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_OPSLIMIT_INTERACTIVE,
            SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_MEMLIMIT_INTERACTIVE,
        ),
    };
    for (given, least, number) in
        [(effort.operations as i64, operations, first), (effort.memory as i64, memory, first + 1)]
    {
        if given < least {
            return Err(bad_argument(number, format_args!("must be greater than or equal to {least}")));
        }
    }
    Ok(effort)
}

#[builtin]
fn sodium_crypto_pwhash(
    length: i64,
    password: &[u8],
    salt: &[u8],
    opslimit: i64,
    memlimit: i64,
    #[default(SODIUM_CRYPTO_PWHASH_ALG_DEFAULT)] algo: i64,
) -> Bytes {
    let (length, effort) = (key_length(length)?, effort(opslimit, memlimit, 4)?);
    if !matches!(algo, SODIUM_CRYPTO_PWHASH_ALG_ARGON2I13 | SODIUM_CRYPTO_PWHASH_ALG_ARGON2ID13) {
        return Err(failure("unsupported password hashing algorithm"));
    }
    warn_if_empty(password)?;
    certain(password::argon2(
        length,
        password,
        sized(salt, 3, "PWHASH_SALTBYTES")?,
        sufficient(effort, Scheme::Argon2, 4)?,
        algo as i32,
    ))
}

#[builtin]
fn sodium_crypto_pwhash_scryptsalsa208sha256(
    length: i64,
    password: &[u8],
    salt: &[u8],
    opslimit: i64,
    memlimit: i64,
) -> Bytes {
    let (length, effort) = (key_length(length)?, effort(opslimit, memlimit, 4)?);
    warn_if_empty(password)?;
    let salt = sized(salt, 3, "PWHASH_SCRYPTSALSA208SHA256_SALTBYTES")?;
    certain(password::scrypt(length, password, salt, sufficient(effort, Scheme::Scrypt, 4)?))
}

fn stored_hash(scheme: Scheme, password: &[u8], operations: i64, memory: i64) -> Bytes {
    let effort = effort(operations, memory, 2)?;
    warn_if_empty(password)?;
    certain(scheme.hash(password, sufficient(effort, scheme, 2)?))
}

#[builtin]
fn sodium_crypto_pwhash_str(password: &[u8], opslimit: i64, memlimit: i64) -> Bytes {
    stored_hash(Scheme::Argon2, password, opslimit, memlimit)
}

#[builtin]
fn sodium_crypto_pwhash_scryptsalsa208sha256_str(password: &[u8], opslimit: i64, memlimit: i64) -> Bytes {
    stored_hash(Scheme::Scrypt, password, opslimit, memlimit)
}

#[builtin]
fn sodium_crypto_pwhash_str_verify(hash: &[u8], password: &[u8]) -> Throws<bool> {
    warn_if_empty(password).map(|()| Scheme::Argon2.verify(hash, password))
}

#[builtin]
fn sodium_crypto_pwhash_scryptsalsa208sha256_str_verify(hash: &[u8], password: &[u8]) -> Throws<bool> {
    warn_if_empty(password)?;
    if hash.len() != SCRYPT_TEXT_LENGTH {
        report(E_WARNING, "wrong size for the hashed password")?;
    }
    Ok(Scheme::Scrypt.verify(hash, password))
}

#[builtin]
fn sodium_crypto_pwhash_str_needs_rehash(password: &[u8], opslimit: i64, memlimit: i64) -> bool {
    password::needs_rehash(password, Effort { operations: opslimit as u64, memory: memlimit as usize })
}
