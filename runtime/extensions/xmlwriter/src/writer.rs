//! Which markup is open, and what may follow. A step that may not gives `None`.

use sengi_core::Str;
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::serialize::{escape, in_attribute, in_text, restrict_to_ascii};

#[derive(Clone, Copy, PartialEq)]
pub enum Open {
    StartTag,
    Attribute,
    Content,
    Instruction,
    Comment,
    Cdata,
    Doctype,
    Subset,
    Declaration,
    Entity,
}

struct Frame {
    open: Open,
    name: Str,
    has_text: bool,
}

#[derive(Default)]
pub struct Writer {
    pub out: Vec<u8>,
    pub encoding: Option<Encoding>,
    pub indents: bool,
    pub indentation: Option<Str>,
    /// Whether the last thing written was text, after which an end tag is not indented.
    follows_text: bool,
    stack: Vec<Frame>,
    /// The declarations that the open start tag still owes: their attributes' names, and the URIs.
    owed: Vec<(Str, Str)>,
}

pub fn qualified(prefix: Option<&Str>, name: &Str) -> Str {
    prefix.map_or_else(|| name.clone(), |prefix| Str::concat(&[prefix, b":", name]))
}

impl Writer {
    pub fn put(&mut self, parts: &[&[u8]]) {
        for part in parts {
            self.out.extend_from_slice(part);
        }
    }

    pub fn top(&self) -> Option<Open> {
        self.stack.last().map(|frame| frame.open)
    }

    pub fn turn_into(&mut self, open: Open) {
        if let Some(frame) = self.stack.last_mut() {
            frame.open = open;
        }
    }

    pub fn push(&mut self, open: Open, name: &Str) {
        self.stack.push(Frame { open, name: name.clone(), has_text: false });
    }

    pub fn break_line(&mut self) {
        if self.indents {
            self.out.push(b'\n');
        }
    }

    /// For what is on top of the stack.
    pub fn indent(&mut self) {
        if self.indents {
            self.out.extend(self.indentation.as_deref().unwrap_or(b" ").repeat(self.stack.len().saturating_sub(1)));
        }
    }

    /// Ends the markup on top of the stack, if it is of this kind.
    pub fn end(&mut self, open: Open, closer: &str) -> Option<()> {
        let frame = self.stack.pop_if(|frame| frame.open == open)?;
        self.put(&[if open == Open::Entity && frame.has_text { b"\"" } else { b"" }, closer.as_bytes()]);
        if open != Open::Cdata {
            self.break_line();
        }
        Some(())
    }

    /// Writes what a start tag lacks before its `>`. Says whether one was open.
    fn complete_tag(&mut self) -> bool {
        self.end_attribute();
        for (name, uri) in std::mem::take(&mut self.owed).iter().rev() {
            self.attribute(name, uri);
        }
        self.top() == Some(Open::StartTag)
    }

    fn close_tag(&mut self) -> bool {
        let was_open = self.complete_tag();
        if was_open {
            self.out.push(b'>');
            self.turn_into(Open::Content);
        }
        was_open
    }

    pub fn owe(&mut self, prefix: Option<&Str>, uri: Option<&Str>) -> Option<()> {
        let Some(uri) = uri else { return Some(()) };
        let name = prefix.map_or_else(|| "xmlns".into(), |prefix| Str::concat(&[b"xmlns:", prefix]));
        match self.owed.iter().find(|owed| owed.0 == name) {
            Some(owed) => (owed.1 == *uri).then_some(()),
            None => {
                self.owed.push((name, uri.clone()));
                Some(())
            }
        }
    }

    pub fn start_element(&mut self, name: &Str) -> Option<()> {
        if self.top() == Some(Open::Instruction) {
            return None;
        }
        if self.close_tag() {
            self.break_line();
        }
        self.push(Open::StartTag, name);
        self.indent();
        self.put(&[b"<", name]);
        Some(())
    }

