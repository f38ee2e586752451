//! Making nodes: by `new`, through a document, or as copies.

use std::rc::Rc;

use sengi_core::error::{argument_error, warning};
use sengi_core::{Object, Str, Throws, Value, builtin};
use sengi_ext_libxml::builder::turn_declarations_into_attributes;
use sengi_ext_libxml::dtd::Declaration;
use sengi_ext_libxml::names::{self, XHTML_NAMESPACE, XML_NAMESPACE, XMLNS_NAMESPACE};
use sengi_ext_libxml::tree::{Document, Held, Kind, Namespace, Node};

use crate::faults::Fault;
use crate::objects::{attach, is_in_html5, is_modern, node_of, optional_node, wrap};

/// HTML documents have their names in lower case.
pub fn folded(node: &Node, name: &Str) -> Str {
    if is_in_html5(node) { name.lowercase() } else { name.clone() }
}

/// The namespace and the local name.
pub fn qualify(uri: Option<&Str>, name: &Str, is_modern: bool) -> Result<(Option<Namespace>, Str), Fault> {
    if !names::is_qualified_name(name) {
        return Err(if is_modern { Fault::InvalidCharacter } else { Fault::Namespace });
    }
    let (prefix, local) = names::split(name);
    let uri = uri.cloned().unwrap_or_default();
    let is_xmlns = prefix.unwrap_or(local) == b"xmlns";
    let misuses_xmlns = is_xmlns != (uri == *XMLNS_NAMESPACE) && (is_modern || prefix.is_some());
    if (prefix.is_some() && uri.is_empty()) || (prefix == Some(b"xml") && uri != *XML_NAMESPACE) || misuses_xmlns {
        return Err(Fault::Namespace);
    }
    Ok(((!uri.is_empty()).then(|| Namespace::new(prefix.unwrap_or_default(), uri)), local.into()))
}

fn element(document: Option<&Rc<Document>>, uri: Option<&Str>, name: &Str, content: &Str) -> Result<Node, Fault> {
    let is_modern = document.is_some_and(|document| document.is_modern.get());
    let (namespace, local) = qualify(uri, name, is_modern)?;
    let element = Node::new(Kind::Element, local, Str::default(), document);
    if let Some(namespace) = namespace.as_ref()
        && !is_modern
    {
        element.declare(namespace);
    }
    element.set_namespace(namespace);
    element.set_markup_text(content);
    Ok(element)
}

#[builtin(hidden)]
fn dom_construct(object: &Object, node_type: i64, name: &Str, value: &Str) -> Throws<()> {
    let named = [Kind::Attribute, Kind::EntityReference, Kind::Instruction];
    let kinds = named.into_iter().chain([Kind::Text, Kind::Cdata, Kind::Comment]);
    let kind = kinds.into_iter().find(|&kind| kind as i64 == node_type).unwrap_or(Kind::Fragment);
    if named.contains(&kind) && !names::is_name(name) {
        return Err(Fault::InvalidCharacter.throw());
    }
    attach(object, &Node::new(kind, name.clone(), value.clone(), None));
    Ok(())
}

#[builtin(hidden)]
fn dom_construct_element(object: &Object, name: &Str, value: Option<&Str>, uri: &Str) -> Throws<()> {
    if !names::is_name(name) {
        return Err(Fault::InvalidCharacter.throw());
    }
    attach(object, &element(None, Some(uri), name, &value.cloned().unwrap_or_default()).map_err(Fault::throw)?);
    Ok(())
}

fn create(owner: &Object, kind: Kind, name: Option<&Str>, value: &Str) -> Throws<Value> {
    let root = node_of(owner)?;
    if name.is_some_and(|name| !names::is_name(name)) {
        return Fault::InvalidCharacter.raise(&root);
    }
    Ok(wrap(&root.create(kind, name.cloned().unwrap_or_default(), value.clone())).into())
}

#[builtin(hidden)]
fn dom_create_element(owner: &Object, name: &Str, content: &Str) -> Throws<Value> {
    let root = node_of(owner)?;
    if !names::is_name(name) {
        return Fault::InvalidCharacter.raise(&root);
    }
    let element = root.create(Kind::Element, folded(&root, name), Str::default());
    element.set_namespace(is_in_html5(&root).then(|| Namespace::new("", XHTML_NAMESPACE)));
    element.set_markup_text(content);
    Ok(wrap(&element).into())
}

