//! Moving through a document, and reading what is at hand.

use sengi_core::error::{argument_error, error, warning};
use sengi_core::{Object, OrFalse, Str, Throws, builtin};
use sengi_ext_libxml::options::LIBXML_DTDVALID;
use sengi_ext_libxml::serialize;
use sengi_ext_libxml::tree::{Kind, Node, node_of_any};

use crate::cursor::Cursor;
use crate::properties::{local_name, name, state, uri};

/// Gives the default where nothing is loaded.
fn with_cursor<R: Default>(object: &Object, work: impl FnOnce(&mut Cursor) -> Throws<R>) -> Throws<R> {
    state(object)?.as_mut().map_or_else(|| Ok(R::default()), work)
}

fn advance(object: &Object, skips_children: bool) -> Throws<bool> {
    state(object)?.as_mut().ok_or_else(|| error("Data must be loaded before reading"))?.advance(skips_children)
}

fn require(text: &Str, argument: usize) -> Throws<&Str> {
    if text.is_empty() { Err(argument_error(argument, "must not be empty")) } else { Ok(text) }
}

#[builtin(hidden)]
fn xmlreader_read(object: &Object) -> Throws<bool> {
    advance(object, false)
}

#[builtin(hidden)]
fn xmlreader_next(object: &Object, wanted: Option<&Str>) -> Throws<bool> {
    while advance(object, true)? {
        if wanted.is_none()
            || with_cursor(object, |cursor| Ok(cursor.node.as_ref().map(local_name)))?.as_ref() == wanted
        {
            return Ok(true);
        }
    }
    Ok(false)
}

#[builtin(hidden)]
fn xmlreader_is_valid(object: &Object) -> Throws<bool> {
    with_cursor(object, |cursor| {
        Ok(if cursor.has_started { cursor.is_valid } else { cursor.builder.parser.options.has(LIBXML_DTDVALID) })
    })
}

fn value_of(object: &Object, is_wanted: impl Fn(usize, &Node) -> bool) -> Throws<Option<Str>> {
    with_cursor(object, |cursor| {
        let attributes = if cursor.attribute.is_none() { cursor.attributes() } else { Vec::new() };
        Ok(attributes.iter().enumerate().find(|(index, node)| is_wanted(*index, node)).map(|(_, node)| node.text()))
    })
}

fn move_to(object: &Object, is_wanted: impl Fn(usize, &Node) -> bool) -> Throws<bool> {
    with_cursor(object, |cursor| {
        let found = cursor.attributes().iter().enumerate().position(|(index, node)| is_wanted(index, node));
        cursor.attribute = found.or(cursor.attribute);
        Ok(found.is_some())
    })
}

#[builtin(hidden)]
fn xmlreader_get_attribute(object: &Object, wanted: &Str) -> Throws<Option<Str>> {
    require(wanted, 1)?;
    value_of(object, |_, node| name(node) == *wanted)
}

#[builtin(hidden)]
fn xmlreader_get_attribute_no(object: &Object, wanted: i64) -> Throws<Option<Str>> {
    value_of(object, |index, _| index as i64 == wanted.max(0))
}

#[builtin(hidden)]
fn xmlreader_get_attribute_ns(object: &Object, local: &Str, namespace: &Str) -> Throws<Option<Str>> {
    let wanted = (require(local, 1)?, require(namespace, 2)?);
    value_of(object, |_, node| (&local_name(node), &uri(node)) == wanted)
}

#[builtin(hidden)]
fn xmlreader_move_to_attribute(object: &Object, wanted: &Str) -> Throws<bool> {
    require(wanted, 1)?;
    move_to(object, |_, node| name(node) == *wanted)
}

#[builtin(hidden)]
fn xmlreader_move_to_attribute_no(object: &Object, wanted: i64) -> Throws<bool> {
    xmlreader_move_to_element(object)?;
    move_to(object, |index, _| index as i64 == wanted.max(0))
}

#[builtin(hidden)]
fn xmlreader_move_to_attribute_ns(object: &Object, local: &Str, namespace: &Str) -> Throws<bool> {
    let wanted = (require(local, 1)?, require(namespace, 2)?);
    move_to(object, |_, node| (&local_name(node), &uri(node)) == wanted)
}

#[builtin(hidden)]
fn xmlreader_move_to_first_attribute(object: &Object) -> Throws<bool> {
    move_to(object, |_, _| true)
}

#[builtin(hidden)]
fn xmlreader_move_to_next_attribute(object: &Object) -> Throws<bool> {
    with_cursor(object, |cursor| {
        let next = cursor.attribute.map_or(0, |index| index + 1);
        let exists = cursor.node.as_ref().is_some_and(|node| next < node.declarations().len() + node.attribute_count());
        if exists {
            cursor.attribute = Some(next);
        }
        Ok(exists)
    })
}

#[builtin(hidden)]
fn xmlreader_move_to_element(object: &Object) -> Throws<bool> {
    with_cursor(object, |cursor| Ok(cursor.attribute.take().is_some()))
}

#[builtin(hidden)]
fn xmlreader_lookup_namespace(object: &Object, prefix: &Str) -> Throws<Option<Str>> {
    require(prefix, 1)?;
    with_cursor(object, |cursor| {
        Ok(cursor.node.as_ref().and_then(|node| Some(node.binding_of_prefix(prefix)?.uri.clone())))
    })
}

fn markup(node: Node) -> Vec<u8> {
    let copy = node.copy_tree(node.document().as_ref());
    copy.declare_missing();
    serialize::node(&copy, Default::default())
}

#[builtin(hidden)]
fn xmlreader_read_inner_xml(object: &Object) -> Throws<Vec<u8>> {
    Ok(with_cursor(object, Cursor::expand)?.iter().flat_map(Node::children).flat_map(markup).collect())
}

#[builtin(hidden)]
fn xmlreader_read_outer_xml(object: &Object) -> Throws<Vec<u8>> {
    Ok(with_cursor(object, Cursor::expand)?.filter(|node| node.kind() != Kind::Doctype).map(markup).unwrap_or_default())
}

#[builtin(hidden)]
fn xmlreader_read_string(object: &Object) -> Throws<Str> {
    let node = with_cursor(object, |cursor| if cursor.attribute.is_some() { Ok(None) } else { cursor.expand() })?;
    Ok(node.filter(|node| node.is_element() || node.is_text()).map(|node| node.text()).unwrap_or_default())
}

#[builtin(hidden)]
fn xmlreader_expand(object: &Object, base: Option<&Object>) -> Throws<OrFalse<Object>> {
    let document = match base.map(|base| (base, node_of_any(base))) {
        Some((base, None)) => return warning(format_args!("Couldn't fetch {}", base.class())).map(|()| OrFalse::FALSE),
        Some((_, Some(node))) => node.document(),
        None => None,
    };
    let node = state(object)?.as_mut().ok_or_else(|| error("Data must be loaded before expanding"))?.expand()?;
    let Some(node) = node else { return warning("An Error Occurred while expanding").map(|()| OrFalse::FALSE) };
    let copy = node.copy_tree(document.as_ref());
    copy.declare_missing();
    Ok(OrFalse::some(sengi_ext_dom::wrap(&copy)))
}
