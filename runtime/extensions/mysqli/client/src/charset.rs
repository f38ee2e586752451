//! The server's character sets, and escaping text in them.

pub struct Charset {
    pub name: &'static str,
    /// The usual one.
    pub collation: &'static str,
    /// The collation's.
    pub number: u8,
    /// The most bytes in a character.
    pub widest: u8,
}

const fn charset(name: &'static str, collation: &'static str, number: u8, widest: u8) -> Charset {
    Charset { name, collation, number, widest }
}

static CHARSETS: [Charset; 42] = [
    charset("big5", "big5_chinese_ci", 1, 2),
    charset("dec8", "dec8_swedish_ci", 3, 1),
    charset("cp850", "cp850_general_ci", 4, 1),
    charset("hp8", "hp8_english_ci", 6, 1),
    charset("koi8r", "koi8r_general_ci", 7, 1),
    charset("latin1", "latin1_swedish_ci", 8, 1),
    charset("latin2", "latin2_general_ci", 9, 1),
    charset("swe7", "swe7_swedish_ci", 10, 1),
    charset("ascii", "ascii_general_ci", 11, 1),
    charset("ujis", "ujis_japanese_ci", 12, 3),
    charset("sjis", "sjis_japanese_ci", 13, 2),
    charset("hebrew", "hebrew_general_ci", 16, 1),
    charset("tis620", "tis620_thai_ci", 18, 1),
    charset("euckr", "euckr_korean_ci", 19, 2),
    charset("koi8u", "koi8u_general_ci", 22, 1),
    charset("gb2312", "gb2312_chinese_ci", 24, 2),
    charset("greek", "greek_general_ci", 25, 1),
    charset("cp1250", "cp1250_general_ci", 26, 1),
    charset("gbk", "gbk_chinese_ci", 28, 2),
    charset("latin5", "latin5_turkish_ci", 30, 1),
    charset("armscii8", "armscii8_general_ci", 32, 1),
    charset("utf8", "utf8_general_ci", 33, 3),
    charset("utf8mb3", "utf8mb3_general_ci", 33, 3),
    charset("ucs2", "ucs2_general_ci", 35, 2),
    charset("cp866", "cp866_general_ci", 36, 1),
    charset("keybcs2", "keybcs2_general_ci", 37, 1),
    charset("macce", "macce_general_ci", 38, 1),
    charset("macroman", "macroman_general_ci", 39, 1),
    charset("cp852", "cp852_general_ci", 40, 1),
    charset("latin7", "latin7_general_ci", 41, 1),
    charset("utf8mb4", "utf8mb4_general_ci", 45, 4),
    charset("cp1251", "cp1251_general_ci", 51, 1),
    charset("utf16", "utf16_general_ci", 54, 4),
    charset("utf16le", "utf16le_general_ci", 56, 4),
    charset("cp1256", "cp1256_general_ci", 57, 1),
    charset("cp1257", "cp1257_general_ci", 59, 1),
    charset("utf32", "utf32_general_ci", 60, 4),
    charset("binary", "binary", 63, 1),
    charset("geostd8", "geostd8_general_ci", 92, 1),
    charset("cp932", "cp932_japanese_ci", 95, 2),
    charset("eucjpms", "eucjpms_japanese_ci", 97, 3),
    charset("gb18030", "gb18030_chinese_ci", 248, 4),
];

/// The character sets in which a later byte of a character can be a backslash or a backquote.
#[derive(Clone, Copy)]
enum Hazard {
    Big5,
    Gbk,
    Gb18030,
    ShiftJis,
}

impl Hazard {
    fn is_lead(self, byte: u8) -> bool {
        match self {
            Hazard::Big5 => matches!(byte, 0xa1..=0xf9),
            Hazard::Gbk | Hazard::Gb18030 => matches!(byte, 0x81..=0xfe),
            Hazard::ShiftJis => matches!(byte, 0x81..=0x9f | 0xe0..=0xfc),
        }
    }

    fn character_length(self, text: &[u8]) -> usize {
        match (self, text) {
            (_, [lead, ..]) if !self.is_lead(*lead) => 1,
            (_, [_, 0x40..=0x7e, ..])
            | (Hazard::Big5, [_, 0xa1..=0xfe, ..])
            | (Hazard::Gbk | Hazard::Gb18030, [_, 0x80..=0xfe, ..])
            | (Hazard::ShiftJis, [_, 0x80..=0xfc, ..]) => 2,
            (Hazard::Gb18030, [_, b'0'..=b'9', 0x81..=0xfe, b'0'..=b'9', ..]) => 4,
            _ => 1,
        }
    }
}

impl Charset {
    pub fn named(name: &[u8]) -> Option<&'static Charset> {
        CHARSETS.iter().find(|charset| name.eq_ignore_ascii_case(charset.name.as_bytes()))
    }

    /// The one that a collation belongs to, where that is known here, and else utf8mb4.
    pub(crate) fn of_collation(number: u8) -> &'static Charset {
        let usual = match number {
            5 | 15 | 31 | 47..=49 | 94 => 8,
            76 | 83 | 192..=215 | 223 => 33,
            84 => 1,
            87 => 28,
            88 => 13,
            96 => 95,
            249 | 250 => 248,
            _ => number,
        };
        let found = CHARSETS.iter().find(|charset| charset.number == usual);
        found.or_else(|| Charset::named(b"utf8mb4")).expect("utf8mb4 is in the table")
    }

    fn hazard(&self) -> Option<Hazard> {
        match self.name {
            "big5" => Some(Hazard::Big5),
            "gbk" => Some(Hazard::Gbk),
            "gb18030" => Some(Hazard::Gb18030),
            "sjis" | "cp932" => Some(Hazard::ShiftJis),
            _ => None,
        }
    }

    /// Gives the length of a text's first character, where that matters to reading SQL.
    pub fn measure(&self) -> fn(&[u8]) -> usize {
        match self.hazard() {
            Some(Hazard::Big5) => |text| Hazard::Big5.character_length(text),
            Some(Hazard::Gbk) => |text| Hazard::Gbk.character_length(text),
            Some(Hazard::Gb18030) => |text| Hazard::Gb18030.character_length(text),
            Some(Hazard::ShiftJis) => |text| Hazard::ShiftJis.character_length(text),
            None => |_| 1,
        }
    }

    /// What stands for the text between single quotes.
    pub(crate) fn escape(&self, mut text: &[u8], has_backslash_escapes: bool) -> Vec<u8> {
        let (mut escaped, hazard) = (Vec::with_capacity(text.len() + 2), self.hazard());
        while !text.is_empty() {
            let (character, rest) = text.split_at(hazard.map_or(1, |hazard| hazard.character_length(text)));
            match *character {
                [b'\''] if !has_backslash_escapes => escaped.extend(b"''"),
                [byte] if has_backslash_escapes => match byte {
                    0 => escaped.extend(b"\\0"),
                    b'\n' => escaped.extend(b"\\n"),
                    b'\r' => escaped.extend(b"\\r"),
                    0x1a => escaped.extend(b"\\Z"),
                    b'\\' | b'\'' | b'"' => escaped.extend([b'\\', byte]),
                    // Left alone, it would make a character with the backslash that may come next.
                    _ if hazard.is_some_and(|hazard| hazard.is_lead(byte)) => escaped.extend([b'\\', byte]),
                    _ => escaped.push(byte),
                },
                _ => escaped.extend(character),
            }
            text = rest;
        }
        escaped
    }
}
