//! How two nodes relate.

use sengi_core::{Object, Throws, builtin};
use sengi_ext_libxml::tree::{Edge, Kind, Node};

use crate::objects::{is_modern, node_of, optional_node};

const DISCONNECTED: i64 = 1;
const PRECEDING: i64 = 2;
const FOLLOWING: i64 = 4;
const CONTAINS: i64 = 8;
const CONTAINED_BY: i64 = 16;
const IMPLEMENTATION_SPECIFIC: i64 = 32;

#[builtin(hidden)]
fn dom_is_same_node(node: &Object, other: Option<&Object>) -> Throws<bool> {
    Ok(optional_node(other)?.as_deref() == Some(&*node_of(node)?))
}

#[builtin(hidden)]
fn dom_contains(node: &Object, other: Option<&Object>) -> Throws<bool> {
    let node = node_of(node)?;
    let is_apart = |other: &Node| is_modern(other) && other.kind() == Kind::Attribute && *other != *node;
    Ok(optional_node(other)?.is_some_and(|other| node.contains(&other) && !is_apart(&other)))
}

/// Whether they are equal apart from their children.
fn are_alike(left: &Node, right: &Node) -> bool {
    let has_equal = |own: Node| right.attribute_in(&own.uri(), &own.name()).is_some_and(|it| it.text() == own.text());
    let identifiers = |node: &Node| node.declaration().map(|it| (it.public_id.clone(), it.system_id.clone()));
    let (declared, others) = (left.declarations(), right.declarations());
    (left.kind(), left.name(), left.value(), left.uri()) == (right.kind(), right.name(), right.value(), right.uri())
        && (left.prefix() == right.prefix() || !left.is_element())
        && identifiers(left) == identifiers(right)
        && (left.attribute_count(), declared.len()) == (right.attribute_count(), others.len())
        && left.attributes().all(has_equal)
        && declared.iter().all(|binding| others.contains(binding))
}

#[builtin(hidden)]
fn dom_is_equal_node(node: &Object, other: Option<&Object>) -> Throws<bool> {
    let (node, Some(other)) = (node_of(node)?, optional_node(other)?) else { return Ok(false) };
    Ok(node.edges().zip(other.edges()).all(|edges| match edges {
        (Edge::Open(left), Edge::Open(right)) => are_alike(&left, &right),
        (left, right) => matches!((left, right), (Edge::Close(_), Edge::Close(_))),
    }))
}

#[builtin(hidden)]
fn dom_compare_document_position(node: &Object, other: &Object) -> Throws<i64> {
    let (node, other) = (node_of(node)?, node_of(other)?);
    let direction = |is_before| if is_before { PRECEDING } else { FOLLOWING };
    Ok(if *node == *other {
        0
    } else if node.top() != other.top() {
        DISCONNECTED | IMPLEMENTATION_SPECIFIC | direction(other.top().address() < node.top().address())
    } else if other.contains(&node) {
        CONTAINS | PRECEDING
    } else if node.contains(&other) {
        CONTAINED_BY | FOLLOWING
    } else {
        Node::number(&[Node::clone(&node), Node::clone(&other)]);
        let share_element =
            [&node, &other].iter().all(|it| it.kind() == Kind::Attribute) && node.parent() == other.parent();
        direction(other.order() < node.order()) | if share_element { IMPLEMENTATION_SPECIFIC } else { 0 }
    })
}
