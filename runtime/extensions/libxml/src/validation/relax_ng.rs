//! RELAX NG in its XML syntax. The leaves of its patterns are the elements of the schema.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sengi_core::{Str, Throws};

use super::datatypes::{Datatypes, compare, normalize};
use super::pattern::{Pattern, UNBOUNDED};
use super::{MAX_DEPTH, Source};
use crate::diagnostics::{Diagnostic, Level};
use crate::tree::{Document, Kind, Node};
use crate::{names, uri};

const NAMESPACE: &[u8] = b"http://relaxng.org/ns/structure/1.0";

/// How deep files may include each other, and definitions refer to each other outside elements.
const MAX_NESTING: usize = 32;

pub struct Grammar {
    _document: Rc<Document>,
    root: Node,
    datatypes: Datatypes,
    contents: RefCell<FxHashMap<usize, Pattern<Node>>>,
}

fn parts(node: &Node) -> impl Iterator<Item = Node> + use<> {
    node.elements().filter(|child| child.is_in(NAMESPACE))
}

fn name_in(node: &Node) -> Option<Str> {
    node.attribute("name").map(|name| names::collapse(&name))
}

/// The `start` or `define` elements of this name in a grammar. Those in an `include` replace the included ones.
fn definitions(grammar: &Node, name: &Option<Str>) -> Vec<Node> {
    let within = |part: Node| match &part.name()[..] {
        b"start" | b"define" if name_in(&part) == *name => vec![part],
        b"div" => definitions(&part, name),
        b"include" => Some(definitions(&part, name))
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| part.last_child().map(|included| definitions(&included, name)).unwrap_or_default()),
        _ => Vec::new(),
    };
    parts(grammar).flat_map(within).collect()
}

fn referenced(reference: &Node) -> Vec<Node> {
    let is_scope = |node: &Node| node.is_named("grammar") && !node.parent().is_some_and(|it| it.is_named("include"));
    let scope = reference.lineage().filter(is_scope).nth(usize::from(reference.is_named("parentRef")));
    scope.map(|grammar| definitions(&grammar, &name_in(reference))).unwrap_or_default()
}

fn compile(node: &Node, depth: usize) -> Pattern<Node> {
    let all = || parts(node).map(|part| compile(&part, depth)).collect::<Vec<_>>();
    let text = || Pattern::Leaf(node.clone()).repeat(0, UNBOUNDED);
    let combined = |definitions: Vec<Node>| {
        let interleaves = definitions.iter().any(|it| it.attribute("combine").is_some_and(|it| it == *"interleave"));
        let patterns = definitions.iter().map(|definition| compile(definition, depth + 1));
        if interleaves { Pattern::interleave(patterns.collect()) } else { Pattern::choice(patterns) }
    };
    match &node.name()[..] {
        _ if depth > MAX_NESTING => Pattern::Impossible,
        b"element" | b"attribute" | b"data" | b"value" | b"list" => Pattern::Leaf(node.clone()),
        b"notAllowed" => Pattern::Impossible,
        b"text" => text(),
        b"mixed" => Pattern::interleave(vec![Pattern::sequence(all()), text()]),
        b"choice" | b"except" => Pattern::choice(all()),
        b"interleave" => Pattern::interleave(all()),
        b"optional" => Pattern::sequence(all()).repeat(0, 1),
        b"zeroOrMore" => Pattern::sequence(all()).repeat(0, UNBOUNDED),
        b"oneOrMore" => Pattern::sequence(all()).repeat(1, UNBOUNDED),
        b"grammar" => combined(definitions(node, &None)),
        b"ref" | b"parentRef" => combined(referenced(node)),
        _ => Pattern::sequence(all()),
    }
}

