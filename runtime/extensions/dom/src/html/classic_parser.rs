//! Reads HTML as libxml2 does: with the standard's tokens, and simple rules for the tags that may be left out.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use rustc_hash::FxHashSet;
use sengi_core::{Str, Throws};
use sengi_ext_libxml::diagnostics::{Diagnostic, Level, MAX_COMPLAINTS};
use sengi_ext_libxml::dtd::Declaration;
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::names;
use sengi_ext_libxml::options::*;
use sengi_ext_libxml::serialize::VOID_ELEMENTS;
use sengi_ext_libxml::tree::{Document, Kind, Node};

use super::classic_writer::BOOLEAN_ATTRIBUTES;
use super::{RAW_TEXT_ELEMENTS, declared_encoding, is_one_of};

/// The start tags that end an open element.
fn closers(open: &[u8]) -> &'static str {
    match open {
        b"a" => "a fieldset table td th",
        b"address" | b"dir" | b"menu" => "dd dl dt form li ul",
        b"b" | b"i" | b"u" => "center p td th",
        b"big" | b"s" | b"small" | b"strike" | b"tt" => "p",
        b"caption" | b"colgroup" => "colgroup tbody tfoot thead tr",
        b"dd" => "dt",
        b"dl" => "form li",
        b"dt" => "dd dl",
        b"font" => "center td th",
        b"form" => "form",
        b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" => "fieldset form li p table",
        b"head" => {
            "a abbr acronym address b bdo big blockquote body br center cite code dd dfn dir div dl dt em fieldset \
                    font form frameset h1 h2 h3 h4 h5 h6 hr i iframe img kbd li listing map menu ol p pre q s samp small \
                    span strike strong sub sup table tt u ul var xmp"
        }
        b"legend" => "fieldset",
        b"li" => "li",
        b"listing" | b"pre" => "dd dl dt fieldset form li table ul",
        b"ol" => "form",
        b"option" => "optgroup option",
        b"p" => {
            "address blockquote body caption center col colgroup dd dir div dl dt fieldset form frameset h1 h2 h3 h4 \
                 h5 h6 head hr li listing menu ol p pre table tbody td tfoot th title tr ul xmp"
        }
        b"span" => "td th",
        b"tbody" | b"thead" => "tbody tfoot",
        b"td" | b"th" => "tbody td tfoot th tr",
        b"tfoot" => "tbody",
        b"tr" => "tbody tfoot tr",
        b"ul" => "address form menu pre",
        _ => "",
    }
}

/// An end tag does not close what lies inside an open element that weighs more.
fn weight(name: &[u8]) -> usize {
    let order = ["div", "td th", "tr", "thead tbody tfoot", "table", "head body", "html"];
    order.iter().position(|names| names.split(' ').any(|it| it.as_bytes() == name)).map_or(0, |index| index + 1)
}

/// Elements that may not lack their end tag.
const STRICT_ELEMENTS: [&str; 11] = ["b", "big", "center", "em", "font", "i", "small", "strike", "strong", "tt", "u"];

/// The words that stand before an `=`, in lower case.
fn names_with_values(source: &str) -> FxHashSet<String> {
    let last_word =
        |before: &str| before.trim_end().rsplit([' ', '\t', '\n', '/', '"', '\'']).next().map(str::to_ascii_lowercase);
    source.rsplit('=').skip(1).filter_map(last_word).collect()
}

struct Builder {
    document: Rc<Document>,
    options: Options,
    open: Vec<Node>,
    has_had_head: bool,
    has_had_body: bool,
    /// How many misplaced `html`, `head` and `body` tags have been dropped, whose end tags are to go too.
    dropped: usize,
    line: u32,
    column: u32,
    /// The source since the last start tag. It tells `a` from `a=""`, which tokens do not.
    recent: String,
    is_halted: bool,
    complaints: Vec<Diagnostic>,
}

