//! The settings that the other functions fall back on.

use std::cell::{Cell, RefCell};

use sengi_core::error::{argument_error, deprecated, warning};
use sengi_core::setting::Setting;
use sengi_core::{Array, ArrayOrString, Global, IntOrString, OrFalse, Raw, Throws, Value, builtin, bytes, settings};
use sengi_strings::html::{INPUT_ENCODING, INTERNAL_ENCODING, OUTPUT_ENCODING, configured_encoding, is_all_utf8};

use crate::encoding::{ENCODINGS, Encoding, MALFORMED, Scheme, UTF8};
use crate::language::Language;

settings! {
    OLD_INTERNAL_ENCODING = Setting::unset("mbstring.internal_encoding").validated(|name| {
        deprecated("Use of mbstring.internal_encoding is deprecated")?;
        INTERNAL.set(Encoding::named(name));
        Ok(true)
    });
    ENCODING_TRANSLATION = Setting::new("mbstring.encoding_translation", "0").per_directory();
    HTTP_INPUT = Setting::unset("mbstring.http_input");
    HTTP_OUTPUT = Setting::unset("mbstring.http_output");
    CONVERTED_TYPES = Setting::new("mbstring.http_output_conv_mimetypes", r"^(text/|application/xhtml\+xml)");
    REGEX_RETRY_LIMIT = Setting::new("mbstring.regex_retry_limit", "1000000");
    REGEX_STACK_LIMIT = Setting::new("mbstring.regex_stack_limit", "100000");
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

/// The last character that was chosen, which also marks malformed text in the modes that show code points.
static MARKER: Global<Cell<u32>> = Global::new(Cell::new('?' as u32));
/// The encoding of what `mb_parse_str` read last.
pub static DETECTED_INPUT: Global<Cell<Option<&Encoding>>> = Global::new(Cell::new(None));
/// How many characters have been substituted.
pub static SUBSTITUTED: Global<Cell<i64>> = Global::new(Cell::new(0));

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
    ORDER.borrow().clone().or_else(configured).unwrap_or_else(|| Language::initial().detect_order())
}

fn configured(setting: &Setting) -> &'static Encoding {
    configured_encoding(setting).and_then(|name| Encoding::named(&name)).unwrap_or(UTF8)
}

#[inline]
pub fn internal() -> &'static Encoding {
    INTERNAL.get().unwrap_or_else(|| if is_all_utf8() { UTF8 } else { configured(&INTERNAL_ENCODING) })
}

pub fn input_encoding() -> &'static Encoding {
    configured(&INPUT_ENCODING)
}

fn known(name: &[u8], argument: usize) -> Throws<&'static Encoding> {
    let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
    Encoding::named(name)
        .ok_or_else(|| argument_error(argument, format_args!("must be a valid encoding, \"{}\" given", Raw(name))))
}

/// The encoding that an argument has named last.
static LAST_CHOSEN: Global<Cell<&Encoding>> = Global::new(Cell::new(UTF8));

/// The encoding that an argument names, or else the internal one.
#[inline(always)]
pub fn chosen(name: Option<&[u8]>, argument: usize) -> Throws<&'static Encoding> {
    match name {
        None => Ok(internal()),
        Some(name) if bytes::same(name, LAST_CHOSEN.get().name.as_bytes()) => Ok(LAST_CHOSEN.get()),
        Some(name) => choose_another(name, argument),
    }
}

fn choose_another(name: &[u8], argument: usize) -> Throws<&'static Encoding> {
    let encoding = known(name, argument)?;
    // PHP only says so when the name differs from the last.
    if LAST_CHOSEN.replace(encoding) == encoding {
        return Ok(encoding);
    }
    let (subject, instead) = match encoding.scheme {
        Scheme::Base64 => ("Base64", "base64_encode/base64_decode"),
        Scheme::QuotedPrintable => ("QPrint", "quoted_printable_encode/quoted_printable_decode"),
        Scheme::Uuencode => ("Uuencode", "convert_uuencode/convert_uudecode"),
        Scheme::HtmlEntities => {
            ("HTML entities", "htmlspecialchars, htmlentities, or mb_encode_numericentity/mb_decode_numericentity")
        }
        _ => return Ok(encoding),
    };
    deprecated(format_args!("Handling {subject} via mbstring is deprecated; use {instead} instead")).map(|()| encoding)
}

