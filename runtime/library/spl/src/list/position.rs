//! Where a walk over a list stands.

use super::{IT_MODE_DELETE, IT_MODE_LIFO};

/// What a link to a node would say.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Node {
    #[default]
    None,
    /// Counted from the front. It follows its element when others come and go.
    At(usize),
    /// The element has left the list, and has no neighbours any more.
    Removed,
}

#[derive(Clone, Copy, Default)]
pub struct Position {
    pub node: Node,
    pub key: i64,
}

fn node_at(index: i64, length: usize) -> Node {
    if (0..length as i64).contains(&index) { Node::At(index as usize) } else { Node::None }
}

impl Position {
    pub fn first(mode: i64, length: usize) -> Position {
        let key = if mode & IT_MODE_LIFO != 0 { length as i64 - 1 } else { 0 };
        Position { node: node_at(key, length), key }
    }

    pub fn next(self, mode: i64, length: usize) -> Position {
        let (step, key_step) =
            if mode & IT_MODE_LIFO != 0 { (-1, -1) } else { (1, (mode & IT_MODE_DELETE == 0).into()) };
        let node = if let Node::At(index) = self.node { node_at(index as i64 + step, length) } else { Node::None };
        Position { node, key: self.key + key_step }
    }

    pub fn after_insertion(self, inserted: usize) -> Position {
        match self.node {
            Node::At(index) if inserted <= index => Position { node: Node::At(index + 1), ..self },
            _ => self,
        }
    }

    pub fn after_removal(self, removed: usize) -> Position {
        match self.node {
            Node::At(index) if removed == index => Position { node: Node::Removed, ..self },
            Node::At(index) if removed < index => Position { node: Node::At(index - 1), ..self },
            _ => self,
        }
    }
}
