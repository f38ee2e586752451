//! Quoted-printable and uuencoding, which carry bytes through mail.

use sengi_core::error::warning;
use sengi_core::{OrFalse, Throws, builtin};

use crate::base64::{octets, sextets};
use crate::hex;

#[builtin(pure, text = Ascii)]
fn quoted_printable_encode(string: &[u8]) -> Vec<u8> {
    const LINE_LENGTH: usize = 75;
    let (mut out, mut column, mut rest) = (Vec::with_capacity(string.len()), 0, string);
    while let [byte, after @ ..] = rest {
        if let Some(next_line) = rest.strip_prefix(b"\r\n") {
            out.extend(b"\r\n");
            (column, rest) = (0, next_line);
            continue;
        }
        let is_plain = matches!(byte, b' '..=b'~') && *byte != b'=' && !rest.starts_with(b" \r");
        // The bytes of a UTF-8 character stay on one line.
        let needed = match byte {
            _ if is_plain => 1,
            ..=0x7F => 3,
            0x80..=0xDF => 6,
            0xE0..=0xEF => 9,
            0xF0..=0xF4 => 12,
            _ => 0,
        };
        if needed > 0 && column + needed > LINE_LENGTH {
            out.extend(b"=\r\n");
            column = 0;
        }
        if is_plain {
            out.push(*byte);
        } else {
            out.push(b'=');
            out.extend(hex::uppercase_digits(*byte));
        }
        column += if is_plain { 1 } else { 3 };
        rest = after;
    }
    out
}

#[builtin(pure)]
fn quoted_printable_decode(string: &[u8]) -> Vec<u8> {
    let mut rest = string.split(|&byte| byte == 0).next().unwrap_or(string);
    let mut out = Vec::with_capacity(rest.len());
    while let Some(&byte) = rest.split_off_first() {
        let blanks = || rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        match byte {
            b'=' if let Some(escaped) = hex::leading_byte(rest) => {
                out.push(escaped);
                rest = &rest[2..];
            }
            b'=' if let [b'\r', b'\n', line @ ..] | [b'\r' | b'\n', line @ ..] | line @ [] = &rest[blanks()..] => {
                rest = line
            }
            _ => out.push(byte),
        }
    }
    out
}

#[builtin(pure)]
fn convert_uuencode(string: &[u8]) -> Vec<u8> {
    let digit = |value: u8| if value == 0 { b'`' } else { b' ' + value };
    let mut out = Vec::new();
    for line in string.chunks(45).chain([&[][..]]) {
        out.push(digit(line.len() as u8));
        out.extend(line.chunks(3).flat_map(sextets).map(digit));
        out.push(b'\n');
    }
    out
}

#[builtin]
fn convert_uudecode(string: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    let decoded = if string.is_empty() { None } else { uudecode(string) };
    if decoded.is_none() {
        warning("Argument #1 ($data) is not a valid uuencoded string")?;
    }
    Ok(decoded.into())
}

fn uudecode(mut text: &[u8]) -> Option<Vec<u8>> {
    let value = |digit: &u8| digit.wrapping_sub(b' ') & 63;
    let mut out = Vec::new();
    while let Some(length) = text.split_off_first().map(|digit| usize::from(value(digit))) {
        let digits = text.split_off(..length.div_ceil(3) * 4)?;
        out.extend(octets(&digits.iter().map(value).collect::<Vec<_>>()).into_iter().take(length));
        if length < 45 {
            break;
        }
        text.split_off_first();
    }
    Some(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_encodings_round_trip() {
        let bytes: Vec<u8> = (0..=255).collect();
        assert_eq!(quoted_printable_decode(&quoted_printable_encode(&bytes)), bytes);
        assert_eq!(uudecode(&convert_uuencode(&bytes)), Some(bytes));
    }
}
