//! Replaces the matches of patterns, by a template or by a callback.

use sengi_core::error::argument_type_error;
use sengi_core::{Array, ArrayOrString, Callable, Key, Reference, Str, StrBuilder, Throws, Value, builtin, bytes};

use crate::groups::Presentation;
use crate::pattern::Pattern;
use crate::search::Search;

#[derive(Clone, Copy)]
enum Replacement<'a> {
    /// One template for all patterns, or one for each.
    Templates(ArrayOrString<'a>),
    Callback(&'a Callable, Presentation),
}

struct Replacer<'a> {
    patterns: ArrayOrString<'a>,
    replacement: Replacement<'a>,
    /// For each pattern in each subject.
    limit: usize,
    /// Whether a subject without a match counts as a failure.
    filters: bool,
    count: usize,
}

impl<'a> Replacer<'a> {
    fn new(patterns: ArrayOrString<'a>, replacement: Replacement<'a>, limit: i64) -> Self {
        Replacer { patterns, replacement, limit: limit as usize, filters: false, count: 0 }
    }

    fn run(mut self, subject: ArrayOrString, count: Option<&Reference>) -> Throws<Value> {
        if let (ArrayOrString::String(_), Replacement::Templates(ArrayOrString::Array(_))) =
            (self.patterns, self.replacement)
        {
            return Err(argument_type_error(
                1,
                "must be of type array when argument #2 ($replacement) is an array, string given",
            ));
        }
        let result = self.in_subjects(subject)?;
        count.map(|count| count.set(self.count)).transpose()?;
        Ok(result)
    }

    /// A subject that fails is null, or is left out of its array.
    fn in_subjects(&mut self, subjects: ArrayOrString) -> Throws<Value> {
        let subjects = match subjects {
            ArrayOrString::String(subject) => return Ok(self.in_subject(subject)?.into()),
            ArrayOrString::Array(subjects) => subjects,
        };
        let mut results = Array::new();
        for (key, subject) in subjects.iter() {
            if let Some(result) = self.in_subject(&subject.to_str()?)? {
                results.insert(key, result);
            }
        }
        Ok(results.into())
    }

    fn in_subject(&mut self, subject: &Str) -> Throws<Option<Str>> {
        let count_before = self.count;
        let result = match self.patterns {
            ArrayOrString::String(pattern) => self.by_pattern(pattern, subject, None)?,
            ArrayOrString::Array(patterns) => {
                let mut templates = match self.replacement {
                    Replacement::Templates(ArrayOrString::Array(templates)) => Some(templates.values()),
                    _ => None,
                };
                let mut result = Some(subject.clone());
                for pattern in patterns.values() {
                    let Some(text) = &result else { break };
                    let pattern = pattern.to_str()?;
                    let template =
                        templates.as_mut().and_then(Iterator::next).map(|template| template.to_str()).transpose()?;
                    result = self.by_pattern(&pattern, text, template.as_ref())?;
                }
                result
            }
        };
        Ok(if self.filters && self.count == count_before { None } else { result })
    }

    fn by_pattern(&mut self, pattern: &Str, subject: &Str, own_template: Option<&Str>) -> Throws<Option<Str>> {
        let Some(pattern) = Pattern::get(pattern)? else { return Ok(None) };
        let (mut search, mut copied, mut replaced) = (Search::new(&pattern, subject, 0), 0, 0);
        let mut out = None;
        let template = match self.replacement {
            Replacement::Templates(ArrayOrString::String(template)) => template.as_bytes(),
            _ => own_template.map_or(&[][..], Str::as_bytes),
        };
        let is_literal = next_marker(template).is_none();
        while replaced < self.limit
            && let Some(span) = search.advance()
        {
            let out = out.get_or_insert_with(|| StrBuilder::with_capacity(subject.len() + 8));
            out.append(&subject[copied..span.start]);
            match self.replacement {
                Replacement::Templates(_) if is_literal => out.append(template),
                Replacement::Templates(_) => expand(template, &search, out),
                Replacement::Callback(callback, presentation) => {
                    out.append(callback.call([presentation.groups(&search).into()])?.to_str()?);
                }
            }
            (copied, replaced) = (span.end, replaced + 1);
        }
        self.count += replaced;
        let finish = |mut out: StrBuilder| {
            out.append(&subject[copied..]);
            out.finish()
        };
        Ok(search.unless_failed(out.map_or_else(|| subject.clone(), finish)))
    }
}

