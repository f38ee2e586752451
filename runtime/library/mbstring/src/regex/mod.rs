//! The `mb_ereg` family. Patterns and subjects are searched as UTF-8, whatever their encoding.

mod dialect;
mod scanner;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use sengi_core::error::{argument_error, warning};
use sengi_core::{Array, Callable, Global, OrFalse, Raw, Reference, Str, StrBuilder, Throws, Value, builtin};
use sengi_pcre::pattern::Pattern;
use sengi_pcre::search::Search;

use self::dialect::Dialect;
use crate::convert::transcode;
use crate::encoding::{Encoding, UTF8};

type Compiled = (Str, Dialect, Rc<Pattern>);

static ENCODING: Global<Cell<Option<&Encoding>>> = Global::new(Cell::new(None));
static DIALECT: Global<Cell<Dialect>> = Global::new(Cell::new(Dialect::DEFAULT));
/// The patterns that were used last, the latest last.
static RECENT: Global<RefCell<Vec<Compiled>>> = Global::new(RefCell::new(Vec::new()));

fn encoding() -> &'static Encoding {
    ENCODING.get().unwrap_or(UTF8)
}

/// `None` if it is not valid.
fn to_utf8(text: &Str) -> Option<Str> {
    encoding().is_valid(text).then(|| transcode(text, encoding(), UTF8))
}

fn from_utf8(text: &Str) -> Str {
    transcode(text, UTF8, encoding())
}

fn dialect(options: Option<&[u8]>) -> Throws<Dialect> {
    options.map_or(Ok(DIALECT.get()), Dialect::parse)
}

/// `None` after a warning.
fn compile(pattern: &Str, dialect: Dialect) -> Throws<Option<Rc<Pattern>>> {
    const REMEMBERED: usize = 32;
    let Some(source) = to_utf8(pattern) else {
        return warning(format_args!("Pattern is not valid under {} encoding", name_of(encoding()))).map(|()| None);
    };
    if let Some((.., pattern)) = RECENT.borrow().iter().rfind(|known| (&known.0, known.1) == (&source, dialect)) {
        return Ok(Some(pattern.clone()));
    }
    let pattern = match dialect.compile(&String::from_utf8_lossy(&source)) {
        Ok(regex) => Rc::new(Pattern::new(regex)),
        Err(problem) => return warning(format_args!("mbregex compile err: {problem}")).map(|()| None),
    };
    let mut recent = RECENT.borrow_mut();
    if recent.len() == REMEMBERED {
        recent.remove(0);
    }
    recent.push((Str::new(&source), dialect, pattern.clone()));
    Ok(Some(pattern))
}

/// The last group of that name that took part.
fn named_group(search: &Search, name: &[u8]) -> Option<Range<usize>> {
    let names = search.pattern.names.iter().enumerate();
    names.rev().filter(|(_, known)| known.as_deref() == Some(name)).find_map(|(index, _)| search.group(index))
}

/// The groups by number, each shown by `numbered`, and then by name, where an empty one is false.
fn groups(search: &Search, numbered: fn(Option<Str>) -> Value) -> Array {
    let text = |span: Option<Range<usize>>| span.map(|span| from_utf8(&search.text.slice(span)));
    let mut groups =
        Array::list((0..search.pattern.regex.group_count()).map(|index| numbered(text(search.group(index)))));
    for name in search.pattern.names.iter().flatten() {
        groups.insert(name, false_if_empty(text(named_group(search, name))));
    }
    groups
}

fn false_if_empty(text: Option<Str>) -> Value {
    OrFalse(text.filter(|text| !text.is_empty())).into()
}

/// These functions have names of their own, and one for encodings that they do not tell apart.
fn name_of(encoding: &Encoding) -> &'static str {
    match encoding.name {
        "UTF-32" | "UTF-32BE" => "UCS-4",
        "UTF-32LE" => "UCS-4LE",
        "UTF-16BE" => "UTF-16",
        "eucJP-win" => "EUC-JP",
        "SJIS-win" | "CP932" => "SJIS",
        "BIG-5" => "BIG5",
        "KOI8-R" => "KOI8R",
        name => name,
    }
}

