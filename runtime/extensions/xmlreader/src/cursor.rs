//! Walks a tree while it is being built, and drops what it has passed, so that memory does not grow with the document.

use sengi_core::{Resource, Str, Throws};
use sengi_ext_libxml::builder::{self, Builder, Wording};
use sengi_ext_libxml::diagnostics::Diagnostic;
use sengi_ext_libxml::options::LIBXML_DTDVALID;
use sengi_ext_libxml::parser::{Event, Parser};
use sengi_ext_libxml::tree::{Document, Kind, Node};
use sengi_ext_libxml::validation::dtd;
use sengi_ext_libxml::validation::relax_ng::Grammar;
use sengi_ext_libxml::validation::schema::Schema;
use sengi_files::Stream;

/// How far it parses ahead. libxml2 goes as far, which decides at which node a program learns of an error.
const LOOKAHEAD: usize = 512;

const PIECE: usize = 8192;

pub enum Input {
    Text(Str, usize),
    Stream(Resource),
}

pub enum Rules {
    Schema(Schema),
    Grammar(Grammar),
}

pub struct Cursor {
    pub builder: Builder,
    input: Input,
    pub rules: Option<Rules>,
    pub is_valid: bool,
    pub has_started: bool,
    is_finished: bool,
    pub node: Option<Node>,
    /// Whether it is at the node's end tag.
    pub is_at_end: bool,
    pub depth: usize,
    /// Counts the namespace declarations first.
    pub attribute: Option<usize>,
}

impl Cursor {
    pub fn new(input: Input, parser: Parser) -> Cursor {
        let document = Document::new();
        document.url.replace(parser.url.clone());
        let (rules, is_valid, has_started, is_finished, node, is_at_end, depth, attribute) = Default::default();
        let builder = Builder::new(parser, document);
        Cursor { builder, input, rules, is_valid, has_started, is_finished, node, is_at_end, depth, attribute }
    }

    fn has_failed(&self) -> bool {
        self.builder.parser.failure.is_some()
    }

    fn feed(&mut self) -> Throws<()> {
        // A long piece of markup is searched again after each feed, so the feeds grow with it.
        let wanted = PIECE.max(self.builder.parser.unread());
        let piece = match &mut self.input {
            Input::Text(text, at) => {
                let start = std::mem::replace(at, text.len().min(*at + wanted));
                text.slice(start..*at)
            }
            Input::Stream(resource) => {
                resource.state::<Stream>().map_or(Ok(None), |it| it.read(wanted))?.unwrap_or_default()
            }
        };
        let is_last = piece.is_empty() || matches!(&self.input, Input::Text(text, at) if *at == text.len());
        self.builder.parser.feed(&piece, is_last);
        Ok(())
    }

    /// Parses some more. Says whether there may be any use in asking again.
    fn pull(&mut self) -> Throws<bool> {
        if self.is_finished || self.has_failed() {
            return Ok(false);
        }
        let start = self.builder.parser.offset();
        while !self.is_finished && !self.has_failed() && self.builder.parser.offset() < start + LOOKAHEAD {
            match self.builder.parser.next_event()? {
                Event::Starved if self.builder.parser.offset() > start => break,
                Event::Starved => self.feed()?,
                Event::Finished => self.is_finished = true,
                event => self.builder.accept(event),
            }
        }
        let parser = &mut self.builder.parser;
        builder::report(std::mem::take(&mut parser.complaints), parser.options, Wording::WithExcerpt)?;
        Ok(!self.has_failed())
    }

    /// Validation needs the whole document.
    fn validate(&mut self) -> Throws<()> {
        if self.rules.is_none() && !self.builder.parser.options.has(LIBXML_DTDVALID) {
            return Ok(());
        }
        while self.pull()? {}
        let document = &self.builder.document;
        let faults = match &self.rules {
            _ if self.has_failed() => return Ok(()),
            Some(Rules::Schema(schema)) => schema.validate(document.element(), false),
            Some(Rules::Grammar(grammar)) => grammar.validate(document.element()),
            None => dtd::validate(document, &document.dtd().unwrap_or_default()),
        };
        self.is_valid = faults.is_empty();
        faults.iter().try_for_each(Diagnostic::report)
    }

    /// Parses until the node at hand is whole, and gives it.
    pub fn expand(&mut self) -> Throws<Option<Node>> {
        let Some(node) = self.node.clone() else { return Ok(None) };
        while self.builder.is_open(&node, self.depth + 1) && self.pull()? {}
        Ok((!self.builder.is_open(&node, self.depth + 1)).then_some(node))
    }

    /// Parses until the parent, at that depth in the builder, has the child after `previous` or has ended.
    fn child_after(&mut self, parent: &Node, depth: usize, previous: Option<&Node>) -> Throws<Option<Node>> {
        loop {
            let child = previous.map_or_else(|| parent.first_child(), Node::next_sibling);
            let is_settled = child.as_ref().is_some_and(|child| !child.is_text() || child.next_sibling().is_some());
            if is_settled || !self.builder.is_open(parent, depth) || !self.pull()? {
                return Ok(child);
            }
        }
    }

    pub fn advance(&mut self, skips_children: bool) -> Throws<bool> {
        self.attribute = None;
        let root = self.builder.document.root.clone();
        let next = match self.node.take() {
            None if std::mem::replace(&mut self.has_started, true) => None,
            None => {
                self.validate()?;
                self.child_after(&root, 0, None)?
            }
            Some(node) if node.is_element() && !self.is_at_end && !node.is_empty_tag() && !skips_children => {
                let child = self.child_after(&node, self.depth + 1, None)?;
                self.is_at_end = child.is_none();
                self.depth += usize::from(child.is_some());
                child.or(Some(node))
            }
            Some(node) => self.pass(&node, &root)?,
        };
        self.node = if self.has_failed() { None } else { next };
        Ok(self.node.is_some())
    }

    /// Goes to the next sibling, or to the parent's end tag.
    fn pass(&mut self, node: &Node, root: &Node) -> Throws<Option<Node>> {
        while self.builder.is_open(node, self.depth + 1) && self.pull()? {
            for child in node.children().filter(|child| child.next_sibling().is_some()) {
                child.detach();
            }
        }
        let parent = node.parent().unwrap_or_else(|| root.clone());
        let sibling = self.child_after(&parent, self.depth, Some(node))?;
        if node.kind() != Kind::Doctype {
            node.detach();
        }
        self.is_at_end = sibling.is_none();
        self.depth = self.depth.saturating_sub(usize::from(self.is_at_end));
        Ok(sibling.or((parent != *root).then_some(parent)))
    }

    pub fn attributes(&self) -> Vec<Node> {
        let Some(element) = &self.node else { return Vec::new() };
        element.declarations().iter().map(|it| element.namespace_node(it)).chain(element.attributes()).collect()
    }

    pub fn current(&self) -> Option<Node> {
        let (element, Some(index)) = (self.node.clone()?, self.attribute) else { return self.node.clone() };
        let declarations = element.declarations();
        declarations
            .get(index)
            .map(|it| element.namespace_node(it))
            .or_else(|| element.attribute_at(index - declarations.len()))
    }
}
