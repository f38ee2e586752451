//! Keys that are the same for English words that sound alike.

use sengi_core::error::argument_error;
use sengi_core::{Throws, builtin};

#[builtin(pure, text = Ascii)]
fn soundex(string: &[u8]) -> Vec<u8> {
    // A letter without a digit keeps equal ones apart.
    const CODES: &[u8; 26] = b"-123-12--22455-12623-1-2-2";
    let code = |letter: u8| CODES[usize::from(letter - b'A')];
    let mut letters = string.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_uppercase);
    let mut key = Vec::from_iter(letters.next());
    let mut last = key.first().copied().map(code);
    for digit in letters.map(code) {
        if last.replace(digit) != Some(digit) && digit != b'-' {
            key.push(digit);
        }
    }
    key.resize(4, b'0');
    key
}

#[builtin]
fn metaphone(string: &[u8], #[default(0)] max_phonemes: i64) -> Throws<String> {
    match max_phonemes {
        ..0 => Err(argument_error(2, "must be greater than or equal to 0")),
        0 => Ok(phonemes(string, usize::MAX)),
        _ => Ok(phonemes(string, max_phonemes as usize)),
    }
}

fn phonemes(text: &[u8], most: usize) -> String {
    let word = text.split(|&byte| byte == 0).next().unwrap_or(text).to_ascii_uppercase();
    let mut position = word.iter().position(u8::is_ascii_alphabetic).unwrap_or(word.len());
    let (initial, length) = initial_sound(&word[position..]);
    let mut key = String::from_iter(initial);
    position += length;
    while position < word.len() && key.len() < most {
        let (before, rest) = word.split_at(position);
        let (sounds, length) = sound(before, rest);
        key.push_str(sounds);
        position += length;
    }
    key
}

fn is_vowel(letter: &u8) -> bool {
    b"AEIOU".contains(letter)
}

/// What sounds different at the start of a word, and how many letters that takes.
fn initial_sound(word: &[u8]) -> (Option<char>, usize) {
    match word {
        [b'A', b'E', ..] => (Some('E'), 2),
        [b'G' | b'K' | b'P', b'N', ..] => (Some('N'), 2),
        [b'W', b'R', ..] => (Some('R'), 2),
        [b'W', next, ..] if *next == b'H' || is_vowel(next) => (Some('W'), 2),
        [b'X', ..] => (Some('S'), 1),
        [first, ..] if is_vowel(first) => (Some(char::from(*first)), 1),
        _ => (None, 0),
    }
}

/// The sounds that `rest` starts with, and how many letters they take. `X` stands for "sh" and `0` for "th".
fn sound(before: &[u8], rest: &[u8]) -> (&'static str, usize) {
    let ends_after = |length: usize| !rest.get(length).is_some_and(u8::is_ascii_alphabetic);
    match (before, rest) {
        ([.., last], [letter, ..]) if last == letter && *letter != b'C' => ("", 1),
        ([.., b'M'], [b'B', ..]) => ("", 1),
        (_, [b'B', ..]) => ("B", 1),
        (_, [b'C', b'I', b'A', ..] | [b'C' | b'S', b'H', ..]) => ("X", 2),
        ([.., b'S'], [b'C', b'E' | b'I' | b'Y', ..]) => ("", 1),
        (_, [b'C', b'E' | b'I' | b'Y', ..]) => ("S", 1),
        (_, [b'D', b'G', b'E' | b'I' | b'Y', ..]) => ("J", 2),
        ([.., b'B' | b'D' | b'H', _, _] | [.., b'H', _, _, _], [b'G', b'H', ..]) => ("", 1),
        (_, [b'G', b'H', ..]) => ("F", 2),
        (_, [b'G', b'N', ..]) if ends_after(2) || rest[2..].starts_with(b"ED") && ends_after(4) => ("", 1),
        (_, [b'G', b'E' | b'I' | b'Y', ..] | [b'J', ..]) => ("J", 1),
        ([.., b'C' | b'G' | b'P' | b'S' | b'T'], [b'H', ..]) | ([.., b'C'], [b'K', ..]) => ("", 1),
        (_, [b'H', next, ..]) if is_vowel(next) => ("H", 1),
        (_, [b'C' | b'G' | b'K' | b'Q', ..]) => ("K", 1),
        (_, [b'P', b'H', ..] | [b'F' | b'V', ..]) => ("F", 1),
        (_, [b'S' | b'T', b'I', b'A' | b'O', ..]) => ("X", 1),
        (_, [b'T', b'H', ..]) => ("0", 2),
        (_, [b'T', b'C', b'H', ..]) => ("", 1),
        (_, [b'D' | b'T', ..]) => ("T", 1),
        (_, [b'S' | b'Z', ..]) => ("S", 1),
        (_, [b'W', next, ..]) if is_vowel(next) => ("W", 1),
        (_, [b'Y', next, ..]) if is_vowel(next) => ("Y", 1),
        (_, [b'X', ..]) => ("KS", 1),
        (_, [b'L', ..]) => ("L", 1),
        (_, [b'M', ..]) => ("M", 1),
        (_, [b'N', ..]) => ("N", 1),
        (_, [b'P', ..]) => ("P", 1),
        (_, [b'R', ..]) => ("R", 1),
        _ => ("", 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_sound_alike_share_a_key() {
        assert_eq!([&b"Robert"[..], b"Rupert", b"Ashcraft"].map(soundex), [b"R163", b"R163", b"A226"]);
        assert_eq!(phonemes(b"Knight which thumb", 99), "NFTHX0M");
        assert_eq!(phonemes(b"amber cyan scya", 99), "AMRSYNSY");
    }
}
