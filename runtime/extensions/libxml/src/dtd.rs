//! What a document type declares.

use std::cell::{Cell, OnceCell};
use std::fmt::{self, Display};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sengi_core::Str;

use crate::tree::Node;

/// The identifiers of a doctype, an entity or a notation.
#[derive(Clone, Default)]
pub struct Declaration {
    pub public_id: Option<Str>,
    pub system_id: Option<Str>,
    /// Of an unparsed entity.
    pub notation: Option<Str>,
    /// Of a doctype that was parsed.
    pub dtd: Option<Rc<Dtd>>,
}

#[derive(Clone, Default)]
pub struct Dtd {
    pub entities: FxHashMap<Str, Rc<Entity>>,
    pub parameter_entities: FxHashMap<Str, Rc<Entity>>,
    /// The general entities and the notations of the internal subset, in order.
    pub listed: Vec<Node>,
    pub elements: FxHashMap<Str, Content>,
    pub attributes: FxHashMap<Str, Vec<AttributeRule>>,
    /// The internal subset, as it is written out.
    pub markup: Vec<u8>,
    pub has_external_subset: bool,
}

impl Dtd {
    pub fn attributes_of(&self, element: &[u8]) -> &[AttributeRule] {
        self.attributes.get(element).map_or(&[], Vec::as_slice)
    }

    pub fn attribute(&self, element: &[u8], name: &[u8]) -> Option<&AttributeRule> {
        self.attributes_of(element).iter().find(|rule| rule.name[..] == *name)
    }
}

pub struct Entity {
    pub name: Str,
    /// The replacement text of an internal entity.
    pub value: Option<Str>,
    /// Where an external one is.
    pub url: Option<Str>,
    /// Its children are the parsed content, once something has referred to it.
    pub node: Node,
    pub is_parsed: Cell<bool>,
    pub text: OnceCell<Str>,
}

impl Entity {
    pub fn text(&self) -> Str {
        self.text.get().cloned().or_else(|| self.value.clone()).unwrap_or_default()
    }
}

#[derive(Clone)]
pub enum Content {
    Empty,
    Any,
    Mixed(Vec<Str>),
    Children(Model),
}

#[derive(Clone)]
pub struct Model {
    pub term: Term,
    /// `?`, `*`, `+` or nothing.
    pub repetition: &'static str,
}

#[derive(Clone)]
pub enum Term {
    Name(Str),
    Sequence(Vec<Model>),
    Choice(Vec<Model>),
}

impl Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (parts, separator) = match &self.term {
            Term::Name(name) => return write!(out, "{name}{}", self.repetition),
            Term::Sequence(parts) => (parts, " , "),
            Term::Choice(parts) => (parts, " | "),
        };
        let parts: Vec<_> = parts.iter().map(Model::to_string).collect();
        write!(out, "({}){}", parts.join(separator), self.repetition)
    }
}

#[derive(Clone, PartialEq)]
pub enum AttributeType {
    Text,
    Id,
    Reference,
    References,
    Name,
    Names,
    Token,
    Tokens,
    OneOf(Vec<Str>),
}

#[derive(Clone)]
pub struct AttributeRule {
    pub name: Str,
    pub kind: AttributeType,
    pub default: Option<Str>,
    pub is_required: bool,
    pub is_fixed: bool,
}
