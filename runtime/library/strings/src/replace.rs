//! Replaces parts of a string.

use sengi_core::error::{argument_type_error, warning};
use sengi_core::{Array, ArrayOrString, Key, Reference, Str, StrBuilder, Throws, Value, builtin};

use crate::part::clamped_range;
use crate::search::{find, find_all};

/// Replaces the occurrences that `searched`, which is as long as `subject`, has of `needle`.
#[inline]
fn replace_found(subject: &Str, searched: &[u8], needle: &[u8], replacement: &[u8], count: &mut usize) -> Str {
    let Some(first) = find(searched, needle).filter(|_| !needle.is_empty()) else { return subject.clone() };
    let rest = first + needle.len();
    let (mut out, mut copied) = (StrBuilder::with_capacity(subject.len() + replacement.len()), 0);
    for position in [first].into_iter().chain(find_all(&searched[rest..], needle).map(|position| rest + position)) {
        out.append(&subject[copied..position]);
        out.append(replacement);
        copied = position + needle.len();
        *count += 1;
    }
    out.append(&subject[copied..]);
    out.finish()
}

fn replace_each(
    search: ArrayOrString,
    replace: ArrayOrString,
    subject: ArrayOrString,
    count: Option<&Reference>,
    fold: impl Fn(&Str) -> Str,
) -> Throws<Value> {
    if let (ArrayOrString::String(_), ArrayOrString::Array(_)) = (search, replace) {
        return Err(argument_type_error(2, "must be of type string when argument #1 ($search) is a string"));
    }
    let mut total = 0;
    let mut replace_in = |mut text: Str| -> Throws<Str> {
        let mut replacements = texts(replace);
        let mut apply = |text: &Str, needle: &Str| {
            let replacement = replacements().transpose()?.unwrap_or_default();
            Ok(replace_found(text, &fold(text), &fold(needle), &replacement, &mut total))
        };
        match search {
            ArrayOrString::String(needle) => apply(&text, needle),
            ArrayOrString::Array(needles) => {
                for needle in needles.values() {
                    if text.is_empty() {
                        break;
                    }
                    text = apply(&text, &needle.to_str()?)?;
                }
                Ok(text)
            }
        }
    };
    let result = match subject {
        ArrayOrString::String(text) => replace_in(text.clone())?.into(),
        ArrayOrString::Array(texts) => {
            texts.iter().map(|(key, text)| Ok((key, replace_in(text.to_str()?)?))).collect::<Throws<Array>>()?.into()
        }
    };
    count.map(|count| count.set(total)).transpose()?;
    Ok(result)
}

/// Gives an array's values in turn, or one string for ever.
#[inline]
fn texts(source: ArrayOrString) -> impl FnMut() -> Option<Throws<Str>> {
    let (mut values, constant) = match source {
        ArrayOrString::Array(array) => (Some(array.values()), None),
        ArrayOrString::String(text) => (None, Some(text)),
    };
    move || match &mut values {
        Some(values) => values.next().map(|value| value.to_str()),
        None => constant.cloned().map(Ok),
    }
}

#[builtin(frameless, returns = "array|string", intrinsic = Replace)]
fn str_replace(
    search: ArrayOrString,
    replace: ArrayOrString,
    subject: ArrayOrString,
    #[optional] count: Option<&Reference>,
) -> Throws<Value> {
    if let ([ArrayOrString::String(needle), ArrayOrString::String(replacement), ArrayOrString::String(text)], None) =
        ([search, replace, subject], count)
    {
        return Ok(replace_found(text, text, needle, replacement, &mut 0).into());
    }
    replace_each(search, replace, subject, count, Str::clone)
}

#[builtin(returns = "array|string")]
fn str_ireplace(
    search: ArrayOrString,
    replace: ArrayOrString,
    subject: ArrayOrString,
    #[optional] count: Option<&Reference>,
) -> Throws<Value> {
    replace_each(search, replace, subject, count, Str::lowercase)
}

