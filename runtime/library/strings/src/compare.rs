//! Orders strings.

use sengi_core::error::argument_error;
use sengi_core::{Throws, builtin};

use crate::natural;

/// The difference of the first bytes that differ, or else the order of the lengths.
#[inline]
fn difference(left: &[u8], right: &[u8], fold: impl Fn(&u8) -> u8) -> i64 {
    let equal_words = left.as_chunks::<8>().0.iter().zip(right.as_chunks().0).take_while(|(one, two)| one == two);
    let same = 8 * equal_words.count();
    let mut differences =
        left[same..].iter().zip(&right[same..]).map(|(left, right)| i64::from(fold(left)) - i64::from(fold(right)));
    differences.find(|&difference| difference != 0).unwrap_or(left.len().cmp(&right.len()) as i64)
}

fn prefix(text: &[u8], length: i64, argument: usize) -> Throws<&[u8]> {
    let length = usize::try_from(length).map_err(|_| argument_error(argument, "must be greater than or equal to 0"))?;
    Ok(&text[..length.min(text.len())])
}

#[builtin(pure, extension = "Core")]
fn strcmp(string1: &[u8], string2: &[u8]) -> i64 {
    difference(string1, string2, |byte| *byte)
}

#[builtin(pure, extension = "Core")]
fn strcasecmp(string1: &[u8], string2: &[u8]) -> i64 {
    difference(string1, string2, u8::to_ascii_lowercase)
}

#[builtin(extension = "Core")]
fn strncmp(string1: &[u8], string2: &[u8], length: i64) -> Throws<i64> {
    Ok(strcmp(prefix(string1, length, 3)?, prefix(string2, length, 3)?))
}

#[builtin(extension = "Core")]
fn strncasecmp(string1: &[u8], string2: &[u8], length: i64) -> Throws<i64> {
    Ok(strcasecmp(prefix(string1, length, 3)?, prefix(string2, length, 3)?))
}

#[builtin]
fn substr_compare(
    haystack: &[u8],
    needle: &[u8],
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default(false)] case_insensitive: bool,
) -> Throws<i64> {
    if length == Some(0) {
        return Ok(0);
    }
    let length = length.unwrap_or(i64::MAX);
    let needle = prefix(needle, length, 4)?;
    let start = if offset < 0 { (offset + haystack.len() as i64).max(0) } else { offset };
    let rest = haystack
        .get(start as usize..)
        .ok_or_else(|| argument_error(3, "must be contained in argument #1 ($haystack)"))?;
    let part = prefix(rest, length, 4)?;
    Ok(if case_insensitive { strcasecmp(part, needle) } else { strcmp(part, needle) })
}

/// Every locale that there is collates by bytes. As in C, a NUL ends the string.
#[builtin(pure)]
fn strcoll(string1: &[u8], string2: &[u8]) -> i64 {
    let [left, right] =
        [string1, string2].map(|text| [text.split(|&byte| byte == 0).next().unwrap_or(text), b"\0"].concat());
    strcmp(&left, &right)
}

#[builtin(pure)]
fn strnatcmp(string1: &[u8], string2: &[u8]) -> i64 {
    natural::compare(string1, string2) as i64
}

#[builtin(pure)]
fn strnatcasecmp(string1: &[u8], string2: &[u8]) -> i64 {
    natural::compare_ignoring_case(string1, string2) as i64
}
