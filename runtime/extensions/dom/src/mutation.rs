//! Inserting and removing nodes.

use sengi_core::error::{argument_type_error, error, warning};
use sengi_core::{Array, Object, Str, Throws, Value, View, builtin};
use sengi_ext_libxml::builder::parse_content;
use sengi_ext_libxml::tree::{Held, Kind, Node};

use crate::faults::Fault;
use crate::objects::{is_modern, node_of, optional_node, value_of, wrap};

/// A node that no document has made, or that belongs to the DTD, cannot be changed.
pub fn is_read_only(node: &Node) -> bool {
    matches!(node.kind(), Kind::EntityReference | Kind::Entity | Kind::Doctype | Kind::Notation)
        || node.document().is_none()
}

fn takes_children(node: &Node) -> bool {
    !node.is_text() && !matches!(node.kind(), Kind::Doctype | Kind::Instruction | Kind::Comment | Kind::Notation)
}

fn check_classic(parent: &Node, child: &Node) -> Result<(), Fault> {
    let is_inline = matches!(child.kind(), Kind::Text | Kind::EntityReference);
    if is_read_only(parent) || child.parent().is_some_and(|old| is_read_only(&old)) {
        Err(Fault::NoModification)
    } else if child.kind() == Kind::Document || child.contains(parent) {
        Err(Fault::Hierarchy)
    } else if child.document().is_some() && !child.shares_document_with(parent) {
        Err(Fault::WrongDocument)
    } else if (parent.kind() == Kind::Attribute && !is_inline)
        || (child.kind() == Kind::Attribute && !parent.is_element())
        || matches!(child.kind(), Kind::Entity | Kind::Notation)
    {
        Err(Fault::Hierarchy)
    } else {
        Ok(())
    }
}

/// The DOM standard's conditions for putting nodes before `next`, once `leaving` has gone.
fn check_standard(parent: &Node, nodes: &[Node], next: Option<&Node>, leaving: &dyn Fn(&Node) -> bool) -> Throws<()> {
    let refuse = |message| Err(Fault::Hierarchy.saying(message));
    let count = |kind| nodes.iter().filter(|node| node.kind() == kind).count();
    if !matches!(parent.kind(), Kind::Element | Kind::Document | Kind::Fragment) {
        return Err(Fault::Hierarchy.throw());
    }
    if parent.kind() != Kind::Document {
        return if count(Kind::Doctype) > 0 {
            refuse("Cannot insert a document type into anything other than a document")
        } else {
            Ok(())
        };
    }
    let stays = |node: &Node, kind| node.kind() == kind && !leaving(node);
    let has = |kind| usize::from(parent.children().any(|child| stays(&child, kind)));
    let follows = |kind| std::iter::successors(next.cloned(), Node::next_sibling).any(|node| stays(&node, kind));
    if nodes.iter().any(Node::is_text) {
        refuse("Cannot insert text as a child of a document")
    } else if count(Kind::Element) + has(Kind::Element) > 1 {
        refuse("Cannot have more than one element child in a document")
    } else if count(Kind::Doctype) + has(Kind::Doctype) > 1 {
        refuse("Cannot have more than one document type")
    } else if (count(Kind::Element) > 0 && follows(Kind::Doctype))
        || (count(Kind::Doctype) > 0 && has(Kind::Element) > 0 && !follows(Kind::Element))
    {
        refuse("Document types must be the first child in a document")
    } else {
        Ok(())
    }
}

fn check_member(parent: &Node, node: &Node) -> Result<(), Fault> {
    if node.document().is_some() && !node.shares_document_with(parent) && node.kind() != Kind::Doctype {
        Err(Fault::WrongDocument)
    } else if node.contains(parent)
        || matches!(node.kind(), Kind::Attribute | Kind::Document | Kind::Entity | Kind::Notation)
    {
        Err(Fault::Hierarchy)
    } else {
        Ok(())
    }
}

/// A fragment stands for its children.
fn members(node: &Node) -> Vec<Node> {
    if node.kind() == Kind::Fragment { node.children().collect() } else { vec![node.clone()] }
}

fn place(parent: &Node, child: &Node, next: Option<&Node>) {
    if child.kind() == Kind::Attribute {
        crate::attributes::put(parent, child);
        return;
    }
    for member in members(child) {
        parent.insert(&member, next.filter(|next| next.kind() != Kind::Attribute));
        if !is_modern(parent) {
            member.reconcile_namespaces();
        }
    }
}

