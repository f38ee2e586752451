//! Changing the shape of a tree, and copying it. The callers see to it that the result is a tree.

use std::rc::{Rc, Weak};

use super::{Document, Edge, Kind, Node};

impl Node {
    /// Counts that this node, where it now is, has come, is going or has changed.
    pub(super) fn note_change(&self) {
        if let Some(parent) = self.parent()
            && self.kind() != Kind::Attribute
        {
            let mut fields = parent.edit();
            fields.revision = fields.revision.wrapping_add(1);
        }
        let Some(document) = self.document() else { return };
        let counter = if self.is_element() { &document.element_revision } else { &document.minor_revision };
        counter.set(counter.get() + 1);
        if self.kind() != Kind::Attribute {
            document.is_numbered.set(false);
        }
    }

    /// Changes whenever the list of its children does.
    pub fn revision(&self) -> u64 {
        self.fields().revision.into()
    }

    pub fn detach(&self) {
        let Some(parent) = self.parent() else { return };
        self.note_change();
        self.edit().parent = Weak::new();
        if self.kind() == Kind::Attribute {
            return parent.edit().attributes.retain(|attribute| attribute != self);
        }
        let previous = std::mem::take(&mut self.edit().previous);
        let next = self.edit().next.take();
        match &next {
            Some(next) => next.edit().previous = previous.clone(),
            None => parent.edit().last = previous.clone(),
        }
        match previous.upgrade() {
            Some(previous) => Node(previous).edit().next = next,
            None => parent.edit().first = next,
        }
    }

    pub fn append(&self, child: &Node) {
        self.insert(child, None);
    }

    /// Moves `child` to just before one of this node's children, or to the end.
    pub fn insert(&self, child: &Node, before: Option<&Node>) {
        if before == Some(child) {
            return;
        }
        child.detach();
        if !child.shares_document_with(self) {
            child.move_to(self.document().as_ref());
        }
        let link = Rc::downgrade(&child.0);
        let previous = match before {
            Some(before) => std::mem::replace(&mut before.edit().previous, link),
            None => std::mem::replace(&mut self.edit().last, link),
        };
        let next = match previous.upgrade() {
            Some(previous) => Node(previous).edit().next.replace(child.clone()),
            None => self.edit().first.replace(child.clone()),
        };
        let mut fields = child.edit();
        fields.parent = Rc::downgrade(&self.0);
        fields.previous = previous;
        fields.next = next;
        drop(fields);
        child.note_change();
    }

    pub fn remove_children(&self) {
        for child in self.children() {
            child.detach();
        }
    }

    /// Gives a detached subtree to another document.
    pub fn move_to(&self, document: Option<&Rc<Document>>) {
        let mut tops = vec![self.clone()];
        // The old document may have nothing else to keep it.
        let _old = self.document();
        while let Some(top) = tops.pop() {
            for node in top.subtree() {
                tops.extend(node.attributes());
                tops.extend(node.template());
                let mut fields = node.edit();
                fields.document = document.map(Rc::downgrade).unwrap_or_default();
                fields.kept = if fields.holders > 0 { document.cloned() } else { None };
                drop(fields);
                node.refresh_id();
            }
        }
    }

    /// A copy with the attributes, and without the children.
    pub fn copy(&self, document: Option<&Rc<Document>>) -> Node {
        let value = if self.kind() == Kind::Attribute { self.text() } else { self.value() };
        let copy = Node::new(self.kind(), self.name(), value, document);
        let (original, mut fields) = (self.fields(), copy.edit());
        fields.namespace = original.namespace.clone();
        fields.line = original.line;
        fields.is_id = original.is_id;
        fields.is_empty_tag = original.is_empty_tag;
        fields.rare = original.rare.clone();
        if let Some(rare) = &mut fields.rare {
            rare.template = None;
        }
        drop(fields);
        for attribute in &original.attributes {
            copy.add_attribute(&attribute.copy(document));
        }
        drop(original);
        copy
    }

    pub fn copy_tree(&self, document: Option<&Rc<Document>>) -> Node {
        let top = self.copy(document);
        let mut pending = vec![(self.clone(), top.clone())];
        while let Some((original, mut parent)) = pending.pop()
            && self.kind() != Kind::Attribute
        {
            pending.extend(original.template().map(|content| (content, parent.ensure_template())));
            for edge in original.edges().skip(1) {
                match edge {
                    Edge::Open(node) => {
                        let copy = node.copy(document);
                        pending.extend(node.template().map(|content| (content, copy.ensure_template())));
                        parent.append(&copy);
                        parent = copy;
                    }
                    Edge::Close(_) => parent = parent.parent().unwrap_or(parent),
                }
            }
        }
        top
    }
}
