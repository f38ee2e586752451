//! The methods of `SimpleXMLElement`.

use sengi_core::error::{argument_error, error, warning};
use sengi_core::{Array, Object, OrFalse, Str, Throws, Value, builtin};
use sengi_ext_libxml::tree::{Kind, Namespace, Node};
use sengi_ext_libxml::xpath::{self, Environment};
use sengi_ext_libxml::{names, resources, serialize};

use crate::access::add_element;
use crate::view::{Filter, Selection, View, view};

struct Prefixes(Node, Array);

impl Environment for Prefixes {
    fn namespace(&self, prefix: &[u8]) -> Option<Str> {
        self.0.binding_of_prefix(prefix).map(|binding| binding.uri.clone()).or_else(|| self.1.get(prefix)?.into_str())
    }
}

fn view_of_match(node: &Node) -> Option<View> {
    Some(match node.kind() {
        Kind::Attribute => {
            View::new(&node.parent()?, Selection::Attributes(Some(node.name())), Filter::new(Some(&node.uri()), false))
        }
        Kind::Document | Kind::Namespace => return None,
        Kind::Text | Kind::Cdata => View::new(&node.parent()?, Selection::Itself, Filter::Unprefixed),
        _ => View::new(node, Selection::Itself, Filter::Unprefixed),
    })
}

#[builtin(hidden)]
fn simplexml_xpath(object: &Object, expression: &[u8]) -> Throws<Value> {
    let view = view(object)?;
    if view.is_attributes() {
        return Ok(Value::NULL);
    }
    let Some(node) = view.first() else { return Ok(Value::NULL) };
    let prefixes = Prefixes(node.clone(), view.xpath_namespaces.borrow().clone());
    let mut matches = Array::new();
    match xpath::evaluate(expression, &node, &prefixes)? {
        Ok(xpath::Object::Nodes(nodes)) => {
            for found in nodes.iter().filter_map(view_of_match) {
                matches.push(found.into_object(object.class()));
            }
        }
        Ok(_) => {}
        Err(complaint) => return complaint.report().map(|()| Value::FALSE),
    }
    Ok(matches.into())
}

#[builtin(hidden)]
fn simplexml_register_xpath_namespace(object: &Object, prefix: &Str, uri: &Str) -> Throws<bool> {
    view(object)?.xpath_namespaces.borrow_mut().insert(prefix, uri);
    Ok(!prefix.is_empty())
}

#[builtin(hidden)]
fn simplexml_as_xml(object: &Object, path: Option<&Str>) -> Throws<Value> {
    if path.is_some_and(|path| path.contains(&0)) {
        return Err(argument_error(1, "must not contain any null bytes"));
    }
    let Some(node) = view(object)?.first() else { return Ok(Value::FALSE) };
    let markup = match node.document() {
        Some(document) if node.parent().as_ref() == Some(&document.root) => {
            serialize::document(&document, Default::default())
        }
        _ => serialize::node(&node, Default::default()),
    };
    match path {
        Some(path) => Ok(resources::write(path, &markup)?.is_some().into()),
        None => Ok(markup.into()),
    }
}

/// The first URI of each prefix, in a node or in its whole subtree.
fn by_prefix<I: IntoIterator<Item = Namespace>>(top: &Node, is_recursive: bool, of: impl Fn(Node) -> I) -> Array {
    let mut uris = Array::new();
    for namespace in top.subtree().take(if is_recursive { usize::MAX } else { 1 }).flat_map(of) {
        if !uris.contains(&namespace.prefix) {
            uris.insert(&namespace.prefix, &namespace.uri);
        }
    }
    uris
}

#[builtin(hidden)]
fn simplexml_get_namespaces(object: &Object, is_recursive: bool) -> Throws<Array> {
    let used = |node: Node| node.namespace().into_iter().chain(node.attributes().filter_map(|it| it.namespace()));
    Ok(view(object)?.first().map(|node| by_prefix(&node, is_recursive, used)).unwrap_or_default())
}

#[builtin(hidden)]
fn simplexml_get_doc_namespaces(object: &Object, is_recursive: bool, from_root: bool) -> Throws<OrFalse<Array>> {
    let base = view(object)?.base();
    let top = if from_root { base.document().and_then(|document| document.element()) } else { Some(base) };
    Ok(top.map(|top| by_prefix(&top, is_recursive, |node| node.bindings())).into())
}

fn select(object: &Object, selection: Selection, filter: Filter) -> Throws<Option<Object>> {
    let view = view(object)?;
    let node = if view.is_attributes() { None } else { view.first() };
    Ok(node.map(|node| View::new(&node, selection, filter).into_object(object.class())))
}

#[builtin(hidden)]
fn simplexml_children(object: &Object, namespace: Option<&Str>, is_prefix: bool) -> Throws<Option<Object>> {
    select(object, Selection::Children, Filter::new(namespace, is_prefix))
}

