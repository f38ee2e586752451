//! Takes parts of a string: by position, or by trimming its ends.

use std::ops::Range;

use sengi_core::error::deprecated;
use sengi_core::{Str, Throws, builtin};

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

#[builtin(pure, extension = "Core")]
fn strlen(string: &[u8]) -> usize {
    string.len()
}

#[builtin(pure)]
fn substr(string: &Str, offset: i64, #[default(null)] length: Option<i64>) -> Str {
    string.slice(clamped_range(string.len(), offset, length))
}

#[builtin]
fn ord(character: &[u8]) -> Throws<i64> {
    match character {
        [_] => {}
        [] => deprecated("Providing an empty string is deprecated")?,
        _ => deprecated("Providing a string that is not one byte long is deprecated. Use ord($str[0]) instead")?,
    }
    Ok(character.first().map_or(0, |&byte| byte.into()))
}

#[builtin]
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

#[inline]
fn trimmed_set(characters: &[u8]) -> Throws<ByteSet> {
    if characters == BLANKS.as_bytes() {
        Ok(const { ByteSet::of(BLANKS.as_bytes()) })
    } else {
        ByteSet::with_ranges(characters)
    }
}

#[builtin]
fn trim(string: &Str, #[default(BLANKS, r#"" \n\r\t\v\x00""#)] characters: &[u8]) -> Throws<Str> {
    let set = trimmed_set(characters)?;
    let end = string.len() - set.suffix_length(string);
    Ok(string.slice(set.prefix_length(&string[..end])..end))
}

#[builtin]
fn ltrim(string: &Str, #[default(BLANKS, r#"" \n\r\t\v\x00""#)] characters: &[u8]) -> Throws<Str> {
    Ok(string.slice(trimmed_set(characters)?.prefix_length(string)..))
}

#[builtin(alias = "chop")]
fn rtrim(string: &Str, #[default(BLANKS, r#"" \n\r\t\v\x00""#)] characters: &[u8]) -> Throws<Str> {
    Ok(string.slice(..string.len() - trimmed_set(characters)?.suffix_length(string)))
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
