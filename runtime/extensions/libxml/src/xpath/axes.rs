//! The directions in which a step can go, and the tests on what it finds.

use std::iter::{empty, once, successors};

use super::syntax::Test;
use crate::tree::{Kind, Namespace, Node};

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Namespace,
    Parent,
    Preceding,
    PrecedingSibling,
    Itself,
}

impl Axis {
    pub fn named(name: &[u8]) -> Option<Axis> {
        Some(match name {
            b"ancestor" => Axis::Ancestor,
            b"ancestor-or-self" => Axis::AncestorOrSelf,
            b"attribute" => Axis::Attribute,
            b"child" => Axis::Child,
            b"descendant" => Axis::Descendant,
            b"descendant-or-self" => Axis::DescendantOrSelf,
            b"following" => Axis::Following,
            b"following-sibling" => Axis::FollowingSibling,
            b"namespace" => Axis::Namespace,
            b"parent" => Axis::Parent,
            b"preceding" => Axis::Preceding,
            b"preceding-sibling" => Axis::PrecedingSibling,
            b"self" => Axis::Itself,
            _ => return None,
        })
    }

    pub fn is_reverse(self) -> bool {
        matches!(self, Axis::Ancestor | Axis::AncestorOrSelf | Axis::Preceding | Axis::PrecedingSibling)
    }

    /// The nearest node comes first.
    pub fn walk(self, node: &Node) -> Box<dyn Iterator<Item = Node>> {
        let is_attached = matches!(node.kind(), Kind::Attribute | Kind::Namespace);
        let node = node.clone();
        match self {
            Axis::Child | Axis::Descendant if is_attached => Box::new(empty()),
            Axis::DescendantOrSelf if is_attached => Box::new(once(node)),
            Axis::Following if is_attached => Box::new(node.parent().into_iter().flat_map(|element| {
                let top = element.top();
                successors(element.next_within(&top), move |node| node.next_within(&top))
            })),
            Axis::Ancestor => Box::new(node.lineage().skip(1)),
            Axis::AncestorOrSelf => Box::new(node.lineage()),
            Axis::Attribute => Box::new(node.attributes().filter(|attribute| attribute.as_binding().is_none())),
            Axis::Child => Box::new(node.children()),
            Axis::Descendant => Box::new(node.descendants()),
            Axis::DescendantOrSelf => Box::new(node.subtree()),
            Axis::Following => {
                Box::new(node.lineage().flat_map(|it| it.following_siblings()).flat_map(|it| it.subtree()))
            }
            Axis::FollowingSibling => Box::new(node.following_siblings()),
            Axis::Namespace if node.is_element() => {
                let bindings = once(Namespace::xml()).chain(node.bindings_in_scope().into_iter().rev());
                Box::new(bindings.map(move |binding| node.namespace_node(&binding)))
            }
            Axis::Namespace => Box::new(empty()),
            Axis::Parent => Box::new(node.parent().into_iter()),
            Axis::Preceding => {
                let backwards = |top: Node| top.subtree().collect::<Vec<_>>().into_iter().rev();
                Box::new(node.lineage().flat_map(|it| it.preceding_siblings()).flat_map(backwards))
            }
            Axis::PrecedingSibling => Box::new(node.preceding_siblings()),
            Axis::Itself => Box::new(once(node)),
        }
    }

    pub fn admits(self, test: &Test, node: &Node) -> bool {
        match test {
            Test::Any => !matches!(node.kind(), Kind::Doctype | Kind::EntityReference),
            Test::Kind(Kind::Text) => node.is_text(),
            Test::Kind(kind) => node.kind() == *kind,
            Test::Instruction(target) => node.kind() == Kind::Instruction && node.is_named(target),
            Test::Name { uri, local } => {
                (node.is_element() || matches!(self, Axis::Attribute | Axis::Namespace))
                    && local.as_ref().is_none_or(|local| node.is_named(local))
                    && uri.as_ref().is_none_or(|uri| node.is_in(uri))
            }
        }
    }
}