struct Sink(RefCell<Builder>);

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<()> {
        let mut builder = self.0.borrow_mut();
        builder.line = line as u32;
        match token {
            _ if builder.is_halted => {}
            Token::TagToken(tag) if tag.kind == TagKind::EndTag => builder.end(&tag.name),
            Token::TagToken(tag) => {
                builder.start(&tag);
                builder.recent.clear();
                return match &*tag.name {
                    _ if tag.self_closing => TokenSinkResult::Continue,
                    "script" => TokenSinkResult::RawData(RawKind::ScriptData),
                    "title" | "textarea" => TokenSinkResult::RawData(RawKind::Rcdata),
                    "plaintext" => TokenSinkResult::Plaintext,
                    name if RAW_TEXT_ELEMENTS.contains(&name) => TokenSinkResult::RawData(RawKind::Rawtext),
                    _ => TokenSinkResult::Continue,
                };
            }
            Token::CharacterTokens(text) => builder.text(text.as_bytes()),

            Token::CommentToken(text) => _ = builder.add(Kind::Comment, "", text.as_bytes()),
            Token::DoctypeToken(doctype)
                if builder.document.doctype().is_none() && builder.document.element().is_none() =>
            {
                let [public_id, system_id] =
                    [doctype.public_id, doctype.system_id].map(|id| id.map(|id| (&*id).into()));
                let node = builder.add(Kind::Doctype, &doctype.name.unwrap_or_default(), b"");
                node.set_declaration(Declaration { public_id, system_id, ..Declaration::default() });
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

impl Builder {
    fn complain(&mut self, code: i64, message: String) {
        if self.complaints.len() < MAX_COMPLAINTS {
            let file = self.document.url.borrow().clone();
            self.complaints.push(Diagnostic {
                file,
                line: self.line,
                column: self.column + 1,
                ..Diagnostic::new(Level::Error, code, message)
            });
        }
    }

    fn note_source(&mut self, piece: &str) {
        let (start, last_line) = piece.rsplit_once('\n').map_or((self.column, piece), |(_, last_line)| (0, last_line));
        self.column = start.saturating_add(last_line.chars().count() as u32);
        self.recent.push_str(piece);
    }

    fn parent(&self) -> &Node {
        self.open.last().unwrap_or(&self.document.root)
    }

    fn add(&self, kind: Kind, name: &str, value: &[u8]) -> Node {
        let node = Node::new(kind, name.into(), value.into(), Some(&self.document));
        node.set_line(self.line);
        self.parent().append(&node);
        node
    }

    fn open(&mut self, name: &str) -> Node {
        self.has_had_head |= name == "head";
        self.has_had_body |= name == "body";
        let element = self.add(Kind::Element, name, b"");
        self.open.push(element.clone());
        element
    }

    fn is_open(&self, name: &str) -> bool {
        self.open.iter().any(|element| element.is_named(name))
    }

    /// Opens the `html`, `head` and `body` that this element needs.
    fn imply(&mut self, name: &str) {
        if self.options.has(LIBXML_HTML_NOIMPLIED) || name == "html" {
            return;
        }
        if self.open.is_empty() {
            self.open("html");
        }
        match name {
            "body" | "head" | "frame" | "frameset" | "noframes" => {}
            "script" | "style" | "meta" | "link" | "title" | "base" if self.open.len() == 1 => {
                if !self.has_had_head && !self.has_had_body {
                    self.open("head");
                }
            }
            _ if self.has_had_body || self.is_open("head") => {}
            _ => _ = self.open("body"),
        }
    }

    fn start(&mut self, tag: &Tag) {
        let name = &*tag.name;
        while self.open.pop_if(|open| closers(&open.name()).split(' ').any(|closer| closer == name)).is_some() {}
        self.imply(name);
        let is_misplaced = match name {
            "html" => !self.open.is_empty(),
            "head" => self.open.len() != 1 && !self.options.has(LIBXML_HTML_NOIMPLIED),
            "body" => self.is_open("body"),
            _ => false,
        };
        if is_misplaced {
            self.dropped += 1;
            return self.complain(800, format!("htmlParseStartTag: misplaced <{name}> tag"));
        }
        let limit = self.options.depth_limit();
        if self.open.len() > limit {
            self.is_halted = true;
            return self.complain(114, format!("Excessive depth in document: {limit}, use XML_PARSE_HUGE option"));
        }
        let element = self.open(name);
        let valued = OnceCell::new();
        for given in &tag.attrs {
            let name = &*given.name.local;
            let is_bare =
                given.value.is_empty() && !valued.get_or_init(|| names_with_values(&self.recent)).contains(name);
            let value = if is_bare && BOOLEAN_ATTRIBUTES.contains(&name) { name } else { &given.value };
            let attribute = element.create(Kind::Attribute, name.into(), value.into());
            if is_bare {
                attribute.mark_as_empty_tag();
            }
            element.add_attribute(&attribute);
            if (name == "id" || (name == "name" && element.is_named("a")))
                && !value.is_empty()
                && !attribute.set_id(true)
            {
                self.complain(513, format!("ID {value} already defined"));
            }
        }
        if tag.self_closing || VOID_ELEMENTS.contains(&name) {
            self.open.pop();
        }
    }

    fn end(&mut self, name: &str) {
        if self.dropped > 0 && matches!(name, "html" | "head" | "body") {
            self.dropped -= 1;
            return;
        }
        let Some(index) = self.open.iter().rposition(|element| element.is_named(name)) else {
            return self.complain(76, format!("Unexpected end tag : {name}"));
        };
        let inner = self.open[index + 1..].to_vec();
        let is_blocked = inner.iter().any(|element| weight(&element.name()) > weight(name.as_bytes()));
        for (depth, element) in inner.iter().rev().enumerate() {
            if if is_blocked { depth == 0 } else { is_one_of(element, &STRICT_ELEMENTS) } {
                self.complain(76, format!("Opening and ending tag mismatch: {name} and {}", element.name()));
            }
        }
        if !is_blocked {
            self.open.truncate(index);
        }
    }

    fn text(&mut self, mut text: &[u8]) {
        let is_outside = self.open.last().is_none_or(|open| is_one_of(open, &["html", "head"]));
        if is_outside && !names::is_blank(text) {
            let space = text.split_off(..text.len() - text.trim_ascii_start().len()).unwrap_or_default();
            self.text(space);
            self.open.pop_if(|open| open.is_named("head"));
            self.imply("p");
        }
        let kind = if is_one_of(self.parent(), &["script", "style"]) { Kind::Cdata } else { Kind::Text };
        match self.parent().last_child() {
            Some(last) if last.kind() == kind => last.append_value(text),
            _ if text.is_empty() || self.open.is_empty() => {}
            _ if names::is_blank(text) && is_outside && self.options.has(LIBXML_NOBLANKS) => {}
            _ => _ = self.add(kind, "", text),
        }
    }
}

pub fn parse(source: &[u8], url: Option<Str>, options: Options) -> Throws<Rc<Document>> {
    let document = Document::new();
    document.is_html.set(true);
    document.standalone.set(Some(true));
    document.version.take();
    document.url.replace(url);
    let signature = Encoding::of_signature(source);
    let name = match signature {
        Some((encoding, _)) => Some(encoding.name().into()),
        None if source.starts_with(b"<?xm") => Some("UTF-8".into()),
        None => declared_encoding(source).filter(|name| Encoding::of_browsers(name).is_some_and(|it| !it.is_utf16())),
    };
    let name = name.or_else(|| (!source.is_ascii()).then(|| "windows-1252".into()));
    let encoding = name.as_ref().and_then(|name| Encoding::of_browsers(name)).unwrap_or(Encoding::Utf8);
    document.encoding.replace(name);
    let (open, has_had_head, has_had_body, dropped, line, column, recent, is_halted, complaints) = Default::default();
    let builder = Builder {
        document,
        options,
        open,
        has_had_head,
        has_had_body,
        dropped,
        line,
        column,
        recent,
        is_halted,
        complaints,
    };
    let tokenizer = Tokenizer::new(Sink(RefCell::new(builder)), Default::default());
    let input = BufferQueue::default();
    for piece in encoding.decode_leniently(&source[signature.map_or(0, |it| it.1)..]).split_inclusive('>') {
        tokenizer.sink.0.borrow_mut().note_source(piece);
        input.push_back(piece.into());
        // The sink never asks to pause.
        _ = tokenizer.feed(&input);
    }
    tokenizer.end();
    let Builder { document, complaints, .. } = tokenizer.sink.0.into_inner();
    if document.doctype().is_none() && !options.has(LIBXML_HTML_NODEFDTD) {
        let doctype = document.root.create(Kind::Doctype, "html".into(), Str::default());
        doctype.set_declaration(Declaration {
            public_id: Some("-//W3C//DTD HTML 4.0 Transitional//EN".into()),
            system_id: Some("http://www.w3.org/TR/REC-html40/loose.dtd".into()),
            ..Declaration::default()
        });
        document.root.insert(&doctype, document.root.first_child().as_ref());
    }
    complaints.iter().try_for_each(|complaint| complaint.report_briefly(options)).map(|()| document)
}
