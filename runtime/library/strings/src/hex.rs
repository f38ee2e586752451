//! Bytes as pairs of hexadecimal digits.

use sengi_core::error::warning;
use sengi_core::{OrFalse, Str, Throws, builtin};

#[inline]
pub fn lowercase_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])
}

#[inline]
pub fn uppercase_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}

/// The byte that the first two digits of `text` spell.
#[inline]
pub fn leading_byte(text: &[u8]) -> Option<u8> {
    let digit = |index: usize| char::from(*text.get(index)?).to_digit(16);
    Some((digit(0)? << 4 | digit(1)?) as u8)
}

#[builtin(pure, text = Ascii)]
pub fn bin2hex(string: &[u8]) -> Str {
    Str::build(string.len() * 2, |out| {
        for (pair, &byte) in out.as_chunks_mut().0.iter_mut().zip(string) {
            *pair = lowercase_digits(byte);
        }
    })
}

#[builtin]
fn hex2bin(string: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    let bytes: Option<Vec<u8>> = string.chunks(2).map(leading_byte).collect();
    match bytes {
        Some(_) => {}
        None if string.len() % 2 == 1 => warning("Hexadecimal input string must have an even length")?,
        None => warning("Input string must be hexadecimal string")?,
    }
    Ok(bytes.into())
}