#[builtin(hidden)]
fn simplexml_attributes(object: &Object, namespace: Option<&Str>, is_prefix: bool) -> Throws<Option<Object>> {
    select(object, Selection::Attributes(None), Filter::new(namespace, is_prefix))
}

#[builtin(hidden)]
fn simplexml_add_child(
    object: &Object,
    name: &Str,
    content: Option<&Str>,
    uri: Option<&Str>,
) -> Throws<Option<Object>> {
    if name.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let view = view(object)?;
    if view.is_attributes() || view.base().kind() == Kind::Attribute {
        return warning("Cannot add element to attributes").map(|()| None);
    }
    let Some(parent) = view.first().filter(Node::is_element) else {
        return warning("Cannot add child. Parent is not a permanent member of the XML tree").map(|()| None);
    };
    let (prefix, local) = names::split(name);
    let child = add_element(&parent, local.into());
    if let Some(content) = content {
        child.set_markup_text(content);
    }
    if let Some(uri) = uri {
        let bound = if uri.is_empty() { None } else { parent.binding_of_uri(uri, Kind::Element) };
        child.set_namespace(Some(bound.unwrap_or_else(|| {
            let namespace = Namespace::new(prefix.unwrap_or_default(), uri);
            child.declare(&namespace);
            namespace
        })));
    }
    let filter = Filter::new(prefix.map(Str::from).as_ref(), true);
    Ok(Some(View::new(&child, Selection::Itself, filter).into_object(object.class())))
}

#[builtin(hidden)]
fn simplexml_add_attribute(object: &Object, name: &Str, value: &Str, uri: Option<&Str>) -> Throws<()> {
    if name.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let Some(element) = view(object)?.first().and_then(|node| node.lineage().find(Node::is_element)) else {
        return warning("Unable to locate parent Element");
    };
    let ((prefix, local), uri) = (names::split(name), uri.cloned().unwrap_or_default());
    if prefix.is_none() && !uri.is_empty() {
        return warning("Attribute requires prefix for namespace");
    }
    if element.attribute_in(&uri, local).is_some() {
        return warning("Attribute already exists");
    }
    let bind = || {
        let wanted = Namespace::new(prefix.unwrap_or_default(), &uri);
        element.binding_of_uri(&uri, Kind::Attribute).or_else(|| element.declare(&wanted).then_some(wanted))
    };
    element.set_attribute(if uri.is_empty() { None } else { bind() }, &local.into(), value.clone());
    Ok(())
}

#[builtin(hidden)]
fn simplexml_get_name(object: &Object) -> Throws<Str> {
    let name = |node: Node| if node.kind() == Kind::Comment { "comment".into() } else { node.name() };
    Ok(view(object)?.first().map(name).unwrap_or_default())
}

#[builtin(hidden)]
fn simplexml_to_string(object: &Object) -> Throws<Str> {
    Ok(view(object)?.text())
}

#[builtin(hidden)]
fn simplexml_debug_info(object: &Object) -> Array {
    object.native::<View>().map(|view| view.listing(object, true)).unwrap_or_default()
}

#[builtin(hidden)]
fn simplexml_count(object: &Object) -> Throws<usize> {
    Ok(view(object)?.count())
}

fn stand_at(object: &Object, find: impl FnOnce(&View, Option<Node>) -> Option<Node>) -> Throws<()> {
    let view = view(object)?;
    let left = view.current.take().as_object().and_then(Object::native::<View>).map(View::base);
    view.current.replace(find(view, left).map(|node| view.derive(object, &node, Selection::Itself)).into());
    Ok(())
}

#[builtin(hidden)]
fn simplexml_rewind(object: &Object) -> Throws<()> {
    stand_at(object, |view, _| view.members().next())
}

#[builtin(hidden)]
fn simplexml_next(object: &Object) -> Throws<()> {
    stand_at(object, |view, left| view.after(&left?))
}

#[builtin(hidden)]
fn simplexml_valid(object: &Object) -> Throws<bool> {
    Ok(!view(object)?.current.borrow().is_null())
}

#[builtin(hidden)]
fn simplexml_get_children(object: &Object) -> Throws<Option<Object>> {
    Ok(view(object)?.current.borrow().as_object().cloned())
}

#[builtin(hidden)]
fn simplexml_current(object: &Object) -> Throws<Object> {
    simplexml_get_children(object)?.ok_or_else(|| error("Iterator not initialized or already consumed"))
}

#[builtin(hidden)]
fn simplexml_key(object: &Object) -> Throws<Str> {
    simplexml_get_name(&simplexml_current(object)?)
}

#[builtin(hidden)]
fn simplexml_has_children(object: &Object) -> Throws<bool> {
    let Some(current) = simplexml_get_children(object)? else { return Ok(false) };
    Ok(view(&current)?.base().elements().next().is_some())
}
