//! Escapes text for HTML and XML, and takes markup out of it.

pub mod charset;
pub mod doctype;
pub mod tags;
pub mod translation;

use std::cell::Cell;

use sengi_core::error::{notice, warning};
use sengi_core::setting::Setting;
use sengi_core::{Array, ArrayOrString, Global, Raw, Str, Throws, builtin, constants, settings};

use self::charset::Charset;
use self::translation::{Existing, Repertoire, Translation};

constants! {
    const HTML_SPECIALCHARS: i64 = 0;
    const HTML_ENTITIES: i64 = 1;
    pub const ENT_NOQUOTES: i64 = 0;
    const ENT_COMPAT: i64 = translation::DOUBLE_QUOTES;
    pub const ENT_QUOTES: i64 = translation::DOUBLE_QUOTES | translation::SINGLE_QUOTES;
    const ENT_IGNORE: i64 = translation::IGNORE;
    const ENT_SUBSTITUTE: i64 = translation::SUBSTITUTE;
    const ENT_DISALLOWED: i64 = translation::DISALLOWED;
    const ENT_HTML401: i64 = 0;
    const ENT_XML1: i64 = 16;
    const ENT_XHTML: i64 = 32;
    const ENT_HTML5: i64 = 48;
}

settings! {
    pub DEFAULT_CHARSET = Setting::new("default_charset", "UTF-8")
        .validated(|name| Ok(note_encoding(name)? && !name.iter().any(|byte| b"\0\r\n".contains(byte))));
    pub INTERNAL_ENCODING = Setting::unset("internal_encoding").validated(note_encoding);
    pub INPUT_ENCODING = Setting::unset("input_encoding").validated(note_encoding);
    pub OUTPUT_ENCODING = Setting::unset("output_encoding").validated(note_encoding);
}

static IS_ALL_UTF8: Global<Cell<bool>> = Global::new(Cell::new(true));

fn note_encoding(name: &[u8]) -> Throws<bool> {
    IS_ALL_UTF8.set(IS_ALL_UTF8.get() && name.eq_ignore_ascii_case(b"UTF-8"));
    Ok(true)
}

/// Whether none of the settings has ever named another encoding, so that there is no need to read them.
#[inline]
pub fn is_all_utf8() -> bool {
    IS_ALL_UTF8.get()
}

/// The encoding that one of the three settings names, or else the default.
pub fn configured_encoding(setting: &Setting) -> Option<Str> {
    [setting, &DEFAULT_CHARSET].into_iter().map(Setting::text).find(|name| !name.is_empty())
}

fn charset(encoding: Option<&Str>) -> Throws<Charset> {
    if encoding.is_none() && is_all_utf8() {
        return Ok(Charset::Utf8);
    }
    let Some(name) =
        encoding.filter(|name| !name.is_empty()).cloned().or_else(|| configured_encoding(&INTERNAL_ENCODING))
    else {
        return Ok(Charset::Utf8);
    };
    match Charset::named(&name) {
        Some(charset) => Ok(charset),
        None => {
            warning(format_args!("Charset \"{}\" is not supported, assuming UTF-8", Raw(&name))).map(|()| Charset::Utf8)
        }
    }
}

fn existing(double_encode: bool) -> Existing {
    if double_encode { Existing::Escape } else { Existing::Keep }
}

#[builtin]
fn htmlspecialchars(
    string: &Str,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    #[default(null)] encoding: Option<&Str>,
    #[default(true)] double_encode: bool,
) -> Throws<Str> {
    let translation = Translation { flags, charset: charset(encoding)?, repertoire: Repertoire::Special };
    if translation::plain_length(string) == string.len() {
        return Ok(string.clone());
    }
    Ok(translation.escape(string, existing(double_encode)).unwrap_or_default().into())
}

#[builtin]
fn htmlentities(
    string: &[u8],
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    #[default(null)] encoding: Option<&Str>,
    #[default(true)] double_encode: bool,
) -> Throws<Vec<u8>> {
    let translation = Translation { flags, charset: charset(encoding)?, repertoire: Repertoire::All };
    if !translation.charset.maps_to_unicode() {
        notice(
            "Only basic entities substitution is supported for multi-byte encodings other than UTF-8; functionality is \
             equivalent to htmlspecialchars",
        )?;
    }
    Ok(translation.escape(string, existing(double_encode)).unwrap_or_default())
}

#[builtin(pure)]
fn htmlspecialchars_decode(string: &[u8], #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64) -> Vec<u8> {
    Translation { flags, charset: Charset::Latin1, repertoire: Repertoire::Special }.unescape(string)
}

#[builtin]
fn html_entity_decode(
    string: &Str,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    #[default(null)] encoding: Option<&Str>,
) -> Throws<Str> {
    if !string.contains(&b'&') {
        return Ok(string.clone());
    }
    Ok(Translation { flags, charset: charset(encoding)?, repertoire: Repertoire::All }.unescape(string).into())
}

#[builtin]
fn get_html_translation_table(
    #[default(HTML_SPECIALCHARS)] table: i64,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    #[default("UTF-8")] encoding: &Str,
) -> Throws<Array> {
    let repertoire = if table == HTML_ENTITIES { Repertoire::All } else { Repertoire::Special };
    let rows = Translation { flags, charset: charset(Some(encoding))?, repertoire }.table();
    Ok(rows.iter().map(|(text, name)| (&text[..], format!("&{name};"))).collect())
}

#[builtin]
fn strip_tags(string: &[u8], #[default(null)] allowed_tags: Option<ArrayOrString>) -> Throws<Vec<u8>> {
    let allowed = match allowed_tags {
        None => Vec::new(),
        Some(ArrayOrString::String(tags)) => tags.to_vec(),
        Some(ArrayOrString::Array(names)) => names
            .values()
            .map(|name| Ok([b"<", &name.to_str()?[..], b">"].concat()))
            .collect::<Throws<Vec<_>>>()?
            .concat(),
    };
    Ok(tags::strip(string, &allowed))
}
