//! Builds the tree that the HTML standard prescribes, through html5ever.

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeBuilderOpts, TreeSink};
use html5ever::{Attribute, ExpandedName, ParseOpts, Parser, QualName, ns};
use sengi_core::{Str, Throws};
use sengi_ext_libxml::dtd::Declaration;
use sengi_ext_libxml::names::XHTML_NAMESPACE;
use sengi_ext_libxml::tree::{Document, Kind, Namespace, Node};

use crate::faults::Fault;

/// The standard's algorithm looks through all open elements at each tag, so unbounded depth takes quadratic time.
const MAX_DEPTH: usize = 10_000;

/// How much is parsed between looks at the depth.
const PIECE: usize = 4096;

#[derive(Clone)]
struct Handle {
    node: Node,
    name: QualName,
    holds_html: bool,
    depth: Rc<Cell<usize>>,
}

struct Sink {
    root: Node,
    html: Namespace,
    deepest: Rc<Cell<usize>>,
}

impl Sink {
    fn new(root: Node) -> Sink {
        Sink { root, html: Namespace::new("", XHTML_NAMESPACE), deepest: Rc::default() }
    }

    fn handle(&self, node: Node) -> Handle {
        Handle { node, name: QualName::new(None, ns!(), "".into()), holds_html: false, depth: Rc::default() }
    }

    fn create(&self, kind: Kind, name: &str, value: &str) -> Handle {
        self.handle(self.root.create(kind, name.into(), value.into()))
    }

    fn namespace(&self, name: &QualName) -> Option<Namespace> {
        match name.ns {
            ns!() => None,
            ns!(html) => Some(self.html.clone()),
            _ => Some(Namespace::new(name.prefix.as_deref().unwrap_or_default(), &*name.ns)),
        }
    }

    fn add_attribute(&self, element: &Node, given: &Attribute) {
        let attribute = self.create(Kind::Attribute, &given.name.local, &given.value).node;
        attribute.set_namespace(self.namespace(&given.name));
        element.add_attribute(&attribute);
        attribute.set_id(attribute.is_named("id"));
    }

    fn insert(&self, parent: &Node, child: NodeOrText<Handle>, next: Option<&Node>, depth: usize) {
        match (child, next.map_or_else(|| parent.last_child(), Node::previous_sibling)) {
            (NodeOrText::AppendNode(child), _) => {
                child.depth.set(depth);
                self.deepest.set(self.deepest.get().max(depth));
                parent.insert(&child.node, next);
            }
            (NodeOrText::AppendText(text), Some(last)) if last.is_text() => last.append_value(text.as_bytes()),
            (NodeOrText::AppendText(text), _) => parent.insert(&parent.create_text((&*text).into()), next),
        }
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = Node;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Node {
        self.root
    }

    fn parse_error(&self, _message: Cow<'static, str>) {}

    fn get_document(&self) -> Handle {
        self.handle(self.root.clone())
    }

    fn elem_name<'a>(&'a self, element: &'a Handle) -> ExpandedName<'a> {
        element.name.expanded()
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> Handle {
        let element = self.create(Kind::Element, &name.local, "");
        element.node.set_namespace(self.namespace(&name));
        for attribute in &attributes {
            self.add_attribute(&element.node, attribute);
        }
        Handle { name, holds_html: flags.mathml_annotation_xml_integration_point, ..element }
    }

    fn create_comment(&self, text: StrTendril) -> Handle {
        self.create(Kind::Comment, "", &text)
    }

    fn create_pi(&self, target: StrTendril, data: StrTendril) -> Handle {
        self.create(Kind::Instruction, &target, &data)
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        self.insert(&parent.node, child, None, parent.depth.get() + 1);
    }

    fn append_before_sibling(&self, next: &Handle, child: NodeOrText<Handle>) {
        if let Some(parent) = next.node.parent() {
            self.insert(&parent, child, Some(&next.node), next.depth.get());
        }
    }

    fn append_based_on_parent_node(&self, table: &Handle, previous: &Handle, child: NodeOrText<Handle>) {
        if table.node.parent().is_some() {
            self.append_before_sibling(table, child)
        } else {
            self.append(previous, child)
        }
    }

    fn append_doctype_to_document(&self, name: StrTendril, public_id: StrTendril, system_id: StrTendril) {
        let doctype = self.create(Kind::Doctype, &name, "").node;
        let [public_id, system_id] = [public_id, system_id].map(|id| (!id.is_empty()).then(|| (&*id).into()));
        doctype.set_declaration(Declaration { public_id, system_id, ..Declaration::default() });
        self.root.append(&doctype);
    }

    fn get_template_contents(&self, template: &Handle) -> Handle {
        Handle { depth: template.depth.clone(), ..self.handle(template.node.ensure_template()) }
    }

    fn same_node(&self, left: &Handle, right: &Handle) -> bool {
        left.node == right.node
    }

    fn set_quirks_mode(&self, mode: QuirksMode) {
        if let Some(document) = self.root.document().filter(|document| document.root == self.root) {
            document.has_quirks.set(mode == QuirksMode::Quirks);
        }
    }

    fn add_attrs_if_missing(&self, element: &Handle, attributes: Vec<Attribute>) {
        for attribute in attributes.iter().filter(|it| element.node.attribute(&it.name.local).is_none()) {
            self.add_attribute(&element.node, attribute);
        }
    }

    fn remove_from_parent(&self, child: &Handle) {
        child.node.detach();
    }

    fn reparent_children(&self, old: &Handle, new: &Handle) {
        for child in old.node.children() {
            new.node.append(&child);
        }
    }

    fn is_mathml_annotation_xml_integration_point(&self, element: &Handle) -> bool {
        element.holds_html
    }

    fn allow_declarative_shadow_roots(&self, _parent: &Handle) -> bool {
        false
    }
}

fn options() -> ParseOpts {
    ParseOpts { tree_builder: TreeBuilderOpts { scripting_enabled: false, ..Default::default() }, ..Default::default() }
}

fn run(mut parser: Parser<Sink>, mut text: &str) -> Throws<Node> {
    let deepest = parser.tokenizer.sink.sink.deepest.clone();
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.floor_char_boundary(PIECE));
        parser.process(piece.into());
        if deepest.get() > MAX_DEPTH {
            return Err(Fault::NotSupported.saying(format_args!("Elements are nested more than {MAX_DEPTH} deep")));
        }
        text = rest;
    }
    Ok(parser.finish())
}

pub fn parse_document(text: &str, document: &Document) -> Throws<()> {
    run(html5ever::parse_document(Sink::new(document.root.clone()), options()), text).map(drop)
}

/// The nodes that the text makes as the content of this element.
pub fn parse_fragment(text: &str, context: &Node) -> Throws<Vec<Node>> {
    let sink = Sink::new(context.create(Kind::Fragment, Str::default(), Str::default()));
    let name = match context.is_element() {
        true => QualName::new(None, context.uri().to_string().into(), context.name().to_string().into()),
        false => QualName::new(None, ns!(html), "body".into()),
    };
    let holder = run(html5ever::parse_fragment(sink, options(), name, Vec::new(), false), text)?;
    Ok(holder.children().flat_map(|html| html.children()).collect())
}