/// Checks an insertion in the way of the parent's family. Gives what to return if it is refused without an exception.
fn refusal(parent: &Node, child: &Node, next: Option<&Node>, replaces: bool) -> Throws<Option<Value>> {
    let is_modern = is_modern(parent);
    if !is_modern && !takes_children(parent) {
        return Ok(Some(Value::FALSE));
    }
    if let Err(fault) = if is_modern { check_member(parent, child) } else { check_classic(parent, child) } {
        return fault.raise(parent).map(Some);
    }
    if let Some(next) = next {
        if replaces && (next.kind() == Kind::Attribute) != (child.kind() == Kind::Attribute) {
            return Fault::Hierarchy.raise(parent).map(Some);
        }
        if next.parent().as_ref() != Some(parent) {
            return Fault::NotFound.raise(parent).map(Some);
        }
    }
    if is_modern {
        check_standard(parent, &members(child), next, &|node| replaces && Some(node) == next)?;
    } else if !replaces && child.kind() == Kind::Fragment && child.first_child().is_none() {
        return warning("Document Fragment is empty").map(|()| Some(Value::FALSE));
    }
    Ok(None)
}

#[builtin(hidden)]
fn dom_insert_before(parent: &Object, inserted: &Object, next: Option<&Object>) -> Throws<Value> {
    let (parent, child, next) = (node_of(parent)?, node_of(inserted)?, optional_node(next)?);
    if let Some(result) = refusal(&parent, &child, next.as_deref(), false)? {
        return Ok(result);
    }
    if next.as_deref() == Some(&child) && !is_modern(&parent) {
        return Err(error("Cannot add newnode as the previous sibling of refnode"));
    }
    let first = if child.kind() == Kind::Fragment && !is_modern(&parent) { child.first_child() } else { None };
    place(&parent, &child, next.as_deref());
    Ok(first.as_ref().map_or_else(|| inserted.clone(), wrap).into())
}

#[builtin(hidden)]
fn dom_append_child(parent: &Object, child: &Object) -> Throws<Value> {
    dom_insert_before(parent, child, None)
}

#[builtin(hidden)]
fn dom_replace_child(parent: &Object, new: &Object, replaced: &Object) -> Throws<Value> {
    let (parent, new, old) = (node_of(parent)?, node_of(new)?, node_of(replaced)?);
    if parent.first_child().is_none() && !is_modern(&parent) {
        return Ok(Value::FALSE);
    }
    if let Some(result) = refusal(&parent, &new, Some(&old), true)? {
        return Ok(result);
    }
    if *new != *old {
        place(&parent, &new, Some(&old));
        old.detach();
    }
    Ok(replaced.into())
}

#[builtin(hidden)]
fn dom_remove_child(parent: &Object, removed: &Object) -> Throws<Value> {
    let (parent, child) = (node_of(parent)?, node_of(removed)?);
    if child.parent().as_ref() != Some(&parent) || child.kind() == Kind::Attribute {
        return Fault::NotFound.raise(&parent);
    }
    if is_read_only(&parent) {
        return Fault::NoModification.raise(&parent);
    }
    child.detach();
    Ok(removed.into())
}

