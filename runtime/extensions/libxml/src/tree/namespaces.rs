//! The namespaces of nodes, and the declarations that bind prefixes to them.

use std::ops::Deref;
use std::rc::Rc;

use sengi_core::Str;

use super::{Kind, Node};
use crate::names::{self, XML_NAMESPACE, XMLNS_NAMESPACE};

#[derive(PartialEq)]
pub struct Binding {
    /// Empty for the default namespace.
    pub prefix: Str,
    /// Empty in `xmlns=""`.
    pub uri: Str,
}

#[derive(Clone, PartialEq)]
pub struct Namespace(Rc<Binding>);

impl Deref for Namespace {
    type Target = Binding;

    fn deref(&self) -> &Binding {
        &self.0
    }
}

impl Namespace {
    pub fn new(prefix: impl Into<Str>, uri: impl Into<Str>) -> Namespace {
        Namespace(Rc::new(Binding { prefix: prefix.into(), uri: uri.into() }))
    }

    pub fn xml() -> Namespace {
        Namespace::new("xml", XML_NAMESPACE)
    }

    /// The name of the attribute that declares it.
    pub fn attribute_name(&self) -> Str {
        if self.prefix.is_empty() { "xmlns".into() } else { Str::concat(&[b"xmlns:", &self.prefix]) }
    }
}

impl Node {
    pub fn namespace(&self) -> Option<Namespace> {
        self.fields().namespace.clone()
    }

    pub fn set_namespace(&self, namespace: Option<Namespace>) {
        self.edit().namespace = namespace.filter(|namespace| !namespace.uri.is_empty());
    }

    /// Empty if it has none.
    pub fn uri(&self) -> Str {
        self.fields().namespace.as_ref().map(|namespace| namespace.uri.clone()).unwrap_or_default()
    }

    /// Empty if it has none.
    pub fn prefix(&self) -> Str {
        self.fields().namespace.as_ref().map(|namespace| namespace.prefix.clone()).unwrap_or_default()
    }

    pub fn is_in(&self, uri: &[u8]) -> bool {
        self.fields().namespace.as_ref().map_or(uri.is_empty(), |namespace| namespace.uri[..] == *uri)
    }

    pub fn qualified_name(&self) -> Str {
        match self.prefix() {
            prefix if prefix.is_empty() => self.name(),
            prefix => Str::concat(&[&prefix, b":", &self.name()]),
        }
    }

    pub fn has_qualified_name(&self, name: &[u8]) -> bool {
        match self.prefix() {
            prefix if prefix.is_empty() => self.is_named(name),
            prefix => matches!(names::split(name), (Some(own), local) if *own == *prefix && self.is_named(local)),
        }
    }

    /// The declarations that are not attributes.
    pub fn declarations(&self) -> Vec<Namespace> {
        self.fields().rare.as_ref().map(|rare| rare.namespaces.clone()).unwrap_or_default()
    }

    pub fn set_declarations(&self, namespaces: Vec<Namespace>) {
        if !namespaces.is_empty() || self.fields().rare.is_some() {
            self.edit().rare.get_or_insert_default().namespaces = namespaces;
        }
    }

    /// Declares it here, unless this element declares the prefix already.
    pub fn declare(&self, namespace: &Namespace) -> bool {
        let is_free = namespace.prefix != *"xml" && self.declarations().iter().all(|it| it.prefix != namespace.prefix);
        if is_free {
            self.edit().rare.get_or_insert_default().namespaces.push(namespace.clone());
        }
        is_free
    }

    /// What an attribute of a modern document declares.
    pub fn as_binding(&self) -> Option<Namespace> {
        let prefix = || if self.prefix().is_empty() { Str::default() } else { self.name() };
        self.is_in(XMLNS_NAMESPACE.as_bytes()).then(|| Namespace::new(prefix(), self.text()))
    }

    /// The declarations here, in whichever form.
    pub fn bindings(&self) -> Vec<Namespace> {
        let mut bindings = self.declarations();
        bindings.extend(self.fields().attributes.iter().filter_map(Node::as_binding));
        bindings
    }

