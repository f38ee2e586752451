//! What the HTML standard adds to documents and elements.

use sengi_core::{Object, Str, Throws, builtin};
use sengi_ext_libxml::builder::parse_content;
use sengi_ext_libxml::options::{LIBXML_NOERROR, LIBXML_NOWARNING, Options};
use sengi_ext_libxml::tree::{Document, Held, Kind, Node};
use sengi_ext_libxml::{names, serialize};

use super::{is_one_of, standard_parser, standard_writer};
use crate::faults::Fault;
use crate::mutation::Position;
use crate::objects::{is_html_element, is_in_html5, node_of};

fn part(document: &Document, names: &[&str]) -> Option<Node> {
    let top = document.element().filter(|top| top.is_named("html"))?;
    top.elements().find(|child| is_html_element(child) && is_one_of(child, names))
}

pub fn head(document: &Document) -> Option<Node> {
    part(document, &["head"])
}

pub fn body(document: &Document) -> Option<Node> {
    part(document, &["body", "frameset"])
}

pub fn set_body(document: &Document, new: Option<Held>) -> Throws<()> {
    let unfit = || Fault::Hierarchy.saying("The new body must either be a body or a frameset tag");
    let new = new.filter(|new| is_one_of(new, &["body", "frameset"])).ok_or_else(unfit)?;
    let top = document
        .element()
        .ok_or_else(|| Fault::Hierarchy.saying("A body can only be set if there is a document element"))?;
    if new.contains(&top) {
        return Err(Fault::Hierarchy.throw());
    }
    let old = body(document);
    top.insert(&new, old.as_ref());
    if let Some(old) = old.filter(|old| *old != *new) {
        old.detach();
    }
    Ok(())
}

fn title_element(document: &Document) -> Option<Node> {
    match document.element() {
        Some(svg) if svg.is_named("svg") => svg.elements().find(|child| child.is_named("title")),
        _ => document.root.descendants().find(|node| is_html_element(node) && node.is_named("title")),
    }
}

pub fn title(document: &Document) -> Str {
    title_element(document).map(|title| names::collapse(&title.own_text())).unwrap_or_default()
}

pub fn set_title(document: &Document, text: Str) {
    let create = || {
        let parent = document.element().filter(|top| top.is_named("svg")).or_else(|| head(document))?;
        let title = parent.create(Kind::Element, "title".into(), Str::default());
        title.set_namespace(parent.namespace());
        let next = if parent.is_named("svg") { parent.first_child() } else { None };
        parent.insert(&title, next.as_ref());
        Some(title)
    };
    if let Some(title) = title_element(document).or_else(create) {
        title.set_text(text);
    }
}

pub fn markup(nodes: impl IntoIterator<Item = Node>) -> Vec<u8> {
    let write = |node: Node| {
        if is_in_html5(&node) { standard_writer::write(&node) } else { serialize::node(&node, Default::default()) }
    };
    nodes.into_iter().flat_map(write).collect()
}

fn parse(markup: &[u8], context: &Node) -> Throws<Vec<Node>> {
    let Some(document) = context.document().filter(|document| !document.is_html.get()) else {
        return standard_parser::parse_fragment(&String::from_utf8_lossy(markup), context);
    };
    let mut bindings = context.bindings_in_scope();
    bindings.extend(context.namespace());
    let fragment = parse_content(markup, &document, bindings, Options(LIBXML_NOERROR | LIBXML_NOWARNING))?;
    Ok(fragment.ok_or_else(|| Fault::Syntax.saying("XML fragment is not well-formed"))?.children().collect())
}

pub fn set_inner_markup(element: &Node, markup: &[u8]) -> Throws<()> {
    let holder = if is_html_element(element) && element.is_named("template") {
        element.ensure_template()
    } else {
        element.clone()
    };
    Position::InsteadOfChildren.insert(&holder, &parse(markup, element)?)
}

fn insert_markup(element: &Node, position: Position, markup: &[u8]) -> Throws<()> {
    let context = position.parent(element).filter(|parent| parent.kind() != Kind::Document);
    position.insert(element, &parse(markup, &context.ok_or_else(|| Fault::NoModification.throw())?)?)
}

pub fn set_outer_markup(element: &Node, markup: &[u8]) -> Throws<()> {
    if element.parent().is_some() { insert_markup(element, Position::Instead, markup) } else { Ok(()) }
}

#[builtin(hidden)]
fn dom_insert_adjacent_html(element: &Object, position: &Str, markup: &[u8]) -> Throws<()> {
    insert_markup(&*node_of(element)?, Position::named(position)?, markup)
}
