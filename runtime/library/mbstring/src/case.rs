//! Unicode's case mappings. The standard library has the full upper and lower ones, and the rest follow from them.

use sengi_core::error::argument_error;
use sengi_core::memo::Memo;
use sengi_core::{Str, Throws, builtin, constants};

use crate::text::{STAND_IN, Text};

constants! {
    const MB_CASE_UPPER: i64 = 0;
    const MB_CASE_LOWER: i64 = 1;
    const MB_CASE_TITLE: i64 = 2;
    const MB_CASE_FOLD: i64 = 3;
    const MB_CASE_UPPER_SIMPLE: i64 = 4;
    const MB_CASE_LOWER_SIMPLE: i64 = 5;
    const MB_CASE_TITLE_SIMPLE: i64 = 6;
    const MB_CASE_FOLD_SIMPLE: i64 = 7;
}

fn only(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if characters.len() == 1 { characters.next() } else { None }
}

/// For a Greek letter with an iota below it, the capital that keeps the iota there.
fn capital_with_iota(letter: char) -> Option<char> {
    char::from_u32(match u32::from(letter) {
        code @ 0x1F80..=0x1FAF => code | 8,
        code @ (0x1FB3 | 0x1FC3 | 0x1FF3 | 0x1FBC | 0x1FCC | 0x1FFC) => code & !15 | 12,
        _ => return None,
    })
}

/// Whether it is kana, an ideograph or a Hangul syllable. Those have no case, and are too many to remember.
fn is_east_asian(letter: char) -> bool {
    matches!(letter, 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}')
}

/// A character in both cases, where that is one character again.
#[derive(Clone, Copy)]
struct Cases {
    upper: Option<char>,
    lower: Option<char>,
}

impl Cases {
    /// The standard library searches a table for each, and a text has the same few letters again and again.
    #[inline(always)]
    fn of(letter: char) -> Cases {
        thread_local! {
            static KNOWN: Memo<char, Cases, 512> = const { Memo::empty() };
        }
        if letter.is_ascii() || is_east_asian(letter) {
            return Cases { upper: Some(letter.to_ascii_uppercase()), lower: Some(letter.to_ascii_lowercase()) };
        }
        let look_up = || Cases { upper: only(letter.to_uppercase()), lower: only(letter.to_lowercase()) };
        KNOWN.with(|known| known.get_or(letter.into(), letter, look_up))
    }
}

fn uppercase(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_uppercase();
    }
    let mut capitals = String::with_capacity(text.len());
    for letter in text.chars() {
        match Cases::of(letter).upper {
            Some(capital) => capitals.push(capital),
            None => capitals.extend(letter.to_uppercase()),
        }
    }
    capitals
}

fn lowercase(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut lowered = String::with_capacity(text.len());
    for letter in text.chars() {
        match Cases::of(letter).lower {
            // The lowercase of a sigma depends on its neighbours.
            _ if letter == 'Σ' => return text.to_lowercase(),
            Some(lower) => lowered.push(lower),
            None => lowered.extend(letter.to_lowercase()),
        }
    }
    lowered
}

fn simple_upper(letter: char) -> char {
    Cases::of(letter).upper.or_else(|| capital_with_iota(letter)).unwrap_or(letter)
}

fn simple_lower(letter: char) -> char {
    Cases::of(letter).lower.or_else(|| letter.to_lowercase().next()).unwrap_or(letter)
}

fn simple_title(letter: char) -> char {
    match letter {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but not at the start of a word.
        '\u{10D0}'..='\u{10FF}' => letter,
        _ => simple_upper(letter),
    }
}

fn title(letter: char) -> String {
    if letter.to_uppercase().len() == 1 || capital_with_iota(letter).is_some() {
        return simple_title(letter).into();
    }
    let capitals: Vec<char> = letter.to_uppercase().collect();
    let (start, rest) =
        capitals.split_at(capitals.iter().position(|part| part.is_uppercase()).map_or(0, |first| first + 1));
    // An iota after the capital goes back below it.
    start
        .iter()
        .copied()
        .chain(rest.iter().map(|&part| if part == 'Ι' { '\u{345}' } else { simple_lower(part) }))
        .collect()
}

pub fn simple_fold(letter: char) -> char {
    match letter {
        '\0'..='\x7F' => letter.to_ascii_lowercase(),
        'İ' | 'ı' => letter,
        '\u{1FD3}' => '\u{390}',
        '\u{1FE3}' => '\u{3B0}',
        'ﬅ' => 'ﬆ',
        // Cherokee had only capitals at first.
        '\u{13A0}'..='\u{13FD}' | '\u{AB70}'..='\u{ABBF}' => simple_upper(letter),
        _ => simple_lower(simple_upper(letter)),
    }
}

fn fold(letter: char) -> String {
    match letter {
        'İ' => letter.to_lowercase().collect(),
        'ı' => letter.into(),
        _ => simple_lower(letter).to_uppercase().map(simple_fold).collect(),
    }
}