    pub fn end_element(&mut self) -> Option<()> {
        if !self.complete_tag() {
            return self.end_element_fully();
        }
        self.follows_text = false;
        self.end(Open::StartTag, "/>")
    }

    pub fn end_element_fully(&mut self) -> Option<()> {
        let was_empty = self.close_tag();
        let name = self.stack.last().filter(|frame| frame.open == Open::Content)?.name.clone();
        if !std::mem::take(&mut self.follows_text) && !was_empty {
            self.indent();
        }
        self.put(&[b"</", &name]);
        self.end(Open::Content, ">")
    }

    pub fn start_attribute(&mut self, name: &Str) -> Option<()> {
        self.end_attribute();
        (self.top()? == Open::StartTag).then(|| {
            self.put(&[b" ", name, b"=\""]);
            self.turn_into(Open::Attribute);
        })
    }

    pub fn start_attribute_in(&mut self, prefix: Option<&Str>, name: &Str, uri: Option<&Str>) -> Option<()> {
        self.top().filter(|open| matches!(open, Open::StartTag | Open::Attribute))?;
        self.owe(prefix, uri)?;
        self.start_attribute(&qualified(prefix, name))
    }

    pub fn end_attribute(&mut self) -> Option<()> {
        (self.top()? == Open::Attribute).then(|| {
            self.out.push(b'"');
            self.turn_into(Open::StartTag);
        })
    }

    pub fn attribute(&mut self, name: &Str, value: &[u8]) -> Option<()> {
        self.start_attribute(name)?;
        self.text(value);
        self.end_attribute()
    }

    /// Starts a comment, an instruction or a CDATA section.
    pub fn start_aside(&mut self, open: Open, opener: &[u8]) -> Option<()> {
        if !matches!(self.top(), None | Some(Open::StartTag | Open::Attribute | Open::Content)) {
            return None;
        }
        if self.close_tag() && open == Open::Comment {
            self.break_line();
        }
        self.push(open, &Str::default());
        if open == Open::Comment {
            self.indent();
        }
        self.put(&[opener]);
        Some(())
    }

    pub fn raw(&mut self, text: &[u8]) {
        let is_first = self.stack.last_mut().is_some_and(|frame| !std::mem::replace(&mut frame.has_text, true));
        match self.top() {
            Some(Open::StartTag) => _ = self.close_tag(),
            Some(Open::Instruction | Open::Declaration) if is_first => self.out.push(b' '),
            Some(Open::Entity) if is_first => self.put(&[b" \""]),
            Some(Open::Doctype) => {
                self.put(&[b" ["]);
                self.turn_into(Open::Subset);
            }
            _ => {}
        }
        self.follows_text = true;
        self.put(&[text]);
    }

    pub fn text(&mut self, text: &[u8]) {
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
        match self.top() {
            Some(Open::Attribute) => {
                let start = self.out.len();
                escape(&mut self.out, text, in_attribute);
                if self.encoding.is_none() {
                    restrict_to_ascii(&mut self.out, start);
                }
            }
            Some(Open::StartTag | Open::Content) => {
                self.raw(b"");
                escape(&mut self.out, text, |byte| if byte == b'"' { Some("&quot;") } else { in_text(byte) });
            }
            _ => self.raw(text),
        }
    }

    pub fn end_doctype(&mut self) -> Option<()> {
        self.end(Open::Declaration, ">").or_else(|| self.end(Open::Entity, ">"));
        self.end(Open::Subset, "]>").or_else(|| self.end(Open::Doctype, ">"))
    }

    pub fn end_document(&mut self) {
        while let Some(open) = self.top() {
            match open {
                Open::StartTag | Open::Attribute | Open::Content => self.end_element(),
                Open::Instruction => self.end(open, "?>"),
                Open::Comment => self.end(open, "-->"),
                Open::Cdata => self.end(open, "]]>"),
                _ => self.end_doctype(),
            };
        }
        if !self.indents {
            self.out.push(b'\n');
        }
    }
}
