//! Converts between encodings, and checks them.

use sengi_core::error::{argument_error, deprecated, value_error, warning};
use sengi_core::{Array, ArrayOrString, Key, OrFalse, Reference, Str, Throws, Value, View, builtin};

use crate::detect::guess;
use crate::encoding::{Encoding, MALFORMED, Scheme, UTF8, Wide};
use crate::state::{
    DETECTED_INPUT, STRICT_DETECTION, SUBSTITUTED, chosen, encode, input_encoding, internal, listed, output_encoding,
};

pub fn transcode(bytes: &Str, from: &Encoding, to: &Encoding) -> Str {
    match (from.scheme, to.scheme) {
        (Scheme::Utf8, Scheme::Utf8) if bytes.as_utf8().is_some() => bytes.clone(),
        (from, to) if from.extends_ascii() && to.extends_ascii() && bytes.is_ascii() => bytes.clone(),
        (Scheme::Latin1, Scheme::Utf8) => bytes.iter().copied().map(char::from).collect::<String>().into(),
        (Scheme::Utf8, Scheme::Latin1) if let Some(narrow) = as_latin1(bytes) => narrow.into(),
        (Scheme::Utf8, Scheme::Wide(Wide::Utf16, order)) if let Some(text) = bytes.as_utf8() => {
            order.utf16_of(text).into()
        }
        (Scheme::Wide(Wide::Utf16, order), Scheme::Utf8) if let Some(text) = order.text_of_utf16(bytes) => text.into(),
        (_, wrapper) if wrapper.carries_bytes() => {
            encode(to, &bytes.iter().copied().map(u32::from).collect::<Vec<_>>()).into()
        }
        (wrapper, _) if wrapper.carries_bytes() => {
            encode(Encoding::named(b"8bit").unwrap_or(to), &from.decode(bytes)).into()
        }
        _ => encode(to, &from.decode(bytes)).into(),
    }
}

/// `None` if anything would need a substitute.
fn as_latin1(utf8: &Str) -> Option<Vec<u8>> {
    let mut narrow = Vec::with_capacity(utf8.len());
    for character in utf8.as_utf8()?.chars() {
        narrow.push(character.try_into().ok()?);
    }
    Some(narrow)
}

