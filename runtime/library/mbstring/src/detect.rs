//! Guesses which encoding some strings are in.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use sengi_core::{ArrayOrString, OrFalse, Throws, builtin};

use crate::encoding::table::span;
use crate::encoding::{ASCII, ENCODINGS, Encoding, MALFORMED, Scheme, UTF8};
use crate::state::{STRICT_DETECTION, detect_order, listed};

const BYTE_ORDER_MARK: u32 = 0xFEFF;

/// How much a character speaks against the encoding that gave it.
fn unlikeliness(code: u32) -> u64 {
    static COMMON: LazyLock<Vec<RangeInclusive<u32>>> =
        LazyLock::new(|| include_str!("../tables/common.txt").split_ascii_whitespace().map(span).collect());
    let is_common =
        || COMMON.get(COMMON.partition_point(|run| *run.end() < code)).is_some_and(|run| run.contains(&code));
    match code {
        MALFORMED => 1000,
        0x1_0000.. => 40,
        0x21..=0x2F => 6,
        0x09 | 0x0A | 0x0D | 0x20..=0x7E => 1,
        _ if is_common() => 1,
        _ => 30,
    }
}

/// Earlier candidates have a slight advantage. If `is_strict`, only one in which all is valid can win.
pub fn guess(strings: &[&[u8]], candidates: &[&'static Encoding], is_strict: bool) -> Option<&'static Encoding> {
    let is_valid = |encoding: &Encoding| strings.iter().all(|bytes| encoding.is_valid(bytes));
    // The usual questions need no scores.
    if (candidates.len() == 1 || candidates == [ASCII, UTF8])
        && let Some(valid) = candidates.iter().find(|encoding| is_valid(encoding))
    {
        return Some(valid);
    }
    // The list of all encodings is in no order of preference.
    let weight_of_rank = if candidates.iter().copied().eq(&ENCODINGS) { 0.0 } else { 0.3 };
    let is_of_text = |encoding: &&Encoding| !encoding.scheme.carries_bytes() && encoding.scheme != Scheme::HtmlEntities;
    let is_named_for_bits = |encoding: &&Encoding| encoding.name.ends_with("bit");
    let candidates: Vec<_> = candidates.iter().copied().filter(|it| is_of_text(it) && !is_named_for_bits(it)).collect();
    let score = |(rank, &encoding): (usize, &&'static Encoding)| {
        if is_strict && !is_valid(encoding) {
            return None;
        }
        let demerits = |bytes: &&[u8]| {
            let codes = encoding.decode(bytes);
            codes.strip_prefix(&[BYTE_ORDER_MARK]).unwrap_or(&codes).iter().copied().map(unlikeliness).sum::<u64>()
        };
        let handicap = 1.0 + weight_of_rank * rank as f64 / candidates.len() as f64;
        Some(((strings.iter().map(demerits).sum::<u64>() as f64 * handicap) as u64, encoding))
    };
    candidates.iter().enumerate().filter_map(score).min_by_key(|(total, _)| *total).map(|(_, encoding)| encoding)
}

#[builtin]
fn mb_detect_encoding(
    string: &[u8],
    #[default(null)] encodings: Option<ArrayOrString>,
    #[default(false)] strict: bool,
) -> Throws<OrFalse<&'static str>> {
    let candidates = encodings.map_or_else(|| Ok(detect_order()), |list| listed(list, 2))?;
    Ok(guess(&[string], &candidates, strict || STRICT_DETECTION.is_on()).map(|encoding| encoding.name).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn valid_utf8_beats_an_earlier_latin1() {
        let candidates = [b"ISO-8859-1".as_slice(), b"UTF-8"].map(|name| Encoding::named(name).unwrap());
        assert_eq!(guess(&["é".as_bytes()], &candidates, true).unwrap().name, "UTF-8");
        assert_eq!(guess(&[b"\xE9"], &candidates, false).unwrap().name, "ISO-8859-1");
    }
}
