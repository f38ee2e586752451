//! XML's classes of characters, and its names.

use sengi_core::Str;

pub const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";
pub const XMLNS_NAMESPACE: &str = "http://www.w3.org/2000/xmlns/";
pub const XHTML_NAMESPACE: &str = "http://www.w3.org/1999/xhtml";

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

pub fn is_blank(text: &[u8]) -> bool {
    text.iter().all(|&byte| is_space(byte))
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| is_space(byte)).filter(|word| !word.is_empty())
}

/// The words, with one space between them.
pub fn collapse(text: &[u8]) -> Str {
    words(text).collect::<Vec<_>>().join(&b' ').into()
}

pub fn is_character(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..)
}

fn starts_name(character: char) -> bool {
    matches!(character, 'a'..='z' | 'A'..='Z' | '_' | ':' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}'
        | '\u{F8}'..='\u{2FF}' | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}' | '\u{200D}'
        | '\u{2070}'..='\u{218F}' | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}'
        | '\u{FDF0}'..='\u{FFFD}' | '\u{10000}'..='\u{EFFFF}')
}

fn continues_name(character: char) -> bool {
    starts_name(character)
        || matches!(character, '0'..='9' | '-' | '.' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}' | '\u{2040}')
}

pub fn first_character(text: &[u8]) -> Option<char> {
    match *text.first()? {
        byte @ ..0x80 => Some(byte.into()),
        _ => text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next(),
    }
}

/// How many bytes at the start are characters of names.
pub fn token_length(text: &[u8]) -> usize {
    let mut length = 0;
    while let Some(character) = first_character(&text[length..]).filter(|&it| continues_name(it)) {
        length += character.len_utf8();
    }
    length
}

/// The length of the name that the text starts with.
pub fn name_length(text: &[u8]) -> usize {
    if first_character(text).is_some_and(starts_name) { token_length(text) } else { 0 }
}

pub fn is_token(text: &[u8]) -> bool {
    !text.is_empty() && token_length(text) == text.len()
}

pub fn is_name(text: &[u8]) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

pub fn is_local_name(text: &[u8]) -> bool {
    is_name(text) && !text.contains(&b':')
}

pub fn is_qualified_name(text: &[u8]) -> bool {
    text.splitn(2, |&byte| byte == b':').all(is_local_name)
}

/// The prefix and the local name.
pub fn split(name: &[u8]) -> (Option<&[u8]>, &[u8]) {
    match name.iter().position(|&byte| byte == b':') {
        Some(colon) if colon > 0 && colon + 1 < name.len() => (Some(&name[..colon]), &name[colon + 1..]),
        _ => (None, name),
    }
}

/// Where the characters of UTF-8 text start, and then where it ends.
pub fn boundaries(text: &[u8]) -> impl Iterator<Item = usize> {
    (0..=text.len()).filter(|&index| text.get(index).is_none_or(|byte| byte & 0xC0 != 0x80))
}

pub fn character_count(text: &[u8]) -> usize {
    text.iter().filter(|&byte| byte & 0xC0 != 0x80).count()
}

pub fn predefined_entity(name: &[u8]) -> Option<&'static [u8]> {
    Some(match name {
        b"lt" => b"<",
        b"gt" => b">",
        b"amp" => b"&",
        b"quot" => b"\"",
        b"apos" => b"'",
        _ => return None,
    })
}

/// The number in a character reference, given what stands between `&#` and `;`.
pub fn referenced_number(reference: &[u8]) -> Option<u32> {
    let (radix, digits) = reference.strip_prefix(b"x").map_or((10, reference), |digits| (16, digits));
    let add = |number: u32, &digit: &u8| Some((number * radix + char::from(digit).to_digit(radix)?).min(0x110000));
    digits.iter().try_fold(0, add)
}

pub fn push_character(text: &mut Vec<u8>, character: char) {
    text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}
