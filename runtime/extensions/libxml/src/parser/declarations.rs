//! The declarations in a DTD.

use std::rc::Rc;

use sengi_core::Str;

use super::{Parsed, Parser};
use crate::dtd::{AttributeRule, AttributeType, Content, Declaration, Entity, Model, Term};
use crate::names;
use crate::serialize::{identifiers, quoted};
use crate::tree::{Kind, Node};

fn alternatives(names: &[Str]) -> String {
    names.iter().map(Str::to_string).collect::<Vec<_>>().join(" | ")
}

impl Parser {
    /// Says whether there was one.
    pub(super) fn declaration(&mut self) -> Parsed<bool> {
        match ["<!ELEMENT", "<!ATTLIST", "<!ENTITY", "<!NOTATION"].into_iter().find(|start| self.accept(start)) {
            Some("<!ELEMENT") => self.element_declaration()?,
            Some("<!ATTLIST") => self.attribute_list()?,
            Some("<!ENTITY") => self.entity_declaration()?,
            Some(_) => self.notation_declaration()?,
            None => return Ok(false),
        }
        self.expect(">").map(|()| true)
    }

    fn finds(&mut self, text: &str) -> Parsed<bool> {
        self.skip_separators().map(|()| self.accept(text))
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.finds(text)? { Ok(()) } else { Err(self.fail(73, format_args!("expected '{text}'"))) }
    }

    fn token(&mut self) -> Parsed<Str> {
        self.skip_separators()?;
        match names::token_length(self.rest()) {
            0 => Err(self.fail(68, "Name expected in a markup declaration")),
            length => Ok(self.take(length)),
        }
    }

    /// `| name` any number of times, and `)`.
    fn further_alternatives(&mut self, mut names: Vec<Str>) -> Parsed<Vec<Str>> {
        while self.finds("|")? {
            names.push(self.token()?);
        }
        self.expect(")").map(|()| names)
    }

    fn element_declaration(&mut self) -> Parsed<()> {
        let name = self.token()?;
        let (content, written) = if self.finds("EMPTY")? {
            (Content::Empty, "EMPTY".into())
        } else if self.accept("ANY") {
            (Content::Any, "ANY".into())
        } else {
            self.expect("(")?;
            if self.finds("#PCDATA")? {
                let names = self.further_alternatives(vec!["#PCDATA".into()])?;
                let written = format!("({}){}", alternatives(&names), self.repetition());
                (Content::Mixed(names), written)
            } else {
                let model = self.group(0)?;
                let written = match &model.term {
                    Term::Name(name) => format!("({name}){}", model.repetition),
                    _ => model.to_string(),
                };
                (Content::Children(model), written)
            }
        };
        self.record(format_args!("<!ELEMENT {name} {written}>\n"));
        self.edit_dtd().elements.entry(name).or_insert(content);
        Ok(())
    }

