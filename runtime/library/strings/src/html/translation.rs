//! Turns characters into entities and back.

use sengi_core::bytes::{self, Lanes};

use super::charset::{Charset, Unit};
use super::doctype::{Doctype, Entities, Expansion};
use crate::search::find_byte;

pub const SINGLE_QUOTES: i64 = 1;
pub const DOUBLE_QUOTES: i64 = 2;
pub const IGNORE: i64 = 4;
pub const SUBSTITUTE: i64 = 8;
pub const DISALLOWED: i64 = 128;

/// Which characters have an entity.
#[derive(Clone, Copy, PartialEq)]
pub enum Repertoire {
    /// Those that mean something in markup.
    Special,
    All,
}

/// Whether an `&` that already starts an entity is escaped again.
#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Escape,
    Keep,
}

pub struct Translation {
    /// The `ENT_*` bits.
    pub flags: i64,
    pub charset: Charset,
    pub repertoire: Repertoire,
}

/// How many bytes at the start stand for themselves in every character set, and mean nothing in markup.
#[inline]
pub fn plain_length(text: &[u8]) -> usize {
    let special = |lanes: Lanes| {
        let quotes = lanes.equal_to(b'"') | lanes.equal_to(b'\'');
        let markup = lanes.equal_to(b'&') | lanes.equal_to(b'<') | lanes.equal_to(b'>');
        (lanes.outside(b' ', b'~') ^ lanes.equal_to(b'\n')) | quotes | markup
    };
    bytes::position(text, special).unwrap_or(text.len())
}

#[derive(Clone, Copy)]
enum Reference<'a> {
    Numeric(u32),
    Named(&'a [u8]),
}

impl Translation {
    fn doctype(&self) -> Doctype {
        [Doctype::Html4, Doctype::Xml, Doctype::Xhtml, Doctype::Html5][(self.flags >> 4 & 3) as usize]
    }

