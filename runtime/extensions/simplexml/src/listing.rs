//! An element as an array, for casts and dumps.

use sengi_core::{Array, Object, Str, Value};
use sengi_ext_libxml::names;
use sengi_ext_libxml::tree::{Kind, Node};

use crate::view::{Selection, View};

fn starts_with_text(node: &Node) -> bool {
    node.first_child().is_some_and(|first| first.kind() == Kind::Text && !names::is_blank(&first.value()))
}

fn is_lone_text(node: &Node) -> bool {
    let is_alone = node.previous_sibling().is_none() && node.next_sibling().is_none();
    node.kind() == Kind::Text && is_alone && !names::is_blank(&node.value())
}

impl View {
    fn value_of(&self, object: &Object, node: &Node) -> Value {
        if starts_with_text(node) {
            node.own_text().into()
        } else {
            self.derive(object, node, Selection::Itself).into()
        }
    }

    /// The name under which a child is listed.
    fn label(&self, child: &Node) -> Option<Str> {
        match child.kind() {
            Kind::Element if self.filter.admits(child) => Some(child.name()),
            Kind::Instruction | Kind::EntityReference => Some(child.name()),
            Kind::Comment => Some("comment".into()),
            _ => None,
        }
    }

    /// Whether the listing of one node would have anything in it.
    pub fn has_content(&self) -> bool {
        let node = self.base();
        node.kind() == Kind::Attribute
            || node.attributes().any(|attribute| self.filter.admits(&attribute))
            || node.children().any(|child| is_lone_text(&child) || self.label(&child).is_some())
    }

    pub fn listing(&self, object: &Object, has_attributes: bool) -> Array {
        let mut listing = Array::new();
        let Some(owner) = self.owner() else { return listing };
        let mut attributes = Array::new();
        let shown: Vec<_> = if self.is_attributes() { self.members().collect() } else { owner.attributes().collect() };
        for attribute in shown.iter().filter(|attribute| self.filter.admits(attribute)) {
            attributes.insert(attribute.name(), attribute.text());
        }
        if has_attributes && !attributes.is_empty() {
            listing.insert("@attributes", attributes);
        }
        if self.is_attributes() || self.first().is_none() {
            return listing;
        }
        if matches!(owner.kind(), Kind::Attribute | Kind::Comment | Kind::Instruction) {
            if owner.kind() == Kind::Attribute {
                listing.push(owner.text());
            }
            return listing;
        }
        if owner.kind() == Kind::EntityReference {
            listing.insert(owner.name(), owner.text());
        }
        let is_leaf = |only: Node| only.next_sibling().is_none() && only.first_child().is_none();
        if matches!(self.selection, Selection::Named(_))
            && owner.next_sibling().is_some()
            && owner.first_child().is_some_and(is_leaf)
        {
            for member in self.members() {
                listing.push(self.value_of(object, &member));
            }
            return listing;
        }
        for child in owner.children() {
            if is_lone_text(&child) {
                listing.push(child.value());
            } else if let Some(name) = self.label(&child) {
                add(&mut listing, &name, self.value_of(object, &child));
            }
        }
        listing
    }
}

/// A name that repeats gets a list.
fn add(listing: &mut Array, name: &Str, value: Value) {
    let Some(position) = listing.position_of(name) else { return listing.insert(name, value) };
    let earlier = listing.stored_mut(position);
    match earlier.as_array_mut() {
        Some(list) => list.push(value),
        None => *earlier = Array::of([earlier.clone(), value]).into(),
    }
}
