//! Repeats, pads, wraps and rearranges text.

use sengi_core::error::argument_error;
use sengi_core::{Str, StrBuilder, Throws, builtin, constants};

use crate::split::chunk_length;

constants! {
    const STR_PAD_LEFT: i64 = 0;
    const STR_PAD_RIGHT: i64 = 1;
    const STR_PAD_BOTH: i64 = 2;
}

/// Doubles what is there, so that long runs are copied in bulk.
fn fill_with(out: &mut [u8], pattern: &[u8]) {
    if let [byte] = *pattern {
        return out.fill(byte);
    }
    let mut filled = pattern.len().min(out.len());
    out[..filled].copy_from_slice(&pattern[..filled]);
    while filled < out.len() {
        let more = filled.min(out.len() - filled);
        out.copy_within(..more, filled);
        filled += more;
    }
}

#[builtin(text = KeepsCharacters)]
pub fn str_repeat(string: &[u8], times: i64) -> Throws<Str> {
    let times = usize::try_from(times).map_err(|_| argument_error(2, "must be greater than or equal to 0"))?;
    if let [byte] = *string {
        let mut out = StrBuilder::with_capacity(times);
        out.push_repeated(byte, times);
        return Ok(out.finish());
    }
    Ok(Str::build(string.len().saturating_mul(times), |out| fill_with(out, string)))
}

/// How much of the padding goes on the left.
pub fn left_padding(padding: usize, pad_type: i64) -> Throws<usize> {
    match pad_type {
        STR_PAD_LEFT => Ok(padding),
        STR_PAD_RIGHT => Ok(0),
        STR_PAD_BOTH => Ok(padding / 2),
        _ => Err(argument_error(4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH")),
    }
}

#[builtin]
fn str_pad(
    string: &Str,
    length: i64,
    #[default(" ")] pad_string: &[u8],
    #[default(STR_PAD_RIGHT)] pad_type: i64,
) -> Throws<Str> {
    let padding @ 1.. = (length.max(0) as usize).saturating_sub(string.len()) else { return Ok(string.clone()) };
    if pad_string.is_empty() {
        return Err(argument_error(3, "must not be empty"));
    }
    let start = left_padding(padding, pad_type)?;
    let end = start + string.len();
    Ok(Str::build(length as usize, |out| {
        fill_with(&mut out[..start], pad_string);
        out[start..end].copy_from_slice(string);
        fill_with(&mut out[end..], pad_string);
    }))
}

#[builtin(pure, text = KeepsAscii)]
fn strrev(string: &[u8]) -> Str {
    Str::build(string.len(), |out| {
        out.copy_from_slice(string);
        out.reverse();
    })
}

#[builtin]
fn chunk_split(string: &[u8], #[default(76)] length: i64, #[default("\r\n")] separator: &[u8]) -> Throws<Str> {
    let mut out = StrBuilder::with_capacity(string.len());
    for chunk in string.chunks(chunk_length(length)?).chain(string.is_empty().then_some(string)) {
        out.append(chunk);
        out.append(separator);
    }
    Ok(out.finish())
}

#[builtin(pure)]
fn nl2br(string: &[u8], #[default(true)] use_xhtml: bool) -> Str {
    let (mut out, mut rest) = (StrBuilder::with_capacity(string.len()), string);
    while let Some(start) = memchr::memchr2(b'\r', b'\n', rest) {
        let end = start + if matches!(rest[start..], [b'\r', b'\n', ..] | [b'\n', b'\r', ..]) { 2 } else { 1 };
        out.append(&rest[..start]);
        out.append(if use_xhtml { "<br />" } else { "<br>" });
        out.append(&rest[start..end]);
        rest = &rest[end..];
    }
    out.append(rest);
    out.finish()
}

#[builtin]
fn wordwrap(
    string: &[u8],
    #[default(75)] width: i64,
    #[default("\n")] r#break: &[u8],
    #[default(false)] cut_long_words: bool,
) -> Throws<Vec<u8>> {
    match (string, r#break) {
        ([], _) => Ok(Vec::new()),
        (_, []) => Err(argument_error(3, "must not be empty")),
        _ if width == 0 && cut_long_words => Err(argument_error(4, "cannot be true when argument #2 ($width) is 0")),
        _ => Ok(wrap(string, width, r#break, cut_long_words)),
    }
}

fn wrap(text: &[u8], width: i64, line_break: &[u8], cuts_words: bool) -> Vec<u8> {
    // A break at the very end goes unnoticed, unless spaces are simply exchanged for breaks.
    let is_exchange = line_break.len() == 1 && !cuts_words;
    let mut out = Vec::with_capacity(text.len());
    let (mut line_start, mut last_space, mut position) = (0, 0, 0);
    while position < text.len() {
        let is_full = (position - line_start) as i64 >= width;
        if !is_full && text[position] != line_break[0] {
            last_space = if text[position] == b' ' { position } else { last_space };
            position += 1;
            continue;
        }
        let line_end =
            match (text[position] == line_break[0]).then(|| text[position..].strip_prefix(line_break)).flatten() {
                Some(after) if is_exchange || !after.is_empty() => {
                    let end = position;
                    position += line_break.len() - 1;
                    Some((end, position + 1))
                }
                _ if text[position] == b' ' => {
                    last_space = position;
                    is_full.then_some((position, position + 1))
                }
                _ if is_full && line_start < last_space => Some((last_space, last_space + 1)),
                _ => (is_full && cuts_words).then_some((position, position)),
            };
        if let Some((end, next)) = line_end {
            out.extend_from_slice(&text[line_start..end]);
            out.extend_from_slice(line_break);
            line_start = next;
        }
        position += 1;
    }
    out.extend_from_slice(&text[line_start..]);
    out
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn long_words_are_cut_only_on_request() {
        assert_eq!(wrap(b"a verylong word", 5, b"|", false), b"a|verylong|word");
        assert_eq!(wrap(b"a verylong word", 5, b"|", true), b"a|veryl|ong|word");
    }
}
