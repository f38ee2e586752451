//! Character sets by their iconv names. Those of single bytes are listed here, and the rest are mbstring's.

use std::sync::OnceLock;

use sengi_mbstring::encoding::{Encoding, MALFORMED, Order, Scheme, Wide};

/// Names that mbstring lacks or understands otherwise.
const ALIASES: [(&str, &str); 13] = [
    ("BIG5", "BIG-5"),
    ("CHINESE", "EUC-CN"),
    ("CSEUCKR", "EUC-KR"),
    ("CSGB2312", "EUC-CN"),
    ("CSISO2022JP", "ISO-2022-JP"),
    ("CSSHIFTJIS", "SJIS"),
    ("EUC-JISX0213", "EUC-JP-2004"),
    ("MS936", "CP936"),
    ("SHIFT_JISX0213", "SJIS-2004"),
    ("UNICODEBIG", "UCS-2BE"),
    ("UNICODELITTLE", "UCS-2LE"),
    ("WCHAR_T", "UCS-4LE"),
    ("WINDOWS-936", "CP936"),
];

pub struct SingleBytes {
    names: &'static str,
    row: &'static str,
    tables: OnceLock<Tables>,
}

struct Tables {
    codes: Vec<u32>,
    /// Sorted by code point.
    bytes: Vec<(u32, u8)>,
}

impl SingleBytes {
    fn named(name: &[u8]) -> Option<&'static SingleBytes> {
        static ALL: OnceLock<Vec<SingleBytes>> = OnceLock::new();
        let all = ALL.get_or_init(|| {
            let rows = include_str!("../tables/single-bytes.txt").lines().filter_map(|line| line.split_once('\t'));
            rows.map(|(names, row)| SingleBytes { names, row, tables: OnceLock::new() }).collect()
        });
        all.iter().find(|set| set.names.split(' ').any(|known| name.eq_ignore_ascii_case(known.as_bytes())))
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let codes: Vec<u32> =
                self.row.split(' ').map(|code| u32::from_str_radix(code, 16).unwrap_or(MALFORMED)).collect();
            let mut bytes: Vec<_> = codes.iter().copied().zip(0..=u8::MAX).filter(|it| it.0 != MALFORMED).collect();
            bytes.sort_unstable();
            Tables { codes, bytes }
        })
    }

    fn byte_for(&self, code: u32) -> Option<u8> {
        let bytes = &self.tables().bytes;
        bytes.binary_search_by_key(&code, |it| it.0).ok().map(|index| bytes[index].1)
    }
}

#[derive(Clone, Copy)]
pub enum Charset {
    Single(&'static SingleBytes),
    Multiple(&'static Encoding),
}

impl Charset {
    /// The name may end in options such as `//IGNORE`, which do not count.
    pub fn named(name: &[u8]) -> Option<Charset> {
        let length = name.windows(2).position(|pair| pair == b"//").unwrap_or(name.len());
        let name = if length == 0 { b"UTF-8" } else { &name[..length] };
        if !name.eq_ignore_ascii_case(b"UTF-8")
            && let Some(set) = SingleBytes::named(name)
        {
            return Some(Charset::Single(set));
        }
        let alias = ALIASES.iter().find(|alias| name.eq_ignore_ascii_case(alias.0.as_bytes()));
        let encoding = Encoding::named(alias.map_or(name, |alias| alias.1.as_bytes()))?;
        let is_charset = !encoding.scheme.carries_bytes() && encoding.scheme != Scheme::HtmlEntities;
        is_charset.then_some(Charset::Multiple(encoding))
    }

    fn scheme(self) -> Option<Scheme> {
        match self {
            Charset::Single(_) => None,
            Charset::Multiple(encoding) => Some(encoding.scheme),
        }
    }

    pub fn is_utf8(self) -> bool {
        self.scheme() == Some(Scheme::Utf8)
    }

    pub fn is_stateful(self) -> bool {
        matches!(self, Charset::Multiple(encoding) if encoding.is_stateful())
    }

    /// Whether what is written in it starts with a byte order mark.
    pub fn writes_mark(self) -> bool {
        matches!(self.scheme(), Some(Scheme::Wide(Wide::Utf16 | Wide::Utf32, Order::Marked)))
    }

    /// The set that the rest of a text is in, given how it starts.
    pub fn after(self, start: &[u8]) -> Charset {
        match self {
            Charset::Multiple(Encoding { name, scheme: Scheme::Wide(_, Order::Marked), .. }) => {
                let order = if start.starts_with(b"\xFF\xFE") { "LE" } else { "BE" };
                Charset::named(format!("{name}{order}").as_bytes()).unwrap_or(self)
            }
            _ => self,
        }
    }

    /// The length without a last character that is cut short.
    pub fn whole_length(self, bytes: &[u8]) -> usize {
        let Charset::Multiple(encoding) = self.after(bytes) else { return bytes.len() };
        match encoding.scheme {
            Scheme::Utf8 => {
                let is_cut = |&start: &usize| {
                    str::from_utf8(&bytes[start..]).is_err_and(|it| it.valid_up_to() == 0 && it.error_len().is_none())
                };
                (bytes.len().saturating_sub(3)..bytes.len()).find(is_cut).unwrap_or(bytes.len())
            }
            Scheme::Wide(wide, order) => {
                let length = bytes.len() - bytes.len() % wide.unit_size();
                let high_byte = length.checked_sub(if order == Order::Little { 1 } else { 2 }).map(|at| bytes[at]);
                let ends_in_lead = wide == Wide::Utf16 && matches!(high_byte, Some(0xD8..=0xDB));
                if ends_in_lead { length - 2 } else { length }
            }
            Scheme::Multibyte(_) | Scheme::Gb18030(_) => {
                let mut start = 0;
                while start < bytes.len() {
                    let size = match (encoding.size_from_lead(bytes[start]), &bytes[start..]) {
                        (Some(size), _) => size,
                        (None, [0x81..=0xFE, b'0'..=b'9', ..]) => 4,
                        (None, [0x81..=0xFE, ..]) => 2,
                        (None, _) => 1,
                    };
                    if start + size > bytes.len() {
                        break;
                    }
                    start += size;
                }
                start
            }
            _ => bytes.len(),
        }
    }

    /// What is not a character becomes [`MALFORMED`].
    pub fn decode(self, bytes: &[u8]) -> Vec<u32> {
        match self {
            Charset::Single(set) => {
                let codes = &set.tables().codes;
                bytes.iter().map(|&byte| codes[usize::from(byte)]).collect()
            }
            Charset::Multiple(encoding) => encoding.decode(bytes),
        }
    }

    pub fn has(self, code: u32) -> bool {
        match self {
            Charset::Single(set) => set.byte_for(code).is_some(),
            _ if self.is_utf8() => char::from_u32(code).is_some(),
            Charset::Multiple(encoding) => code != MALFORMED && encoding.can_encode(code),
        }
    }

    /// Leaves out what the set lacks.
    pub fn encode(self, codes: &[u32]) -> Vec<u8> {
        match self {
            Charset::Single(set) => codes.iter().filter_map(|&code| set.byte_for(code)).collect(),
            Charset::Multiple(encoding) => encoding.encode(codes, |_| Vec::new()),
        }
    }
}
