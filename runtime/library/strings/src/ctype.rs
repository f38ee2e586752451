//! Tests whether all the bytes of a string are of one class.

use sengi_core::error::deprecated;
use sengi_core::{Throws, Value, View, builtin};

use crate::byte_set::is_space;

#[inline(always)]
fn consists_of(text: &Value, belongs: fn(&u8) -> bool) -> Throws<bool> {
    match text.as_str() {
        Some(text) => Ok(!text.is_empty() && text.iter().all(belongs)),
        None => other_consists_of(text, belongs),
    }
}

#[cold]
#[inline(never)]
fn other_consists_of(text: &Value, belongs: fn(&u8) -> bool) -> Throws<bool> {
    deprecated(format_args!("Argument of type {} will be interpreted as string in the future", text.type_name()))?;
    Ok(match text.view() {
        View::Int(code @ -128..=255) => belongs(&(code as u8)),
        View::Int(number) => number.to_string().as_bytes().iter().all(belongs),
        _ => false,
    })
}

macro_rules! classes {
    ($($name:ident: $belongs:expr;)*) => {$(
        #[builtin(extension = "ctype")]
        fn $name(text: &Value) -> Throws<bool> {
            consists_of(text, $belongs)
        }
    )*};
}

classes! {
    ctype_alnum: u8::is_ascii_alphanumeric;
    ctype_alpha: u8::is_ascii_alphabetic;
    ctype_cntrl: u8::is_ascii_control;
    ctype_digit: u8::is_ascii_digit;
    ctype_graph: u8::is_ascii_graphic;
    ctype_lower: u8::is_ascii_lowercase;
    ctype_print: |byte| matches!(byte, b' '..=b'~');
    ctype_punct: u8::is_ascii_punctuation;
    ctype_space: |&byte| is_space(byte);
    ctype_upper: u8::is_ascii_uppercase;
    ctype_xdigit: u8::is_ascii_hexdigit;
}
