//! Writes trees as XML.

use std::io::Write;

use sengi_core::Str;

use crate::dtd::Declaration;
use crate::encoding::Encoding;
use crate::names::{self, XHTML_NAMESPACE, XML_NAMESPACE};
use crate::tree::{Document, Edge, Kind, Namespace, Node};

/// Deeper levels are not indented further.
const MAX_INDENTATION: usize = 30;

pub const VOID_ELEMENTS: [&str; 18] = [
    "area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen", "link",
    "meta", "param", "source", "track", "wbr",
];

pub fn quoted(text: &Str) -> String {
    match (text.contains(&b'"'), text.contains(&b'\'')) {
        (true, false) => format!("'{text}'"),
        _ => format!("\"{}\"", text.to_string().replace('"', "&quot;")),
    }
}

/// `PUBLIC` or `SYSTEM` and what follows, after a space.
pub fn identifiers(declaration: &Declaration) -> String {
    let system = declaration.system_id.as_ref().map(|id| format!(" {}", quoted(id))).unwrap_or_default();
    match &declaration.public_id {
        Some(id) => format!(" PUBLIC {}{system}", quoted(id)),
        None if system.is_empty() => system,
        None => format!(" SYSTEM{system}"),
    }
}

/// Appends text with those bytes replaced for which `replacement` has something.
pub fn escape(out: &mut Vec<u8>, text: &[u8], replacement: impl Fn(u8) -> Option<&'static str>) {
    let mut start = 0;
    for (index, &byte) in text.iter().enumerate() {
        if let Some(replacement) = replacement(byte) {
            out.extend_from_slice(&text[start..index]);
            out.extend_from_slice(replacement.as_bytes());
            start = index + 1;
        }
    }
    out.extend_from_slice(&text[start..]);
}

pub fn in_text(byte: u8) -> Option<&'static str> {
    Some(match byte {
        b'<' => "&lt;",
        b'>' => "&gt;",
        b'&' => "&amp;",
        b'\r' => "&#13;",
        _ => return None,
    })
}

pub fn in_attribute(byte: u8) -> Option<&'static str> {
    Some(match byte {
        b'"' => "&quot;",
        b'\n' => "&#10;",
        b'\t' => "&#9;",
        _ => return in_text(byte),
    })
}

