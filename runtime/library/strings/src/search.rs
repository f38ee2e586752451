//! Finds one string in another.

use std::ops::Range;

use memchr::{memchr, memchr2_iter, memmem, memrchr, memrchr_iter};
use sengi_core::error::argument_error;
use sengi_core::{OrFalse, Str, Throws, builtin, bytes};

use crate::byte_set::ByteSet;
use crate::part::clamped_range;

const OUTSIDE_HAYSTACK: &str = "must be contained in argument #1 ($haystack)";

/// A search first tries the places that have the needle's first byte, which takes no set-up. After this many that are
/// no match, the byte is too common to go by.
const FALSE_STARTS: usize = 3;

/// The wide vectors of `memchr` only pay for the call to it past the first few bytes.
#[inline(always)]
pub fn find_byte(haystack: &[u8], byte: u8) -> Option<usize> {
    const NEAR: usize = 32;
    if haystack.len() <= NEAR {
        return bytes::find_byte(haystack, byte);
    }
    match bytes::find_byte(&haystack[..NEAR], byte) {
        None => Some(NEAR + memchr(byte, &haystack[NEAR..])?),
        found => found,
    }
}

#[inline(always)]
pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [] => Some(0),
        [byte] => find_byte(haystack, byte),
        _ => find_by_first_byte(haystack, needle),
    }
}

fn find_by_first_byte(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let (starts, mut start) = (possible_starts(haystack, needle)?, 0);
    for _ in 0..FALSE_STARTS {
        start += find_byte(&starts[start..], needle[0])?;
        if bytes::same(&haystack[start..start + needle.len()], needle) {
            return Some(start);
        }
        start += 1;
    }
    Some(start + find_by_pairs(&haystack[start..], needle)?)
}

/// The bytes that leave room for the needle behind them.
#[inline(always)]
fn possible_starts<'a>(haystack: &'a [u8], needle: &[u8]) -> Option<&'a [u8]> {
    haystack.get(..(haystack.len() + 1).checked_sub(needle.len())?)
}

/// Most searches end early, long before a substring searcher would have paid for its set-up.
#[inline(never)]
fn find_by_pairs(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    const NEAR: usize = 128;
    let near = &haystack[..haystack.len().min(NEAR + needle.len())];
    bytes::find(near, needle).or_else(|| {
        let far = if near.len() < haystack.len() { haystack.get(NEAR..)? } else { return None };
        Some(NEAR + memmem::find(far, needle)?)
    })
}

/// The positions of occurrences that do not overlap. The needle is not empty.
pub fn find_all(haystack: &[u8], needle: &[u8]) -> impl Iterator<Item = usize> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let position = start + find(&haystack[start..], needle)?;
        start = position + needle.len();
        Some(position)
    })
}

fn find_last(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let Some(&first) = needle.first() else { return Some(haystack.len()) };
    let mut starts = memrchr_iter(first, possible_starts(haystack, needle)?);
    let is_match = |&start: &usize| bytes::same(&haystack[start..start + needle.len()], needle);
    let found = starts.by_ref().take(FALSE_STARTS).find(is_match);
    found.or_else(|| memmem::rfind(&haystack[..starts.next()? + needle.len()], needle))
}

// Searches that ignore case fold a window at a time, so that they cost what they pass over and not the whole haystack.

/// How many starting positions a window has: enough to pay for the needle, which it overlaps the next one by.
fn window_step(needle: &[u8]) -> usize {
    256 + 4 * needle.len()
}

fn folded_window(haystack: &[u8], start: usize, needle: &[u8]) -> Vec<u8> {
    haystack[start..haystack.len().min(start + window_step(needle) + needle.len())].to_ascii_lowercase()
}

/// The places that have the first byte of a needle, which is not empty, in either case.
fn starts_in_either_case(haystack: &[u8], needle: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    let starts = possible_starts(haystack, needle).unwrap_or_default();
    memchr2_iter(needle[0].to_ascii_lowercase(), needle[0].to_ascii_uppercase(), starts)
}

fn find_ignoring_case(haystack: &[u8], needle: &Str) -> Option<usize> {
    if needle.is_empty() {
        return Some(0);
    }
    let mut starts = starts_in_either_case(haystack, needle);
    let is_match = |&start: &usize| haystack[start..start + needle.len()].eq_ignore_ascii_case(needle);
    starts.by_ref().take(FALSE_STARTS).find(is_match).or_else(|| {
        let (mut windows, needle) = ((starts.next()?..haystack.len()).step_by(window_step(needle)), needle.lowercase());
        windows.find_map(|start| Some(start + find(&folded_window(haystack, start, &needle), &needle)?))
    })
}

fn find_last_ignoring_case(haystack: &[u8], needle: &Str) -> Option<usize> {
    if needle.is_empty() {
        return Some(haystack.len());
    }
    let mut starts = starts_in_either_case(haystack, needle).rev();
    let is_match = |&start: &usize| haystack[start..start + needle.len()].eq_ignore_ascii_case(needle);
    starts.by_ref().take(FALSE_STARTS).find(is_match).or_else(|| {
        let (windows, needle) = ((0..starts.next()? + 1).step_by(window_step(needle)), needle.lowercase());
        windows.rev().find_map(|start| Some(start + find_last(&folded_window(haystack, start, &needle), &needle)?))
    })
}

