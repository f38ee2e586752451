//! UTF-8, and the encodings of Unicode with wider units.

use std::borrow::Cow;

use super::MALFORMED;

#[derive(Clone, Copy, PartialEq)]
pub enum Wide {
    Ucs2,
    Utf16,
    Ucs4,
    Utf32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Big,
    Little,
    /// Big, unless a byte order mark says otherwise.
    Marked,
}

pub fn decode_utf8(bytes: &[u8]) -> Vec<u32> {
    let mut codes = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        codes.extend(chunk.valid().chars().map(u32::from));
        codes.extend(chunk.invalid().first().map(|_| MALFORMED));
    }
    codes
}

pub fn encode_utf8(code: u32, out: &mut Vec<u8>) -> bool {
    match (code, char::from_u32(code)) {
        (_, Some(character)) => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        (0xD800..=0xDFFF, _) => out.extend([0xED, 0x80 | (code >> 6 & 63) as u8, 0x80 | (code & 63) as u8]),
        _ => return false,
    }
    true
}

pub fn join_surrogates(units: impl IntoIterator<Item = u16>) -> impl Iterator<Item = u32> {
    char::decode_utf16(units).map(|character| character.map_or(MALFORMED, u32::from))
}

pub fn utf16_units(code: u32) -> impl Iterator<Item = u32> {
    let pair = code.checked_sub(0x1_0000).map(|offset| [0xD800 | offset >> 10, 0xDC00 | offset & 0x3FF]);
    pair.unwrap_or([code; 2]).into_iter().take(1 + usize::from(pair.is_some()))
}

impl Order {
    pub fn utf16_of(self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(2 * text.len());
        for unit in text.encode_utf16() {
            bytes.extend_from_slice(&if self == Order::Little { unit.to_le_bytes() } else { unit.to_be_bytes() });
        }
        bytes
    }

    /// `None` if anything is malformed, or the order is yet to be found.
    pub fn text_of_utf16(self, bytes: &[u8]) -> Option<String> {
        let decoder = match self {
            Order::Big => encoding_rs::UTF_16BE,
            Order::Little => encoding_rs::UTF_16LE,
            Order::Marked => return None,
        };
        decoder.decode_without_bom_handling_and_without_replacement(bytes).map(Cow::into_owned)
    }
}

impl Wide {
    pub fn unit_size(self) -> usize {
        if matches!(self, Wide::Ucs2 | Wide::Utf16) { 2 } else { 4 }
    }

    pub fn decode(self, order: Order, bytes: &[u8]) -> Vec<u32> {
        const BYTE_ORDER_MARK: u32 = 0xFEFF;
        let read = |unit: &[u8], order: Order| {
            let push = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
            if order == Order::Little { unit.iter().rfold(0, push) } else { unit.iter().fold(0, push) }
        };
        let is_marked = |&marked: &Order| {
            order == Order::Marked
                && bytes.get(..self.unit_size()).is_some_and(|first| read(first, marked) == BYTE_ORDER_MARK)
        };
        let marked = [Order::Big, Order::Little].into_iter().find(is_marked);
        let units = bytes
            .chunks_exact(self.unit_size())
            .skip(marked.is_some().into())
            .map(|unit| read(unit, marked.unwrap_or(order)));
        let mut codes: Vec<u32> = match self {
            Wide::Ucs2 | Wide::Ucs4 => units.collect(),
            Wide::Utf16 => join_surrogates(units.map(|unit| unit as u16)).collect(),
            Wide::Utf32 => units.map(|unit| char::from_u32(unit).map_or(MALFORMED, u32::from)).collect(),
        };
        codes.extend((!bytes.len().is_multiple_of(self.unit_size())).then_some(MALFORMED));
        codes
    }

    pub fn encode(self, order: Order, code: u32, out: &mut Vec<u8>) -> bool {
        let size = self.unit_size();
        let mut write = |unit: u32| match order {
            Order::Little => out.extend_from_slice(&unit.to_le_bytes()[..size]),
            _ => out.extend_from_slice(&unit.to_be_bytes()[4 - size..]),
        };
        match (self, code) {
            (Wide::Utf16, ..=0x10_FFFF) => {
                for unit in utf16_units(code) {
                    write(unit);
                }
            }
            (Wide::Ucs2, ..=0xFFFF) | (Wide::Utf32, ..=0x10_FFFF) => write(code),
            (Wide::Ucs4, _) if code != MALFORMED => write(code),
            _ => return false,
        }
        true
    }
}