/// The encodings in an array, or between commas.
pub fn listed(list: ArrayOrString, argument: usize) -> Throws<Vec<&'static Encoding>> {
    if let ArrayOrString::String(name) = list
        && let Some(only) = Encoding::named(name)
    {
        return Ok(vec![only]);
    }
    let names = match list {
        ArrayOrString::Array(names) => names.values().map(|name| Ok(name.to_str()?.to_vec())).collect::<Throws<_>>()?,
        ArrayOrString::String(names) if names.is_empty() => Vec::new(),
        ArrayOrString::String(names) => {
            let names = names.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(names);
            names.split(|&byte| byte == b',').map(|name| name.trim_ascii().to_vec()).collect()
        }
    };
    // Between commas, any start of the word will do, even none.
    let is_auto = |name: &[u8]| match list {
        ArrayOrString::String(_) => b"auto".get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)),
        ArrayOrString::Array(_) => name.eq_ignore_ascii_case(b"auto"),
    };
    let (mut encodings, mut has_auto) = (Vec::new(), false);
    for name in &names {
        match Encoding::named(name) {
            Some(encoding) => encodings.push(encoding),
            None if is_auto(name) && has_auto => {}
            None if is_auto(name) => {
                has_auto = true;
                encodings.extend(Language::current().detect_order());
            }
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
            Substitute::Long | Substitute::Entity if encoding.can_encode(MARKER.get()) => return vec![MARKER.get()],
            _ => "?".to_owned(),
        };
        text.bytes().map(u32::from).collect()
    })
}

#[builtin(returns = "string|bool")]
fn mb_internal_encoding(#[default(null)] encoding: Option<&[u8]>) -> Throws<Value> {
    let Some(name) = encoding else { return Ok(internal().name.into()) };
    INTERNAL.set(Some(known(name, 1)?));
    Ok(Value::TRUE)
}

/// `None` if output passes unchanged.
pub fn output_encoding() -> Option<&'static Encoding> {
    OUTPUT.get().map_or(Some(configured(&OUTPUT_ENCODING)), |name| Encoding::named(name.as_bytes()))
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
    let substitute = substitute.map_err(|problem| argument_error(1, problem))?;
    if let Substitute::Character(code) = substitute {
        MARKER.set(code);
    }
    SUBSTITUTE.set(Some(substitute));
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

/// A command-line program gets no request, so no part of one has an encoding.
#[builtin(returns = "array|string|false")]
fn mb_http_input(#[default(null)] r#type: Option<&[u8]>) -> Throws<Value> {
    match r#type.map(<[u8]>::to_ascii_uppercase).as_deref() {
        None => Ok(OrFalse(DETECTED_INPUT.get().map(|encoding| encoding.name)).into()),
        Some(b"G" | b"P" | b"C" | b"S") => Ok(Value::FALSE),
        Some(b"I") => Ok(Array::list([input_encoding().name]).into()),
        Some(b"L") => Ok(input_encoding().name.into()),
        Some(_) => Err(argument_error(1, r#"must be one of "G", "P", "C", "S", "I", or "L""#)),
    }
}

#[builtin(returns = "array|string|int|false|null")]
fn mb_get_info(#[default("all")] r#type: &[u8]) -> Throws<Value> {
    let language = Language::current();
    let facts: [(&str, Value); 13] = [
        ("internal_encoding", internal().name.into()),
        ("http_input", DETECTED_INPUT.get().map(|encoding| encoding.name).into()),
        ("http_output", mb_http_output(None)?),
        ("http_output_conv_mimetypes", r"^(text/|application/xhtml\+xml)".into()),
        ("mail_charset", language.mail_charset.into()),
        ("mail_header_encoding", language.header_encoding.into()),
        ("mail_body_encoding", language.body_encoding.into()),
        ("illegal_chars", SUBSTITUTED.get().into()),
        ("encoding_translation", "Off".into()),
        ("language", language.names[0].into()),
        ("detect_order", mb_detect_order(None)?),
        ("substitute_character", mb_substitute_character(None)?),
        ("strict_detection", if STRICT_DETECTION.is_on() { "On" } else { "Off" }.into()),
    ];
    if r#type.eq_ignore_ascii_case(b"all") {
        return Ok(Array::from_iter(facts.into_iter().filter(|(_, value)| !value.is_null())).into());
    }
    match facts.into_iter().find(|(name, _)| r#type.eq_ignore_ascii_case(name.as_bytes())) {
        Some((_, value)) => Ok(value),
        None => warning("argument #1 ($type) must be a valid type").map(|()| Value::FALSE),
    }
}
