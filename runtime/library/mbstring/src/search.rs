//! Finds one text in another. Positions count characters.

use std::borrow::Cow;

use memchr::memmem;
use sengi_core::error::argument_error;
use sengi_core::{OrFalse, Str, Thrown, Throws, builtin};

use crate::case;
use crate::encoding::{Encoding, UTF8};
use crate::state::chosen;
use crate::text::{Text, byte_position, character_count, is_continuation};

#[derive(Clone, Copy, PartialEq)]
enum Occurrence {
    First,
    Last,
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Exact,
    Ignored,
}

impl Case {
    /// Makes texts that count as the same equal, character for character.
    #[inline(always)]
    fn fold(self, text: &str) -> Cow<'_, str> {
        match self {
            Case::Exact => text.into(),
            Case::Ignored if text.is_ascii() => text.to_ascii_lowercase().into(),
            Case::Ignored => text.chars().map(case::simple_fold).collect(),
        }
    }
}

impl Occurrence {
    /// Searches the bytes from `limit` on, or for the last occurrence with a negative offset those up to it.
    #[inline(always)]
    fn find(self, haystack: &[u8], needle: &[u8], limit: usize, offset: i64) -> Option<usize> {
        match self {
            Occurrence::First => Some(limit + sengi_strings::search::find(&haystack[limit..], needle)?),
            Occurrence::Last if offset < 0 => {
                memmem::rfind(&haystack[..haystack.len().min(limit + needle.len())], needle)
            }
            Occurrence::Last => Some(limit + memmem::rfind(&haystack[limit..], needle)?),
        }
    }
}

fn outside_haystack() -> Thrown {
    argument_error(3, "must be contained in argument #1 ($haystack)")
}

#[inline(always)]
fn position(
    haystack: &Str,
    needle: &Str,
    offset: i64,
    encoding: &'static Encoding,
    (occurrence, case): (Occurrence, Case),
) -> Throws<Option<usize>> {
    if case == Case::Exact && encoding == UTF8 && haystack.as_utf8().and(needle.as_utf8()).is_none() {
        return position_in_malformed(haystack, needle, offset, occurrence);
    }
    let (haystack, needle) = (Text::new(haystack, encoding), Text::new(needle, encoding));
    let (haystack, needle) = (case.fold(&haystack.characters), case.fold(&needle.characters));
    let index = if offset < 0 { offset + character_count(&haystack) as i64 } else { offset } as usize;
    let limit = byte_position(&haystack, index);
    if limit == haystack.len() && index > character_count(&haystack) {
        return Err(outside_haystack());
    }
    let found = occurrence.find(haystack.as_bytes(), needle.as_bytes(), limit, offset);
    Ok(found.map(|position| character_count(&haystack[..position])))
}

/// UTF-8 is searched as it is, so a malformed sequence only matches itself. Each byte that can start one counts.
#[cold]
fn position_in_malformed(haystack: &[u8], needle: &[u8], offset: i64, occurrence: Occurrence) -> Throws<Option<usize>> {
    let starts = || (0..haystack.len()).filter(|&start| !is_continuation(haystack[start]));
    let limit = match offset {
        0 => Some(0),
        1.. => starts().chain([haystack.len()]).nth(offset as usize),
        _ => starts().nth_back(offset.unsigned_abs() as usize - 1),
    };
    let found = occurrence.find(haystack, needle, limit.ok_or_else(outside_haystack)?, offset);
    Ok(found.map(|position| starts().take_while(|&start| start < position).count()))
}

macro_rules! searches {
    ($($position:ident, $side:ident: $occurrence:ident, $case:ident;)*) => {$(
        #[builtin]
        fn $position(
            haystack: &Str,
            needle: &Str,
            #[default(0)] offset: i64,
            #[default(null)] encoding: Option<&[u8]>,
        ) -> Throws<OrFalse<usize>> {
            position(haystack, needle, offset, chosen(encoding, 4)?, (Occurrence::$occurrence, Case::$case)).map(OrFalse)
        }

        #[builtin]
        fn $side(
            haystack: &Str,
            needle: &Str,
            #[default(false)] before_needle: bool,
            #[default(null)] encoding: Option<&[u8]>,
        ) -> Throws<OrFalse<Str>> {
            let text = Text::of(haystack, encoding, 4)?;
            let side = |found| text.encode(text.part(if before_needle { 0..found } else { found..usize::MAX }));
            Ok(position(haystack, needle, 0, text.encoding, (Occurrence::$occurrence, Case::$case))?.map(side).into())
        }
    )*};
}

searches! {
    mb_strpos, mb_strstr: First, Exact;
    mb_strrpos, mb_strrchr: Last, Exact;
    mb_stripos, mb_stristr: First, Ignored;
    mb_strripos, mb_strrichr: Last, Ignored;
}

#[builtin]
fn mb_substr_count(haystack: &Str, needle: &Str, #[default(null)] encoding: Option<&[u8]>) -> Throws<usize> {
    let empty = || argument_error(2, "must not be empty");
    if needle.is_empty() {
        return Err(empty());
    }
    let haystack = Text::of(haystack, encoding, 3)?;
    let needle =
        Some(Text::new(needle, haystack.encoding).characters).filter(|needle| !needle.is_empty()).ok_or_else(empty)?;
    Ok(haystack.characters.matches(&*needle).count())
}
