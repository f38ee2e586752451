//! Guesses which encoding some strings are in.

use sengi_core::{ArrayOrString, OrFalse, Throws, builtin};

use crate::encoding::{ASCII, Encoding, MALFORMED, UTF8};
use crate::state::{STRICT_DETECTION, detect_order, listed};

/// How much a character speaks against the encoding that gave it.
fn unlikeliness(code: u32) -> u64 {
    const COMMON_LETTERS: &str = "ĄąĆćČčĎďĘęĚěĞğİıŁłŃńŇňŐőŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž";
    match code {
        MALFORMED => 1000,
        0x1_0000.. => 40,
        0x21..=0x2F => 6,
        0x09 | 0x0A | 0x0D | 0x20..=0x7E | 0xA1..=0xAC | 0xAE..=0xFF => 1,
        // Greek to Arabic, Indian scripts and Thai, punctuation and signs, and the scripts of East Asia.
        0x300..=0x30A
        | 0x370..=0x3CE
        | 0x400..=0x45F
        | 0x490..=0x491
        | 0x5D0..=0x5EA
        | 0x600..=0x6FF
        | 0x900..=0xE5B => 1,
        0x2010..=0x2037 | 0x20AC | 0x2122 | 0x3000..=0x30FF | 0x4E00..=0x9FFF | 0xAC00..=0xD7A3 | 0xFF01..=0xFF5E => 1,
        _ if char::from_u32(code).is_some_and(|letter| COMMON_LETTERS.contains(letter)) => 1,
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
    let score = |(rank, encoding): (usize, &&'static Encoding)| {
        let codes: Vec<u32> = strings.iter().flat_map(|bytes| encoding.decode(bytes)).collect();
        let handicap = 1.0 + 0.3 * rank as f64 / candidates.len() as f64;
        let total = codes.iter().copied().map(unlikeliness).sum::<u64>() as f64 * handicap;
        (!is_strict || !codes.contains(&MALFORMED)).then_some((total as u64, *encoding))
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
