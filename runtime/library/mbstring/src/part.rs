//! Measures, cuts and pads text by characters.

use std::ops::Range;

use sengi_core::error::argument_error;
use sengi_core::{Array, Str, Throws, builtin};
use sengi_strings::layout::left_padding;
use sengi_strings::part::clamped_range;

use crate::encoding::{Encoding, Order, Scheme, Wide};
use crate::state::chosen;
use crate::text::Text;

fn length_of(string: &Str, encoding: &'static Encoding) -> usize {
    encoding.fixed_size().map_or_else(|| Text::new(string, encoding).length(), |size| string.len() / size)
}

#[builtin(intrinsic = TextLength)]
fn mb_strlen(string: &Str, #[default(null)] encoding: Option<&[u8]>) -> Throws<usize> {
    Ok(length_of(string, chosen(encoding, 2)?))
}

#[builtin(intrinsic = TextSubstring)]
fn mb_substr(
    string: &Str,
    start: i64,
    #[default(null)] length: Option<i64>,
    #[default(null)] encoding: Option<&[u8]>,
) -> Throws<Str> {
    if let Some(index) = [Some(start), length].iter().position(|&number| number == Some(i64::MIN)) {
        return Err(argument_error(2 + index, format_args!("must be between {} and {}", -i64::MAX, i64::MAX)));
    }
    let encoding = chosen(encoding, 4)?;
    if let Some(size) = encoding.fixed_size() {
        let range = clamped_range(string.len() / size, start, length);
        return Ok(string.slice(range.start * size..range.end * size));
    }
    let text = Text::new(string, encoding);
    // Only what counts from the end needs the exact length.
    let size = if start < 0 || length.is_some_and(i64::is_negative) { text.length() } else { text.characters.len() };
    Ok(text.encode(text.part(clamped_range(size, start, length))))
}

/// Where each character ends, judging by its first byte. The last may be cut short.
fn ends<'a>(bytes: &'a [u8], encoding: &'a Encoding) -> Option<impl Iterator<Item = usize>> {
    encoding.size_from_lead(0)?;
    let next = move |&end: &usize| Some(bytes.len().min(end + encoding.size_from_lead(*bytes.get(end)?)?));
    Some(std::iter::successors(Some(0), next).skip(1))
}

#[builtin]
fn mb_str_split(string: &Str, #[default(1)] length: i64, #[default(null)] encoding: Option<&[u8]>) -> Throws<Array> {
    let length = match length {
        ..=0 => return Err(argument_error(2, "must be greater than 0")),
        0x4000_0000.. => return Err(argument_error(2, "is too large")),
        _ => length as usize,
    };
    let encoding = chosen(encoding, 3)?;
    let Some(ends) = ends(string, encoding) else {
        let text = Text::new(string, encoding);
        let characters: Vec<char> = text.characters.chars().collect();
        return Ok(Array::list(characters.chunks(length).map(|chunk| text.encode(&String::from_iter(chunk)))));
    };
    let (mut pieces, mut start) = (Array::new(), 0);
    for end in ends.skip(length - 1).step_by(length).chain([string.len()]) {
        if start < end {
            pieces.push(string.slice(start..end));
        }
        start = end;
    }
    Ok(pieces)
}

/// The whole characters of UTF-16 for some bytes. A byte order mark is passed over, and does not count.
fn utf16_cut(text: &[u8], wanted: Range<usize>, order: Order) -> Range<usize> {
    let (order, first) = match (order, text) {
        (Order::Marked, [0xFE, 0xFF, ..]) => (Order::Big, 2),
        (Order::Marked, [0xFF, 0xFE, ..]) => (Order::Little, 2),
        _ => (order, 0),
    };
    let boundary = |limit: usize| {
        let limit = limit.min(text.len()) & !1;
        let splits_pair = limit >= 2 && matches!(text[limit - 2 + usize::from(order == Order::Little)], 0xD8..=0xDB);
        if splits_pair { limit - 2 } else { limit }
    };
    let start = boundary(wanted.start.max(first));
    start..boundary(start + wanted.len()).max(start)
}

