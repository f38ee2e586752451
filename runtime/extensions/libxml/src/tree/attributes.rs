//! The attributes of elements.

use std::rc::Rc;

use sengi_core::Str;

use super::{Kind, Namespace, Node};
use crate::dtd::AttributeType;
use crate::names::XML_NAMESPACE;

impl Node {
    pub fn attribute_at(&self, index: usize) -> Option<Node> {
        self.fields().attributes.get(index).cloned()
    }

    pub fn attribute_count(&self) -> usize {
        self.fields().attributes.len()
    }

    pub fn attributes(&self) -> impl Iterator<Item = Node> + use<> {
        let element = self.clone();
        (0..).map_while(move |index| element.attribute_at(index))
    }

    pub fn find_attribute(&self, is_wanted: impl Fn(&Node) -> bool) -> Option<Node> {
        self.fields().attributes.iter().find(|attribute| is_wanted(attribute)).cloned()
    }

    /// An empty URI means no namespace.
    pub fn attribute_in(&self, uri: &[u8], name: &[u8]) -> Option<Node> {
        self.find_attribute(|attribute| attribute.is_named(name) && attribute.is_in(uri))
    }

    /// The value of an attribute without a namespace.
    pub fn attribute(&self, name: &str) -> Option<Str> {
        self.attribute_in(b"", name.as_bytes()).map(|attribute| attribute.text())
    }

    /// The nearest `xml:name`, here or above.
    pub fn inherited(&self, name: &str) -> Option<Str> {
        let own = |node: Node| node.attribute_in(XML_NAMESPACE.as_bytes(), name.as_bytes());
        self.lineage().find_map(own).map(|attribute| attribute.text())
    }

    /// Adds it at the end, whatever others there are.
    pub fn add_attribute(&self, attribute: &Node) {
        self.insert_attribute(attribute, usize::MAX);
    }

    pub fn insert_attribute(&self, attribute: &Node, index: usize) {
        attribute.detach();
        if !attribute.shares_document_with(self) {
            attribute.move_to(self.document().as_ref());
        }
        attribute.edit().parent = Rc::downgrade(&self.0);
        let index = index.min(self.attribute_count());
        self.edit().attributes.insert(index, attribute.clone());
        attribute.note_change();
        attribute.refresh_id();
    }

    pub fn reserve_attributes(&self, count: usize) {
        self.edit().attributes.reserve_exact(count);
    }

    pub fn set_attribute(&self, namespace: Option<Namespace>, name: &Str, value: Str) -> Node {
        let uri = namespace.as_ref().map(|namespace| namespace.uri.clone()).unwrap_or_default();
        if let Some(attribute) = self.attribute_in(&uri, name) {
            attribute.set_namespace(namespace);
            attribute.set_text(value);
            return attribute;
        }
        let attribute = self.create(Kind::Attribute, name.clone(), value);
        attribute.set_namespace(namespace);
        self.add_attribute(&attribute);
        if attribute.is_id_by_nature() {
            attribute.set_id(true);
        }
        attribute
    }

    /// Whether the kind of document, or its DTD, makes this attribute an ID.
    pub fn is_id_by_nature(&self) -> bool {
        let (Some(document), Some(element)) = (self.document(), self.parent()) else { return false };
        if self.is_named("id") {
            let is_plain = self.is_in(b"") && (document.is_html.get() || document.is_modern.get());
            if is_plain || self.is_in(XML_NAMESPACE.as_bytes()) {
                return true;
            }
        }
        let Some(dtd) = document.dtd() else { return false };
        dtd.attribute(&element.qualified_name(), &self.qualified_name()).is_some_and(|it| it.kind == AttributeType::Id)
    }

    pub fn is_id(&self) -> bool {
        self.fields().is_id
    }

    /// Says whether no other attribute has this ID.
    pub fn set_id(&self, is_id: bool) -> bool {
        self.edit().is_id = is_id;
        self.refresh_id()
    }

    pub(super) fn refresh_id(&self) -> bool {
        !self.is_id() || self.document().is_none_or(|document| document.register_id(self))
    }

    /// Turns an attribute's value into the text node that DOM shows under it.
    pub fn expose_value(&self) {
        if self.kind() == Kind::Attribute && !self.value().is_empty() {
            // No list of nodes is affected, so this does not count as a change.
            let text = self.create_text(self.value());
            text.edit().parent = Rc::downgrade(&self.0);
            let mut fields = self.edit();
            fields.value = Str::default();
            fields.last = Rc::downgrade(&text.0);
            fields.first = Some(text);
        }
    }
}
