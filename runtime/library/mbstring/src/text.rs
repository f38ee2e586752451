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
    #[inline(always)]
    pub fn new(bytes: &'a Str, encoding: &'static Encoding) -> Text<'a> {
        let borrowed = if matches!(encoding.scheme, Scheme::Utf8) { bytes.as_utf8() } else { None };
        Text { characters: borrowed.map_or_else(|| decoded(bytes, encoding).into(), Cow::Borrowed), encoding }
    }

    /// In the encoding that the argument with this number names.
    #[inline(always)]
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
        character_count(&self.characters)
    }

    /// By positions of characters, which may lie past the end.
    pub fn part(&self, range: Range<usize>) -> &str {
        let rest = &self.characters[byte_position(&self.characters, range.start)..];
        &rest[..byte_position(rest, range.len())]
    }
}

#[inline(never)]
fn decoded(bytes: &[u8], encoding: &Encoding) -> String {
    encoding.decode(bytes).into_iter().map(|code| char::from_u32(code).unwrap_or(STAND_IN)).collect()
}

pub fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// How many characters start in eight bytes of UTF-8.
#[inline(always)]
fn starts_in(word: [u8; 8]) -> usize {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let word = u64::from_le_bytes(word);
    // The product sums a bit from each byte into the highest.
    (((!word >> 7 | word >> 6) & EACH).wrapping_mul(EACH) >> 56) as usize
}

/// The standard library takes a short text a byte at a time, and a long one faster than this would.
pub fn character_count(text: &str) -> usize {
    const SHORT: usize = 128;
    if text.len() > SHORT {
        return text.chars().count();
    }
    let (words, tail) = text.as_bytes().as_chunks();
    words.iter().copied().map(starts_in).sum::<usize>() + tail.iter().filter(|&&byte| !is_continuation(byte)).count()
}

/// Where a character starts, or else the end.
pub fn byte_position(text: &str, index: usize) -> usize {
    let bytes = text.as_bytes();
    if index >= bytes.len() {
        return bytes.len();
    }
    if bytes[..index].is_ascii() {
        return index;
    }
    let (mut position, mut left) = (0, index);
    while let Some(starts) = bytes[position..].first_chunk().copied().map(starts_in)
        && starts <= left
    {
        (position, left) = (position + 8, left - starts);
    }
    (position..bytes.len()).filter(|&start| !is_continuation(bytes[start])).nth(left).unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_agree_with_the_standard_library() {
        let text = "aé€😀 plain words, größer 漢字漢字";
        let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).chain([text.len()]).collect();
        for (index, &start) in starts.iter().enumerate() {
            assert_eq!((byte_position(text, index), character_count(&text[..start])), (start, index));
        }
    }
}
