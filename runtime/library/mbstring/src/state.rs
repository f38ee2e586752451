//! The settings that the other functions fall back on.

use std::cell::{Cell, RefCell};

use sengi_core::error::{argument_error, deprecated, warning};
use sengi_core::setting::Setting;
use sengi_core::{Array, ArrayOrString, Global, IntOrString, OrFalse, Raw, Throws, Value, builtin, settings};

use crate::encoding::{ASCII, ENCODINGS, Encoding, MALFORMED, Scheme, UTF8};

settings! {
    LANGUAGE = Setting::new("mbstring.language", "neutral").validated(|name| Ok(language_named(name).is_some()));
    DETECT_ORDER = Setting::unset("mbstring.detect_order");
    SUBSTITUTE_CHARACTER = Setting::unset("mbstring.substitute_character");
    pub STRICT_DETECTION = Setting::new("mbstring.strict_detection", "0");
}

/// What is written for a character that cannot be.
#[derive(Clone, Copy)]
enum Substitute {
    Nothing,
    Character(u32),
    /// `U+20AC`.
    Long,
    /// `&#x20AC;`.
    Entity,
}

/// Each overrides a setting.
static INTERNAL: Global<Cell<Option<&Encoding>>> = Global::new(Cell::new(None));
static OUTPUT: Global<Cell<Option<&str>>> = Global::new(Cell::new(None));
static ORDER: Global<RefCell<Option<Vec<&Encoding>>>> = Global::new(RefCell::new(None));
static SUBSTITUTE: Global<Cell<Option<Substitute>>> = Global::new(Cell::new(None));

/// How many characters have been substituted.
pub static SUBSTITUTED: Global<Cell<i64>> = Global::new(Cell::new(0));

/// Names, and the encodings to detect after ASCII.
const LANGUAGES: [(&[&str], &str); 11] = [
    (&["neutral"], "UTF-8"),
    (&["uni", "universal"], "UTF-8"),
    (&["English", "en"], "UTF-8"),
    (&["German", "de", "Deutsch"], "UTF-8"),
    (&["Japanese", "ja"], "JIS,UTF-8,EUC-JP,SJIS"),
    (&["Korean", "ko"], "UTF-8,EUC-KR,UHC"),
    (&["Simplified Chinese", "zh-cn"], "UTF-8,EUC-CN,CP936"),
    (&["Russian", "ru"], "UTF-8,KOI8-R,Windows-1251,CP866"),
    (&["Turkish", "tr"], "UTF-8,ISO-8859-9,Windows-1254"),
    (&["Armenian", "hy"], "UTF-8"),
    (&["Ukrainian", "ua"], "UTF-8"),
];

fn language_named(name: &[u8]) -> Option<(&'static [&'static str], &'static str)> {
    LANGUAGES.into_iter().find(|(names, _)| names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes())))
}

fn language() -> (&'static [&'static str], &'static str) {
    language_named(&LANGUAGE.text()).unwrap_or(LANGUAGES[0])
}

fn automatic_order() -> Vec<&'static Encoding> {
    [ASCII].into_iter().chain(language().1.split(',').filter_map(|name| Encoding::named(name.as_bytes()))).collect()
}

pub fn detect_order() -> Vec<&'static Encoding> {
    let configured = || {
        Some(
            DETECT_ORDER
                .get()?
                .split(|&byte| byte == b',')
                .filter_map(|name| Encoding::named(name.trim_ascii()))
                .collect(),
        )
    };
    ORDER.borrow().clone().or_else(configured).unwrap_or_else(automatic_order)
}

pub fn internal() -> &'static Encoding {
    INTERNAL.get().or_else(|| Encoding::named(&sengi_strings::html::default_encoding()?)).unwrap_or(UTF8)
}

fn known(name: &[u8], argument: usize) -> Throws<&'static Encoding> {
    Encoding::named(name)
        .ok_or_else(|| argument_error(argument, format_args!("must be a valid encoding, \"{}\" given", Raw(name))))
}

/// The encoding that an argument names, or else the internal one.
#[inline]
pub fn chosen(name: Option<&[u8]>, argument: usize) -> Throws<&'static Encoding> {
    let Some(name) = name else { return Ok(internal()) };
    let encoding = known(name, argument)?;
    // PHP only says so when the name differs from the last.
    static LAST: Global<Cell<&str>> = Global::new(Cell::new(""));
    let last = LAST.replace(encoding.name);
    let (subject, instead) = match encoding.scheme {
        Scheme::Base64 if last != encoding.name => ("Base64", "base64_encode/base64_decode"),
        Scheme::HtmlEntities if last != encoding.name => {
            ("HTML entities", "htmlspecialchars, htmlentities, or mb_encode_numericentity/mb_decode_numericentity")
        }
        _ => return Ok(encoding),
    };
    deprecated(format_args!("Handling {subject} via mbstring is deprecated; use {instead} instead")).map(|()| encoding)
}

/// The encodings in an array, or between commas.
pub fn listed(list: ArrayOrString, argument: usize) -> Throws<Vec<&'static Encoding>> {
    let names = match list {
        ArrayOrString::Array(names) => names.values().map(|name| Ok(name.to_str()?.to_vec())).collect::<Throws<_>>()?,
        ArrayOrString::String(names) if names.is_empty() => Vec::new(),
        ArrayOrString::String(names) => {
            names.split(|&byte| byte == b',').map(|name| name.trim_ascii().to_vec()).collect()
        }
    };
    let mut encodings = Vec::new();
    for name in &names {
        match Encoding::named(name) {
            Some(encoding) => encodings.push(encoding),
            None if name.eq_ignore_ascii_case(b"auto") => encodings.extend(automatic_order()),
            None => return Err(argument_error(argument, format_args!("contains invalid encoding \"{}\"", Raw(name)))),
        }
    }
    if encodings.is_empty() {
        Err(argument_error(argument, "must specify at least one encoding"))
    } else {
        Ok(encodings)
    }
}

