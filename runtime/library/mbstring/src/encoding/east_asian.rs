//! The multi-byte encodings of Japanese, Chinese and Korean.
//!
//! The tables are the web's, which follow Windows. The national standards are subsets with a few other symbols.

use std::collections::HashMap;
use std::sync::LazyLock;

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GBK, SHIFT_JIS};

use super::{MALFORMED, only_character};

#[derive(Clone, Copy, PartialEq)]
pub enum EastAsian {
    EucJp,
    EucJpWindows,
    Cp51932,
    ShiftJis,
    Cp932,
    EucCn,
    Cp936,
    EucKr,
    Uhc,
    Big5,
}

/// What Windows reads, and what the standard does.
const JIS_SYMBOLS: [(u32, u32); 6] =
    [(0xFF5E, 0x301C), (0x2225, 0x2016), (0xFF0D, 0x2212), (0xFFE0, 0xA2), (0xFFE1, 0xA3), (0xFFE2, 0xAC)];
const GB_SYMBOLS: [(u32, u32); 2] = [(0xB7, 0x30FB), (0x2014, 0x2015)];

impl EastAsian {
    fn table(self) -> &'static Encoding {
        match self {
            EastAsian::EucJp | EastAsian::EucJpWindows | EastAsian::Cp51932 => EUC_JP,
            EastAsian::Big5 => BIG5,
            EastAsian::ShiftJis | EastAsian::Cp932 => SHIFT_JIS,
            EastAsian::EucCn | EastAsian::Cp936 => GBK,
            EastAsian::EucKr | EastAsian::Uhc => EUC_KR,
        }
    }

    fn symbols(self) -> &'static [(u32, u32)] {
        match self {
            EastAsian::EucJp | EastAsian::ShiftJis => &JIS_SYMBOLS,
            EastAsian::EucCn => &GB_SYMBOLS,
            _ => &[],
        }
    }

    pub fn size(self, lead: u8) -> usize {
        match (self, lead) {
            (EastAsian::EucJp | EastAsian::EucJpWindows, 0x8F) => 3,
            (EastAsian::Big5, 0xA1..=0xF9)
            | (EastAsian::EucJp | EastAsian::EucJpWindows | EastAsian::Cp51932, 0x8E | 0xA1..=0xFE)
            | (EastAsian::ShiftJis, 0x81..=0x9F | 0xE0..=0xEF)
            | (EastAsian::Cp932, 0x81..=0x9F | 0xE0..=0xFC)
            | (EastAsian::EucCn | EastAsian::EucKr, 0xA1..=0xFE)
            | (EastAsian::Cp936 | EastAsian::Uhc, 0x81..=0xFE) => 2,
            _ => 1,
        }
    }

    /// Whether the bytes are in the table, but not in this encoding.
    fn excludes(self, bytes: &[u8]) -> bool {
        matches!(
            (self, bytes),
            (EastAsian::EucJp, [0xAD | 0xF5.., _])
                | (EastAsian::EucJpWindows, [0xF5..=0xFF, _])
                | (EastAsian::Big5, [..=0xA0 | 0xC7 | 0xC8 | 0xFA.., _] | [0xC6, 0xA1..=0xFF])
                | (EastAsian::ShiftJis, [0x87 | 0xEB.., _])
                | (EastAsian::ShiftJis | EastAsian::Cp932 | EastAsian::EucCn, [0x80])
                | (EastAsian::EucCn | EastAsian::EucKr, [..=0xA0, _] | [_, ..=0xA0])
                | (EastAsian::EucCn, [0xAA..=0xAF | 0xF8.., _])
        )
    }

    pub fn character(self, bytes: &[u8]) -> Option<u32> {
        let code = only_character(self.table(), bytes).filter(|_| !self.excludes(bytes))?;
        Some(
            self.symbols()
                .iter()
                .find(|(windows, _)| *windows == code && bytes.len() == 2)
                .map_or(code, |(_, standard)| *standard),
        )
    }

    pub fn decode(self, mut bytes: &[u8]) -> Vec<u32> {
        let mut codes = Vec::with_capacity(bytes.len());
        while let Some(&lead) = bytes.first() {
            // A byte that starts no character takes no other with it.
            let is_unused = matches!(
            (self, lead),
            (EastAsian::EucCn, 0xAA..=0xAF | 0xF8..)
            | (EastAsian::EucKr, 0xAD..=0xAF)
            | (EastAsian::EucKr | EastAsian::Uhc, 0xC9 | 0xFE)
            );
            let (character, rest) = bytes.split_at(if is_unused { 1 } else { self.size(lead).min(bytes.len()) });
            codes.push(if lead.is_ascii() { lead.into() } else { self.character(character).unwrap_or(MALFORMED) });
            bytes = rest;
        }
        codes
    }

    pub fn encode(self, code: u32, out: &mut Vec<u8>) -> bool {
        let is_japanese = [EUC_JP, SHIFT_JIS].contains(&self.table());
        let symbols = if is_japanese { &JIS_SYMBOLS } else { self.symbols() };
        let windows = match code {
            // The yen sign and the overline, which the web writes as the ASCII characters in their places.
            0xA5 | 0x203E if self == EastAsian::Cp932 => code,
            0xA5 if self == EastAsian::EucJp => return false,
            0xA5 if is_japanese => 0xFFE5,
            0xAF if is_japanese && self != EastAsian::EucJp => 0xFFE3,
            0x203E if is_japanese => 0xFFE3,
            _ => symbols.iter().find(|(_, standard)| *standard == code).map_or(code, |(windows, _)| *windows),
        };
        let Some(character) = char::from_u32(windows) else { return false };
        let mut buffer = [0; 4];
        let (bytes, _, is_missing) = self.table().encode(character.encode_utf8(&mut buffer));
        if !is_missing && !self.excludes(&bytes) {
            out.extend_from_slice(&bytes);
            return true;
        }
        matches!(self, EastAsian::EucJp | EastAsian::EucJpWindows)
            .then(|| SUPPLEMENT.get(&code))
            .flatten()
            .inspect(|&bytes| out.extend(bytes))
            .is_some()
    }
}

/// JIS X 0212, which the table reads but does not write.
static SUPPLEMENT: LazyLock<HashMap<u32, [u8; 3]>> = LazyLock::new(|| {
    let all = (0xA2..=0xED).flat_map(|row| (0xA1..=0xFE).map(move |cell| [0x8F, row, cell]));
    all.filter_map(|bytes| Some((EastAsian::EucJp.character(&bytes)?, bytes))).collect()
});
