//! An XML 1.0 parser that is fed bytes and asked for events, so that it serves trees, `XMLReader` and `xml_parse`.
//!
//! It only starts on a piece of markup once all of that has arrived. Entities are always expanded, between
//! [`Event::EntityStart`] and [`Event::EntityEnd`], so that the limit on expansion holds for whoever reads them later.

mod content;
mod declarations;
mod doctype;
mod entities;
mod scanning;
mod tags;

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_core::{Str, Thrown, Throws};

use crate::diagnostics::{Diagnostic, Excerpt};
use crate::dtd::{Declaration, Dtd, Entity};
use crate::encoding::{Decoder, Encoding};
use crate::options::Options;
use crate::tree::Namespace;

pub struct Name {
    pub qualified: Str,
    /// The whole name where there is no namespace.
    pub local: Str,
    pub namespace: Option<Namespace>,
}

pub struct Attribute {
    pub name: Name,
    pub value: Str,
    /// The value as it was written, if references to entities are to stay in it.
    pub markup: Option<Str>,
    /// Whether it comes from the DTD.
    pub is_default: bool,
    pub is_id: bool,
}

pub struct Tag {
    pub name: Name,
    pub declarations: Vec<Namespace>,
    pub attributes: Vec<Attribute>,
    pub is_empty: bool,
}

pub enum Event {
    Doctype(Str, Declaration),
    Start(Tag),
    End,
    Text(Str),
    /// A reference to a predefined entity, by name, and its character.
    Escape(Str, &'static [u8]),
    Cdata(Str),
    Comment(Str),
    Instruction(Str, Str),
    EntityStart(Rc<Entity>),
    EntityEnd,
    /// A reference to an entity that is not declared, or not loaded.
    Reference(Str),
    /// Nothing more can be said until more is fed.
    Starved,
    Finished,
}

/// Why a piece of markup has given no event.
enum Stop {
    Starved,
    Malformed,
    Thrown(Thrown),
}

type Parsed<T> = Result<T, Stop>;

/// The document, or an entity that is being read.
#[derive(Default)]
struct Input {
    text: Vec<u8>,
    at: usize,
    entity: Option<Rc<Entity>>,
    /// How many elements were open at its start.
    depth: usize,
    url: Option<Str>,
}

struct OpenElement {
    name: Str,
    line: u32,
    prefixes: Vec<Str>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Start,
    Prolog,
    Content,
    Epilog,
    Over,
}

/// How far lines have been counted in the document's buffer.
#[derive(Clone, Copy, Default)]
struct Counted {
    offset: usize,
    line_breaks: u32,
    column: u32,
}

#[derive(Default)]
pub struct Parser {
    pub options: Options,
    pub version: Option<Str>,
    pub encoding: Option<Str>,
    pub standalone: Option<bool>,
    /// Overrides what the document says.
    pub forced_encoding: Option<Encoding>,
    /// Whether a colon is a letter like any other.
    pub ignores_namespaces: bool,
    /// Whether text comes in the pieces that libxml2 hands to a SAX handler, and not in whole runs.
    pub splits_text: bool,
    pub complaints: Vec<(Diagnostic, Excerpt)>,
    /// The code of the first fatal error.
    pub failure: Option<i64>,
    pub is_invalid: bool,
    pub url: Option<Str>,
    /// What relative identifiers are resolved against, where there is no URL.
    pub directory: Option<Str>,
    complaint_count: usize,
    stage: Stage,
    /// What has come before the encoding is known.
    undecoded: Vec<u8>,
    decoder: Option<Decoder>,
    is_complete: bool,
    /// Whether it reads a document, which ends with its first element, and not content.
    is_document: bool,
    has_bad_bytes: bool,
    input: Input,
    outer_inputs: Vec<Input>,
    discarded: usize,
    /// How much of the markup at hand is known not to hold its end.
    searched: usize,
    counted: Counted,
    expanded: usize,
    /// The sizes of the external entities.
    loaded: FxHashMap<Str, usize>,
    /// How many inputs lie outside the declaration at hand.
    declaration_floor: usize,
    open: Vec<OpenElement>,
    bindings: FxHashMap<Str, Vec<Namespace>>,
    names: FxHashSet<Str>,
    queued: VecDeque<Event>,
    dtd: Rc<Dtd>,
    doctype: Option<(Str, Declaration)>,
    /// Whether declarations may lie where they have not been read.
    may_lack_declarations: bool,
}

/// Enough to hold any sensible XML declaration.
const SNIFFED_BYTES: usize = 1024;

/// How much of what has been read stays in the buffer, for excerpts.
const KEPT_BYTES: usize = 256;

impl Parser {
    pub fn new(options: Options, url: Option<Str>) -> Parser {
        Parser { options, url, ..Parser::default() }
    }

