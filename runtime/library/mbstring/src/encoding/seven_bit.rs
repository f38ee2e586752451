//! The encodings that write any text with ASCII bytes.

use sengi_strings::base64::{base64_decode, base64_encode};
use sengi_strings::html::doctype::Doctype;

use super::MALFORMED;
use super::unicode::{join_surrogates, utf16_units};

#[derive(Clone, Copy, PartialEq)]
pub enum Utf7 {
    Standard,
    /// For the names of mailboxes (RFC 3501).
    Imap,
}

impl Utf7 {
    /// The byte that starts a run of base 64, and the digit for 63.
    fn marks(self) -> (u8, u8) {
        if self == Utf7::Imap { (b'&', b',') } else { (b'+', b'/') }
    }

    fn is_direct(self, code: u32) -> bool {
        u8::try_from(code).is_ok_and(|byte| match self {
            Utf7::Standard => byte.is_ascii_alphanumeric() || b"\0'(),-./:? \t\r\n".contains(&byte),
            Utf7::Imap => matches!(byte, b' '..=b'~'),
        })
    }

    pub fn decode(self, mut bytes: &[u8]) -> Vec<u32> {
        let ((shift, last_digit), mut codes) = (self.marks(), Vec::new());
        while let Some(&byte) = bytes.split_off_first() {
            if byte != shift {
                let is_allowed = self.is_direct(byte.into()) || self == Utf7::Standard && byte.is_ascii();
                codes.push(if is_allowed { byte.into() } else { MALFORMED });
                continue;
            }
            let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || [b'+', last_digit].contains(byte);
            let digits: Vec<u8> =
                bytes.iter().take_while(is_digit).map(|&byte| if byte == last_digit { b'/' } else { byte }).collect();
            bytes = &bytes[digits.len()..];
            let is_closed = bytes.strip_prefix(b"-").inspect(|rest| bytes = rest).is_some();
            let data = base64_decode(&digits, false).0.unwrap_or_default();
            let units: Vec<u16> = data.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect();
            let is_needless = |code| self == Utf7::Imap && code != shift.into() && self.is_direct(code);
            codes.extend(
                join_surrogates(units.iter().copied()).map(|code| if is_needless(code) { MALFORMED } else { code }),
            );
            let is_cut = data.len() % 2 == 1 || !base64_encode(&data).starts_with(&digits);
            let lacks_end = self == Utf7::Imap && !is_closed;
            let stops_between_units = lacks_end && bytes.is_empty() && data.len().is_multiple_of(2);
            // The byte that should have ended the run is part of the error.
            if lacks_end {
                bytes.split_off_first();
            }
            let ends_in_half_a_pair = units.last().is_some_and(|unit| (0xD800..0xDC00).contains(unit));
            if digits.is_empty() && is_closed {
                codes.push(shift.into());
            } else if (is_cut || lacks_end) && !ends_in_half_a_pair || stops_between_units {
                codes.push(MALFORMED);
            }
        }
        codes
    }

    pub fn encode(self, codes: &[u32]) -> Vec<u8> {
        let ((shift, last_digit), mut out) = (self.marks(), Vec::new());
        let mut runs = codes.chunk_by(|&one, &two| self.is_direct(one) == self.is_direct(two)).peekable();
        while let Some(run) = runs.next() {
            if self.is_direct(run[0]) {
                out.extend(
                    run.iter()
                        .map(|&code| code as u8)
                        .flat_map(|byte| [byte, b'-'].into_iter().take(1 + usize::from(byte == shift))),
                );
                continue;
            }
            let data: Vec<u8> =
                run.iter().flat_map(|&code| utf16_units(code)).flat_map(|unit| (unit as u16).to_be_bytes()).collect();
            out.push(shift);
            out.extend(
                base64_encode(&data)
                    .into_iter()
                    .filter(|&digit| digit != b'=')
                    .map(|digit| if digit == b'/' { last_digit } else { digit }),
            );
            if self == Utf7::Imap || !runs.peek().is_some_and(|next| b"'(),.:? \t\r\n".contains(&(next[0] as u8))) {
                out.push(b'-');
            }
        }
        out
    }
}

pub fn decode_entities(mut bytes: &[u8]) -> Vec<u32> {
    let entity = |text: &[u8]| {
        let name = &text[..text.iter().take(16).position(|&byte| byte == b';')?];
        let number = |digits: &[u8], radix| {
            u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok().filter(|&code| code <= char::MAX.into())
        };
        let code = match name {
            [b'#', b'x' | b'X', digits @ ..] => number(digits, 16)?,
            [b'#', digits @ ..] => number(digits, 10)?,
            _ => Doctype::Html4.expand(name)?.0.into(),
        };
        Some((code, name.len() + 1))
    };
    let mut codes = Vec::new();
    while let Some(&byte) = bytes.split_off_first() {
        let (code, length) = (byte == b'&').then(|| entity(bytes)).flatten().unwrap_or((byte.into(), 0));
        codes.push(code);
        bytes = &bytes[length..];
    }
    codes
}

