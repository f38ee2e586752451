//! Which entities and which characters each kind of document has.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use sengi_core::process::lessons;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Doctype {
    Html4,
    Xml,
    Xhtml,
    Html5,
}

/// The one or two characters that an entity stands for.
pub type Expansion = (char, Option<char>);

/// A set of named entities. Names have no `&` or `;`.
pub struct Entities {
    by_name: FxHashMap<&'static [u8], Expansion>,
    /// The name that each expansion is written with.
    pub preferred: BTreeMap<Expansion, &'static str>,
}

impl Entities {
    fn with_names(names: &'static str, expand: impl Fn(&str) -> Expansion) -> Entities {
        let pairs = || names.split_ascii_whitespace().map(|name| (name, expand(name)));
        Entities {
            by_name: pairs().map(|(name, expansion)| (name.as_bytes(), expansion)).collect(),
            preferred: pairs().map(|(name, expansion)| (expansion, name)).collect(),
        }
    }
}

static HTML5: LazyLock<Entities> = LazyLock::new(|| {
    lessons::note(|_| _ = LazyLock::force(&HTML5), &[]);
    let by_name: FxHashMap<_, _> = entities::ENTITIES
        .iter()
        .filter_map(|entity| {
            let mut characters = entity.characters.chars();
            let name = entity.entity.strip_prefix('&')?.strip_suffix(';')?;
            Some((name.as_bytes(), (characters.next()?, characters.next())))
        })
        .collect();
    let preferred = Entities::with_names(include_str!("html5.txt"), |name| by_name[name.as_bytes()]).preferred;
    Entities { by_name, preferred }
});

static HTML4: LazyLock<Entities> = LazyLock::new(|| {
    lessons::note(|_| _ = LazyLock::force(&HTML4), &[]);
    Entities::with_names(include_str!("html4.txt"), |name| match name {
        // HTML5 gave these two a new meaning.
        "lang" => ('\u{2329}', None),
        "rang" => ('\u{232A}', None),
        _ => HTML5.by_name[name.as_bytes()],
    })
});

impl Doctype {
    /// The entities that it has besides the [special](Doctype::special_entity) ones.
    pub fn entities(self) -> Option<&'static Entities> {
        match self {
            Doctype::Html4 | Doctype::Xhtml => Some(&HTML4),
            Doctype::Html5 => Some(&HTML5),
            Doctype::Xml => None,
        }
    }

    /// The entity, without `&` and `;`, for a character that is special in markup.
    #[inline]
    pub fn special_entity(self, character: char) -> Option<&'static str> {
        Some(match character {
            '&' => "amp",
            '<' => "lt",
            '>' => "gt",
            '"' => "quot",
            '\'' if self == Doctype::Html4 => "#039",
            '\'' => "apos",
            _ => return None,
        })
    }

    pub fn expand_special(self, name: &[u8]) -> Option<Expansion> {
        let is_named = |&character: &char| self.special_entity(character).is_some_and(|it| it.as_bytes() == name);
        "&<>\"'".chars().find(is_named).map(|character| (character, None))
    }

    pub fn expand(self, name: &[u8]) -> Option<Expansion> {
        self.expand_special(name).or_else(|| self.entities()?.by_name.get(name).copied())
    }

    /// Whether a document may contain the code point as it is.
    pub fn allows(self, code: u32) -> bool {
        match (self, code) {
            (_, 0x09 | 0x0A | 0x0D | 0x20..=0x7E | 0xA0..=0xD7FF) | (Doctype::Html5, 0x0C) => true,
            (Doctype::Html4, 0xE000..=0x10_FFFF) | (Doctype::Xml | Doctype::Xhtml, 0x7F..=0x9F) => true,
            (Doctype::Html5, 0xE000..=0x10_FFFF) => !is_noncharacter(code),
            (_, 0xE000..=0x10_FFFF) => !matches!(code, 0xFFFE | 0xFFFF),
            _ => false,
        }
    }

    /// Whether a document may refer to the code point by number.
    pub fn allows_reference(self, code: u32) -> bool {
        match (self, code) {
            (Doctype::Html4, _) | (Doctype::Html5, 0xD800..=0xDFFF) => true,
            (Doctype::Html5, 0x0D) => false,
            _ => self.allows(code),
        }
    }
}

fn is_noncharacter(code: u32) -> bool {
    code & 0xFFFF >= 0xFFFE || (0xFDD0..=0xFDEF).contains(&code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_depend_on_the_doctype() {
        assert_eq!(Doctype::Html4.expand(b"apos"), None);
        assert_eq!(Doctype::Xhtml.expand(b"apos"), Some(('\'', None)));
        assert_eq!(Doctype::Xml.expand(b"eacute"), None);
        assert_eq!(Doctype::Html4.expand(b"lang"), Some(('\u{2329}', None)));
        assert_eq!(Doctype::Html5.expand(b"fjlig"), Some(('f', Some('j'))));
    }
}