#[builtin(returns = "string|bool")]
fn mb_regex_encoding(#[default(null)] encoding: Option<&[u8]>) -> Throws<Value> {
    let Some(name) = encoding else { return Ok(name_of(self::encoding()).into()) };
    let is_searchable = |encoding: &&Encoding| {
        let families = ["UTF-16", "UTF-32", "ISO-8859"];
        let others = "UTF-8 UCS-4 UCS-4LE ASCII EUC-JP eucJP-win SJIS SJIS-win CP932 EUC-CN EUC-TW EUC-KR BIG-5 KOI8-R";
        let is_known = others.split(' ').any(|other| other == encoding.name)
            || families.iter().any(|family| encoding.name.starts_with(family));
        is_known && !name.starts_with(b"byte") && !name.eq_ignore_ascii_case(b"SJIS-open")
    };
    let invalid = || argument_error(1, format_args!("must be a valid encoding, \"{}\" given", Raw(name)));
    ENCODING.set(Some(Encoding::named(name).filter(is_searchable).ok_or_else(invalid)?));
    Ok(Value::TRUE)
}

#[builtin]
fn mb_regex_set_options(#[default(null)] options: Option<&[u8]>) -> Throws<Vec<u8>> {
    Ok(DIALECT.replace(dialect(options)?).letters())
}

fn find(pattern: &Str, string: &Str, matches: Option<&Reference>, dialect: Dialect) -> Throws<bool> {
    if pattern.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    matches.map(|matches| matches.set(Array::new())).transpose()?;
    let Some(subject) = to_utf8(string) else { return Ok(false) };
    let Some(pattern) = compile(pattern, dialect)? else { return Ok(false) };
    let mut search = Search::new(&pattern, &subject, 0);
    let is_found = search.advance().is_some();
    if is_found && let Some(matches) = matches {
        matches.set(groups(&search, false_if_empty))?;
    }
    Ok(is_found)
}

#[builtin]
fn mb_ereg(pattern: &Str, string: &Str, #[optional] matches: Option<&Reference>) -> Throws<bool> {
    find(pattern, string, matches, DIALECT.get())
}

#[builtin]
fn mb_eregi(pattern: &Str, string: &Str, #[optional] matches: Option<&Reference>) -> Throws<bool> {
    find(pattern, string, matches, DIALECT.get().caseless())
}

#[builtin]
fn mb_ereg_match(pattern: &Str, string: &Str, #[default(null)] options: Option<&[u8]>) -> Throws<bool> {
    let (dialect, Some(subject)) = (dialect(options)?, to_utf8(string)) else { return Ok(false) };
    Ok(compile(pattern, dialect)?
        .and_then(|pattern| Search::new(&pattern, &subject, 0).advance())
        .is_some_and(|span| span.start == 0))
}

/// Where to go on searching after a match: an empty one is not tried again.
fn resumption(subject: &[u8], span: &Range<usize>, start: usize) -> usize {
    if span.end > start {
        span.end
    } else {
        start + subject.get(start).and_then(|&lead| UTF8.size_from_lead(lead)).unwrap_or(1)
    }
}

/// Null if the string is not valid, and false if the pattern is not.
fn replace(
    pattern: &Str,
    string: &Str,
    dialect: Dialect,
    replacement: impl Fn(&Search) -> Throws<Str>,
) -> Throws<Option<OrFalse<Str>>> {
    let Some(subject) = to_utf8(string) else { return Ok(None) };
    let Some(pattern) = compile(pattern, dialect)? else { return Ok(Some(OrFalse::FALSE)) };
    let (mut out, mut copied, mut start) = (StrBuilder::new(), 0, 0);
    while start <= subject.len() {
        let mut search = Search::new(&pattern, &subject, start);
        let Some(span) = search.advance() else { break };
        out.append(from_utf8(&subject.slice(copied..span.start)));
        out.append(replacement(&search)?);
        (copied, start) = (span.end, resumption(&subject, &span, start));
    }
    out.append(from_utf8(&subject.slice(copied..)));
    Ok(Some(OrFalse::some(out.finish())))
}

