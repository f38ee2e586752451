//! Finds one text in another. Positions count characters.

use std::borrow::Cow;

use memchr::memmem;
use sengi_core::error::argument_error;
use sengi_core::{OrFalse, Str, Throws, builtin};

use crate::case;
use crate::text::{Text, byte_position};

#[derive(Clone, Copy, PartialEq)]
enum Occurrence {
    First,
    Last,
}

/// Makes texts that count as the same equal, character for character.
type Fold = fn(&str) -> Cow<str>;

const EXACT: Fold = |text| text.into();
const CASELESS: Fold = |text| text.chars().map(case::simple_fold).collect();

fn position(haystack: &Text, needle: &Str, offset: i64, occurrence: Occurrence, fold: Fold) -> Throws<Option<usize>> {
    let needle = Text::new(needle, haystack.encoding);
    let (haystack, needle) = (fold(&haystack.characters), fold(&needle.characters));
    let index = if offset < 0 { offset + haystack.chars().count() as i64 } else { offset } as usize;
    let limit = byte_position(&haystack, index);
    if limit == haystack.len() && index > haystack.chars().count() {
        return Err(argument_error(3, "must be contained in argument #1 ($haystack)"));
    }
    let (bytes, needle) = (haystack.as_bytes(), needle.as_bytes());
    let found = match occurrence {
        Occurrence::First => sengi_strings::search::find(&bytes[limit..], needle).map(|position| limit + position),
        Occurrence::Last if offset < 0 => memmem::rfind(&bytes[..bytes.len().min(limit + needle.len())], needle),
        Occurrence::Last => memmem::rfind(&bytes[limit..], needle).map(|position| limit + position),
    };
    Ok(found.map(|position| haystack[..position].chars().count()))
}

macro_rules! searches {
    ($($position:ident, $side:ident: $occurrence:ident, $fold:ident;)*) => {$(
        #[builtin]
        fn $position(
            haystack: &Str,
            needle: &Str,
            #[default(0)] offset: i64,
            #[default(null)] encoding: Option<&[u8]>,
        ) -> Throws<OrFalse<usize>> {
            position(&Text::of(haystack, encoding, 4)?, needle, offset, Occurrence::$occurrence, $fold).map(OrFalse)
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
            Ok(position(&text, needle, 0, Occurrence::$occurrence, $fold)?.map(side).into())
        }
    )*};
}

searches! {
    mb_strpos, mb_strstr: First, EXACT;
    mb_strrpos, mb_strrchr: Last, EXACT;
    mb_stripos, mb_stristr: First, CASELESS;
    mb_strripos, mb_strrichr: Last, CASELESS;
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