#[builtin(hidden)]
fn dom_remove(child: &Object) -> Throws<()> {
    let child = node_of(child)?;
    match child.parent() {
        _ if child.document().is_none() => Fault::NoModification.raise(&child).map(drop),
        Some(_) => {
            child.detach();
            Ok(())
        }
        None => Fault::NotFound.raise(&child).map(drop),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Before,
    First,
    Last,
    After,
    Instead,
    InsteadOfChildren,
}

impl Position {
    pub fn named(name: &Str) -> Throws<Position> {
        Ok(match &name.lowercase()[..] {
            b"beforebegin" => Position::Before,
            b"afterbegin" => Position::First,
            b"beforeend" => Position::Last,
            b"afterend" => Position::After,
            _ => return Err(Fault::Syntax.throw()),
        })
    }

    pub fn parent(self, anchor: &Node) -> Option<Node> {
        if matches!(self, Position::Before | Position::After | Position::Instead) {
            anchor.parent()
        } else {
            Some(anchor.clone())
        }
    }

    pub fn insert(self, anchor: &Node, nodes: &[Node]) -> Throws<()> {
        let Some(parent) = self.parent(anchor) else { return Ok(()) };

        if let Err(fault) = nodes.iter().try_for_each(|node| check_member(&parent, node)) {
            return fault.raise(anchor).map(drop);
        }
        let nodes: Vec<_> = nodes.iter().flat_map(members).collect();
        let moving: rustc_hash::FxHashSet<_> = nodes.iter().map(Node::address).collect();
        let start = match self {
            Position::Before => Some(anchor.clone()),
            Position::After | Position::Instead => anchor.next_sibling(),
            Position::First => anchor.first_child(),
            Position::Last | Position::InsteadOfChildren => None,
        };
        let next = std::iter::successors(start, Node::next_sibling).find(|node| !moving.contains(&node.address()));
        if is_modern(&parent) {
            let leaving =
                |node: &Node| self == Position::InsteadOfChildren || (self == Position::Instead && node == anchor);
            check_standard(&parent, &nodes, next.as_ref(), &leaving)?;
        }
        match self {
            Position::Instead => anchor.detach(),
            Position::InsteadOfChildren => anchor.remove_children(),
            _ => {}
        }
        for node in &nodes {
            place(&parent, node, next.as_ref());
        }
        Ok(())
    }

    /// The arguments are nodes and strings.
    fn insert_values(self, anchor: &Object, values: &Array) -> Throws<()> {
        let anchor = node_of(anchor)?;
        let mut nodes = Vec::new();
        for (number, (_, value)) in (1..).zip(values.iter()) {
            nodes.push(match value.view() {
                View::String(text) => anchor.create_text(text.clone()),
                View::Object(object) if is_modern(&anchor) || object.is_a("DOMNode") => {
                    let node: Held = crate::objects::held(object).ok_or_else(|| Fault::InvalidState.throw())?;
                    Node::clone(&node)
                }
                _ => {
                    let problem = format_args!("must be of type DOMNode|string, {} given", value.type_name());
                    return Err(argument_type_error(number, problem));
                }
            });
        }
        self.insert(&anchor, &nodes)
    }
}

#[builtin(hidden)]
fn dom_append(parent: &Object, nodes: &Array) -> Throws<()> {
    Position::Last.insert_values(parent, nodes)
}

#[builtin(hidden)]
fn dom_prepend(parent: &Object, nodes: &Array) -> Throws<()> {
    Position::First.insert_values(parent, nodes)
}

#[builtin(hidden)]
fn dom_replace_children(parent: &Object, nodes: &Array) -> Throws<()> {
    Position::InsteadOfChildren.insert_values(parent, nodes)
}

#[builtin(hidden)]
fn dom_before(sibling: &Object, nodes: &Array) -> Throws<()> {
    Position::Before.insert_values(sibling, nodes)
}

#[builtin(hidden)]
fn dom_after(sibling: &Object, nodes: &Array) -> Throws<()> {
    Position::After.insert_values(sibling, nodes)
}

#[builtin(hidden)]
fn dom_replace_with(old: &Object, nodes: &Array) -> Throws<()> {
    Position::Instead.insert_values(old, nodes)
}

#[builtin(hidden)]
fn dom_insert_adjacent_element(anchor: &Object, position: &Str, element: &Object) -> Throws<Value> {
    let (anchor, position, element) = (node_of(anchor)?, Position::named(position)?, node_of(element)?);
    if position.parent(&anchor).is_none() {
        return Ok(Value::NULL);
    }
    if !element.shares_document_with(&anchor) {
        crate::creation::adopt(&element, &anchor);
    }
    position.insert(&anchor, &[Node::clone(&element)])?;
    Ok(value_of(Some(Node::clone(&element))))
}

#[builtin(hidden)]
fn dom_insert_adjacent_text(anchor: &Object, position: &Str, text: &Str) -> Throws<()> {
    let anchor = node_of(anchor)?;
    Position::named(position)?.insert(&anchor, &[anchor.create_text(text.clone())])
}

#[builtin(hidden)]
fn dom_append_xml(fragment: &Object, markup: &[u8]) -> Throws<Value> {
    let fragment = node_of(fragment)?;
    let Some(document) = fragment.document() else { return Fault::NoModification.raise(&fragment) };
    let parsed = parse_content(markup, &document, Vec::new(), Default::default())?;
    for child in parsed.iter().flat_map(Node::children) {
        fragment.append(&child);
    }
    Ok(parsed.is_some().into())
}

#[builtin(hidden)]
fn dom_normalize(top: &Object) -> Throws<()> {
    let parents: Vec<_> = node_of(top)?.subtree().filter(|node| node.first_child().is_some()).collect();
    for child in parents.iter().flat_map(Node::children).filter(|child| child.kind() == Kind::Text) {
        match child.previous_sibling() {
            Some(previous) if previous.kind() == Kind::Text => previous.append_value(&child.value()),
            _ if child.value().is_empty() => {}
            _ => continue,
        }
        child.detach();
    }
    Ok(())
}
