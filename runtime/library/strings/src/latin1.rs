//! Converts between ISO 8859-1 and UTF-8.

use sengi_core::builtin;

use crate::html::charset::{Charset, Unit};

#[builtin(deprecated = "since 8.2, visit the php.net documentation for various alternatives")]
fn utf8_encode(string: &[u8]) -> String {
    string.iter().copied().map(char::from).collect()
}

#[builtin(deprecated = "since 8.2, visit the php.net documentation for various alternatives")]
fn utf8_decode(string: &[u8]) -> Vec<u8> {
    let (mut out, mut rest) = (Vec::with_capacity(string.len()), string);
    while !rest.is_empty() {
        let (length, character) = match Charset::Utf8.first_unit(rest) {
            Unit::Character(length, character) => (length, character),
            Unit::Malformed(length) => (length, None),
        };
        out.push(character.and_then(|character| character.try_into().ok()).unwrap_or(b'?'));
        rest = &rest[length..];
    }
    out
}
