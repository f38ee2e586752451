//! Builds a tree from the parser's events.

use std::rc::Rc;

use sengi_core::{Str, Throws};

use crate::diagnostics::{Diagnostic, Excerpt, Level};
use crate::dtd::{Content, Entity};
use crate::names::{self, XMLNS_NAMESPACE};
use crate::options::*;
use crate::parser::{Event, Parser, Tag};
use crate::tree::{Document, Kind, Namespace, Node};
use crate::validation;

pub struct Builder {
    pub parser: Parser,
    pub document: Rc<Document>,
    /// The nodes that can still get children, outermost first.
    open: Vec<Node>,
    /// The entities being read, unless they are substituted.
    entities: Vec<Rc<Entity>>,
    /// Space that is dropped unless text follows.
    doubtful_space: Option<Str>,
}

/// How complaints reach a program that does not collect them.
#[derive(Clone, Copy)]
pub enum Wording {
    Brief,
    WithExcerpt,
}

impl Builder {
    pub fn new(parser: Parser, document: Rc<Document>) -> Builder {
        Builder { parser, open: vec![document.root.clone()], document, entities: Vec::new(), doubtful_space: None }
    }

    /// Whether the node is the open one at this depth, the document's being zero.
    pub fn is_open(&self, node: &Node, depth: usize) -> bool {
        self.open.get(depth) == Some(node)
    }

    fn parent(&self) -> &Node {
        self.open.last().unwrap_or(&self.document.root)
    }

    fn add(&mut self, kind: Kind, name: Str, value: Str) -> Node {
        let node = Node::new(kind, name, value, Some(&self.document));
        let (line, _) = self.parser.position();
        node.set_line(if self.parser.options.has(LIBXML_BIGLINES) { line } else { line.min(u16::MAX.into()) });
        self.parent().append(&node);
        node
    }

    fn add_text(&mut self, kind: Kind, text: Str) {
        match self.parent().last_child() {
            Some(last) if last.kind() == kind => last.append_value(&text),
            _ => _ = self.add(kind, Str::default(), text),
        }
    }

    /// Whether space here is likely to be only indentation.
    fn ignores_space(&self) -> bool {
        let parent = self.parent();
        if !self.parser.options.has(LIBXML_NOBLANKS) || parent.inherited("space").is_some_and(|it| it == *"preserve") {
            return false;
        }
        let dtd = self.document.dtd();
        match dtd.as_ref().and_then(|dtd| dtd.elements.get(&parent.qualified_name())) {
            Some(content) => matches!(content, Content::Children(_)),
            None => [parent.first_child(), parent.last_child()].iter().flatten().all(|it| it.kind() != Kind::Text),
        }
    }

