//! Moving through a tree.

use std::iter::successors;

use super::{Kind, Node};

/// A walk meets every node twice.
pub enum Edge {
    Open(Node),
    Close(Node),
}

impl Node {
    /// An attribute's is its element.
    pub fn parent(&self) -> Option<Node> {
        self.fields().parent.upgrade().map(Node)
    }

    pub fn first_child(&self) -> Option<Node> {
        self.fields().first.clone()
    }

    pub fn last_child(&self) -> Option<Node> {
        self.fields().last.upgrade().map(Node)
    }

    pub fn next_sibling(&self) -> Option<Node> {
        self.fields().next.clone()
    }

    pub fn previous_sibling(&self) -> Option<Node> {
        self.fields().previous.upgrade().map(Node)
    }

    /// It is safe to detach the child at hand.
    pub fn children(&self) -> impl Iterator<Item = Node> + use<> {
        successors(self.first_child(), Node::next_sibling)
    }

    pub fn elements(&self) -> impl Iterator<Item = Node> + use<> {
        self.children().filter(Node::is_element)
    }

    pub fn following_siblings(&self) -> impl Iterator<Item = Node> + use<> {
        successors(self.next_sibling(), Node::next_sibling)
    }

    /// The nearest comes first.
    pub fn preceding_siblings(&self) -> impl Iterator<Item = Node> + use<> {
        successors(self.previous_sibling(), Node::previous_sibling)
    }

    /// Itself and its ancestors.
    pub fn lineage(&self) -> impl Iterator<Item = Node> + use<> {
        successors(Some(self.clone()), Node::parent)
    }

    pub fn top(&self) -> Node {
        self.lineage().last().unwrap_or_else(|| self.clone())
    }

    /// Whether the other is this node or lies under it.
    pub fn contains(&self, other: &Node) -> bool {
        if self.kind() != Kind::Element || self.first_child().is_some() || other.kind() == Kind::Attribute {
            return other.lineage().any(|ancestor| ancestor == *self);
        }
        self == other
    }

    /// What comes after this node and its descendants, without leaving `top`.
    pub fn after_within(&self, top: &Node) -> Option<Node> {
        let mut node = self.clone();
        while node != *top {
            match node.next_sibling() {
                Some(next) => return Some(next),
                None => node = node.parent()?,
            }
        }
        None
    }

    pub fn next_within(&self, top: &Node) -> Option<Node> {
        self.first_child().or_else(|| self.after_within(top))
    }

    pub fn previous_within(&self, top: &Node) -> Option<Node> {
        match self.previous_sibling() {
            Some(sibling) => successors(Some(sibling), Node::last_child).last(),
            None => self.parent().filter(|parent| parent != top),
        }
    }

    /// Itself and its descendants, in document order.
    pub fn subtree(&self) -> impl Iterator<Item = Node> + use<> {
        let top = self.clone();
        successors(Some(self.clone()), move |node| node.next_within(&top))
    }

    pub fn descendants(&self) -> impl Iterator<Item = Node> + use<> {
        self.subtree().skip(1)
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> + use<> {
        let top = self.clone();
        successors(Some(Edge::Open(self.clone())), move |edge| match edge {
            Edge::Open(node) => Some(node.first_child().map_or_else(|| Edge::Close(node.clone()), Edge::Open)),
            Edge::Close(node) if *node == top => None,
            Edge::Close(node) => node.next_sibling().map(Edge::Open).or_else(|| node.parent().map(Edge::Close)),
        })
    }

    /// Makes [`Node::order`] right for the whole tree that this node is in.
    pub fn number(&self) {
        let top = self.top();
        if let Some(document) = self.document() {
            let state = (document.full_revision(), top.address());
            if document.numbered.replace(state) == state && top.kind() == Kind::Document {
                return;
            }
        }
        let mut order = 0;
        for node in top.subtree() {
            let mut fields = node.edit();
            order += 1;
            fields.order = order;
            for attribute in &fields.attributes {
                order += 1;
                attribute.edit().order = order;
            }
        }
    }

    pub fn order(&self) -> u32 {
        match self.kind() {
            Kind::Namespace => self.parent().map_or(0, |element| element.order()),
            _ => self.fields().order,
        }
    }
}