    /// The bindings that hold here, nearest first, without that of `xml`.
    pub fn bindings_in_scope(&self) -> Vec<Namespace> {
        let mut found: Vec<Namespace> = Vec::new();
        for binding in self.lineage().flat_map(|node| node.bindings()) {
            if found.iter().all(|nearer| nearer.prefix != binding.prefix) {
                found.push(binding);
            }
        }
        found
    }

    pub fn binding_of_prefix(&self, prefix: &[u8]) -> Option<Namespace> {
        if prefix == b"xml" {
            return Some(Namespace::xml());
        }
        self.lineage().flat_map(|node| node.bindings()).find(|binding| binding.prefix[..] == *prefix)
    }

    /// For an attribute, only a binding with a prefix will do.
    pub fn binding_of_uri(&self, uri: &[u8], user: Kind) -> Option<Namespace> {
        if uri == XML_NAMESPACE.as_bytes() {
            return Some(Namespace::xml());
        }
        let suits = |it: &Namespace| it.uri[..] == *uri && (user != Kind::Attribute || !it.prefix.is_empty());
        self.bindings_in_scope().into_iter().find(suits)
    }

    /// Declares the URI here, under its own prefix or the first numbered one that is free.
    pub fn declare_afresh(&self, wanted: &Namespace) -> Namespace {
        let stem = if wanted.prefix.is_empty() { "default".into() } else { wanted.prefix.clone() };
        let mut prefix = stem.clone();
        let mut number = 0;
        while self.binding_of_prefix(&prefix).is_some() {
            number += 1;
            prefix = Str::formatted(format_args!("{stem}{number}"));
        }
        let namespace = Namespace::new(prefix, &wanted.uri);
        self.declare(&namespace);
        namespace
    }

    /// After an element has moved: drops the declarations that its new ancestors make too, and adds those it now lacks.
    pub fn reconcile_namespaces(&self) {
        if !self.is_element() {
            return;
        }
        if let Some(parent) = self.parent() {
            let mut own = self.declarations();
            own.retain(|own| {
                let outer = parent.binding_of_uri(&own.uri, Kind::Element);
                !outer.is_some_and(|outer| own.prefix.is_empty() || outer.prefix == own.prefix)
            });
            self.set_declarations(own);
        }
        // As in libxml2, all that the subtree uses is bound at its top, even where it is declared further down.
        let mut chosen: Vec<(Kind, Namespace)> = Vec::new();
        for user in self.subtree().flat_map(|node| std::iter::once(node.clone()).chain(node.attributes())) {
            let Some(used) = user.namespace() else { continue };
            let holds = |it: &Namespace| user.binding_of_prefix(&it.prefix).as_ref() == Some(it);
            let known =
                chosen.iter().find(|(kind, it)| *kind == user.kind() && it.uri == used.uri).map(|it| it.1.clone());
            let namespace = known.unwrap_or_else(|| {
                let own = self
                    .binding_of_prefix(&used.prefix)
                    .filter(|it| *it == used && (user.is_element() || !it.prefix.is_empty()));
                let bound = own
                    .or_else(|| self.binding_of_uri(&used.uri, user.kind()))
                    .unwrap_or_else(|| self.declare_afresh(&used));
                chosen.push((user.kind(), bound.clone()));
                bound
            });
            // A declaration further down may hide the prefix.
            if holds(&namespace) || !holds(&used) {
                user.set_namespace(Some(namespace));
            }
        }
    }

    /// Declares on a copy what the original's ancestors declared for it.
    pub fn declare_missing(&self) {
        for element in self.subtree().filter(Node::is_element) {
            for used in std::iter::once(element.clone()).chain(element.attributes()).filter_map(|it| it.namespace()) {
                if used.uri != *XMLNS_NAMESPACE && element.binding_of_prefix(&used.prefix).is_none() {
                    self.declare(&used);
                }
            }
        }
    }

    /// A binding as a node under this element, which does not own it.
    pub fn namespace_node(&self, binding: &Namespace) -> Node {
        let node = self.create(Kind::Namespace, binding.prefix.clone(), binding.uri.clone());
        node.edit().parent = Rc::downgrade(&self.0);
        node
    }
}
