//! The character sets that the HTML functions understand, and how each is cut into characters.

use encoding_rs::Encoding;

#[derive(Clone, Copy, PartialEq)]
pub enum Charset {
    Utf8,
    Latin1,
    SingleByte(&'static Encoding),
    // Only the ASCII part of these is ever translated.
    Big5,
    Big5Hkscs,
    Gb2312,
    ShiftJis,
    EucJp,
}

/// What some text starts with.
#[derive(Debug, PartialEq)]
pub enum Unit {
    /// A character of this many bytes, with its code point if that is known.
    Character(usize, Option<char>),
    /// This many bytes to skip.
    Malformed(usize),
}

impl Charset {
    pub fn named(name: &[u8]) -> Option<Charset> {
        if name.eq_ignore_ascii_case(b"utf-8") {
            return Some(Charset::Utf8);
        }
        Some(match &name.to_ascii_lowercase()[..] {
            b"iso-8859-1" | b"iso8859-1" => Charset::Latin1,
            b"iso-8859-15" | b"iso8859-15" => Charset::SingleByte(encoding_rs::ISO_8859_15),
            b"iso-8859-5" | b"iso8859-5" => Charset::SingleByte(encoding_rs::ISO_8859_5),
            b"cp1252" | b"windows-1252" | b"1252" => Charset::SingleByte(encoding_rs::WINDOWS_1252),
            b"cp1251" | b"windows-1251" | b"win-1251" => Charset::SingleByte(encoding_rs::WINDOWS_1251),
            b"koi8-r" | b"koi8-ru" | b"koi8r" => Charset::SingleByte(encoding_rs::KOI8_R),
            b"cp866" | b"866" | b"ibm866" => Charset::SingleByte(encoding_rs::IBM866),
            b"macroman" => Charset::SingleByte(encoding_rs::MACINTOSH),
            b"big5" | b"950" => Charset::Big5,
            b"big5-hkscs" => Charset::Big5Hkscs,
            b"gb2312" | b"936" => Charset::Gb2312,
            b"shift_jis" | b"sjis" | b"932" | b"sjis-win" | b"cp932" => Charset::ShiftJis,
            b"eucjp" | b"euc-jp" | b"eucjp-win" => Charset::EucJp,
            _ => return None,
        })
    }

    /// Whether every character's code point is known.
    pub fn maps_to_unicode(self) -> bool {
        matches!(self, Charset::Utf8 | Charset::Latin1 | Charset::SingleByte(_))
    }

    /// The start of `text`, which is not empty.
    #[inline]
    pub fn first_unit(self, text: &[u8]) -> Unit {
        let lead = text[0];
        if lead.is_ascii() {
            return Unit::Character(1, Some(lead.into()));
        }
        let pair = |is_valid: bool| if is_valid { Unit::Character(2, None) } else { Unit::Malformed(1) };
        match (self, text) {
            (Charset::Utf8, _) => first_utf8_unit(text),
            (Charset::Latin1, _) => Unit::Character(1, Some(lead.into())),
            (Charset::SingleByte(encoding), _) => Unit::Character(1, decode_byte(encoding, lead)),
            (Charset::Big5 | Charset::Big5Hkscs, [0x81..=0xFE, rest @ ..]) => {
                pair(matches!(rest, [0x40..=0x7E | 0xA1..=0xFE, ..]))
            }
            (Charset::ShiftJis, [0x81..=0x9F | 0xE0..=0xFC, rest @ ..]) => {
                pair(matches!(rest, [0x40..=0x7E | 0x80..=0xFC, ..]))
            }
            (Charset::Gb2312 | Charset::EucJp, [0xA1..=0xFE, 0xA1..=0xFE, ..])
            | (Charset::EucJp, [0x8E, 0xA1..=0xDF, ..]) => Unit::Character(2, None),
            (Charset::EucJp, [0x8F, 0xA1..=0xFE, 0xA1..=0xFE, ..]) => Unit::Character(3, None),
            // A byte that can start nothing goes with the sequence that it spoils.
            (Charset::EucJp, [0x8F, 0xA0 | 0xFF, 0xA0 | 0xFF, ..]) => Unit::Malformed(3),
            (Charset::Gb2312, [0xA1..=0xFE, 0x8E | 0x8F | 0xA0 | 0xFF, ..])
            | (Charset::EucJp, [0x8E | 0x8F | 0xA1..=0xFE, 0xA0 | 0xFF, ..]) => Unit::Malformed(2),
            (Charset::Gb2312 | Charset::EucJp, [0x8E | 0x8F | 0xA0..=0xFF, ..]) => Unit::Malformed(1),
            (Charset::Big5 | Charset::Gb2312 | Charset::EucJp, _) | (Charset::ShiftJis, [0xA1..=0xDF, ..]) => {
                Unit::Character(1, None)
            }
            (Charset::Big5Hkscs | Charset::ShiftJis, _) => Unit::Malformed(1),
        }
    }

