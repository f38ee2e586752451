//! The doctype, and the subsets of the DTD.

use std::fmt::Display;
use std::rc::Rc;

use sengi_core::Str;

use super::{Event, Parsed, Parser};
use crate::diagnostics::Level;
use crate::dtd::{Declaration, Dtd};
use crate::options::{LIBXML_DTDATTR, LIBXML_DTDLOAD, LIBXML_DTDVALID, LIBXML_NOENT};
use crate::uri;

impl Parser {
    pub(super) fn doctype(&mut self) -> Parsed<Event> {
        self.await_markup()?;
        self.accept("<!DOCTYPE");
        self.skip_spaces();
        let name = self.name().ok_or_else(|| self.fail(68, "xmlParseDocTypeDecl : no DOCTYPE name !"))?;
        let declaration = self.identifiers()?;
        self.doctype = Some((name.clone(), declaration.clone()));
        self.may_lack_declarations = declaration.system_id.is_some();
        self.skip_spaces();
        if self.accept("[") {
            self.subset()?;
            self.skip_spaces();
        }
        if !self.accept(">") {
            return Err(self.fail(61, "DOCTYPE improperly terminated"));
        }
        if self.options.has(LIBXML_DTDLOAD | LIBXML_DTDATTR | LIBXML_DTDVALID) {
            self.external_subset(&declaration)?;
        }
        Ok(Event::Doctype(name, Declaration { dtd: Some(self.dtd.clone()), ..declaration }))
    }

    /// The DTD of a doctype whose external subset was not read with the document.
    pub fn complete_dtd(&mut self, declaration: &Declaration) -> sengi_core::Throws<Rc<Dtd>> {
        self.dtd = declaration.dtd.clone().unwrap_or_default();

        match self.external_subset(declaration) {
            Err(super::Stop::Thrown(thrown)) => Err(thrown),
            _ => Ok(self.dtd.clone()),
        }
    }

    fn external_subset(&mut self, declaration: &Declaration) -> Parsed<()> {
        let Some(url) = declaration.system_id.as_ref().map(|id| self.locate(id)) else { return Ok(()) };
        if let Some(text) = self.load(&url, declaration.public_id.clone())? {
            self.edit_dtd().has_external_subset = true;
            self.push_input(text, None, Some(url));
            self.subset()?;
            self.leave(0);
        }
        Ok(())
    }

    pub(super) fn locate(&self, system_id: &Str) -> Str {
        uri::resolve(system_id, self.input.url.as_ref().or(self.url.as_ref()).or(self.directory.as_ref()))
    }

    pub(super) fn edit_dtd(&mut self) -> &mut Dtd {
        Rc::make_mut(&mut self.dtd)
    }

    /// Adds to the written form of the internal subset.
    pub(super) fn record(&mut self, markup: impl Display) {
        if !self.dtd.has_external_subset {
            self.edit_dtd().markup.extend_from_slice(&Str::formatted(markup));
        }
    }

    /// `SYSTEM` or `PUBLIC` with its literals, if one is here.
    pub(super) fn identifiers(&mut self) -> Parsed<Declaration> {
        let mut declaration = Declaration::default();
        self.skip_separators()?;
        let is_public = self.accept("PUBLIC");
        if is_public || self.accept("SYSTEM") {
            self.skip_separators()?;
            let first = self.literal().ok_or_else(|| self.fail(43, "SystemLiteral \" or ' expected"))?;
            self.skip_separators()?;
            declaration.system_id = if is_public { self.literal() } else { Some(first.clone()) };
            declaration.public_id = is_public.then_some(first);
        }
        Ok(declaration)
    }

    /// Skips spaces, and goes into and out of parameter entities.
    pub(super) fn skip_separators(&mut self) -> Parsed<()> {
        loop {
            self.skip_spaces();
            match self.rest() {
                [b'%', rest @ ..] if crate::names::name_length(rest) > 0 => self.parameter_reference()?,
                [] if self.outer_inputs.len() > self.declaration_floor => _ = self.leave(0),
                _ => return Ok(()),
            }
        }
    }

    pub(super) fn parameter_reference(&mut self) -> Parsed<()> {
        self.accept("%");
        let name = self.name().ok_or_else(|| self.fail(24, "PEReference: no name"))?;
        if !self.accept(";") {
            return Err(self.fail(25, "PEReference: expecting ';'"));
        }
        self.may_lack_declarations = true;
        let may_load = self.options.has(LIBXML_NOENT | LIBXML_DTDLOAD | LIBXML_DTDATTR | LIBXML_DTDVALID);
        match self.dtd.parameter_entities.get(&name).cloned() {
            Some(entity) if may_load || entity.value.is_some() => _ = self.enter(&entity)?,
            Some(_) => {}
            None => self.complain(Level::Warning, 27, format_args!("Entity '{name}' not defined")),
        }
        Ok(())
    }

    fn subset(&mut self) -> Parsed<()> {
        self.declaration_floor = self.outer_inputs.len();
        let is_internal = self.outer_inputs.is_empty();
        loop {
            self.skip_separators()?;
            if self.sees("<!--") {
                let comment = self.comment()?;
                self.record(format_args!("<!--{comment}-->"));
            } else if self.sees("<?") {
                if let Event::Instruction(target, data) = self.instruction()? {
                    self.record(format_args!("<?{target} {data}?>"));
                }
            } else if !self.outer_inputs.is_empty() && self.accept("<![") {
                self.conditional_section()?;
            } else if !self.outer_inputs.is_empty() && self.accept("]]>") {
                continue;
            } else if if is_internal { self.outer_inputs.is_empty() && self.accept("]") } else { self.peek().is_none() }
            {
                return Ok(());
            } else if !self.declaration()? {
                let (code, which) = if is_internal { (118, "internal") } else { (60, "external") };
                return Err(self.fail(code, format_args!("Content error in the {which} subset")));
            }
        }
    }

    /// Skips the head of a section that is included, and all of one that is ignored.
    fn conditional_section(&mut self) -> Parsed<()> {
        self.skip_separators()?;
        let mut depth = usize::from(self.accept("IGNORE"));
        if depth == 0 && !self.accept("INCLUDE") {
            return Err(self.fail(95, "conditional section INCLUDE or IGNORE keyword expected"));
        }
        self.skip_separators()?;
        self.accept("[");
        while depth > 0 && self.peek().is_some() {
            if self.accept("<![") {
                depth += 1;
            } else if self.accept("]]>") {
                depth -= 1;
            } else {
                self.input.at += 1;
            }
        }
        Ok(())
    }
}
