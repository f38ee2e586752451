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

    /// Makes [`Node::order`] right among these nodes. It numbers only the smallest subtree that has them all.
    pub fn number(nodes: &[Node]) {
        let Some(first) = nodes.first() else { return };
        let document = first.document();
        if document.as_ref().is_some_and(|it| it.is_numbered.get() && first.top() == it.root) {
            return;
        }
        let mut top = first.clone();
        for node in nodes {
            while let Some(parent) = top.parent()
                && top != *node
                && !node.lineage().any(|it| it == top)
            {
                top = parent;
            }
        }
        for (order, node) in (0..).zip(top.subtree()) {
            node.edit().order = order;
        }
        if let Some(document) = document {
            document.is_numbered.set(top == document.root);
        }
    }

    /// An element is followed by its namespaces, and then by its attributes.
    pub fn order(&self) -> (u32, usize) {
        match (self.kind(), self.parent()) {
            (Kind::Namespace, Some(element)) => (element.fields().order, 1),
            (Kind::Attribute, Some(element)) => {
                (element.fields().order, 2 + element.attributes().take_while(|it| it != self).count())
            }
            _ => (self.fields().order, 0),
        }
    }
}
