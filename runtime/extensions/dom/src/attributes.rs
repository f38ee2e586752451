//! The methods for attributes. In a classic document, namespace declarations pass for attributes here.

use sengi_core::error::{argument_error, value_error};
use sengi_core::{Array, Object, Str, Throws, Value, builtin};
use sengi_ext_libxml::names::{self, XMLNS_NAMESPACE};
use sengi_ext_libxml::tree::{Kind, Namespace, Node};

use crate::creation::{folded, qualify};
use crate::faults::Fault;
use crate::objects::{is_html_element, is_modern, node_of, value_of, wrap};

fn declared_prefix(name: &[u8]) -> Option<&[u8]> {
    if name == b"xmlns" { Some(b"") } else { name.strip_prefix(b"xmlns:") }
}

fn declaration(element: &Node, prefix: &[u8]) -> Option<Node> {
    element.declarations().iter().find(|it| it.prefix[..] == *prefix).map(|it| element.namespace_node(it))
}

fn spelled(element: &Node, name: &Str) -> Str {
    if is_html_element(element) { folded(element, name) } else { name.clone() }
}

pub fn named(element: &Node, name: &Str) -> Option<Node> {
    if is_modern(element) {
        let name = spelled(element, name);
        return element.find_attribute(|attribute| attribute.has_qualified_name(&name));
    }
    match (declared_prefix(name), names::split(name)) {
        (Some(prefix), _) => declaration(element, prefix).or_else(|| element.attribute_in(b"", name)),
        (_, (Some(prefix), local)) if let Some(bound) = element.binding_of_prefix(prefix) => {
            element.attribute_in(&bound.uri, local)
        }
        _ => element.attribute_in(b"", name),
    }
}

fn named_in(element: &Node, uri: Option<&[u8]>, name: &[u8]) -> Option<Node> {
    let declared = || if uri == Some(XMLNS_NAMESPACE.as_bytes()) { declaration(element, name) } else { None };
    element.attribute_in(uri.unwrap_or_default(), name).or_else(declared)
}

/// Gives the attribute that it replaces.
pub fn put(element: &Node, attribute: &Node) -> Option<Node> {
    let old = element.attribute_in(&attribute.uri(), &attribute.name()).filter(|old| old != attribute);
    let index = match &old {
        Some(old) if is_modern(element) => element.attributes().position(|it| it == *old),
        _ => None,
    };
    if let Some(old) = &old {
        old.detach();
    }
    element.insert_attribute(attribute, index.unwrap_or(usize::MAX));
    if attribute.is_id_by_nature() {
        attribute.set_id(true);
    }
    if let Some(wanted) = attribute.namespace()
        && !is_modern(element)
    {
        attribute.set_namespace(Some(bind(element, &wanted)));
    }
    old
}

/// A binding for an attribute of a classic element, which is declared if need be.
pub fn bind(element: &Node, wanted: &Namespace) -> Namespace {
    let bound = element.binding_of_uri(&wanted.uri, Kind::Attribute);
    bound.unwrap_or_else(|| {
        let is_default = element.binding_of_uri(&wanted.uri, Kind::Element).is_some();
        element.declare_afresh(&if is_default { Namespace::new("", &wanted.uri) } else { wanted.clone() })
    })
}

fn remove(element: &Node, attribute: &Node) {
    if attribute.kind() != Kind::Namespace {
        return attribute.detach();
    }
    element.set_declarations(element.declarations().into_iter().filter(|it| it.prefix != attribute.name()).collect());
    element.declare_missing();
}

/// Takes a declaration away, and the namespace from all that used it.
fn eliminate(element: &Node, attribute: &Node) {
    let (removed, kept) = element.declarations().into_iter().partition(|it| it.prefix == attribute.name());
    element.set_declarations(kept);
    let removed: Vec<Namespace> = removed;
    for user in element.subtree().flat_map(|node| node.attributes().chain([node])) {
        if user.namespace().is_some_and(|it| removed.contains(&it) && user.binding_of_prefix(&it.prefix).is_none()) {
            user.set_namespace(None);
        }
    }
}

/// What stands for the value of an attribute that may be missing.
fn text_of(element: &Node, attribute: Option<Node>) -> Option<Str> {
    attribute.map(|attribute| attribute.text()).or_else(|| (!is_modern(element)).then(Str::default))
}

