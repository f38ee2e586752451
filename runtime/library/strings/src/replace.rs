//! Replaces parts of a string.

use sengi_core::array::KeyRef;
use sengi_core::error::{argument_mismatch, argument_type_error, deprecated, warning};
use sengi_core::{Array, ArrayOrString, Reference, Str, StrBuilder, Throws, Value, View, builtin, stack};

use crate::part::clamped_range;
use crate::search::{find, find_byte};

/// Replaces the occurrences that `searched`, which is as long as `subject`, has of `needle`.
#[inline(always)]
fn replace_found(subject: &Str, searched: &[u8], needle: &[u8], replacement: &[u8], count: &mut usize) -> Str {
    let mut next = find(searched, needle);
    if next.is_none() || needle.is_empty() {
        return subject.clone();
    }
    let (mut out, mut copied) = (StrBuilder::with_capacity(subject.len() + replacement.len()), 0);
    while let Some(distance) = next {
        out.append(&subject[copied..copied + distance]);
        out.append(replacement);
        copied += distance + needle.len();
        *count += 1;
        next = find(&searched[copied..], needle);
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
        return Ok(match (needle.as_bytes(), replacement.as_bytes()) {
            (&[from], &[to]) => exchange_byte(text, from, to).into(),
            _ => replace_found(text, text, needle, replacement, &mut 0).into(),
        });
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
fn strtr(string: &Str, #[shown("array|string")] from: &Value, #[default(null)] to: Option<&[u8]>) -> Throws<Str> {
    match (from.view(), to) {
        (View::String(from), Some(to)) => Ok(translate_bytes(string, from, to)),
        (View::Array(pairs), None) => translate_pairs(string, pairs),
        (_, None) => Err(argument_mismatch(2, "array", from)),
        (_, Some(to)) => Ok(translate_bytes(string, &coerced_list(from)?, to)),
    }
}

/// Whether `strtr` takes a string depends on its number of arguments, so the declaration cannot coerce it.
#[cold]
fn coerced_list(from: &Value) -> Throws<Str> {
    let is_coercible = match from.view() {
        View::Array(_) | View::Resource(_) => false,
        View::Object(object) => object.class().magic.to_string.is_some(),
        _ => true,
    };
    if !is_coercible || stack::is_caller_strict() {
        return Err(argument_mismatch(2, "string", from));
    }
    if from.is_null() {
        deprecated("Passing null to parameter #2 ($from) of type array|string is deprecated")?;
    }
    from.to_str()
}

fn exchange_byte(text: &Str, from: u8, to: u8) -> Str {
    match find_byte(text, from) {
        Some(_) => text.mapped(|byte| if byte == from { to } else { byte }),
        None => text.clone(),
    }
}

fn translate_bytes(text: &Str, from: &[u8], to: &[u8]) -> Str {
    if let (&[from], &[to, ..]) = (from, to) {
        return exchange_byte(text, from, to);
    }
    let mut table: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    for (&from, &to) in from.iter().zip(to) {
        table[usize::from(from)] = to;
    }
    map_bytes(text, |byte| table[usize::from(byte)])
}

pub fn map_bytes(text: &[u8], change: impl Fn(u8) -> u8) -> Str {
    Str::build(text.len(), |out| {
        for (out, &byte) in out.iter_mut().zip(text) {
            *out = change(byte);
        }
    })
}

/// What the keys of `strtr`'s pairs look like, which spares most lookups.
struct KeyShapes {
    /// For each first byte, the [bits](length_bit) of the lengths of its keys.
    by_first_byte: [u16; 256],
    /// Each once, the longest first.
    lengths: Vec<usize>,
}

fn length_bit(length: usize) -> u16 {
    1 << (length % 16)
}

impl KeyShapes {
    #[inline(always)]
    fn add(&mut self, key: &[u8]) -> Throws<()> {
        let Some(&first) = key.first() else { return warning("Ignoring replacement of empty string") };
        let known = &mut self.by_first_byte[usize::from(first)];
        // The bit of a short length may have been set for a longer one only if there is such.
        let is_listed = *known & length_bit(key.len()) != 0 && self.lengths[0].max(key.len()) <= 16;
        *known |= length_bit(key.len());
        if !is_listed && let Err(place) = self.lengths.binary_search_by(|length| key.len().cmp(length)) {
            self.lengths.insert(place, key.len());
        }
        Ok(())
    }

    #[inline(always)]
    fn can_start(&self, byte: u8) -> bool {
        self.by_first_byte[usize::from(byte)] != 0
    }

    /// The starts of a text, which is not empty, that may be keys. The longest comes first.
    #[inline(always)]
    fn candidates<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let known = self.by_first_byte[usize::from(text[0])];
        self.lengths.iter().filter(move |&&length| known & length_bit(length) != 0).filter_map(|&end| text.get(..end))
    }
}

/// At each position the longest key wins, and what it is replaced with is not looked at again.
fn translate_pairs(text: &Str, pairs: &Array) -> Throws<Str> {
    if text.is_empty() {
        return Ok(text.clone());
    }
    let mut shapes = KeyShapes { by_first_byte: [0; 256], lengths: Vec::with_capacity(8) };
    for (key, _) in pairs.lent_iter() {
        match key {
            KeyRef::String(key) => shapes.add(key)?,
            KeyRef::Bytes(key) => shapes.add(key)?,
            KeyRef::Int(key) => shapes.add(&Str::from_int(key))?,
        }
    }
    let (mut out, mut copied, mut position) = (None, 0, 0);
    while let Some(distance) = text[position..].iter().position(|&byte| shapes.can_start(byte)) {
        position += distance;
        match shapes.candidates(&text[position..]).find_map(|key| Some((key.len(), pairs.get(key)?))) {
            Some((length, replacement)) => {
                let out = out.get_or_insert_with(|| StrBuilder::with_capacity(text.len() + text.len() / 4));
                out.append(&text[copied..position]);
                out.append(replacement.to_str()?);
                position += length;
                copied = position;
            }
            None => position += 1,
        }
    }
    let Some(mut out) = out else { return Ok(text.clone()) };
    out.append(&text[copied..]);
    Ok(out.finish())
}