fn has_name(class: &Node, node: &Node) -> bool {
    let inherited = || class.lineage().find_map(|it| it.attribute("ns")).unwrap_or_default();
    let is_spelled = |name: Str| match names::split(&name) {
        (Some(prefix), local) => {
            node.is_named(local) && class.binding_of_prefix(prefix).is_some_and(|it| node.is_in(&it.uri))
        }
        (None, local) if class.is_named("attribute") => {
            node.is_named(local) && node.is_in(&class.attribute("ns").unwrap_or_default())
        }
        (None, local) => node.is_named(local) && node.is_in(&inherited()),
    };
    let any_part = || parts(class).any(|part| has_name(&part, node));
    match &class.name()[..] {
        b"name" => is_spelled(names::collapse(&class.text())),
        b"anyName" => !any_part(),
        b"nsName" => node.is_in(&inherited()) && !any_part(),
        b"choice" | b"except" => any_part(),
        _ => name_in(class).map_or_else(|| parts(class).take(1).any(|part| has_name(&part, node)), is_spelled),
    }
}

/// Gives a schema's document, with each file that it refers to as the last child of the reference.
fn read(source: Source, depth: usize) -> Throws<Option<Rc<Document>>> {
    let text = if depth < MAX_NESTING { source.fetch()? } else { None };
    let Some(document) = text.map(|text| source.parse(&text)).transpose()?.flatten() else {
        let words = if let Source::File(url) = source { format!("load {url}") } else { "parse schemas".into() };
        return Diagnostic::new(Level::Error, 1065, format_args!("xmlRelaxNGParse: could not {words}"))
            .report()
            .map(|()| None);
    };
    for node in document.root.descendants().filter(|node| node.is_in(NAMESPACE)).collect::<Vec<_>>() {
        let Some(href) = node.attribute("href") else { continue };
        let url = uri::resolve(&href, node.base_uri().as_ref());
        let Some(other) = read(Source::File(&url), depth + 1)? else { return Ok(None) };
        if let Some(root) = other.element() {
            node.append(&root);
        }
    }
    Ok(Some(document))
}

impl Grammar {
    /// Reports what is wrong with a schema that it cannot give.
    pub fn load(source: Source) -> Throws<Option<Grammar>> {
        let Some(document) = read(source, 0)? else { return Ok(None) };
        let Some(root) = document.element().filter(|root| root.is_in(NAMESPACE)) else {
            let message = format!("xmlRelaxNGParse: {} is empty", source.name());
            return Diagnostic::new(Level::Error, 1022, message).report().map(|()| None);
        };
        let fault = |node: Node| match &node.name()[..] {
            _ if !node.is_in(NAMESPACE) => None,
            b"element" if parts(&node).count() <= usize::from(name_in(&node).is_none()) => {
                Some(Diagnostic::about(&node, 1018, "xmlRelaxNGParseElement: element has no content"))
            }
            b"ref" | b"parentRef" if referenced(&node).is_empty() => Some(Diagnostic::about(
                &node,
                1101,
                format_args!("Reference {} has no matching definition", name_in(&node)?),
            )),
            b"grammar" if node == root && definitions(&node, &None).is_empty() => {
                Some(Diagnostic::about(&node, 1044, "grammar has no <start>"))
            }
            _ => None,
        };
        if let Some(fault) = root.subtree().find_map(fault) {
            return fault.report().map(|()| None);
        }
        Ok(Some(Grammar { _document: document, root, datatypes: Datatypes::default(), contents: RefCell::default() }))
    }

    pub fn validate(&self, root: Option<Node>) -> Vec<Diagnostic> {
        let start = compile(&self.root, 0);
        let Some(root) = root else {
            return vec![Diagnostic::new(Level::Error, 22, "Expecting an element , got nothing")];
        };
        let fault = match start.expected().first().and_then(name_in) {
            Some(wanted) if !start.expected().iter().any(|leaf| has_name(leaf, &root)) => {
                Some(Diagnostic::about(&root, 13, format_args!("Expecting element {wanted}, got {}", root.name())))
            }
            _ => self.after_element(&start, &root, 0).err(),
        };
        fault.into_iter().collect()
    }

