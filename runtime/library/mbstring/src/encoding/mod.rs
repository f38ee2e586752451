//! Encodings, as conversions between bytes and code points.

mod east_asian;
mod registry;
mod seven_bit;
mod unicode;

use std::sync::OnceLock;

pub use self::east_asian::EastAsian;
pub use self::registry::{ASCII, ENCODINGS, UTF8};
use self::seven_bit::Utf7;
use self::unicode::{Order, Wide};

/// Stands among code points for bytes that are not a character.
pub const MALFORMED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Ascii,
    Latin1,
    /// ASCII and an upper half. Whether the C1 controls replace the table's first two rows.
    SingleByte(&'static encoding_rs::Encoding, bool),
    /// ASCII and these 128 characters.
    Listed(&'static str),
    Utf8,
    Wide(Wide, Order),
    EastAsian(EastAsian),
    Utf7(Utf7),
    Iso2022Jp {
        has_kana: bool,
    },
    HtmlEntities,
    Base64,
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
        // No encoding has another's name for an alias, so the first name or alias that fits is the one.
        let by_name = || ENCODINGS.iter().find(|it| is_wanted(&it.name) || it.aliases.iter().any(is_wanted));
        by_name().or_else(|| ENCODINGS.iter().find(|it| is_wanted(&it.mime_name)))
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
        matches!(self.scheme, Scheme::Utf7(_) | Scheme::Iso2022Jp { .. } | Scheme::HtmlEntities | Scheme::Base64)
    }

    /// The size of a character, if its first byte tells that.
    #[inline]
    pub fn size_from_lead(&self, lead: u8) -> Option<usize> {
        match (self.scheme, lead) {
            (Scheme::Utf8, 0xC2..=0xF4) => Some(lead.leading_ones() as usize),
            (Scheme::Utf8, _) => Some(1),
            (Scheme::EastAsian(set), _) => Some(set.size(lead)),
            _ => self.fixed_size(),
        }
    }

    /// What each byte stands for, in an encoding whose characters are single bytes.
    fn characters(&self) -> &[u32; 256] {
        let character = |byte: usize| match self.scheme {
            _ if byte < 0x80 => Some(byte as u32),
            Scheme::Latin1 => Some(byte as u32),
            Scheme::SingleByte(table, has_controls) => Some(decode_byte(table, has_controls, byte as u8)),
            Scheme::Listed(upper_half) => {
                upper_half.chars().nth(byte - 0x80).filter(|&it| it != char::REPLACEMENT_CHARACTER).map(u32::from)
            }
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
            Scheme::EastAsian(set) => set.decode(bytes),
            Scheme::Utf7(form) => form.decode(bytes),
            Scheme::Iso2022Jp { .. } => seven_bit::decode_iso2022jp(bytes),
            Scheme::HtmlEntities => seven_bit::decode_entities(bytes),
            Scheme::Base64 => {
                sengi_strings::base64::base64_decode(bytes, false).0.into_iter().flatten().map(u32::from).collect()
            }
        }
    }

    pub fn is_valid(&self, bytes: &[u8]) -> bool {
        match self.scheme {
            Scheme::Ascii => bytes.is_ascii(),
            Scheme::Utf8 => str::from_utf8(bytes).is_ok(),
            _ => !self.decode(bytes).contains(&MALFORMED),
        }
    }

    /// Appends a character of an encoding without state, if it has it.
    fn encode_one(&self, code: u32, out: &mut Vec<u8>) -> bool {
        let byte = match self.scheme {
            Scheme::Utf8 => return unicode::encode_utf8(code, out),
            Scheme::Wide(wide, order) => return wide.encode(order, code, out),
            Scheme::EastAsian(set) => return set.encode(code, out),
            _ if code < 0x80 => Some(code as u8),
            Scheme::Latin1 | Scheme::Base64 => u8::try_from(code).ok(),
            Scheme::Listed(_) | Scheme::SingleByte(..) if code != MALFORMED => {
                self.characters()[0x80..].iter().position(|&it| it == code).map(|index| 0x80 + index as u8)
            }
            _ => None,
        };
        out.extend(byte);
        byte.is_some()
    }

    pub fn can_encode(&self, code: u32) -> bool {
        match self.scheme {
            Scheme::Utf7(_) | Scheme::HtmlEntities => code <= char::MAX.into(),
            Scheme::Iso2022Jp { has_kana } => seven_bit::is_in_iso2022jp(code, has_kana),
            _ => self.encode_one(code, &mut Vec::new()),
        }
    }

    /// What the encoding lacks is written as the characters that `substitute` gives, which it must have.
    pub fn encode(&self, codes: &[u32], mut substitute: impl FnMut(u32) -> Vec<u32>) -> Vec<u8> {
        if !self.is_stateful() {
            let mut out = Vec::with_capacity(codes.len());
            let extends_ascii = self.scheme == Scheme::Utf8 || self.fixed_size() == Some(1);
            for &code in codes {
                if extends_ascii && code < 0x80 {
                    out.push(code as u8);
                } else if !self.encode_one(code, &mut out) {
                    substitute(code).into_iter().for_each(|code| _ = self.encode_one(code, &mut out));
                }
            }
            return out;
        }
        let codes: Vec<u32> =
            codes.iter().flat_map(|&code| if self.can_encode(code) { vec![code] } else { substitute(code) }).collect();
        match self.scheme {
            Scheme::Utf7(form) => form.encode(&codes),
            Scheme::Iso2022Jp { .. } => seven_bit::encode_iso2022jp(&codes),
            Scheme::HtmlEntities => seven_bit::encode_entities(&codes),
            _ => seven_bit::encode_base64(&codes),
        }
    }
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
                "a+é-Яあ漢ｱ€😀 z".chars().map(u32::from).filter(|&code| encoding.can_encode(code)).collect();
            assert_eq!(encoding.decode(&encoding.encode(&codes, |_| Vec::new())), codes, "{}", encoding.name);
        }
    }
}
