//! Writes HTML as its standard says.

use sengi_ext_libxml::serialize::VOID_ELEMENTS;
use sengi_ext_libxml::tree::{Edge, Kind, Node};

use super::{RAW_TEXT_ELEMENTS, is_one_of};
use crate::objects::is_html_element;

fn escape(out: &mut Vec<u8>, mut text: &[u8], is_attribute: bool) {
    while let [first, ..] = text {
        let (written, length): (&[u8], _) = match text {
            [b'&', ..] => (b"&amp;", 1),
            [0xC2, 0xA0, ..] => (b"&nbsp;", 2),
            [b'"', ..] if is_attribute => (b"&quot;", 1),
            [b'<', ..] if !is_attribute => (b"&lt;", 1),
            [b'>', ..] if !is_attribute => (b"&gt;", 1),
            _ => (std::slice::from_ref(first), 1),
        };
        out.extend_from_slice(written);
        text = &text[length..];
    }
}

fn start(out: &mut Vec<u8>, node: &Node) {
    let is_raw = |parent: Node| is_html_element(&parent) && is_one_of(&parent, &RAW_TEXT_ELEMENTS);
    match node.kind() {
        Kind::Element => {
            out.extend([b"<", &node.qualified_name()[..]].concat());
            for attribute in node.attributes() {
                out.extend([b" ", &attribute.qualified_name()[..], b"=\""].concat());
                escape(out, &attribute.text(), true);
                out.push(b'"');
            }
            out.push(b'>');
        }
        Kind::Text | Kind::Cdata if node.parent().is_some_and(is_raw) => out.extend_from_slice(&node.value()),
        Kind::Text | Kind::Cdata => escape(out, &node.value(), false),
        Kind::Comment => out.extend([b"<!--", &node.value()[..], b"-->"].concat()),
        Kind::Instruction => out.extend([b"<?", &node.name()[..], b" ", &node.value(), b">"].concat()),
        Kind::EntityReference => out.extend([b"&", &node.name()[..], b";"].concat()),
        Kind::Doctype => out.extend([b"<!DOCTYPE ", &node.name()[..], b">"].concat()),
        _ => {}
    }
}

pub fn write(top: &Node) -> Vec<u8> {
    let mut out = Vec::new();
    // One walk for the tree, and one for each template that it is in.
    let mut walks = vec![top.edges()];
    while let Some(walk) = walks.last_mut() {
        match walk.next() {
            Some(Edge::Open(node)) => {
                start(&mut out, &node);
                walks.extend(node.template().map(|content| content.edges()));
            }
            Some(Edge::Close(node))
                if node.is_element() && !(is_html_element(&node) && is_one_of(&node, &VOID_ELEMENTS)) =>
            {
                out.extend([b"</", &node.qualified_name()[..], b">"].concat());
            }
            Some(Edge::Close(_)) => {}
            None => _ = walks.pop(),
        }
    }
    out
}