#[builtin(returns = "array|string")]
fn substr_replace(
    string: ArrayOrString,
    replace: ArrayOrString,
    #[php("array|int")] offset: &Value,
    #[php("array|int|null")]
    #[default(null)]
    length: &Value,
) -> Throws<Value> {
    /// Gives an array's values in turn, or one number for ever.
    fn numbers(source: &Value) -> impl FnMut() -> Throws<Option<i64>> {
        let mut values = source.as_array().map(Array::values);
        move || {
            values.as_mut().map_or(Ok(source.as_int()), |values| values.next().map(|value| value.to_int()).transpose())
        }
    }
    let (mut replacements, mut offsets, mut lengths) = (texts(replace), numbers(offset), numbers(length));
    let mut splice = |text: &Str| -> Throws<Str> {
        let range = clamped_range(text.len(), offsets()?.unwrap_or(0), lengths()?);
        Ok(Str::concat(&[&text[..range.start], &replacements().transpose()?.unwrap_or_default(), &text[range.end..]]))
    };
    match string {
        ArrayOrString::String(text) => match [offset, length].iter().position(|value| value.as_array().is_some()) {
            Some(index) => Err(argument_type_error(3 + index, "cannot be an array when working on a single string")),
            None => splice(text).map(Value::from),
        },
        ArrayOrString::Array(texts) => texts
            .iter()
            .map(|(key, text)| Ok((key, splice(&text.to_str()?)?)))
            .collect::<Throws<Array>>()
            .map(Value::from),
    }
}

#[builtin(frameless)]
fn strtr(string: &Str, from: ArrayOrString, #[default(null)] to: Option<&[u8]>) -> Throws<Str> {
    match (from, to) {
        (ArrayOrString::String(from), Some(to)) => Ok(translate_bytes(string, from, to)),
        (ArrayOrString::Array(pairs), None) => translate_pairs(string, pairs),
        (ArrayOrString::String(_), None) => Err(argument_type_error(2, "must be of type array, string given")),
        (ArrayOrString::Array(_), Some(_)) => Err(argument_type_error(2, "must be of type string, array given")),
    }
}

fn translate_bytes(text: &Str, from: &[u8], to: &[u8]) -> Str {
    if let ([from], [to, ..]) = (from, to) {
        return if text.contains(from) {
            map_bytes(text, |byte| if byte == *from { *to } else { byte })
        } else {
            text.clone()
        };
    }
    let mut table: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    from.iter().zip(to).for_each(|(&from, &to)| table[usize::from(from)] = to);
    map_bytes(text, |byte| table[usize::from(byte)])
}

pub fn map_bytes(text: &[u8], change: impl Fn(u8) -> u8) -> Str {
    Str::build(text.len(), |out| out.iter_mut().zip(text).for_each(|(out, &byte)| *out = change(byte)))
}

/// At each position the longest key wins, and what it is replaced with is not looked at again.
fn translate_pairs(text: &Str, pairs: &Array) -> Throws<Str> {
    if text.is_empty() {
        return Ok(text.clone());
    }
    let mut can_start = [false; 256];
    let mut lengths = Vec::with_capacity(8);
    for key in pairs.keys().map(|key: Key| key.to_str()) {
        let Some(&first) = key.first() else {
            warning("Ignoring replacement of empty string")?;
            continue;
        };
        can_start[usize::from(first)] = true;
        if let Err(place) = lengths.binary_search(&key.len()) {
            lengths.insert(place, key.len());
        }
    }
    let (mut out, mut copied, mut position) = (StrBuilder::new(), 0, 0);
    while let Some(distance) = text[position..].iter().position(|&byte| can_start[usize::from(byte)]) {
        position += distance;
        let candidates = lengths.iter().rev().filter_map(|&length| text[position..].get(..length));
        match candidates.filter_map(|key| Some((key.len(), pairs.get(key)?))).next() {
            Some((length, replacement)) => {
                out.append(&text[copied..position]);
                out.append(replacement.to_str()?);
                position += length;
                copied = position;
            }
            None => position += 1,
        }
    }
    if copied == 0 {
        return Ok(text.clone());
    }
    out.append(&text[copied..]);
    Ok(out.finish())
}
