//! A reader's state, and what it says of the node at hand.

use std::cell::{RefCell, RefMut};

use sengi_core::error::error;
use sengi_core::{Array, Class, Native, Object, Str, Throws, Value, builtin};
use sengi_ext_libxml::names::{self, XMLNS_NAMESPACE};
use sengi_ext_libxml::tree::{Kind, Namespace, Node};

use crate::cursor::Cursor;

const SIGNIFICANT_WHITESPACE: i64 = 14;
const END_ELEMENT: i64 = 15;

#[derive(Default)]
struct Reader(RefCell<Option<Cursor>>);

impl Native for Reader {
    fn lists_virtual_properties(&self) -> bool {
        false
    }

    fn debug_properties(&self, object: &Object) -> Throws<Option<Array>> {
        let mut shown = object.mangled_properties();
        for property in Class::builtin("XMLReader").properties() {
            shown.insert(&property.name, xmlreader_property(object, &property.name)?);
        }
        Ok(Some(shown))
    }
}

/// It stays borrowed while streams and error handlers run, so those get an error if they use the reader.
pub fn state(object: &Object) -> Throws<RefMut<'_, Option<Cursor>>> {
    object
        .native_or(Reader::default)
        .0
        .try_borrow_mut()
        .map_err(|_| error("XMLReader cannot be used while it is reading"))
}

pub fn name(node: &Node) -> Str {
    match node.kind() {
        Kind::Text => "#text".into(),
        Kind::Cdata => "#cdata-section".into(),
        Kind::Comment => "#comment".into(),
        Kind::Namespace => Namespace::new(node.name(), "").attribute_name(),
        _ => node.qualified_name(),
    }
}

pub fn local_name(node: &Node) -> Str {
    Some(node.name()).filter(|own| !own.is_empty()).unwrap_or_else(|| name(node))
}

pub fn uri(node: &Node) -> Str {
    if node.kind() == Kind::Namespace { XMLNS_NAMESPACE.into() } else { node.uri() }
}

fn has_value(node: &Node) -> bool {
    !matches!(node.kind(), Kind::Element | Kind::Doctype | Kind::EntityReference)
}

#[builtin(hidden)]
fn xmlreader_property(object: &Object, property: &[u8]) -> Throws<Value> {
    let state = state(object)?;
    let Some((cursor, node)) = state.as_ref().and_then(|cursor| Some((cursor, cursor.current()?))) else {
        return Ok(match property {
            b"attributeCount" | b"depth" | b"nodeType" => 0.into(),
            [b'h', b'a', b's', ..] | [b'i', b's', ..] => Value::FALSE,
            _ => "".into(),
        });
    };
    let attribute_count = || node.attribute_count() + node.declarations().len();
    Ok(match property {
        b"nodeType" => match node.kind() {
            Kind::Element if cursor.is_at_end => END_ELEMENT,
            Kind::Text if names::is_blank(&node.value()) => SIGNIFICANT_WHITESPACE,
            Kind::Namespace => Kind::Attribute as i64,
            kind => kind as i64,
        }
        .into(),
        b"name" => name(&node).into(),
        b"localName" => local_name(&node).into(),
        b"namespaceURI" => uri(&node).into(),
        b"prefix" if node.kind() == Kind::Namespace && !node.is_named("") => "xmlns".into(),
        b"prefix" => node.prefix().into(),
        b"value" => node.value().into(),
        b"hasValue" => has_value(&node).into(),
        b"depth" => (cursor.depth + usize::from(cursor.attribute.is_some())).into(),
        b"attributeCount" => if cursor.is_at_end { 0 } else { attribute_count() }.into(),
        b"hasAttributes" => (attribute_count() > 0).into(),
        b"isEmptyElement" => node.is_empty_tag().into(),
        b"baseURI" => node.base_uri().unwrap_or_default().into(),
        b"xmlLang" => node.inherited("lang").unwrap_or_default().into(),
        _ => Value::FALSE,
    })
}
