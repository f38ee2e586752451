//! References, and the limits on what they expand to.

use std::rc::Rc;

use sengi_core::Str;

use super::scanning::forbidden_character;
use super::{Event, Input, Parsed, Parser, Stop, sniff};
use crate::diagnostics::Level;
use crate::dtd::Entity;
use crate::encoding::Decoder;
use crate::names;
use crate::options::{LIBXML_DTDVALID, LIBXML_NO_XXE, LIBXML_NOENT, LIBXML_PARSEHUGE};
use crate::resources::{self, Request};

/// Entities may expand to this many bytes, or to [`MAX_AMPLIFICATION`] times what has been read if that is more.
const ALLOWED_EXPANSION: usize = 1_000_000;
const MAX_AMPLIFICATION: usize = 5;

/// What each reference counts for, so that empty entities are not free.
const REFERENCE_COST: usize = 20;

enum Referent {
    Character(char),
    Name(Str),
    Nothing,
}

impl Parser {
    /// Reads from `&` to `;`.
    fn referent(&mut self) -> Referent {
        if self.accept("&#") {
            return self.character_reference().map_or(Referent::Nothing, Referent::Character);
        }
        self.accept("&");
        match self.name() {
            Some(name) if self.accept(";") => return Referent::Name(name),
            Some(_) => self.flaw(23, "EntityRef: expecting ';'"),
            None => self.flaw(68, "xmlParseEntityRef: no name"),
        }
        Referent::Nothing
    }

    /// What follows `&#`.
    pub(super) fn character_reference(&mut self) -> Option<char> {
        let length = self.rest().iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let is_closed = self.rest().get(length) == Some(&b';');
        let number = if is_closed { names::referenced_number(&self.rest()[..length]) } else { None };
        match number {
            Some(_) => self.input.at += length + 1,
            None if self.accept("x") => self.flaw(6, "CharRef: invalid hexadecimal value"),
            None => self.flaw(7, "CharRef: invalid decimal value"),
        }
        let number = number.unwrap_or(0);
        let character = char::from_u32(number).filter(|&character| names::is_character(character));
        if character.is_none() {
            self.flaw(9, format_args!("xmlParseCharRef: invalid xmlChar value {number}"));
        }
        character
    }

    fn declared(&mut self, name: &Str) -> Option<Rc<Entity>> {
        let Some(entity) = self.entity(name) else {
            let (level, code) = match self.may_lack_declarations && self.standalone != Some(true) {
                true if self.options.has(LIBXML_NOENT | LIBXML_DTDVALID) => (Level::Error, 27),
                true => (Level::Warning, 27),
                false => (Level::Fatal, 26),
            };
            self.complain(level, code, format_args!("Entity '{name}' not defined"));
            return None;
        };
        if entity.node.declaration().is_some_and(|declaration| declaration.notation.is_some()) {
            self.flaw(28, format_args!("Entity reference to unparsed entity {name}"));
            return None;
        }
        Some(entity)
    }

    pub(super) fn reference(&mut self) -> Parsed<Option<Event>> {
        if self.may_grow() && memchr::memchr2(b';', b'<', self.rest()).is_none() {
            self.starve()?;
        }
        let name = match self.referent() {
            Referent::Character(character) => {
                return Ok(Some(Event::Text((&*character.encode_utf8(&mut [0; 4])).into())));
            }
            Referent::Nothing => return Ok(None),
            Referent::Name(name) => name,
        };
        if let Some(character) = names::predefined_entity(&name) {
            return Ok(Some(Event::Escape(name, character)));
        }
        let may_load = self.options.has(LIBXML_NOENT | LIBXML_DTDVALID);
        Ok(Some(match self.declared(&name) {
            Some(entity) if (may_load || entity.value.is_some()) && self.enter(&entity)? => Event::EntityStart(entity),
            _ => Event::Reference(name),
        }))
    }

    /// Goes on reading in the entity, if that can be had.
    pub(super) fn enter(&mut self, entity: &Rc<Entity>) -> Parsed<bool> {
        let is_open = |input: &Input| input.entity.as_ref().is_some_and(|open| Rc::ptr_eq(open, entity));
        if is_open(&self.input) || self.outer_inputs.iter().any(is_open) {
            return Err(self.fail(89, "Detected an entity reference loop"));
        }
        let limit = if self.options.has(LIBXML_PARSEHUGE) { 40 } else { 20 };
        if self.outer_inputs.len() >= limit {
            return Err(self.fail(114, "Maximum entity nesting depth exceeded"));
        }
        let text = match (&entity.value, &entity.url) {
            (Some(value), _) => Some(value.to_vec()),
            (_, Some(url)) => self.load(url, entity.node.declaration().and_then(|it| it.public_id.clone()))?,
            _ => None,
        };
        let Some(text) = text else { return Ok(false) };
        self.count_expansion(text.len())?;
        self.push_input(text, Some(entity.clone()), entity.url.clone());
        Ok(true)
    }