fn default_of(element: &Node, name: &Str) -> Option<Str> {
    element.document()?.dtd()?.attribute(&element.qualified_name(), name)?.default.clone()
}

#[builtin(hidden)]
fn dom_get_attribute(element: &Object, name: &Str) -> Throws<Option<Str>> {
    let element = node_of(element)?;
    let found = named(&element, name);
    let default = if found.is_none() && !is_modern(&element) { default_of(&element, name) } else { None };
    Ok(default.or_else(|| text_of(&element, found)))
}

#[builtin(hidden)]
fn dom_get_attribute_ns(element: &Object, uri: Option<&[u8]>, name: &[u8]) -> Throws<Option<Str>> {
    let element = node_of(element)?;
    Ok(text_of(&element, named_in(&element, uri, name)))
}

#[builtin(hidden)]
fn dom_get_attribute_node(element: &Object, name: &Str) -> Throws<Value> {
    let element = node_of(element)?;
    Ok(match named(&element, name) {
        None if !is_modern(&element) => Value::FALSE,
        found => value_of(found),
    })
}

#[builtin(hidden)]
fn dom_get_attribute_node_ns(element: &Object, uri: Option<&[u8]>, name: &[u8]) -> Throws<Value> {
    Ok(value_of(named_in(&*node_of(element)?, uri, name)))
}

#[builtin(hidden)]
fn dom_get_attribute_names(element: &Object) -> Throws<Array> {
    let element = node_of(element)?;
    let mut all = Array::new();
    for name in element
        .declarations()
        .iter()
        .map(Namespace::attribute_name)
        .chain(element.attributes().map(|it| it.qualified_name()))
    {
        all.push(name);
    }
    Ok(all)
}

#[builtin(hidden)]
fn dom_has_attributes(node: &Object) -> Throws<bool> {
    Ok(node_of(node)?.attribute_count() > 0)
}

#[builtin(hidden)]
fn dom_has_attribute(element: &Object, name: &Str) -> Throws<bool> {
    let element = node_of(element)?;
    Ok(named(&element, name).is_some() || (!is_modern(&element) && default_of(&element, name).is_some()))
}

#[builtin(hidden)]
fn dom_has_attribute_ns(element: &Object, uri: Option<&[u8]>, name: &[u8]) -> Throws<bool> {
    Ok(named_in(&*node_of(element)?, uri, name).is_some())
}

fn set(element: &Node, name: &Str, value: &Str) -> Throws<Value> {
    if name.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    if !names::is_name(name) {
        return Err(Fault::InvalidCharacter.throw());
    }
    let attribute = match (named(element, name), names::split(name)) {
        (Some(declared), _) if declared.kind() == Kind::Namespace => return Ok(Value::FALSE),
        (Some(attribute), _) => {
            attribute.set_text(value.clone());
            attribute
        }
        _ if is_modern(element) => element.set_attribute(None, &spelled(element, name), value.clone()),
        _ if *name == *"xmlns" => return Ok(element.declare(&Namespace::new("", value)).into()),
        (_, (Some(prefix), local)) if let Some(bound) = element.binding_of_prefix(prefix) => {
            element.set_attribute(Some(bound), &local.into(), value.clone())
        }
        _ => element.set_attribute(None, name, value.clone()),
    };
    Ok(if is_modern(element) { Value::NULL } else { wrap(&attribute).into() })
}

#[builtin(hidden)]
fn dom_set_attribute(element: &Object, name: &Str, value: &Str) -> Throws<Value> {
    set(&*node_of(element)?, name, value)
}

