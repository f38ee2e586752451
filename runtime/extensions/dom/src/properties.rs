//! The properties of nodes.

use sengi_core::error::{E_DEPRECATED, report, value_error};
use sengi_core::{Class, Object, Str, Throws, Value, builtin};
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::names::{self, XML_NAMESPACE};
use sengi_ext_libxml::options::*;
use sengi_ext_libxml::tree::{Document, Kind, Namespace, Node};

use crate::faults::Fault;
use crate::html::members;
use crate::lists::{self, Source};
use crate::objects::{held, is_html_element, is_in_html5, is_modern, value_of};

const HTML_DOCUMENT_TYPE: i64 = 13;

fn unless_empty(text: Str) -> Value {
    Some(text).filter(|text| !text.is_empty()).into()
}

fn node_name(node: &Node) -> Str {
    match node.kind() {
        Kind::Element if is_html_element(node) && is_in_html5(node) => {
            node.qualified_name().to_ascii_uppercase().into()
        }
        Kind::Text => "#text".into(),
        Kind::Cdata => "#cdata-section".into(),
        Kind::Comment => "#comment".into(),
        Kind::Document => "#document".into(),
        Kind::Fragment => "#document-fragment".into(),
        Kind::Namespace => Namespace::new(node.name(), "").attribute_name(),
        _ => node.qualified_name(),
    }
}

fn whole_text(node: &Node) -> Vec<u8> {
    let first = node.preceding_siblings().take_while(Node::is_text).last().unwrap_or_else(|| node.clone());
    let run = std::iter::successors(Some(first), Node::next_sibling).take_while(Node::is_text);
    run.flat_map(|text| text.value().to_vec()).collect()
}

/// The child of a reference is the entity.
pub fn referenced_entity(node: &Node) -> Option<Node> {
    if node.kind() != Kind::EntityReference {
        return None;
    }
    Some(node.document()?.entity(&node.name())?.node.clone())
}

pub fn neighbour(node: &Node, step: isize) -> Option<Node> {
    if node.kind() != Kind::Attribute {
        return if step > 0 { node.next_sibling() } else { node.previous_sibling() };
    }
    let element = node.parent()?;
    element.attribute_at(element.attributes().position(|it| it == *node)?.checked_add_signed(step)?)
}

#[builtin(hidden)]
fn dom_node_read(object: &Object, name: &[u8]) -> Throws<Value> {
    if matches!(name, b"actualEncoding" | b"config") {
        let class = if object.is_a("DOMEntity") { "DOMEntity" } else { "DOMDocument" };
        report(E_DEPRECATED, format_args!("Property {class}::${} is deprecated", Str::from(name)))?;
    }
    read(object, &*held(object).ok_or_else(|| Fault::InvalidState.throw())?, name)
}

