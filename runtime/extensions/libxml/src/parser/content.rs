//! The order of things in a document, and all but tags, references and the doctype.

use memchr::memmem::find;
use sengi_core::Str;

use super::scanning::forbidden_character;
use super::{Event, Parsed, Parser, Stage, Stop};
use crate::diagnostics::Level;
use crate::encoding::Encoding;
use crate::names;

impl Parser {
    pub(super) fn step(&mut self) -> Parsed<Option<Event>> {
        if self.stage == Stage::Start {
            self.await_text(">")?;
            self.xml_declaration()?;
            self.stage = Stage::Prolog;
        }
        if self.stage != Stage::Content {
            self.skip_spaces();
        }
        let event = match (self.rest(), self.stage) {
            ([], _) => return self.end_of_input(),
            ([b'<'], _) if self.may_grow() => return Err(Stop::Starved),
            ([b'<', b'?', ..], _) => self.instruction()?,
            ([b'<', b'!', b'-', b'-', ..], _) => Event::Comment(self.comment()?),
            (rest @ [b'<', b'!', ..], _) if rest.len() < "<![CDATA[".len() && self.may_grow() => {
                return Err(Stop::Starved);
            }
            (_, Stage::Epilog) => return Err(self.fail(5, "Extra content at the end of the document")),
            (_, Stage::Prolog) if self.sees("<!DOCTYPE") && self.doctype.is_none() => self.doctype()?,
            ([b'<', ..], Stage::Prolog) => return self.start_tag(),
            (_, Stage::Prolog) => return Err(self.fail(4, "Start tag expected, '<' not found")),
            ([b'<', b'/', ..], _) => self.end_tag()?,
            ([b'<', b'!', ..], _) if self.sees("<![CDATA[") => self.cdata()?,
            ([b'<', ..], _) => return self.start_tag(),
            ([b'&', ..], _) => return self.reference(),
            _ => return self.text(),
        };
        Ok(Some(event))
    }

    fn end_of_input(&mut self) -> Parsed<Option<Event>> {
        self.starve()?;
        if let Some(open) = self.open.last()
            && self.open.len() > self.input.depth
        {
            let message = format!("Premature end of data in tag {} line {}", open.name, open.line);
            return Err(if self.failure.is_none() { self.fail(77, message) } else { Stop::Malformed });
        }
        if let Some(outer) = self.outer_inputs.pop() {
            self.input = outer;
            return Ok(Some(Event::EntityEnd));
        }
        match self.stage {
            Stage::Prolog if self.offset() == 0 => Err(self.fail(4, "Document is empty")),
            Stage::Prolog => Err(self.fail(4, "Start tag expected, '<' not found")),
            _ if self.has_bad_bytes => Err(self.fail(81, "Invalid bytes in character encoding")),
            _ => {
                self.stage = Stage::Over;
                Ok(None)
            }
        }
    }

    fn pseudo_attribute(&mut self, name: &str) -> Parsed<Option<Str>> {
        let start = self.input.at;
        let has_space = self.skip_spaces();
        if !self.accept(name) {
            self.input.at = start;
            return Ok(None);
        }
        if !has_space {
            self.flaw(65, "Blank needed here");
        }
        self.skip_spaces();
        if !self.accept("=") {
            return Err(self.fail(75, "expected '='"));
        }
        self.skip_spaces();
        self.literal().map(Some).ok_or_else(|| self.fail(33, "String not started expecting ' or \""))
    }

    fn xml_declaration(&mut self) -> Parsed<()> {
        if !self.sees("<?xml") || !self.rest().get(5).is_some_and(|&byte| names::is_space(byte)) {
            return Ok(());
        }
        self.accept("<?xml");
        self.version = self.pseudo_attribute("version")?;
        match self.version.clone() {
            None => self.flaw(96, "Malformed declaration expecting version"),
            Some(version) if version == *"1.0" => {}
            Some(version) => {
                let (level, code) = if version.starts_with(b"1.") { (Level::Warning, 97) } else { (Level::Fatal, 108) };
                self.complain(level, code, format_args!("Unsupported version '{version}'"));
            }
        }
        self.encoding = self.pseudo_attribute("encoding")?;
        if let Some(name) = self.encoding.clone()
            && self.forced_encoding.is_none()
            && Encoding::named(&name).is_none()
        {
            return Err(self.fail(32, format_args!("Unsupported encoding: {name}")));
        }
        match self.pseudo_attribute("standalone")?.as_deref() {
            None => {}
            Some(answer @ (b"yes" | b"no")) => self.standalone = Some(answer == b"yes"),
            Some(_) => self.flaw(78, "standalone accepts only 'yes' or 'no'"),
        }
        if !self.skip_spaces() && !self.sees("?>") {
            self.flaw(65, "Blank needed here");
        }
        if !self.accept("?>") {
            self.flaw(57, "parsing XML declaration: '?>' expected");
            self.input.at += memchr::memchr(b'>', self.rest()).map_or(0, |end| end + 1);
        }
        Ok(())
    }

