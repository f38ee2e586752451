//! Escapes with backslashes, and removes such escapes.

use sengi_core::{Throws, builtin, bytes};

use crate::byte_set::ByteSet;
use crate::search::find_byte;

/// The control characters that C writes with a letter, from 7 on.
const CONTROL_LETTERS: &[u8] = b"abtnvfr";

/// Puts a backslash, and what `write` makes of it, in the place of each byte that `find` finds.
fn escape_each(
    mut text: &[u8],
    find: impl Fn(&[u8]) -> Option<usize>,
    mut write: impl FnMut(u8, &mut Vec<u8>),
) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len() + 8);
    while let Some(position) = find(text) {
        out.extend_from_slice(&text[..position]);
        out.push(b'\\');
        write(text[position], &mut out);
        text = &text[position + 1..];
    }
    out.extend_from_slice(text);
    out
}

fn first_of(set: ByteSet) -> impl Fn(&[u8]) -> Option<usize> {
    move |text| text.iter().position(|&byte| set.contains(byte))
}

#[builtin(pure)]
pub fn addslashes(string: &[u8]) -> Vec<u8> {
    let find = |text: &[u8]| {
        bytes::position(text, |lanes| {
            lanes.equal_to(0) | lanes.equal_to(b'\'') | lanes.equal_to(b'"') | lanes.equal_to(b'\\')
        })
    };
    escape_each(string, find, |byte, out| out.push(if byte == 0 { b'0' } else { byte }))
}

#[builtin(pure)]
fn quotemeta(string: &[u8]) -> Vec<u8> {
    escape_each(string, first_of(ByteSet::of(br".\+*?[^$()]")), |byte, out| out.push(byte))
}

#[builtin]
fn addcslashes(string: &[u8], characters: &[u8]) -> Throws<Vec<u8>> {
    let escaped = ByteSet::with_ranges(if string.is_empty() { string } else { characters })?;
    Ok(escape_each(string, first_of(escaped), |byte, out| match byte {
        b' '..=b'~' => out.push(byte),
        7..=13 => out.push(CONTROL_LETTERS[usize::from(byte) - 7]),
        _ => out.extend([byte >> 6, byte >> 3 & 7, byte & 7].map(|digit| b'0' + digit)),
    }))
}

#[builtin(pure)]
fn stripslashes(string: &[u8]) -> Vec<u8> {
    let (mut out, mut rest) = (Vec::with_capacity(string.len()), string);
    while let Some(position) = find_byte(rest, b'\\') {
        out.extend_from_slice(&rest[..position]);
        rest = &rest[position + 1..];
        out.extend(rest.split_off_first().map(|&escaped| if escaped == b'0' { 0 } else { escaped }));
    }
    out.extend_from_slice(rest);
    out
}

#[builtin(pure)]
fn stripcslashes(string: &[u8]) -> Vec<u8> {
    let (mut out, mut rest) = (Vec::with_capacity(string.len()), string);
    while let [first, after @ ..] = rest {
        let (byte, length) = match (first, after) {
            (b'\\', [b'x', digits @ ..]) if let (byte, length @ 1..) = leading_number(digits, 16, 2) => {
                (byte, length + 1)
            }
            (b'\\', [b'0'..=b'7', ..]) => leading_number(after, 8, 3),
            (b'\\', [letter, ..]) => {
                (CONTROL_LETTERS.iter().position(|known| known == letter).map_or(*letter, |index| index as u8 + 7), 1)
            }
            _ => (*first, 0),
        };
        out.push(byte);
        rest = &after[length..];
    }
    out
}

/// The low byte of the number that `text` starts with, and how many digits it has.
fn leading_number(text: &[u8], radix: u32, most: usize) -> (u8, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| ((u32::from(value) * radix + digit) as u8, count + 1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn c_escapes_are_read() {
        assert_eq!(super::stripcslashes(br"\n\x41\xZ\1011\q\"), b"\nAxZA1q\\");
    }
}
