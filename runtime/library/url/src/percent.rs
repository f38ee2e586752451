//! Percent-encoding: that of RFC 3986, and that of forms, in which a space is a plus.

use sengi_core::builtin;
use sengi_strings::hex;

/// Letters, digits and the bytes in `spared` stay as they are.
pub fn encode(text: &[u8], spared: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for &byte in text {
        if byte.is_ascii_alphanumeric() || spared.contains(&byte) {
            out.push(byte);
        } else {
            out.push(b'%');
            out.extend(hex::uppercase_digits(byte));
        }
    }
    out
}

fn exchange(mut text: Vec<u8>, from: u8, to: u8) -> Vec<u8> {
    text.iter_mut().filter(|byte| **byte == from).for_each(|byte| *byte = to);
    text
}

#[builtin(pure, text = Ascii)]
pub fn rawurlencode(string: &[u8]) -> Vec<u8> {
    encode(string, b"-_.~")
}

#[builtin(pure, text = Ascii)]
pub fn urlencode(string: &[u8]) -> Vec<u8> {
    exchange(encode(string, b"-_. "), b' ', b'+')
}

#[builtin(pure)]
pub fn rawurldecode(string: &[u8]) -> Vec<u8> {
    let (mut out, mut rest) = (Vec::with_capacity(string.len()), string);
    while let Some(&byte) = rest.split_off_first() {
        let escaped = if byte == b'%' { hex::leading_byte(rest).inspect(|_| rest = &rest[2..]) } else { None };
        out.push(escaped.unwrap_or(byte));
    }
    out
}

#[builtin(pure)]
pub fn urldecode(string: &[u8]) -> Vec<u8> {
    rawurldecode(&exchange(string.to_vec(), b'+', b' '))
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