    fn repetition(&mut self) -> &'static str {
        ["?", "*", "+"].into_iter().find(|sign| self.accept(sign)).unwrap_or_default()
    }

    /// What follows `(` in a content model.
    fn group(&mut self, depth: usize) -> Parsed<Model> {
        if depth > self.options.depth_limit() {
            return Err(self.fail(114, "Excessive depth in a content model, use XML_PARSE_HUGE"));
        }
        let mut parts = Vec::new();
        let mut is_choice = false;
        loop {
            parts.push(match self.finds("(")? {
                true => self.group(depth + 1)?,
                false => Model { term: Term::Name(self.token()?), repetition: self.repetition() },
            });
            if self.finds("|")? {
                is_choice = true;
            } else if !self.accept(",") {
                break;
            }
        }
        self.expect(")")?;
        let repetition = self.repetition();
        Ok(match &parts[..] {
            [only] if repetition.is_empty() => only.clone(),
            [only] => Model {
                term: only.term.clone(),
                repetition: if only.repetition.is_empty() || only.repetition == repetition { repetition } else { "*" },
            },
            _ => Model { term: if is_choice { Term::Choice(parts) } else { Term::Sequence(parts) }, repetition },
        })
    }

    fn attribute_type(&mut self) -> Parsed<(AttributeType, String)> {
        let keyword = if self.finds("NOTATION")? { "NOTATION " } else { "" };
        if self.finds("(")? {
            let first = self.token()?;
            let values = self.further_alternatives(vec![first])?;
            let written = format!("{keyword}({})", alternatives(&values));
            return Ok((AttributeType::OneOf(values), written));
        }
        let word = self.token()?;
        let kind = match &word[..] {
            b"CDATA" => AttributeType::Text,
            b"ID" => AttributeType::Id,
            b"IDREF" => AttributeType::Reference,
            b"IDREFS" => AttributeType::References,
            b"ENTITY" => AttributeType::Name,
            b"ENTITIES" => AttributeType::Names,
            b"NMTOKEN" => AttributeType::Token,
            b"NMTOKENS" => AttributeType::Tokens,
            _ => return Err(self.fail(50, "'(' required to start ATTLIST enumeration")),
        };
        Ok((kind, word.to_string()))
    }

    fn attribute_list(&mut self) -> Parsed<()> {
        let element = self.token()?;
        loop {
            self.skip_separators()?;
            if self.sees(">") {
                return Ok(());
            }
            let name = self.token()?;
            let (kind, mut written) = self.attribute_type()?;
            self.skip_separators()?;
            let keyword = ["#REQUIRED", "#IMPLIED", "#FIXED"].into_iter().find(|keyword| self.accept(keyword));
            self.skip_separators()?;
            let default = match keyword {
                None | Some("#FIXED") => Some(self.attribute_value()?.ok_or(super::Stop::Malformed)?),
                _ => None,
            };
            for part in keyword.map(String::from).into_iter().chain(default.as_ref().map(quoted)) {
                written = format!("{written} {part}");
            }
            if self.dtd.attribute(&element, &name).is_none() {
                self.record(format_args!("<!ATTLIST {element} {name} {written}>\n"));
                let (is_required, is_fixed) = (keyword == Some("#REQUIRED"), keyword == Some("#FIXED"));
                let rule = AttributeRule { name, kind, default, is_required, is_fixed };
                self.edit_dtd().attributes.entry(element.clone()).or_default().push(rule);
            }
        }
    }

    /// Replaces the references to characters and to parameter entities.
    fn entity_value(&mut self, literal: &Str) -> Parsed<Str> {
        let floor = self.outer_inputs.len();
        self.push_input(literal.to_vec(), None, None);
        let mut value = Vec::new();
        loop {
            match self.peek() {
                None if self.leave(floor) && self.outer_inputs.len() == floor => return Ok(value.into()),
                None => {}
                Some(b'%') if floor == 0 => return Err(self.fail(88, "PEReferences forbidden in internal subset")),
                Some(b'%') => self.parameter_reference()?,
                Some(b'&') if self.accept("&#") => {
                    let character = self.character_reference().ok_or(super::Stop::Malformed)?;
                    names::push_character(&mut value, character);
                }
                Some(byte) => {
                    value.push(byte);
                    self.input.at += 1;
                }
            }
        }
    }

    fn entity_declaration(&mut self) -> Parsed<()> {
        let is_parameter = self.finds("%")?;
        let name = self.token()?;
        let mut declaration = self.identifiers()?;
        let (value, mut written) = if declaration.system_id.is_some() {
            (None, identifiers(&declaration))
        } else {
            let literal = self.literal().ok_or_else(|| self.fail(84, "Entity value required"))?;
            (Some(self.entity_value(&literal)?), format!(" {}", quoted(&literal)))
        };
        if self.finds("NDATA")? {
            written = format!("{written} NDATA {}", declaration.notation.insert(self.token()?));
        }
        if (if is_parameter { &self.dtd.parameter_entities } else { &self.dtd.entities }).contains_key(&name) {
            return Ok(());
        }
        self.record(format_args!("<!ENTITY {}{name}{written}>\n", if is_parameter { "% " } else { "" }));
        let url = declaration.system_id.as_ref().map(|id| self.locate(id));
        let node = Node::new(Kind::Entity, name.clone(), Str::default(), None);
        node.set_declaration(declaration);
        let dtd = self.edit_dtd();
        if !is_parameter && !dtd.has_external_subset {
            dtd.listed.push(node.clone());
        }
        let entity = Entity { name: name.clone(), value, url, node, is_parsed: false.into(), text: Default::default() };
        (if is_parameter { &mut dtd.parameter_entities } else { &mut dtd.entities }).insert(name, Rc::new(entity));
        Ok(())
    }

    fn notation_declaration(&mut self) -> Parsed<()> {
        let name = self.token()?;
        let declaration: Declaration = self.identifiers()?;

        let node = Node::new(Kind::Notation, name, Str::default(), None);
        node.set_declaration(declaration);
        if !self.dtd.has_external_subset {
            self.edit_dtd().listed.push(node);
        }
        Ok(())
    }
}