#[builtin(hidden)]
fn dom_set_attribute_ns(element: &Object, uri: Option<&Str>, name: &Str, value: &Str) -> Throws<()> {
    let element = node_of(element)?;
    if name.is_empty() {
        return Err(argument_error(2, "must not be empty"));
    }
    if uri.is_none_or(|uri| uri.is_empty()) && !name.contains(&b':') && !names::is_name(name) {
        return Err(Fault::InvalidCharacter.throw());
    }
    let (namespace, local) = match qualify(uri, name, is_modern(&element)) {
        Ok(parts) => parts,
        Err(fault) => return fault.raise(&element).map(drop),
    };
    match namespace {
        Some(_)
            if !is_modern(&element)
                && let Some(prefix) = declared_prefix(name) =>
        {
            let binding = Namespace::new(prefix, value);
            let replace = |old: Namespace| if old.prefix == binding.prefix { binding.clone() } else { old };
            element.set_declarations(element.declarations().into_iter().map(replace).collect());
            element.declare(&binding);
        }
        Some(wanted) if !is_modern(&element) => {
            _ = element.set_attribute(Some(bind(&element, &wanted)), &local, value.clone())
        }
        _ => _ = element.set_attribute(namespace, &local, value.clone()),
    }
    Ok(())
}

#[builtin(hidden)]
fn dom_toggle_attribute(element: &Object, name: &Str, force: Option<bool>) -> Throws<bool> {
    let element = node_of(element)?;
    let found = named(&element, name);
    let is_wanted = force.unwrap_or(found.is_none());
    match found {
        _ if !names::is_name(name) => return Err(Fault::InvalidCharacter.throw()),
        Some(attribute) if !is_wanted => remove(&element, &attribute),
        None if is_wanted => _ = set(&element, name, &Str::default())?,
        _ => {}
    }
    Ok(is_wanted)
}

#[builtin(hidden)]
fn dom_remove_attribute(element: &Object, name: &Str) -> Throws<bool> {
    let element = node_of(element)?;
    Ok(named(&element, name).inspect(|attribute| remove(&element, attribute)).is_some())
}

#[builtin(hidden)]
fn dom_remove_attribute_ns(element: &Object, uri: Option<&[u8]>, name: &[u8]) -> Throws<()> {
    let (element, uri) = (node_of(element)?, uri.unwrap_or_default());
    if let Some(attribute) = element.attribute_in(uri, name) {
        attribute.detach();
    }
    if let Some(declared) = declaration(&element, name).filter(|declared| declared.value()[..] == *uri) {
        eliminate(&element, &declared);
    }
    Ok(())
}

#[builtin(hidden)]
fn dom_set_attribute_node(element: &Object, attribute: &Object) -> Throws<Value> {
    let (element, attribute) = (node_of(element)?, node_of(attribute)?);
    if attribute.kind() != Kind::Attribute {
        return Err(value_error("The node must be an attribute"));
    }
    if is_modern(&element) && attribute.parent().is_some_and(|owner| owner != *element) {
        return Fault::InUse.raise(&element);
    }
    if !is_modern(&element) && attribute.document().is_some() && !attribute.shares_document_with(&element) {
        return Fault::WrongDocument.raise(&element);
    }
    Ok(value_of(put(&element, &attribute)))
}

#[builtin(hidden)]
fn dom_remove_attribute_node(element: &Object, removed: &Object) -> Throws<Value> {
    let (element, attribute) = (node_of(element)?, node_of(removed)?);
    if attribute.parent().as_ref() != Some(&element) {
        return Fault::NotFound.raise(&element);
    }
    attribute.detach();
    Ok(removed.into())
}

#[builtin(hidden)]
fn dom_set_id_attribute_ns(element: &Object, uri: Option<&[u8]>, name: &[u8], is_id: bool) -> Throws<Value> {
    let element = node_of(element)?;
    let found = element.attribute_in(uri.unwrap_or_default(), name);
    found.map_or_else(|| Fault::NotFound.raise(&element), |attribute| Ok(attribute.set_id(is_id).into()))
}

#[builtin(hidden)]
fn dom_set_id_attribute(element: &Object, name: &[u8], is_id: bool) -> Throws<Value> {
    dom_set_id_attribute_ns(element, None, name, is_id)
}

#[builtin(hidden)]
fn dom_set_id_attribute_node(element: &Object, attribute: &Object, is_id: bool) -> Throws<Value> {
    let (element, attribute) = (node_of(element)?, node_of(attribute)?);
    if attribute.parent().as_ref() != Some(&element) {
        return Fault::NotFound.raise(&element);
    }
    Ok(attribute.set_id(is_id).into())
}

#[builtin(hidden)]
fn dom_is_id(attribute: &Object) -> Throws<bool> {
    Ok(node_of(attribute)?.is_id())
}
