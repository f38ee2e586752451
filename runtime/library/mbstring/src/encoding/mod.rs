//! Encodings, as conversions between bytes and code points.

mod multibyte;
mod registry;
mod seven_bit;
mod shifting;
pub mod table;
mod unicode;

use std::sync::OnceLock;

use sengi_core::abi::layout::hash_bytes;
use sengi_core::memo::Memo;

pub use self::registry::{ASCII, ENCODINGS, UTF8};
use self::seven_bit::Utf7;
use self::shifting::Shifting;
use self::table::Table;
pub use self::unicode::{Order, Wide};

/// Stands among code points for bytes that are not a character.
pub const MALFORMED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Ascii,
    Latin1,
    /// ASCII and an upper half. Whether the C1 controls replace the table's first two rows.
    SingleByte(&'static encoding_rs::Encoding, bool),
    /// Single bytes, where the web has no such table.
    Listed(&'static Table),
    Utf8,
    MobileUtf8(&'static Table),
    Wide(Wide, Order),
    Multibyte(&'static Table),
    Gb18030(&'static Table),
    Utf7(Utf7),
    Shifting(Shifting, &'static Table),
    HtmlEntities,
    Base64,
    QuotedPrintable,
    Uuencode,
}

impl Scheme {
    fn table(self) -> Option<&'static Table> {
        match self {
            Scheme::Listed(table) | Scheme::Multibyte(table) | Scheme::Gb18030(table) => Some(table),
            Scheme::MobileUtf8(table) | Scheme::Shifting(_, table) => Some(table),
            _ => None,
        }
    }

    /// Whether a text of ASCII is the same bytes in it.
    pub fn extends_ascii(self) -> bool {
        matches!(self, Scheme::Ascii | Scheme::Latin1 | Scheme::SingleByte(..) | Scheme::Utf8)
    }

    /// Whether it wraps bytes, whatever they mean, and not characters.
    pub fn carries_bytes(self) -> bool {
        matches!(self, Scheme::Base64 | Scheme::QuotedPrintable | Scheme::Uuencode)
    }
}

pub struct Encoding {
    pub name: &'static str,
    /// Empty if there is none.
    pub mime_name: &'static str,
    pub aliases: &'static [&'static str],
    pub scheme: Scheme,
    characters: OnceLock<Box<[u32; 256]>>,
}

impl PartialEq for Encoding {
    fn eq(&self, other: &Encoding) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Encoding {
    pub fn named(name: &[u8]) -> Option<&'static Encoding> {
        let is_wanted = |known: &&str| !known.is_empty() && name.eq_ignore_ascii_case(known.as_bytes());
        if is_wanted(&UTF8.name) {
            return Some(UTF8);
        }
        thread_local! {
            static FOUND: Memo<Box<[u8]>, &'static Encoding, 16> = const { Memo::empty() };
        }
        let hash = hash_bytes(name).into();
        if let Some(known) = FOUND.with(|found| found.get(hash, |spelling| **spelling == *name)) {
            return Some(known);
        }
        // No encoding has another's name for an alias, so the first name or alias that fits is the one.
        let by_name = || ENCODINGS.iter().find(|it| is_wanted(&it.name) || it.aliases.iter().any(is_wanted));
        let encoding = by_name().or_else(|| ENCODINGS.iter().find(|it| is_wanted(&it.mime_name)))?;
        FOUND.with(|found| found.put(hash, name.into(), encoding));
        Some(encoding)
    }

    /// The size of every character, if they all have the same.
    pub fn fixed_size(&self) -> Option<usize> {
        match self.scheme {
            Scheme::Ascii | Scheme::Latin1 | Scheme::SingleByte(..) | Scheme::Listed(_) => Some(1),
            Scheme::Wide(wide, _) if wide != Wide::Utf16 => Some(wide.unit_size()),
            _ => None,
        }
    }

    /// Whether the meaning of a byte depends on those long before it.
    pub fn is_stateful(&self) -> bool {
        matches!(self.scheme, Scheme::Utf7(_) | Scheme::Shifting(..) | Scheme::HtmlEntities)
            || self.scheme.carries_bytes()
    }

    /// The size of a character, if its first byte tells that.
    #[inline]
    pub fn size_from_lead(&self, lead: u8) -> Option<usize> {
        match (self.scheme, lead) {
            (Scheme::Utf8 | Scheme::MobileUtf8(_), 0xC2..=0xF4) => Some(lead.leading_ones() as usize),
            (Scheme::Utf8 | Scheme::MobileUtf8(_), _) => Some(1),
            (Scheme::Multibyte(table), _) => Some(table.size(lead)),
            _ => self.fixed_size(),
        }
    }

    /// What each byte stands for, in an encoding whose characters are single bytes.
    fn characters(&self) -> &[u32; 256] {
        let character = |byte: usize| match self.scheme {
            _ if byte < 0x80 => Some(byte as u32),
            Scheme::Latin1 => Some(byte as u32),
            Scheme::SingleByte(table, has_controls) => Some(decode_byte(table, has_controls, byte as u8)),
            Scheme::Listed(table) => table.read(byte as u32).map(|codes| codes[0]),
            _ => None,
        };
        self.characters.get_or_init(|| Box::new(std::array::from_fn(|byte| character(byte).unwrap_or(MALFORMED))))
    }

    pub fn decode(&self, bytes: &[u8]) -> Vec<u32> {
        match self.scheme {
            Scheme::Ascii | Scheme::Latin1 | Scheme::SingleByte(..) | Scheme::Listed(_) => {
                let characters = self.characters();
                bytes.iter().map(|&byte| characters[usize::from(byte)]).collect()
            }
            Scheme::Utf8 => unicode::decode_utf8(bytes),
            Scheme::Wide(wide, order) => wide.decode(order, bytes),
            Scheme::MobileUtf8(table) => multibyte::decode_mobile(table, bytes),
            Scheme::Multibyte(table) => multibyte::decode(table, bytes),
            Scheme::Gb18030(table) => multibyte::decode_gb18030(table, bytes),
            Scheme::QuotedPrintable => seven_bit::decode_quoted_printable(bytes),
            Scheme::Uuencode => seven_bit::decode_uuencoded(bytes),
            Scheme::Utf7(form) => form.decode(bytes),
            Scheme::Shifting(form, table) => form.decode(table, bytes),
            Scheme::HtmlEntities => seven_bit::decode_entities(bytes),
            Scheme::Base64 => seven_bit::decode_base64(bytes),
        }
    }

    pub fn is_valid(&self, bytes: &[u8]) -> bool {
        match self.scheme {
            Scheme::Ascii => bytes.is_ascii(),
            Scheme::Utf8 => str::from_utf8(bytes).is_ok(),
            Scheme::Shifting(form, _) if !form.is_orderly(bytes) => false,
            _ => !self.decode(bytes).contains(&MALFORMED),
        }
    }

    /// Appends the character that `codes` start with, and says how many of them it takes. `None` if the encoding, which
    /// has no state, lacks it.
    fn encode_one(&self, codes: &[u32], out: &mut Vec<u8>) -> Option<usize> {
        let code = codes[0];
        let byte = match self.scheme {
            Scheme::Utf8 => return unicode::encode_utf8(code, out).then_some(1),
            Scheme::Wide(wide, order) => return wide.encode(order, code, out).then_some(1),
            Scheme::Listed(table) | Scheme::Multibyte(table) => return multibyte::encode(table, codes, out),
            Scheme::MobileUtf8(table) => return multibyte::encode_mobile(table, codes, out),
            Scheme::Gb18030(table) => return multibyte::encode_gb18030(table, code, out),
            Scheme::Ascii => u8::try_from(code).ok().filter(u8::is_ascii)?,
            Scheme::SingleByte(..) if code == MALFORMED => return None,
            Scheme::SingleByte(..) => self.characters().iter().position(|&it| it == code)? as u8,
            _ => u8::try_from(code).ok()?,
        };
        out.push(byte);
        Some(1)
    }

    pub fn can_encode(&self, code: u32) -> bool {
        match self.scheme {
            Scheme::Utf7(_) | Scheme::HtmlEntities => code <= char::MAX.into(),
            Scheme::Shifting(_, table) => table.write(&[code]).is_some(),
            _ => self.encode_one(&[code], &mut Vec::new()).is_some(),
        }
    }

    /// What the encoding lacks is written as the characters that `substitute` gives, which it must have.
    pub fn encode(&self, codes: &[u32], substitute: impl FnMut(u32) -> Vec<u32>) -> Vec<u8> {
        if !self.is_stateful() {
            let extends_ascii = self.scheme.extends_ascii();
            return written(codes, substitute, |codes, out| match codes[0] {
                code @ ..0x80 if extends_ascii => {
                    out.push(code as u8);
                    Some(1)
                }
                _ => self.encode_one(codes, out),
            });
        }
        let units = written(codes, substitute, |codes, out| {
            let (unit, length) = match self.scheme {
                Scheme::Shifting(_, table) => table.write(codes)?,
                _ => self.can_encode(codes[0]).then_some((codes[0], 1))?,
            };
            out.push(unit);
            Some(length)
        });
        match self.scheme {
            Scheme::Utf7(form) => form.encode(&units),
            Scheme::Shifting(form, _) => form.encode(&units),
            Scheme::HtmlEntities => seven_bit::encode_entities(&units),
            Scheme::QuotedPrintable => seven_bit::encode_quoted_printable(&units),
            Scheme::Uuencode => seven_bit::encode_uuencoded(&units),
            _ => seven_bit::encode_base64(&units),
        }
    }
}

/// Has `write` take the code points a character at a time, and the substitutes for those that it refuses.
fn written<T>(
    mut codes: &[u32],
    mut substitute: impl FnMut(u32) -> Vec<u32>,
    write: impl Fn(&[u32], &mut Vec<T>) -> Option<usize>,
) -> Vec<T> {
    let mut out = Vec::with_capacity(codes.len());
    while let Some(&first) = codes.first() {
        let length = write(codes, &mut out);
        if length.is_none() {
            for code in substitute(first) {
                write(&[code], &mut out);
            }
        }
        codes = &codes[length.unwrap_or(1)..];
    }
    out
}

/// The code point of a byte of the upper half.
fn decode_byte(table: &'static encoding_rs::Encoding, has_controls: bool, byte: u8) -> u32 {
    if has_controls && byte < 0xA0 {
        return byte.into();
    }
    match only_character(table, &[byte]) {
        // The web's tables fill holes with control characters, which PHP does for one code page only.
        Some(0x80..0xA0) if table != encoding_rs::WINDOWS_1252 => MALFORMED,
        code => code.unwrap_or(MALFORMED),
    }
}

/// The code point of bytes that are exactly one character.
fn only_character(table: &'static encoding_rs::Encoding, bytes: &[u8]) -> Option<u32> {
    table.decode_without_bom_handling_and_without_replacement(bytes)?.parse::<char>().ok().map(u32::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_finds_its_own_encoding() {
        assert!(ENCODINGS.iter().all(|it| Encoding::named(it.name.as_bytes()) == Some(it)));
    }

    #[test]
    fn every_encoding_reads_what_it_writes() {
        for encoding in &ENCODINGS {
            let codes: Vec<u32> =
                "a+Яあ漢 z".chars().map(u32::from).filter(|&code| encoding.can_encode(code)).collect();
            assert_eq!(encoding.decode(&encoding.encode(&codes, |_| Vec::new())), codes, "{}", encoding.name);
        }
    }
}
