//! Takes parts of a string: by position, or by trimming its ends.

use std::ops::Range;

use sengi_core::error::deprecated;
use sengi_core::{Str, Throws, builtin, bytes, literal};

use crate::byte_set::ByteSet;

/// The bytes that an offset and a length select. Negative ones count from the end, and both are clamped.
#[inline]
pub fn clamped_range(size: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let clamp = |count: i64, size: usize| match count {
        0.. => size.min(count as usize),
        _ => size.saturating_sub(count.unsigned_abs() as usize),
    };
    let start = clamp(offset, size);
    start..length.map_or(size, |length| start + clamp(length, size - start))
}

#[builtin(operation, pure, extension = "Core", intrinsic = StringLength)]
fn strlen(string: &[u8]) -> usize {
    string.len()
}

#[builtin(frameless, pure, intrinsic = Substring, text = KeepsAscii)]
fn substr(string: &Str, offset: i64, #[default(null)] length: Option<i64>) -> Str {
    string.slice(clamped_range(string.len(), offset, length))
}

#[builtin(intrinsic = Ord)]
fn ord(character: &[u8]) -> Throws<i64> {
    match character {
        [_] => {}
        [] => deprecated("Providing an empty string is deprecated")?,
        _ => deprecated("Providing a string that is not one byte long is deprecated. Use ord($str[0]) instead")?,
    }
    Ok(character.first().map_or(0, |&byte| byte.into()))
}

#[builtin(intrinsic = Chr)]
fn chr(codepoint: i64) -> Throws<Str> {
    if u8::try_from(codepoint).is_err() {
        deprecated(
            "Providing a value not in-between 0 and 255 is deprecated, this is because a byte value must be in the \
             [0, 255] interval. The value used will be constrained using % 256",
        )?;
    }
    Ok(Str::from_byte(codepoint as u8))
}

const BLANKS: &str = " \n\r\t\x0B\0";

#[derive(Clone, Copy, PartialEq)]
enum Ends {
    Start,
    End,
    Both,
}

#[inline(always)]
fn without(string: &Str, ends: Ends, is_trimmed: impl Fn(u8) -> bool) -> Str {
    let count = |&&byte: &&u8| is_trimmed(byte);
    let end = string.len() - if ends == Ends::Start { 0 } else { string.iter().rev().take_while(count).count() };
    let start = if ends == Ends::End { 0 } else { string[..end].iter().take_while(count).count() };
    string.slice(start..end)
}

/// Few bytes are ever tested, so only a list with ranges is worth making a set of.
#[inline(always)]
fn trim_ends(string: &Str, characters: &[u8], ends: Ends) -> Throws<Str> {
    Ok(match *characters {
        [only] => without(string, ends, |byte| byte == only),
        [b' ', b'\n', b'\r', b'\t', 0x0B, 0] => {
            without(string, ends, |byte| matches!(byte, b' ' | b'\t'..=0x0B | b'\r' | 0))
        }
        _ if bytes::find(characters, b"..").is_none() => {
            without(string, ends, |byte| bytes::find_byte(characters, byte).is_some())
        }
        _ => {
            let set = ByteSet::with_ranges(characters)?;
            without(string, ends, |byte| set.contains(byte))
        }
    })
}

#[builtin(frameless, text = KeepsAscii)]
fn trim(string: &Str, #[default(literal!(BLANKS), r#"" \n\r\t\v\x00""#)] characters: &[u8]) -> Throws<Str> {
    trim_ends(string, characters, Ends::Both)
}

#[builtin(text = KeepsAscii)]
fn ltrim(string: &Str, #[default(literal!(BLANKS), r#"" \n\r\t\v\x00""#)] characters: &[u8]) -> Throws<Str> {
    trim_ends(string, characters, Ends::Start)
}

#[builtin(alias = "chop", text = KeepsAscii)]
fn rtrim(string: &Str, #[default(literal!(BLANKS), r#"" \n\r\t\v\x00""#)] characters: &[u8]) -> Throws<Str> {
    trim_ends(string, characters, Ends::End)
}

#[cfg(test)]
mod tests {
    use super::clamped_range;

    #[test]
    fn ranges_never_leave_the_string() {
        assert_eq!(clamped_range(5, -2, None), 3..5);
        assert_eq!(clamped_range(5, 1, Some(-1)), 1..4);
        assert_eq!(clamped_range(5, i64::MIN, Some(i64::MIN)), 0..0);
        assert_eq!(clamped_range(5, i64::MAX, Some(i64::MAX)), 5..5);
    }
}
