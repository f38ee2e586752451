//! Giving a reader its input, its options and its schema.

use sengi_core::error::{E_WARNING, argument_error, argument_mismatch, error, report, value_error, warning};
use sengi_core::{Class, Object, Str, Throws, True, Value, builtin};
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::options::{
    LIBXML_DTDATTR, LIBXML_DTDLOAD, LIBXML_DTDVALID, LIBXML_NOENT, LIBXML_XINCLUDE, Options,
};
use sengi_ext_libxml::parser::Parser;
use sengi_ext_libxml::validation::Source;
use sengi_ext_libxml::validation::relax_ng::Grammar;
use sengi_ext_libxml::validation::schema::Schema;
use sengi_ext_libxml::{resources, uri};

use crate::cursor::{Cursor, Input, Rules};
use crate::properties::state;

/// Errors name their method themselves, since `open` and `XML` run under `__call`.
fn parser(method: &str, url: Option<Str>, encoding: Option<&Str>, flags: i64) -> Throws<Parser> {
    let refuse = |problem| value_error(format_args!("XMLReader::{method}(): Argument #2 ($encoding) {problem}"));
    if Options(flags).has(LIBXML_XINCLUDE) {
        return Err(error("XMLReader does not support LIBXML_XINCLUDE, use DOMDocument::xinclude()"));
    }
    let mut parser = Parser::new(Options(flags), url);
    parser.forced_encoding = match encoding {
        Some(name) if name.contains(&0) => return Err(refuse("must not contain any null bytes")),
        Some(name) => Some(Encoding::named(name).ok_or_else(|| refuse("must be a valid character encoding"))?),
        None => None,
    };
    Ok(parser)
}

fn start(object: &Object, input: Input, parser: Parser) -> Throws<Object> {
    let old = state(object)?.replace(Cursor::new(input, parser));
    drop(old);
    Ok(object.clone())
}

fn open(method: &str, object: &Object, path: &Str, encoding: Option<&Str>, flags: i64) -> Throws<Option<Object>> {
    if path.is_empty() || path.contains(&0) {
        let problem = if path.is_empty() { "be empty" } else { "contain any null bytes" };
        return Err(value_error(format_args!("XMLReader::{method}(): Argument #1 ($uri) must not {problem}")));
    }
    let parser = parser(method, Some(uri::of_path(path)), encoding, flags)?;
    resources::open(path)?.map(|opened| start(object, Input::Stream(opened.resource), parser)).transpose()
}

fn read_string(method: &str, object: &Object, source: &Str, encoding: Option<&Str>, flags: i64) -> Throws<Object> {
    if source.is_empty() {
        return Err(value_error(format_args!("XMLReader::{method}(): Argument #1 ($source) must not be empty")));
    }
    start(object, Input::Text(source.clone(), 0), parser(method, uri::working_directory(), encoding, flags)?)
}

#[builtin(hidden)]
fn xmlreader_instantiate(class: &[u8]) -> Throws<Object> {
    Class::named(class)?.instantiate()
}

#[builtin(hidden)]
fn xmlreader_open(object: &Object, path: &Str, encoding: Option<&Str>, flags: i64) -> Throws<bool> {
    xmlreader_close(object)?;
    if open("open", object, path, encoding, flags)?.is_some() {
        return Ok(true);
    }
    report(E_WARNING, "XMLReader::open(): Unable to open source data").map(|()| false)
}

#[builtin(hidden)]
fn xmlreader_from_uri(object: &Object, path: &Str, encoding: Option<&Str>, flags: i64) -> Throws<Object> {
    open("fromUri", object, path, encoding, flags)?.ok_or_else(|| error("Unable to open source data"))
}

#[builtin(hidden)]
fn xmlreader_xml(object: &Object, source: &Str, encoding: Option<&Str>, flags: i64) -> Throws<bool> {
    read_string("XML", object, source, encoding, flags).map(|_| true)
}

#[builtin(hidden)]
fn xmlreader_from_string(object: &Object, source: &Str, encoding: Option<&Str>, flags: i64) -> Throws<Object> {
    read_string("fromString", object, source, encoding, flags)
}

#[builtin(hidden)]
fn xmlreader_from_stream(
    object: &Object,
    stream: &Value,
    encoding: Option<&Str>,
    flags: i64,
    url: Option<&Str>,
) -> Throws<Object> {
    let stream = stream.as_resource().ok_or_else(|| argument_mismatch(1, "resource", stream))?;
    sengi_files::Stream::supplied(stream)?;
    start(object, Input::Stream(stream.clone()), parser("fromStream", url.cloned(), encoding, flags)?)
}

#[builtin(hidden)]
fn xmlreader_close(object: &Object) -> Throws<True> {
    let old = state(object)?.take();
    drop(old);
    Ok(True)
}

fn with_option<R>(object: &Object, property: i64, work: impl FnOnce(&mut Options, i64) -> R) -> Throws<R> {
    let mut state = state(object)?;
    let cursor = state.as_mut().ok_or_else(|| error("Cannot access parser properties before loading data"))?;
    let numbered = (1..).zip([LIBXML_DTDLOAD, LIBXML_DTDATTR, LIBXML_DTDVALID, LIBXML_NOENT]);
    let (_, option) = numbered
        .into_iter()
        .find(|it: &(i64, _)| it.0 == property)
        .ok_or_else(|| argument_error(1, "must be a valid parser property"))?;
    Ok(work(&mut cursor.builder.parser.options, option))
}

#[builtin(hidden)]
fn xmlreader_get_parser_property(object: &Object, property: i64) -> Throws<bool> {
    with_option(object, property, |options, option| {
        options.has(if option == LIBXML_DTDLOAD { LIBXML_DTDLOAD | LIBXML_DTDATTR } else { option })
    })
}

#[builtin(hidden)]
fn xmlreader_set_parser_property(object: &Object, property: i64, value: bool) -> Throws<bool> {
    with_option(object, property, |options, option| *options = options.with(option, value)).map(|()| true)
}

fn set_rules(object: &Object, text: Option<&Str>, load: impl FnOnce(&Str) -> Throws<Option<Rules>>) -> Throws<bool> {
    if text.is_some_and(|text| text.is_empty()) {
        return Err(argument_error(1, "must not be empty"));
    }
    let rules = text.map(load).transpose()?;
    let is_set = match (state(object)?.as_mut(), rules) {
        (Some(cursor), rules @ (None | Some(Some(_)))) if rules.is_none() || !cursor.has_started => {
            cursor.rules = rules.flatten();
            true
        }
        _ => false,
    };
    if is_set { Ok(true) } else { warning("Schema contains errors").map(|()| false) }
}

#[builtin(hidden)]
fn xmlreader_set_schema(object: &Object, path: Option<&Str>) -> Throws<bool> {
    if state(object)?.is_none() && path.is_none_or(|path| !path.is_empty()) {
        return Err(error("Schema must be set prior to reading"));
    }
    set_rules(object, path, |path| Ok(Schema::load(Source::File(path))?.map(Rules::Schema)))
}

#[builtin(hidden)]
fn xmlreader_set_relax_ng_schema(object: &Object, path: Option<&Str>) -> Throws<bool> {
    set_rules(object, path, |path| Ok(Grammar::load(Source::File(&uri::of_path(path)))?.map(Rules::Grammar)))
}

#[builtin(hidden)]
fn xmlreader_set_relax_ng_schema_source(object: &Object, source: Option<&Str>) -> Throws<bool> {
    set_rules(object, source, |source| Ok(Grammar::load(Source::Text(source))?.map(Rules::Grammar)))
}
