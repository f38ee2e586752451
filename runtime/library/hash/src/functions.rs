//! The functions that hash in one step.

use sengi_core::error::{argument_error, argument_mismatch, deprecated, error, warning};
use sengi_core::{Array, Str, Throws, Value, builtin};
use sengi_strings::hex::bin2hex;
use subtle::ConstantTimeEq;

use crate::algorithm::{ALGORITHMS, Algorithm, Hasher, MD5, SHA1, SHORTEST_SECRET, Tuning, digest_with};
use crate::keyed::{Hmac, hkdf, pbkdf2};

pub fn present(digest: &[u8], binary: bool) -> Str {
    if binary { Str::new(digest) } else { bin2hex(digest) }
}

pub fn any_algorithm(name: &[u8]) -> Throws<Algorithm> {
    Algorithm::named(name).ok_or_else(|| argument_error(1, "must be a valid hashing algorithm"))
}

pub fn cryptographic_algorithm(name: &[u8]) -> Throws<Algorithm> {
    let algorithm = Algorithm::named(name).filter(|algorithm| algorithm.block_size.is_some());
    algorithm.ok_or_else(|| argument_error(1, "must be a valid cryptographic hashing algorithm"))
}

/// Starts a hash with the seed or the secret in `options`, if it takes one.
pub fn start(algorithm: Algorithm, options: &Array) -> Throws<Box<dyn Hasher>> {
    const LONGEST_SECRET: usize = 256;
    let (name, mut tuning) = (algorithm.name, Tuning::default());
    let takes_secret = matches!(name, "xxh3" | "xxh128");
    let seed = if name.starts_with("xxh") || name.starts_with("murmur") { options.get("seed") } else { None };
    let secret = if takes_secret { options.get("secret") } else { None };
    match (seed, secret) {
        (None, None) => {}
        (Some(_), Some(_)) => {
            return Err(error(format_args!("{name}: Only one of seed or secret is to be passed for initialization")));
        }
        (Some(seed), None) if let Some(seed) = seed.as_int() => tuning.seed = seed as u64,
        (Some(_), None) => {
            let effect = if takes_secret { "ignored" } else { "the same as setting the seed to 0" };
            deprecated(format_args!("Passing a seed of a type other than int is deprecated because it is {effect}"))?;
        }
        (None, Some(secret)) => {
            if secret.as_str().is_none() {
                deprecated(
                    "Passing a secret of a type other than string is deprecated because it implicitly converts to a \
                     string, potentially hiding bugs",
                )?;
            }
            let secret = secret.to_str()?;
            let length = secret.len();
            if length < SHORTEST_SECRET {
                return Err(error(format_args!(
                    "{name}: Secret length must be >= {SHORTEST_SECRET} bytes, {length} bytes passed"
                )));
            }
            if length > LONGEST_SECRET {
                warning(format_args!("{name}: Secret content exceeding {LONGEST_SECRET} bytes discarded"))?;
            }
            tuning.secret = Some(secret[..length.min(LONGEST_SECRET)].to_vec());
        }
    }
    Ok(algorithm.start(&tuning))
}

#[builtin(pure, extension = "standard", text = AsciiByDefault)]
fn md5(string: &[u8], #[default(false)] binary: bool) -> Str {
    present(&MD5.digest(&[string]), binary)
}

#[builtin(pure, extension = "standard", text = AsciiByDefault)]
fn sha1(string: &[u8], #[default(false)] binary: bool) -> Str {
    present(&SHA1.digest(&[string]), binary)
}

#[builtin(pure, extension = "standard")]
fn crc32(string: &[u8]) -> i64 {
    crc32fast::hash(string).into()
}

#[builtin]
fn hash(algo: &[u8], data: &[u8], #[default(false)] binary: bool, #[default([])] options: &Array) -> Throws<Str> {
    Ok(present(&digest_with(start(any_algorithm(algo)?, options)?, &[data]), binary))
}

#[builtin]
fn hash_hmac(algo: &[u8], data: &[u8], key: &[u8], #[default(false)] binary: bool) -> Throws<Str> {
    Ok(present(&Hmac::new(cryptographic_algorithm(algo)?, key).sign(&[data]), binary))
}

#[builtin(pure)]
fn hash_algos() -> Array {
    Array::list(ALGORITHMS.iter().map(|algorithm| algorithm.name))
}

#[builtin(pure)]
fn hash_hmac_algos() -> Array {
    Array::list(ALGORITHMS.iter().filter(|algorithm| algorithm.block_size.is_some()).map(|algorithm| algorithm.name))
}

/// The length that an argument asks for, where zero means that of a digest.
fn wanted_length(length: i64, argument: usize, digest_length: usize) -> Throws<usize> {
    match length {
        ..0 => Err(argument_error(argument, "must be greater than or equal to 0")),
        0 => Ok(digest_length),
        _ => Ok(length as usize),
    }
}

#[builtin]
fn hash_pbkdf2(
    algo: &[u8],
    password: &[u8],
    salt: &[u8],
    iterations: i64,
    #[default(0)] length: i64,
    #[default(false)] binary: bool,
    #[default([])]
    #[name("options")]
    _options: &Array,
) -> Throws<Str> {
    let password = Hmac::new(cryptographic_algorithm(algo)?, password);
    if iterations < 1 {
        return Err(argument_error(4, "must be greater than 0"));
    }
    let expansion = if binary { 1 } else { 2 };
    let length = wanted_length(length, 5, password.finish().len() * expansion)?;
    let key: Vec<u8> = pbkdf2(&password, salt, iterations).take(length.div_ceil(expansion)).collect();
    Ok(present(&key, binary).slice(..length))
}

#[builtin]
fn hash_hkdf(
    algo: &[u8],
    key: &[u8],
    #[default(0)] length: i64,
    #[default("")] info: &[u8],
    #[default("")] salt: &[u8],
) -> Throws<Vec<u8>> {
    let algorithm = cryptographic_algorithm(algo)?;
    if key.is_empty() {
        return Err(argument_error(2, "must not be empty"));
    }
    let digest_length = algorithm.digest(&[]).len();
    let (length, most) = (wanted_length(length, 3, digest_length)?, 255 * digest_length);
    if length > most {
        return Err(argument_error(3, format_args!("must be less than or equal to {most}")));
    }
    Ok(hkdf(algorithm, key, info, salt).take(length).collect())
}

/// Takes the same time wherever the strings differ.
pub fn is_same_secret(known: &[u8], given: &[u8]) -> bool {
    known.ct_eq(given).into()
}

#[builtin]
fn hash_equals(#[shown("string")] known_string: &Value, #[shown("string")] user_string: &Value) -> Throws<bool> {
    let known = known_string.as_str().ok_or_else(|| argument_mismatch(1, "string", known_string))?;
    let given = user_string.as_str().ok_or_else(|| argument_mismatch(2, "string", user_string))?;
    Ok(is_same_secret(known, given))
}
