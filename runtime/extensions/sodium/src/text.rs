//! Encoding, padding, comparing and wiping strings.

use sengi_core::process::system::c_string;
use sengi_core::{Reference, Str, Throws, Value, builtin};
use sengi_libsodium::text::{self, Base64};

use crate::arguments::{Bytes, bad_argument, certain, failure, positive};

fn check_lengths(left: &[u8], right: &[u8]) -> Throws<()> {
    if left.len() == right.len() {
        Ok(())
    } else {
        Err(bad_argument(1, "and argument #2 ($string_2) must have the same length"))
    }
}

fn string_in(variable: &Reference) -> Throws<Str> {
    variable.get().into_str().ok_or_else(|| failure("a PHP string is required"))
}

#[builtin]
fn sodium_memzero(#[shown("string")] string: &Reference) -> Throws<()> {
    let mut secret = string_in(string)?;
    string.set(Value::NULL)?;
    // A string that something else still holds is left to it, and only a copy is wiped.
    sengi_libsodium::wipe(secret.make_mut());
    Ok(())
}

#[builtin]
fn sodium_increment(#[shown("string")] string: &Reference) -> Throws<()> {
    let mut number = string_in(string)?;
    text::increment(number.make_mut());
    string.set(number)
}

#[builtin]
fn sodium_add(#[shown("string")] string1: &Reference, string2: &[u8]) -> Throws<()> {
    let mut sum = string1.get().into_str().ok_or_else(|| failure("PHP strings are required"))?;
    check_lengths(&sum, string2)?;
    text::add(sum.make_mut(), string2);
    string1.set(sum)
}

#[builtin]
fn sodium_memcmp(string1: &[u8], string2: &[u8]) -> Throws<i64> {
    check_lengths(string1, string2).map(|()| i64::from(text::are_equal(string1, string2)) - 1)
}

#[builtin]
fn sodium_compare(string1: &[u8], string2: &[u8]) -> Throws<i64> {
    check_lengths(string1, string2).map(|()| text::compare(string1, string2).into())
}

#[builtin]
fn sodium_pad(string: &[u8], block_size: i64) -> Throws<Str> {
    let (block_size, mut is_padded) = (positive(block_size, 2)?, false);
    let padded = Str::build((string.len() + 1).next_multiple_of(block_size), |room| {
        room.fill(0);
        room[..string.len()].copy_from_slice(string);
        is_padded = text::pad(room, string.len(), block_size);
    });
    certain(is_padded.then_some(padded))
}

#[builtin]
fn sodium_unpad(string: &[u8], block_size: i64) -> Throws<Str> {
    let block_size = positive(block_size, 2)?;
    if string.len() < block_size {
        return Err(bad_argument(1, "must be at least as long as the block size"));
    }
    text::unpad(string, block_size).map(Str::new).ok_or_else(|| failure("invalid padding"))
}

#[builtin]
fn sodium_bin2hex(string: &[u8]) -> Vec<u8> {
    text::to_hex(string)
}

#[builtin]
fn sodium_hex2bin(string: &[u8], #[default("")] ignore: &[u8]) -> Bytes {
    text::from_hex(string, &c_string(ignore)).ok_or_else(|| bad_argument(1, "must be a valid hexadecimal string"))
}

fn variant(id: i64) -> Throws<Base64> {
    Base64::variant(id).ok_or_else(|| bad_argument(2, "must be a valid base64 variant identifier"))
}

#[builtin]
fn sodium_bin2base64(string: &[u8], id: i64) -> Bytes {
    Ok(variant(id)?.encode(string))
}

#[builtin]
fn sodium_base642bin(string: &[u8], id: i64, #[default("")] ignore: &[u8]) -> Bytes {
    variant(id)?.decode(string, &c_string(ignore)).ok_or_else(|| bad_argument(1, "must be a valid base64 string"))
}
