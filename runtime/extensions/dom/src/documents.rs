//! Loading, saving and validating XML documents.

use std::rc::Rc;

use sengi_core::error::{argument_error, throw_new, warning};
use sengi_core::{Object, OrFalse, Str, Throws, Value, builtin};
use sengi_ext_libxml::builder::{self, Builder, Wording};
use sengi_ext_libxml::diagnostics::{Diagnostic, Level};
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::options::*;
use sengi_ext_libxml::parser::Parser;
use sengi_ext_libxml::serialize::{self, Style};
use sengi_ext_libxml::tree::{Document, Kind};
use sengi_ext_libxml::validation::relax_ng::Grammar;
use sengi_ext_libxml::validation::schema::Schema;
use sengi_ext_libxml::validation::{Source, dtd};
use sengi_ext_libxml::{resources, uri};

use crate::faults::Fault;
use crate::objects::{attach, document_of, held, optional_node, wrap};

const MAX_PATH_LENGTH: usize = 4096;

pub fn require_text(text: &[u8]) -> Throws<()> {
    if text.is_empty() { Err(argument_error(1, "must not be empty")) } else { Ok(()) }
}

pub fn require_path(path: &[u8]) -> Throws<()> {
    if path.contains(&0) { Err(argument_error(1, "must not contain any null bytes")) } else { require_text(path) }
}

#[builtin(hidden)]
fn dom_construct_document(object: &Object, version: &Str, encoding: &Str) {
    let document = Document::new();
    document.version.replace(Some(version.clone()));
    document.encoding.replace(Some(encoding.clone()).filter(|name| !name.is_empty()));
    attach(object, &document.root);
}

/// Makes the object stand for a newly loaded document, which keeps the settings of the old one.
pub fn replace_document(object: &Object, document: &Document) {
    if let Some(old) = held(object).and_then(|root| root.document()) {
        document.settings.replace(old.settings.borrow().clone());
    }
    attach(object, &document.root);
}

fn parse(
    source: &[u8],
    url: Option<Str>,
    options: Options,
    encoding: Option<Encoding>,
    document: Rc<Document>,
) -> Throws<Option<Rc<Document>>> {
    let mut parser = Parser::new(options, url);
    parser.directory = uri::working_directory();
    parser.forced_encoding = encoding;
    Builder::new(parser, document).build(source, Wording::Brief)
}

fn load_into(object: &Object, source: &[u8], url: Option<Str>, options: i64) -> Throws<bool> {
    let own = held(object).and_then(|root| root.document()).map_or(0, |document| document.settings.borrow().parsing.0);
    let document = parse(source, url, Options(options | own), None, Document::new())?;
    Ok(document.inspect(|document| replace_document(object, document)).is_some())
}

#[builtin(hidden)]
fn dom_load_xml(object: &Object, source: &[u8], options: i64) -> Throws<bool> {
    require_text(source)?;
    load_into(object, source, None, options)
}

#[builtin(hidden)]
fn dom_load(object: &Object, path: &Str, options: i64) -> Throws<bool> {
    require_path(path)?;
    let url = if memchr::memmem::find(path, b"%00").is_some() { path.clone() } else { uri::of_path(path) };
    let request = resources::Request { options: Options(options), ..Default::default() };
    let Some(source) = resources::load(&url, request)? else { return Ok(false) };
    load_into(object, &source, Some(url), options)
}

pub fn known_encoding(name: Option<&Str>, argument: usize) -> Throws<Option<Encoding>> {
    name.map(|name| Encoding::named(name).ok_or_else(|| argument_error(argument, "must be a valid document encoding")))
        .transpose()
}

pub fn modern_document(encoding: &Str) -> Rc<Document> {
    let document = Document::new();
    document.is_modern.set(true);
    document.encoding.replace(Some(encoding.clone()));
    document
}

#[builtin(hidden)]
fn dom_xml_empty(version: &Str, encoding: &Str) -> Throws<Object> {
    known_encoding(Some(encoding), 2)?;
    let document = modern_document(encoding);
    document.version.replace(Some(version.clone()));
    Ok(wrap(&document.root))
}

fn parse_modern(source: &[u8], url: Option<Str>, options: i64, encoding: Option<&Str>) -> Throws<Object> {
    let parsed = parse(source, url, Options(options), known_encoding(encoding, 3)?, modern_document(&Str::default()))?;
    let document = parsed.ok_or_else(|| Fault::Syntax.saying("XML fragment is not well-formed"))?;
    let declared = document.encoding.take();
    document.encoding.replace(encoding.cloned().or(declared).or_else(|| Some("UTF-8".into())));
    Ok(wrap(&document.root))
}

#[builtin(hidden)]
fn dom_xml_from_string(source: &[u8], options: i64, encoding: Option<&Str>) -> Throws<Object> {
    require_text(source)?;
    parse_modern(source, None, options, encoding)
}

