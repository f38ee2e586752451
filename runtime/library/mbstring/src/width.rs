//! The columns that text takes: two for a wide East Asian character, and one for any other.

use sengi_core::error::{argument_error, deprecated};
use sengi_core::{Str, Throws, builtin};
use unicode_width::UnicodeWidthChar;

use crate::text::Text;

fn columns(character: char) -> usize {
    if character.width() == Some(2) { 2 } else { 1 }
}

fn total_columns(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(columns).sum() }
}

#[builtin]
fn mb_strwidth(string: &Str, #[default(null)] encoding: Option<&[u8]>) -> Throws<usize> {
    Ok(total_columns(&Text::of(string, encoding, 2)?.characters))
}

#[builtin]
fn mb_strimwidth(
    string: &Str,
    start: i64,
    width: i64,
    #[default("")] trim_marker: &Str,
    #[default(null)] encoding: Option<&[u8]>,
) -> Throws<Str> {
    let within = |number: i64, size: usize, argument| {
        usize::try_from(if number < 0 { number + size as i64 } else { number })
            .map_err(|_| argument_error(argument, "is out of range"))
    };
    let text = Text::of(string, encoding, 5)?;
    let start = within(start, text.length(), 2)?;
    if start > text.length() {
        return Err(argument_error(2, "is out of range"));
    }
    let rest = text.part(start..usize::MAX);
    if width < 0 {
        deprecated("passing a negative integer to argument #3 ($width) is deprecated")?;
    }
    let width = within(width, total_columns(rest), 3)?;
    if total_columns(rest) <= width {
        return Ok(text.encode(rest));
    }
    let mut used = total_columns(&Text::new(trim_marker, text.encoding).characters);
    let kept = rest.chars().take_while(|&character| {
        used += columns(character);
        used <= width
    });
    Ok(Str::concat(&[&text.encode(&kept.collect::<String>()), trim_marker]))
}