/// The group that the text after a backslash refers to, as `1`, `k<1>` or `k'name'`, and the length of that.
fn group_reference(search: &Search, text: &[u8]) -> Option<(Option<Range<usize>>, usize)> {
    let (name, length) = match text {
        [b'0'..=b'9', ..] if text[0] == b'0' || search.pattern.names.is_empty() => (&text[..1], 1),
        [b'k', opening @ (b'<' | b'\''), rest @ ..] => {
            let end = memchr::memchr(if *opening == b'<' { b'>' } else { b'\'' }, rest)?;
            (&rest[..end], end + 3)
        }
        _ => return None,
    };
    match String::from_utf8_lossy(name).parse::<usize>() {
        Ok(index) if index == 0 || search.pattern.names.is_empty() && index < search.pattern.regex.group_count() => {
            Some((search.group(index), length))
        }
        _ => search
            .pattern
            .names
            .iter()
            .flatten()
            .any(|known| known.as_bytes() == name)
            .then(|| (named_group(search, name), length)),
    }
}

fn expand(template: &Str, search: &Search) -> Throws<Str> {
    let (template, mut out) = (transcode(template, encoding(), UTF8), StrBuilder::new());
    let mut rest = template.as_bytes();
    while let Some(&byte) = rest.split_off_first() {
        match byte {
            b'\\' if let Some((span, length)) = group_reference(search, rest) => {
                out.append(&search.text[span.unwrap_or_default()]);
                rest = &rest[length..];
            }

            _ => out.push(byte),
        }
    }
    Ok(from_utf8(&out.finish()))
}

#[builtin]
fn mb_ereg_replace(
    pattern: &Str,
    replacement: &Str,
    string: &Str,
    #[default(null)] options: Option<&[u8]>,
) -> Throws<Option<OrFalse<Str>>> {
    replace(pattern, string, dialect(options)?, |search| expand(replacement, search))
}

#[builtin]
fn mb_eregi_replace(
    pattern: &Str,
    replacement: &Str,
    string: &Str,
    #[default(null)] options: Option<&[u8]>,
) -> Throws<Option<OrFalse<Str>>> {
    replace(pattern, string, dialect(options)?.caseless(), |search| expand(replacement, search))
}

#[builtin]
fn mb_ereg_replace_callback(
    pattern: &Str,
    callback: &Callable,
    string: &Str,
    #[default(null)] options: Option<&[u8]>,
) -> Throws<Option<OrFalse<Str>>> {
    replace(pattern, string, dialect(options)?, |search| {
        callback.call([groups(search, |text| text.unwrap_or_default().into()).into()])?.to_str()
    })
}

#[builtin]
fn mb_split(pattern: &Str, string: &Str, #[default(-1)] limit: i64) -> Throws<OrFalse<Array>> {
    let Some(subject) = to_utf8(string) else { return Ok(OrFalse::FALSE) };
    let Some(pattern) = compile(pattern, DIALECT.get())? else { return Ok(OrFalse::FALSE) };
    let (mut pieces, mut copied, mut start) = (Array::new(), 0, 0);
    while start < subject.len()
        && (limit < 0 || pieces.len() as i64 + 1 < limit)
        && let Some(span) = Search::new(&pattern, &subject, start).advance().filter(|span| span.start < subject.len())
    {
        if span.end > start {
            pieces.push(from_utf8(&subject.slice(copied..span.start)));
            copied = span.end;
        }
        start = resumption(&subject, &span, start);
    }
    pieces.push(from_utf8(&subject.slice(copied..)));
    Ok(OrFalse::some(pieces))
}
