//! Percent-encoding: that of RFC 3986, and that of forms, in which a space is a plus.

use sengi_core::{builtin, bytes};
use sengi_strings::byte_set::ByteSet;
use sengi_strings::hex;

const ALPHANUMERIC: ByteSet = ByteSet::of(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");

/// Letters, digits and the bytes in `spared` stay as they are, but that a spared space is a plus.
#[inline]
pub fn encode(text: &[u8], spared: &[u8]) -> Vec<u8> {
    let mut plain = ALPHANUMERIC;
    for &byte in spared {
        plain.insert(byte);
    }
    let (mut out, mut length) = (vec![b'%'; 3 * text.len()], 0);
    for &byte in text {
        if plain.contains(byte) {
            out[length] = if byte == b' ' { b'+' } else { byte };
            length += 1;
        } else {
            out[length + 1..length + 3].copy_from_slice(&hex::uppercase_digits(byte));
            length += 3;
        }
    }
    out.truncate(length);
    out
}

/// `plus` is what a plus stands for.
fn decode(mut text: &[u8], plus: u8) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    while let Some(position) = bytes::position(text, |lanes| lanes.equal_to(b'%') | lanes.equal_to(b'+')) {
        out.extend_from_slice(&text[..position]);
        let (byte, length) = match text[position] {
            b'+' => (plus, 1),
            _ => hex::leading_byte(&text[position + 1..]).map_or((b'%', 1), |byte| (byte, 3)),
        };
        out.push(byte);
        text = &text[position + length..];
    }
    out.extend_from_slice(text);
    out
}

#[builtin(pure, text = Ascii)]
pub fn rawurlencode(string: &[u8]) -> Vec<u8> {
    encode(string, b"-_.~")
}

#[builtin(pure, text = Ascii)]
pub fn urlencode(string: &[u8]) -> Vec<u8> {
    encode(string, b"-_. ")
}

#[builtin(pure)]
pub fn rawurldecode(string: &[u8]) -> Vec<u8> {
    decode(string, b'+')
}

#[builtin(pure)]
pub fn urldecode(string: &[u8]) -> Vec<u8> {
    decode(string, b' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_forms_use_a_plus() {
        assert_eq!((urlencode(b"a +~"), rawurlencode(b"a +~")), (b"a+%2B%7E".to_vec(), b"a%20%2B~".to_vec()));
        assert_eq!(urldecode(b"+%2b%2"), b" +%2");
    }
}