#[builtin(hidden)]
fn dom_create_element_ns(owner: &Object, uri: Option<&Str>, name: &Str, content: &Str) -> Throws<Value> {
    let root = node_of(owner)?;
    element(root.document().as_ref(), uri, name, content)
        .map_or_else(|fault| fault.raise(&root), |it| Ok(wrap(&it).into()))
}

#[builtin(hidden)]
fn dom_create_attribute(owner: &Object, name: &Str) -> Throws<Value> {
    create(owner, Kind::Attribute, Some(&folded(&*node_of(owner)?, name)), &Str::default())
}

#[builtin(hidden)]
fn dom_create_attribute_ns(owner: &Object, uri: Option<&Str>, name: &Str) -> Throws<Value> {
    let root = node_of(owner)?;
    let top = if is_modern(&root) { None } else { root.elements().next() };
    if top.is_none() && !is_modern(&root) {
        return warning("Document Missing Root Element").map(|()| Value::FALSE);
    }
    let (namespace, local) = match qualify(uri, name, is_modern(&root)) {
        Ok(parts) => parts,
        Err(fault) => return fault.raise(&root),
    };
    let attribute = root.create(Kind::Attribute, local, Str::default());
    attribute.set_namespace(
        namespace.map(|wanted| top.map_or(wanted.clone(), |top| crate::attributes::bind(&top, &wanted))),
    );
    Ok(wrap(&attribute).into())
}

#[builtin(hidden)]
fn dom_create_text_node(owner: &Object, text: &Str) -> Throws<Value> {
    create(owner, Kind::Text, None, text)
}

#[builtin(hidden)]
fn dom_create_comment(owner: &Object, text: &Str) -> Throws<Value> {
    create(owner, Kind::Comment, None, text)
}

#[builtin(hidden)]
fn dom_create_cdata_section(owner: &Object, text: &Str) -> Throws<Value> {
    let root = node_of(owner)?;
    if is_in_html5(&root) {
        return Err(Fault::NotSupported.saying("This operation is not supported for HTML documents"));
    }
    if is_modern(&root) && memchr::memmem::find(text, b"]]>").is_some() {
        return Err(Fault::InvalidCharacter.saying("Invalid character sequence \"]]>\" in CDATA section"));
    }
    create(owner, Kind::Cdata, None, text)
}

#[builtin(hidden)]
fn dom_create_processing_instruction(owner: &Object, target: &Str, data: &Str) -> Throws<Value> {
    if is_modern(&*node_of(owner)?) && memchr::memmem::find(data, b"?>").is_some() {
        return Err(Fault::InvalidCharacter.saying("Invalid character sequence \"?>\" in processing instruction"));
    }
    create(owner, Kind::Instruction, Some(target), data)
}

#[builtin(hidden)]
fn dom_create_entity_reference(owner: &Object, name: &Str) -> Throws<Value> {
    create(owner, Kind::EntityReference, Some(name), &Str::default())
}

#[builtin(hidden)]
fn dom_create_document_fragment(owner: &Object) -> Throws<Value> {
    create(owner, Kind::Fragment, None, &Str::default())
}

fn copy_for(node: &Node, is_deep: bool, document: Option<&Rc<Document>>) -> Node {
    let copy = if is_deep { node.copy_tree(document) } else { node.copy(document) };
    if !is_modern(&copy) {
        copy.declare_missing();
    }
    copy
}

pub fn clone(node: &Node, is_deep: bool) -> Held {
    match node.document() {
        Some(document) if node.kind() == Kind::Document => {
            if is_deep { document.copy() } else { document.empty_copy() }.root.hold()
        }
        document => copy_for(node, is_deep, document.as_ref()).hold(),
    }
}

#[builtin(hidden)]
fn dom_clone_node(node: &Object, is_deep: bool) -> Throws<Object> {
    Ok(wrap(&clone(&*node_of(node)?, is_deep)))
}

#[builtin(hidden)]
fn dom_import_node(owner: &Object, imported: &Object, is_deep: bool) -> Throws<Value> {
    let (root, node) = (node_of(owner)?, node_of(imported)?);
    if node.kind() == Kind::Document {
        return if is_modern(&root) {
            Err(Fault::NotSupported.throw())
        } else {
            warning("Cannot import: Node Type Not Supported").map(|()| Value::FALSE)
        };
    }
    if node.shares_document_with(&root) && !is_modern(&root) {
        return Ok(imported.into());
    }
    let copy = copy_for(&node, is_deep, root.document().as_ref());
    if is_modern(&root) {
        for element in copy.subtree() {
            turn_declarations_into_attributes(&element);
        }
    } else if copy.kind() == Kind::Attribute
        && let Some((wanted, top)) = copy.namespace().zip(root.elements().next())
    {
        copy.set_namespace(Some(crate::attributes::bind(&top, &wanted)));
    }
    Ok(wrap(&copy).into())
}

