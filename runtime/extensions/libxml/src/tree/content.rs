//! The text in nodes, and where they stand.

use sengi_core::Str;

use super::{Kind, Node};
use crate::names::{self, XML_NAMESPACE};
use crate::uri;

impl Node {
    /// All the text in and under it, through entities.
    pub fn text(&self) -> Str {
        match self.first_child() {
            None if self.kind() != Kind::EntityReference => return self.value(),
            Some(only) if only.is_text() && only.next_sibling().is_none() => return only.value(),
            _ => {}
        }
        let mut text = Vec::new();
        self.gather_text(&mut text);
        text.into()
    }

    /// The parser has refused entities that refer to themselves.
    fn gather_text(&self, text: &mut Vec<u8>) {
        for node in self.subtree() {
            match node.kind() {
                Kind::Text | Kind::Cdata => text.extend_from_slice(&node.fields().value),
                Kind::EntityReference => match names::predefined_entity(&node.name()) {
                    Some(character) => text.extend_from_slice(character),
                    None => {
                        if let Some(entity) = node.document().and_then(|document| document.entity(&node.name())) {
                            text.extend_from_slice(&entity.text());
                        }
                    }
                },
                _ => {}
            }
        }
    }

    /// The text of its children, without that of child elements.
    pub fn own_text(&self) -> Str {
        if self.elements().next().is_none() {
            return self.text();
        }
        let mut text = Vec::new();
        for child in self.children().filter(|child| !child.is_element()) {
            child.gather_text(&mut text);
        }
        text.into()
    }

    /// Replaces what is in it by this text.
    pub fn set_text(&self, text: Str) {
        match self.kind() {
            Kind::Element | Kind::Fragment => {
                self.remove_children();
                if !text.is_empty() {
                    self.append(&self.create_text(text));
                }
            }
            Kind::Attribute => {
                self.remove_children();
                self.set_value(text);
                self.note_change();
                self.edit().is_empty_tag = false;
                self.refresh_id();
                if self.object().is_some() {
                    self.expose_value();
                }
            }
            Kind::Text | Kind::Cdata | Kind::Comment | Kind::Instruction => self.set_value(text),
            _ => {}
        }
    }

    /// The same for text in which `&` starts a reference.
    pub fn set_markup_text(&self, markup: &Str) {
        if !markup.contains(&b'&') || !matches!(self.kind(), Kind::Element | Kind::Attribute) {
            return self.set_text(markup.clone());
        }
        self.set_text(Str::default());
        let mut text = Vec::new();
        let mut rest = &markup[..];
        while let Some(start) = memchr::memchr(b'&', rest) {
            text.extend_from_slice(&rest[..start]);
            rest = &rest[start + 1..];
            let Some(end) = memchr::memchr(b';', rest) else { break };
            let name = &rest[..end];
            rest = &rest[end + 1..];
            if let Some(digits) = name.strip_prefix(b"#") {
                if let Some(character) = names::referenced_number(digits).filter(|&it| it != 0).and_then(char::from_u32)
                {
                    names::push_character(&mut text, character);
                }
            } else if let Some(character) = names::predefined_entity(name) {
                text.extend_from_slice(character);
            } else if !name.is_empty() {
                self.append_text(&std::mem::take(&mut text));
                self.append(&self.create(Kind::EntityReference, name.into(), Str::default()));
            }
        }
        text.extend_from_slice(rest);
        self.append_text(&text);
        self.refresh_id();
    }

    /// Adds to the last child, if that is text.
    pub fn append_text(&self, text: &[u8]) {
        match self.last_child() {
            _ if text.is_empty() => {}
            Some(last) if last.kind() == Kind::Text => last.append_value(text),
            _ => self.append(&self.create_text(text.into())),
        }
    }

    pub fn base_uri(&self) -> Option<Str> {
        let document = self.document()?;
        if document.is_html.get() {
            let declared = document.root.descendants().find(|node| node.is_element() && node.is_named("base"));
            return declared.and_then(|base| base.attribute("href")).or_else(|| document.url.borrow().clone());
        }
        let own = |node: Node| node.attribute_in(XML_NAMESPACE.as_bytes(), b"base");
        let bases: Vec<_> = self.lineage().filter_map(own).collect();
        let url = document.url.borrow().clone();
        bases.iter().rev().fold(url, |outer, base| Some(uri::resolve(&base.text(), outer.as_ref())))
    }
}
