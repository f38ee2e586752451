//! The encodings in which a character's own bytes tell what it is.

use super::table::Table;
use super::{MALFORMED, unicode};

pub fn decode(table: &Table, mut bytes: &[u8]) -> Vec<u32> {
    let mut codes = Vec::with_capacity(bytes.len());
    while !bytes.is_empty() {
        decode_one(table, &mut bytes, &mut codes);
    }
    codes
}

fn decode_one(table: &Table, bytes: &mut &[u8], codes: &mut Vec<u32>) {
    let mut key = 0;
    while let [byte, rest @ ..] = bytes {
        let longer = key << 8 | u32::from(*byte);
        if table.falls_apart(longer) {
            break;
        }
        (key, *bytes) = (longer, rest);
        if !table.is_prefix(key) {
            break;
        }
    }
    table.push_read(key, codes);
}

/// Writes what the first few code points make, and says how many those are.
pub fn encode(table: &Table, codes: &[u32], out: &mut Vec<u8>) -> Option<usize> {
    let (key, length) = table.write(codes)?;
    push_key(key, out);
    Some(length)
}

fn push_key(key: u32, out: &mut Vec<u8>) {
    out.extend_from_slice(&key.to_be_bytes()[(key | 1).leading_zeros() as usize / 8..]);
}

/// GB 18030 numbers its sequences of four bytes, and their keys are those numbers from here on.
const WIDE_KEYS: u32 = 0x100_0000;
/// From this number on they are the planes of Unicode after the first, in order.
const FIRST_ASTRAL: u32 = 189_000;
/// For each of the four bytes, its least value and how many it can have.
const WIDE_DIGITS: [(u8, u8); 4] = [(0x81, 126), (b'0', 10), (0x81, 126), (b'0', 10)];

pub fn decode_gb18030(table: &Table, mut bytes: &[u8]) -> Vec<u32> {
    let mut codes = Vec::with_capacity(bytes.len());
    while !bytes.is_empty() {
        if !matches!(bytes, [0x81..=0x84 | 0x90..=0xE3, b'0'..=b'9', ..]) {
            decode_one(table, &mut bytes, &mut codes);
            continue;
        }
        let number = WIDE_DIGITS.into_iter().try_fold(0, |number, (least, count)| {
            let digit = bytes.split_off_first()?.checked_sub(least).filter(|&digit| digit < count)?;
            Some(number * u32::from(count) + u32::from(digit))
        });
        match number {
            Some(number @ ..FIRST_ASTRAL) => table.push_read(WIDE_KEYS + number, &mut codes),
            Some(number) => codes.push(char::from_u32(0x1_0000 + number - FIRST_ASTRAL).map_or(MALFORMED, u32::from)),
            None => codes.push(MALFORMED),
        }
    }
    codes
}

pub fn encode_gb18030(table: &Table, code: u32, out: &mut Vec<u8>) -> Option<usize> {
    let key = match (table.write(&[code]), code) {
        (Some((key, _)), _) => key,
        (None, 0x1_0000..=0x10_FFFF) => WIDE_KEYS + FIRST_ASTRAL + code - 0x1_0000,
        (None, _) => return None,
    };
    let Some(mut number) = key.checked_sub(WIDE_KEYS) else {
        push_key(key, out);
        return Some(1);
    };
    let mut bytes = [0; 4];
    for (byte, (least, count)) in bytes.iter_mut().zip(WIDE_DIGITS).rev() {
        *byte = least + (number % u32::from(count)) as u8;
        number /= u32::from(count);
    }
    out.extend(bytes);
    Some(1)
}

/// UTF-8 in which a carrier's private characters stand for emoji. The table's keys are those characters.
pub fn decode_mobile(table: &Table, bytes: &[u8]) -> Vec<u32> {
    let mut codes = Vec::with_capacity(bytes.len());
    for code in unicode::decode_utf8(bytes) {
        codes.extend_from_slice(table.read(code).unwrap_or(&[code]));
    }
    codes
}

pub fn encode_mobile(table: &Table, codes: &[u32], out: &mut Vec<u8>) -> Option<usize> {
    let (code, length) = table.write(codes).or_else(|| (!table.mentions(codes[0])).then_some((codes[0], 1)))?;
    unicode::encode_utf8(code, out).then_some(length)
}