pub fn read_or_throw(path: &Str) -> Throws<Str> {
    require_path(path)?;
    resources::read_quietly(path)?.ok_or_else(|| throw_new("Exception", format_args!("Cannot open file '{path}'")))
}

#[builtin(hidden)]
fn dom_xml_from_file(path: &Str, options: i64, encoding: Option<&Str>) -> Throws<Object> {
    parse_modern(&read_or_throw(path)?, Some(uri::of_path(path)), options, encoding)
}

fn style(document: &Document, options: i64) -> Style {
    Style {
        indents: document.settings.borrow().formats_output,
        expands_empty_tags: options & LIBXML_NOEMPTYTAG != 0,
        omits_declaration: options & LIBXML_NOXMLDECL != 0,
    }
}

fn serialized(document: &Document, options: i64) -> Throws<Option<Vec<u8>>> {
    let encoding = document.encoding.borrow().clone();
    if encoding.is_some_and(|name| Encoding::named(&name).is_none()) {
        return warning("Could not save document").map(|()| None);
    }
    Ok(Some(serialize::document(document, style(document, options))))
}

#[builtin(hidden)]
fn dom_save_xml(owner: &Object, node: Option<&Object>, options: i64) -> Throws<Value> {
    let document = document_of(owner)?;
    match optional_node(node)? {
        Some(node) if !node.shares_document_with(&document.root) => Fault::WrongDocument.raise(&document.root),
        Some(node) if node.kind() != Kind::Document => Ok(serialize::node(&node, style(&document, options)).into()),
        _ => Ok(OrFalse(serialized(&document, options)?).into()),
    }
}

#[builtin(hidden)]
fn dom_save(owner: &Object, path: &[u8], options: i64) -> Throws<OrFalse<usize>> {
    require_path(path)?;
    let document = document_of(owner)?;
    serialized(&document, options)?.map_or(Ok(None), |bytes| resources::write(path, &bytes)).map(OrFalse)
}

fn verdict(faults: &[Diagnostic]) -> Throws<bool> {
    faults.iter().try_for_each(Diagnostic::report).map(|()| faults.is_empty())
}

#[builtin(hidden)]
fn dom_validate(owner: &Object) -> Throws<bool> {
    let document = document_of(owner)?;
    let Some(doctype) = document.doctype() else {
        return verdict(&[Diagnostic::new(Level::Error, 522, "no DTD found!")]);
    };
    let declaration = doctype.declaration().unwrap_or_default();
    let mut rules = declaration.dtd.clone().unwrap_or_default();
    if let Some(id) = declaration.system_id.as_ref()
        && !rules.has_external_subset
    {
        let mut parser = Parser::new(Options(LIBXML_DTDLOAD), document.url.borrow().clone());
        rules = parser.complete_dtd(&declaration)?;
        builder::report(parser.complaints, Options::default(), Wording::Brief)?;
        if !rules.has_external_subset || parser.failure.is_some() {
            return verdict(&[Diagnostic::new(
                Level::Error,
                517,
                format_args!("Could not load the external subset \"{id}\""),
            )]);
        }
    }
    verdict(&dtd::validate(&document, &rules))
}

fn validate_by_schema(owner: &Object, source: Source, flags: i64) -> Throws<bool> {
    let document = document_of(owner)?;
    let Some(schema) = Schema::load(source)? else { return warning("Invalid Schema").map(|()| false) };
    verdict(&schema.validate(document.element(), flags & LIBXML_SCHEMA_CREATE != 0))
}

#[builtin(hidden)]
fn dom_schema_validate(owner: &Object, path: &Str, flags: i64) -> Throws<bool> {
    require_path(path)?;
    if path.len() > MAX_PATH_LENGTH {
        return warning("Invalid Schema file source").map(|()| false);
    }
    validate_by_schema(owner, Source::File(&uri::of_path(path)), flags)
}

#[builtin(hidden)]
fn dom_schema_validate_source(owner: &Object, text: &Str, flags: i64) -> Throws<bool> {
    require_text(text)?;
    validate_by_schema(owner, Source::Text(text), flags)
}

fn validate_by_grammar(owner: &Object, source: Source) -> Throws<bool> {
    let document = document_of(owner)?;
    let Some(grammar) = Grammar::load(source)? else { return warning("Invalid RelaxNG").map(|()| false) };
    verdict(&grammar.validate(document.element()))
}

#[builtin(hidden)]
fn dom_relax_ng_validate(owner: &Object, path: &Str) -> Throws<bool> {
    require_path(path)?;
    if path.len() > MAX_PATH_LENGTH {
        return warning("Invalid RelaxNG file source").map(|()| false);
    }
    validate_by_grammar(owner, Source::File(&uri::of_path(path)))
}

#[builtin(hidden)]
fn dom_relax_ng_validate_source(owner: &Object, text: &Str) -> Throws<bool> {
    require_text(text)?;
    validate_by_grammar(owner, Source::Text(text))
}