pub fn read(object: &Object, node: &Node, name: &[u8]) -> Throws<Value> {
    let kind = node.kind();
    let declaration = || node.declaration().unwrap_or_default();
    let identifier = |id: Option<Str>| if kind == Kind::Entity { id.into() } else { id.unwrap_or_default().into() };
    let has_data =
        node.is_text() || matches!(kind, Kind::Attribute | Kind::Comment | Kind::Instruction | Kind::Namespace);
    Ok(match name {
        b"nodeName" | b"tagName" | b"target" => node_name(node).into(),
        b"name" => if is_modern(node) { node.qualified_name() } else { node.name() }.into(),
        b"nodeValue" if kind == Kind::Instruction && node.value().is_empty() && !is_modern(node) => Value::NULL,
        b"nodeValue" if has_data || (kind == Kind::Element && !is_modern(node)) => node.text().into(),
        b"textContent" if is_modern(node) && !has_data && !matches!(kind, Kind::Element | Kind::Fragment) => {
            Value::NULL
        }
        b"textContent" | b"data" | b"value" | b"substitutedNodeValue" => node.text().into(),
        b"nodeType" if kind == Kind::Document && node.document().is_some_and(|it| it.is_html.get()) => {
            HTML_DOCUMENT_TYPE.into()
        }
        b"nodeType" => (kind as i64).into(),
        b"parentNode" if kind == Kind::Entity => value_of(node.document().and_then(|document| document.doctype())),
        b"parentNode" | b"ownerElement" => value_of(node.parent()),
        b"parentElement" => value_of(node.parent().filter(Node::is_element)),
        b"childNodes" => lists::live(object, node, Source::Children).into(),
        b"children" => lists::live(object, node, Source::Elements).into(),
        b"attributes" if kind == Kind::Element => lists::live(object, node, Source::Attributes).into(),
        b"entities" => lists::live(object, node, Source::Declared(Kind::Entity)).into(),
        b"notations" => lists::live(object, node, Source::Declared(Kind::Notation)).into(),
        b"firstChild" => value_of(node.first_child().or_else(|| referenced_entity(node))),
        b"lastChild" => value_of(node.last_child().or_else(|| referenced_entity(node))),
        b"previousSibling" => value_of(neighbour(node, -1)),
        b"nextSibling" => value_of(neighbour(node, 1)),
        b"firstElementChild" | b"documentElement" => value_of(node.elements().next()),
        b"lastElementChild" => {
            value_of(std::iter::successors(node.last_child(), Node::previous_sibling).find(Node::is_element))
        }
        b"childElementCount" => node.elements().count().into(),
        b"previousElementSibling" => value_of(node.preceding_siblings().find(Node::is_element)),
        b"nextElementSibling" => value_of(node.following_siblings().find(Node::is_element)),
        b"isConnected" => (node.top().kind() == Kind::Document || kind == Kind::Entity).into(),
        b"ownerDocument" if kind != Kind::Document => value_of(node.document().map(|document| document.root.clone())),
        b"namespaceURI" if kind == Kind::Namespace => node.value().into(),
        b"namespaceURI" => unless_empty(node.uri()),
        b"prefix" if kind == Kind::Namespace => node.name().into(),
        b"prefix" if is_modern(node) => unless_empty(node.prefix()),
        b"prefix" => node.prefix().into(),
        b"localName" if kind == Kind::Namespace && node.is_named("") => "xmlns".into(),
        b"localName" if matches!(kind, Kind::Element | Kind::Attribute | Kind::Namespace) => node.name().into(),
        b"baseURI" => node.base_uri().or_else(|| is_modern(node).then(|| "about:blank".into())).into(),
        b"length" => names::character_count(&node.value()).into(),
        b"wholeText" => whole_text(node).into(),
        b"specified" => true.into(),
        b"className" => node.attribute("class").unwrap_or_default().into(),
        b"id" => node.attribute("id").unwrap_or_default().into(),
        b"classList" => crate::tokens::of(node).into(),
        b"innerHTML" => members::markup(node.template().as_ref().unwrap_or(node).children()).into(),
        b"outerHTML" => members::markup([node.clone()]).into(),
        b"publicId" => identifier(declaration().public_id.clone()),
        b"systemId" => identifier(declaration().system_id.clone()),
        b"notationName" => declaration().notation.clone().into(),
        b"internalSubset" => declaration().dtd.as_ref().map_or(Value::NULL, |dtd| unless_empty(dtd.markup[..].into())),
        _ if kind == Kind::Document => node.document().map_or(Value::NULL, |it| read_document(&it, name)),
        _ => Value::NULL,
    })
}

/// The option of the parser that a property of documents stands for.
fn parser_option(name: &[u8]) -> Option<i64> {
    Some(match name {
        b"validateOnParse" => LIBXML_DTDVALID,
        b"resolveExternals" => LIBXML_DTDATTR,
        b"recover" => LIBXML_RECOVER,
        b"substituteEntities" => LIBXML_NOENT,
        _ => return None,
    })
}

fn read_document(document: &Document, name: &[u8]) -> Value {
    let is_modern = document.is_modern.get();
    let settings = document.settings.borrow().clone();
    match name {
        b"doctype" => value_of(document.doctype()),
        b"implementation" => Class::builtin(if is_modern { "Dom\\Implementation" } else { "DOMImplementation" })
            .instantiate_builtin()
            .into(),
        b"encoding" | b"actualEncoding" | b"xmlEncoding" | b"characterSet" | b"charset" | b"inputEncoding" => {
            document.encoding.borrow().clone().or_else(|| is_modern.then(|| "UTF-8".into())).into()
        }
        b"standalone" | b"xmlStandalone" => (document.standalone.get() == Some(true)).into(),
        b"version" | b"xmlVersion" => document.version.borrow().clone().into(),
        b"documentURI" | b"URL" => {
            document.url.borrow().clone().or_else(|| is_modern.then(|| "about:blank".into())).into()
        }
        b"strictErrorChecking" => (!settings.is_lenient).into(),
        b"formatOutput" => settings.formats_output.into(),
        b"preserveWhiteSpace" => (!settings.parsing.has(LIBXML_NOBLANKS)).into(),
        b"body" => value_of(members::body(document)),
        b"head" => value_of(members::head(document)),
        b"title" => members::title(document).into(),
        _ => parser_option(name).map(|option| settings.parsing.has(option)).into(),
    }
}