impl Substitute {
    fn named(name: &[u8]) -> Option<Substitute> {
        match &name.to_ascii_lowercase()[..] {
            b"none" => Some(Substitute::Nothing),
            b"long" => Some(Substitute::Long),
            b"entity" => Some(Substitute::Entity),
            _ => None,
        }
    }

    fn current() -> Substitute {
        let configured = || {
            let text = SUBSTITUTE_CHARACTER.get()?;
            Substitute::named(&text).or_else(|| Some(Substitute::Character(str::from_utf8(&text).ok()?.parse().ok()?)))
        };
        SUBSTITUTE.get().or_else(configured).unwrap_or(Substitute::Character('?'.into()))
    }
}

/// Encodes with the program's substitute for what the encoding lacks.
pub fn encode(encoding: &Encoding, codes: &[u32]) -> Vec<u8> {
    encoding.encode(codes, |code| {
        SUBSTITUTED.update(|count| count + 1);
        let text = match Substitute::current() {
            Substitute::Nothing => String::new(),
            Substitute::Character(substitute) if encoding.can_encode(substitute) => return vec![substitute],
            Substitute::Long if code != MALFORMED => format!("U+{code:X}"),
            Substitute::Entity if code != MALFORMED => format!("&#x{code:X};"),
            _ => "?".to_owned(),
        };
        text.bytes().map(u32::from).collect()
    })
}

#[builtin(returns = "string|bool")]
fn mb_language(#[default(null)] language: Option<&sengi_core::Str>) -> Throws<Value> {
    match language {
        None => Ok(self::language().0[0].into()),
        Some(name) if LANGUAGE.set(name.clone())? => Ok(Value::TRUE),
        Some(name) => Err(argument_error(1, format_args!("must be a valid language, \"{name}\" given"))),
    }
}

#[builtin(returns = "string|bool")]
fn mb_internal_encoding(#[default(null)] encoding: Option<&[u8]>) -> Throws<Value> {
    let Some(name) = encoding else { return Ok(internal().name.into()) };
    INTERNAL.set(Some(known(name, 1)?));
    Ok(Value::TRUE)
}

/// `None` if output passes unchanged.
pub fn output_encoding() -> Option<&'static Encoding> {
    OUTPUT.get().map_or(Some(UTF8), |name| Encoding::named(name.as_bytes()))
}

#[builtin(returns = "string|bool")]
fn mb_http_output(#[default(null)] encoding: Option<&[u8]>) -> Throws<Value> {
    let Some(name) = encoding else { return Ok(output_encoding().map_or("pass", |encoding| encoding.name).into()) };
    OUTPUT.set(Some(if name == b"pass" { "pass" } else { known(name, 1)?.name }));
    Ok(Value::TRUE)
}

#[builtin(returns = "array|bool")]
fn mb_detect_order(#[default(null)] encoding: Option<ArrayOrString>) -> Throws<Value> {
    let Some(list) = encoding else {
        return Ok(Array::list(detect_order().iter().map(|encoding| encoding.name)).into());
    };
    ORDER.replace(Some(listed(list, 1)?));
    Ok(Value::TRUE)
}

#[builtin(returns = "string|int|bool")]
fn mb_substitute_character(#[default(null)] substitute_character: Option<IntOrString>) -> Throws<Value> {
    let substitute = match substitute_character {
        Some(IntOrString::String(name)) => {
            Substitute::named(name).ok_or("must be \"none\", \"long\", \"entity\" or a valid codepoint")
        }
        Some(IntOrString::Int(code)) => u32::try_from(code)
            .ok()
            .filter(|&code| char::from_u32(code).is_some())
            .map(Substitute::Character)
            .ok_or("is not a valid codepoint"),
        None => {
            return Ok(match Substitute::current() {
                Substitute::Nothing => "none".into(),
                Substitute::Long => "long".into(),
                Substitute::Entity => "entity".into(),
                Substitute::Character(code) => i64::from(code).into(),
            });
        }
    };
    SUBSTITUTE.set(Some(substitute.map_err(|problem| argument_error(1, problem))?));
    Ok(Value::TRUE)
}

#[builtin(pure)]
fn mb_list_encodings() -> Array {
    Array::list(ENCODINGS.iter().map(|encoding| encoding.name))
}

#[builtin]
fn mb_encoding_aliases(encoding: &[u8]) -> Throws<Array> {
    Ok(Array::list(chosen(Some(encoding), 1)?.aliases.iter().copied()))
}

#[builtin]
fn mb_preferred_mime_name(encoding: &[u8]) -> Throws<OrFalse<&'static str>> {
    match known(encoding, 1)?.mime_name {
        "" => warning(format_args!("No MIME preferred name corresponding to \"{}\"", Raw(encoding)))
            .map(|()| OrFalse::FALSE),
        name => Ok(OrFalse::some(name)),
    }
}

/// A command-line program gets no request, so no input has been detected.
#[builtin(returns = "array|string|false")]
fn mb_http_input(#[default(null)] r#type: Option<&[u8]>) -> Throws<Value> {
    match r#type.map(<[u8]>::to_ascii_uppercase).as_deref() {
        None | Some(b"G" | b"P" | b"C" | b"S") => Ok(Value::FALSE),
        Some(b"I") => Ok(Array::list([UTF8.name]).into()),
        Some(b"L") => Ok(UTF8.name.into()),
        Some(_) => Err(argument_error(1, r#"must be one of "G", "P", "C", "S", "I", or "L""#)),
    }
}