    /// What comes before `end`. Without that, it stands where the text stops being XML.
    fn until(&mut self, end: &str) -> Parsed<Option<Str>> {
        let length = find(self.rest(), end.as_bytes());
        let extent = length.unwrap_or(self.rest().len());
        self.check_length(extent)?;
        let forbidden = forbidden_character(&self.rest()[..extent]);
        let text = self.take(forbidden.unwrap_or(extent));
        Ok(self.accept(end).then_some(text))
    }

    pub(super) fn comment(&mut self) -> Parsed<Str> {
        self.searched = self.searched.max("<!--".len());
        self.await_text("-->")?;
        self.accept("<!--");
        let text = self.until("-->")?.ok_or_else(|| self.fail(45, "Comment not terminated"))?;
        if let Some(hyphens) = find(&text, b"--").or(text.ends_with(b"-").then(|| text.len() - 1)) {
            self.flaw(80, format_args!("Double hyphen within comment: <!--{}", text.slice(..hyphens.min(50))));
        }
        Ok(text)
    }

    fn cdata(&mut self) -> Parsed<Event> {
        self.await_text("]]>")?;
        self.accept("<![CDATA[");
        self.until("]]>")?.map(Event::Cdata).ok_or_else(|| self.fail(63, "CData section not finished"))
    }

    pub(super) fn instruction(&mut self) -> Parsed<Event> {
        self.await_text("?>")?;
        self.accept("<?");
        let target = self.name().ok_or_else(|| self.fail(46, "xmlParsePI : no target name"))?;
        if target == *"xml" {
            self.flaw(64, "XML declaration allowed only at the start of the document");
        } else if target.eq_ignore_ascii_case(b"xml") {
            self.flaw(64, "Invalid PI name");
        }
        if !self.skip_spaces() && !self.sees("?>") {
            self.flaw(65, format_args!("ParsePI: PI {target} space expected"));
        }
        let data =
            self.until("?>")?.ok_or_else(|| self.fail(47, format_args!("ParsePI: PI {target} never end ...")))?;
        Ok(Event::Instruction(target, data))
    }

    fn text(&mut self) -> Parsed<Option<Event>> {
        let start = std::mem::take(&mut self.searched);
        let end = memchr::memchr2(b'<', b'&', &self.rest()[start..]).map(|end| start + end);
        let mut length = end.unwrap_or(self.rest().len());
        if end.is_none() {
            self.searched = length;
            self.starve()?;
            self.searched = 0;
        }
        self.check_length(length)?;
        let run = &self.rest()[..length];
        if self.splits_text {
            length = run.iter().position(|byte| !byte.is_ascii()).filter(|&ascii| ascii > 0).unwrap_or(length);
        }
        let run = &run[..length];
        let closer = memchr::memchr_iter(b'>', run).find(|&end| run[..end].ends_with(b"]]")).map(|end| end - 2);
        let forbidden = forbidden_character(run);
        let Some(flaw) = closer.into_iter().chain(forbidden).min() else {
            return Ok(Some(Event::Text(self.take(length))));
        };
        let text = self.take(flaw);
        let character = names::first_character(self.rest()).unwrap_or_default();
        match character {
            ']' => self.flaw(62, "Sequence ']]>' not allowed in content"),
            _ => self.flaw(9, format_args!("PCDATA invalid Char value {}", u32::from(character))),
        }
        self.input.at += character.len_utf8();
        // Each flaw has the rest of the run searched again.
        if self.complaint_count > crate::diagnostics::MAX_COMPLAINTS {
            return Err(Stop::Malformed);
        }
        Ok((!text.is_empty()).then_some(Event::Text(text)))
    }
}