    pub fn accept(&mut self, event: Event) {
        if let Some(space) = self.doubtful_space.take() {
            let is_significant = match event {
                Event::End => self.parent().first_child().is_none(),
                Event::Text(_) | Event::Escape(..) | Event::EntityStart(_) | Event::Reference(_) => true,
                _ => false,
            };
            if is_significant {
                self.add_text(Kind::Text, space);
            }
        }
        let substitutes = self.parser.options.has(LIBXML_NOENT);
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End => _ = self.open.pop(),
            Event::Text(text) if names::is_blank(&text) && self.ignores_space() => self.doubtful_space = Some(text),
            Event::Text(text) => self.add_text(Kind::Text, text),
            Event::Escape(_, character) => self.add_text(Kind::Text, character.into()),
            Event::Cdata(text) if self.parser.options.has(LIBXML_NOCDATA) => self.add_text(Kind::Text, text),
            Event::Cdata(text) => self.add_text(Kind::Cdata, text),
            Event::Comment(text) => _ = self.add(Kind::Comment, Str::default(), text),
            Event::Instruction(target, data) => _ = self.add(Kind::Instruction, target, data),
            Event::Doctype(name, declaration) => {
                for node in declaration.dtd.iter().flat_map(|dtd| &dtd.listed) {
                    node.move_to(Some(&self.document));
                }
                self.add(Kind::Doctype, name, Str::default()).set_declaration(declaration);
            }
            Event::Reference(name) if !substitutes => _ = self.add(Kind::EntityReference, name, Str::default()),
            Event::EntityStart(entity) if !substitutes => {
                self.add(Kind::EntityReference, entity.name.clone(), Str::default());
                let scratch = || self.document.root.create(Kind::Fragment, Str::default(), Str::default());
                let holder = if entity.is_parsed.replace(true) { scratch() } else { entity.node.clone() };
                self.open.push(holder);
                self.entities.push(entity);
            }
            Event::EntityEnd => {
                if let Some((entity, holder)) = self.entities.pop().and_then(|it| Some((it, self.open.pop()?))) {
                    entity.text.get_or_init(|| holder.text());
                }
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        let element = self.add(Kind::Element, tag.name.local, Str::default());
        element.set_namespace(tag.name.namespace);
        element.reserve_attributes(tag.attributes.len());
        if tag.is_empty {
            element.mark_as_empty_tag();
        }
        element.set_declarations(tag.declarations);
        let is_modern = self.document.is_modern.get();
        if is_modern {
            turn_declarations_into_attributes(&element);
        }
        for attribute in tag.attributes {
            if attribute.is_default && !self.parser.options.has(LIBXML_DTDATTR) {
                continue;
            }
            let is_id = attribute.is_id || (is_modern && attribute.name.qualified == *"id");
            let node = Node::new(Kind::Attribute, attribute.name.local, attribute.value.clone(), Some(&self.document));
            if let Some(markup) = attribute.markup
                && !self.parser.options.has(LIBXML_NOENT)
            {
                node.set_markup_text(&markup);
                // The references stay unless normalising has changed what they stand for.
                if node.text() != attribute.value {
                    node.set_text(attribute.value);
                }
            }
            node.set_namespace(attribute.name.namespace);
            element.add_attribute(&node);
            if is_id && !node.set_id(true) && !is_modern && self.entities.is_empty() {
                self.parser.is_invalid = true;
                self.parser.complain(Level::Error, 513, format_args!("ID {} already defined", node.text()));
            }
        }
        self.open.push(element);
    }

    /// Reads all that is left of an input that has been fed in full.
    fn run(&mut self, wording: Wording) -> Throws<bool> {
        loop {
            match self.parser.next_event()? {
                Event::Finished | Event::Starved => break,
                event => self.accept(event),
            }
        }
        report(std::mem::take(&mut self.parser.complaints), self.parser.options, wording)?;
        Ok(self.parser.failure.is_none() || self.parser.options.has(LIBXML_RECOVER))
    }

    /// Parses a whole document.
    pub fn build(mut self, source: &[u8], wording: Wording) -> Throws<Option<Rc<Document>>> {
        self.parser.feed(source, true);
        if !self.run(wording)? {
            return Ok(None);
        }
        let Builder { parser, document, .. } = self;
        document.version.replace(parser.version.or_else(|| Some("1.0".into())));
        document.encoding.replace(parser.encoding);
        document.standalone.set(parser.standalone);
        document.url.replace(parser.url.clone());
        if parser.options.has(LIBXML_DTDVALID) {
            let is_external =
                document.doctype().and_then(|doctype| doctype.declaration()).is_some_and(|it| it.system_id.is_some());
            let faults = match document.dtd().filter(|dtd| dtd.has_external_subset || !is_external) {
                Some(dtd) => validation::dtd::validate_as_parsed(&document, &dtd),
                None => {
                    // PHP lists this one, but makes no warning of it.
                    Diagnostic { line: 1, ..Diagnostic::new(Level::Error, 522, "Validation failed: no DTD found !") }
                        .record();
                    Vec::new()
                }
            };
            report(faults.into_iter().map(|fault| (fault, Excerpt::default())).collect(), parser.options, wording)?;
        }
        document.url.replace(parser.url.or(parser.directory));
        Ok(Some(document))
    }
}

pub fn turn_declarations_into_attributes(element: &Node) {
    for (index, binding) in element.declarations().iter().enumerate() {
        let (prefix, name) =
            if binding.prefix.is_empty() { ("", "xmlns".into()) } else { ("xmlns", binding.prefix.clone()) };
        let attribute = element.create(Kind::Attribute, name, binding.uri.clone());
        attribute.set_namespace(Some(Namespace::new(prefix, XMLNS_NAMESPACE)));
        element.insert_attribute(&attribute, index);
    }
    element.set_declarations(Vec::new());
}

pub fn report(complaints: Vec<(Diagnostic, Excerpt)>, options: Options, wording: Wording) -> Throws<()> {
    complaints.iter().try_for_each(|(diagnostic, excerpt)| match wording {
        Wording::Brief => diagnostic.report_briefly(options),
        Wording::WithExcerpt => diagnostic.report_with_excerpt(options, excerpt),
    })
}

pub fn parse(source: &[u8], url: Option<Str>, options: Options, wording: Wording) -> Throws<Option<Rc<Document>>> {
    Builder::new(Parser::new(options, url), Document::new()).build(source, wording)
}

/// A fragment of this document with the nodes of some well-balanced markup.
pub fn parse_content(
    source: &[u8],
    document: &Rc<Document>,
    bindings: Vec<Namespace>,
    options: Options,
) -> Throws<Option<Node>> {
    let mut builder = Builder::new(Parser::new(options, None), document.clone());
    let fragment = document.root.create(Kind::Fragment, Str::default(), Str::default());
    builder.open = vec![fragment.clone()];
    builder.parser.expect_content(bindings, document.dtd());
    builder.parser.feed(source, true);
    Ok(builder.run(Wording::WithExcerpt)?.then_some(fragment))
}
