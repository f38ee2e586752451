//! Names and comments, which are in UTF-8 or else in code page 437.

use std::borrow::Cow;

const UPPER_HALF: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                          └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

pub fn from_cp437(bytes: &[u8]) -> Vec<u8> {
    let character = |&byte: &u8| match byte.checked_sub(0x80) {
        Some(index) => UPPER_HALF.chars().nth(index.into()).unwrap_or(char::REPLACEMENT_CHARACTER),
        None => byte.into(),
    };
    bytes.iter().map(character).collect::<String>().into_bytes()
}

/// The text in UTF-8. What is valid as UTF-8 is taken to be that.
pub fn guessed(bytes: &[u8]) -> Cow<'_, [u8]> {
    if str::from_utf8(bytes).is_ok() { bytes.into() } else { from_cp437(bytes).into() }
}

/// Whether a header has to say that the text is UTF-8.
pub fn needs_flag(bytes: &[u8]) -> bool {
    !bytes.is_ascii() && str::from_utf8(bytes).is_ok()
}
