//! Conversion, and lengths and positions in characters.

use sengi_core::error::argument_error;
use sengi_core::{OrFalse, Str, Throws, builtin};

use crate::converter::{Converter, Failure, or_report};
use crate::settings::or_internal;

/// The set that PHP's messages name as the one in which it counts characters.
const COUNTING: &[u8] = b"UCS-4LE";

fn characters(bytes: &[u8], encoding: &[u8]) -> Result<Vec<u32>, Failure> {
    Converter::new(encoding, COUNTING)?.read(bytes)
}

/// Both as UTF-8, in which the standard library searches in linear time.
fn searchable(haystack: &[u8], needle: &[u8], encoding: Option<&Str>) -> Result<(String, String), Failure> {
    let encoding = or_internal(encoding);
    let text = |bytes| Ok(characters(bytes, &encoding)?.into_iter().filter_map(char::from_u32).collect());
    Ok((text(haystack)?, text(needle)?))
}

#[builtin]
fn iconv(from_encoding: &[u8], to_encoding: &[u8], string: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    or_report(Converter::new(from_encoding, to_encoding).and_then(|converter| converter.convert(string)))
}

#[builtin]
fn iconv_strlen(string: &[u8], #[default(null)] encoding: Option<&Str>) -> Throws<OrFalse<usize>> {
    or_report(characters(string, &or_internal(encoding)).map(|codes| codes.len()))
}

#[builtin]
fn iconv_substr(
    string: &[u8],
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default(null)] encoding: Option<&Str>,
) -> Throws<OrFalse<Vec<u8>>> {
    let encoding = or_internal(encoding);
    or_report(characters(string, &encoding).and_then(|codes| {
        let total = codes.len() as i64;
        let start = if offset < 0 { (total + offset).max(0) } else { offset.min(total) };
        let end = match length {
            None => total,
            Some(length @ ..0) => (total + length).max(start),
            Some(length) => start.saturating_add(length).min(total),
        };
        Ok(Converter::new(COUNTING, &encoding)?.write(&codes[start as usize..end as usize]))
    }))
}

#[builtin]
fn iconv_strpos(
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    #[default(null)] encoding: Option<&Str>,
) -> Throws<OrFalse<usize>> {
    let Some((haystack, needle)) = or_report(searchable(haystack, needle, encoding))?.0 else {
        return Ok(OrFalse::FALSE);
    };
    let total = haystack.chars().count() as i64;
    let skipped = if offset < 0 { total + offset } else { offset };
    if skipped < 0 || skipped > total && !needle.is_empty() {
        return Err(argument_error(3, "must be contained in argument #1 ($haystack)"));
    }
    if needle.is_empty() {
        return Ok(OrFalse::FALSE);
    }
    let rest = haystack.char_indices().nth(skipped as usize).map_or("", |(start, _)| &haystack[start..]);
    Ok(rest.find(&needle).map(|at| skipped as usize + rest[..at].chars().count()).into())
}

#[builtin]
fn iconv_strrpos(haystack: &[u8], needle: &[u8], #[default(null)] encoding: Option<&Str>) -> Throws<OrFalse<usize>> {
    if needle.is_empty() {
        return Ok(OrFalse::FALSE);
    }
    let texts = or_report(searchable(haystack, needle, encoding))?.0;
    Ok(texts.and_then(|(haystack, needle)| Some(haystack[..haystack.rfind(&needle)?].chars().count())).into())
}