    /// Appends a character, if the set has it.
    pub fn encode(self, character: char, out: &mut Vec<u8>) -> bool {
        let byte = match self {
            Charset::Utf8 => {
                out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                return true;
            }
            Charset::Latin1 => u8::try_from(character).ok(),
            Charset::SingleByte(encoding) if character == '\x7F' && encoding == encoding_rs::MACINTOSH => None,
            Charset::SingleByte(_) if character.is_ascii() => Some(character as u8),
            Charset::SingleByte(encoding) => (0x80..=0xFF).find(|&byte| decode_byte(encoding, byte) == Some(character)),
            // The Japanese sets have a yen sign in the place of the backslash.
            Charset::ShiftJis | Charset::EucJp if character == '\\' => None,
            _ => (' '..='\x7F').contains(&character).then_some(character as u8),
        };
        out.extend(byte);
        byte.is_some()
    }
}

fn decode_byte(encoding: &'static Encoding, byte: u8) -> Option<char> {
    let character = encoding.decode_without_bom_handling_and_without_replacement(&[byte])?.chars().next()?;
    // The web's tables fill the holes in the Windows code pages with control characters.
    (!character.is_control() || encoding.name().starts_with("ISO")).then_some(character)
}

/// A malformed sequence runs up to its announced length, or to the next byte that could start a character.
#[inline]
pub fn first_utf8_unit(text: &[u8]) -> Unit {
    let bits = |byte: u8| u32::from(byte & 0x3F);
    match *text {
        [lead @ 0xC2..=0xDF, last @ 0x80..=0xBF, ..] => {
            Unit::Character(2, char::from_u32(bits(lead) << 6 | bits(last)))
        }
        // With these leads no sequence is too long for its value, or a surrogate.
        [lead @ 0xE1..=0xEC, middle @ 0x80..=0xBF, last @ 0x80..=0xBF, ..] => {
            Unit::Character(3, char::from_u32(bits(lead & 0x0F) << 12 | bits(middle) << 6 | bits(last)))
        }
        _ => first_rare_utf8_unit(text),
    }
}

fn first_rare_utf8_unit(text: &[u8]) -> Unit {
    let length = match text[0] {
        0xC2..=0xDF => 2,
        0xE0..=0xEF => 3,
        0xF0..=0xF4 => 4,
        _ => 1,
    };
    let sequence = &text[..length.min(text.len())];
    match str::from_utf8(sequence) {
        Ok(valid) => Unit::Character(length, valid.chars().next()),
        Err(_) => {
            Unit::Malformed(1 + sequence[1..].iter().take_while(|byte| !matches!(byte, ..0x80 | 0xC2..=0xF4)).count())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn malformed_utf8_stops_at_the_next_lead_byte() {
        assert_eq!(first_utf8_unit(b"\xE2\x82\xACx"), Unit::Character(3, Some('€')));
        assert_eq!(first_utf8_unit(b"\xE2\x82x"), Unit::Malformed(2));
        assert_eq!(first_utf8_unit(b"\xED\xA0\x80"), Unit::Malformed(3));
    }

    #[test]
    fn code_pages_keep_their_holes() {
        let windows = Charset::named(b"Windows-1252").unwrap();
        assert_eq!(windows.first_unit(b"\x80"), Unit::Character(1, Some('€')));
        assert_eq!(windows.first_unit(b"\x81"), Unit::Character(1, None));
    }
}