/// A position from the start, or if negative from the end.
#[inline]
fn position_within(size: usize, offset: i64, argument: usize) -> Throws<usize> {
    let position = if offset < 0 { offset + size as i64 } else { offset } as usize;
    if position <= size { Ok(position) } else { Err(argument_error(argument, OUTSIDE_HAYSTACK)) }
}

#[builtin(frameless)]
fn strpos(haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Throws<OrFalse<usize>> {
    let start = position_within(haystack.len(), offset, 3)?;
    Ok(find(&haystack[start..], needle).map(|position| start + position).into())
}

#[builtin]
fn stripos(haystack: &[u8], needle: &Str, #[default(0)] offset: i64) -> Throws<OrFalse<usize>> {
    let start = position_within(haystack.len(), offset, 3)?;
    Ok(find_ignoring_case(&haystack[start..], needle).map(|position| start + position).into())
}

/// What a search from the end looks through. A negative offset is the last place where the needle may start.
fn backward_range(haystack: &[u8], needle: &[u8], offset: i64) -> Throws<Range<usize>> {
    let position = position_within(haystack.len(), offset, 3)?;
    Ok(if offset < 0 { 0..haystack.len().min(position + needle.len()) } else { position..haystack.len() })
}

#[builtin]
fn strrpos(haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Throws<OrFalse<usize>> {
    let Range { start, end } = backward_range(haystack, needle, offset)?;
    Ok(find_last(&haystack[start..end], needle).map(|position| start + position).into())
}

#[builtin]
fn strripos(haystack: &[u8], needle: &Str, #[default(0)] offset: i64) -> Throws<OrFalse<usize>> {
    let Range { start, end } = backward_range(haystack, needle, offset)?;
    Ok(find_last_ignoring_case(&haystack[start..end], needle).map(|position| start + position).into())
}

fn side_of(haystack: &Str, position: Option<usize>, before: bool) -> OrFalse<Str> {
    position.map(|position| if before { haystack.slice(..position) } else { haystack.slice(position..) }).into()
}

#[builtin(frameless, pure, alias = "strchr")]
fn strstr(haystack: &Str, needle: &[u8], #[default(false)] before_needle: bool) -> OrFalse<Str> {
    side_of(haystack, find(haystack, needle), before_needle)
}

#[builtin(pure)]
fn stristr(haystack: &Str, needle: &Str, #[default(false)] before_needle: bool) -> OrFalse<Str> {
    side_of(haystack, find_ignoring_case(haystack, needle), before_needle)
}

#[builtin(pure)]
fn strrchr(haystack: &Str, needle: &[u8], #[default(false)] before_needle: bool) -> OrFalse<Str> {
    side_of(haystack, memrchr(needle.first().copied().unwrap_or(0), haystack), before_needle)
}

#[builtin]
fn strpbrk(string: &Str, characters: &[u8]) -> Throws<OrFalse<Str>> {
    if characters.is_empty() {
        return Err(argument_error(2, "must be a non-empty string"));
    }
    let set = ByteSet::of(characters);
    Ok(side_of(string, string.iter().position(|&byte| set.contains(byte)), false))
}

#[builtin(frameless, pure)]
fn str_contains(haystack: &[u8], needle: &[u8]) -> bool {
    find(haystack, needle).is_some()
}

#[builtin(frameless, pure)]
fn str_starts_with(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.get(..needle.len()).is_some_and(|start| bytes::same(start, needle))
}

#[builtin(pure)]
fn str_ends_with(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.len().checked_sub(needle.len()).is_some_and(|start| bytes::same(&haystack[start..], needle))
}

#[builtin]
fn substr_count(
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    #[default(null)] length: Option<i64>,
) -> Throws<usize> {
    if needle.is_empty() {
        return Err(argument_error(2, "must not be empty"));
    }
    let mut part = &haystack[position_within(haystack.len(), offset, 3)?..];
    if let Some(length) = length {
        part = &part[..position_within(part.len(), length, 4)?];
    }
    Ok(if let [byte] = needle { memchr::memchr_iter(*byte, part).count() } else { find_all(part, needle).count() })
}

/// How many bytes at the start are in the list, or are not. A table of flags is quicker to fill than a [`ByteSet`].
#[inline(always)]
fn span(text: &[u8], list: &[u8], is_listed: bool) -> usize {
    let end = if let ([byte], false) = (list, is_listed) {
        find_byte(text, *byte)
    } else if text.len() <= 4 {
        text.iter().position(|&byte| bytes::find_byte(list, byte).is_some() != is_listed)
    } else {
        let mut table = [false; 256];
        for &byte in list.iter() {
            table[usize::from(byte)] = true;
        }
        text.iter().position(|&byte| table[usize::from(byte)] != is_listed)
    };
    end.unwrap_or(text.len())
}

#[builtin(pure)]
fn strspn(string: &[u8], characters: &[u8], #[default(0)] offset: i64, #[default(null)] length: Option<i64>) -> usize {
    span(&string[clamped_range(string.len(), offset, length)], characters, true)
}

#[builtin(pure)]
fn strcspn(string: &[u8], characters: &[u8], #[default(0)] offset: i64, #[default(null)] length: Option<i64>) -> usize {
    span(&string[clamped_range(string.len(), offset, length)], characters, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_survives_many_false_starts() {
        for padding in (0..20).chain(500..530) {
            assert_eq!(find(&[&vec![b'a'; padding][..], b"ab"].concat(), b"ab"), Some(padding));
        }
        assert_eq!(find_all(b"aaaaa", b"aa").collect::<Vec<_>>(), [0, 2]);
    }
}
