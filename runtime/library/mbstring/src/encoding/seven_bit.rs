//! The encodings that write any text with ASCII bytes, by shifting between modes.

use sengi_strings::base64::{base64_decode, base64_encode};
use sengi_strings::html::doctype::Doctype;

use super::unicode::{join_surrogates, utf16_units};
use super::{EastAsian, MALFORMED};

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
            codes.extend(join_surrogates(data.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair))));
            if digits.is_empty() && is_closed {
                codes.push(shift.into());
            } else if data.len() % 2 == 1
                || !base64_encode(&data).starts_with(&digits)
                || self == Utf7::Imap && !is_closed
            {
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

/// The escape sequences of ISO-2022-JP, without the escape.
const ASCII: &[u8] = b"(B";
const ROMAN: &[u8] = b"(J";
const KANA: &[u8] = b"(I";
const KANJI: &[u8] = b"$B";
const SUPPLEMENT: &[u8] = b"$(D";
const ESCAPE: u8 = 0x1B;

pub fn decode_iso2022jp(mut bytes: &[u8]) -> Vec<u32> {
    let (mut mode, mut codes) = (ASCII, Vec::new());
    let escapes = [
        (ASCII, ASCII),
        (b"(H", ASCII),
        (ROMAN, ROMAN),
        (KANA, KANA),
        (KANJI, KANJI),
        (b"$@", KANJI),
        (b"$(B", KANJI),
        (SUPPLEMENT, SUPPLEMENT),
    ];
    while let Some(&byte) = bytes.split_off_first() {
        let mut second = || bytes.split_off_first().filter(|byte| byte.is_ascii()).map_or(0, |byte| byte | 0x80);
        let code = match (mode, byte) {
            (_, ESCAPE) => match escapes.iter().find(|(escape, _)| bytes.starts_with(escape)) {
                Some((escape, next)) => {
                    (mode, bytes) = (next, &bytes[escape.len()..]);
                    continue;
                }
                None => None,
            },
            (_, 0x0E | 0x0F) => {
                mode = if byte == 0x0E { KANA } else { ASCII };
                continue;
            }
            (ROMAN, b'\\') => Some('¥'.into()),
            (ROMAN, b'~') => Some('‾'.into()),
            (KANA, b'!'..=b'_') | (_, 0x80..) => EastAsian::EucJp.character(&[0x8E, byte | 0x80]),
            (KANJI, b'!'..=b'~') => EastAsian::EucJp.character(&[byte | 0x80, second()]),
            (SUPPLEMENT, b'!'..=b'~') => EastAsian::EucJp.character(&[0x8F, byte | 0x80, second()]),
            _ => Some(byte.into()),
        };
        codes.push(code.unwrap_or(MALFORMED));
    }
    codes
}

/// The mode that has a character, and its bytes there.
fn in_iso2022jp(code: u32) -> Option<(&'static [u8], Vec<u8>)> {
    let mut bytes = Vec::new();
    let (mode, bytes) = match (code, EastAsian::EucJp.encode(code, &mut bytes).then_some(&bytes[..])?) {
        (0xA5, _) => (ROMAN, &b"\\"[..]),
        (_, [0x8E, rest @ ..]) => (KANA, rest),
        (_, [0x8F, rest @ ..]) => (SUPPLEMENT, rest),
        (_, pair @ [_, _]) => (KANJI, pair),
        (_, single) => (ASCII, single),
    };
    Some((mode, bytes.iter().map(|byte| byte & 0x7F).collect()))
}

pub fn is_in_iso2022jp(code: u32, has_kana: bool) -> bool {
    in_iso2022jp(code).is_some_and(|(mode, _)| has_kana || !matches!(mode, KANA | SUPPLEMENT))
}

pub fn encode_iso2022jp(codes: &[u32]) -> Vec<u8> {
    let (mut mode, mut out) = (ASCII, Vec::new());
    for (wanted, bytes) in codes.iter().filter_map(|&code| in_iso2022jp(code)).chain([(ASCII, Vec::new())]) {
        if std::mem::replace(&mut mode, wanted) != wanted {
            out.push(ESCAPE);
            out.extend(wanted);
        }
        out.extend(bytes);
    }
    out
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
