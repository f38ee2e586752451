//! Writes HTML as libxml2 does.

use std::io::Write;

use sengi_core::Str;
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::names;
use sengi_ext_libxml::serialize::{VOID_ELEMENTS, escape, identifiers};
use sengi_ext_libxml::tree::{Document, Edge, Kind, Node};
use sengi_strings::html::doctype::Doctype;

use super::{RAW_TEXT_ELEMENTS, is_one_of};

pub const BOOLEAN_ATTRIBUTES: [&str; 13] = [
    "checked", "compact", "declare", "defer", "disabled", "ismap", "multiple", "nohref", "noresize", "noshade",
    "nowrap", "readonly", "selected",
];

/// The elements of HTML 4 around and in which formatting breaks lines.
const BLOCK_ELEMENTS: &str = "address area base blockquote body caption center col colgroup dd dir div dl dt fieldset form \
    frame frameset h1 h2 h3 h4 h5 h6 head hr html isindex legend li link menu meta noframes noscript ol optgroup option p \
    param pre style table tbody td tfoot th thead title tr ul";

struct Writer {
    out: Vec<u8>,
    breaks_lines: bool,
}

pub fn write(document: &Document, top: &Node) -> Vec<u8> {
    let mut writer = Writer { out: Vec::new(), breaks_lines: document.settings.borrow().formats_output };
    if top.kind() == Kind::Attribute {
        writer.attribute(top);
        return writer.out;
    }
    for edge in top.edges() {
        match edge {
            Edge::Open(node) => writer.start(&node),
            Edge::Close(node) if node.is_element() => writer.end(&node),
            Edge::Close(_) => {}
        }
    }
    if top.kind() != Kind::Document {
        return writer.out;
    }
    writer.out.push(b'\n');
    match document.encoding.borrow().as_ref().and_then(|name| Encoding::named(name)) {
        Some(encoding) => encoding.encode(writer.out),
        None => with_entities(&writer.out),
    }
}

fn with_entities(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for character in String::from_utf8_lossy(text).chars() {
        if character.is_ascii() {
            out.push(character as u8);
        } else if let Some(entity) = Doctype::Html4.entities().and_then(|all| all.preferred.get(&(character, None))) {
            _ = write!(out, "&{entity};");
        } else {
            _ = write!(out, "&#{};", u32::from(character));
        }
    }
    out
}

fn in_text(byte: u8) -> Option<&'static str> {
    if byte != b'\r' { sengi_ext_libxml::serialize::in_text(byte) } else { None }
}

impl Writer {
    fn put(&mut self, parts: &[&[u8]]) {
        for part in parts {
            self.out.extend_from_slice(part);
        }
    }

    /// Breaks the line between a tag of a block and what lies next to it in `parent`, unless that is text.
    fn break_line(&mut self, element: &Node, neighbour: Option<Node>, parent: Option<Node>) {
        let is_block = || element.is_in(b"") && BLOCK_ELEMENTS.split(' ').any(|name| element.is_named(name));
        let is_markup = neighbour.is_some_and(|it| !matches!(it.kind(), Kind::Text | Kind::EntityReference));
        if self.breaks_lines
            && is_markup
            && is_block()
            && parent.is_some_and(|it| it.is_element() && !it.name().starts_with(b"p"))
        {
            self.out.push(b'\n');
        }
    }

    fn attribute(&mut self, attribute: &Node) {
        self.put(&[b" ", &attribute.qualified_name()]);
        if attribute.is_empty_tag() || BOOLEAN_ATTRIBUTES.iter().any(|name| attribute.is_named(name)) {
            return;
        }
        let mut value = attribute.text();
        let is_anchor = attribute.is_named("name") && attribute.parent().is_some_and(|it| it.is_named("a"));
        if attribute.is_in(b"") && (is_anchor || matches!(&attribute.name()[..], b"href" | b"src" | b"action")) {
            let (space, uri) = value.split_at(value.iter().take_while(|&&byte| names::is_space(byte)).count());
            let mut escaped = space.to_vec();
            for &byte in uri {
                if byte.is_ascii_graphic() { escaped.push(byte) } else { _ = write!(escaped, "%{byte:02X}") }
            }
            value = escaped.into();
        }
        self.put(&[b"=\""]);
        escape(&mut self.out, &value, |byte| if byte == b'"' { Some("&quot;") } else { in_text(byte) });
        self.out.push(b'"');
    }

    fn start(&mut self, node: &Node) {
        match node.kind() {
            Kind::Element => {
                self.put(&[b"<", &node.qualified_name()]);
                for binding in node.declarations() {
                    self.put(&[b" ", &binding.attribute_name(), b"=\""]);
                    escape(&mut self.out, &binding.uri, sengi_ext_libxml::serialize::in_attribute);
                    self.out.push(b'"');
                }
                for attribute in node.attributes() {
                    self.attribute(&attribute);
                }
                self.out.push(b'>');
                self.break_line(node, node.first_child().filter(|it| it.next_sibling().is_some()), Some(node.clone()));
            }
            Kind::Text if !node.parent().is_some_and(|it| is_one_of(&it, &RAW_TEXT_ELEMENTS)) => {
                escape(&mut self.out, &node.value(), in_text)
            }
            Kind::Text | Kind::Cdata => self.put(&[&node.value()]),
            Kind::Comment => self.put(&[b"<!--", &node.value(), b"-->"]),
            Kind::Instruction => {
                self.put(&[b"<?", &node.name(), if node.value().is_empty() { b"" } else { b" " }, &node.value(), b">"])
            }
            Kind::EntityReference => self.put(&[b"&", &node.name(), b";"]),
            Kind::Doctype => {
                let identifiers = Str::formatted(identifiers(&node.declaration().unwrap_or_default()));
                self.put(&[b"<!DOCTYPE ", &node.name(), &identifiers, b">\n"]);
            }
            _ => {}
        }
    }

    fn end(&mut self, element: &Node) {
        if !is_one_of(element, &VOID_ELEMENTS) || !element.is_in(b"") {
            self.break_line(
                element,
                element.last_child().filter(|it| it.previous_sibling().is_some()),
                Some(element.clone()),
            );
            self.put(&[b"</", &element.qualified_name(), b">"]);
        }
        self.break_line(element, element.next_sibling(), element.parent());
    }
}