pub fn encode_entities(codes: &[u32]) -> Vec<u8> {
    let name = |code: u32| Doctype::Html4.entities()?.preferred.get(&(char::from_u32(code)?, None));
    let spell = |&code: &u32| match name(code) {
        _ if code < 0x80 => char::from(code as u8).to_string(),
        Some(name) => format!("&{name};"),
        None => format!("&#{code};"),
    };
    codes.iter().map(spell).collect::<String>().into_bytes()
}

pub fn decode_quoted_printable(mut bytes: &[u8]) -> Vec<u32> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut codes = Vec::new();
    while let Some(&byte) = bytes.split_off_first() {
        match (byte, bytes) {
            (b'=', [b'\r', b'\n', rest @ ..] | [b'\r' | b'\n', rest @ ..]) => bytes = rest,
            (b'=', [high, low, rest @ ..]) if let (Some(high), Some(low)) = (digit(*high), digit(*low)) => {
                codes.push(high << 4 | low);
                bytes = rest;
            }
            _ => codes.push(byte.into()),
        }
    }
    codes
}

pub fn encode_quoted_printable(codes: &[u32]) -> Vec<u8> {
    const LINE_LENGTH: usize = 72;
    let (mut out, mut column) = (Vec::new(), 0);
    for (index, byte) in codes.iter().map(|&code| code as u8).enumerate() {
        if matches!(byte, 0 | b'\r' | b'\n') {
            let follows_return = byte == b'\n' && index > 0 && codes[index - 1] == b'\r'.into();
            out.extend_from_slice(if byte == 0 {
                b"\0"
            } else if follows_return {
                b""
            } else {
                b"\r\n"
            });
            column = 0;
            continue;
        }
        if column >= LINE_LENGTH {
            out.extend(b"=\r\n");
            column = 0;
        }
        let spelled = if byte == b'=' || !byte.is_ascii() { format!("={byte:02X}").into_bytes() } else { vec![byte] };
        column += spelled.len();
        out.extend(spelled);
    }
    out
}

/// What lies before the `begin` line is ignored.
pub fn decode_uuencoded(bytes: &[u8]) -> Vec<u32> {
    let mut codes = Vec::new();
    for line in bytes.split(|&byte| byte == b'\n').skip_while(|line| !line.starts_with(b"begin ")).skip(1) {
        let sextets: Vec<u32> = line.iter().map(|byte| u32::from(byte.wrapping_sub(b' ') & 63)).collect();
        let Some((&length, digits)) = sextets.split_first() else { continue };
        let groups =
            digits.as_chunks::<4>().0.iter().map(|group| group.iter().fold(0, |bits, digit| bits << 6 | digit));
        codes.extend(groups.flat_map(|bits| [16, 8, 0].map(|shift| bits >> shift & 0xFF)).take(length as usize));
    }
    codes
}

pub fn encode_uuencoded(codes: &[u32]) -> Vec<u8> {
    let mut out = b"begin 0644 filename\n".to_vec();
    for line in codes.chunks(45) {
        out.push(b' ' + line.len() as u8);
        for group in line.chunks(3) {
            let bits = (0..3).fold(0, |bits, index| bits << 8 | group.get(index).map_or(0, |code| code & 0xFF));
            out.extend(
                [18, 12, 6, 0]
                    .map(|shift| (bits >> shift & 63) as u8)
                    .map(|digit| if digit == 0 { b'`' } else { b' ' + digit }),
            );
        }
        out.push(b'\n');
    }
    out
}

/// A byte that is no digit is an error at once, ahead of the group that it interrupts.
pub fn decode_base64(bytes: &[u8]) -> Vec<u32> {
    let (mut codes, mut group) = (Vec::new(), Vec::new());
    let octets = |group: &[u8]| base64_decode(group, false).0.into_iter().flatten().map(u32::from);
    for &byte in bytes {
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' | b'=' => {}
            _ if byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/') => group.push(byte),
            _ => codes.push(MALFORMED),
        }
        if group.len() == 4 {
            codes.extend(octets(&group));
            group.clear();
        }
    }
    codes.extend(octets(&group));
    codes
}

pub fn encode_base64(codes: &[u32]) -> Vec<u8> {
    let bytes: Vec<u8> = codes.iter().map(|&code| code as u8).collect();
    base64_encode(&bytes).chunks(76).collect::<Vec<_>>().join(&b"\r\n"[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf7_gives_the_examples_of_its_standards() {
        let codes = |text: &str| text.chars().map(u32::from).collect::<Vec<_>>();
        assert_eq!(Utf7::Standard.encode(&codes("A≢Α.")), b"A+ImIDkQ.");
        assert_eq!(Utf7::Imap.encode(&codes("&/台北")), b"&-/&U,BTFw-");
    }
}
