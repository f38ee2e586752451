//! Text in any encoding, seen as a Rust string.

use std::borrow::Cow;
use std::ops::Range;

use sengi_core::{Str, Throws};

use crate::encoding::{Encoding, MALFORMED, Scheme};
use crate::state;

/// A noncharacter, which takes the place of what was not a character.
pub const STAND_IN: char = '\u{10FFFE}';

pub struct Text<'a> {
    /// Borrowed if the bytes were UTF-8 already.
    pub characters: Cow<'a, str>,
    pub encoding: &'static Encoding,
}

impl<'a> Text<'a> {
    #[inline]
    pub fn new(bytes: &'a Str, encoding: &'static Encoding) -> Text<'a> {
        let decode =
            || encoding.decode(bytes).into_iter().map(|code| char::from_u32(code).unwrap_or(STAND_IN)).collect();
        let borrowed = if encoding.scheme == Scheme::Utf8 { bytes.as_utf8() } else { None };
        Text { characters: borrowed.map_or_else(decode, Cow::Borrowed), encoding }
    }

    /// In the encoding that the argument with this number names.
    #[inline]
    pub fn of(bytes: &'a Str, encoding: Option<&[u8]>, argument: usize) -> Throws<Text<'a>> {
        Ok(Text::new(bytes, state::chosen(encoding, argument)?))
    }

    /// Gives something that was made of this text its encoding.
    pub fn encode(&self, made: &str) -> Str {
        if let Cow::Borrowed(_) = self.characters {
            return made.into();
        }
        let code = |character: char| if character == STAND_IN { MALFORMED } else { character.into() };
        state::encode(self.encoding, &made.chars().map(code).collect::<Vec<_>>()).into()
    }

    pub fn length(&self) -> usize {
        self.characters.chars().count()
    }

    /// By positions of characters, which may lie past the end.
    pub fn part(&self, range: Range<usize>) -> &str {
        let rest = &self.characters[byte_position(&self.characters, range.start)..];
        &rest[..byte_position(rest, range.len())]
    }
}

/// Where a character starts, or else the end.
pub fn byte_position(text: &str, index: usize) -> usize {
    if index >= text.len() {
        return text.len();
    }
    if text.as_bytes()[..index].is_ascii() {
        return index;
    }
    let mut rest = text.chars();
    rest.nth(index - 1);
    text.len() - rest.as_str().len()
}