#[inline(always)]
fn next_marker(template: &[u8]) -> Option<usize> {
    bytes::position(template, |lanes| lanes.equal_to(b'\\') | lanes.equal_to(b'$'))
}

/// Writes a template, in which `\1`, `$1` and `${1}` stand for a group.
fn expand(mut template: &[u8], search: &Search, out: &mut StrBuilder) {
    while let Some(position) = next_marker(template) {
        out.append(&template[..position]);
        template = match &template[position..] {
            text if let Some((index, rest)) = group_reference(text) => {
                out.append(&search.text[search.group(index).unwrap_or_default()]);
                rest
            }
            [b'\\', literal @ (b'\\' | b'$'), rest @ ..] | [literal, rest @ ..] => {
                out.push(*literal);
                rest
            }
            [] => &[],
        };
    }
    out.append(template);
}

fn group_reference(text: &[u8]) -> Option<(usize, &[u8])> {
    let braced = text.strip_prefix(b"${");
    let digits = braced.unwrap_or(&text[1..]);
    let (index, rest) = match digits {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', rest @ ..] => ((tens - b'0') * 10 + ones - b'0', rest),
        [ones @ b'0'..=b'9', rest @ ..] => (ones - b'0', rest),
        _ => return None,
    };
    Some((index.into(), if braced.is_some() { rest.strip_prefix(b"}")? } else { rest }))
}

#[builtin(frameless, returns = "array|string|null")]
fn preg_replace(
    pattern: ArrayOrString,
    replacement: ArrayOrString,
    subject: ArrayOrString,
    #[default(-1)] limit: i64,
    #[optional] count: Option<&Reference>,
) -> Throws<Value> {
    Replacer::new(pattern, Replacement::Templates(replacement), limit).run(subject, count)
}

#[builtin(returns = "array|string|null")]
fn preg_filter(
    pattern: ArrayOrString,
    replacement: ArrayOrString,
    subject: ArrayOrString,
    #[default(-1)] limit: i64,
    #[optional] count: Option<&Reference>,
) -> Throws<Value> {
    Replacer { filters: true, ..Replacer::new(pattern, Replacement::Templates(replacement), limit) }.run(subject, count)
}

#[builtin(returns = "array|string|null")]
fn preg_replace_callback(
    pattern: ArrayOrString,
    callback: &Callable,
    subject: ArrayOrString,
    #[default(-1)] limit: i64,
    #[optional] count: Option<&Reference>,
    #[default(0)] flags: i64,
) -> Throws<Value> {
    Replacer::new(pattern, Replacement::Callback(callback, Presentation::of(flags)), limit).run(subject, count)
}

#[builtin(returns = "array|string|null", reads_caller)]
fn preg_replace_callback_array(
    pattern: &Array,
    #[php("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    #[optional] count: Option<&Reference>,
    #[default(0)] flags: i64,
) -> Throws<Value> {
    let (mut result, mut total) = (subject.clone(), 0);
    for (key, callback) in pattern.iter() {
        let Key::String(pattern) = &key else {
            return Err(argument_type_error(1, "must contain only string patterns as keys"));
        };
        let callback =
            Callable::resolve(&callback)?.map_err(|_| argument_type_error(1, "must contain only valid callbacks"))?;
        let Some(subjects) = result.as_str().map(ArrayOrString::String).or(result.as_array().map(ArrayOrString::Array))
        else {
            return Ok(Value::NULL);
        };
        let mut replacer = Replacer::new(
            ArrayOrString::String(pattern),
            Replacement::Callback(&callback, Presentation::of(flags)),
            limit,
        );
        result = replacer.in_subjects(subjects)?;
        total += replacer.count;
    }
    count.map(|count| count.set(total)).transpose()?;
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::group_reference;

    #[test]
    fn references_have_two_digits_at_most() {
        assert_eq!(group_reference(b"$123"), Some((12, &b"3"[..])));
        assert_eq!(group_reference(b"${1}2"), Some((1, &b"2"[..])));
        assert_eq!(group_reference(b"${1"), None);
    }
}
