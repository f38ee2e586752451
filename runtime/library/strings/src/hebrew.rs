//! Lays out Hebrew text, in ISO 8859-8, for a display that only writes from left to right.

use sengi_core::builtin;

fn is_hebrew(byte: u8) -> bool {
    (0xE0..=0xFA).contains(&byte)
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Whether it takes the direction of the Hebrew beside it.
fn is_neutral(byte: u8) -> bool {
    is_blank(byte) || byte.is_ascii_punctuation()
}

fn mirrored(byte: u8) -> u8 {
    const PAIRS: &[u8] = b"()[]<>{}\\/";
    PAIRS.iter().position(|&half| half == byte).map_or(byte, |position| PAIRS[position ^ 1])
}

/// The whole text reversed, but that runs in other scripts keep their order.
fn visual_order(text: &[u8]) -> Vec<u8> {
    let mut reversed = Vec::with_capacity(text.len());
    let (mut rest, mut is_in_hebrew) = (text, text.first().copied().is_some_and(is_hebrew));
    while !rest.is_empty() {
        // The first byte of the text starts its run, whatever it is.
        let least = usize::from(reversed.is_empty());
        let continues = |byte: u8| {
            if is_in_hebrew {
                is_hebrew(byte) || is_neutral(byte) || byte == b'\n'
            } else {
                !is_hebrew(byte) && byte != b'\n'
            }
        };
        let mut length = least + rest[least..].iter().take_while(|&&byte| continues(byte)).count();
        if is_in_hebrew {
            reversed.extend(rest[..length].iter().copied().map(mirrored));
        } else {
            while length > 1 && is_neutral(rest[length - 1]) && !b"/-".contains(&rest[length - 1]) {
                length -= 1;
            }
            reversed.extend(rest[..length].iter().rev());
        }
        (rest, is_in_hebrew) = (&rest[length..], !is_in_hebrew);
    }
    reversed.reverse();
    reversed
}

/// Where the last line of `text` starts, with the line ends or the blank before it.
fn last_line_start(text: &[u8], width: Option<usize>) -> usize {
    let last = text.len() - 1;
    let earliest = width.map_or(0, |width| last.saturating_sub(width));
    let line_end = text[earliest..last].iter().rposition(|&byte| is_line_end(byte));
    let start = line_end.map_or(earliest, |end| {
        text[..earliest + end].iter().rposition(|&byte| !is_line_end(byte)).map_or(0, |before| before + 1)
    });
    if width.is_none_or(|width| last - start < width) {
        return start;
    }
    start + text[start..last].iter().position(|&byte| is_blank(byte) || is_line_end(byte)).unwrap_or(0)
}

/// Reversing the text has put its first line last, so the lines are taken from the end.
#[builtin(pure)]
fn hebrev(string: &[u8], #[default(0)] max_chars_per_line: i64) -> Vec<u8> {
    let width = usize::try_from(max_chars_per_line).ok().filter(|&width| width > 0);
    let (mut text, mut out) = (visual_order(string), Vec::with_capacity(string.len()));
    while !text.is_empty() {
        let mut line = text.split_off(last_line_start(&text, width));
        if is_blank(line[0]) {
            line[0] = b'\n';
        }
        let ends = line.iter().take_while(|&&byte| is_line_end(byte)).count();
        line.rotate_left(ends);
        out.extend(line);
    }
    out
}
