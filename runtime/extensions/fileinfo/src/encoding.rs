//! Tells text from other data, and names its encoding.

use std::borrow::Cow;

/// A longer line is worth a remark.
const LONG_LINE: usize = 300;

pub struct Text<'a> {
    pub charset: &'static str,
    name: &'static str,
    /// Without a byte order mark, in an encoding that extends ASCII.
    pub bytes: Cow<'a, [u8]>,
}

fn is_printable(byte: &u8) -> bool {
    !matches!(byte, 0..=6 | 14..=25 | 28..=31 | 127)
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<Cow<'static, [u8]>> {
    let units = bytes.as_chunks().0.iter().map(|pair| unit(*pair));
    Some(char::decode_utf16(units).collect::<Result<String, _>>().ok()?.into_bytes().into())
}

impl Text<'_> {
    pub fn of(bytes: &[u8]) -> Option<Text<'_>> {
        // The sample may end inside a character.
        let is_utf8 = || match str::from_utf8(bytes) {
            Ok(_) => true,
            Err(fault) => fault.error_len().is_none() && !bytes[..fault.valid_up_to()].is_ascii(),
        };
        let (charset, name, bytes) = match bytes {
            [0xFF, 0xFE, rest @ ..] => {
                ("utf-16le", "Unicode text, UTF-16, little-endian", from_utf16(rest, u16::from_le_bytes)?)
            }
            [0xFE, 0xFF, rest @ ..] => {
                ("utf-16be", "Unicode text, UTF-16, big-endian", from_utf16(rest, u16::from_be_bytes)?)
            }
            _ if bytes.is_ascii() => ("us-ascii", "ASCII", bytes.into()),
            [0xEF, 0xBB, 0xBF, rest @ ..] if is_utf8() => ("utf-8", "Unicode text, UTF-8 (with BOM)", rest.into()),
            _ if is_utf8() => ("utf-8", "Unicode text, UTF-8", bytes.into()),
            _ if bytes.iter().any(|byte| matches!(byte, 0x80..=0x84 | 0x86..=0x9F)) => {
                ("unknown-8bit", "Non-ISO extended-ASCII", bytes.into())
            }
            _ => ("iso-8859-1", "ISO-8859", bytes.into()),
        };
        let text = Text { charset, name, bytes };
        text.bytes.iter().all(is_printable).then_some(text)
    }

    /// Fills in a [description](crate::kind::Kind::description).
    pub fn describe(&self, template: &str) -> String {
        let mut description = template.replace('%', &format!("{} text", self.name));
        let count = |wanted: u8| memchr::memchr_iter(wanted, &self.bytes).count();
        let characters =
            |line: &[u8]| line.iter().filter(|&&byte| self.charset != "utf-8" || byte & 0xC0 != 0x80).count();
        let longest = self.bytes.split(|byte| b"\r\n".contains(byte)).map(characters).max().unwrap_or(0);
        if longest > LONG_LINE {
            description += &format!(", with very long lines ({longest})");
        }
        let pairs = memchr::memmem::find_iter(&self.bytes, b"\r\n").count();
        let ends = [("CRLF", pairs), ("CR", count(b'\r') - pairs), ("LF", count(b'\n') - pairs)];
        let used: Vec<&str> = ends.iter().filter(|end| end.1 > 0).map(|end| end.0).collect();
        match used[..] {
            ["LF"] => {}
            [] => description += ", with no line terminators",
            _ => description += &format!(", with {} line terminators", used.join(", ")),
        }
        for (byte, remark) in [(0x1B, ", with escape sequences"), (8, ", with overstriking")] {
            if count(byte) > 0 {
                description += remark;
            }
        }
        description
    }
}
