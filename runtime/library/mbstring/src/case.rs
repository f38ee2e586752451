//! Unicode's case mappings. The standard library has the full upper and lower ones, and the rest follow from them.

use sengi_core::error::argument_error;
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

/// The capital of a character of ASCII, or of the plain letters of Latin-1 and Russian, which takes no table.
#[inline(always)]
fn common_upper(letter: char) -> Option<char> {
    match letter {
        '\0'..='\x7F' => Some(letter.to_ascii_uppercase()),
        'à'..='ö' | 'ø'..='þ' | 'а'..='я' => char::from_u32(u32::from(letter) - 0x20),
        'À'..='Þ' | 'А'..='Я' => Some(letter),
        _ => None,
    }
}

fn uppercase(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_uppercase();
    }
    let mut capitals = String::with_capacity(text.len());
    for letter in text.chars() {
        match common_upper(letter) {
            Some(capital) => capitals.push(capital),
            None if letter == 'ß' => capitals.push_str("SS"),
            None => capitals.extend(letter.to_uppercase()),
        }
    }
    capitals
}

fn simple_upper(letter: char) -> char {
    common_upper(letter).or_else(|| only(letter.to_uppercase())).or_else(|| capital_with_iota(letter)).unwrap_or(letter)
}

fn simple_lower(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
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
    // The lowercase of a sigma depends on its neighbours.
    let (lowercase, mut titled) = (text.to_lowercase(), String::with_capacity(text.len()));
    let mut lowercase = lowercase.chars();
    for (character, starts_word) in with_word_starts(text) {
        // No other character grows in lowercase.
        let lower = [lowercase.next(), if character == 'İ' { lowercase.next() } else { None }];
        match common_upper(character) {
            _ if !starts_word => titled.extend(lower.into_iter().flatten()),
            Some(capital) => titled.push(capital),
            None => titled.push_str(&title(character)),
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
        MB_CASE_LOWER => str::to_lowercase,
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
    convert(string, encoding, 2, str::to_lowercase)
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
    convert_first(string, encoding, str::to_lowercase)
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