    /// For the text of an entity, or an attribute's default.
    pub(super) fn count_expansion(&mut self, length: usize) -> Parsed<()> {
        self.expanded += length + REFERENCE_COST;
        let read = self.offset() + self.loaded.values().sum::<usize>();
        if self.expanded > ALLOWED_EXPANSION && self.expanded / MAX_AMPLIFICATION > read {
            return Err(self.fail(114, "Maximum entity amplification factor exceeded, see xmlCtxtSetMaxAmplification."));
        }
        Ok(())
    }

    pub(super) fn push_input(&mut self, text: Vec<u8>, entity: Option<Rc<Entity>>, url: Option<Str>) {
        let input = Input { text, at: 0, entity, depth: self.open.len(), url: url.or_else(|| self.input.url.clone()) };
        self.outer_inputs.push(std::mem::replace(&mut self.input, input));
    }

    /// Goes back to the input before, if the one at hand lies deeper than `floor`.
    pub(super) fn leave(&mut self, floor: usize) -> bool {
        let is_deeper = self.outer_inputs.len() > floor;
        if is_deeper {
            self.input = self.outer_inputs.pop().unwrap_or_default();
        }
        is_deeper
    }

    /// The decoded text of an external entity or subset, after its text declaration.
    pub(super) fn load(&mut self, url: &Str, public_id: Option<Str>) -> Parsed<Option<Vec<u8>>> {
        if self.options.has(LIBXML_NO_XXE) {
            return Ok(None);
        }
        let (doctype, subset) = self.doctype.clone().unzip();
        let subset = subset.unwrap_or_default();
        let request = Request {
            public_id,
            place: doctype.is_some().then(|| (self.url.clone(), self.position().0)),
            directory: self.directory.clone(),
            doctype,
            subset_system_id: subset.system_id,
            subset_public_id: subset.public_id,
            options: self.options,
        };
        let Some(bytes) = resources::load(url, request).map_err(Stop::Thrown)? else { return Ok(None) };
        self.loaded.insert(url.clone(), bytes.len());
        let (encoding, mark) = sniff(&bytes);
        let mut text = Vec::new();
        if !Decoder::new(encoding).decode(&bytes[mark..], true, &mut text) {
            return Err(self.fail(81, "Invalid bytes in character encoding"));
        }
        if text.starts_with(b"<?xml ") {
            text.drain(..memchr::memmem::find(&text, b"?>").map_or(0, |end| end + 2));
        }
        Ok(Some(text))
    }

    pub(super) fn attribute_value(&mut self) -> Parsed<Option<Str>> {
        let Some(quote) = self.peek().filter(|quote| b"\"'".contains(quote)) else {
            self.flaw(39, "AttValue: \" or ' expected");
            return Ok(None);
        };
        self.input.at += 1;
        let floor = self.outer_inputs.len();
        let mut value = Vec::new();
        loop {
            let is_plain = |&&byte: &&u8| byte >= b' ' && byte != quote && !matches!(byte, b'&' | b'<' | 0xEF);
            let length = self.rest().iter().take_while(is_plain).count();
            self.check_length(value.len() + length)?;
            let is_outermost = self.outer_inputs.len() == floor;
            if value.is_empty() && is_outermost && self.rest().get(length) == Some(&quote) {
                let value = self.take(length);
                self.input.at += 1;
                return Ok(Some(value));
            }
            value.extend_from_slice(&self.rest()[..length]);
            self.input.at += length;
            let Some(byte) = self.peek() else {
                if self.leave(floor) {
                    continue;
                }
                self.flaw(40, "AttValue: ' expected");
                return Ok(None);
            };
            if byte == b'&' {
                self.expand_in_attribute(&mut value)?;
                continue;
            }
            if byte == b'<' {
                self.flaw(38, "Unescaped '<' not allowed in attributes values");
            } else if forbidden_character(&self.rest()[..self.rest().len().min(3)]) == Some(0) {
                self.flaw(9, "invalid character in attribute value");
            }
            self.input.at += 1;
            if byte == quote && is_outermost {
                return Ok(Some(value.into()));
            }
            value.push(if names::is_space(byte) { b' ' } else { byte });
        }
    }

    fn expand_in_attribute(&mut self, value: &mut Vec<u8>) -> Parsed<()> {
        match self.referent() {
            Referent::Character(character) => names::push_character(value, character),
            Referent::Name(name) if let Some(character) = names::predefined_entity(&name) => value.extend(character),
            Referent::Name(name) => match self.declared(&name) {
                Some(entity) if entity.value.is_some() => _ = self.enter(&entity)?,
                Some(_) => self.flaw(29, format_args!("Attribute references external entity '{name}'")),
                None => {}
            },
            Referent::Nothing => {}
        }
        Ok(())
    }
}
