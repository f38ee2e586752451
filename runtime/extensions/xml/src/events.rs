//! Turns the parser's events into calls.

use sengi_core::error::{error, warning};
use sengi_core::{Array, Callable, Object, Str, Throws, Value};
use sengi_ext_libxml::dtd::Declaration;
use sengi_ext_libxml::names;
use sengi_ext_libxml::options::{LIBXML_PARSEHUGE, Options};
use sengi_ext_libxml::parser::{Event, Name, Parser, Tag};
use sengi_ext_libxml::tree::Kind;

use crate::state::{Handler, State, state};
use crate::structure::MAX_LEVEL;

struct Dispatch<'a> {
    object: &'a Object,
    state: &'a State,
}

/// Says whether the document is well-formed so far.
pub fn parse(object: &Object, data: &[u8], is_last: bool) -> Throws<bool> {
    let state = state(object)?;
    let mut parser = state.parser.take().ok_or_else(|| error("Parser must not be called recursively"))?;
    parser.options = Options::default().with(LIBXML_PARSEHUGE, state.is_huge.get());
    parser.feed(data, is_last);
    let outcome = Dispatch { object, state }.run(&mut parser);
    state.parser.replace(Some(parser));
    outcome.map(|()| state.failure.get() == 0)
}

impl Dispatch<'_> {
    fn run(&self, parser: &mut Parser) -> Throws<()> {
        // An entity is handed over whole, so the events of its content are dropped.
        let mut entity_depth = 0;
        while parser.failure.is_none() && self.state.failure.get() != crate::XML_ERROR_EXTERNAL_ENTITY_HANDLING {
            let event = parser.next_event()?;
            // libxml2 reports a start tag before it has passed the end of it.
            let unread = if let Event::Start(tag) = &event { 1 + u32::from(tag.is_empty) } else { 0 };
            let (line, column) = parser.position();
            self.state.position.set((
                line,
                column.saturating_sub(unread),
                parser.offset().saturating_sub(unread as usize),
            ));
            for (complaint, _) in parser.complaints.drain(..).filter(|(it, _)| it.level as i64 > 1) {
                complaint.record();
                self.state.failure.set(parser.failure.unwrap_or(complaint.code));
            }
            match event {
                Event::Starved | Event::Finished => break,
                _ if parser.failure.is_some() => {}
                Event::EntityStart(entity) => {
                    if entity_depth == 0 {
                        self.entity(&entity.name, entity.value.as_ref())?;
                    }
                    entity_depth += 1;
                }
                Event::EntityEnd => entity_depth -= 1,
                _ if entity_depth > 0 => {}
                Event::Reference(name) => self.reference(&name, parser)?,
                event => self.deliver(event)?,
            }
        }
        Ok(())
    }

    fn has(&self, handler: Handler) -> bool {
        let is_collected =
            matches!(handler, Handler::Start | Handler::End | Handler::Text) && self.state.structure.borrow().is_some();
        is_collected || !self.state.handlers.borrow()[handler as usize].is_null()
    }

    fn call<const N: usize>(&self, handler: Handler, arguments: [Value; N]) -> Throws<Value> {
        let closure = self.state.handlers.borrow()[handler as usize].clone();
        let Some(callable) = Callable::already_resolved(&closure) else { return Ok(Value::NULL) };
        callable.call_list(std::iter::once(self.object.into()).chain(arguments).collect())
    }

    /// A missing string is false.
    fn string(&self, text: Option<&Str>) -> Value {
        text.map_or(Value::FALSE, |text| self.state.encode(text).into())
    }

    fn by_default(&self, parts: &[&[u8]]) -> Throws<()> {
        self.call(Handler::Default, [self.string(Some(&Str::concat(parts)))]).map(drop)
    }

    fn deliver(&self, event: Event) -> Throws<()> {
        match event {
            Event::Start(tag) => self.start(&tag),
            Event::End => self.end(),
            Event::Text(text) | Event::Cdata(text) => self.text(&text),
            Event::Escape(_, character) if self.has(Handler::Text) => self.text(&character.into()),
            Event::Escape(name, _) => self.entity(&name, None),
            Event::Comment(text) => self.by_default(&[b"<!--", &text, b"-->"]),
            Event::Instruction(target, data) if self.has(Handler::Instruction) => self
                .call(
                    Handler::Instruction,
                    [self.string(Some(&target)), self.string(Some(&data).filter(|data| !data.is_empty()))],
                )
                .map(drop),
            Event::Instruction(target, data) => self.by_default(&[b"<?", &target, b" ", &data, b"?>"]),
            Event::Doctype(_, doctype) => self.declarations(&doctype),
            _ => Ok(()),
        }
    }

    fn name(&self, name: &Name) -> Str {
        match name.namespace.as_ref().zip(self.state.separator.as_ref()) {
            Some((namespace, separator)) => Str::concat(&[&namespace.uri, separator, &name.local]),
            None if self.state.separator.is_some() => names::split(&name.local).1.into(),
            None => name.local.clone(),
        }
    }

    fn start(&self, tag: &Tag) -> Throws<()> {
        for binding in &tag.declarations {
            let prefix = self.string(Some(&binding.prefix).filter(|prefix| !prefix.is_empty()));
            self.call(Handler::NamespaceStart, [prefix, self.string(Some(&binding.uri))])?;
        }
        if !self.has(Handler::Start) && !self.has(Handler::End) {
            self.state.open.borrow_mut().push(tag.name.qualified.clone());
            let declared = tag.declarations.iter().map(|it| format!(" {}=\"{}\"", it.attribute_name(), it.uri));
            let given = tag.attributes.iter().map(|it| format!(" {}=\"{}\"", it.name.qualified, it.value));
            return self.by_default(&[
                b"<",
                &tag.name.qualified,
                declared.chain(given).collect::<String>().as_bytes(),
                b">",
            ]);
        }
        let name = self.name(&tag.name);
        let mut attributes = Array::new();
        for attribute in &tag.attributes {
            attributes.insert(self.state.fold(&self.name(&attribute.name)), self.state.encode(&attribute.value));
        }
        self.state.open.borrow_mut().push(name.clone());
        let (name, level) = (self.state.tag_name(&name), self.state.open.borrow().len());
        self.call(Handler::Start, [name.clone().into(), attributes.clone().into()])?;
        let is_collected =
            self.state.structure.borrow_mut().as_mut().map(|it| it.start(name, level, attributes)).is_some();
        if is_collected && level == MAX_LEVEL + 1 {
            warning("Maximum depth exceeded - Results truncated")
        } else {
            Ok(())
        }
    }

    fn end(&self) -> Throws<()> {
        let level = self.state.open.borrow().len();
        let name = self.state.open.borrow_mut().pop().unwrap_or_default();
        if !self.has(Handler::Start) && !self.has(Handler::End) {
            return self.by_default(&[b"</", &name, b">"]);
        }
        let name = self.state.tag_name(&name);
        self.call(Handler::End, [name.clone().into()])?;
        if let Some(structure) = self.state.structure.borrow_mut().as_mut() {
            structure.end(name, level);
        }
        Ok(())
    }

    fn text(&self, text: &Str) -> Throws<()> {
        if !self.has(Handler::Text) {
            return self.by_default(&[text]);
        }
        let text = self.state.encode(text);
        self.call(Handler::Text, [text.clone().into()])?;
        let open = self.state.open.borrow();
        if let Some((structure, name)) = self.state.structure.borrow_mut().as_mut().zip(open.last()) {
            let is_skippable = self.state.skips_space.get() && names::is_blank(&text);
            structure.text(self.state.tag_name(name), open.len(), text, is_skippable);
        }
        Ok(())
    }

    fn entity(&self, name: &Str, value: Option<&Str>) -> Throws<()> {
        match value {
            Some(value) if !self.has(Handler::Default) => self.text(value),
            _ => self.by_default(&[b"&", name, b";"]),
        }
    }

    fn reference(&self, name: &Str, parser: &Parser) -> Throws<()> {
        let Some(declaration) = parser.entity(name).and_then(|entity| entity.node.declaration()) else {
            return self.entity(name, None);
        };
        let [system_id, public_id] =
            [&declaration.system_id, &declaration.public_id].map(|id| self.string(id.as_ref()));
        if self.has(Handler::ExternalEntity)
            && self.call(Handler::ExternalEntity, [name.into(), "".into(), system_id, public_id])?.to_int()? == 0
        {
            self.state.failure.set(crate::XML_ERROR_EXTERNAL_ENTITY_HANDLING);
        }
        Ok(())
    }

    fn declarations(&self, doctype: &Declaration) -> Throws<()> {
        for node in doctype.dtd.iter().flat_map(|dtd| &dtd.listed) {
            let declaration = node.declaration().unwrap_or_default();
            let [name, system_id, public_id, notation] =
                [&Some(node.name()), &declaration.system_id, &declaration.public_id, &declaration.notation]
                    .map(|it| self.string(it.as_ref()));
            if node.kind() == Kind::Notation {
                self.call(Handler::Notation, [name, Value::FALSE, system_id, public_id])?;
            } else if declaration.notation.is_some() {
                self.call(Handler::UnparsedEntity, [name, Value::FALSE, system_id, public_id, notation])?;
            }
        }
        Ok(())
    }
}
