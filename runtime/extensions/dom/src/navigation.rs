//! Where a node is, and what is in scope there.

use sengi_core::{Array, Class, Object, Str, Throws, Value, builtin};
use sengi_ext_libxml::tree::{Kind, Namespace, Node};

use crate::objects::{document_of, is_modern, node_of, value_of, wrap};

#[builtin(hidden)]
fn dom_has_child_nodes(node: &Object) -> Throws<bool> {
    Ok(node_of(node)?.first_child().is_some())
}

#[builtin(hidden)]
fn dom_get_line_no(node: &Object) -> Throws<i64> {
    let node = node_of(node)?;
    let has_line = |node: &Node| !matches!(node.kind(), Kind::Attribute | Kind::Document | Kind::Fragment);
    Ok(node.lineage().find(has_line).map_or(-1, |node| node.line().into()))
}

#[builtin(hidden)]
fn dom_get_root_node(node: &Object) -> Throws<Object> {
    Ok(wrap(&node_of(node)?.top()))
}

#[builtin(hidden)]
fn dom_get_element_by_id(owner: &Object, id: &[u8]) -> Throws<Value> {
    Ok(value_of(document_of(owner)?.element_by_id(id)))
}

fn path_step(node: &Node) -> Option<String> {
    let is_anonymous = node.is_element() && node.namespace().is_some() && node.prefix().is_empty();
    let test = match node.kind() {
        Kind::Document => return Some(String::new()),
        Kind::Attribute => return Some(format!("/@{}", node.qualified_name())),
        Kind::Element if is_anonymous => "*".into(),
        Kind::Element => node.qualified_name().to_string(),
        Kind::Text | Kind::Cdata => "text()".into(),
        Kind::Comment => "comment()".into(),
        Kind::Instruction => format!("processing-instruction('{}')", node.name()),
        _ => return None,
    };
    let is_rival = |other: &Node| match node.kind() {
        _ if is_anonymous => other.is_element(),
        Kind::Text | Kind::Cdata => other.is_text(),
        kind => other.kind() == kind && other.name() == node.name() && other.namespace() == node.namespace(),
    };
    Some(match node.preceding_siblings().filter(is_rival).count() {
        0 if !node.following_siblings().any(|other| is_rival(&other)) => format!("/{test}"),
        before => format!("/{test}[{}]", before + 1),
    })
}

#[builtin(hidden)]
fn dom_get_node_path(node: &Object) -> Throws<Option<Str>> {
    let steps: Option<Vec<_>> = node_of(node)?.lineage().map(|node| path_step(&node)).collect();
    let path = steps.map(|steps| steps.into_iter().rev().collect::<String>());
    Ok(path.map(|path| Str::formatted(if path.is_empty() { "/" } else { &path })))
}

/// The bindings that lookups from a node see, nearest first. The names of elements imply theirs.
fn visible_bindings(object: &Object) -> Throws<Vec<Namespace>> {
    let node = node_of(object)?;
    let start = if node.kind() == Kind::Document { node.elements().next() } else { Some(Node::clone(&node)) };
    let own = |node: Node| {
        let namespace = if node.is_element() { node.namespace() } else { None };
        node.bindings().into_iter().chain(namespace)
    };
    let mut bindings: Vec<_> = start.iter().flat_map(Node::lineage).flat_map(own).collect();
    bindings.push(Namespace::xml());
    if is_modern(&node) {
        bindings.push(Namespace::new("xmlns", sengi_ext_libxml::names::XMLNS_NAMESPACE));
    }
    Ok(bindings)
}

#[builtin(hidden)]
fn dom_lookup_namespace_uri(node: &Object, prefix: Option<&[u8]>) -> Throws<Option<Str>> {
    let found = visible_bindings(node)?.into_iter().find(|it| it.prefix[..] == *prefix.unwrap_or_default());
    Ok(found.map(|binding| binding.uri.clone()).filter(|uri| !uri.is_empty()))
}

#[builtin(hidden)]
fn dom_lookup_prefix(node: &Object, uri: Option<&Str>) -> Throws<Option<Str>> {
    let found = visible_bindings(node)?.into_iter().find(|binding| Some(&binding.uri) == uri);
    Ok(found.map(|binding| binding.prefix.clone()).filter(|prefix| !prefix.is_empty()))
}

#[builtin(hidden)]
fn dom_is_default_namespace(node: &Object, uri: Option<&Str>) -> Throws<bool> {
    let (default, uri) = (dom_lookup_namespace_uri(node, None)?, uri.filter(|uri| !uri.is_empty()));
    Ok(default.as_ref() == uri && (uri.is_some() || is_modern(&*node_of(node)?)))
}

fn namespace_infos(elements: impl Iterator<Item = Node>) -> Array {
    let mut infos = Array::new();
    for element in elements {
        let mut bindings = element.bindings_in_scope();
        let depth = |binding: &Namespace| element.lineage().position(|it| it.bindings().contains(binding));
        bindings.sort_by_key(|binding| std::cmp::Reverse(depth(binding)));
        for binding in bindings.iter().filter(|binding| !binding.uri.is_empty()) {
            let info = Class::builtin("Dom\\NamespaceInfo").instantiate_builtin();
            info.set_field("prefix", Some(&binding.prefix).filter(|prefix| !prefix.is_empty()));
            info.set_field("namespaceURI", &binding.uri);
            info.set_field("element", wrap(&element));
            infos.push(info);
        }
    }
    infos
}

#[builtin(hidden)]
fn dom_get_in_scope_namespaces(element: &Object) -> Throws<Array> {
    Ok(namespace_infos(node_of(element)?.lineage().take(1)))
}

#[builtin(hidden)]
fn dom_get_descendant_namespaces(element: &Object) -> Throws<Array> {
    Ok(namespace_infos(node_of(element)?.subtree().filter(Node::is_element)))
}
