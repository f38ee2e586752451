//! Changes letters: their case, or their place in the alphabet.

use sengi_core::error::argument_error;
use sengi_core::{Str, Throws, builtin};

use crate::byte_set::ByteSet;
use crate::replace::map_bytes;

#[builtin(pure, intrinsic = Lowercase, text = KeepsCharacters)]
fn strtolower(string: &Str) -> Str {
    string.lowercase()
}

#[builtin(pure, intrinsic = Uppercase, text = KeepsCharacters)]
fn strtoupper(string: &Str) -> Str {
    string.mapped(|byte| byte.to_ascii_uppercase())
}

fn with_first(text: &Str, change: fn(&u8) -> u8) -> Str {
    match text.split_first() {
        Some((first, rest)) if change(first) != *first => Str::concat(&[&[change(first)], rest]),
        _ => text.clone(),
    }
}

#[builtin(pure, text = KeepsCharacters)]
fn ucfirst(string: &Str) -> Str {
    with_first(string, u8::to_ascii_uppercase)
}

#[builtin(pure, text = KeepsCharacters)]
fn lcfirst(string: &Str) -> Str {
    with_first(string, u8::to_ascii_lowercase)
}

#[builtin]
fn ucwords(string: &[u8], #[default(" \t\r\n\x0C\x0B", r#"" \t\r\n\f\v""#)] separators: &[u8]) -> Throws<Str> {
    let separators = ByteSet::with_ranges(if string.is_empty() { string } else { separators })?;
    let mut starts_word = true;
    Ok(Str::build(string.len(), |out| {
        for (out, byte) in out.iter_mut().zip(string) {
            *out = if starts_word { byte.to_ascii_uppercase() } else { *byte };
            starts_word = separators.contains(*out);
        }
    }))
}

#[builtin(pure)]
fn str_rot13(string: &[u8]) -> Str {
    map_bytes(string, |byte| match byte.to_ascii_lowercase() {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => byte,
    })
}

/// The first and the last of the digits or letters that a byte is among.
fn alphabet(byte: u8) -> (u8, u8) {
    match byte {
        b'a'..=b'z' => (b'a', b'z'),
        b'A'..=b'Z' => (b'A', b'Z'),
        _ => (b'0', b'9'),
    }
}

fn counter(text: &[u8]) -> Throws<Vec<u8>> {
    match text {
        [] => Err(argument_error(1, "must not be empty")),
        _ if text.iter().all(u8::is_ascii_alphanumeric) => Ok(text.to_vec()),
        _ => Err(argument_error(1, "must be composed only of alphanumeric ASCII characters")),
    }
}

#[builtin]
fn str_increment(string: &[u8]) -> Throws<Vec<u8>> {
    Ok(sengi_core::value::operator::successor(&counter(string)?))
}

#[builtin]
fn str_decrement(string: &Str) -> Throws<Vec<u8>> {
    let mut places = counter(string)?;
    if matches!(places[..], [b'0', ..] | [b'a' | b'A']) {
        return Err(argument_error(1, format_args!("\"{string}\" is out of decrement range")));
    }
    let borrows = places.iter_mut().rev().all(|place| {
        let (first, last) = alphabet(*place);
        *place = if *place == first { last } else { *place - 1 };
        *place == last
    });
    if borrows || matches!(places[..], [b'0', _, ..]) {
        places.remove(0);
    }
    Ok(places)
}