/// `None` after a warning.
fn source(strings: &[&[u8]], candidates: &[&'static Encoding], subject: &str) -> Throws<Option<&'static Encoding>> {
    let found =
        if let [only] = candidates { Some(*only) } else { guess(strings, candidates, STRICT_DETECTION.is_on()) };
    if found.is_none() {
        warning(format_args!("Unable to detect {subject}"))?;
    }
    Ok(found)
}

fn convert_array(array: &Array, convert: &dyn Fn(&Str) -> Throws<Option<Str>>) -> Throws<Array> {
    let converted = array.guard_recursion(|| {
        let mut converted = Array::new();
        for (key, value) in array.iter() {
            let key = if let Key::String(name) = &key { convert(name)?.map(Key::from) } else { Some(key) };
            let value = match value.view() {
                View::String(text) => convert(text)?.map(Value::from),
                View::Array(inner) => Some(convert_array(inner, convert)?.into()),
                View::Object(_) | View::Resource(_) => warning("Object is not supported").map(|()| None)?,
                _ => Some(value),
            };
            if let (Some(key), Some(value)) = (key, value) {
                converted.insert(key, value);
            }
        }
        Ok(converted)
    });
    converted.unwrap_or_else(|| warning("Cannot convert recursively referenced values").map(|()| Array::new()))
}

#[builtin(returns = "array|string|false")]
fn mb_convert_encoding(
    string: ArrayOrString,
    to_encoding: &[u8],
    #[default(null)] from_encoding: Option<ArrayOrString>,
) -> Throws<Value> {
    let target = chosen(Some(to_encoding), 2)?;
    let candidates = from_encoding.map_or_else(|| Ok(vec![internal()]), |list| listed(list, 3))?;
    let convert =
        |text: &Str| Ok(source(&[text], &candidates, "character encoding")?.map(|from| transcode(text, from, target)));
    Ok(match string {
        ArrayOrString::String(text) => OrFalse(convert(text)?).into(),
        ArrayOrString::Array(array) => convert_array(array, &convert)?.into(),
    })
}

/// A value with the strings in it changed, objects in place. `None` if it contains itself.
fn map_strings(value: &Value, change: &mut dyn FnMut(&Str) -> Str) -> Throws<Option<Value>> {
    let mut map_all = |array: &Array| -> Throws<Option<Array>> {
        array.iter().map(|(key, value)| Ok(map_strings(&value, change)?.map(|value| (key, value)))).collect()
    };
    Ok(match value.view() {
        View::Array(array) => array.guard_recursion(|| map_all(array)).transpose()?.flatten().map(Value::from),
        View::Object(object) => {
            let Some(changed) = object.guard_recursion(|| map_all(&object.mangled_properties())).transpose()?.flatten()
            else {
                return Ok(None);
            };
            for member in object.members() {
                match (changed.get(member.mangled_name()), member.property) {
                    (Some(value), Some(property)) => object.set_raw(property, value)?,
                    (Some(value), None) => object.insert_dynamic_property(&member.name, value),
                    (None, _) => {}
                }
            }
            Some(value.clone())
        }
        View::String(text) => Some(change(text).into()),
        _ => Some(value.clone()),
    })
}

#[builtin]
fn mb_convert_variables(
    to_encoding: &[u8],
    from_encoding: ArrayOrString,
    #[shown("mixed")] var: &Reference,
    #[by_reference] vars: &[Value],
) -> Throws<OrFalse<&'static str>> {
    let (target, candidates) = (chosen(Some(to_encoding), 1)?, listed(from_encoding, 2)?);
    let variables = || [var].into_iter().chain(vars.iter().filter_map(Value::as_reference));
    let mut strings = Vec::new();
    for variable in variables() {
        let mut collect = |text: &Str| {
            strings.push(text.clone());
            text.clone()
        };
        if map_strings(&variable.get(), &mut collect)?.is_none() {
            return warning("Cannot handle recursive references").map(|()| OrFalse::FALSE);
        }
    }
    let strings: Vec<&[u8]> = strings.iter().map(Str::as_bytes).collect();
    let Some(from) = source(&strings, &candidates, "encoding")? else { return Ok(OrFalse::FALSE) };
    for variable in variables() {
        variable.set(map_strings(&variable.get(), &mut |text| transcode(text, from, target))?)?;
    }
    Ok(OrFalse::some(from.name))
}

#[builtin]
fn mb_scrub(string: &Str, #[default(null)] encoding: Option<&[u8]>) -> Throws<Str> {
    chosen(encoding, 2).map(|encoding| transcode(string, encoding, encoding))
}

#[builtin]
fn mb_output_handler(string: &Str, #[name("status")] _status: i64) -> Str {
    output_encoding().map_or_else(|| string.clone(), |target| transcode(string, internal(), target))
}

#[builtin]
fn mb_parse_str(string: &[u8], result: &Reference) -> Throws<bool> {
    let variables = sengi_url::query::parse(string)?;
    DETECTED_INPUT.set(Some(input_encoding()));
    result.set(convert_array(&variables, &|text| Ok(Some(transcode(text, input_encoding(), internal()))))?)?;
    Ok(!string.is_empty())
}

fn is_all_valid(array: &Array, encoding: &Encoding) -> Throws<bool> {
    let check = |(key, value): (Key, Value)| {
        let is_valid = match value.view() {
            View::String(text) => encoding.is_valid(text),
            View::Array(inner) => is_all_valid(inner, encoding)?,
            View::Object(_) | View::Resource(_) => false,
            _ => true,
        };
        Ok(is_valid && !matches!(&key, Key::String(name) if !encoding.is_valid(name)))
    };
    let verdict =
        array.guard_recursion(|| array.iter().map(check).try_fold(true, |all, one: Throws<bool>| Ok(all & one?)));
    verdict.unwrap_or_else(|| warning("Cannot not handle circular references").map(|()| false))
}

#[builtin(intrinsic = CheckEncoding)]
fn mb_check_encoding(
    #[default(null)] value: Option<ArrayOrString>,
    #[default(null)] encoding: Option<&[u8]>,
) -> Throws<bool> {
    let encoding = chosen(encoding, 2)?;
    match value {
        Some(ArrayOrString::String(text)) if encoding == UTF8 => Ok(text.as_utf8().is_some()),
        Some(ArrayOrString::String(text)) => Ok(encoding.is_valid(text)),
        Some(ArrayOrString::Array(array)) => is_all_valid(array, encoding),
        None => {
            deprecated("Calling mb_check_encoding() without argument is deprecated").map(|()| SUBSTITUTED.get() == 0)
        }
    }
}

fn stateless(name: Option<&[u8]>) -> Throws<&'static Encoding> {
    let encoding = chosen(name, 2)?;
    if encoding.is_stateful() {
        let function = sengi_core::stack::running_name();
        return Err(value_error(format_args!("{function}() does not support the \"{}\" encoding", encoding.name)));
    }
    Ok(encoding)
}

#[builtin]
fn mb_ord(string: &[u8], #[default(null)] encoding: Option<&[u8]>) -> Throws<OrFalse<i64>> {
    const LONGEST_START: usize = 8;
    if string.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let (encoding, start) = (stateless(encoding)?, &string[..string.len().min(LONGEST_START)]);
    if encoding.scheme == Scheme::Utf8 {
        let first = start.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        return Ok(first.map(|first| u32::from(first).into()).into());
    }
    let codes = encoding.decode(start);
    Ok(codes.first().filter(|&&code| code != MALFORMED).map(|&code| code.into()).into())
}

#[builtin]
fn mb_chr(codepoint: i64, #[default(null)] encoding: Option<&[u8]>) -> Throws<OrFalse<Vec<u8>>> {
    let encoding = stateless(encoding)?;
    let code = u32::try_from(codepoint).ok().and_then(char::from_u32).map(u32::from);
    Ok(code.map(|code| encoding.encode(&[code], |_| Vec::new())).filter(|bytes| !bytes.is_empty()).into())
}