#[builtin(hidden)]
fn dom_node_write(object: &Object, name: &[u8], value: &Value) -> Throws<()> {
    let node = held(object).ok_or_else(|| Fault::InvalidState.throw())?;
    let text = value.as_str().cloned().unwrap_or_default();
    match name {
        b"nodeValue" | b"value" if !is_modern(&node) && node.kind() != Kind::Fragment => node.set_markup_text(&text),
        b"nodeValue" if matches!(node.kind(), Kind::Element | Kind::Fragment) => {}
        b"substitutedNodeValue" => node.set_markup_text(&text),
        b"textContent" if node.is_element() && !is_modern(&node) => {
            node.remove_children();
            node.append(&node.create_text(text));
        }
        b"nodeValue" | b"value" | b"textContent" | b"data" => node.set_text(text),
        b"className" => _ = node.set_attribute(None, &"class".into(), text),
        b"id" => _ = node.set_attribute(None, &"id".into(), text).set_id(true),
        b"prefix" => set_prefix(&node, text)?,
        b"innerHTML" => members::set_inner_markup(&node, &text)?,
        b"outerHTML" => members::set_outer_markup(&node, &text)?,
        _ => return node.document().map_or(Ok(()), |document| write_document(&document, name, value)),
    }
    Ok(())
}

fn set_prefix(node: &Node, prefix: Str) -> Throws<()> {
    let Some(old) = node.namespace().filter(|old| old.prefix != prefix) else { return Ok(()) };
    let Some(holder) = node.lineage().find(Node::is_element).or_else(|| node.document()?.element()) else {
        return Ok(());
    };
    let is_reserved = (prefix == *"xml" && old.uri != *XML_NAMESPACE) || (prefix == *"xmlns" && !node.is_element());
    let namespace = Namespace::new(prefix, &old.uri);
    if is_reserved || !(holder.declarations().contains(&namespace) || holder.declare(&namespace)) {
        return Fault::Namespace.raise(node).map(drop);
    }
    node.set_namespace(Some(namespace));
    Ok(())
}

fn write_document(document: &Document, name: &[u8], value: &Value) -> Throws<()> {
    let (text, is_set) = (value.as_str().cloned(), value.is_truthy());
    let parsing = document.settings.borrow().parsing;
    match name {
        b"encoding" | b"characterSet" | b"charset" | b"inputEncoding" => {
            let known = text.filter(|name| Encoding::named(name).is_some());
            document.encoding.replace(Some(known.ok_or_else(|| value_error("Invalid document encoding"))?));
        }
        b"standalone" | b"xmlStandalone" => document.standalone.set(Some(is_set)),
        b"xmlVersion" if document.is_modern.get() && !matches!(text.as_deref(), Some(b"1.0" | b"1.1")) => {
            return Err(value_error("Invalid XML version"));
        }
        b"version" | b"xmlVersion" => _ = document.version.replace(Some(text.unwrap_or_default())),
        b"documentURI" | b"URL" => _ = document.url.replace(Some(text.unwrap_or_default())),
        b"strictErrorChecking" => document.settings.borrow_mut().is_lenient = !is_set,
        b"formatOutput" => document.settings.borrow_mut().formats_output = is_set,
        b"preserveWhiteSpace" => document.settings.borrow_mut().parsing = parsing.with(LIBXML_NOBLANKS, !is_set),
        b"body" => members::set_body(document, value.as_object().and_then(held))?,
        b"title" => members::set_title(document, text.unwrap_or_default()),
        _ => document.settings.borrow_mut().parsing = parsing.with(parser_option(name).unwrap_or(0), is_set),
    }
    Ok(())
}