/// Takes the node out of its tree, into the document of `host`.
pub fn adopt(node: &Node, host: &Node) {
    node.detach();
    node.move_to(host.document().as_ref());
    if !is_modern(node) {
        node.declare_missing();
    }
}

#[builtin(hidden)]
fn dom_adopt_node(owner: &Object, adopted: &Object) -> Throws<Value> {
    let (root, node) = (node_of(owner)?, node_of(adopted)?);
    if matches!(node.kind(), Kind::Document | Kind::Doctype | Kind::Entity | Kind::Notation) {
        return Fault::NotSupported.raise(&root);
    }
    adopt(&node, &root);
    Ok(adopted.into())
}

#[builtin(hidden)]
fn dom_rename(node: &Object, uri: Option<&Str>, name: &Str) -> Throws<()> {
    let node = node_of(node)?;
    let (namespace, local) = qualify(uri, name, true).map_err(Fault::throw)?;
    let uri = uri.cloned().unwrap_or_default();
    let refuse = |message| Err(sengi_core::error::throw_with_code("DOMException", message, 13));
    if node.is_element() && node.is_in(XHTML_NAMESPACE.as_bytes()) != (uri == *XHTML_NAMESPACE) {
        return refuse("It is not possible to move an element into or out of the HTML namespace");
    }
    let owner = if node.is_element() { None } else { node.parent() };
    let rival = owner.and_then(|owner| owner.attribute_in(&uri, &local));
    if rival.is_some_and(|rival| rival != *node) {
        return refuse("An attribute with the given name in the given namespace already exists");
    }
    node.set_namespace(namespace);
    node.set_name(local);
    Ok(())
}

#[builtin(hidden)]
fn dom_has_feature(feature: &Str, version: &[u8]) -> bool {
    matches!((&feature.lowercase()[..], version), (b"xml", b"1.0" | b"2.0" | b"") | (b"core", b"1.0"))
}

fn document_for(implementation: &Object) -> Rc<Document> {
    let document = Document::new();
    if implementation.is_a("Dom\\Implementation") {
        document.is_modern.set(true);
        document.encoding.replace(Some("UTF-8".into()));
    }
    document
}

#[builtin(hidden)]
fn dom_create_document_type(implementation: &Object, name: &Str, public_id: &Str, system_id: &Str) -> Throws<Value> {
    let home = Some(document_for(implementation)).filter(|document| document.is_modern.get());
    if home.is_some() && !names::is_qualified_name(name) {
        return Err(Fault::Namespace.throw());
    }
    if name.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    if memchr::memmem::find(name, b"%00").is_some() {
        return warning("URI must not contain percent-encoded NUL bytes").map(|()| Value::FALSE);
    }
    let [public_id, system_id] = [public_id, system_id].map(|id| Some(id.clone()).filter(|id| !id.is_empty()));
    let doctype = Node::new(Kind::Doctype, name.clone(), Str::default(), home.as_ref());
    doctype.set_declaration(Declaration { public_id, system_id, ..Declaration::default() });
    Ok(wrap(&doctype).into())
}

#[builtin(hidden)]
fn dom_create_document(
    implementation: &Object,
    uri: Option<&Str>,
    name: &Str,
    doctype: Option<&Object>,
) -> Throws<Object> {
    let (document, doctype) = (document_for(implementation), optional_node(doctype)?);
    if doctype.as_ref().is_some_and(|doctype| doctype.document().is_some() && !is_modern(doctype)) {
        return Err(Fault::WrongDocument.throw());
    }
    let is_bare = uri.is_none_or(|uri| uri.is_empty()) && !document.is_modern.get();
    let name = &if is_bare { names::split(name).1.into() } else { name.clone() };
    let top = (!name.is_empty())
        .then(|| element(Some(&document), uri, name, &Str::default()))
        .transpose()
        .map_err(Fault::throw)?;
    for child in doctype.as_deref().into_iter().chain(&top) {
        document.root.append(child);
    }
    Ok(wrap(&document.root))
}