    fn entities(&self) -> Option<&'static Entities> {
        (self.repertoire == Repertoire::All && self.charset.maps_to_unicode()).then(|| self.doctype().entities())?
    }

    fn spares(&self, character: char) -> bool {
        match character {
            '\'' => self.flags & SINGLE_QUOTES == 0,
            '"' => self.flags & DOUBLE_QUOTES == 0,
            _ => false,
        }
    }

    fn entity(&self, entities: Option<&Entities>, character: char) -> Option<&'static str> {
        match entities {
            _ if self.spares(character) => None,
            None => self.doctype().special_entity(character),
            Some(entities) => {
                let name = entities.preferred.get(&(character, None)).copied();
                name.or_else(|| Doctype::Html4.special_entity(character))
            }
        }
    }

    /// `None` if the text is malformed and the flags do not say what to do about that.
    pub fn escape(&self, mut text: &[u8], existing: Existing) -> Option<Vec<u8>> {
        let entities = self.entities();
        let replacement = if self.charset == Charset::Utf8 { "\u{FFFD}" } else { "&#xFFFD;" }.as_bytes();
        let skips_plain = entities.is_none() || self.doctype() != Doctype::Html5;
        let mut out = Vec::with_capacity(text.len() + text.len() / 4 + 32);
        loop {
            if skips_plain {
                let (plain, rest) = text.split_at(plain_length(text));
                out.extend_from_slice(plain);
                text = rest;
            }
            if text.is_empty() {
                return Some(out);
            }
            let length = match self.charset.first_unit(text) {
                Unit::Malformed(length) if self.flags & IGNORE != 0 => length,
                Unit::Malformed(length) if self.flags & SUBSTITUTE != 0 => {
                    out.extend_from_slice(replacement);
                    length
                }
                Unit::Malformed(_) => return None,
                Unit::Character(_, Some('&'))
                    if existing == Existing::Keep
                        && let Some(length) = self.valid_reference_length(text) =>
                {
                    out.extend_from_slice(&text[..length]);
                    length
                }
                Unit::Character(length, Some(first))
                    if let Some((name, extra)) = self.entity_starting(entities, first, &text[length..]) =>
                {
                    out.push(b'&');
                    out.extend_from_slice(name.as_bytes());
                    out.push(b';');
                    length + extra
                }
                Unit::Character(length, character) => {
                    let is_disallowed = self.flags & DISALLOWED != 0
                        && (matches!(self.charset, Charset::Utf8 | Charset::Latin1)
                            || entities.is_some()
                            || text[0] < b'~')
                        && character.is_some_and(|character| !self.doctype().allows(character.into()));
                    out.extend_from_slice(if is_disallowed { replacement } else { &text[..length] });
                    length
                }
            };
            text = &text[length..];
        }
    }

    /// The entity for `first`, and how many bytes of `rest` it covers too.
    fn entity_starting(&self, entities: Option<&Entities>, first: char, rest: &[u8]) -> Option<(&'static str, usize)> {
        if let Some(entities) = entities
            // Only HTML5 has entities for two characters.
            && self.doctype() == Doctype::Html5
            && !rest.is_empty()
            && let Unit::Character(length, second @ Some(_)) = self.charset.first_unit(rest)
            && let Some(name) = entities.preferred.get(&(first, second))
        {
            return Some((name, length));
        }
        Some((self.entity(entities, first)?, 0))
    }

    fn valid_reference_length(&self, text: &[u8]) -> Option<usize> {
        let (reference, length) = parse_reference(text)?;
        let is_valid = match reference {
            Reference::Numeric(code) => self.flags & DISALLOWED == 0 || self.doctype().allows_reference(code),
            Reference::Named(name) => self.doctype().expand(name).is_some(),
        };
        is_valid.then_some(length)
    }

    pub fn unescape(&self, mut text: &[u8]) -> Vec<u8> {
        let mut out = Vec::with_capacity(text.len());
        while let Some(start) = find_byte(text, b'&') {
            out.extend_from_slice(&text[..start]);
            text = &text[start..];
            let length = match parse_reference(text) {
                Some((reference, length))
                    if self.resolve(reference).is_some_and(|expansion| self.write(expansion, &mut out)) =>
                {
                    length
                }
                _ => {
                    out.push(b'&');
                    1
                }
            };
            text = &text[length..];
        }
        out.extend_from_slice(text);
        out
    }

    fn resolve(&self, reference: Reference) -> Option<Expansion> {
        let doctype = self.doctype();
        let expansion = match (reference, self.repertoire) {
            (Reference::Named(name), Repertoire::Special) => doctype.expand_special(name)?,
            (Reference::Named(name), Repertoire::All) => doctype.expand(name)?,
            (Reference::Numeric(code), repertoire) => {
                let character = char::from_u32(code)?;
                if !doctype.allows(code) || !doctype.allows_reference(code) {
                    return None;
                }
                (repertoire == Repertoire::All || doctype.special_entity(character).is_some())
                    .then_some((character, None))?
            }
        };
        (!self.spares(expansion.0)).then_some(expansion)
    }

    fn write(&self, expansion: Expansion, out: &mut Vec<u8>) -> bool {
        match expansion {
            (only, None) => self.charset.encode(only, out),
            (first, Some(second)) => {
                self.charset == Charset::Utf8 && self.charset.encode(first, out) && self.charset.encode(second, out)
            }
        }
    }

    /// Each text that has an entity, with that entity's name, in the order of the character set.
    pub fn table(&self) -> Vec<(Vec<u8>, &'static str)> {
        let entities = self.entities();
        let special = "\"&'<>".chars().map(|character| (character, None));
        let named = entities.iter().flat_map(|entities| entities.preferred.keys().copied());
        let row = |expansion: Expansion| {
            let name = match expansion {
                (only, None) => self.entity(entities, only)?,
                pair => entities?.preferred[&pair],
            };
            let mut text = Vec::new();
            [Some(expansion.0), expansion.1]
                .into_iter()
                .flatten()
                .all(|it| self.charset.encode(it, &mut text))
                .then_some((text, name))
        };
        let mut rows: Vec<_> = special.chain(named).filter_map(row).collect();
        rows.sort();
        rows.dedup();
        rows
    }
}

/// The reference at the start of `text`, which is an `&`, and its length.
fn parse_reference(text: &[u8]) -> Option<(Reference<'_>, usize)> {
    let (start, radix) = match text {
        [_, b'#', b'x' | b'X', ..] => (3, Some(16)),
        [_, b'#', ..] => (2, Some(10)),
        _ => (1, None),
    };
    let end = start + text[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let body = &text[start..end];
    let reference = match radix {
        _ if text.get(end) != Some(&b';') => return None,
        None => Reference::Named(body),
        Some(radix) => Reference::Numeric(
            u32::from_str_radix(str::from_utf8(body).ok()?, radix).ok().filter(|&code| code <= u32::from(char::MAX))?,
        ),
    };
    Some((reference, end + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HTML5: Translation = Translation { flags: 3 | 48, charset: Charset::Utf8, repertoire: Repertoire::All };

    #[test]
    fn pairs_of_characters_have_entities() {
        assert_eq!(HTML5.escape("fjord é".as_bytes(), Existing::Escape).unwrap(), b"&fjlig;ord &eacute;");
    }

    #[test]
    fn only_valid_references_are_kept_or_decoded() {
        assert_eq!(HTML5.escape(b"&lt;&x", Existing::Keep).unwrap(), b"&lt;&amp;x");
        assert_eq!(HTML5.unescape(b"&#x41;&#1;&lt&gt;"), b"A&#1;&lt>");
    }
}
