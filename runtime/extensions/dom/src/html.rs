//! HTML: as libxml2 reads and writes it for `DOMDocument`, and as the standard has it for `Dom\HTMLDocument`.

mod classic_parser;
mod classic_writer;
pub mod members;
mod standard_parser;
mod standard_writer;

use std::rc::Rc;

use sengi_core::error::argument_error;
use sengi_core::{Object, OrFalse, Str, Throws, Value, builtin};
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::options::*;
use sengi_ext_libxml::tree::{Document, Kind, Node};
use sengi_ext_libxml::{resources, uri};

use crate::documents::{known_encoding, modern_document, read_or_throw, replace_document, require_path, require_text};
use crate::faults::Fault;
use crate::objects::{document_of, optional_node, wrap};

const HTML_NO_DEFAULT_NS: i64 = 1 << 31;

/// Elements whose content is text, and is written without escapes.
const RAW_TEXT_ELEMENTS: [&str; 7] = ["script", "style", "xmp", "iframe", "noembed", "noframes", "plaintext"];

/// How far the standard looks for a `meta` that names the encoding.
const PRESCANNED_BYTES: usize = 1024;

fn is_one_of(node: &Node, names: &[&str]) -> bool {
    node.is_element() && names.iter().any(|name| node.is_named(name))
}

/// The encoding that a `meta` tag names.
fn declared_encoding(source: &[u8]) -> Option<Str> {
    let in_tag = |tag: &[u8]| {
        let tag =
            tag.get(..4).filter(|name| name.eq_ignore_ascii_case(b"meta")).and(tag.split(|&it| it == b'>').next())?;
        let start = memchr::memmem::find(&tag.to_ascii_lowercase(), b"charset")? + "charset".len();
        let value = tag[start..].trim_ascii_start().strip_prefix(b"=")?;
        value.split(|byte| b" \t\n\"';/".contains(byte)).find(|word| !word.is_empty()).map(Str::from)
    };
    source.split(|&byte| byte == b'<').skip(1).find_map(in_tag)
}

#[builtin(hidden)]
fn dom_load_html(object: &Object, source: &[u8], options: i64) -> Throws<bool> {
    require_text(source)?;
    replace_document(object, &*classic_parser::parse(source, None, Options(options))?);
    Ok(true)
}

#[builtin(hidden)]
fn dom_load_html_file(object: &Object, path: &Str, options: i64) -> Throws<bool> {
    require_path(path)?;
    let Some(source) = resources::load(path, Default::default())? else { return Ok(false) };
    replace_document(object, &*classic_parser::parse(&source, Some(path.clone()), Options(options))?);
    Ok(true)
}

fn written(document: &Document, node: &Node) -> Vec<u8> {
    if !document.is_modern.get() {
        return classic_writer::write(document, node);
    }
    let encoding = document.encoding.borrow().as_ref().and_then(|name| Encoding::of_browsers(name));
    encoding.unwrap_or(Encoding::Utf8).encode(standard_writer::write(node))
}

#[builtin(hidden)]
fn dom_save_html(owner: &Object, node: Option<&Object>) -> Throws<Value> {
    let document = document_of(owner)?;
    match optional_node(node)? {
        Some(node) if !node.shares_document_with(&document.root) => Fault::WrongDocument.raise(&document.root),
        node => Ok(written(&document, node.as_deref().unwrap_or(&document.root)).into()),
    }
}

#[builtin(hidden)]
fn dom_save_html_file(owner: &Object, path: &[u8]) -> Throws<OrFalse<usize>> {
    require_path(path)?;
    let document = document_of(owner)?;
    resources::write(path, &written(&document, &document.root)).map(OrFalse)
}

fn html_document(encoding: &Str) -> Rc<Document> {
    let document = modern_document(encoding);
    document.is_html.set(true);
    document.standalone.set(Some(true));
    document
}

#[builtin(hidden)]
fn dom_html_empty(encoding: &Str) -> Throws<Object> {
    known_encoding(Some(encoding), 1)?;
    Ok(wrap(&html_document(encoding).root))
}

fn parse_standard(source: &[u8], options: Options, encoding: Option<&Str>) -> Throws<Rc<Document>> {
    if options.has(!(LIBXML_NOERROR | LIBXML_COMPACT | LIBXML_HTML_NOIMPLIED | HTML_NO_DEFAULT_NS)) {
        let allowed = "LIBXML_NOERROR, LIBXML_COMPACT, LIBXML_HTML_NOIMPLIED, Dom\\HTML_NO_DEFAULT_NS";
        return Err(argument_error(2, format_args!("contains invalid flags (allowed flags: {allowed})")));
    }
    known_encoding(encoding, 3)?;
    let declared = || Encoding::of_browsers(&declared_encoding(&source[..source.len().min(PRESCANNED_BYTES)])?);
    let (encoding, mark) = match encoding.and_then(|name| Encoding::of_browsers(name)) {
        Some(encoding) => (encoding, 0),
        None => Encoding::of_signature(source)
            .unwrap_or_else(|| (declared().filter(|it| !it.is_utf16()).unwrap_or(Encoding::Utf8), 0)),
    };
    let document = html_document(&encoding.name().into());
    standard_parser::parse_document(&encoding.decode_leniently(&source[mark..]), &document)?;
    if options.has(LIBXML_HTML_NOIMPLIED) {
        remove_implied(&document, source);
    }
    if options.has(HTML_NO_DEFAULT_NS) {
        for element in document.root.descendants().filter(crate::objects::is_html_element) {
            element.set_namespace(None);
        }
    }
    Ok(document)
}

/// Puts their children in the place of the `html`, `head` and `body` that have no tag in the source.
fn remove_implied(document: &Document, source: &[u8]) {
    let source = source.to_ascii_lowercase();
    for element in [members::head(document), members::body(document), document.element()].into_iter().flatten() {
        let tag = [b"<", &element.name()[..]].concat();
        let ends_name = |start: usize| source.get(start + tag.len()).is_none_or(|byte| !byte.is_ascii_alphanumeric());
        if let Some(parent) = element.parent()
            && !memchr::memmem::find_iter(&source, &tag).any(ends_name)
        {
            for child in element.children() {
                parent.insert(&child, Some(&element));
            }
            element.detach();
        }
    }
}

#[builtin(hidden)]
fn dom_html_from_string(source: &[u8], options: i64, encoding: Option<&Str>) -> Throws<Object> {
    Ok(wrap(&parse_standard(source, Options(options), encoding)?.root))
}

#[builtin(hidden)]
fn dom_html_from_file(path: &Str, options: i64, encoding: Option<&Str>) -> Throws<Object> {
    let document = parse_standard(&read_or_throw(path)?, Options(options), encoding)?;
    document.url.replace(Some(uri::of_path(path)));
    Ok(wrap(&document.root))
}

#[builtin(hidden)]
fn dom_create_html_document(_implementation: &Object, title: Option<&Str>) -> Throws<Object> {
    let document = parse_standard(b"<!DOCTYPE html>", Options::default(), None)?;
    if let Some((head, title)) = members::head(&document).zip(title) {
        let element = head.create(Kind::Element, "title".into(), Str::default());
        element.set_namespace(head.namespace());
        element.append(&element.create_text(title.clone()));
        head.append(&element);
    }
    Ok(wrap(&document.root))
}