/// Whether a character is cased, or `None` if casing ignores it. The standard library only tells that through its
/// rule for a sigma, which is final after a cased letter and any ignorable ones.
fn is_cased(character: char) -> Option<bool> {
    if character.is_ascii() {
        return (!matches!(character, '\'' | '.' | ':' | '^' | '`')).then(|| character.is_ascii_alphabetic());
    }
    if matches!(character, 'À'..='ö' | 'ø'..='ƺ' | 'Α'..='Ρ' | 'Σ'..='ω' | 'Ѐ'..='ҁ') {
        return Some(character != '×');
    }
    if is_east_asian(character) {
        return Some(false);
    }
    if character == STAND_IN {
        return None;
    }
    let [alone, after_letter] = ["", "a"].map(|start| format!("{start}{character}Σ").to_lowercase().ends_with('ς'));
    (alone == after_letter).then_some(alone)
}

/// Each character, and whether no cased one comes before it in its word.
fn with_word_starts(text: &str) -> impl Iterator<Item = (char, bool)> {
    let mut is_in_word = false;
    text.chars().map(move |character| {
        let starts_word = !is_in_word;
        is_in_word = is_cased(character).unwrap_or(is_in_word);
        (character, starts_word)
    })
}

fn title_case(text: &str) -> String {
    let (lowercase, mut titled) = (lowercase(text), String::with_capacity(text.len()));
    let mut lowercase = lowercase.chars();
    for (character, starts_word) in with_word_starts(text) {
        // No other character grows in lowercase.
        let lower = [lowercase.next(), if character == 'İ' { lowercase.next() } else { None }];
        if !starts_word {
            titled.extend(lower.into_iter().flatten());
        } else if Cases::of(character).upper.is_some() {
            titled.push(simple_title(character));
        } else {
            titled.push_str(&title(character));
        }
    }
    titled
}

fn simple_title_case(text: &str) -> String {
    let change = |(letter, starts_word)| if starts_word { simple_title(letter) } else { simple_lower(letter) };
    with_word_starts(text).map(change).collect()
}

fn convert(string: &Str, encoding: Option<&[u8]>, argument: usize, change: impl Fn(&str) -> String) -> Throws<Str> {
    let text = Text::of(string, encoding, argument)?;
    let changed = change(&text.characters);
    Ok(text.encode(&if text.encoding.name == "ISO-8859-9" {
        with_turkish_dots(&text.characters, &changed)
    } else {
        changed
    }))
}

/// In Turkish an `i` keeps its dot, or its lack of one, in both cases.
fn with_turkish_dots(original: &str, changed: &str) -> String {
    let is_i = |letter: &char| "iIıİ".contains(*letter);
    let mut dots = original.chars().filter(is_i).map(|letter| "iİ".contains(letter));
    let respell = |letter: char| match (letter.is_uppercase(), is_i(&letter).then(|| dots.next()).flatten()) {
        (_, None) => letter,
        (true, Some(is_dotted)) => {
            if is_dotted {
                'İ'
            } else {
                'I'
            }
        }
        (false, Some(is_dotted)) => {
            if is_dotted {
                'i'
            } else {
                'ı'
            }
        }
    };
    changed.chars().filter(|&mark| mark != '\u{307}').map(respell).collect()
}

#[builtin]
fn mb_convert_case(string: &Str, mode: i64, #[default(null)] encoding: Option<&[u8]>) -> Throws<Str> {
    let change: fn(&str) -> String = match mode {
        MB_CASE_UPPER => uppercase,
        MB_CASE_LOWER => lowercase,
        MB_CASE_TITLE => title_case,
        MB_CASE_FOLD => {
            |text| if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(fold).collect() }
        }
        MB_CASE_UPPER_SIMPLE => |text| text.chars().map(simple_upper).collect(),
        MB_CASE_LOWER_SIMPLE => |text| text.chars().map(simple_lower).collect(),
        MB_CASE_TITLE_SIMPLE => simple_title_case,
        MB_CASE_FOLD_SIMPLE => |text| text.chars().map(simple_fold).collect(),
        _ => return Err(argument_error(2, "must be one of the MB_CASE_* constants")),
    };
    convert(string, encoding, 3, change)
}

#[builtin(intrinsic = TextUppercase)]
fn mb_strtoupper(string: &Str, #[default(null)] encoding: Option<&[u8]>) -> Throws<Str> {
    convert(string, encoding, 2, uppercase)
}

#[builtin(intrinsic = TextLowercase)]
fn mb_strtolower(string: &Str, #[default(null)] encoding: Option<&[u8]>) -> Throws<Str> {
    convert(string, encoding, 2, lowercase)
}

fn convert_first(string: &Str, encoding: Option<&[u8]>, change: fn(&str) -> String) -> Throws<Str> {
    let text = Text::of(string, encoding, 2)?;
    let (first, rest) = (text.part(0..1), text.part(1..usize::MAX));
    Ok(if change(first) == first { string.clone() } else { text.encode(&(change(first) + rest)) })
}

#[builtin]
fn mb_ucfirst(string: &Str, #[default(null)] encoding: Option<&[u8]>) -> Throws<Str> {
    convert_first(string, encoding, title_case)
}

#[builtin]
fn mb_lcfirst(string: &Str, #[default(null)] encoding: Option<&[u8]>) -> Throws<Str> {
    convert_first(string, encoding, lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn title_case_is_not_upper_case() {
        assert_eq!(title_case("ǆa'B ßx ŉ1a o’n ΑΣ ﬃ"), "ǅa'b Ssx ʼN1A O’n Ας Ffi");
    }

    #[test]
    fn folding_joins_variants() {
        assert_eq!("ẞςſı".chars().map(fold).collect::<String>(), "ssσsı");
    }
}