/// Positions are in bytes, and move back to the start of a character.
#[builtin]
fn mb_strcut(
    string: &Str,
    start: i64,
    #[default(null)] length: Option<i64>,
    #[default(null)] encoding: Option<&[u8]>,
) -> Throws<Str> {
    let encoding = chosen(encoding, 4)?;
    let wanted = clamped_range(string.len(), start, length);
    let size = length.filter(|&length| length >= 0).map_or(wanted.len(), |length| length as usize);
    let size = if length.is_none() { string.len() } else { size };
    if let Scheme::Wide(Wide::Utf16, order) = encoding.scheme {
        return Ok(string.slice(utf16_cut(string, wanted, order)));
    }
    let boundary = |limit: usize| match encoding.scheme {
        Scheme::Utf8 => {
            (0..=limit.min(string.len())).rfind(|&start| start == 0 || !matches!(string.get(start), Some(0x80..=0xBF)))
        }
        _ => Some(ends(string, encoding)?.take_while(|&end| end <= limit).last().unwrap_or(0)),
    };
    if let Some(start) = boundary(wanted.start) {
        return Ok(string.slice(start..boundary(start + size).map_or(start, |end| end.max(start))));
    }
    let text = Text::new(string, encoding);
    let fitting = |first: usize, limit: usize| {
        let counts: Vec<usize> = (1..=text.length() - first).collect();
        counts.partition_point(|count| text.encode(text.part(first..first + count)).len() <= limit)
    };
    let first = fitting(0, wanted.start);
    Ok(text.encode(text.part(first..first + fitting(first, size))))
}

#[builtin]
fn mb_str_pad(
    string: &Str,
    length: i64,
    #[default(" ")] pad_string: &Str,
    #[default(1, "STR_PAD_RIGHT")] pad_type: i64,
    #[default(null)] encoding: Option<&[u8]>,
) -> Throws<Str> {
    let pad = Text::of(pad_string, encoding, 5)?;
    let padding = (length.max(0) as usize).saturating_sub(length_of(string, pad.encoding));
    if padding == 0 {
        return Ok(string.clone());
    }
    if pad_string.is_empty() {
        return Err(argument_error(3, "must not be empty"));
    }
    let (left, unit) = (left_padding(padding, pad_type)?, pad.length().max(1));
    let fill = |count: usize| {
        let whole = sengi_strings::layout::str_repeat(pad_string, (count / unit) as i64)?;
        Ok(Str::concat(&[&whole, &pad.encode(pad.part(0..count % unit))]))
    };
    Ok(Str::concat(&[&fill(left)?, string, &fill(padding - left)?]))
}

fn trim(
    string: &Str,
    characters: Option<&Str>,
    encoding: Option<&[u8]>,
    cut: for<'a> fn(&'a str, &dyn Fn(char) -> bool) -> &'a str,
) -> Throws<Str> {
    let text = Text::of(string, encoding, 3)?;
    let listed = characters.map(|characters| Text::new(characters, text.encoding));
    let kept = cut(&text.characters, &|character| match &listed {
        Some(listed) => listed.characters.contains(character),
        None => character.is_whitespace() || matches!(character, '\0' | '\u{180E}'),
    });
    Ok(if kept.len() == text.characters.len() { string.clone() } else { text.encode(kept) })
}

#[builtin]
fn mb_trim(
    string: &Str,
    #[default(null)] characters: Option<&Str>,
    #[default(null)] encoding: Option<&[u8]>,
) -> Throws<Str> {
    trim(string, characters, encoding, |text, is_cut| text.trim_matches(is_cut))
}

#[builtin]
fn mb_ltrim(
    string: &Str,
    #[default(null)] characters: Option<&Str>,
    #[default(null)] encoding: Option<&[u8]>,
) -> Throws<Str> {
    trim(string, characters, encoding, |text, is_cut| text.trim_start_matches(is_cut))
}

#[builtin]
fn mb_rtrim(
    string: &Str,
    #[default(null)] characters: Option<&Str>,
    #[default(null)] encoding: Option<&[u8]>,
) -> Throws<Str> {
    trim(string, characters, encoding, |text, is_cut| text.trim_end_matches(is_cut))
}