    /// Makes it read the content of an element, in which these bindings hold, in place of a document.
    pub fn expect_content(&mut self, bindings: Vec<Namespace>, dtd: Option<Rc<Dtd>>) {
        self.stage = Stage::Content;
        self.forced_encoding = Some(Encoding::Utf8);
        self.dtd = dtd.unwrap_or_default();
        self.bindings.extend(bindings.into_iter().map(|binding| (binding.prefix.clone(), vec![binding])));
    }

    pub fn feed(&mut self, bytes: &[u8], is_last: bool) {
        if self.is_complete || self.stage == Stage::Over {
            return;
        }
        if self.decoder.is_some() {
            return self.decode(bytes, is_last);
        }
        let mut start = std::mem::take(&mut self.undecoded);
        let start = if start.is_empty() {
            bytes
        } else {
            start.extend_from_slice(bytes);
            &start
        };
        if !is_last && start.len() < SNIFFED_BYTES && !start.contains(&b'>') {
            self.undecoded = start.to_vec();
            return;
        }
        let (encoding, mark) = sniff(start);
        self.decoder = Some(Decoder::new(self.forced_encoding.unwrap_or(encoding)));
        self.decode(&start[mark..], is_last);
    }

    fn decode(&mut self, bytes: &[u8], is_last: bool) {
        self.position();
        let document = self.outer_inputs.first_mut().unwrap_or(&mut self.input);
        let spent = document.at.saturating_sub(KEPT_BYTES);
        if spent > document.text.len() / 2 {
            document.text.drain(..spent);
            document.at -= spent;
            self.counted.offset -= spent;
            self.discarded += spent;
        }
        let is_valid = self.decoder.as_mut().is_some_and(|it| it.decode(bytes, is_last, &mut document.text));
        self.has_bad_bytes = !is_valid;
        self.is_complete = is_last || !is_valid;
    }

    pub fn next_event(&mut self) -> Throws<Event> {
        loop {
            if let Some(event) = self.queued.pop_front() {
                return Ok(event);
            }
            if self.stage == Stage::Over {
                return Ok(Event::Finished);
            }
            match self.step() {
                Ok(Some(event)) => return Ok(event),
                Ok(None) => {}
                Err(Stop::Starved) => return Ok(Event::Starved),
                Err(Stop::Malformed) => self.stage = Stage::Over,
                Err(Stop::Thrown(thrown)) => {
                    self.stage = Stage::Over;
                    return Err(thrown);
                }
            }
        }
    }

    /// How many bytes of the decoded document have been read.
    pub fn offset(&self) -> usize {
        self.discarded + self.document().at
    }

    /// How many have been fed, and not read.
    pub fn unread(&self) -> usize {
        self.document().text.len() - self.document().at
    }

    pub fn entity(&self, name: &[u8]) -> Option<Rc<Entity>> {
        self.dtd.entities.get(name).cloned()
    }

    fn document(&self) -> &Input {
        self.outer_inputs.first().unwrap_or(&self.input)
    }

    /// The line and the column in the document.
    pub fn position(&mut self) -> (u32, u32) {
        let document = self.outer_inputs.first().unwrap_or(&self.input);
        let counted = &mut self.counted;
        for &byte in document.text.get(counted.offset..document.at).unwrap_or_default() {
            if byte == b'\n' {
                counted.line_breaks = counted.line_breaks.saturating_add(1);
                counted.column = 0;
            } else if byte & 0xC0 != 0x80 {
                counted.column = counted.column.saturating_add(1);
            }
        }
        counted.offset = counted.offset.max(document.at);
        (counted.line_breaks.saturating_add(1), counted.column.saturating_add(1))
    }
}

/// The encoding of a document or an external entity, and the length of its byte order mark.
fn sniff(start: &[u8]) -> (Encoding, usize) {
    let declared = || {
        let declaration = start.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
        let rest = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
        Encoding::named(rest.split(|byte| b"\"'".contains(byte)).nth(1)?).filter(|encoding| !encoding.is_utf16())
    };
    Encoding::of_signature(start).unwrap_or_else(|| (declared().unwrap_or(Encoding::Utf8), 0))
}
