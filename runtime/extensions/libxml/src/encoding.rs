//! Conversion between UTF-8, which trees hold, and the encodings of documents.

use std::io::Write;

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Ascii,
    /// The real one, where browsers take the name for Windows-1252.
    Latin1,
    Other(&'static encoding_rs::Encoding),
}

impl Encoding {
    pub fn named(name: &[u8]) -> Option<Encoding> {
        match &name.to_ascii_uppercase()[..] {
            b"ASCII" | b"US-ASCII" | b"HTML" => Some(Encoding::Ascii),
            b"ISO-8859-1" | b"ISO8859-1" | b"ISO_8859-1" | b"ISO-LATIN-1" | b"LATIN1" => Some(Encoding::Latin1),
            b"UTF16" => Some(Encoding::Other(UTF_16LE)),
            b"CP932" | b"SJIS-WIN" => Some(Encoding::Other(encoding_rs::SHIFT_JIS)),
            _ => Encoding::of_browsers(name),
        }
    }

    /// What a name means in HTML.
    pub fn of_browsers(name: &[u8]) -> Option<Encoding> {
        encoding_rs::Encoding::for_label_no_replacement(name)
            .map(|encoding| if encoding == UTF_8 { Encoding::Utf8 } else { Encoding::Other(encoding) })
    }

    pub fn name(self) -> &'static str {
        match self {
            Encoding::Utf8 => "UTF-8",
            Encoding::Ascii => "US-ASCII",
            Encoding::Latin1 => "ISO-8859-1",
            Encoding::Other(encoding) => encoding.name(),
        }
    }

    /// The encoding that the first bytes give away, and the length of their byte order mark.
    pub fn of_signature(start: &[u8]) -> Option<(Encoding, usize)> {
        Some(match start {
            [0xEF, 0xBB, 0xBF, ..] => (Encoding::Utf8, 3),
            [0xFF, 0xFE, ..] => (Encoding::Other(UTF_16LE), 2),
            [0xFE, 0xFF, ..] => (Encoding::Other(UTF_16BE), 2),
            [b'<', 0, b'?', 0, ..] => (Encoding::Other(UTF_16LE), 0),
            [0, b'<', 0, b'?', ..] => (Encoding::Other(UTF_16BE), 0),
            _ => return None,
        })
    }

    pub fn is_utf16(self) -> bool {
        self == Encoding::Other(UTF_16LE) || self == Encoding::Other(UTF_16BE)
    }

    pub fn byte_order_mark(self) -> &'static [u8] {
        if self == Encoding::Other(UTF_16LE) { b"\xFF\xFE" } else { b"" }
    }

    /// Bad bytes become U+FFFD.
    pub fn decode_leniently(self, bytes: &[u8]) -> std::borrow::Cow<'_, str> {
        match self {
            Encoding::Utf8 | Encoding::Ascii => String::from_utf8_lossy(bytes),
            Encoding::Latin1 => encoding_rs::mem::decode_latin1(bytes),
            Encoding::Other(encoding) => encoding.decode_without_bom_handling(bytes).0,
        }
    }

    /// What the encoding lacks becomes a character reference.
    pub fn encode(self, text: Vec<u8>) -> Vec<u8> {
        if self == Encoding::Utf8 || (text.is_ascii() && !self.is_utf16()) {
            return text;
        }
        let text = String::from_utf8_lossy(&text);
        let highest = match self {
            Encoding::Other(it) if it == UTF_16LE => return text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Other(it) if it == UTF_16BE => return text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Other(encoding) => return encoding.encode(&text).0.into_owned(),
            Encoding::Latin1 => 0xFF,
            _ => 0x7F,
        };
        let mut bytes = Vec::with_capacity(text.len());
        for number in text.chars().map(u32::from) {
            if number <= highest { bytes.push(number as u8) } else { _ = write!(bytes, "&#{number};") }
        }
        bytes
    }
}

/// Decodes a document piece by piece, and makes every line end in `\n`.
pub struct Decoder {
    encoding: Encoding,
    inner: encoding_rs::Decoder,
    follows_return: bool,
}

impl Decoder {
    pub fn new(encoding: Encoding) -> Decoder {
        let inner = if let Encoding::Other(other) = encoding { other } else { UTF_8 };
        Decoder { encoding, inner: inner.new_decoder_without_bom_handling(), follows_return: false }
    }

    /// Appends what comes before the first bad byte, and says whether that was all.
    pub fn decode(&mut self, bytes: &[u8], is_last: bool, text: &mut Vec<u8>) -> bool {
        let start = text.len();
        let is_valid = match self.encoding {
            Encoding::Latin1 => {
                text.extend_from_slice(encoding_rs::mem::decode_latin1(bytes).as_bytes());
                true
            }
            Encoding::Ascii => {
                let valid = encoding_rs::Encoding::ascii_valid_up_to(bytes);
                text.extend_from_slice(&bytes[..valid]);
                valid == bytes.len()
            }
            _ => {
                let room = self.inner.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or_default();
                text.resize(start + room, 0);
                let (result, _, written) =
                    self.inner.decode_to_utf8_without_replacement(bytes, &mut text[start..], is_last);
                text.truncate(start + written);
                result == DecoderResult::InputEmpty
            }
        };
        if self.follows_return || memchr::memchr(b'\r', &text[start..]).is_some() {
            for byte in text.split_off(start) {
                if byte != b'\n' || !self.follows_return {
                    text.push(if byte == b'\r' { b'\n' } else { byte });
                }
                self.follows_return = byte == b'\r';
            }
        }
        is_valid
    }
}