/// Turns what is not ASCII, from `start` on, into hexadecimal references.
pub fn restrict_to_ascii(out: &mut Vec<u8>, start: usize) {
    if out[start..].is_ascii() {
        return;
    }
    for character in String::from_utf8_lossy(&out.split_off(start)).chars() {
        if character.is_ascii() { out.push(character as u8) } else { _ = write!(out, "&#x{:X};", u32::from(character)) }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub indents: bool,
    pub expands_empty_tags: bool,
    pub omits_declaration: bool,
}

#[derive(Default)]
struct Serializer {
    out: Vec<u8>,
    style: Style,
    is_ascii: bool,
    is_modern: bool,
    is_xhtml: bool,
    /// For each open element: whether its children are indented, its name, and how many bindings held outside it.
    open: Vec<(bool, Str, usize)>,
    /// What has been declared, where the tree does not say.
    bindings: Vec<Namespace>,
    invented_prefixes: usize,
}

pub fn node(node: &Node, style: Style) -> Vec<u8> {
    let mut serializer = Serializer::new(node.document().as_deref(), style);
    serializer.tree(node);
    serializer.out
}

/// In the document's encoding.
pub fn document(document: &Document, style: Style) -> Vec<u8> {
    let mut serializer = Serializer::new(Some(document), style);
    let name = document.encoding.borrow().clone();
    let encoding = name.as_ref().and_then(|name| Encoding::named(name));
    serializer.is_ascii = encoding.is_none();
    if !style.omits_declaration {
        serializer.put(&[
            b"<?xml version=\"",
            &document.version.borrow().clone().unwrap_or_else(|| "1.0".into()),
            b"\"",
        ]);
        if let Some(name) = name {
            serializer.put(&[b" encoding=\"", &name, b"\""]);
        }
        if let Some(standalone) = document.standalone.get() {
            serializer.put(&[if standalone { b" standalone=\"yes\"" } else { b" standalone=\"no\"" }]);
        }
        serializer.put(&[b"?>\n"]);
    }
    for child in document.root.children() {
        serializer.tree(&child);
        if !serializer.is_modern || child.kind() == Kind::Doctype {
            serializer.out.push(b'\n');
        }
    }
    match encoding {
        Some(encoding) if encoding.is_utf16() => {
            [encoding.byte_order_mark(), &encoding.encode(serializer.out)].concat()
        }
        Some(encoding) => encoding.encode(serializer.out),
        None => serializer.out,
    }
}

impl Serializer {
    fn new(document: Option<&Document>, style: Style) -> Serializer {
        let is_modern = document.is_some_and(|document| document.is_modern.get());
        let public_id = document.and_then(|document| document.doctype()?.declaration()?.public_id.clone());
        let is_xhtml = !is_modern && public_id.is_some_and(|id| id.starts_with(b"-//W3C//DTD XHTML 1.0 "));
        Serializer { style, is_modern, is_xhtml, ..Serializer::default() }
    }

    fn put(&mut self, parts: &[&[u8]]) {
        for part in parts {
            self.out.extend_from_slice(part);
        }
    }

    fn escaped(&mut self, text: &[u8], replacement: impl Fn(u8) -> Option<&'static str>) {
        let start = self.out.len();
        escape(&mut self.out, text, replacement);
        if self.is_ascii {
            restrict_to_ascii(&mut self.out, start);
        }
    }

    fn indents(&self) -> bool {
        self.open.last().map_or(self.style.indents, |open| open.0)
    }

    fn break_line(&mut self) {
        self.out.push(b'\n');
        self.out.resize(self.out.len() + 2 * self.open.len().min(MAX_INDENTATION), b' ');
    }

    fn tree(&mut self, top: &Node) {
        if top.kind() == Kind::Attribute {
            return self.attribute(&top.qualified_name(), top);
        }
        // One walk for the tree, and one for each template that it is in.
        let mut walks = vec![top.edges()];
        while let Some(walk) = walks.last_mut() {
            let Some(edge) = walk.next() else {
                walks.pop();
                continue;
            };
            match edge {
                Edge::Open(node) => {
                    if !self.open.is_empty() && self.indents() {
                        self.break_line();
                    }
                    self.start(&node);
                    walks.extend(node.template().map(|content| content.edges()));
                }
                Edge::Close(node) if node.is_element() => self.end(&node),
                Edge::Close(_) => {}
            }
        }
    }

    fn start(&mut self, node: &Node) {
        let value = node.value();
        match node.kind() {
            Kind::Element => self.start_tag(node),
            Kind::Text => self.escaped(&value, in_text),
            Kind::Cdata => {
                let text = Str::formatted(value.to_string().replace("]]>", "]]]]><![CDATA[>"));
                self.put(&[b"<![CDATA[", &text, b"]]>"]);
            }
            Kind::Comment => self.put(&[b"<!--", &value, b"-->"]),
            Kind::Instruction if value.is_empty() && !self.is_modern => self.put(&[b"<?", &node.name(), b"?>"]),
            Kind::Instruction => self.put(&[b"<?", &node.name(), b" ", &value, b"?>"]),
            Kind::EntityReference => self.put(&[b"&", &node.name(), b";"]),
            Kind::Doctype => {
                let declaration = node.declaration().unwrap_or_default();
                self.put(&[b"<!DOCTYPE ", &node.name(), &Str::formatted(identifiers(&declaration))]);
                let dtd = declaration.dtd.clone().unwrap_or_default();
                let written = |it: &Node| {
                    format!("<!NOTATION {}{} >\n", it.name(), identifiers(&it.declaration().unwrap_or_default()))
                };
                let notations: String =
                    dtd.listed.iter().filter(|node| node.kind() == Kind::Notation).map(written).collect();
                if !notations.is_empty() || !dtd.markup.is_empty() {
                    self.put(&[b" [\n", &Str::formatted(notations), &dtd.markup, b"]"]);
                }
                self.out.push(b'>');
            }
            _ => {}
        }
    }

    fn declaration(&mut self, binding: &Namespace) {
        self.put(&[b" ", &binding.attribute_name(), b"=\""]);
        self.escaped(&binding.uri, in_attribute);
        self.out.push(b'"');
    }

    fn attribute(&mut self, name: &[u8], attribute: &Node) {
        self.put(&[b" ", name, b"=\""]);
        self.escaped(&attribute.value(), in_attribute);
        for child in attribute.children() {
            if child.is_text() { self.escaped(&child.value(), in_attribute) } else { self.start(&child) }
        }
        self.out.push(b'"');
    }

    fn start_tag(&mut self, element: &Node) {
        let outer_bindings = self.bindings.len();
        let name = if self.is_modern { self.modern_tag(element) } else { self.classic_tag(element) };
        let is_mixed = || element.children().any(|child| child.is_text() || child.kind() == Kind::EntityReference);
        let is_preserved =
            || element.attribute_in(XML_NAMESPACE.as_bytes(), b"space").is_some_and(|it| it.text() == *"preserve");
        self.open.push((self.indents() && !is_mixed() && !is_preserved(), name, outer_bindings));
        if self.has_content(element) {
            self.out.push(b'>');
        }
        if self.lacks_content_type(element) {
            if self.indents() {
                self.break_line();
            }
            let encoding =
                element.document().and_then(|it| it.encoding.borrow().clone()).unwrap_or_else(|| "UTF-8".into());
            self.put(&[b"<meta http-equiv=\"Content-Type\" content=\"text/html; charset=", &encoding, b"\" />"]);
        }
    }

    fn has_content(&self, element: &Node) -> bool {
        element.first_child().is_some() || element.template().is_some() || self.lacks_content_type(element)
    }

    /// Whether it is the `head` of XHTML 1.0, and does not name the encoding.
    fn lacks_content_type(&self, element: &Node) -> bool {
        let names_it =
            |meta: Node| meta.attribute("http-equiv").is_some_and(|it| it.eq_ignore_ascii_case(b"content-type"));
        self.is_xhtml && element.is_named("head") && !element.elements().any(names_it)
    }

    /// XHTML 1.0 has some attributes under two names, for the sake of old browsers.
    fn twin_attributes(&mut self, element: &Node) {
        let named = |name: &str| element.find_attribute(|it| it.has_qualified_name(name.as_bytes()));
        let is_target = "a p div img map applet form frame iframe".split(' ').any(|name| element.is_named(name));
        for (given, twin) in [("name", "id"), ("lang", "xml:lang"), ("xml:lang", "lang")] {
            if let Some(attribute) = named(given)
                && named(twin).is_none()
                && (is_target || given != "name")
            {
                self.attribute(twin.as_bytes(), &attribute);
            }
        }
    }

    fn classic_tag(&mut self, element: &Node) -> Str {
        let name = element.qualified_name();
        self.put(&[b"<", &name]);
        let declarations = element.declarations();
        for binding in &declarations {
            self.declaration(binding);
        }
        if self.is_xhtml && name == *"html" && declarations.is_empty() && element.is_in(b"") {
            self.declaration(&Namespace::new("", XHTML_NAMESPACE));
        }
        for attribute in element.attributes() {
            self.attribute(&attribute.qualified_name(), &attribute);
        }
        if self.is_xhtml {
            self.twin_attributes(element);
        }
        name
    }

    fn bound(&self, prefix: &Str) -> Str {
        let binding = self.bindings.iter().rfind(|binding| binding.prefix == *prefix);
        binding.map(|binding| binding.uri.clone()).unwrap_or_default()
    }

    fn prefix_of(&self, uri: &Str) -> Option<Str> {
        let suits = |it: &&Namespace| it.uri == *uri && !it.prefix.is_empty() && self.bound(&it.prefix) == *uri;
        self.bindings.iter().rfind(suits).map(|binding| binding.prefix.clone())
    }

    /// A prefix for a node's namespace, and the declaration that it needs.
    fn choose_prefix(&mut self, node: &Node, outer_bindings: usize) -> (Str, Option<Namespace>) {
        let (mut prefix, uri) = (node.prefix(), node.uri());
        let can_be_own = node.is_element() || !prefix.is_empty();
        if prefix == *"xml" || (can_be_own && self.bound(&prefix) == uri) {
            return (prefix, None);
        }
        if let Some(other) = self.prefix_of(&uri) {
            return (other, None);
        }
        let is_taken = self.bindings[outer_bindings..].iter().any(|binding| binding.prefix == prefix);
        if !can_be_own || (is_taken && !prefix.is_empty()) {
            self.invented_prefixes += 1;
            prefix = format!("ns{}", self.invented_prefixes).into();
        }
        let binding = Namespace::new(&prefix, uri);
        self.bindings.push(binding.clone());
        (prefix, Some(binding))
    }

    /// Makes up the declarations that the attributes lack.
    fn modern_tag(&mut self, element: &Node) -> Str {
        let join = |prefix: &Str, node: &Node| match prefix.is_empty() {
            true => node.name(),
            false => Str::concat(&[prefix, b":", &node.name()]),
        };
        let outer_bindings = self.bindings.len();
        self.bindings.extend(element.bindings());
        let (prefix, own) = self.choose_prefix(element, outer_bindings);
        let name = join(&prefix, element);
        self.put(&[b"<", &name]);
        if let Some(binding) = &own {
            self.declaration(binding);
        }
        for attribute in element.attributes() {
            match attribute.as_binding() {
                Some(binding) if own.as_ref().is_some_and(|own| own.prefix == binding.prefix) => {}
                None if attribute.namespace().is_some() => {
                    let (prefix, needed) = self.choose_prefix(&attribute, outer_bindings);
                    if let Some(binding) = needed {
                        self.declaration(&binding);
                    }
                    self.attribute(&join(&prefix, &attribute), &attribute);
                }
                _ => self.attribute(&attribute.qualified_name(), &attribute),
            }
        }
        name
    }

    fn end(&mut self, element: &Node) {
        let Some((indents, name, outer_bindings)) = self.open.pop() else { return };
        self.bindings.truncate(outer_bindings);
        let is_html = self.is_xhtml || (self.is_modern && element.is_in(XHTML_NAMESPACE.as_bytes()));
        if self.has_content(element) {
            if indents {
                self.break_line();
            }
        } else if is_html && VOID_ELEMENTS.iter().any(|void| names::split(&name).1 == void.as_bytes()) {
            return self.put(&[b" />"]);
        } else if is_html || self.style.expands_empty_tags {
            self.out.push(b'>');
        } else {
            return self.put(&[b"/>"]);
        }
        self.put(&[b"</", &name, b">"]);
    }
}