    /// What an `element`, an `attribute` or a `list` holds.
    fn content(&self, leaf: &Node) -> Pattern<Node> {
        let build = || {
            let skipped = usize::from(!leaf.is_named("list") && name_in(leaf).is_none());
            Pattern::sequence(parts(leaf).skip(skipped).map(|part| compile(&part, 0)).collect())
        };
        self.contents.borrow_mut().entry(leaf.address()).or_insert_with(build).clone()
    }

    fn admits_text(&self, leaf: &Node, text: &Str) -> bool {
        let datatype = names::collapse(&leaf.attribute("type").unwrap_or_else(|| "token".into()));
        let value = normalize(&datatype, text);
        let allows = |part: Node| match name_in(&part) {
            Some(facet) => self.datatypes.facet_fault(&facet, &part.text(), &datatype, &value).is_none(),
            None => !self.admits_whole(&compile(&part, 0), text),
        };
        match &leaf.name()[..] {
            b"text" | b"mixed" => true,
            b"value" => compare(&datatype, &leaf.text(), text).is_eq(),
            b"data" => self.datatypes.admits(&datatype, &value) == Some(true) && parts(leaf).all(allows),
            b"list" => {
                names::words(text).fold(self.content(leaf), |left, word| self.after_text(&left, &word.into())).may_end()
            }
            _ => false,
        }
    }

    fn after_text(&self, pattern: &Pattern<Node>, text: &Str) -> Pattern<Node> {
        pattern.after(&mut |leaf| self.admits_text(leaf, text))
    }

    fn admits_whole(&self, pattern: &Pattern<Node>, text: &Str) -> bool {
        (names::is_blank(text) && pattern.may_end()) || self.after_text(pattern, text).may_end()
    }

    fn after_element(
        &self,
        pattern: &Pattern<Node>,
        element: &Node,
        depth: usize,
    ) -> Result<Pattern<Node>, Diagnostic> {
        let mut verdicts = FxHashMap::default();
        let rest = pattern.after(&mut |leaf| {
            let is_candidate = depth < MAX_DEPTH && leaf.is_named("element") && has_name(leaf, element);
            is_candidate && verdicts.entry(leaf.address()).or_insert_with(|| self.check(leaf, element, depth)).is_ok()
        });
        if rest != Pattern::Impossible {
            return Ok(rest);
        }
        let unexpected =
            || Diagnostic::about(element, 38, format_args!("Did not expect element {} there", element.name()));
        Err(verdicts.into_values().find_map(Result::err).unwrap_or_else(unexpected))
    }

    fn check(&self, leaf: &Node, element: &Node, depth: usize) -> Result<(), Diagnostic> {
        let fault = |code, message: String| Err(Diagnostic::about(element, code, message));
        let mut pattern = self.content(leaf);
        for attribute in element.attributes().filter(|attribute| attribute.as_binding().is_none()) {
            pattern = pattern.after_unordered(&mut |leaf| {
                let is_free = || parts(leaf).count() <= usize::from(name_in(leaf).is_none());
                leaf.is_named("attribute")
                    && has_name(leaf, &attribute)
                    && (is_free() || self.admits_whole(&self.content(leaf), &attribute.text()))
            });
            if pattern == Pattern::Impossible {
                return fault(27, format!("Invalid attribute {} for element {}", attribute.name(), element.name()));
            }
        }
        let is_valid = if element.elements().next().is_none() {
            self.admits_whole(&pattern, &element.text())
        } else {
            for child in element.children() {
                match child.kind() {
                    Kind::Element => pattern = self.after_element(&pattern, &child, depth + 1)?,
                    Kind::Text | Kind::Cdata if !names::is_blank(&child.value()) => {
                        pattern = self.after_text(&pattern, &child.value())
                    }
                    _ => {}
                }
            }
            pattern.may_end()
        };
        match pattern.expected().first() {
            _ if is_valid => Ok(()),
            Some(leaf) if leaf.is_named("element") => fault(22, "Expecting an element , got nothing".into()),
            Some(leaf) if leaf.is_named("attribute") => {
                fault(24, format!("Element {} failed to validate attributes", element.name()))
            }
            _ => fault(25, format!("Element {} failed to validate content", element.name())),
        }
    }
}
